#include "sanitizer/race_report.h"
#include "sanitizer/guards.h"
#include "sanitizer/race_advice.h"
#include "sim/atomic.h"
#include "sim/fault.h"

static const PtxStatement *source_of(Accessor accessor) {
    return accessor.site->insn->source;
}

static Access access_of(const Site *site) {
    return site_loads(site) ? ACCESS_READ : site->insn->run == op_atomic ? ACCESS_ATOMIC : ACCESS_WRITE;
}

// Several threads both read the word and write it with one instruction.
static bool loses_updates(Accessor reader, Accessor writer, const Race *races, int count) {
    for (const Race *race = races; site_loads(reader.site) && race < races + count; race++)
        if (race->earlier.site == writer.site && race->later.site == writer.site)
            return writer.site->use != USE_ATOMIC && source_of(reader)->line <= source_of(writer)->line;
    return false;
}

static void say_other(Finding *finding, const Launch *launch, Accessor first, Accessor second, Order order) {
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
                order != ORDER_NONE
                    ? M_("%s, which %s has written %s.")
                    : BY_ACCESS(access_of(second.site), M_("%s, which %s reads %s, and nothing orders the two."),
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

static MessageId id_of(RacingPair pair, Order order, GuardKind guard) {
    int atomics = (pair.first.site->use == USE_ATOMIC) + (pair.second.site->use == USE_ATOMIC);
    if (order != ORDER_NONE)
        return order == ORDER_LACKS_ACQUIRE ? MESSAGE_MISSING_ACQUIRE : MESSAGE_UNFENCED_READER;
    if (guard == GUARD_OF_UPDATE)
        return MESSAGE_TEST_BEFORE_ATOMIC;
    if (atomics)
        return atomics == 2 ? MESSAGE_BLOCK_ATOMIC_RACE : MESSAGE_ATOMIC_PLAIN_RACE;
    if (site_loads(pair.first.site))
        return pair.in_shared ? MESSAGE_SHARED_READ_WRITE_RACE : MESSAGE_GLOBAL_READ_WRITE_RACE;
    return pair.in_shared ? MESSAGE_SHARED_WRITE_WRITE_RACE : MESSAGE_GLOBAL_WRITE_WRITE_RACE;
}

// The finding stands at the load, or at the later line, whichever of the two the simulator happened to run first.
static RacingPair pair_of(const Race *races, int count, const Race *race) {
    bool swap = site_loads(race->earlier.site) ||
                (!site_loads(race->later.site) && source_of(race->earlier)->line > source_of(race->later)->line);
    Accessor first = swap ? race->earlier : race->later, second = swap ? race->later : race->earlier;
    return (RacingPair){first, second, race->element.in_shared, loses_updates(first, second, races, count)};
}

static Finding describe(const Launch *launch, const Race *race, RacingPair pair, GuardKind guard) {
    const Accessor first = pair.first, second = pair.second;
    Finding finding =
        launch_finding(launch, id_of(pair, race->order, guard), source_of(first), first.block, first.thread);
    finding.count = race->count;
    finding.cut_short = race->cut_short;
    finding.rank |= (uint64_t)!site_loads(first.site) << 63 | (uint64_t)(race->order != ORDER_NONE) << 62 |
                    (uint64_t)in_same_warp(first, second) << 61;
    finding_also_at(&finding, second.site->insn);
    if (race->order == ORDER_NONE)
        summarise(&finding, access_of(first.site), access_of(second.site));
    else
        text_print(finding.summary, sizeof finding.summary, M_("line %d reads with no acquire"), finding.line);
    char object[256];
    text_print(object, sizeof object, pair.in_shared ? M_("%s in shared memory") : "%s",
               element_name(launch, race->element, &finding).text);
    finding_say_access(&finding, access_of(first.site), object);
    say_other(&finding, launch, first, second, race->order);
    if (race->order != ORDER_NONE)
        race_advise_acquire(&finding, launch, race->order);
    else if (guard == GUARD_OF_UPDATE)
        FINDING_SAY(&finding, "%s " M_("Several threads can pass the test before any of them has added. If the limit "
                                       "must hold exactly, test the value that the atomic returns."));
    else if (race->indexing.pitch_use == PITCH_NARROWED)
        indexing_advise_pitch(&finding, race->indexing);
    else
        race_advise(&finding, launch, pair);
    return finding;
}

// CUB selects in place: a block overwrites an earlier one's input once that has published a count of it. The count
// depends on the loads, which orders them without a fence.
static bool is_librarys_handover(const Launch *launch, const Race *race) {
    return source_of(race->earlier)->in_library && source_of(race->later)->in_library &&
           race->earlier.block != race->later.block && site_loads(race->earlier.site) && kernel_has_signals(launch);
}

static bool is_outweighed(const Race *races, int count, const Race *race) {
    for (const Race *other = races; race->order == ORDER_LACKS_ACQUIRE_HARMLESSLY && other < races + count; other++)
        if (other->count && other->order != race->order &&
            (source_of(other->later)->line == source_of(race->later)->line ||
             source_of(other->earlier)->line == source_of(race->later)->line))
            return true;
    return false;
}

void races_report(const Launch *launch, const Race *races, int count) {
    for (const Race *race = races; race < races + count; race++) {
        if (!race->count || is_librarys_handover(launch, race) || is_outweighed(races, count, race))
            continue;
        RacingPair pair = pair_of(races, count, race);
        GuardKind guard =
            race->order == ORDER_NONE ? guard_kind(launch->program, pair.first.site, pair.second.site) : GUARD_NONE;
        if (guard == GUARD_HARMLESS)
            continue;
        Finding finding = describe(launch, race, pair, guard);
        findings_add(launch->run->findings, &finding);
    }
}
