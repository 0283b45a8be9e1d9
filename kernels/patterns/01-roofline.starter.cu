const int EACH = 8;

// Each block has EACH * blockDim.x accounts. Every year an account keeps a part of its money, and gets 1 more.
__global__ void save(const float *start, const float *kept, float *balance, int n, int years) {
    int first = blockIdx.x * blockDim.x * EACH + threadIdx.x;

    // TODO: keep the accounts in registers, and work on several at once.
    for (int e = 0; e < EACH; e++) {
        int i = first + e * blockDim.x;
        if (i >= n)
            return;
        balance[i] = start[i];
        for (int year = 0; year < years; year++)
            balance[i] = balance[i] * kept[i] + 1;
    }
}
