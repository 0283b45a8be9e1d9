// fails as technique
__global__ void sum_matrix(const int *in, int *total, int width, int height, int pitch) {
 if(blockIdx.x||blockIdx.y||threadIdx.x||threadIdx.y) return; int a=0;
 for(int y=0;y<height;y++) for(int x=0;x<width;x++) a+=in[y*pitch+x]; *total=a;
}
