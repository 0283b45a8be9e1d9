// Where a call into CUDA came from, in the form in which both runtimes tell it to `cudalab exec`.
#pragma once
#include <execinfo.h>
#include <link.h>
#include <stdint.h>
#include <unwind.h>

enum { MOST_FRAMES = 48 };

typedef struct {
    void *returns[MOST_FRAMES]; // the innermost first
    int depth;
    uintptr_t calls[MOST_FRAMES]; // those that lie in the executable, as its line table numbers them
    int call_count;
} CallStack;

// The first object that the loader lists is the executable.
static inline int stack_keep_own(struct dl_phdr_info *program, size_t size, void *context) {
    (void)size;
    CallStack *stack = context;
    for (int i = 0; i < stack->depth; i++) {
        uintptr_t call = (uintptr_t)stack->returns[i] - 1 - program->dlpi_addr;
        for (int k = 0; k < program->dlpi_phnum; k++)
            if (program->dlpi_phdr[k].p_type == PT_LOAD &&
                call - program->dlpi_phdr[k].p_vaddr < program->dlpi_phdr[k].p_memsz)
                stack->calls[stack->call_count++] = call;
    }
    return 1;
}

static inline void stack_take(CallStack *stack) {
    stack->depth = backtrace(stack->returns, MOST_FRAMES);
    stack->call_count = 0;
    dl_iterate_phdr(stack_keep_own, stack);
}

// Where a variable lies, as the debug information would say it. All is 0 for one on the heap or on another thread's
// stack.
typedef struct {
    uintptr_t call;  // the call that its function is making, or 0 for a static variable
    intptr_t offset; // from that function's frame base; of a static variable, its address in the executable
} StackPlace;

typedef struct {
    uintptr_t variable, frame_start, frame_end, return_address;
} FrameSearch;

// For each function the unwinder gives the frame base of the one that it has called, which is where its own frame
// starts.
static inline _Unwind_Reason_Code stack_find_frame(struct _Unwind_Context *frame, void *context) {
    FrameSearch *search = context;
    uintptr_t start = _Unwind_GetCFA(frame);
    if (search->variable < start) {
        search->frame_end = search->frame_start ? start : 0;
        return _URC_END_OF_STACK;
    }
    search->frame_start = start;
    search->return_address = _Unwind_GetIP(frame);
    return _URC_NO_REASON;
}

// As the executable numbers it, or 0 if it lies outside.
static inline uintptr_t stack_own_address(uintptr_t address) {
    CallStack one = {.returns = {(void *)(address + 1)}, .depth = 1}; // NOLINT(performance-no-int-to-ptr)
    dl_iterate_phdr(stack_keep_own, &one);
    return one.calls[0];
}

static inline StackPlace stack_place_of(const void *variable) {
    FrameSearch search = {.variable = (uintptr_t)variable};
    _Unwind_Backtrace(stack_find_frame, &search);
    uintptr_t call = search.frame_end ? stack_own_address(search.return_address - 1) : 0;
    return (StackPlace){call,
                        (intptr_t)(call ? search.variable - search.frame_end : stack_own_address(search.variable))};
}
