#include "sim/hang.h"

#include "sim/route.h"

// The first lap looks at registers alone, which is cheap. From the second on memory counts too.
enum { STUCK_LAPS = 3, LONGEST_LAP = 64, LENIENT_LAPS = 64, SHORT_FUEL = 16 };

// When a core that finishes no block is first looked at, and how long it is left alone after a look that showed
// progress.
static const double FIRST_LOOK_SECONDS = 0.2, REST_SECONDS = 0.05;

// After so much work, warps that only poll and get the same answers are stuck even if they keep a tally in memory.
static const double LENIENT_SECONDS = 2;

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const uint8_t *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = mix(hash, word);
    }
    return hash;
}

static uint64_t warp_state(const HangWatch *watch, const Warp *warp) {
    const Steering *steering = &watch->steering;
    uint64_t hash = warp->live;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        hash += mix(mix((uintptr_t)path->at, path->depth), path->state > PATH_YIELDED) * path->lanes;
    for (const Register *r = steering->registers; r < steering->registers + steering->register_count; r++)
        if (!watch->lenient || row_steers(steering, r->row) == STEERS_DIRECTLY)
            hash = mix_bytes(hash, warp->rows + r->row,
                             r->lane_bytes ? (size_t)r->lane_bytes * WARP_SIZE : sizeof(uint32_t));
    for (int lane = 0; warp->calls && lane < WARP_SIZE; lane++)
        hash = mix_bytes(hash, warp->calls[lane].data, warp->calls[lane].length);
    return hash;
}

static uint64_t fingerprint(const Warp *warp, const Insn *insn, uint32_t lane, uint64_t address) {
    PtxSpace space = insn->space == PTX_GENERIC ? space_of_generic(&address) : insn->space;
    Window window = window_at(warp, insn, lane, space, address, ACCESS_WRITE);
    unsigned size = (unsigned)insn->width * insn->count;
    if (!(warp->executor->probed_spaces >> space & 1) || !range_holds(window.address, window.size, address, size))
        return 0;
    const uint8_t *host = window.host + (address - window.address);
    return mix_bytes((uintptr_t)host, host, size);
}

// The sum changes as a hash of all memory would, so it comes back when the memory does.
const Insn *probe_write(Warp *warp, const Insn *insn, uint32_t mask) {
    Executor *executor = warp->executor;
    uint64_t addresses[WARP_SIZE];
    uint32_t distinct = 0, spaces = executor->probed_spaces;
    address_compute(warp, insn, mask);
    EACH_LANE_IN(lane, mask) {
        addresses[lane] = lane_address(warp, insn, lane);
        if (!distinct || insn->space == PTX_LOCAL || insn->space == PTX_GENERIC ||
            addresses[lane] != addresses[31 - __builtin_clz(distinct)])
            distinct |= 1U << lane;
    }
    EACH_LANE_IN(lane, distinct)
        executor->memory_state -= fingerprint(warp, insn, lane, addresses[lane]);
    executor->probed_spaces = 0;
    const Insn *next = insn->run(warp, insn, mask);
    executor->probed_spaces = spaces;
    EACH_LANE_IN(lane, distinct)
        executor->memory_state += fingerprint(warp, insn, lane, addresses[lane]);
    return next;
}

static double work_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Votes count only within a generation, and whatever may have changed memory begins a new one.
static void begin_generation(HangVote *hang_vote) {
    hang_vote->generation++;
    hang_vote->votes = 0;
    hang_vote->undisturbed = false;
}

static void call_off_votes(Launch *launch, int cores_joining) {
    pthread_mutex_lock(&launch->lock);
    begin_generation(&launch->hang_vote);
    launch->hang_vote.cores += cores_joining;
    pthread_mutex_unlock(&launch->lock);
}

static int stuck_laps(const HangWatch *watch) {
    return watch->lenient ? LENIENT_LAPS : STUCK_LAPS;
}

bool hang_is_stuck(const HangWatch *watch) {
    return watch->on && watch->laps >= stuck_laps(watch);
}

bool hang_verdict_is_near(const HangWatch *watch) {
    return watch->on && watch->executor->impatient && watch->waits_for == WAITS_FOR_ITSELF &&
           watch->laps <= stuck_laps(watch);
}

static void stop_watching(HangWatch *watch) {
    if (hang_is_stuck(watch))
        call_off_votes(watch->executor->launch, 0);
    watch->on = watch->executor->watched = false;
    watch->executor->probed_spaces = 0;
}

static void start_watching(HangWatch *watch, Block *running) {
    Executor *executor = watch->executor;
    if (!watch->steering.steers)
        steering_find(executor->launch->program, &watch->steering);
    watch->on = executor->watched = true;
    watch->laps = watch->rounds = 0;
    watch->memory_came_back = false;
    executor->memory_state = 0;
    for (Block *block = running; block; block = block->next) {
        block->met = false;
        for (Warp *warp = block->warps; warp < block->warps + executor->launch->warps_per_block; warp++) {
            warp->watched_state = warp_state(watch, warp);
            warp->came_back = false;
            warp->widest_loop = NULL;
        }
    }
}

