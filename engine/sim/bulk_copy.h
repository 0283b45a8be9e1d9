// cp.async.bulk: the copies of the Tensor Memory Accelerator, of a range of bytes or of a box in a tensor.
#pragma once
#include "sim/machine.h"
#include "sim/tensor_map.h"

typedef struct {
    int rank;     // 0 for a range of bytes
    Insn to;      // with the destination's address, since the details take the place of its offset
    Insn barrier; // with the address of the mbarrier that tracks it, if the copy is ASYNC_TRACKED
    uint32_t size, coordinates[MOST_TENSOR_RANK]; // these are rows, and so is the next
    uint32_t blocks; // a bit for each block of the cluster that gets it; 0 if it is no multicast
} BulkCopy;

// The source and the destination are an instruction each, since each needs a site. The second has a BulkCopy, and does
// the work. In global memory, the address of a tensor's copy is that of its map.
SimHandler op_bulk_source, op_bulk_copy;
