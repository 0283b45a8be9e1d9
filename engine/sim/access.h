// Loads and stores.
#pragma once
#include "sim/machine.h"

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } Access;
SimHandler op_load, op_store, op_move_as_before; // the last is for either, if its addresses have been hoisted
