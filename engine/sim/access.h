// Loads and stores.
#pragma once
#include "sim/machine.h"

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } Access;

// The `mode` of a load of four elements from shared memory whose last is never read. The compiler makes that of three
// neighbours, so the last may lie past the end of the array.
enum { LOAD_OF_THREE = UINT8_MAX };

SimHandler op_load, op_store, op_move_as_before; // the last is for either, if its addresses have been hoisted
