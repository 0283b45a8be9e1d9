// What a grade says, its seeds, and that a fault of the machine or the lesson is never a learner's.
#include "base/json.h"
#include "tests/support/rig.h"
#include "tests/support/shell.h"

#define HEAD                                                                                                           \
    "__global__ void twice(const float *in, float *out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; "
#define RIGHT HEAD "if (i < n) out[i] = in[i] + in[i]; }\n"
#define WRONG HEAD "if (i < n) out[i] = in[i]; }\n"

// `script` changes the lesson.
static void make_pack(const char *script) {
    assert_int_equal(
        shell("rm -rf p; cp -r \"$ROOT/tests/fixtures/exercise_lessons\" p; sed -i '%s' p/doubling.yaml", script).code,
        0);
}

static Ran check(const char *answer, const char *options) {
    shell_write("answer.cu", answer);
    return shell("cudalab check doubling --lessons p --file answer.cu --backend %s %s", shell_backend(), options);
}

typedef struct {
    const char *name, *requirement, *words;
} Sentence;

static const Sentence sentences[] = {
    {"at most", "holds: 2 * global_store_requests <= 9",
     "Its warps make 8 stores to global memory, and the task allows at most 4."},
    {"at least", "holds: launches > 2", "It makes 1 launch, and the task asks for at least 3."},
    {"exactly", "holds: n > 0 \\&\\& launched_threads == 2 * n", "It launches 256 threads, and the task asks for 512."},
    {"none", "holds: barriers + thread_loads == 0", "makes 1 load from global memory, and the task allows none."},
    {"kernel", "holds: launches.twice + launches.twi == 3", "It launches twice 1 time, and the task asks for 3."},
    {"opcode", "holds: runs.st.global < 8", "the PTX instruction st.global 8 times, and the task allows at most 7."},
    {"simulator", "on: sim, holds: launches > 2", "It makes 1 launch, and the task asks for at least 3."},
    {"word", "omits: in", "Its code has the word in, which the task rules out."},
    {"template", "template: twice", "It uses no template named twice."},
};

static void test_sentence(void **state) {
    const Sentence *sentence = *state;
    make_pack(arena_format(shell_arena(), "s/avoids: .atom, red./%s/", sentence->requirement));
    Ran ran = check(RIGHT, "--seed 1");
    assert_has(ran.out, sentence->words);
    assert_has(ran.out, "Nothing here is shared.");
    assert_int_equal(ran.code, 1);
}

static void a_requirement_can_name_the_solutions_figures(void **state) {
    (void)state;
    make_pack("s/avoids: .atom, red./holds: thread_stores <= solution.thread_stores/");
    assert_int_equal(check(RIGHT, "").code, 0);
    Ran ran =
        check(HEAD "if (i < n) { ((volatile float *)out)[i] = 0; ((volatile float *)out)[i] = 2 * in[i]; } }", "");
    assert_has(ran.out, "makes 2 stores to global memory, and the task allows at most 1.");
}

static void one_thread_or_all_threads_doing_everything_fails(void **state) {
    (void)state;
    make_pack("");
    assert_has(check(HEAD "if (i == 7) for (int k = 0; k < n; k++) out[k] = 2 * in[k]; }", "").out,
               "while others are idle: in twice, thread 7 of block 0 runs");
    assert_has(
        check(HEAD "float x = 0; for (int k = 0; k < n; k++) x += in[k] * (k == i); if (i < n) out[i] = 2 * x; }", "")
            .out,
        "each do far more than their share");
    assert_int_equal(check(HEAD "for (int k = 4 * i; k < min(n, 4 * i + 4); k++) out[k] = 2 * in[k]; }", "").code, 0);
}

static double seed_of(Ran ran) {
    return json_number_at(json_object_get(ran.json, "params"), "seed");
}

static void seeds_are_fresh_and_a_failure_can_be_replayed(void **state) {
    (void)state;
    make_pack("");
    Ran first = check(WRONG, "--json"), second = check(WRONG, "--json"), third = check(WRONG, "--json");
    assert_true(seed_of(first) != seed_of(second) || seed_of(second) != seed_of(third));
    const char *option = arena_format(shell_arena(), "--seed %.0f", seed_of(first));
    assert_has(json_text_at(first.json, "message"), option);
    assert_string_equal(check(WRONG, arena_format(shell_arena(), "--json %s", option)).out, first.out);
    assert_int_equal(check(WRONG, "--seed minus").code, 2);
}

static void an_untouched_starter_is_not_started(void **state) {
    (void)state;
    make_pack("");
    const char *starter = "// mine\r\n__global__ void twice(const float *in,\n float *out, int n) {}";
    assert_has(check(starter, "").out, "Not started");
    assert_true(json_is_false(json_object_get(check(starter, "--json").json, "started")));
    Ran ran =
        shell("rm -rf in; mkdir in; cp answer.cu in/doubling.cu; cudalab check --all in --lessons p --backend sim");
    assert_has(ran.out, "doubling  not started");
    assert_int_equal(ran.code, 1);
}

