// Recursion, local arrays, function pointers and virtual calls that differ within a warp.
#include <cstdio>
__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ void quicksort(int *v, int low, int high) {
    if (low >= high)
        return;
    int split = low;
    for (int i = low; i <= high; i++)
        if (v[i] <= v[high]) {
            int t = v[i];
            v[i] = v[split];
            v[split++] = t;
        }
    quicksort(v, low, split - 2);
    quicksort(v, split, high);
}
typedef int (*Operation)(int, int);
__device__ int add(int a, int b) {
    return a + b;
}
__device__ int times(int a, int b) {
    return a * b;
}
__device__ int gcd(int a, int b) {
    return b ? gcd(b, a % b) : a;
}
__device__ Operation operations[] = {add, times, gcd};
struct Shape {
    __device__ virtual int area() const = 0;
};
struct Square : Shape {
    int side;
    __device__ Square(int s) : side(s) {
    }
    __device__ int area() const override {
        return side * side;
    }
};
struct Triangle : Shape {
    int base, height;
    __device__ Triangle(int b, int h) : base(b), height(h) {
    }
    __device__ int area() const override {
        return base * height / 2;
    }
};
__device__ __noinline__ int measure(const Shape *shape) {
    return shape->area();
}
const int N = 12;
__global__ void compute(int (*out)[N], Operation given) {
    int t = threadIdx.x, values[7];
    out[0][t] = fibonacci(t);
    for (int i = 0; i < 7; i++)
        values[i] = (t + 3) * (i + 5) * 37 % 101;
    quicksort(values, 0, 6);
    out[1][t] = values[3];
    out[2][t] = operations[t % 3](t + 1, 18);
    out[3][t] = given(t, 12);
    Square square(t);
    Triangle triangle(t, 6);
    out[4][t] = measure(t % 2 ? (Shape *)&square : &triangle);
}
int main() {
    const char *names[] = {"fibonacci", "median", "table", "given", "area"};
    int host[5][N], (*out)[N];
    Operation given;
    cudaDeviceSetLimit(cudaLimitStackSize, 4096);
    cudaMalloc(&out, sizeof host);
    cudaMemcpyFromSymbol(&given, operations, sizeof given, 2 * sizeof given);
    compute<<<1, N>>>(out, given);
    puts(cudaGetErrorName(cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost)));
    for (int r = 0; r < 5; r++) {
        printf("%-10s", names[r]);
        for (int value : host[r])
            printf("%4d", value);
        puts("");
    }
}
