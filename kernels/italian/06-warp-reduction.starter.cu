const int DAY = 96;

// peaks[day] is the highest of that day's readings. The last day may have fewer than DAY.
__global__ void daily_peaks(const int *in, int *peaks, int n) {
    int days = (n + DAY - 1) / DAY;
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;

    // TODO: give each day to a warp, not to a thread.
    for (int day = thread; day < days; day += threads) {
        int end = min(n, (day + 1) * DAY);

        // TODO: let the lanes share the readings, then reduce their 32 peaks into one.
        int peak = in[day * DAY];
        for (int i = day * DAY + 1; i < end; i++)
            peak = max(peak, in[i]);
        peaks[day] = peak;
    }
}
