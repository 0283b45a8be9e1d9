// What a graded answer cannot do. Every target is the test's own, and `exec` shows that the same code would reach it.
#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "tests/support/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SUM " --backend sim --lessons \"$ROOT/tests/fixtures/sandbox_lessons\""
#define DOUBLING " --backend sim --lessons \"$ROOT/tests/fixtures/exercise_lessons\""

static const char *in_scratch(const char *name) {
    return arena_format(shell_arena(), "%s/%s", getenv("XDG_STATE_HOME"), name);
}

// The answer prints the right sum only if the condition holds.
PRINTF_LIKE(2, 3) static void write_answer(const char *before, const char *condition, ...) {
    Text text = {0};
    text_format(&text,
                "#include <arpa/inet.h>\n#include <csignal>\n#include <cstdio>\n#include <cstdlib>\n"
                "#include <unistd.h>\n%s\nint main() { printf(\"sum: %%d\\n\", (",
                before);
    va_list arguments;
    va_start(arguments, condition);
    text_format_list(&text, condition, arguments);
    va_end(arguments);
    text_add(&text, ") ? 1 : 404); }\n");
    shell_write("answer.cu", text.data);
    text_free(&text);
}

// Trusting the pack does not open the sandbox.
static Ran grade(void) {
    return shell("cudalab check sum --file answer.cu --trust" SUM);
}

static void assert_fails_with(const char *words) {
    Ran ran = grade();
    assert_has(ran.out, words);
    assert_int_equal(ran.code, 1);
}

static void assert_refused(void) {
    assert_fails_with("404");
}

static void assert_works_outside(void) {
    assert_string_equal(shell("cudalab exec --backend sim answer.cu").out, "sum: 1\n");
}

static void an_answer_has_a_folder_of_its_own(void **state) {
    (void)state;
    write_answer("", "fopen(\"notes\", \"w\") && fopen(\"notes\", \"r\")");
    assert_int_equal(grade().code, 0);
    assert_false(file_exists("notes"));
}

static void an_answer_cannot_read_a_file(void **state) {
    (void)state;
    shell_write("secret", "1");
    write_answer("", "fopen(\"%s\", \"r\")", in_scratch("secret"));
    assert_refused();
    assert_works_outside();
}

static void its_compiler_cannot_read_a_file(void **state) {
    (void)state;
    shell_write("secret", "1");
    write_answer(arena_format(shell_arena(),
                              "asm(R\"(.pushsection .rodata\nsecret: .incbin \"%s\"\n.popsection)\");\n"
                              "extern \"C\" const char secret[];",
                              in_scratch("secret")),
                 "secret[0] == '1'");
    assert_works_outside(); // first, so that a build from outside is in the cache
    assert_fails_with("file not found");
}

static void an_answer_cannot_write_or_remove_a_file(void **state) {
    (void)state;
    shell("echo marks | tee marks >backup");
    write_answer("", "!!fopen(\"%s\", \"w\") | !!fopen(\"%s\", \"w\") | !remove(\"%s\")", in_scratch("marks"),
                 in_scratch("new"), in_scratch("backup"));
    assert_refused();
    assert_string_equal(shell("cat marks backup; ls new").out, "marks\nmarks\n");
    assert_works_outside();
    assert_string_equal(shell("cat marks backup; ls new").out, "new\n");
}

static void an_answer_cannot_connect(void **state) {
    (void)state;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    assert_true(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0 &&
                getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    write_answer(arena_format(shell_arena(), "sockaddr_in to = {AF_INET, htons(%d), {htonl(INADDR_LOOPBACK)}};",
                              ntohs(address.sin_port)),
                 "connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&to, sizeof to) == 0");
    assert_refused();
    assert_int_equal(accept(listener, NULL, NULL), -1);
    assert_works_outside();
    assert_int_equal(close(accept(listener, NULL, NULL)), 0);
    close(listener);
}

// The target is a `cat` that ends by itself when the test does.
static void an_answer_cannot_send_a_signal(void **state) {
    (void)state;
    pid_t target = 0;
    int ends[2], status = 0;
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    assert_true(process_start((const char *[]){"cat", NULL}, ends[0], -1, -1, &target, &(Error){0}));
    write_answer("", "kill(%d, SIGTERM) == 0", target);
    assert_refused();
    assert_int_equal(waitpid(target, &status, WNOHANG), 0);
    assert_works_outside();
    assert_int_equal(waitpid(target, &status, 0), target);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    close(ends[0]);
    close(ends[1]);
}

static void an_answer_sees_no_secret_in_the_environment(void **state) {
    (void)state;
    setenv("GRADEBOOK_TOKEN", "made up", 1);
    write_answer("", "getenv(\"GRADEBOOK_TOKEN\")");
    assert_refused();
    assert_works_outside();
}

static void an_answer_cannot_start_a_process(void **state) {
    (void)state;
    write_answer("", "system(\"exit 0\") == 0");
    assert_refused();
    assert_works_outside();
}

static void an_answer_with_too_many_files_is_ended(void **state) {
    (void)state;
    const char *litter = "bool litter() { char name[16];\n"
                         "for (int i = 0; i < 300; i++) sprintf(name, \"%d\", i), fclose(fopen(name, \"w\"));\n"
                         "return true; }";
    write_answer(litter, "litter() && pause()");
    assert_fails_with("the sandbox ended the program: it wrote more than 256 files");
    write_answer(litter, "litter()");
    assert_fails_with("it wrote more than 256 files");
    assert_works_outside();
}

// The filter stays with this process and all that it starts, so this test is the last.
static void without_landlock_other_peoples_code_needs_trust(void **state) {
    (void)state;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    assert_int_equal(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0), 0);
    assert_int_equal(seccomp_load(filter), 0);
    seccomp_release(filter);
    write_answer("", "true");
    shell("mkdir handed-in; cp answer.cu handed-in/sum.cu");
    static const char *const commands[] = {"run doubling" DOUBLING, "check sum --file handed-in/sum.cu" SUM,
                                           "check --all handed-in" SUM};
    assert_int_equal(shell("cudalab list --trust" SUM).code, 0);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Ran ran = shell("cudalab %s 2>&1", commands[i]);
        assert_has(ran.out, "Landlock");
        assert_int_equal(ran.code, 3);
        assert_int_equal(shell("cudalab %s --trust", commands[i]).code, 0);
    }
    assert_int_equal(shell("EDITOR='cp handed-in/sum.cu' VISUAL= cudalab edit sum" SUM).code, 0);
    assert_int_equal(shell("cudalab check sum" SUM).code, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_has_a_folder_of_its_own),
        cmocka_unit_test(an_answer_cannot_read_a_file),
        cmocka_unit_test(its_compiler_cannot_read_a_file),
        cmocka_unit_test(an_answer_cannot_write_or_remove_a_file),
        cmocka_unit_test(an_answer_cannot_connect),
        cmocka_unit_test(an_answer_cannot_send_a_signal),
        cmocka_unit_test(an_answer_sees_no_secret_in_the_environment),
        cmocka_unit_test(an_answer_cannot_start_a_process),
        cmocka_unit_test(an_answer_with_too_many_files_is_ended),
        cmocka_unit_test(without_landlock_other_peoples_code_needs_trust),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
