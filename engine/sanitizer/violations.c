#include "sanitizer/violations.h"
#include "sim/fault.h"

typedef struct Violation {
    const Insn *insn, *other;
    Finding finding;
} Violation;

Finding *violations_add(Violations *violations, MessageId id, const Insn *insn, const Insn *other, const Warp *warp,
                        uint32_t lane, int threads) {
    // The next lane of the same instruction is the usual caller.
    int i = violations->latest < violations->count && violations->items[violations->latest].insn == insn &&
                    violations->items[violations->latest].other == other
                ? violations->latest
                : 0;
    while (i < violations->count && (violations->items[i].insn != insn || violations->items[i].other != other))
        i++;
    violations->latest = i;
    if (i == violations->count)
        *ARENA_PUSH(&violations->arena, violations->items, violations->count) =
            (Violation){insn, other, {.rank = UINT64_MAX}};
    Finding *finding = &violations->items[i].finding;
    uint64_t count = finding->count += (uint64_t)threads;
    if (warp->block->index * MOST_BLOCK_THREADS + warp_thread(warp, lane) >= finding->rank)
        return NULL;
    *finding = warp_finding(warp, id, insn, lane);
    finding->count = count;
    if (other)
        finding_also_at(finding, other);
    return finding;
}

void violations_hand_in(Violations *violations, const Launch *launch) {
    for (int i = 0; launch->run->findings && i < violations->count; i++) {
        violations->items[i].finding.cut_short = launch->faulted;
        findings_add(launch->run->findings, &violations->items[i].finding);
    }
    arena_free(&violations->arena);
}
