// atom and red.
#pragma once
#include "sim/machine.h"

#define ATOMIC_NAMES "add min max inc dec and or xor exch cas"
typedef enum {
    ATOMIC_ADD,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCH,
    ATOMIC_CAS,
    ATOMIC_ARRIVE // at an mbarrier
} AtomicMode;
SimHandler op_atomic, op_defer_add;
void pending_adds_flush(PendingAdds *pending_adds);
