// When a kernel's printf appears: at a synchronisation, and when main returns without one.
#include <cstdio>
__global__ void say(int which) {
    printf("kernel %d\n", which);
}
int main() {
    say<<<1, 1>>>(1);
    printf("host, before the wait\n");
    cudaDeviceSynchronize();
    printf("host, after the wait\n");
    say<<<1, 1>>>(2);
    return 0;
}
