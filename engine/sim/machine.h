// The state of a running launch: its executors (one a host thread), their blocks, and the blocks' warps.
#pragma once
#include "device/sample.h"
#include "sim/lanes.h"
#include "sim/program.h"

enum { WIDEST_ACCESS = 32, LOOP_FUEL = 4096, SHARED_POISON = 0xcd, WARPGROUP_THREADS = 4 * WARP_SIZE };

// After those that a kernel can name, there is one for each warpgroup, and one for the cluster.
enum { NAMED_BARRIERS = 16, CLUSTER_BARRIER = NAMED_BARRIERS + MOST_BLOCK_THREADS / WARPGROUP_THREADS, BARRIER_COUNT };

typedef enum {
    PATH_READY,
    PATH_YIELDED,    // it spins, and the others run first
    PATH_AT_BARRIER, // `at` is the barrier
    PATH_AT_EXCHANGE // `at` is a shuffle, a vote or a __syncwarp that waits for more lanes
} PathState;

// Lanes that are at one instruction.
typedef struct {
    const Insn *at;
    uint32_t lanes;
    uint16_t depth; // of calls
    uint8_t state, barrier;
} Path;

typedef enum {
    TURN_GOING,
    TURN_BLOCKED, // every lane has exited or waits
    TURN_PAUSED,  // it could go on, but it is another's turn
    TURN_SPINNING,
    TURN_FAULTED,
} Turn;

typedef struct Block Block;
typedef struct Executor Executor;
typedef struct FaultSite FaultSite;

struct Warp {
    uint8_t *rows;
    uint32_t active; // the running lanes, which are in no Path
    uint32_t live;
    uint32_t dying; // have faulted in the running instruction
    int depth, path_count, fuel;
    Turn turn;
    Block *block;
    Executor *executor;
    int index, place;                 // in its block, and among the warps of all slots of its core
    bool polled, polled_on_this_fuel; // has it looked at something that another thread can change?
    uint32_t seen, seen_before;       // a hash of what it saw in this round of its loop, and in the last
    uint64_t cycles, clock_read;
    bool polled_since_clock;
    double clock_read_at;   // by the host's clock
    uint64_t watched_state; // these four are for sim/hang.h
    bool came_back;
    int widest_depth;
    const Insn *widest_loop; // the branch back of the outermost loop that it has gone round
    uint32_t arrived[BARRIER_COUNT];
    Path paths[WARP_SIZE];
    uint64_t posted[WARP_SIZE]; // what each lane brings to an exchange
    uint32_t members[WARP_SIZE], exchanging;
    bool traced;      // observers hear of its every step
    bool trace_asked; // by one that is hearing of a load
    uint8_t *stacks;
    uint32_t stack_top[WARP_SIZE];
    Text *calls;                     // a stack of calls for each lane; NULL until the first call
    uint16_t last_errors[WARP_SIZE]; // for cudaGetLastError
    uint64_t errors_block;           // the block that they are from
};

struct Block {
    uint64_t index;
    uint64_t weight; // how many blocks it stands for: 1 unless it is of a sample
    uint32_t id[3];
    int slot; // numbers the storage, from 0 on each core
    Warp *warps;
    uint8_t *shared;
    int live_warps;
    int first_warp; // of its next round: 0 unless it goes on from a SavedBlock
    int deaths;     // of threads that faulted
    bool corrupted; // the survivors have met since
    bool met;       // a barrier has opened since the watch for a hang began
    uint32_t barriers_in_use;
    int barrier_warps[BARRIER_COUNT]; // how many it waits for; 0 for the whole block
    Block *leader;                    // of its cluster: see sim/cluster.h
    uint32_t rank;
    bool awaits_cluster; // of a leader: some thread has arrived at the cluster's barrier
    bool cluster_phase;  // of a leader: changes whenever all have arrived there
    Block *next;
};

// What is to be launched, by the host or by a kernel.
typedef struct {
    const SimProgram *program;
    Shape grid, block;
    uint32_t shared;
    uint8_t *parameters;       // with a word to spare
    int registers;             // a thread's; 0 if they are not known
    Shape cluster;             // 0 if the launch names none
    const BlockSample *sample; // or NULL
} Grid;

typedef struct Child Child;

typedef struct {
    Child *first, *last;
} ChildList;

// How a kernel has launched a child grid.
typedef struct {
    uint64_t number; // from 1
    uint64_t stream; // equal for those children of one parent that run in order
    bool is_tail;    // it runs after its parent and all the parent's other children
} GridOrigin;

// A kernel has recorded an event in a stream, or let a stream wait for one.
typedef struct {
    bool waits;
    uint64_t event, stream; // the second as in GridOrigin
    uint64_t last_child;    // the number of the last that was launched before
} EventCall;

