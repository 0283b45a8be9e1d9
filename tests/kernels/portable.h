// Control flow, local arrays and calls that are both C and CUDA, so that the host's compiler says what each thread must
// compute. Each function in PORTABLE_FUNCTIONS takes the thread's index.

// clang-format off
#define PORTABLE_FUNCTIONS(X) \
    X(nested_ifs) X(collatz) X(break_and_continue) X(nested_loops) X(return_from_loops) X(into_a_loop) \
    X(dense_switch) X(sparse_switch) X(switch_in_a_loop) X(local_sort) X(local_bytes) X(calls_in_branches) \
    X(structs_by_value) X(pointer_to_local) X(recursion) X(mutual_recursion) X(recursion_with_arrays) \
    X(function_pointers)
// clang-format on

#ifdef __CUDACC__
#define INLINED static __device__
#define CALLED static __device__ __noinline__
#else
#define INLINED static
#define CALLED static
#endif

INLINED int nested_ifs(int t) {
    int x = t;
    if (t % 2) {
        x = t % 3 ? 1000 / (t + 1) : x * x;
    } else if (t % 5 == 0 || (t > 40 && 900 % (t - 39) == 0)) {
        x -= 77 / (t + 2);
    }
    return x;
}

INLINED int collatz(int t) {
    int steps = 0;
    for (int n = t + 1; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

INLINED int break_and_continue(int t) {
    int sum = 0;
    for (int i = 0; i < 50; i++) {
        if ((i + t) % 3 == 0)
            continue;
        if (i * t > 400)
            break;
        sum += i ^ t;
    }
    return sum;
}

INLINED int nested_loops(int t) {
    int sum = 0;
    for (int i = 0; i < t % 7; i++) {
        int j = i;
        do {
            for (int k = j; k < t % 5; k++)
                sum = (sum * 3 + k) % 10007;
            sum += j;
        } while (++j < t % 11);
    }
    return sum;
}

INLINED int return_from_loops(int t) {
    for (int i = 2; i < 12; i++)
        for (int j = i; j < 12; j++)
            if (i * j == t)
                return 100 * i + j;
    return -1;
}

INLINED int into_a_loop(int t) {
    int x = t;
    if (t % 3 == 0)
        goto middle;
    while (x < 500) {
        x += x / 3 + 1;
    middle:
        x += 1000 / (x + 7);
    }
    return x;
}

INLINED int dense_switch(int t) {
    switch (t % 13) {
    case 0: return t * 3;
    case 1: return 500 / t;
    case 2: t += 9; __attribute__((fallthrough));
    case 3: return t ^ 85;
    case 4: return t << 4;
    case 5: return collatz(t);
    case 6: return -t;
    case 7: return t * t;
    case 8: return 999 % t;
    case 9: return t | 256;
    case 10: return t - 1000;
    case 11: return t / 3;
    default: return 7;
    }
}

INLINED int sparse_switch(int t) {
    switch (t * t) {
    case 1: return 10;
    case 49: return 20;
    case 1024: return 30;
    case 10000: return 40;
    default: return t;
    }
}

INLINED int switch_in_a_loop(int t) {
    int x = t;
    for (int i = 0; i < t % 17; i++) {
        switch ((x + i) % 5) {
        case 0: continue;
        case 1: x += 7; break;
        case 2: x = x * 3 % 1001; break;
        case 3: i++; break;
        default: x /= 2;
        }
        x++;
    }
    return x;
}

INLINED int local_sort(int t) {
    int values[24], count = 5 + t % 19;
    for (int i = 0; i < count; i++) {
        int value = (t + 3) * (i + 5) * 37 % 101, j = i;
        for (; j > 0 && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
    return values[t % count] + 1000 * values[count / 2];
}

INLINED int local_bytes(int t) {
    signed char bytes[9] = {-1, 2, -3, 4, -5, 6, -7, 8, -9};
    short shorts[5] = {-300, 300, -3, 3, 0};
    bytes[t % 9] = (signed char)(t % 100 - 50);
    shorts[t % 5] = (short)-t;
    return bytes[t % 7] * shorts[t % 4];
}

CALLED int square(int x) {
    return x * x;
}

CALLED int steps_of(int x) {
    return collatz(x) + square(x % 4);
}

CALLED int negated(int x) {
    return -x;
}

INLINED int calls_in_branches(int t) {
    return t % 3 ? square(t) + square(t + 1) : steps_of(t) - t;
}

typedef struct {
    signed char tag;
    double weight;
    short parts[3];
} Record;

CALLED Record updated(Record record, unsigned char index, long long amount) {
    record.parts[index] = (short)amount;
    record.weight *= record.tag;
    return record;
}

INLINED int structs_by_value(int t) {
    Record before = {(signed char)(t % 9 - 4), t + 0.5, {1, 2, 3}};
    Record after = updated(before, (unsigned char)(t % 3), -t);
    return (int)after.weight + after.tag + 7 * after.parts[t % 2] + before.parts[t % 3];
}

CALLED void count_from(int *values, int count, int first) {
    for (int i = 0; i < count; i++)
        values[i] = first + i;
}

INLINED int pointer_to_local(int t) {
    int values[10] = {0};
    count_from(values + t % 3, t % 7, t);
    return values[t % 4] + values[5];
}

CALLED int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

INLINED int recursion(int t) {
    return fibonacci(t % 11);
}

CALLED int pong(int n);
CALLED int ping(int n) {
    return n <= 0 ? 1 : (n + pong(n - 1) * 3) % 1009;
}
CALLED int pong(int n) {
    return n <= 0 ? 2 : (ping(n - 1) * n + ping(n - 3)) % 1013;
}

INLINED int mutual_recursion(int t) {
    return t % 2 ? ping(t % 8) : pong(t % 9);
}

CALLED int descend(const int *outer, int depth) {
    int own[4];
    count_from(own, 4, outer[depth % 4] * 2);
    return depth ? descend(own, depth - 1) + own[depth % 3] : own[3];
}

INLINED int recursion_with_arrays(int t) {
    const int first[4] = {t, 1, 2, 3};
    return descend(first, t % 5);
}

INLINED int function_pointers(int t) {
    int (*const functions[])(int) = {square, steps_of, negated};
    return functions[t % 3](t) + functions[t / 8 % 3](5);
}

#ifdef __CUDACC__
#define X(name)                                                                                                        \
    extern "C" __global__ void test_##name(int *out) {                                                                 \
        int t = blockIdx.x * blockDim.x + threadIdx.x;                                                                 \
        out[t] = name(t);                                                                                              \
    }
PORTABLE_FUNCTIONS(X)
#endif
