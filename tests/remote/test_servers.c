// --remote against the OpenSSH server and the Slurm that run.sh has started. This side has no toolkit.
#include "base/json.h"
#include "tests/support/tmux.h"

#include <stdlib.h>

#define SSH "--remote 'ssh gpu-box cudalab worker' "
#define SLURM "--remote 'srun --gres=gpu:1 /run/site/bin/far worker' "
#define DOUBLING "--lessons \"$ROOT/tests/fixtures/exercise_lessons\" "
#define TROUBLE "trouble --lessons \"$ROOT/tests/fixtures/lessons\" "
#define NO_WORKER "! pgrep -f '^[^ ]*/cudalab worker'"
#define NO_JOB "[ -z \"$(squeue -h)\" ]"
#define FILL_THE_NODE "sbatch --parsable --gres=gpu:2 -o /dev/null --wrap 'sleep 600' >blocker"

enum { CLIENTS = 30 };

static int open_laptop(void **state) {
    setenv("CUDALAB_TOOLKIT", "/no/toolkit", 1);
    return shell_open(state);
}

static int tidy(void **state) {
    stop(state);
    shell("scancel --me");
    shell_await(NO_JOB " && " NO_WORKER);
    return 0;
}

static void assert_verdict(Ran ran, const char *variant, const char *verdict) {
    assert_string_equal(json_text_at(result_of(ran, variant), "verdict"), verdict);
}

static void all_kinds_of_work_go_through(void **state) {
    const char *remote = *state;
    assert_int_equal(shell("cudalab run italian/01").code, 3);
    Ran ran = shell_run("%s italian/01 --set n=1000", remote);
    assert_verdict(ran, "your-block", "correct");
    assert_int_equal(ran.code, 0);
    ran = shell_run("%s turkish/01 --variant launch", remote);
    assert_verdict(ran, "launch", "correct");
    ran = shell("cudalab %s sweep italian/01 --set n=1000 --variant your-block --over block=32,2048 --csv", remote);
    assert_has(ran.out, ",correct,");
    assert_has(ran.out, ",error,");
    assert_has(shell("cudalab %s run italian/04 --set n=64 --variant tile --picture warp", remote).out, "lane");
    assert_has(shell("cudalab %s run italian/04 --set n=64 --variant tile --picture ptx", remote).out, "ld.shared");
    assert_int_equal(shell("cudalab %s check italian/01", remote).code, 1);
    assert_int_equal(
        shell("cudalab %s check italian/01 --file \"$ROOT/kernels/italian/01-vector-sum.solution.cu\"", remote).code,
        0);
    assert_has(shell("cudalab %s doctor", remote).out, "simulated");
    shell_await(NO_JOB " && " NO_WORKER);
}

static void the_learners_files_stay_here(void **state) {
    (void)state;
    shell("(echo '__device__ int my_own_words;'; cat \"$ROOT/kernels/turkish/01-hello.solution.cu\") >program.cu");
    shell(
        "(echo '__device__ int my_own_words;'; cat \"$ROOT/tests/fixtures/exercise_lessons/doubling.cu\") >kernel.cu");
    assert_int_equal(shell("cudalab " SSH "check turkish/01 --file program.cu").code, 0);
    assert_int_equal(shell("cudalab " SSH DOUBLING "check doubling --file kernel.cu").code, 0);
    shell_await(NO_WORKER);
    assert_string_equal(shell("grep -rl my_own_words \"$FAR_HOME\"; ls -A \"$FAR_HOME/.local\"").out, "");
}

static void a_hung_kernel_is_ended_there(void **state) {
    Ran ran = shell_run("%s " TROUBLE "--timeout 1", (const char *)*state);
    assert_has(json_text_at(result_of(ran, "endless"), "message"), "time-out after 1 s");
    assert_verdict(ran, "after", "correct");
    start(140, 40, arena_format(shell_arena(), "%s " TROUBLE "--timeout 600", (const char *)*state));
    see("between      ✓");
    shell("pkill -KILL -f '^cudalab --backend'");
    shell_await(NO_JOB " && " NO_WORKER);
}

static void a_command_asks_on_the_terminal(void **state) {
    (void)state;
    start(140, 40, "--remote none " DOUBLING);
    quit_lab();
    command("rm -f /run/site/no_hosts; lab run doubling " DOUBLING
            "--remote 'ssh stranger cudalab worker' --json >answer; echo ended-$?");
    see("(yes/no");
    command("yes");
    see("password:");
    command("şifre 42");
    assert_null(strstr(see("ended-0"), "ifre"));
    assert_verdict(shell("cat answer"), "plain", "correct");
    command("clear; lab run doubling " DOUBLING
            "--remote 'ssh stranger cudalab worker'; stty -g | cmp - modes && echo same-modes-$?");
    wait_until("ended-0", false);
    see("password:");
    press("C-c");
    see("got no answer");
    see("same-modes-0");
}

