// The words for a hang: where threads go round, what they wait for, and why it does not come.
#include "sim/atomic.h"
#include "sim/describe.h"
#include "sim/fault.h"
#include "sim/hang.h"
#include "sim/number.h"
#include "sim/operands.h"

#include <inttypes.h>

enum { MOST_STEPS_BACK = 8, MOST_LOOPS = 16 };

// A loop, and the first of the threads that are caught in it.
typedef struct {
    const Insn *head, *end; // `end` is the branch back
    const Insn *load;       // what its end depends on; NULL if that is no memory
    bool hoisted;           // the load stands before the loop
    const Warp *warp;
    uint32_t lane, holder; // the lanes of that warp that got the lock
    uint64_t rank, count;
} StuckLoop;

static bool polls(const Insn *load) {
    return load[1].role == ROLE_NONE && load[1].source == load->source;
}

static bool takes_lock(const Insn *load) {
    return load && load->role == ROLE_ATOMIC && (load->mode == ATOMIC_CAS || load->mode == ATOMIC_EXCH);
}

// The load in [first, before) that the row's value comes from. A poll is the likelier of two.
static const Insn *load_behind(const Insn *first, const Insn *before, uint32_t row, int steps) {
    const Insn *insn = steps && row != ROW_TRUE ? insn_writing(first, before, row) : NULL, *found = NULL;
    if (!insn || insn_accesses(insn))
        return insn && insn->space != PTX_LOCAL && insn->space != PTX_PARAM ? insn : NULL;
    Operands operands = insn_operands(insn);
    for (int i = 0; i < operands.source_count && !(found && polls(found)); i++) {
        const Insn *load = load_behind(first, insn, operands.sources[i], steps - 1);
        found = load && (!found || polls(load)) ? load : found;
    }
    return found;
}

static bool leaves(const StuckLoop *stuck, const Insn *insn) {
    return insn->guard != ROW_TRUE &&
           (insn->role == ROLE_LEAVE ||
            (insn->role == ROLE_BRANCH && (insn == stuck->end || insn + insn->jump > stuck->end)));
}

// The last conditional branch on the way into the loop.
static const Insn *way_in(const Insn *first, const Insn *head) {
    const Insn *from = head;
    for (const Insn *insn = first; insn < head; insn++)
        if (insn->role == ROLE_BRANCH && insn + insn->jump == head)
            from = insn + 1;
    while (from > first)
        if ((--from)->role == ROLE_BRANCH && from->guard != ROW_TRUE)
            return from;
    return NULL;
}

static void find_load(const HangWatch *watch, StuckLoop *stuck) {
    const Insn *first = watch->executor->launch->program->code, *way_out = NULL;
    for (const Insn *insn = stuck->head; insn <= stuck->end && !stuck->load; insn++) {
        if (leaves(stuck, insn)) {
            way_out = insn;
            stuck->load = load_behind(stuck->head, insn, insn->guard, MOST_STEPS_BACK);
        }
    }
    for (int i = 0; !stuck->load && i < watch->steering.load_count; i++) {
        const Insn *load = watch->steering.loads[i];
        if (polls(load) && ((load >= stuck->head && load < stuck->end) || watch->executor->windows[load->site].size))
            stuck->load = load;
    }
    const Insn *test = stuck->load ? NULL : way_out ? way_out : way_in(first, stuck->head);
    const Insn *before = test ? load_behind(first, test, test->guard, MOST_STEPS_BACK) : NULL;
    if (before && !polls(before) && (!way_out || before->source->line == way_out->source->line)) {
        stuck->load = before;
        stuck->hoisted = true;
    }
}

static uint64_t answer(const Warp *warp, const Insn *load, uint32_t lane) {
    return load->width == 8 ? row64(warp, load->op[0])[lane] : row32(warp, load->op[0])[lane];
}

// Lanes that tried the same lock, got another answer, and have been held up since.
static uint32_t holders(const Warp *warp, const StuckLoop *stuck, uint32_t lane) {
    uint32_t lanes = 0;
    for (const Path *path = warp->paths; takes_lock(stuck->load) && path < warp->paths + warp->path_count; path++) {
        EACH_LANE_IN(other, path->lanes >> lane & 1 ? 0 : path->lanes)
            if (lane_address(warp, stuck->load, other) == lane_address(warp, stuck->load, lane) &&
                answer(warp, stuck->load, other) != answer(warp, stuck->load, lane))
                lanes |= 1U << other;
    }
    return lanes;
}

