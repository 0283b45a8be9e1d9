// Sorts n keys in rising order. The last tile or run may be shorter than the others.

const int LARGEST = 0x7fffffff;

// ---- Bitonic sort of one tile, whose size is a power of two

// One stage: each key is paired with the one whose index differs in the bits of `flip`. The highest of those is `half`.
__device__ void compare_and_swap(int *keys, int tile, int half, int flip) {
    for (int pair = threadIdx.x; pair < tile / 2; pair += blockDim.x) {
        int low = 2 * pair - (pair & (half - 1)), high = low ^ flip;
        int a = keys[low], b = keys[high];
        keys[low] = min(a, b);
        keys[high] = max(a, b);
    }
    __syncthreads();
}

__global__ void sort_tiles(const int *in, int *out, int n, int tile) {
    extern __shared__ int keys[];
    int first = blockIdx.x * tile;
    for (int k = threadIdx.x; k < tile; k += blockDim.x)
        keys[k] = first + k < n ? in[first + k] : LARGEST; // the padding sorts to the end
    __syncthreads();

    for (int size = 2; size <= tile; size *= 2) {
        compare_and_swap(keys, tile, size / 2, size - 1); // first with last, second with second last...
        for (int half = size / 4; half > 0; half /= 2)
            compare_and_swap(keys, tile, half, half);
    }

    for (int k = threadIdx.x; k < tile && first + k < n; k += blockDim.x)
        out[first + k] = keys[k];
}

// ---- One round of merges: each two sorted runs become one

struct Pair {
    int first; // in the array
    const int *a, *b;
    int a_count, b_count;
};

__device__ Pair pair_at(const int *in, int n, int run, int i) {
    int first = i / (2 * run) * (2 * run), a_count = min(run, n - first);
    return {first, in + first, in + first + a_count, a_count, min(run, n - first - a_count)};
}

// A key's place is its index in its own run, plus the number of smaller keys in the other. Equal keys of a go first.
__global__ void merge_by_rank(const int *in, int *out, int n, int run) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    Pair p = pair_at(in, n, run, i);
    bool in_a = i - p.first < p.a_count;
    const int *other = in_a ? p.b : p.a;
    int key = in[i], low = 0, high = in_a ? p.b_count : p.a_count;
    while (low < high) {
        int middle = (low + high) / 2, found = other[middle];
        if (in_a ? found < key : found <= key)
            low = middle + 1;
        else
            high = middle;
    }
    out[(in_a ? i : i - p.a_count) + low] = key;
}

// How many of the first k keys of the merged run come from a.
__device__ int merge_path(const Pair &p, int k) {
    int low = max(0, k - p.b_count), high = min(k, p.a_count);
    while (low < high) {
        int middle = (low + high) / 2;
        if (p.a[middle] <= p.b[k - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const int EACH = 8;

// Writes EACH keys of the merged run, from its k-th on: one search, and then a plain merge.
__device__ void merge_piece(const Pair &p, int k, int *to) {
    int i = merge_path(p, k), j = k - i, count = min(EACH, p.a_count + p.b_count - k);
    for (int e = 0; e < count; e++) {
        int a = i < p.a_count ? p.a[i] : LARGEST, b = j < p.b_count ? p.b[j] : LARGEST;
        bool from_a = i < p.a_count && a <= b;
        to[e] = from_a ? a : b;
        i += from_a;
        j += !from_a;
    }
}

__global__ void merge_by_path(const int *in, int *out, int n, int run) {
    int i = (blockIdx.x * blockDim.x + threadIdx.x) * EACH;
    if (i >= n)
        return;
    Pair p = pair_at(in, n, run, i);
    merge_piece(p, i - p.first, out + i);
}

// This uses the merge path twice. A block finds the keys for its tile of the output, and then its threads merge them
// in shared memory.
__global__ void merge_in_tiles(const int *in, int *out, int n, int run, int tile) {
    extern __shared__ int keys[]; // two tiles: one before the merge, and one after it
    __shared__ int ends[2];
    int first = blockIdx.x * tile, count = min(tile, n - first);
    if (count <= 0)
        return;
    Pair p = pair_at(in, n, run, first);
    int k = first - p.first;
    for (int end = threadIdx.x; end < 2; end += blockDim.x)
        ends[end] = merge_path(p, k + end * count);
    __syncthreads();

    int from_a = ends[1] - ends[0];
    for (int e = threadIdx.x; e < count; e += blockDim.x)
        keys[e] = e < from_a ? p.a[ends[0] + e] : p.b[k - ends[0] + e - from_a];
    __syncthreads();

    Pair near = {0, keys, keys + from_a, from_a, count - from_a};
    for (int e = threadIdx.x * EACH; e < count; e += blockDim.x * EACH)
        merge_piece(near, e, keys + tile + e);
    __syncthreads();

    for (int e = threadIdx.x; e < count; e += blockDim.x)
        out[first + e] = keys[tile + e];
}
