__global__ void copy(float *out) {
    out[0] = undeclared;
}
