#include "sanitizer/offences.h"

typedef struct Offence {
    const Insn *insn, *other;
    Finding finding;
} Offence;

Finding *offences_add(Offences *offences, const char *kind, const Insn *insn, const Insn *other, const Warp *warp,
                      uint32_t lane, int threads) {
    int i = 0;
    while (i < offences->count && (offences->items[i].insn != insn || offences->items[i].other != other))
        i++;
    if (i == offences->count)
        *ARENA_PUSH(&offences->arena, offences->items, offences->count) = (Offence){insn, other, {.rank = UINT64_MAX}};
    Finding *finding = &offences->items[i].finding;
    uint64_t count = finding->count += (uint64_t)threads;
    if (warp->block->index * MOST_BLOCK_THREADS + warp_thread(warp, lane) >= finding->rank)
        return NULL;
    *finding = warp_finding(warp, kind, insn, lane);
    finding->count = count;
    if (other)
        finding_also_at(finding, other);
    return finding;
}

void offences_hand_in(Offences *offences, const Launch *launch) {
    for (int i = 0; launch->run->findings && i < offences->count; i++) {
        offences->items[i].finding.cut_short = launch->faulted;
        findings_add(launch->run->findings, &offences->items[i].finding);
    }
    arena_free(&offences->arena);
}
