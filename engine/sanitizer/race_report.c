#include "sanitizer/race_report.h"
#include "sim/atomic.h"
#include "sim/fault.h"
#include "sim/warp.h"

#include <stdio.h>

static bool loads(const Site *site) {
    return site->use == USE_READ || site->use == USE_POLL;
}

static const PtxStatement *source_of(Accessor accessor) {
    return accessor.site->insn->source;
}

static Access access_of(const Site *site) {
    return loads(site) ? ACCESS_READ : site->insn->run == op_atomic ? ACCESS_ATOMIC : ACCESS_WRITE;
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
        return M_("An atomic that ends in _block is atomic only among the threads of one block.");
    if (first_atomic || second_atomic)
        return M_("An atomic is safe only against other atomics, and a plain access may come at any point among them.");
    if (lost_updates)
        return M_("Two threads can read the same old value and both write it back changed, so one update is lost.");
    return loads(first.site) ? M_("Threads run at their own pace, so the read may get the old value or the new one.")
                             : M_("Threads run at their own pace, so either value may be the one that stays.");
}

static const char *cure(Accessor first, Accessor second, bool lost_updates, bool in_shared) {
    if (first.site->use == USE_ATOMIC && second.site->use == USE_ATOMIC)
        return M_("Use the plain form, such as atomicAdd.");
    if (lost_updates)
        return M_("Use an atomic such as atomicAdd, or give each thread an element of its own.");
    if (!loads(first.site) && first.site == second.site)
        return M_("Give each thread an element of its own: does the index depend on both the thread and the block?");
    if (first.block != second.block && in_shared)
        return M_("__syncthreads() does not reach across the blocks of a cluster: put cluster.sync() between the two "
                  "accesses.");
    if (first.block != second.block)
        return M_(
            "__syncthreads() does not reach across blocks: keep what is read apart from what is written, or do the "
            "two steps in two launches.");
    if (same_warp(first, second))
        return M_(
            "Not even the lanes of one warp are in step, with volatile or without: put __syncthreads() between the "
            "two accesses, or __syncwarp() if only one warp shares the data.");
    return M_("Put __syncthreads() between the two accesses, where every thread of the block reaches it.");
}

static void say_other(Finding *finding, const Launch *launch, Accessor first, Accessor second) {
    Arena arena = {0};
    const char *who = arena_format(&arena, first.block == second.block ? M_("thread %s") : M_("thread %s of block %s"),
                                   shape_place(launch->block, second.thread).text,
                                   shape_place(launch->grid, second.block).text),
               *where = finding->line == finding->other_line
                            ? M_("on the same line")
                            : arena_format(&arena, M_("on line %d"), finding->other_line);
    bool alike = access_of(first.site) == access_of(second.site);
    // TRANSLATORS: a clause such as "thread 0 writes a[1]", another thread, and "on line 5".
    FINDING_SAY(finding,
                BY_ACCESS(access_of(second.site), M_("%s, which %s reads %s, and nothing orders the two."),
                          alike ? M_("%s, which %s also writes %s, and nothing orders the two.")
                                : M_("%s, which %s writes %s, and nothing orders the two."),
                          alike ? M_("%s, which %s also updates %s, and nothing orders the two.")
                                : M_("%s, which %s updates %s, and nothing orders the two.")),
                who, where);
    arena_free(&arena);
}

// If one of the two reads, it is the first.
static void summarise(Finding *finding, Access first, Access second) {
    Label other = {M_("another thread")};
    if (finding->line != finding->other_line)
        text_print(other.text, sizeof other.text, M_("line %d"), finding->other_line);
    text_print(finding->summary, sizeof finding->summary,
               second == ACCESS_ATOMIC
                   ? BY_ACCESS(first, M_("line %d reads what %s updates"), M_("line %d writes what %s updates"),
                               M_("line %d updates what %s updates"))
                   : BY_ACCESS(first, M_("line %d reads what %s writes"), M_("line %d writes what %s writes"),
                               M_("line %d updates what %s writes")),
               finding->line, other.text);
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
    summarise(&finding, access_of(first.site), access_of(second.site));
    bool lost_updates = loses_updates(first, second, races, count);
    char object[256];
    text_print(object, sizeof object, race->element.in_shared ? M_("%s in shared memory") : "%s",
               element_name(launch, race->element, &finding).text);
    finding_say_access(&finding, access_of(first.site), object);
    say_other(&finding, launch, first, second);
    bool may_signal = signals(launch, sites) && first.site->use != USE_ATOMIC && second.site->use != USE_ATOMIC;
    FINDING_SAY(&finding,
                may_signal ? "%s %s " M_("If a lock, a flag or a counter is meant to order them, it needs "
                                         "__threadfence() between the data and the signal. If not: %s")
                           : "%s %s %s",
                cause(first, second, lost_updates), cure(first, second, lost_updates, race->element.in_shared));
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
