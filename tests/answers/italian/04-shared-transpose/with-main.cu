// fails as compile
#include <cuda_runtime.h>
const int TILE=32;
__global__ void transpose_any(const float *in, float *out, int n) { __shared__ float t[32][33]; size_t left=blockIdx.x*TILE, top=blockIdx.y*TILE;
for(int y=threadIdx.y;y<32;y+=blockDim.y)for(int x=threadIdx.x;x<32;x+=blockDim.x) if(top+y<n&&left+x<n)t[y][x]=in[(top+y)*n+left+x];
__syncthreads();
for(int y=threadIdx.y;y<32;y+=blockDim.y)for(int x=threadIdx.x;x<32;x+=blockDim.x) if(left+y<n&&top+x<n)out[(left+y)*n+top+x]=t[x][y]; }
int main(){ float*a; cudaMalloc(&a,4); transpose_any<<<1,1>>>(a,a,1); }
