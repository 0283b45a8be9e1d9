// Half precision: a half2 dot product, scalar arithmetic, conversions and atomics.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
const int N = 256;
__global__ void dot(const __half2 *a, const __half2 *b, float *result, __half *count) {
    __half2 sum = __float2half2_rn(0);
    for (int i = threadIdx.x; i < N / 2; i += 32)
        sum = __hfma2(a[i], b[i], sum);
    for (int step = 16; step; step /= 2)
        sum = __hadd2(sum, __shfl_down_sync(0xffffffff, sum, step));
    if (threadIdx.x == 0)
        *result = __low2float(sum) + __high2float(sum);
    atomicAdd(count, __float2half(0.25f));
}
__global__ void scalar(float x) {
    __half h = __float2half(x), three = __int2half_rn(3);
    printf("%g: bits %04x, toward zero %04x, bfloat %04x, ", x, __half_as_ushort(h),
           __half_as_ushort(__float2half_rz(x)), __bfloat16_as_ushort(__float2bfloat16(x)));
    printf("square %.4g, third %.3g, root %.3g, less %d, infinite %d\n", __half2float(__hmul(h, h)),
           __half2float(h / three), __half2float(hsqrt(__habs(h))), h < three, __hisinf(h));
}
int main() {
    __half host[2 * N + 1], *data;
    for (int i = 0; i < N; i++) {
        host[i] = __float2half(i % 9 * 0.1f);
        host[N + i] = __float2half(i % 5 - 1.5f);
    }
    host[2 * N] = __float2half(0);
    float value, *result;
    cudaMalloc(&data, sizeof host + 2);
    cudaMalloc(&result, sizeof value);
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    dot<<<1, 32>>>((__half2 *)data, (__half2 *)(data + N), result, data + 2 * N);
    cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost);
    cudaMemcpy(host, data + 2 * N, sizeof(__half), cudaMemcpyDeviceToHost);
    printf("dot %.3f, count %.2f\n", value, __half2float(host[0]));
    for (float x : {0.3f, -2.5f, 2051.0f, 70000.0f, 1e-6f}) {
        scalar<<<1, 1>>>(x);
        cudaDeviceSynchronize();
    }
    puts(cudaGetErrorName(cudaGetLastError()));
}
