// Keeps other people's code, and the compilers that read it, away from the user's files, the network and other
// processes. docs/internals/sandbox.md says what is allowed. A command is put inside by starting it through
// `cudalab --sandbox`, which restricts itself and then executes it. That is safe even from a process with threads.
#pragma once
#include "base/arena.h"

#include <stdint.h>
#include <sys/types.h>

#define SANDBOX_OPTION "--sandbox"

// They differ where the kernel has no Landlock: the second goes on with the other limits, and the third refuses.
#define SANDBOX_MODE_NAMES "off wanted required"
typedef enum { SANDBOX_OFF, SANDBOX_WANTED, SANDBOX_REQUIRED } SandboxMode;

const char *sandbox_mode_name(SandboxMode mode);
SandboxMode sandbox_mode_named(const char *name); // off, if it is no name

// Each may do more than the one before it.
#define SANDBOX_ROLE_NAMES "program compiler worker"
typedef enum { ROLE_PROGRAM, ROLE_COMPILER, ROLE_WORKER } SandboxRole;

typedef struct {
    SandboxMode mode;
    SandboxRole role;
    const char *folder;    // its working folder, and the only one that it may write to
    const char **readable; // files and folders besides the system's and the toolkit's; ends with NULL, or is NULL
} Sandbox;

// Fails if the sandbox is required and this kernel cannot give it.
bool sandbox_is_possible(SandboxMode mode, Error *error);

// The words that run `command` inside. Both end with NULL.
const char *const *sandbox_command(Arena *arena, const Sandbox *sandbox, const char *const *command);

// Takes the words after SANDBOX_OPTION. It returns, with an exit code, only if the command cannot be started.
int sandbox_main(char **words);

// limits.c. What the kernel's limits cannot bound is looked at from outside, while the program runs.
bool sandbox_program_is_within_limits(pid_t program, const char *folder, Error *error);
