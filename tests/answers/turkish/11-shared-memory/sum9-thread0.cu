// fails as technique
__global__ void sum_of_nine(const int *in, int *out, int n) {
 extern __shared__ int s[]; int b=blockIdx.x*blockDim.x, i=b+threadIdx.x;
 if(threadIdx.x==0) for(int k=0;k<blockDim.x+8;k++){int g=b+k-4; s[k]=g>=0&&g<n?in[g]:0;}
 __syncthreads();
 if(i<n){int sum=0; for(int k=0;k<9;k++) sum+=s[threadIdx.x+k]; out[i]=sum;}
}
