// Compiling ahead, and the cache that it fills.
#include "base/json.h"
#include "tests/support/shell.h"

#define OWN_CACHE "export XDG_CACHE_HOME=\"$PWD/cache\"; "
#define LIST_CACHE "find cache/cudalab/kernels cache/cudalab/programs -type f -printf '%%i %%p\\n' | sort"

static void a_prepared_lesson_compiles_nothing_more(void **state) {
    (void)state;
    assert_int_equal(shell(OWN_CACHE "cudalab prepare turkish/01 russian/01 --backend %s", shell_backend()).code, 0);
    const char *before = shell(LIST_CACHE).out;
    assert_has(before, "kernels/");
    assert_has(before, "programs/");
    assert_int_equal(shell(OWN_CACHE "cudalab run turkish/01 --backend %s", shell_backend()).code, 0);
    assert_int_equal(shell(OWN_CACHE "cudalab run russian/01 --backend %s", shell_backend()).code, 0);
    assert_string_equal(shell(LIST_CACHE).out, before);
}

static void a_damaged_entry_is_compiled_again(void **state) {
    (void)state;
    assert_int_equal(shell(OWN_CACHE "cudalab prepare italian/01 --backend sim").code, 0);
    assert_int_equal(shell("truncate -s 100 cache/cudalab/kernels/*").code, 0);
    assert_int_equal(shell(OWN_CACHE "cudalab run italian/01 --backend sim --set n=1000").code, 0);
}

static void a_full_cache_loses_what_has_gone_unused_for_longest(void **state) {
    (void)state;
    Ran ran =
        shell(OWN_CACHE "rm -rf cache; mkdir -p cache/cudalab/kernels; cd cache/cudalab/kernels; "
                        "truncate -s 30M old older used; touch -d '2 days ago' old; touch -d '3 days ago' older; "
                        "touch -m -d '4 days ago' used; cudalab prepare italian/01 --backend sim >&2; ls old* used");
    assert_string_equal(ran.out, "old\nused\n");
}

static void a_source_that_does_not_compile_is_named(void **state) {
    (void)state;
    Ran ran = shell("cudalab prepare trouble --lessons \"$ROOT/tests/fixtures/lessons\" --backend sim");
    assert_int_equal(ran.code, 1);
    assert_has(ran.err, "trouble: The kernel does not compile");
}

// The worker's only child is nvcc. It is seen stopped, and is gone with the worker.
static void a_held_compiler_stands_still_and_is_not_left_behind(void **state) {
    (void)state;
    shell_write("requests", "{\"op\": \"hold\"}\n"
                            "{\"op\": \"exec\", \"prepare\": {\"architecture\": 0}, \"check\": {\"lines\": "
                            "[{\"label\": \"a\", \"value\": 1}]}, \"source\": {\"name\": \"held.cu\", \"text\": "
                            "\"int main() {}\"}}\n");
    Ran ran = shell(OWN_CACHE "mkfifo pipe; cudalab worker --backend sim <pipe & worker=$!; exec 3>pipe; "
                              "cat requests >&3; "
                              "until nvcc=$(pgrep -P $worker -r T); do kill -0 $worker || exit 9; sleep 0.02; done; "
                              "echo '{\"op\": \"cancel\"}' >&3; exec 3>&-; wait $worker; ! kill -0 $nvcc");
    assert_int_equal(ran.code, 0);
    assert_has(ran.out, "\"verdict\":\"stopped\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prepared_lesson_compiles_nothing_more),
        cmocka_unit_test(a_damaged_entry_is_compiled_again),
        cmocka_unit_test(a_full_cache_loses_what_has_gone_unused_for_longest),
        cmocka_unit_test(a_source_that_does_not_compile_is_named),
        cmocka_unit_test(a_held_compiler_stands_still_and_is_not_left_behind),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
