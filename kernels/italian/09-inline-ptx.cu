__device__ unsigned lane_id() {
    unsigned id;
    asm("mov.u32 %0, %%laneid;" : "=r"(id));
    return id;
}

// A warp can be moved while it runs, so this and sm_id are volatile: each call reads again.
__device__ unsigned warp_id() {
    unsigned id;
    asm volatile("mov.u32 %0, %%warpid;" : "=r"(id));
    return id;
}

__device__ unsigned sm_id() {
    unsigned id;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
}

__device__ unsigned long long grid_id() {
    unsigned long long id;
    asm("mov.u64 %0, %%gridid;" : "=l"(id));
    return id;
}

// One row of the output.
struct Place {
    unsigned long long lane, warp, sm, grid, warp_bound, sm_bound;
};

__device__ Place where_am_i() {
    unsigned warp_bound, sm_bound;
    asm("mov.u32 %0, %%nwarpid;" : "=r"(warp_bound));
    asm("mov.u32 %0, %%nsmid;" : "=r"(sm_bound));
    return {lane_id(), warp_id(), sm_id(), grid_id(), warp_bound, sm_bound};
}

__global__ void report(Place *places, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        places[i] = where_am_i();
}

// Wrong: it takes %warpid for the warp's number within the block.
__global__ void report_by_warpid(Place *places, unsigned n) {
    unsigned t = 32 * warp_id() + lane_id();
    unsigned i = blockIdx.x * blockDim.x + t;
    if (t < blockDim.x && i < n)
        places[i] = where_am_i();
}
