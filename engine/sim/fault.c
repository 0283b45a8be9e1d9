#include "sim/fault.h"
#include "sim/observer.h"
#include "sim/warp.h"

#include <stdio.h>
#include <stdlib.h>

// One kind of fault at one instruction, on one core.
struct FaultSite {
    const Insn *insn;
    uint64_t first_block, last_block;
    int order; // among the faults of `first_block`
    Finding finding;
};

Finding launch_finding(const Launch *launch, MessageId id, const PtxStatement *source, uint64_t block,
                       uint64_t thread) {
    Finding finding = {.kind = finding_kind(id),
                       .id = id,
                       .line = source->line,
                       .has_thread = true,
                       .thread = shape_coordinates(launch->block, thread),
                       .block = shape_coordinates(launch->grid, block),
                       .count = 1,
                       .rank = block * MOST_BLOCK_THREADS + thread};
    snprintf(finding.file, sizeof finding.file, "%s", source->file ? source->file : "");
    text_print(finding.message, sizeof finding.message, M_("thread %s of block %s"),
               shape_place(launch->block, thread).text, shape_place(launch->grid, block).text);
    return finding;
}

Finding warp_finding(const Warp *warp, MessageId id, const Insn *insn, uint32_t lane) {
    return launch_finding(warp->executor->launch, id, insn->source, warp->block->index, warp_thread(warp, lane));
}

void finding_say_access(Finding *finding, Access kind, const char *object) {
    // TRANSLATORS: a thread, and what it accesses. Longer sentences begin with this clause.
    FINDING_SAY(finding, BY_ACCESS(kind, M_("%s reads %s"), M_("%s writes %s"), M_("%s updates %s")), object);
}

void finding_also_at(Finding *finding, const Insn *other) {
    finding->other_line = other->source->line;
    snprintf(finding->other_file, sizeof finding->other_file, "%s", other->source->file ? other->source->file : "");
}

static void keep_first(Launch *launch, const Error *error, uint64_t block, int order) {
    if (launch->failed &&
        (block > launch->error_block || (block == launch->error_block && order >= launch->error_order)))
        return;
    *launch->error = *error;
    launch->error_block = block;
    launch->error_order = order;
    launch->failed = true;
}

void launch_fail(Launch *launch, const Finding *finding, uint64_t block, int order) {
    Error error;
    error_fill(&error, ERROR_RUN, finding->kind, finding->file, finding->line, "%s", finding->message);
    error.id = finding->id;
    pthread_mutex_lock(&launch->lock);
    keep_first(launch, &error, block, order);
    findings_add(&launch->faults, finding);
    pthread_mutex_unlock(&launch->lock);
}

const Insn *warp_fail(Warp *warp, const Error *error) {
    Launch *launch = warp->executor->launch;
    pthread_mutex_lock(&launch->lock);
    keep_first(launch, error, warp->block->index, warp->block->deaths);
    pthread_mutex_unlock(&launch->lock);
    launch->ending = true;
    warp->turn = TURN_FAULTED;
    return SIM_SWITCH;
}

// Once a block's threads have met without the dead ones, they may hold anything. Only more of the same is believed.
static bool is_consequence(const Executor *executor, const Block *block, const Insn *insn, const char *kind) {
    if (!block->corrupted)
        return false;
    for (const FaultSite *site = executor->faults; site < executor->faults + executor->fault_count; site++)
        if (site->last_block == block->index && site->finding.line == insn->source->line &&
            text_is(site->finding.kind, kind))
            return false;
    return true;
}

static FaultSite *site_of(Executor *executor, const Insn *insn, const char *kind) {
    for (int i = 0; i < executor->fault_count; i++)
        if (executor->faults[i].insn == insn && text_is(executor->faults[i].finding.kind, kind))
            return &executor->faults[i];
    executor->faults = must(reallocarray(executor->faults, (size_t)executor->fault_count + 1, sizeof(FaultSite)));
    FaultSite *site = &executor->faults[executor->fault_count++];
    *site = (FaultSite){.insn = insn, .first_block = UINT64_MAX, .finding = {.kind = kind, .rank = UINT64_MAX}};
    return site;
}

Finding *fault_count(Warp *warp, const Insn *insn, uint32_t lane, MessageId id) {
    const char *kind = finding_kind(id);
    Executor *executor = warp->executor;
    Block *block = warp->block;
    int order = block->deaths++;
    warp->dying |= 1U << lane;
    if (!executor->fault_count)
        executor->launch->faulted = true;
    observers_mute(executor);
    OBSERVE(executor, faulted, warp, insn, lane, kind);
    if (is_consequence(executor, block, insn, kind))
        return NULL;
    FaultSite *site = site_of(executor, insn, kind);
    site->last_block = block->index;
    if (block->index < site->first_block) {
        site->first_block = block->index;
        site->order = order;
    }
    uint64_t count = ++site->finding.count;
    if (block->index * MOST_BLOCK_THREADS + warp_thread(warp, lane) >= site->finding.rank)
        return NULL;
    site->finding = warp_finding(warp, id, insn, lane);
    site->finding.count = count;
    return &site->finding;
}

const Insn *warp_go_on(Warp *warp, const Insn *insn) {
    uint32_t dying = warp->dying;
    warp->dying = 0;
    return dying ? op_exit(warp, insn, dying) : insn + 1;
}

void faults_hand_in(Executor *executor) {
    for (int i = 0; i < executor->fault_count; i++) {
        const FaultSite *site = &executor->faults[i];
        launch_fail(executor->launch, &site->finding, site->first_block, site->order);
    }
    free(executor->faults);
}
