// The state spaces, vector accesses, parameters and shapes. Each function gives out[i] for the kernel of the same name
// in tests/fixtures/kernels/memory.cu.
#include "tests/support/rig.h"

static const int primes[] = {2, 3, 5, 7, 11, 0}, doubled_halves[] = {1, 3, 5, -7};

static int scattered(int i) {
    return i * 143 % 200; // 7 * 143 is 1 more than a multiple of 200
}

static int static_shared(int i) {
    int t = i % 64;
    return t - 63 + (i ^ 1) - 100 * (t % 8 * 8 + t / 8);
}

static int dynamic_shared(int i) {
    return 63 - i % 64 + (i ^ 1) + 1000 * (i % 64 ^ 2);
}

static int constants(int i) {
    return primes[i % 6] + (i % 2 ? 'b' - 6000 : 'a' - 1500);
}

static int device_variables(int i) {
    return i + doubled_halves[i % 4] - 7 + (i % 2 ? "three" : "one")[i % 3];
}

static int generic_pointers(int i) {
    return i % 64 + 1100 * (i % 64 % 3 + 1);
}

static int generic_constants(int i) {
    return i % 2 ? primes[i % 5] + 100 : 0;
}

static int cache_hints(int i) {
    return 3 * i + doubled_halves[i % 4];
}

static int virtual_calls(int i) {
    return i % 2 ? 3 : i;
}

#define CASE(name, blocks, threads, shared)                                                                            \
    { #name, blocks, threads, name, shared }
static const RigCase kernels[] = {
    CASE(scattered, 4, 50, 0),         CASE(static_shared, 5, 64, 0),    CASE(dynamic_shared, 5, 64, 64UL * 12),
    CASE(constants, 2, 40, 0),         CASE(device_variables, 2, 64, 0), CASE(generic_pointers, 3, 64, 0),
    CASE(generic_constants, 1, 40, 0), CASE(cache_hints, 2, 40, 0),      CASE(virtual_calls, 2, 40, 0),
};

typedef struct {
    const char *kernel;
    int size;
} VectorCase;

static const VectorCase vectors[] = {
    {"reverse_char2", 2}, {"reverse_uchar4", 4},  {"reverse_short2", 4},   {"reverse_short4", 8},
    {"reverse_int2", 8},  {"reverse_float4", 16}, {"reverse_double2", 16},
};

static Rig rig;

static void check(void **state) {
    rig_check(&rig, *state);
}

static void check_vectors(void **state) {
    const VectorCase *test = *state;
    uint8_t out[1024] = {0};
    rig_run(&rig, (RigLaunch){test->kernel, {{1}}, {{48}}, 0, {RIG_ARRAY(out)}});
    for (int i = 0; i < 1024; i++)
        assert_int_equal(out[i], (1024 - (i / test->size + 1) * test->size + i % test->size) % 251);
}

static void parameters_of_every_kind_arrive(void **state) {
    (void)state;
    struct {
        signed char small;
        double real;
        int table[5];
        short tail;
    } settings = {-2, 0.25, {10, 20, 30, 40, 50}, -9};
    signed char tiny = -1;
    short small = -300;
    float vector[4] = {1.5F, 0, 0, -4.5F};
    bool flag = true;
    int64_t large = -5000000000;
    double out[14] = {0}, expected[14] = {-1, -2, 0.25, -300, 1.5, -4.5, 1, -5e9, -9, 10, 20, 30, 40, 50};
    rig_run(&rig,
            (RigLaunch){"parameters", .block = {{14}},
                        .arguments = {RIG_VALUE(tiny), RIG_ARRAY(out), RIG_VALUE(settings), RIG_VALUE(small),
                                      RIG_VALUE(vector), RIG_VALUE(flag), RIG_VALUE(large), RIG_VALUE(settings)}});
    assert_memory_equal(out, expected, sizeof out);
}

static void every_thread_of_a_3d_launch_runs_once(void **state) {
    (void)state;
    enum { BLOCKS = 2 * 3 * 4, THREADS = 5 * 3 * 7 };
    int out[BLOCKS * THREADS] = {0};
    rig_run(&rig, (RigLaunch){"coordinates", {{2, 3, 4}}, {{5, 3, 7}}, 0, {RIG_ARRAY(out)}});
    for (int i = 0; i < BLOCKS * THREADS; i++)
        assert_int_equal(out[i], i / THREADS * 1000 + 400 + i % THREADS % 32);
}

int main(void) {
    const struct CMUnitTest launches[] = {
        cmocka_unit_test(parameters_of_every_kind_arrive),
        cmocka_unit_test(every_thread_of_a_3d_launch_runs_once),
    };
    rig_open(&rig);
    rig_load_file(&rig, "memory.cu");
    int failed = RIG_RUN_TABLE(kernels, check) + RIG_RUN_TABLE(vectors, check_vectors) +
                 cmocka_run_group_tests(launches, NULL, NULL);
    rig_close(&rig);
    return failed != 0;
}
