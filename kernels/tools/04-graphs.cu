#include <chrono>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

// With few steps this is so little work that launching it takes longer than running it.
__global__ void count_up(float *data, int n, int steps) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float value = data[i];
    for (int step = 0; step < steps; step++)
        value += 1;
    data[i] = value;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

struct Work {
    float *d_data;
    int n, steps, kernels, grid, block;
};

// One round is a chain of kernels, like the layers of a model.
void issue_round(const Work &work, cudaStream_t stream) {
    for (int k = 0; k < work.kernels; k++)
        count_up<<<work.grid, work.block, 0, stream>>>(work.d_data, work.n, work.steps);
    check(cudaGetLastError());
}

// Between the two capture calls nothing runs. The launches become the nodes of a graph.
cudaGraphExec_t record_round(const Work &work, cudaStream_t stream) {
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    issue_round(work, stream);
    check(cudaStreamEndCapture(stream, &graph));

    cudaGraphExec_t executable;
    check(cudaGraphInstantiate(&executable, graph, 0));
    check(cudaGraphDestroy(graph)); // the executable graph is a copy
    return executable;
}

void run_rounds(const Work &work, int rounds, cudaGraphExec_t recorded, cudaStream_t stream) {
    for (int round = 0; round < rounds; round++) {
        if (recorded)
            check(cudaGraphLaunch(recorded, stream));
        else
            issue_round(work, stream);
    }
    check(cudaStreamSynchronize(stream));
}

int main(int argc, char **argv) {
    if (argc != 8) {
        fprintf(stderr, "usage: %s GRID BLOCK N STEPS KERNELS ROUNDS USE_GRAPH\n", argv[0]);
        return 2;
    }
    Work work = {NULL, atoi(argv[3]), atoi(argv[4]), atoi(argv[5]), atoi(argv[1]), atoi(argv[2])};
    int rounds = atoi(argv[6]), use_graph = atoi(argv[7]);
    size_t bytes = work.n * sizeof(float);

    cudaStream_t stream;
    check(cudaStreamCreate(&stream));
    check(cudaMalloc(&work.d_data, bytes));
    check(cudaMemsetAsync(work.d_data, 0, bytes, stream));
    cudaGraphExec_t recorded = use_graph ? record_round(work, stream) : NULL;

    run_rounds(work, 1, recorded, stream); // a warm-up, which is not timed
    auto start = std::chrono::steady_clock::now();
    run_rounds(work, rounds, recorded, stream);
    std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

    std::vector<float> data(work.n);
    check(cudaMemcpy(data.data(), work.d_data, bytes, cudaMemcpyDeviceToHost));
    long long sum = 0;
    for (float value : data)
        sum += (long long)value;
    printf("sum: %lld\ntime: %.4f ms\n", sum, time.count());

    if (recorded)
        check(cudaGraphExecDestroy(recorded));
    check(cudaStreamDestroy(stream));
    check(cudaFree(work.d_data));
    return 0;
}
