// Runs the real binary as a user would, in a scratch folder that is also its home.
#pragma once
#include "base/arena.h"
#include "base/text.h"
#include "tests/support/english.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// Only a test that fails waits this long, so it is far more than a slow and busy machine needs.
enum { AWAIT_SECONDS = 180 };

typedef struct {
    int code;
    const char *out, *err;
    json_t *json; // stdout, if that is JSON
} Ran;

// A group's setup and teardown. Commands then find cudalab on the PATH, and the repository in $ROOT.
int shell_open(void **state);
int shell_close(void **state);

Arena *shell_arena(void);
const char *shell_backend(void); // "sim", or "gpu" under CUDALAB_TEST_BACKEND=gpu
Ran shell(const char *format, ...) PRINTF_LIKE(1, 2);
void shell_await(const char *condition); // until that command succeeds
void shell_write(const char *path, const char *contents);

// Goes before a command that must obey the permissions of files, which root otherwise does not.
const char *shell_unprivileged(void);

// `cudalab run ARGUMENTS --json` on the back end under test.
Ran shell_run(const char *format, ...) PRINTF_LIKE(1, 2);
const json_t *result_of(Ran ran, const char *variant);
double json_total_at(const json_t *objects, const char *key); // over an array

#define assert_has(text, part)                                                                                         \
    do {                                                                                                               \
        const char *whole_text = english(text);                                                                        \
        if (!strstr(whole_text, part))                                                                                 \
            fail_msg("\"%s\" is not in:\n%s", part, whole_text);                                                       \
    } while (0)
