// A decoded kernel: one flat array of instructions over one flat file of registers.
//
// Every operand is the byte offset of a row in a warp's register file. A row holds a value for each of the 32 lanes:
// 4 bytes each for registers of up to 32 bits, 8 bytes each for 64 bits, and one bit each for a predicate. Literals,
// kernel parameters and special registers are rows too, filled beforehand, so no instruction asks what its operands
// are.
#pragma once
#include "sim/sim.h"

typedef struct Warp Warp;
typedef struct Insn Insn;

// Executes an instruction for the lanes in `mask`, which is never 0, and yields the next one, or SIM_SWITCH.
typedef const Insn *SimHandler(Warp *warp, const Insn *insn, uint32_t mask);

// The running lanes have been set aside or have stopped, and the scheduler must choose again.
#define SIM_SWITCH ((const Insn *)UINTPTR_MAX) // NOLINT(performance-no-int-to-ptr): above every real instruction

// Rows that every program has.
enum {
    ROW_TRUE = 0,  // a predicate
    ROW_CARRY = 4, // a predicate: the flag of add.cc and its kin
    ROW_ZERO = 128,
    ROW_FRAME = ROW_ZERO + 256, // the local address of the current function's frame
    ROW_SINK = ROW_FRAME + 256, // takes results that nobody wants
    ROW_DRAFT = ROW_SINK + 256, // holds results until it is sorted out which lanes keep them
    FIRST_FREE_ROW = ROW_DRAFT + 256,
};

enum { ADDRESS_OPERAND = 4, MEMBERS_OPERAND = 5 };
enum { ARRAY_OPERAND = 5 }; // of an access, and no row: which of the program's local arrays, from 1; 0 if not known

// What an instruction does with its operands: see sim/operands.h.
typedef enum {
    ROLE_VALUE,
    ROLE_LOAD,
    ROLE_STORE,
    ROLE_ATOMIC,
    ROLE_EXCHANGE,
    ROLE_PRODUCT, // of matrices in registers
    ROLE_BARRIER,
    ROLE_BRANCH,
    ROLE_CALL,
    ROLE_LEAVE, // a return, an exit or a trap
    ROLE_NONE,  // it neither reads nor writes a register that matters
} Role;

// Asynchronous work is done at once, and observers hear when a GPU would be sure to have done it: after a wait for its
// group, or for the last kind, after a wait at the mbarrier that tracks it.
typedef enum { ASYNC_NONE, ASYNC_COPY, ASYNC_BULK_COPY, ASYNC_PRODUCT, ASYNC_TRACKED } AsyncKind;

typedef struct SimCall SimCall;

// The rows that an instruction writes and reads. The sources leave out the guard and an address.
typedef struct {
    const uint32_t *results, *sources;
    int result_count, source_count;
} Operands;

// An address of the form base + (index << shift), with one base for all lanes. The two instructions that compute it may
// be leapt over, since a route can be checked on the index. So address_compute comes before any look at their rows.
typedef struct {
    const Insn *widening, *sum;
    uint32_t base, index; // rows
    uint32_t shift, sign; // the second is the index's sign bit, or 0
} IndexedAddress;

struct Insn {
    SimHandler *run;
    SimHandler
        *quick; // for a warp that nobody traces: it gets the active lanes, and sees to the guard. See shortcuts.c
    uint32_t guard, guard_flip; // runs in the lanes where (predicate ^ flip) is set
    uint32_t op[6];             // the result first
    union {
        int64_t offset;    // of a memory access, added to its address
        int64_t jump;      // of a branch, in instructions from itself
        SimHandler *inner; // the operation that a wrapper runs
        const SimCall *call;
        const void *details; // what its handler needs besides, in the program's arena
        const char *message; // of an instruction that the simulator lacks
    };
    uint32_t site;        // numbers the memory accesses, each of which remembers the allocation it touched last
    uint8_t space;        // PtxSpace
    uint8_t type;         // PtxType
    uint8_t width, count; // bytes of an element, and elements of a vector
    bool narrow;          // the address is a 32-bit row
    uint8_t mode;         // which operation of its class
    uint8_t role;
    uint8_t async;                 // AsyncKind: of an access that is over only after a wait, or of that wait
    uint32_t leap;                 // bytes of code to the next instruction that has work to do
    const IndexedAddress *indexed; // of a load, a store or an addition that may be gathered; may be NULL
    const PtxStatement *source;
    const Operands *fragments; // if its rows are more than `op` holds, or lie otherwise there than its role says
};

static inline const Insn *insn_after_leap(const Insn *insn) {
    return (const Insn *)(const void *)((const char *)insn + insn->leap);
}

// Kept in the order of the enum. Those from ctaid on change from block to block.
// clang-format off
#define SIM_SPECIALS(X) \
    X(tid) X(ntid) X(nctaid) X(laneid) X(nwarpid) X(nsmid) X(gridid) X(lanemask_eq) X(lanemask_lt) X(lanemask_le) \
    X(lanemask_gt) X(lanemask_ge) X(dynamic_smem_size) X(total_smem_size) X(cluster_nctaid) X(nclusterid) \
    X(cluster_nctarank) X(is_explicit_cluster) X(ctaid) X(smid) X(warpid) X(cluster_ctaid) X(clusterid) \
    X(cluster_ctarank)
// clang-format on

