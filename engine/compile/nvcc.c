// Compiles with nvcc, for sources that NVRTC cannot read, such as those with CUB's headers.
//
// NVRTC cannot read the CUB of older toolkits, and lacks the headers that nvcc includes by itself. So any kernel that
// it refuses comes here too.
#include "base/file.h"
#include "compile/compile.h"
#include "compile/run.h"
#include "toolkit/toolkit.h"

// nvcc has no way to look up a C++ name, so each kernel's address is put into a variable, which the PTX spells out.
#define NAMES_FILE "kernel-names"
#define NAME_VARIABLE "cudalab_kernel_"

typedef struct {
    const Toolkit *toolkit;
    const Source *source;
    Control *control;
    Compiled *compiled;
    Scratch scratch;
    Error *error;
} Build;

enum { MOST_OWN_WORDS = 16 };

typedef enum { STAGE_PTX, STAGE_CUBIN, STAGE_REPORT } Stage;

typedef struct {
    const char **words; // ends with NULL
} Command;

static Command command_for(const char *nvcc, const Source *source, Stage stage, const char *stem, Arena *arena) {
    static const char *const for_programs[] = {PROGRAM_OPTIONS};
    Command command = {ARENA_NEW(arena, const char *, MOST_OWN_WORDS + source->option_count)};
    const char **word = command.words;
    *word++ = nvcc;
    *word++ = stage == STAGE_PTX ? "-ptx" : "-cubin";
    *word++ = arena_format(arena, "-arch=sm_%s", source_target(arena, source));
    *word++ = stage == STAGE_REPORT ? "-Xptxas=-v" : "-std=c++17";
    *word++ = source->is_debug ? "-G" : "-lineinfo";
    for (size_t i = 0; source->is_program && stage == STAGE_PTX && i < COUNT_OF(for_programs); i++)
        *word++ = for_programs[i];
    for (int i = 0; i < source->option_count; i++)
        *word++ = source->options[i];
    if (source->relocatable)
        *word++ = "-rdc=true";
    *word++ = "-o";
    *word++ = arena_format(arena, "%s.%s", stem, stage == STAGE_PTX ? "ptx" : "cubin");
    *word = arena_format(arena, "%s.%s", stem, stage == STAGE_PTX ? "cu" : "ptx");
    return command;
}

void nvcc_commands(const Source *source, Text *lines) {
    Arena arena = {0};
    const char *name = file_name(source->name), *stem = arena_copy(&arena, name, strcspn(name, "."));
    for (Stage stage = STAGE_PTX; stage <= STAGE_REPORT; stage++) {
        if ((stage == STAGE_CUBIN && !source->architecture) || (stage == STAGE_REPORT && !source->simulated))
            continue;
        Command command = command_for("nvcc", source, stage, stem, &arena);
        for (const char **word = command.words; *word; word++)
            text_format(lines, "%s%c", *word, word[1] ? ' ' : '\n');
    }
    arena_free(&arena);
}

bool nvcc_wants_relocatable(const char *log) {
    return strstr(log, "separate compilation") || strstr(log, "Unresolved extern function");
}

const char *source_named_text(Arena *arena, const Source *source) {
    char *name = arena_string(arena, source->name);
    for (char *at = name; (at = strpbrk(at, "\"\\\n"));)
        *at = '_';
    return arena_format(arena, "#line 1 \"%s\"\n%s", name, text_past_byte_order_mark(source->text));
}

static bool run_nvcc(Build *build, Stage stage, Text *log) {
    Scratch *scratch = &build->scratch;
    Command command =
        command_for(build->toolkit->nvcc, build->source, stage, scratch_path(scratch, "kernel"), &scratch->arena);
    return compiler_run(scratch, command.words, M_("The kernel does not compile:"), build->control, log, build->error);
}

static int names_to_look_up(const Source *source) {
    return source->is_program ? 0 : source->kernel_count;
}

static bool write_source(Build *build) {
    const Source *source = build->source;
    Text text = {0};
    text_format(&text, "%s\n\n#line 1 \"" NAMES_FILE "\"\n", source_named_text(&build->scratch.arena, source));
    for (int i = 0; i < names_to_look_up(source); i++)
        text_format(&text, "__device__ void *" NAME_VARIABLE "%d = (void *)%s;\n", i, source->kernels[i]);
    bool ok = file_write(scratch_path(&build->scratch, "kernel.cu"), text.data, text.length, build->error);
    text_free(&text);
    return ok;
}

