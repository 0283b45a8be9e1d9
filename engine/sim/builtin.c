// The functions that the device provides to every kernel.
#include "sim/builtin.h"
#include "sim/fault.h"
#include "sim/locate.h"

#include <inttypes.h>

// __assertfail(condition, file, line, function, character size)
bool builtin_assert(Warp *warp, const Insn *insn, int lane, const uint64_t *arguments, uint64_t *result) {
    *result = 0;
    Text condition = {0};
    if (locate_string(warp, insn, (uint32_t)lane, arguments[0], &condition))
        WARP_FAULT(
            warp, insn, (uint32_t)lane, MESSAGE_FAILED_ASSERTION,
            M_("%s fails the assertion %.600s. The program expects that to hold here: look at the values that this "
               "thread has."),
            condition.data);
    text_free(&condition);
    return false;
}

uint64_t caller_malloc(const Caller *caller, uint64_t size) {
    Sim *sim = caller->launch->sim;
    HeapBlock block;
    heap_allocate(&sim->heap, (HeapRequest){.use = HEAP_MALLOC, .size = size, .limit = sim->heap_bytes}, &block);
    return block.address;
}

bool caller_free(const Caller *caller, uint64_t address) {
    SimHeap *heap = &caller->launch->sim->heap;
    if (!address || heap_release(heap, address, HEAP_MALLOC))
        return true;
    HeapBlock block;
    HeapState state = heap_find(heap, address, &block);
    if (state == HEAP_FREED)
        WARP_FAULT(caller->warp, caller->insn, caller->lane, MESSAGE_DOUBLE_FREE,
                   M_("%s frees memory that was freed before. Let one thread free it, once."));
    else if (state == HEAP_LIVE && block.use == HEAP_MALLOC)
        WARP_FAULT(
            caller->warp, caller->insn, caller->lane, MESSAGE_INVALID_FREE,
            M_("%s frees a pointer that is %" PRId64
               " bytes from the start of its allocation. Keep the pointer that malloc or new gave, and free that."),
            (int64_t)(address - block.address));
    else
        WARP_FAULT(
            caller->warp, caller->insn, caller->lane, MESSAGE_INVALID_FREE,
            M_("%s frees address 0x%" PRIx64
               ", which no kernel got from malloc or new. Memory from the host's cudaMalloc is for the host to free."),
            address);
    return false;
}

// malloc(size) and __nv_aligned_device_malloc(size, alignment)
static bool builtin_malloc(Warp *warp, const Insn *insn, int lane, const uint64_t *arguments, uint64_t *result) {
    Caller caller = {warp, insn, (uint32_t)lane, arguments, warp->executor->launch};
    *result = arguments[1] <= HEAP_ALIGN ? caller_malloc(&caller, arguments[0]) : 0;
    return true;
}

static bool builtin_free(Warp *warp, const Insn *insn, int lane, const uint64_t *arguments, uint64_t *result) {
    *result = 0;
    return caller_free(&(Caller){warp, insn, (uint32_t)lane, arguments, warp->executor->launch}, arguments[0]);
}

SimBuiltin *builtin_named(const char *name, uint8_t *mode) {
    static const struct {
        const char *names;
        SimBuiltin *function;
    } builtins[] = {
        {"vprintf", builtin_printf},
        {"__assertfail", builtin_assert},
        {"malloc __nv_aligned_device_malloc_impl", builtin_malloc},
        {"free", builtin_free},
    };
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (text_word_index(builtins[i].names, name) >= 0)
            return builtins[i].function;
    int index = runtime_index(name);
    *mode = (uint8_t)index;
    return index < 0 ? NULL : builtin_runtime;
}