// A launch by the host with all its descendants. One grid of it runs at a time.
typedef struct {
    int depth;                 // of the running grid
    ChildList children, tails; // what that has asked for, under its lock
    GridOrigin origin;         // of the running grid too
    EventCall *event_calls;    // that grid's, under its lock
    int event_call_count;
    Arena arena; // for those
    int pending;
    uint64_t child_count;
    _Atomic uint64_t handle_count;
} GridTree;

typedef struct {
    const SimObserver *observer;
    void *state;
} Watcher;

typedef struct {
    void (*hear)(void *state, const Warp *warp, uint32_t basic_block, uint32_t mask);
    void *state;
} BlockListener;

// The cores' votes that a launch hangs.
typedef struct {
    _Atomic uint64_t generation;
    int cores, votes;
    bool undisturbed;        // the generation before was unanimous, and nothing outside could write memory
    atomic_bool hangs;       // the verdict
    atomic_bool blocks_wait; // some could not start
} HangVote;

typedef struct {
    const SimProgram *program;
    Sim *sim;
    GridTree *tree;
    Shape grid, block, cluster;
    uint64_t block_count, cluster_size, id;
    const BlockSample *sample; // or NULL
    uint64_t blocks_to_run;
    bool names_cluster;
    uint32_t dynamic_shared, shared_bytes, stack_bytes;
    int warps_per_block, blocks_per_multiprocessor;
    int most_resident; // how many blocks the GPU holds at once
    uint8_t *parameters;
    uint64_t blocks_per_claim;
    const SimRun *run;
    Control *control;
    Watcher watchers[MOST_OBSERVERS];
    int watcher_count;
    _Atomic uint64_t next_block;
    atomic_int resident;
    atomic_bool faulted;   // a thread has died
    atomic_bool ending;    // the cores are to stop
    atomic_bool cut_short; // and one of them had work left
    pthread_mutex_t lock;  // over what follows, and printing
    HangVote hang_vote;
    Findings faults;
    bool failed;
    Error *error; // the first one in the first block that has any
    uint64_t error_block;
    int error_order;
} Launch;

// A range of addresses, and the host memory behind it.
typedef struct {
    uint64_t address, size;
    uint8_t *host;
    uint8_t *written; // see SimRegion
    bool pinned;
} Window;

// Additions to one small allocation that a core has gathered, and has yet to make: see atomic.c.
typedef struct {
    uint8_t *host; // of the allocation; NULL while there are none
    uint32_t *sums;
    uint32_t first, end; // the words that they may lie in
    uint64_t count, serial;
    bool wasteful;
} PendingAdds;

typedef struct Route Route;

struct Executor {
    Launch *launch;
    Window *windows; // by site
    Route *routes;   // by site
    uint64_t pattern_count;
    PendingAdds pending_adds;
    bool saw_change; // some poll has had a new answer
    Watcher watchers[MOST_OBSERVERS];
    BlockListener block_listeners[MOST_OBSERVERS + 1]; // up to one that is empty
    int watcher_count, slot_count;
    FaultSite *faults;
    int fault_count;
    int fuel;               // how many rounds of loops make a warp's turn
    bool watched;           // for a hang
    bool impatient;         // any loop gives way when its fuel runs out
    uint32_t probed_spaces; // a bit for each in which writes count towards `memory_state`
    uint64_t memory_state;
};

ALWAYS_INLINE uint32_t *row32(const Warp *warp, uint32_t row) {
    return (uint32_t *)(void *)(warp->rows + row);
}
ALWAYS_INLINE uint64_t *row64(const Warp *warp, uint32_t row) {
    return (uint64_t *)(void *)(warp->rows + row);
}
ALWAYS_INLINE void set_predicate(Warp *warp, uint32_t row, uint32_t value, uint32_t mask) {
    *row32(warp, row) = (*row32(warp, row) & ~mask) | (value & mask);
}
ALWAYS_INLINE uint8_t *lane_stack(const Warp *warp, uint32_t lane) {
    return warp->stacks + (size_t)lane * warp->executor->launch->stack_bytes;
}

ALWAYS_INLINE void address_compute(const Warp *warp, const Insn *access, uint32_t mask) {
    if (!access->indexed)
        return;
    Warp *own = &warp->block->warps[warp->index];
    access->indexed->widening->run(own, access->indexed->widening, mask);
    access->indexed->sum->run(own, access->indexed->sum, mask);
}

static inline uint64_t warp_thread(const Warp *warp, uint32_t lane) {
    return (uint64_t)warp->index * WARP_SIZE + lane;
}

ALWAYS_INLINE void warp_park(Warp *warp, Path path) {
    if (path.lanes)
        warp->paths[warp->path_count++] = path;
}

// The other active lanes go on.
ALWAYS_INLINE const Insn *warp_divert(Warp *warp, const Insn *insn, uint32_t mask, Path path) {
    path.lanes = mask;
    path.depth = (uint16_t)warp->depth;
    warp_park(warp, path);
    warp_park(warp, (Path){.at = insn + 1, .lanes = warp->active & ~mask, .depth = (uint16_t)warp->depth});
    return SIM_SWITCH;
}
