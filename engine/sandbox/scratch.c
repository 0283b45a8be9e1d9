#include "sandbox/scratch.h"

#include "base/file.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ROOM_FOR_A_BUILD = 64 << 20 };

// Each tool writes its process group to the lifeline before it starts, and an empty line follows when it has ended.
static const char keeper[] = "trap '' HUP INT TERM; while read -r line; do group=$line; done; "
                             "[ -z \"$group\" ] || kill -s KILL -- \"-$group\"; "
                             "command -p rm -rf -- \"$0\" || { command -p sleep 1; command -p rm -rf -- \"$0\"; }";

// What the tools say is read by this program, so they speak English.
static const char starter[] = "echo $$ >&0; export TMPDIR=\"$0\" LANGUAGE=en; exec \"$@\" </dev/null";

bool scratch_open(Scratch *scratch, SandboxMode mode, SandboxRole role, Error *error) {
    *scratch = (Scratch){.sandbox = {.mode = mode, .role = role}};
    const char *made = sandbox_is_possible(mode, error) ? file_make_temporary(&scratch->arena, NULL, error) : NULL;
    char real[PATH_MAX];
    int ends[2];
    if (made)
        scratch->sandbox.folder = realpath(made, real) ? arena_string(&scratch->arena, real) : made;
    bool ok = made && (pipe2(ends, O_CLOEXEC) == 0 ||
                       FAIL(error, ERROR_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno)));
    if (ok) {
        scratch->lifeline = ends[1];
        ok = process_start((const char *[]){"/bin/sh", "-c", keeper, scratch->sandbox.folder, NULL}, ends[0], -1, -1,
                           &scratch->keeper, error);
        close(ends[0]);
    }
    if (!ok)
        scratch_close(scratch);
    return ok;
}

void scratch_close(Scratch *scratch) {
    if (scratch->sandbox.folder)
        file_remove_tree(scratch->sandbox.folder);
    if (scratch->keeper)
        process_end(scratch->keeper);
    if (scratch->lifeline)
        close(scratch->lifeline);
    arena_free(&scratch->arena);
    *scratch = (Scratch){0};
}

const char *scratch_path(Scratch *scratch, const char *name) {
    return arena_format(&scratch->arena, "%s/%s", scratch->sandbox.folder, name);
}

bool scratch_run(Scratch *scratch, const char *const *command, size_t limit, Control *control, Text *output,
                 int *status, Error *error) {
    const char *const head[] = {"/bin/sh", "-c", starter, scratch->sandbox.folder};
    const char **words = NULL;
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(head); i++)
        *ARENA_PUSH(&scratch->arena, words, count) = head[i];
    for (command = sandbox_command(&scratch->arena, &scratch->sandbox, command); *command; command++)
        *ARENA_PUSH(&scratch->arena, words, count) = *command;
    *ARENA_PUSH(&scratch->arena, words, count) = NULL;
    return process_filter(words, scratch->lifeline, limit, control, output, status, error) &&
           (write(scratch->lifeline, "\n", 1) == 1 ||
            FAIL(error, ERROR_UNAVAILABLE, "a process of the build was killed"));
}

bool scratch_has_room(Scratch *scratch, Error *error) {
    struct rlimit limit;
    int file = open(scratch_path(scratch, "room"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int cause = file < 0 ? errno
                : getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < ROOM_FOR_A_BUILD
                    ? EFBIG
                    : posix_fallocate(file, 0, ROOM_FOR_A_BUILD);
    if (file >= 0)
        close(file);
    unlink(scratch_path(scratch, "room"));
    return !cause || FAIL(error, ERROR_UNAVAILABLE, "the compiler has no room for its files in %s: %s",
                          file_parent(&scratch->arena, scratch->sandbox.folder), strerror(cause));
}
