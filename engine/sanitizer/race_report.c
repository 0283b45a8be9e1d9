#include "sanitizer/race_report.h"

#include <stdio.h>

static bool loads(const Site *site) {
    return site->use == USE_READ || site->use == USE_POLL;
}

static const PtxStatement *source_of(Accessor accessor) {
    return accessor.site->insn->source;
}

static const char *verb(const Site *site) {
    return loads(site) ? "reads" : site->insn->run == op_atomic ? "updates" : "writes";
}

static bool same_warp(Accessor a, Accessor b) {
    return a.block == b.block && a.thread / WARP_SIZE == b.thread / WARP_SIZE;
}

// Several threads both read the word and write it with one instruction.
static bool loses_updates(Accessor reader, Accessor writer, const Race *races, int count) {
    for (const Race *race = races; loads(reader.site) && race < races + count; race++)
        if (race->earlier.site == writer.site && race->later.site == writer.site)
            return writer.site->use != USE_ATOMIC && source_of(reader)->line <= source_of(writer)->line;
    return false;
}

static bool signals(const Launch *launch, const Site *sites) {
    for (const Site *site = sites; site < sites + launch->program->site_count; site++)
        if (site->steers && (site->use == USE_ATOMIC || (site->use == USE_POLL && site->insn[1].run == op_poll)))
            return true;
    return false;
}

static const char *cause(Accessor first, Accessor second, bool lost_updates) {
    bool first_atomic = first.site->use == USE_ATOMIC, second_atomic = second.site->use == USE_ATOMIC;
    if (first_atomic && second_atomic)
        return "An atomic that ends in _block is atomic only among the threads of one block.";
    if (first_atomic || second_atomic)
        return "An atomic is safe only against other atomics, and a plain access may come at any point among them.";
    if (lost_updates)
        return "Two threads can read the same old value and both write it back changed, so one update is lost.";
    return loads(first.site) ? "Threads run at their own pace, so the read may get the old value or the new one."
                             : "Threads run at their own pace, so either value may be the one that stays.";
}

static const char *cure(Accessor first, Accessor second, bool lost_updates) {
    if (first.site->use == USE_ATOMIC && second.site->use == USE_ATOMIC)
        return "Use the plain form, such as atomicAdd.";
    if (lost_updates)
        return "Use an atomic such as atomicAdd, or give each thread an element of its own.";
    if (!loads(first.site) && first.site == second.site)
        return "Give each thread an element of its own: does the index depend on both the thread and the block?";
    if (first.block != second.block)
        return "__syncthreads() does not reach across blocks: keep what is read apart from what is written, or do the "
               "two steps in two launches.";
    if (same_warp(first, second))
        return "Not even the lanes of one warp are in step, with volatile or without: put __syncthreads() between the "
               "two accesses, or __syncwarp() if only one warp shares the data.";
    return "Put __syncthreads() between the two accesses, where every thread of the block reaches it.";
}

static void add_other(Text *text, const Launch *launch, Accessor first, Accessor second) {
    const PtxStatement *own = source_of(first), *other = source_of(second);
    text_format(text, ", which thread %s", shape_place(launch->block, second.thread).text);
    if (first.block != second.block)
        text_format(text, " of block %s", shape_place(launch->grid, second.block).text);
    text_format(text, " %s%s", text_is(verb(first.site), verb(second.site)) ? "also " : "", verb(second.site));
    if (own->line == other->line)
        text_add(text, " on the same line");
    else
        text_format(text, " on line %d", other->line);
}

// If one of the two is a load, it is the first.
static MessageId id_of(Accessor first, Accessor second, bool in_shared) {
    int atomics = (first.site->use == USE_ATOMIC) + (second.site->use == USE_ATOMIC);
    if (atomics)
        return atomics == 2 ? MESSAGE_BLOCK_ATOMIC_RACE : MESSAGE_ATOMIC_PLAIN_RACE;
    if (loads(first.site))
        return in_shared ? MESSAGE_SHARED_READ_WRITE_RACE : MESSAGE_GLOBAL_READ_WRITE_RACE;
    return in_shared ? MESSAGE_SHARED_WRITE_WRITE_RACE : MESSAGE_GLOBAL_WRITE_WRITE_RACE;
}

// The finding stands at the load, or at the later line, whichever of the two the simulator happened to run first.
static Finding describe(const Launch *launch, const Site *sites, const Race *races, int count, const Race *race) {
    bool swap = loads(race->earlier.site) ||
                (!loads(race->later.site) && source_of(race->earlier)->line > source_of(race->later)->line);
    Accessor first = swap ? race->earlier : race->later, second = swap ? race->later : race->earlier;
    Finding finding = launch_finding(launch, id_of(first, second, race->element.in_shared), source_of(first),
                                     first.block, first.thread);
    finding.count = race->count;
    finding.cut_short = race->cut_short;
    finding.rank |= (uint64_t)!loads(first.site) << 63 | (uint64_t)same_warp(first, second) << 62;
    finding.other_line = source_of(second)->line;
    snprintf(finding.other_file, sizeof finding.other_file, "%s",
             source_of(second)->file ? source_of(second)->file : "");
    snprintf(finding.summary, sizeof finding.summary, "line %d %s what line %d %s", finding.line, verb(first.site),
             finding.other_line, verb(second.site));
    if (finding.line == finding.other_line)
        snprintf(finding.summary, sizeof finding.summary, "line %d %s what another thread %s", finding.line,
                 verb(first.site), verb(second.site));
    bool lost_updates = loses_updates(first, second, races, count);
    Text text = {0};
    text_format(&text, "thread %s of block %s %s %s%s", shape_place(launch->block, first.thread).text,
                shape_place(launch->grid, first.block).text, verb(first.site),
                element_name(launch, race->element, &finding).text, race->element.in_shared ? " in shared memory" : "");
    add_other(&text, launch, first, second);
    text_format(&text, ", and nothing orders the two. %s ", cause(first, second, lost_updates));
    if (signals(launch, sites) && first.site->use != USE_ATOMIC && second.site->use != USE_ATOMIC)
        text_add(&text, "If a lock, a flag or a counter is meant to order them, it needs __threadfence() between the "
                        "data and the signal. If not: ");
    text_add(&text, cure(first, second, lost_updates));
    snprintf(finding.message, sizeof finding.message, "%s", text.data);
    text_free(&text);
    return finding;
}

// CUB selects in place: a block overwrites an earlier one's input once that has published a count of it. The count
// depends on the loads, which orders them without a fence.
static bool is_librarys_handover(const Launch *launch, const Site *sites, const Race *race) {
    return source_of(race->earlier)->in_library && source_of(race->later)->in_library &&
           race->earlier.block != race->later.block && loads(race->earlier.site) && signals(launch, sites);
}

void races_report(const Launch *launch, const Site *sites, const Race *races, int count) {
    for (const Race *race = races; race < races + count; race++) {
        if (!race->count || is_librarys_handover(launch, sites, race))
            continue;
        Finding finding = describe(launch, sites, races, count, race);
        findings_add(launch->run->findings, &finding);
    }
}
