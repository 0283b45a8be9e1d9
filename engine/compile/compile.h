// CUDA C++ to PTX, and to machine code when there is a GPU to run it.
#pragma once
#include "base/arena.h"
#include "device/device.h"
#include "sandbox/sandbox.h"

// What follows sm_ or compute_. From 9.0 on it is the target with all of that one GPU's instructions, such as wgmma.
static inline const char *architecture_name(Arena *arena, int architecture) {
    return arena_format(arena, "%d%s", architecture, architecture >= 90 ? "a" : "");
}

// What a whole program is compiled with besides.
#define PROGRAM_OPTIONS "-O2", "--extended-lambda", "--expt-relaxed-constexpr"

#define COMPILER_NAMES "nvrtc nvcc"
typedef enum { COMPILER_NVRTC, COMPILER_NVCC } Compiler;

typedef struct {
    const char *name, *text;
    const char *private_folder; // NULL, or where all that is made of it goes in place of the cache
    SandboxMode sandbox;
    Compiler compiler;
    int architecture;     // 90 for sm_90, if its machine code is wanted; or 0
    int simulated;        // the same, if the assembler's report is wanted, as for the simulator
    const char **kernels; // as written in C++, with any template arguments
    int kernel_count;
    bool is_debug;                // with -G, and only to PTX
    bool is_program, relocatable; // for nvcc: the device code of a whole program, and with -rdc
    const char **options;         // for nvcc too: those of the user's own program
    int option_count;
} Source;

typedef struct {
    Arena arena;
    Image image;
    const char **symbols; // one for each of the source's kernels
} Compiled;

// A source that is for no device gets the oldest architecture that every toolkit knows.
static inline const char *source_target(Arena *arena, const Source *source) {
    int architecture = source->architecture ? source->architecture : source->simulated;
    return architecture_name(arena, architecture ? architecture : 75);
}

// The name goes inside the text and into no path: nvcc hands paths to a shell, and both look for headers beside them.
const char *source_named_text(Arena *arena, const Source *source);

// A source that does not compile fails with ERROR_RUN, and leaves the compiler's words in `log`.
bool compile_with_nvrtc(const Source *source, Compiled *compiled, Text *log, Error *error);
bool compile_with_nvcc(const Source *source, Control *control, Compiled *compiled, Text *log, Error *error);

// nvrtc_child.c. The same in a process of its own, inside the source's sandbox. That process is `cudalab NVRTC_OPTION`.
#define NVRTC_OPTION "--nvrtc"
bool compile_with_nvrtc_child(const Source *source, Control *control, Compiled *compiled, Text *log, Error *error);
int nvrtc_child_main(void);

// cache.c. With the source's compiler, unless the cache on disk has the result. What NVRTC refuses, nvcc decides.
bool compile_cached(const Source *source, Control *control, Compiled *compiled, Text *log, Error *error);
bool compiled_write(const char *path, const Source *source, const Compiled *compiled, Error *error);
bool compiled_read(const char *path, const Source *source, Compiled *compiled);

// What those two ask of their compilers, a line for each time, with the source's own name for temporary files.
void nvrtc_commands(const Source *source, Text *lines);
void nvcc_commands(const Source *source, Text *lines);

// Whether nvcc failed only for the lack of -rdc.
bool nvcc_wants_relocatable(const char *log);

bool nvrtc_version(int *major, int *minor, Error *error);
bool nvrtc_supports(int architecture); // once nvrtc_version has succeeded
