// passes
__global__ void daily_peaks(const int *in, int *peaks, int n) {
 int days=(n+95)/96, t=blockIdx.x*blockDim.x+threadIdx.x, lane=t%32;
 for(int d=t/32;d<days;d+=gridDim.x*blockDim.x/32){ int p=INT_MIN;
  for(int i=d*96+lane;i<min(n,d*96+96);i+=32) p=max(p,in[i]);
  for(int k=16;k;k/=2) p=max(p,__shfl_xor_sync(~0u,p,k));
  if(lane==0) peaks[d]=p; }
}
