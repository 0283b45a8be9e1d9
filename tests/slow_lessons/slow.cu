// Every kernel here ends, and none of them in the time that the tests allow.
__global__ void sum(float *out, long long terms) {
    float total = 0;
    for (long long i = 0; i < terms; i++)
        total += 1.0f / (i + 1);
    if (total < 0)
        *out = total;
}
