// fails as technique
__global__ void count_hot(const int *values, unsigned *counts, size_t n, int bins) {
 if(blockIdx.x==0&&threadIdx.x==0) for(size_t i=0;i<n;i++) counts[values[i]]++;
}
