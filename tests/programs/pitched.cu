// Pitched images and volumes, with 2D and 3D copies and fills.
#include <cstdio>
__global__ void shade(int *image, size_t pitch, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        ((int *)((char *)image + y * pitch))[x] += 100 * y;
}
__global__ void deepen(cudaPitchedPtr volume) {
    char *slice = (char *)volume.ptr + blockIdx.x * volume.pitch * volume.ysize;
    ((int *)(slice + threadIdx.y * volume.pitch))[threadIdx.x] += 1000 * (blockIdx.x + 1);
}
static void print(const char *title, const int *values, int width, int height) {
    puts(title);
    for (int i = 0; i < width * height; i++)
        printf("%5d%s", values[i], (i + 1) % width ? "" : "\n");
}
int main() {
    const int W = 7, H = 5, D = 3;
    const size_t row = W * sizeof(int);
    int host[D * H * W], out[D * H * W], *a, *b;
    for (int i = 0; i < D * H * W; i++)
        host[i] = i;
    size_t pitchA, pitchB;
    cudaMallocPitch(&a, &pitchA, row, H);
    cudaMallocPitch(&b, &pitchB, row, H);
    cudaMemcpy2D(a, pitchA, host, row, row, H, cudaMemcpyHostToDevice);
    shade<<<dim3(2, 2), dim3(4, 4)>>>(a, pitchA, W, H);
    cudaMemset2D(b, pitchB, 0xff, row, H);
    cudaMemcpy2DAsync((char *)b + pitchB + 8, pitchB, a, pitchA, 4 * sizeof(int), 3, cudaMemcpyDeviceToDevice);
    cudaMemcpy2D(out, row, b, pitchB, row, H, cudaMemcpyDeviceToHost);
    print("window", out, W, H);

    cudaPitchedPtr volume;
    cudaExtent extent = make_cudaExtent(row, H, D);
    cudaMalloc3D(&volume, extent);
    cudaMemset3D(volume, 0, extent);
    cudaMemcpy3DParms in = {};
    in.srcPtr = make_cudaPitchedPtr(host, row, W, H);
    in.dstPtr = volume;
    in.extent = make_cudaExtent(row, H, D - 1);
    in.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&in);
    deepen<<<D, dim3(W, H)>>>(volume);
    cudaMemcpy3DParms back = {};
    back.srcPtr = volume;
    back.srcPos = make_cudaPos(2 * sizeof(int), 1, 1);
    back.dstPtr = make_cudaPitchedPtr(out, 4 * sizeof(int), 4, 3);
    back.extent = make_cudaExtent(4 * sizeof(int), 3, 2);
    back.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&back);
    print("box", out, 4, 6);
    cudaFree(a);
    cudaFree(b);
    cudaFree(volume.ptr);
    puts(cudaGetErrorName(cudaGetLastError()));
}
