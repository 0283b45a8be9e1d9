#include "tests/support/shell.h"

#include "base/control.h"
#include "base/file.h"
#include "base/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static Arena arena;
static json_t *parsed;
static char scratch[] = "/tmp/cudalab-test-XXXXXX";

int shell_open(void **state) {
    (void)state;
    text_use_utf8();
    const char *build = file_parent(&arena, file_parent(&arena, file_parent(&arena, path_self())));
    parsed = json_array();
    if (!mkdtemp(scratch) || chdir(scratch) != 0)
        return -1;
    setenv("PATH", arena_format(&arena, "%s:%s", build, getenv("PATH")), 1);
    setenv("ROOT", path_home(), 1);
    setenv("XDG_STATE_HOME", scratch, 1);
    setenv("XDG_CONFIG_HOME", scratch, 1);
    setenv("XDG_DATA_HOME", scratch, 1);
    setenv("XDG_CACHE_HOME", arena_format(&arena, "%s/build/test-cache", path_home()), 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    unsetenv("LANGUAGE");
    unsetenv("NO_COLOR");
    unsetenv("TMUX");
    return 0;
}

int shell_close(void **state) {
    (void)state;
    file_remove_tree(scratch);
    json_decref(parsed);
    arena_free(&arena);
    return 0;
}

Arena *shell_arena(void) {
    return &arena;
}

const char *shell_backend(void) {
    return getenv("CUDALAB_TEST_BACKEND") ? getenv("CUDALAB_TEST_BACKEND") : "sim";
}

const char *shell_unprivileged(void) {
    return geteuid() ? "" : "setpriv --inh-caps=-all --bounding-set=-dac_override,-dac_read_search ";
}

static const char *contents_of(const char *path) {
    char *text = NULL;
    Error error;
    assert_true(file_read(&arena, path, 1 << 24, &text, NULL, &error));
    return text;
}

static Ran run_formatted(const char *wrapper, const char *format, va_list arguments) {
    char command[4096];
    vsnprintf(command, sizeof command, format, arguments);
    int status = system(arena_format(&arena, "(%s%s) </dev/null >.out 2>.err", wrapper, command));
    Ran ran = {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of(".out"), contents_of(".err"), NULL};
    ran.json = json_loads(ran.out, 0, NULL);
    json_array_append_new(parsed, ran.json);
    if (strstr(ran.err, "Sanitizer") || strstr(ran.err, "runtime error"))
        fail_msg("%s\n%s", command, ran.err);
    return ran;
}

Ran shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Ran ran = run_formatted("", format, arguments);
    va_end(arguments);
    return ran;
}

Ran shell_run(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Ran ran =
        run_formatted(arena_format(&arena, "cudalab --backend %s --json run ", shell_backend()), format, arguments);
    va_end(arguments);
    if (!ran.json)
        fail_msg("no JSON from run %s: exit %d, %s", format, ran.code, ran.err);
    return ran;
}

void shell_await(const char *condition) {
    enum { POLL_MICROSECONDS = 50000 };
    for (double start = clock_seconds(); shell("%s", condition).code; usleep(POLL_MICROSECONDS))
        if (clock_seconds() - start > AWAIT_SECONDS)
            fail_msg("it never came true that %s", condition);
}

void shell_write(const char *path, const char *contents) {
    assert_true(file_write(path, contents, strlen(contents), &(Error){0}));
}

const json_t *result_of(Ran ran, const char *variant) {
    const json_t *results = json_object_get(ran.json, "results");
    for (size_t i = 0; i < json_array_size(results); i++)
        if (text_is(json_text_at(json_array_get(results, i), "variant"), variant))
            return json_array_get(results, i);
    fail_msg("no result for %s in:\n%s", variant, ran.out);
    return NULL;
}

double json_total_at(const json_t *objects, const char *key) {
    double total = 0;
    for (size_t i = 0; i < json_array_size(objects); i++)
        total += json_number_at(json_array_get(objects, i), key);
    return total;
}
