#include "sanitizer/race_advice.h"

#include "sim/exchange.h"
#include "sim/fault.h"
#include "sim/operands.h"
#include "sim/warp.h"

bool kernel_has_signals(const Launch *launch) {
    const Site *sites = sites_of(launch->program);
    for (const Site *site = sites; site < sites + launch->program->site_count; site++)
        if (site->steers && (site->use == USE_ATOMIC || (site->use == USE_POLL && site->insn[1].run == op_poll)))
            return true;
    return false;
}

// The line of the first fence that reaches just so far, or 0.
static int fence_line(const SimProgram *program, bool of_device) {
    for (const Insn *insn = program->code; insn < program->code + program->insn_count; insn++)
        if ((insn->run == op_fence || (insn_accesses(insn) && sites_of(program)[insn->site].releases)) &&
            of_device == !strstr(insn->source->opcode, ".cta"))
            return insn->source->line;
    return 0;
}

static bool is_copy_of(const Insn *insn, const Insn *other) {
    return insn->role == other->role && insn->space == other->space && insn->source->line == other->source->line &&
           insn->source->file == other->source->file;
}

// The barrier that stands between `second` and the nearest copy of `first` before it, or NULL.
static const Insn *barrier_between(const SimProgram *program, const Insn *first, const Insn *second, bool in_warp) {
    const Insn *barrier = NULL;
    for (const Insn *insn = second; insn > program->code;) {
        if (is_copy_of(--insn, first))
            return barrier;
        if (insn->role == ROLE_BARRIER || (in_warp && insn->role == ROLE_EXCHANGE && insn->inner == finish_sync))
            barrier = insn;
    }
    return NULL;
}

// Does `first` run again after `second`, by a loop or because the loop was unrolled?
static bool comes_again(const SimProgram *program, const Insn *first, const Insn *second) {
    for (const Insn *insn = second + 1; insn < program->code + program->insn_count; insn++)
        if (is_copy_of(insn, first) || (insn->run == op_loop && insn + insn->jump <= second))
            return true;
    return false;
}

// Is a thread that runs `second` sure to reach a barrier before it runs `first` again?
static bool barrier_follows(const SimProgram *program, const Insn *first, const Insn *second) {
    const Insn *end = program->code + program->insn_count;
    for (const Insn *insn = second + 1; insn < end && insn->run != op_basic_block && !is_copy_of(insn, first); insn++)
        if (insn->role == ROLE_BARRIER)
            return !insn->guard;
    return false;
}

static bool advise_second_barrier(Finding *finding, const SimProgram *program, const Insn *first, const Insn *second,
                                  bool in_warp) {
    const Insn *barrier = barrier_between(program, first, second, in_warp);
    if (!barrier || first->source->line == second->source->line)
        return false;
    if (!barrier_follows(program, first, second) &&
        (comes_again(program, first, second) || comes_again(program, second, first)))
        FINDING_SAY(finding,
                    "%s " M_("The barrier on line %d orders them within one round of the loop. But a fast thread can "
                             "reach line %d of the next round while others are still at line %d. Add a second "
                             "__syncthreads() after line %d, at the end of the round."),
                    barrier->source->line, first->source->line, second->source->line, second->source->line);
    else
        FINDING_SAY(finding,
                    "%s " M_("The barrier on line %d does not separate these two threads. Both must wait at it, after "
                             "the one access and before the other."),
                    barrier->source->line);
    return true;
}

static const char *cause(RacingPair pair) {
    bool first_atomic = pair.first.site->use == USE_ATOMIC, second_atomic = pair.second.site->use == USE_ATOMIC;
    if (first_atomic && second_atomic)
        return M_("An atomic that ends in _block is atomic only among the threads of one block.");
    if (first_atomic || second_atomic)
        return M_("An atomic is safe only against other atomics, and a plain access may come at any point among them.");
    if (pair.loses_updates)
        return M_("Two threads can read the same old value and both write it back changed, so one update is lost.");
    return site_loads(pair.first.site)
               ? M_("Threads run at their own pace, so the read may get the old value or the new one.")
               : M_("Threads run at their own pace, so either value may be the one that stays.");
}