static void what_a_kernel_prints_is_shown(void **state) {
    (void)state;
    make_pack("");
    Ran ran = check(HEAD "if (i == 0) printf(\"n is %d\\033[2J\\n\", n); }", "");
    assert_has(ran.out, "n is 256");
    assert_null(strchr(ran.out, '\033'));
}

static void the_own_answer_runs_and_sweeps_as_a_variant(void **state) {
    (void)state;
    make_pack("");
    assert_has(shell("cudalab run doubling --lessons p --variant yours").err, "you have no answer yet");
    shell_write("answer.cu", WRONG);
    shell("VISUAL='cp answer.cu' cudalab edit doubling --lessons p");
    Ran ran = shell_run("doubling --lessons p --variant yours --set n=5");
    assert_int_equal(json_array_size(json_object_get(ran.json, "results")), 1);
    assert_has(json_text_at(result_of(ran, "yours"), "message"), "5 of 5");
    assert_has(shell("cudalab sweep doubling --lessons p --variant yours --over n=1,2 --csv").out, "yours");
}

static void a_failing_solution_leaves_a_wrong_answer_ungraded(void **state) {
    (void)state;
    make_pack("");
    shell("sed -i 's/2 \\* in/3 * in/' p/doubling.cu");
    Ran ran = check(WRONG, "");
    assert_has(ran.err, "own solution fails here too");
    assert_int_equal(ran.code, 2);
    assert_int_equal(check(RIGHT, "").code, 0);
}

// Eight right answers. `trouble` is shell code around "$@", which is the command that grades them.
static Ran grade_class(const char *trouble) {
    make_pack("");
    shell_write("answer.cu", RIGHT);
    return shell("rm -rf in; mkdir in; for i in 1 2 3 4 5 6 7 8; do cp p/doubling.yaml p/d$i.yaml; "
                 "{ cat answer.cu; echo \"// $$ $i\"; } >in/d$i.cu; done; rm p/doubling.yaml; "
                 "set -- cudalab check --all in --lessons p --backend %s --json; %s",
                 shell_backend(), trouble);
}

static int count_status(Ran ran, const char *status, const char *cause) {
    int count = 0;
    const json_t *marks = json_object_get(ran.json, "results");
    for (size_t i = 0; i < json_array_size(marks); i++)
        count += text_is(json_text_at(json_array_get(marks, i), "status"), status) &&
                 strstr(json_text_at(json_array_get(marks, i), "message"), cause);
    return count;
}

// The first whose compiler is running, among the children of the grading process.
#define KILL_WORKER                                                                                                    \
    "for w in $(pgrep -P $p -f ' worker '); do pgrep -P $w -f -- --nvrtc >/dev/null && kill -KILL $w && killed=1; "    \
    "done"

static void a_killed_worker_is_replaced(void **state) {
    (void)state;
    Ran ran = grade_class("\"$@\" & p=$!; killed=; while [ -z $killed ] && kill -0 $p; do " KILL_WORKER
                          "; done; echo killed=$killed >&2; wait $p");
    assert_has(ran.err, "killed=1");
    assert_int_equal(count_status(ran, "passed", ""), 8);
}

static void workers_that_keep_being_killed_fail_nobody(void **state) {
    (void)state;
    Ran ran = grade_class("\"$@\" & p=$!; while ps -o stat= -p $p | grep -qv Z; do " KILL_WORKER "; done; wait $p");
    assert_int_equal(count_status(ran, "passed", "") + count_status(ran, "ungraded", "worker process ended (Killed)"),
                     8);
}

// A limit on the size of files fails a write as a full disk does. The report goes through a pipe, which has none.
static void a_full_disk_fails_nobody(void **state) {
    (void)state;
    Ran ran = grade_class("(trap '' XFSZ; ulimit -f 1; \"$@\") | cat");
    assert_int_equal(count_status(ran, "ungraded", "File too large"), 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_requirement_can_name_the_solutions_figures),
        cmocka_unit_test(one_thread_or_all_threads_doing_everything_fails),
        cmocka_unit_test(seeds_are_fresh_and_a_failure_can_be_replayed),
        cmocka_unit_test(an_untouched_starter_is_not_started),
        cmocka_unit_test(what_a_kernel_prints_is_shown),
        cmocka_unit_test(the_own_answer_runs_and_sweeps_as_a_variant),
        cmocka_unit_test(a_failing_solution_leaves_a_wrong_answer_ungraded),
        cmocka_unit_test(a_killed_worker_is_replaced),
        cmocka_unit_test(workers_that_keep_being_killed_fail_nobody),
        cmocka_unit_test(a_full_disk_fails_nobody),
    };
    shell_open(NULL);
    int failed = RIG_RUN_TABLE(sentences, test_sentence) + cmocka_run_group_tests(tests, NULL, NULL);
    shell_close(NULL);
    return failed;
}
