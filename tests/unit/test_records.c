// Launches as JSON and back: what is null, what is left out, and what is shared.
#include "report/launch.h"
#include "tests/support/shell.h"

#define SHAPES "\"grid\":[4,1,1],\"block\":[32,2,1],\"shared_bytes\":0,\"sampled\":false,"
#define UNKNOWN                                                                                                        \
    "\"flops\":null,\"dram_bytes\":null,\"limit\":null,\"registers\":null,\"occupancy_percent\":null,\"occupancy_"     \
    "limit\":null,"
#define MAIN(value)                                                                                                    \
    "\"counters\":{\"global_load_requests\":" value ",\"global_load_sectors\":" value                                  \
    ",\"global_store_requests\":" value ",\"global_store_sectors\":" value ",\"shared_requests\":" value               \
    ",\"shared_wavefronts\":" value "},"

static const LaunchRecord bare = {.kernel = "k", .grid = {{4, 1, 1}}, .block = {{32, 2, 1}}};

static void assert_json(const Launches *launches, const char *text) {
    json_t *json = launches_json(launches), *wanted = must(json_loads(text, 0, NULL));
    if (!json_equal(json, wanted))
        fail_msg("%s is not %s", json_dumps(json, JSON_COMPACT), text);
    json_decref(json);
    json_decref(wanted);
}

static void what_is_not_known_is_null(void **state) {
    (void)state;
    Launches launches = {0};
    launches_add(&launches, &bare);
    assert_json(&launches, "[{\"kernel\":\"k\"," SHAPES UNKNOWN MAIN("null") "\"time_us\":null,\"lines\":null}]");
    launches_free(&launches);
}

// The second has no start, though its number is the first one's.
static void a_copy_of_what_was_read_gives_the_same_json(void **state) {
    (void)state;
    const char *text = "[{\"kernel\":\"k\"," SHAPES UNKNOWN MAIN(
        "0") "\"stream\":0,\"depth\":0,\"start_us\":0.0,\"time_us\":2.5,"
             "\"lines\":[{\"file\":\"a.cu\",\"line\":3,\"counters\":{\"votes\":7}}],\"instructions\":{\"ret\":8}},"
             "{\"kernel\":\"k\"," SHAPES UNKNOWN MAIN(
                 "null") "\"stream\":0,\"depth\":0,\"start_us\":null,\"time_us\":null,"
                         "\"lines\":[],\"bounds_us\":{\"launch\":2.0}}]";
    json_t *json = json_loads(text, 0, NULL);
    Launches read = {0};
    assert_true(launches_read(json, &read, &(Error){0}));
    json_decref(json);
    Launches copy = launches_copy(&read);
    launches_free(&read);
    assert_int_equal(copy.items->lines.items->counters->votes, 7);
    assert_json(&copy, text);
    launches_free(&copy);
}

static void counters_that_the_simulator_lent_to_a_gpu_are_read(void **state) {
    (void)state;
    LaunchRecord launch = bare, read;
    CountersOrigin origin = {"sim", NULL, {{70000, 2, 1}}, {{32, 4, 1}}, true};
    launch.counters = &(Counters){0};
    launch.counters_from = &origin;
    json_t *json = launch_json(&launch);
    Launches kept = {0};
    assert_true(launch_read(json, &read, &kept.pool, &(Error){0}));
    assert_true(shape_is(read.counters_from->grid, origin.grid) && shape_is(read.counters_from->block, origin.block));
    launches_free(&kept);
    json_decref(json);
}

static void launches_share_what_is_equal(void **state) {
    (void)state;
    Launches launches = {0};
    for (uint64_t i = 0; i < 3; i++) {
        Counters counters;
        memset(&counters, 0, sizeof counters);
        counters.barriers = i % 2;
        LaunchRecord launch = bare;
        launch.kernel = arena_string(shell_arena(), "k");
        launch.counters = &counters;
        launches_add(&launches, &launch);
    }
    assert_ptr_equal(launches.items[0].kernel, launches.items[1].kernel);
    assert_ptr_equal(launches.items[0].counters, launches.items[2].counters);
    assert_int_equal(launches.items[1].counters->barriers, 1);
    launches_free(&launches);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_known_is_null),
        cmocka_unit_test(a_copy_of_what_was_read_gives_the_same_json),
        cmocka_unit_test(counters_that_the_simulator_lent_to_a_gpu_are_read),
        cmocka_unit_test(launches_share_what_is_equal),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