static void say_awaited(Finding *finding, const StuckLoop *stuck) {
    const Insn *load = stuck->load;
    address_compute(stuck->warp, load, 1U << stuck->lane);
    uint64_t address = lane_address(stuck->warp, load, stuck->lane), value = answer(stuck->warp, load, stuck->lane);
    PtxSpace space = load->space == PTX_GENERIC ? space_of_generic(&address) : load->space;
    ElementWords element = describe_element(
        finding, &(LaneAccess){stuck->warp, load, stuck->lane, space, address, load->width, ACCESS_READ});
    Label number;
    if (load->type == PTX_f32 || load->type == PTX_f64)
        snprintf(number.text, sizeof number.text, "%g",
                 load->width == 8 ? double_of_bits(value) : float_of_bits((uint32_t)value));
    else
        snprintf(number.text, sizeof number.text, "%" PRId64, load->width == 8 ? (int64_t)value : (int32_t)value);
    FINDING_SAY(
        finding,
        stuck->hoisted
            ? M_("%s loops for ever on %s, which was %s. Nothing in the loop changes that, so the compiler reads it "
                 "only once. If another thread is to change it, declare it volatile or read it with an atomic.")
            : M_("%s waits for ever on %s, which stays %s."),
        element.text, number.text);
}

// A path of the warp in that state that stands outside the loop.
static const Path *path_outside(const Warp *warp, const StuckLoop *stuck, PathState state, uint32_t lanes) {
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == state && path->lanes & lanes && (path->at < stuck->head || path->at > stuck->end))
            return path;
    return NULL;
}

static bool say_lock_step(Finding *finding, const StuckLoop *stuck) {
    const Path *held = path_outside(stuck->warp, stuck, PATH_READY, stuck->holder ? stuck->holder : ALL_LANES);
    if (!stuck->warp->executor->launch->run->lock_step || !held || (takes_lock(stuck->load) && !stuck->holder))
        return false;
    FINDING_SAY(
        finding,
        stuck->holder
            ? "%s " M_("Lane %d of the same warp holds the lock, but waits on line %d for it to leave the loop: before "
                       "Volta a warp's lanes run in lock step, whereas Volta and later GPUs let each go on by itself. "
                       "Let one thread of each block take the lock, or do the work and unlock inside the loop.")
            : "%s " M_("Lane %d of the same warp waits on line %d for it to leave the loop: before Volta a warp's "
                       "lanes run in lock step, whereas Volta and later GPUs let each go on by itself. Do not let "
                       "lanes of one warp wait for each other in a loop."),
        __builtin_ctz(stuck->holder ? stuck->holder & held->lanes : held->lanes), held->at->source->line);
    return true;
}

static bool polls_at_all(const HangWatch *watch) {
    for (int i = 0; i < watch->steering.load_count; i++)
        if (polls(watch->steering.loads[i]))
            return true;
    return false;
}

static void say_cause(Finding *finding, const HangWatch *watch, const StuckLoop *stuck) {
    const Launch *launch = stuck->warp->executor->launch;
    const Block *block = stuck->warp->block;
    const Path *waiting = NULL;
    for (int i = 0; !waiting && i < launch->warps_per_block; i++)
        waiting = path_outside(&block->warps[i], stuck, PATH_AT_BARRIER, ALL_LANES);
    if (takes_lock(stuck->load)) {
        FINDING_SAY(finding,
                    "%s " M_("If that is a lock, nobody releases it: check that it starts out free, that every path "
                             "unlocks it, and that no thread waits for another while it holds it."));
    } else if (!polls_at_all(watch)) {
        FINDING_SAY(finding,
                    "%s " M_("Nothing that is running changes it. Check that the loop moves on to other data; if it is "
                             "to wait for another thread, read a volatile flag that a running thread sets."));
    } else if (launch->hang_vote.blocks_wait && watch->waits_for != WAITS_FOR_ITSELF) {
        FINDING_SAY(
            finding,
            "%s " M_(
                "Only %s of the grid's %s blocks fit on the GPU at once, and the rest cannot start until one of these "
                "ends. Blocks must not wait for each other: end the kernel here, and do the rest in a second launch."),
            label_count((uint64_t)launch->most_resident).text, label_count(launch->block_count).text);
    } else {
        if (waiting)
            FINDING_SAY(finding,
                        "%s " M_("Every other thread has ended or waits too, some at the barrier on line %d, so none "
                                 "is left to change it."),
                        waiting->at->source->line);
        else
            FINDING_SAY(finding, "%s " M_("Every other thread has ended or waits too, so none is left to change it."));
        FINDING_SAY(
            finding,
            "%s " M_("Check that some thread writes the value that is awaited, and does so before it waits itself."));
    }
}