#define X(name) PRESET_##name,
typedef enum { PRESET_CONSTANT, PRESET_PARAMETER, PRESET_WORKSPACE, SIM_SPECIALS(X) } PresetKind;
#undef X

// A row that is filled before the kernel starts.
typedef struct {
    PresetKind kind;
    PtxType type;
    uint64_t value; // the constant, the parameter's offset, or the special register's axis
    uint32_t row;
} Preset;

typedef struct {
    uint32_t offset, size;
} Slot;

typedef struct {
    uint32_t row;
    uint8_t lane_bytes; // 0 for a predicate
    int number;         // in the PTX
} Register;

// Functions have fixed rows, as on a GPU, so lanes in the same function share instructions whoever called them.
typedef struct {
    PtxFunction *ptx;
    uint32_t entry;
    uint32_t frame_size;
    uint32_t gpu_frame_size; // by the assembler's report; 0 if there is none
    Slot *slots;             // by variable: its place in the frame, or among a kernel's parameters
    Register *registers;     // what a recursive call must save
    int register_count;
} SimFunction;

// A function that the device provides. It is called for one lane.
typedef bool SimBuiltin(Warp *warp, const Insn *insn, int lane, const uint64_t *arguments, uint64_t *result);
enum { MOST_BUILTIN_ARGUMENTS = 8 };

struct SimCall {
    const SimFunction *callee; // NULL for a builtin, and for a call through the pointer in op[0]
    SimBuiltin *builtin;
    Slot *slots; // in the caller's frame: the results, then the arguments
    int result_count, argument_count;
};

// Each shared variable has addresses of its own, so that an index out of bounds cannot land in its neighbour unseen.
// The low bits remain its offset in the block's memory, so that it keeps its alignment and its banks.
typedef struct {
    const char *name, *symbol;
    uint32_t offset, size;
    bool dynamic;
} SharedVariable;

enum { SHARED_SLOT_SHIFT = 20, MOST_SHARED_VARIABLES = 4000 };

static inline uint32_t shared_slot_start(int index) {
    return (uint32_t)(2 * index + 3) << (SHARED_SLOT_SHIFT - 1);
}

// In a cluster, the top bits of a shared address are 0 for the thread's own block, and else the block's rank plus 1.
enum { SHARED_RANK_SHIFT = 27, MOST_CLUSTER_VARIABLES = (1 << (SHARED_RANK_SHIFT - SHARED_SLOT_SHIFT)) - 2 };

static inline uint32_t shared_in_own_block(uint32_t address) {
    return address & ((1U << SHARED_RANK_SHIFT) - 1);
}
static inline uint32_t shared_rank_bits(uint32_t rank) {
    return rank < 30 ? (rank + 1) << SHARED_RANK_SHIFT : UINT32_MAX << SHARED_RANK_SHIFT;
}
static inline uint32_t shared_rank_of(uint32_t address) {
    return (address >> SHARED_RANK_SHIFT) - 1;
}

// A basic block: statements that are entered at the first and run to the last.
typedef struct {
    const PtxFunction *function;
    int first, end;  // among the function's statements
    int taken, next; // the basic blocks that may follow it within the function, or FLOW_NONE
    uint32_t entry;  // its first instruction
} BasicBlock;

struct SimProgram {
    Arena arena;
    SimModule *module;
    Insn *code;
    int insn_count;
    BasicBlock *basic_blocks; // in the order of the code, which is that of ptx/flow.h
    int basic_block_count;
    uint32_t row_bytes, site_count;
    Preset *presets, *block_presets;
    int preset_count, block_preset_count;
    const Insn **hoisted; // whose results are the same in every block, and are computed beforehand like presets
    int hoisted_count;
    SimFunction *kernel;
    SimFunction **functions; // by their index in the module; NULL for those that this kernel cannot reach
    uint32_t parameter_bytes;
    uint32_t callee_frame_bytes; // of all other functions together
    Slot *local_arrays;          // each in its function's frame
    int local_array_count;
    SharedVariable *shared;
    int shared_count;
    uint32_t static_shared, dynamic_shared_offset;
    Slot reserved_shared;            // which the system clears for each block
    bool is_async;                   // it has asynchronous work, an mbarrier, or a barrier of its cluster
    const struct Site *sites;        // see observe/sites.h; NULL until an observer asks
    const struct Deciders *deciders; // likewise, of observe/deciders.h
    struct Sketch *sketches;         // and of profiler/sketch.h
};

struct SimModule {
    Sim *sim;
    PtxModule ptx;
    const char *assembler_report; // of `ptxas -v`; may be NULL
    uint64_t code_address;
    uint64_t *addresses;   // by variable; 0 for shared ones
    pthread_mutex_t lock;  // over what follows, and the parsing of bodies
    SimProgram **programs; // by function
    uint64_t error_texts;  // their address, once a kernel has asked for one
};

enum { FUNCTION_ADDRESS_STEP = 16 };

static inline uint64_t function_address(const SimModule *module, const PtxFunction *function) {
    return module->code_address + (uint64_t)function->index * FUNCTION_ADDRESS_STEP;
}

// `program` is NULL if no kernel has that address. False if there is one, and it cannot be decoded.
bool module_kernel_at(SimModule *module, uint64_t address, SimProgram **program, Error *error);

bool program_decode(SimModule *module, PtxFunction *kernel, SimProgram *program, Error *error);
void program_find_shortcuts(SimProgram *program);
