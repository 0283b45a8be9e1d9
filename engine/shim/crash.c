// Host code that uses a device pointer crashes, as it does beside a GPU. This says where, before it does.
#include "shim/shim.h"

#include "base/json.h"

#include <signal.h>

static uintptr_t interrupted_at(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (uintptr_t)context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

// Allocating is not safe in every handler, but a device's address is touched by the program or by a function such as
// memcpy, and neither holds a lock of the allocator's or of ours. The handler is gone by then, so the access is tried
// again and ends the program.
static void on_crash(int number, siginfo_t *info, void *context) {
    if (info->si_code <= 0) { // it was sent, so nothing will repeat it
        raise(number);
    } else if (pointer_is_devices(shim_context(), info->si_addr)) {
        json_t *words =
            json_format(M_("host code uses a pointer to %s, and crashes. Only kernels can reach memory from "
                           "cudaMalloc: copy it to or from a host array with cudaMemcpy, or allocate it with "
                           "cudaMallocManaged. That goes for the members of a struct on the device too."),
                        pointer_words(shim_context(), info->si_addr).text);
        shim_record("crash",
                    json_pack("{so? so}", "message", words, "stack", caller_stack_at(interrupted_at(context))));
    }
}

// A failed assert on a wrong result is how many a mistake shows, so what explains it is still reported. The allocator
// aborts with its lock held, and the simulator may hold any.
static void on_abort(int number) {
    Context *context = shim_context_if_open();
    if (context && !host_heap_is_entered() && !watch_is_own_thread()) {
        if (overlaps_await_work(context))
            queue_finish_at_exit(context);
        context_finish(context);
    }
    raise(number);
}

void crash_watch(void) {
    struct sigaction before, ours = {.sa_sigaction = on_crash, .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)};
    if (sigaction(SIGSEGV, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGSEGV, &ours, NULL);
    if (sigaction(SIGABRT, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = (int)SA_RESETHAND}, NULL);
}
