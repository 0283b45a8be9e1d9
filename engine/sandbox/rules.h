// The parts of the sandbox. Each binds the calling process and all that it starts, for good.
#pragma once
#include "sandbox/sandbox.h"

int landlock_version(void); // 0 if the kernel has none

bool restrict_files(const Sandbox *sandbox, Error *error); // files.c
bool restrict_calls(SandboxRole role, Error *error);       // calls.c
bool restrict_resources(SandboxRole role, Error *error);   // limits.c
