// Stubs for NVIDIA's functions that a program names and the simulator lacks. With them it links, and ends only if it
// gets to such a call. The libraries have thousands of functions, so the build lists those that are needed in LACKING.
#include "marks.h"
#include "simulated.h"

#define STUB(function, feature)                                                                                        \
    void function(void) {                                                                                              \
        cudalab_lacks(M_OPEN("%s, and the program calls %s") feature MARK_VALUE #function MARK_END);                   \
    }

LACKING(STUB)

// With --default-stream per-thread, the headers give calls other names. Each becomes the usual call, and the runtime is
// told what the null stream means.
#define ALIAS(function, usual)                                                                                         \
    void usual(void);                                                                                                  \
    static void (*resolve_##function(void))(void) {                                                                    \
        return usual;                                                                                                  \
    }                                                                                                                  \
    void function(void) __attribute__((ifunc("resolve_" #function)));

#ifdef PER_THREAD
PER_THREAD(ALIAS)

__attribute__((constructor(101))) static void use_per_thread_streams(void) {
    cudalab_use_per_thread_streams();
}
#endif