static void add_with_own_name(Build *build, const char *words, Text *log) {
    const char *path = scratch_path(&build->scratch, "kernel.cu");
    for (const char *at; (at = strstr(words, path)); words = at + strlen(path))
        text_format(log, "%.*s%s", (int)(at - words), words, build->source->name);
    text_add(log, words);
}

// Names that the source's own errors have kept from being found add nothing.
static bool make_ptx(Build *build, Text *log) {
    Text words = {0};
    bool ok = write_source(build) && run_nvcc(build, STAGE_PTX, &words);
    const char *all = text_string(&words), *names = strstr(all, NAMES_FILE "("), *cause = strstr(all, ": error");
    if (!ok && build->error->kind == ERROR_RUN && names && cause > names) {
        cause += strlen(": error: ");
        error_fill(build->error, ERROR_INPUT, NULL, NULL, 0, "%s has no such __global__ function: %.*s",
                   build->source->name, (int)strcspn(cause, "\n"), cause);
    } else if (!ok || build->source->compiler == COMPILER_NVCC) {
        add_with_own_name(build, arena_copy(&build->scratch.arena, all, names ? (size_t)(names - all) : words.length),
                          log);
    }
    text_free(&words);
    return ok;
}

// Takes the variable's line out of the PTX.
static const char *take_symbol(Arena *arena, char *ptx, int kernel) {
    const char *marker = arena_format(arena, " " NAME_VARIABLE "%d = ", kernel);
    char *start = strstr(ptx, marker);
    if (!start)
        return NULL;
    const char *symbol = arena_copy(arena, start + strlen(marker), strcspn(start + strlen(marker), ";\n"));
    while (start > ptx && start[-1] != '\n')
        start--;
    memset(start, ' ', strcspn(start, "\n"));
    return symbol;
}

static bool read_ptx(Build *build) {
    Compiled *compiled = build->compiled;
    const Source *source = build->source;
    const char *path = scratch_path(&build->scratch, "kernel.ptx");
    char *ptx = NULL;
    if (!compiler_read(&compiled->arena, path, &ptx, NULL, build->error))
        return false;
    compiled->image.ptx = ptx;
    compiled->symbols = ARENA_NEW(&compiled->arena, const char *, source->kernel_count);
    for (int i = 0; i < source->kernel_count; i++) {
        const char *symbol = i < names_to_look_up(source) ? take_symbol(&compiled->arena, ptx, i) : NULL;
        compiled->symbols[i] = symbol ? symbol : arena_string(&compiled->arena, source->kernels[i]);
    }
    return file_write(path, ptx, strlen(ptx), build->error);
}

static bool make_cubin(Build *build, Text *log) {
    Image *image = &build->compiled->image;
    char *cubin = NULL;
    bool ok = run_nvcc(build, STAGE_CUBIN, log) &&
              compiler_read(&build->compiled->arena, scratch_path(&build->scratch, "kernel.cubin"), &cubin,
                            &image->cubin_size, build->error);
    image->cubin = cubin;
    return ok;
}

// Registers are allotted after the PTX, and only the assembler knows what the simulated GPU has no room for.
static bool ask_assembler(Build *build, Text *log) {
    Text words = {0};
    bool ok = run_nvcc(build, STAGE_REPORT, &words);
    build->compiled->image.assembler_report = arena_string(&build->compiled->arena, text_string(&words));
    if (!ok)
        assembler_split(text_string(&words), NULL, log);
    text_free(&words);
    return ok;
}

bool compile_with_nvcc(const Source *source, Control *control, Compiled *compiled, Text *log, Error *error) {
    Build build = {.source = source, .control = control, .compiled = compiled, .error = error};
    if (!toolkit_find(&build.toolkit, error))
        return false;
    if (!build.toolkit->nvcc)
        return FAIL(error, ERROR_UNAVAILABLE, "this kernel needs nvcc, and the toolkit in %s has none",
                    build.toolkit->root);
    bool ok = scratch_open(&build.scratch, source->sandbox, ROLE_COMPILER, error) && make_ptx(&build, log) &&
              read_ptx(&build) && (!source->architecture || make_cubin(&build, log)) &&
              (!source->simulated || source->is_debug || ask_assembler(&build, log));
    scratch_close(&build.scratch);
    return ok;
}
