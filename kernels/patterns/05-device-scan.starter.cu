typedef unsigned long long Status; // the state is word >> 32, and the value is (int)word
enum { EMPTY, SUM, PREFIX };

// All 32 lanes call this, and all must get the sum of the tiles before `tile`.
__device__ int look_back(volatile Status *status, int tile) {
    // TODO: read 32 tiles at a time, one for each lane.
    int before = 0;
    for (int earlier = tile - 1; earlier >= 0; earlier--) {
        Status word = status[earlier];
        while (word >> 32 == EMPTY)
            word = status[earlier];
        before += (int)word;
        if (word >> 32 == PREFIX)
            break;
    }
    return before;
}

// A tile is 32 elements. To test the look-back, the first blocks take the last tiles, and only every 75th tile ever
// publishes a prefix. The grid is small enough for all its blocks to be resident.
__global__ void scan(const int *in, int *out, Status *status, int n) {
    int tile = gridDim.x - 1 - blockIdx.x, lane = threadIdx.x, i = 32 * tile + lane;
    int sum = i < n ? in[i] : 0;
    for (int stride = 1; stride < 32; stride *= 2) {
        int left = __shfl_up_sync(0xffffffff, sum, stride);
        sum += lane >= stride ? left : 0;
    }
    volatile Status *own = &status[tile];
    if (lane == 31 && tile % 75 != 10)
        *own = (Status)SUM << 32 | (unsigned)sum;
    sum += look_back(status, tile);
    if (lane == 31 && tile % 75 == 10)
        *own = (Status)PREFIX << 32 | (unsigned)sum;
    if (i < n)
        out[i] = sum;
}