static bool lap_is_over(HangWatch *watch, Block *running) {
    int warps = watch->executor->launch->warps_per_block;
    bool over = watch->memory_came_back |= !watch->executor->memory_state;
    for (Block *block = running; block; block = block->next) {
        for (Warp *warp = block->warps; warp < block->warps + warps; warp++) {
            warp->came_back = warp->came_back || warp_state(watch, warp) == warp->watched_state;
            over &= warp->came_back &&
                    !(watch->lenient && (block->met || (warp->widest_loop && !warp->polled_since_clock)));
        }
    }
    if (!over)
        return false;
    watch->memory_came_back = false;
    for (Block *block = running; block; block = block->next)
        for (Warp *warp = block->warps; warp < block->warps + warps; warp++)
            warp->came_back = false;
    return true;
}

// Each access remembers the allocation that it touched last. With that forgotten, it shows which are touched from now
// on.
static void begin_probing(HangWatch *watch) {
    Executor *executor = watch->executor;
    executor->probed_spaces = watch->lenient ? 0 : watch->steering.spaces;
    routes_forget(executor);
}

static WaitScope wait_scope_of(const HangWatch *watch) {
    const Executor *executor = watch->executor;
    // The heap is shared by all, and no access to it is remembered.
    WaitScope waits_for =
        executor->launch->sim->heap.slot_count && watch->steering.load_count ? WAITS_FOR_DEVICE : WAITS_FOR_ITSELF;
    for (int i = 0; i < watch->steering.load_count; i++) {
        const Insn *load = watch->steering.loads[i];
        const Window *window = &executor->windows[load->site];
        if (window->size && window->address == (uintptr_t)window->host)
            return WAITS_FOR_HOST;
        if (window->size && load->space != PTX_CONST)
            waits_for = WAITS_FOR_DEVICE;
    }
    return waits_for;
}

// It takes two unanimous votes, so that every core has run a whole lap after the outside is known to be quiet.
static bool vote(HangWatch *watch) {
    Launch *launch = watch->executor->launch;
    const SimRun *run = launch->run;
    HangVote *hang_vote = &launch->hang_vote;
    if (watch->voted == watch->generation + 1 || (watch->waits_for == WAITS_FOR_HOST && !run->undisturbed))
        return false;
    watch->voted = watch->generation + 1;
    pthread_mutex_lock(&launch->lock);
    bool last = watch->generation == hang_vote->generation && ++hang_vote->votes == hang_vote->cores;
    pthread_mutex_unlock(&launch->lock);
    if (!last)
        return false;
    bool quiet = !run->undisturbed || run->undisturbed(run->context);
    pthread_mutex_lock(&launch->lock);
    quiet &= watch->generation == hang_vote->generation;
    bool hangs = quiet && hang_vote->undisturbed;
    begin_generation(hang_vote);
    hang_vote->undisturbed = quiet;
    pthread_mutex_unlock(&launch->lock);
    return hangs;
}

static bool after_lap(HangWatch *watch, Block *running, bool full) {
    Executor *executor = watch->executor;
    bool hangs = false;
    watch->rounds = 0;
    if (watch->laps++)
        watch->waits_for = wait_scope_of(watch);
    if (watch->laps == 1) {
        begin_probing(watch);
    } else if (!executor->impatient) { // lanes that a loop without polls has kept waiting may yet end it
        executor->impatient = true;
        // All the blocks that fit must now be started, and their turns had better be short.
        executor->fuel = watch->waits_for == WAITS_FOR_ITSELF ? LOOP_FUEL : SHORT_FUEL;
        stop_watching(watch);
        start_watching(watch, running);
    } else if (watch->laps == stuck_laps(watch)) {
        call_off_votes(executor->launch, 0);
    } else if (watch->laps > stuck_laps(watch)) {
        hangs = watch->waits_for == WAITS_FOR_ITSELF || (full && vote(watch));
    }
    watch->generation = executor->launch->hang_vote.generation;
    return hangs;
}

static void regain_patience(Executor *executor) {
    executor->impatient = false;
    executor->fuel = LOOP_FUEL;
}

bool hang_look(HangWatch *watch, Block *running, bool full) {
    if (watch->on) {
        if (lap_is_over(watch, running))
            return after_lap(watch, running, full);
        // A lap that began on the way into the cycle never ends, so the first attempts are short.
        if (++watch->rounds < (watch->lenient ? 1 : watch->attempts < 3 ? 1 << 2 * watch->attempts : LONGEST_LAP))
            return false;
        stop_watching(watch);
        if (watch->rounds == LONGEST_LAP)
            regain_patience(watch->executor);
        watch->attempts++;
        watch->next_look = clock_seconds() + REST_SECONDS;
        return false;
    }
    double now = clock_seconds();
    if (watch->stalled_since == 0) {
        watch->stalled_since = now;
        watch->next_look = now + FIRST_LOOK_SECONDS;
    }
    if (now < watch->next_look)
        return false;
    if (watch->work_before == 0)
        watch->work_before = work_seconds();
    watch->lenient = !watch->lenient && work_seconds() - watch->work_before > LENIENT_SECONDS;
    start_watching(watch, running);
    return false;
}

void hang_note_start(HangWatch *watch) {
    stop_watching(watch);
}

void hang_note_finish(HangWatch *watch) {
    stop_watching(watch);
    watch->stalled_since = watch->work_before = 0;
    watch->attempts = 0;
    regain_patience(watch->executor);
}

void hang_begin(HangWatch *watch, Executor *executor) {
    *watch = (HangWatch){.executor = executor};
    regain_patience(executor);
    call_off_votes(executor->launch, 1);
}

void hang_end(HangWatch *watch) {
    call_off_votes(watch->executor->launch, -1);
    steering_free(&watch->steering);
}