static bool has_way_out(const StuckLoop *stuck) {
    for (const Insn *insn = stuck->head; insn <= stuck->end; insn++)
        if (leaves(stuck, insn))
            return true;
    return false;
}

static void report(const HangWatch *watch, const StuckLoop *stuck) {
    MessageId id = !stuck->load ? MESSAGE_ENDLESS_LOOP : stuck->hoisted ? MESSAGE_HOISTED_LOAD : MESSAGE_ENDLESS_WAIT;
    Finding finding = warp_finding(stuck->warp, id, stuck->load ? stuck->load : stuck->end, stuck->lane);
    finding.count = stuck->count;
    finding.rank = stuck->rank;
    if (!stuck->load) {
        FINDING_SAY(
            &finding,
            M_("%s never leaves this loop: what its condition depends on no longer changes, or repeats its "
               "values. Check that the loop's variable moves on in every round, and that it can reach the end."));
        if (!has_way_out(stuck))
            FINDING_SAY(
                &finding,
                "%s " M_("Check its type too: an unsigned one is never below 0, and a char never reaches 256."));
    } else {
        say_awaited(&finding, stuck);
        if (!stuck->hoisted && !say_lock_step(&finding, stuck))
            say_cause(&finding, watch, stuck);
    }
    launch_fail(stuck->warp->executor->launch, &finding, stuck->rank / MOST_BLOCK_THREADS,
                (int)(stuck->rank % MOST_BLOCK_THREADS));
}

static void add_warp(StuckLoop *stuck, const Warp *warp) {
    uint32_t lanes = 0, others = 0;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if ((path->at >= stuck->head && path->at <= stuck->end) || path->depth > warp->widest_depth)
            lanes |= path->lanes;
        else
            others |= path->lanes;
    }
    uint32_t lane = (uint32_t)__builtin_ctz(lanes ? lanes : others), holder = holders(warp, stuck, lane);
    // The warp that holds the lock tells the most, so all others rank behind it.
    uint64_t block = warp->block->index + (holder ? 0 : warp->executor->launch->block_count);
    uint64_t rank = block * MOST_BLOCK_THREADS + warp_thread(warp, lane);
    stuck->count += (uint64_t)__builtin_popcount(lanes);
    if (rank < stuck->rank) {
        stuck->warp = warp;
        stuck->lane = lane;
        stuck->holder = holder;
        stuck->rank = rank;
    }
}

void hang_report(const HangWatch *watch, const Block *running) {
    StuckLoop loops[MOST_LOOPS];
    int count = 0;
    for (const Block *block = running; block; block = block->next) {
        for (const Warp *warp = block->warps; warp < block->warps + watch->executor->launch->warps_per_block; warp++) {
            const Insn *end = warp->live ? warp->widest_loop : NULL;
            int i = 0;
            while (i < count && loops[i].end != end)
                i++;
            if (!end || i == MOST_LOOPS)
                continue;
            if (i == count) {
                loops[count++] = (StuckLoop){.head = end + end->jump, .end = end, .warp = warp, .rank = UINT64_MAX};
                find_load(watch, &loops[i]);
            }
            add_warp(&loops[i], warp);
        }
    }
    for (int i = 0; i < count; i++)
        report(watch, &loops[i]);
}
