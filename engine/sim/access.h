// Loads and stores.
#pragma once
#include "sim/machine.h"

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } Access;

// The `mode` of a load of four elements from shared memory whose last is never read. The compiler makes that of three
// neighbours, so the last may lie past the end of the array.
enum { LOAD_OF_THREE = UINT8_MAX };

SimHandler op_load, op_store;
SimHandler op_move_indexed, op_move_as_before; // for either: of a[i], and at addresses that have been hoisted
