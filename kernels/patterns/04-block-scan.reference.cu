// A thread for each piece.
__global__ void scan_reference(const int *in, int *out, int n, int piece, int exclusive) {
    long long first = (long long)(blockIdx.x * blockDim.x + threadIdx.x) * piece;
    int sum = 0;
    for (long long i = first; i < first + piece && i < n; i++) {
        out[i] = exclusive ? sum : sum + in[i];
        sum += in[i];
    }
}

__global__ void segments_reference(const int *in, const int *marks, int *out, int n, int piece) {
    long long first = (long long)(blockIdx.x * blockDim.x + threadIdx.x) * piece;
    int sum = 0;
    for (long long i = first; i < first + piece && i < n; i++) {
        sum = marks[i] == 0 ? in[i] : sum + in[i];
        out[i] = sum;
    }
}
