typedef unsigned long long Status; // the state is word >> 32, and the value is (int)word
enum { EMPTY, SUM, PREFIX };

// All 32 lanes call this, and all must get the sum of the tiles before `tile`.
__device__ int look_back(volatile Status *status, int tile) {
    int lane = threadIdx.x, before = 0;
    unsigned prefixes = 0;
    for (int earlier = tile - 1 - lane; prefixes == 0; earlier -= 32) {
        Status word = earlier >= 0 ? status[earlier] : (Status)PREFIX << 32;
        while (word >> 32 == EMPTY)
            word = status[earlier];
        prefixes = __ballot_sync(0xffffffff, word >> 32 == PREFIX);
        if (prefixes == 0 || lane < __ffs(prefixes))
            before += (int)word;
    }
    for (int distance = 16; distance > 0; distance /= 2)
        before += __shfl_xor_sync(0xffffffff, before, distance);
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
