#include "exec/python.h"

#include "base/file.h"
#include "base/process.h"
#include "compile/compile.h"

#include <stdio.h>
#include <stdlib.h>

// assets/python/sitecustomize.py uses names that are private to numba-cuda, so it needs the release that it is made
// for.
#define NUMBA_CUDA "0.30"
#define NUMPY_TOO_NEW "2.5" // it has lost functions that this numba-cuda uses

enum { LONGEST_ANSWER = 1 << 16 };

const char *shell_quoted(Arena *arena, const char *word) {
    if (word[0] && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./")])
        return word;
    const char *quoted = "'";
    for (char *rest = arena_string(arena, word); rest;) {
        const char *part = strsep(&rest, "'");
        quoted = arena_format(arena, "%s%s%s", quoted, part, rest ? "'\\''" : "'");
    }
    return quoted;
}

static bool check(Arena *arena, const char *path, Python *python, Error *error) {
    const char *command[] = {path, arena_format(arena, "%s/assets/python/versions.py", path_home()), NULL};
    Text answer = {0};
    Label numba, numpy;
    int status = 0;
    bool has_run = process_filter(command, -1, LONGEST_ANSWER, &(Control){0}, &answer, &status, error);
    const char *line = strstr(text_string(&answer), "versions: ");
    bool has_answered = line && sscanf(line, "versions: %64s %64s", numba.text, numpy.text) == 2;
    text_free(&answer);
    if (!has_run)
        return false;
    if (!has_answered)
        return FAIL(error, ERROR_UNAVAILABLE, "%s is no Python of version 3.10 or later", path);
    if (text_is(numba.text, "0"))
        return FAIL(error, ERROR_UNAVAILABLE, "%s lacks the package numba-cuda", path);
    if (!text_starts(numba.text, NUMBA_CUDA "."))
        return FAIL(error, ERROR_UNAVAILABLE, "%s has numba-cuda %s, and cudalab needs version %s", path, numba.text,
                    NUMBA_CUDA);
    if (strverscmp(numpy.text, NUMPY_TOO_NEW) >= 0)
        return FAIL(error, ERROR_UNAVAILABLE, "%s has NumPy %s, and numba-cuda needs one before %s", path, numpy.text,
                    NUMPY_TOO_NEW);
    *python = (Python){path, arena_string(arena, numba.text), NULL};
    return true;
}

// With an `environment`, the command makes that first. The packages bring NVIDIA's compiler libraries, since not every
// toolkit has them.
static const char *cure_for(Arena *arena, const char *path, const char *environment) {
    int major = 13, minor = 0;
    nvrtc_version(&major, &minor, &(Error){0});
    return arena_format(arena, "%s%s -m pip install 'numba-cuda[cu%d]==%s.*' 'numpy<%s'",
                        environment ? arena_format(arena, "python3 -m venv %s && ", shell_quoted(arena, environment))
                                    : "",
                        shell_quoted(arena, path), major, NUMBA_CUDA, NUMPY_TOO_NEW);
}

bool python_find(Arena *arena, const char *chosen, Python *python, Error *error) {
    const char *environment = path_data(arena, "python"),
               *own[] = {arena_format(arena, "%s/bin/python", environment),
                         arena_format(arena, "%s/.venv/bin/python", path_home())};
    if (check(arena, chosen ? chosen : "python3", python, error))
        return true;
    for (size_t i = 0; !chosen && i < COUNT_OF(own); i++)
        if (file_exists(own[i]) && check(arena, own[i], python, error))
            return true;
    bool has_started = chosen && (!strchr(chosen, '/') || file_exists(chosen));
    *python = (Python){.cure = has_started ? cure_for(arena, chosen, NULL) : cure_for(arena, own[0], environment)};
    return false;
}