static void the_lab_asks_once_for_all_its_workers(void **state) {
    (void)state;
    shell("cp /run/site/known_hosts /run/site/no_hosts; : >/run/site/sshd.log");
    start_until(80, 24, DOUBLING "--remote 'ssh stranger cudalab worker'", "password:");
    see("Authorised use only.");
    command("quite wrong");
    see("Permission denied");
    see("password:");
    press("-l 'şifre 42'");
    assert_null(strstr(screen(), "ifre"));
    press("Enter");
    see("plain ✓ correct");
    shell("VISUAL=\"sed -i '1i __device__ int started;'\" cudalab " DOUBLING "edit doubling");
    see("Case 1 of 2 fails");
    assert_string_equal(shell("grep -c Accepted /run/site/sshd.log").out, "1\n");
    press("q");
    assert_terminal_restored("restored-0");
}

static void a_dropped_link_is_reported_and_made_again(void **state) {
    (void)state;
    start(140, 40, DOUBLING SSH);
    see("plain ✓ correct");
    press("Right");
    see("512 threads");
    see_idle();
    shell("pkill -KILL -f '^sshd.*: root'");
    assert_has(see("The link to the worker was lost"), "plain ✓ correct");
    shell_await(NO_WORKER);
    press("Right");
    see("1024 threads");
    see("remote simulated H100");
    see("plain ✓ correct");
}

static void a_killed_job_is_run_again(void **state) {
    (void)state;
    shell("(cudalab run " TROUBLE "--variant endless --timeout 5 --json --remote 'srun --gres=gpu:1 /run/site/bin/far "
          "worker | tee heard' >answer 2>said; echo $? >code) &");
    shell_await("grep -q '\"phase\":\"running' heard");
    shell("scancel --me");
    shell_await("[ -s code ]");
    assert_has(shell("cat said").out, "the link to the worker was lost");
    assert_has(shell("cat said").out, "reconnecting");
    assert_has(json_text_at(result_of(shell("cat answer"), "endless"), "message"), "time-out after 5 s");
}

static void the_queue_shows_and_an_idle_lab_gives_its_gpu_back(void **state) {
    (void)state;
    assert_int_equal(shell(FILL_THE_NODE).code, 0);
    shell_await("squeue -h -t running | grep -q wrap");
    start_until(80, 24, DOUBLING SLURM "--idle 2", "waiting in the queue");
    see("queued and waiting for resources");
    see("Each thread adds one element");
    shell("scancel $(cat blocker)");
    see("plain ✓ correct");
    see("idle · given back");
    shell_await(NO_JOB);
    assert_int_equal(shell(FILL_THE_NODE).code, 0);
    shell_await("squeue -h -t running | grep -q wrap");
    press("Right");
    see("waiting in the queue");
    shell("scancel $(cat blocker)");
    see("plain ✓ correct");
}

static void leaving_the_queue_takes_the_job_out(void **state) {
    (void)state;
    assert_int_equal(shell(FILL_THE_NODE).code, 0);
    shell_await("squeue -h -t running | grep -q wrap");
    start_until(80, 24, DOUBLING SLURM, "waiting in the queue");
    press("q");
    assert_terminal_restored("restored-0");
    shell_await("[ -z \"$(squeue -h -t pending)\" ]");
    command("lab run doubling " DOUBLING SLURM);
    see("cudalab: waiting in the queue");
    press("C-c");
    shell_await("[ -z \"$(squeue -h -t pending)\" ]");
}

// Each has a size of its own, so an answer that went to another client would show.
static void a_class_works_at_once(void **state) {
    shell("for i in $(seq %d); do cudalab %s " DOUBLING
          "run doubling --set n=$((100 + i)) --json >answer-$i 2>said-$i & "
          "done; wait",
          CLIENTS, (const char *)*state);
    for (int i = 1; i <= CLIENTS; i++) {
        Ran ran = shell("cat answer-%d; cat said-%d >&2", i, i);
        if (!ran.json)
            fail_msg("client %d: %s", i, ran.err);
        assert_has(json_text_at(result_of(ran, "plain"), "message"),
                   arena_format(shell_arena(), "All %d elements", 100 + i));
    }
}

#define ONE(test) cmocka_unit_test_teardown(test, tidy)
#define OVER(test, name, remote)                                                                                       \
    { #test name, test, NULL, tidy, remote }
#define BOTH(test) OVER(test, ", over ssh", SSH), OVER(test, ", over Slurm", SLURM)

int main(void) {
    const struct CMUnitTest tests[] = {
        BOTH(all_kinds_of_work_go_through),
        ONE(the_learners_files_stay_here),
        BOTH(a_hung_kernel_is_ended_there),
        ONE(a_command_asks_on_the_terminal),
        ONE(the_lab_asks_once_for_all_its_workers),
        ONE(a_dropped_link_is_reported_and_made_again),
        ONE(a_killed_job_is_run_again),
        ONE(the_queue_shows_and_an_idle_lab_gives_its_gpu_back),
        ONE(leaving_the_queue_takes_the_job_out),
        BOTH(a_class_works_at_once),
    };
    return cmocka_run_group_tests(tests, open_laptop, shell_close);
}
