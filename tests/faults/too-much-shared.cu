// 64 KiB of static shared memory, which ptxas refuses.
__global__ void k(float *p) {
    __shared__ float tile[16384];
    tile[threadIdx.x] = p[threadIdx.x];
    __syncthreads();
    p[threadIdx.x] = tile[(int)p[0]];
}
int main() { k<<<1, 32>>>(0); }
