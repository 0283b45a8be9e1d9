#include "base/file.h"
#include "base/text.h"
#include "sandbox/rules.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *sandbox_mode_name(SandboxMode mode) {
    return mode == SANDBOX_REQUIRED ? "required" : mode == SANDBOX_WANTED ? "wanted" : "off";
}

SandboxMode sandbox_mode_named(const char *name) {
    int mode = text_word_index(SANDBOX_MODE_NAMES, name);
    return mode < 0 ? SANDBOX_OFF : (SandboxMode)mode;
}

bool sandbox_is_possible(SandboxMode mode, Error *error) {
    return mode != SANDBOX_REQUIRED || landlock_version() ||
           FAIL(error, ERROR_UNAVAILABLE,
                "other people's code is not compiled or run here, because this kernel has no Landlock (Linux 5.13 or "
                "later) to keep it from your files. If you trust its author, add --trust");
}

const char *const *sandbox_command(Arena *arena, const Sandbox *sandbox, const char *const *command) {
    static const char *const roles[] = {"program", "compiler", "worker"};
    if (sandbox->mode == SANDBOX_OFF)
        return command;
    const char *const head[] = {path_self(),          SANDBOX_OPTION,  sandbox_mode_name(sandbox->mode),
                                roles[sandbox->role], sandbox->folder, NULL};
    const char *const *parts[] = {head, sandbox->readable, (const char *[]){"--", NULL}, command};
    const char **words = NULL;
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *const *word = parts[i]; word && *word; word++)
            *ARENA_PUSH(arena, words, count) = *word;
    *ARENA_PUSH(arena, words, count) = NULL;
    return words;
}

// The environment may hold passwords and tokens, and what a program prints goes back to its author.
static void keep_harmless_variables(Arena *arena) {
    static const char *const harmless[] = {"PATH=*",
                                           "LD_LIBRARY_PATH=*",
                                           "LANG*=*",
                                           "LC_*",
                                           "CUDA_*",
                                           "NVCC_*",
                                           "OMP_*",
                                           "CUDALAB_TOOLKIT=*",
                                           "CUDALAB_RECORD_FD=*",
                                           "CUDALAB_RUNTIME=*",
                                           "CUDALAB_MODELLED_CLOCK=*"};
    char **kept = NULL;
    int count = 0;
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT_OF(harmless); i++)
            if (fnmatch(harmless[i], *variable, 0) == 0)
                *ARENA_PUSH(arena, kept, count) = *variable;
    *ARENA_PUSH(arena, kept, count) = NULL;
    environ = kept;
}

static void set_environment(Arena *arena, const Sandbox *sandbox) {
    if (sandbox->role != ROLE_WORKER) {
        keep_harmless_variables(arena);
        setenv("HOME", sandbox->folder, 1);
    }
    setenv("TMPDIR", sandbox->folder, 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
#ifdef __SANITIZE_ADDRESS__
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1); // that check needs ptrace
#endif
}

// Root keeps only its right to open other users' files, which Landlock bounds.
static bool drop_privileges(Error *error) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0}, kept[_LINUX_CAPABILITY_U32S_3] = {0};
    syscall(SYS_capget, &header, held);
    kept[0].permitted = kept[0].effective = held[0].effective & CAP_TO_MASK(CAP_DAC_OVERRIDE);
    return (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capset, &header, kept) == 0) ||
           FAIL(error, ERROR_UNAVAILABLE, "privileges cannot be dropped: %s", strerror(errno));
}

// A descriptor that the user's shell has left open would lead outside.
static void close_other_descriptors(void) {
    const char *records = getenv("CUDALAB_RECORD_FD");
    long kept = records ? strtol(records, NULL, 10) : STDERR_FILENO;
    for (int descriptor = STDERR_FILENO + 1; descriptor < kept; descriptor++)
        close(descriptor);
    closefrom((int)kept + 1);
}

static bool enter(Arena *arena, const Sandbox *sandbox, Error *error) {
    close_other_descriptors();
    if (!sandbox_is_possible(sandbox->mode, error) || !drop_privileges(error) ||
        (landlock_version() && !restrict_files(sandbox, error)))
        return false;
    // A worker stays where it is, since it reads the variables that name folders as the user gave them.
    if (sandbox->role != ROLE_WORKER && chdir(sandbox->folder) != 0)
        return FAIL_AT(error, ERROR_UNAVAILABLE, sandbox->folder, 0, "%s", strerror(errno));
    set_environment(arena, sandbox);
    return restrict_resources(sandbox->role, error) && restrict_calls(sandbox->role, error);
}

int sandbox_main(char **words) {
    enum { MODE, ROLE, FOLDER, READABLE };
    int dashes = 0;
    while (words[dashes] && !text_is(words[dashes], "--"))
        dashes++;
    int role =
        dashes > FOLDER && words[dashes] && words[dashes + 1] ? text_word_index(SANDBOX_ROLE_NAMES, words[ROLE]) : -1;
    if (role < 0) {
        fputs("cudalab: " SANDBOX_OPTION " is for cudalab's own use\n", stderr);
        return ERROR_INPUT;
    }
    words[dashes] = NULL;
    char **command = words + dashes + 1;
    Sandbox sandbox = {sandbox_mode_named(words[MODE]), (SandboxRole)role, words[FOLDER],
                       (const char **)words + READABLE};
    Arena arena = {0};
    Error error;
    if (enter(&arena, &sandbox, &error)) {
        execvp(command[0], command);
        error_fill(&error, ERROR_UNAVAILABLE, NULL, command[0], 0, "%s", strerror(errno));
    }
    fprintf(stderr, "cudalab: the sandbox cannot execute its command: %s\n",
            message_english(&arena, error_line(&error).text));
    _exit(ERROR_UNAVAILABLE);
}
