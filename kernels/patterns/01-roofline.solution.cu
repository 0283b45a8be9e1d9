const int EACH = 8;

// Each block has EACH * blockDim.x accounts. Every year an account keeps a part of its money, and gets 1 more.
__global__ void save(const float *start, const float *kept, float *balance, int n, int years) {
    int first = blockIdx.x * blockDim.x * EACH + threadIdx.x;
    float money[EACH], part[EACH];

    for (int e = 0; e < EACH; e++) {
        int i = first + e * blockDim.x;
        money[e] = i < n ? start[i] : 0;
        part[e] = i < n ? kept[i] : 0;
    }
    for (int year = 0; year < years; year++)
        for (int e = 0; e < EACH; e++)
            money[e] = money[e] * part[e] + 1;
    for (int e = 0; e < EACH; e++) {
        int i = first + e * blockDim.x;
        if (i < n)
            balance[i] = money[e];
    }
}
