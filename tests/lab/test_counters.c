// Counters that can be worked out by hand, and the words for a launch's limits.
#include "base/json.h"
#include "tests/support/shell.h"

enum { COLUMNS, TOGETHER, LOCKED, TINY_BLOCKS, MAPPED, CHAINED, DECOUPLED };

static const json_t *launches(void) {
    Ran ran =
        shell("cudalab exec \"$ROOT/tests/fixtures/counted/small.cu\" --backend sim --report r.json >&2 && cat r.json");
    assert_int_equal(ran.code, 0);
    return json_object_get(ran.json, "launches");
}

static long long counter(const json_t *holder, const char *name) {
    return json_integer_value(json_object_get(json_object_get(holder, "counters"), name));
}

static const json_t *line_of(const json_t *launch, int line) {
    const json_t *lines = json_object_get(launch, "lines");
    for (size_t i = 0; i < json_array_size(lines); i++)
        if (json_number_at(json_array_get(lines, i), "line") == line)
            return json_array_get(lines, i);
    return NULL;
}

static void lines_have_their_own_counters_and_ideals(void **state) {
    (void)state;
    const json_t *launch = json_array_get(launches(), COLUMNS), *load = line_of(launch, 4), *store = line_of(launch, 7);
    assert_int_equal(counter(load, "global_load_sectors"), 32);
    assert_int_equal(counter(load, "global_load_ideal_sectors"), 4);
    assert_int_equal(counter(load, "shared_wavefronts"), 32);
    assert_int_equal(counter(load, "shared_ideal_wavefronts"), 1);
    assert_int_equal(counter(line_of(launch, 5), "barriers"), 1);
    assert_int_equal(counter(line_of(launch, 6), "divergent_branches"), 1);
    assert_int_equal(counter(store, "shared_wavefronts"), 16);
    assert_int_equal(counter(store, "global_store_sectors"), 4);
    assert_int_equal(counter(store, "global_store_ideal_sectors"), 2);
    assert_int_equal(counter(launch, "shared_wavefronts"), 48);
    assert_in_range(counter(launch, "active_lanes"), 16 * counter(launch, "warp_instructions") + 1,
                    32 * counter(launch, "warp_instructions") - 1);
}

static void atomics_and_exchanges_are_counted(void **state) {
    (void)state;
    const json_t *launch = json_array_get(launches(), TOGETHER), *opcodes = json_object_get(launch, "instructions");
    assert_int_equal(counter(launch, "shared_atomics"), 32);
    assert_int_equal(counter(launch, "global_atomics"), 32);
    assert_int_equal(counter(launch, "atomic_collisions"), 30 + 28);
    assert_int_equal(counter(launch, "shuffles"), 1);
    assert_int_equal(counter(launch, "votes"), 1);
    assert_int_equal(json_integer_value(json_object_get(opcodes, "vote.sync.ballot.b32")), 1);
    assert_int_equal(json_integer_value(json_object_get(opcodes, "shfl.sync.bfly.b32")), 1);
}

static void spinning_is_not_counted(void **state) {
    (void)state;
    const json_t *first = json_array_get(launches(), LOCKED), *second = json_array_get(launches(), LOCKED);
    assert_int_equal(counter(first, "global_atomics"), 2 * 8 * 64);
    assert_true(json_number_at(first, "time_us") == json_number_at(second, "time_us"));
    assert_has(json_text_at(first, "limit"), "a lock");
}

static void blocks_that_wait_in_turn_form_a_chain(void **state) {
    (void)state;
    const json_t *all = launches(), *chained = json_array_get(all, CHAINED),
                 *decoupled = json_array_get(all, DECOUPLED);
    assert_has(json_text_at(chained, "limit"), "a chain of waits");
    double looking_back = json_number_at(json_object_get(decoupled, "bounds_us"), "chain");
    assert_true(looking_back > 0);
    assert_true(10 * looking_back < json_number_at(json_object_get(chained, "bounds_us"), "chain"));
    assert_true(json_number_at(chained, "time_us") > 5 * json_number_at(decoupled, "time_us"));
}

static void limits_are_put_into_words(void **state) {
    (void)state;
    const json_t *all = launches();
    assert_has(json_text_at(json_array_get(all, COLUMNS), "limit"), "too little work");
    assert_has(json_text_at(json_array_get(all, TINY_BLOCKS), "limit"), "too few threads a block");
    assert_has(json_text_at(json_array_get(all, TINY_BLOCKS), "occupancy_limit"), "at most 32 blocks");
    assert_has(json_text_at(json_array_get(all, MAPPED), "limit"), "the link");
    assert_has(shell("cudalab run --backend sim italian/01 --variant your-block --set n=2^20").out,
               "can move it; and the launch itself takes 3");
    assert_int_equal(counter(json_array_get(all, MAPPED), "host_sectors"), (1 << 16) / 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_have_their_own_counters_and_ideals),
        cmocka_unit_test(atomics_and_exchanges_are_counted),
        cmocka_unit_test(spinning_is_not_counted),
        cmocka_unit_test(blocks_that_wait_in_turn_form_a_chain),
        cmocka_unit_test(limits_are_put_into_words),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