static const char *cure(RacingPair pair) {
    const Accessor first = pair.first, second = pair.second;
    if (first.site->use == USE_ATOMIC && second.site->use == USE_ATOMIC)
        return M_("Use the plain form, such as atomicAdd.");
    if (pair.loses_updates)
        return M_("Use an atomic such as atomicAdd, or give each thread an element of its own.");
    if (!site_loads(first.site) && first.site == second.site)
        return M_("Give each thread an element of its own: does the index depend on both the thread and the block?");
    if (first.block != second.block && pair.in_shared)
        return M_("__syncthreads() does not reach across the blocks of a cluster: put cluster.sync() between the two "
                  "accesses.");
    if (first.block != second.block)
        return M_(
            "__syncthreads() does not reach across blocks: keep what is read apart from what is written, or do the "
            "two steps in two launches.");
    if (in_same_warp(first, second))
        return M_(
            "Not even the lanes of one warp are in step, with volatile or without: put __syncthreads() between the "
            "two accesses, or __syncwarp() if only one warp shares the data.");
    if (site_loads(first.site) && first.site->insn->source->line == second.site->insn->source->line)
        return M_("Split the line: read into a variable, let all threads pass a __syncthreads(), and only then write.");
    return M_("Put __syncthreads() between the two accesses, where every thread of the block reaches it.");
}

static void advise_fence(Finding *finding, const SimProgram *program, RacingPair pair) {
    int of_block = fence_line(program, false);
    if (of_block && pair.first.block != pair.second.block)
        FINDING_SAY(
            finding,
            "%s " M_("The fence on line %d reaches only its own block. Between blocks it takes __threadfence()."),
            of_block);
    else if (of_block || fence_line(program, true))
        FINDING_SAY(finding,
                    "%s " M_("If a lock, a flag or a counter is meant to order them, check that both threads use the "
                             "same one, and that the first has made its access before its fence and its signal. If "
                             "not: %s"),
                    cure(pair));
    else
        FINDING_SAY(finding,
                    "%s " M_("If a lock, a flag or a counter is meant to order them, it needs __threadfence() between "
                             "the data and the signal, in the writer and in the reader. If not: %s"),
                    cure(pair));
}

void race_advise(Finding *finding, const Launch *launch, RacingPair pair) {
    const SimProgram *program = launch->program;
    const Insn *first = pair.first.site->insn, *second = pair.second.site->insn;
    bool in_warp = in_same_warp(pair.first, pair.second);
    if (pair.first.block == pair.second.block && !pair.loses_updates &&
        (advise_second_barrier(finding, program, second, first, in_warp) ||
         advise_second_barrier(finding, program, first, second, in_warp)))
        return;
    FINDING_SAY(finding, "%s %s", cause(pair));
    if (kernel_has_signals(launch) && pair.first.site->use != USE_ATOMIC && pair.second.site->use != USE_ATOMIC)
        advise_fence(finding, program, pair);
    else
        FINDING_SAY(finding, "%s %s", cure(pair));
}

void race_advise_acquire(Finding *finding, const Launch *launch, Order order) {
    bool uses_orders = false;
    for (uint32_t i = 0; i < launch->program->site_count; i++)
        uses_orders |= sites_of(launch->program)[i].releases;
    FINDING_SAY(
        finding, "%s %s %s",
        order == ORDER_LACKS_ACQUIRE
            ? M_("The writer has fenced and signalled, but the reader does not acquire after it sees the "
                 "signal. So it may get an old value from its SM's L1 cache.")
            : M_("The writer has fenced and signalled, but the reader does not acquire after it sees the "
                 "signal. That works here, because no cache holds an older value, but CUDA does not promise it."),
        uses_orders ? M_("Read the lock or the flag with memory_order_acquire.")
                    : M_("Put __threadfence() after the read of the lock, flag or counter, and before the read "
                         "of the data."));
}
