// Stubs for NVIDIA's functions that a program names and the simulator lacks. With them it links, and ends only if it
// gets to such a call. The libraries have thousands of functions, so the build lists those that are needed in LACKING.
#include "marks.h"
#include "simulated.h"

#define STUB(function, feature)                                                                                        \
    void function(void) {                                                                                              \
        cudalab_lacks(M_OPEN("%s, and the program calls %s") feature MARK_VALUE #function MARK_END);                   \
    }

LACKING(STUB)
