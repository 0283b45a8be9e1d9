// Kernels that allocate. Their mistakes are in test_link.c, since a GPU would not report them.
#include "tests/support/rig.h"

static Rig rig;

static int zero(int index) {
    (void)index;
    return 0;
}

static int own_index(int index) {
    return index;
}

static int list_sum(int index) {
    return index * (index % 7 + 1);
}

static const RigCase cases[] = {
    {"lists", 20, 100, list_sum, 0},
    {"shared_by_block", 9, 96, own_index, 0},
    {"limit", 1, 1, zero, 0},
};

static void gives_its_answer(void **state) {
    rig_check(&rig, *state);
}

static void many_blocks_outlive_their_kernel(void **state) {
    (void)state;
    rig_check(&rig, &(RigCase){"keep", 160, 256, zero, 0});
    rig_check(&rig, &(RigCase){"give_back", 160, 256, own_index, 0});
}

int main(void) {
    rig_open(&rig);
    rig_load_file(&rig, "heap.cu");
    struct CMUnitTest tests[COUNT_OF(cases) + 1] = {cmocka_unit_test(many_blocks_outlive_their_kernel)};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        tests[i + 1] = (struct CMUnitTest){cases[i].kernel, gives_its_answer, .initial_state = (void *)&cases[i]};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    rig_close(&rig);
    return failed;
}
