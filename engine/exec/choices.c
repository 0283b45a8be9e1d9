// What the user's options for nvcc add to the commands of a build.
#include "base/file.h"
#include "compile/environment.h"
#include "exec/builder.h"
#include "exec/flags.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

// "-O" is the name of "-O2" and of "-O=3".
static int find_option(const Words *words, const char *name) {
    for (int i = 0; i < words->count; i++)
        if (text_starts(words->words[i], name) && strchr("=0123", words->words[i][strlen(name)]))
            return i;
    return -1;
}

void choices_add_default(Builder *builder, Words *command, const char *option) {
    const char *name = arena_copy(builder->arena, option, text_starts(option, "-O") ? 2 : strcspn(option, "="));
    for (int i = 0; text_is(name, "-O") && i < builder->choices.compile.count; i++)
        if (text_starts(builder->choices.compile.words[i], "-Xcompiler=-O"))
            return;
    // -G has lines too, and nvcc warns if it gets both.
    if (find_option(&builder->choices.compile, text_is(name, "-lineinfo") ? "-G" : name) < 0)
        words_add(builder, command, "%s", option);
}

// "cublas" in "cublas_static" and in ":libcublas.so.13".
static const char *library_stem(Arena *arena, const char *library) {
    library += text_starts(library, ":lib") ? strlen(":lib") : 0;
    const char *suffix = strstr(library, "_static");
    return arena_copy(arena, library, suffix ? (size_t)(suffix - library) : strcspn(library, "."));
}

// The simulator's runtime stands for all of NVIDIA's. On a GPU, nvcc links the runtime by itself, and the driver has
// no libcuda.so where only its run-time package is installed.
static void take_library(Builder *builder, const char *library) {
    static const char of_runtime[] = "cudart cudadevrt",
                      of_nvidia[] = "cuda cublas cublasLt cufft cufftw curand cusparse cusolver cudnn cutensor cupti "
                                    "culibos nccl nvrtc nvJitLink nvjpeg nvToolsExt nvidia-ml";
    const char *stem = library_stem(builder->arena, library);
    if (text_word_index(of_runtime, stem) >= 0 ||
        (builder->sources->simulated && (text_word_index(of_nvidia, stem) >= 0 || text_starts(stem, "npp"))))
        return;
    words_add(builder, &builder->choices.libraries, "%s", text_is(stem, "cuda") ? ":libcuda.so.1" : library);
}

// A folder that is not there does no harm, as with any linker. A Makefile often names another machine's toolkit.
static bool take_path(Builder *builder, const Flag *flag) {
    char whole[PATH_MAX];
    if (!realpath(flag->value, whole))
        return flag->use == FLAG_LIBRARY_PATH ||
               FAIL_AT(builder->error, ERROR_INPUT, flag->value, 0, "cannot be read: %s", strerror(errno));
    if (strchr(whole, ','))
        return FAIL_AT(builder->error, ERROR_INPUT, whole, 0, "nvcc cannot take this name, because of its comma");
    if (flag->use == FLAG_LIBRARY_PATH)
        words_add(builder, &builder->choices.folders, "%s", whole);
    else
        words_add(builder, &builder->choices.compile, "--pre-include=%s", whole);
    return true;
}

static void take_flag(Builder *builder, const Flag *flag, const char *word) {
    Choices *choices = &builder->choices;
    FlagUse use = flag->use;
    int earlier = use == FLAG_COMPILES ? find_option(&choices->compile, flag->name) : -1;
    if (use == FLAG_ASSEMBLER && (!flag->value || text_word_index("-v --verbose", flag->value) >= 0)) {
        choices->shows_assembler = true;
        word = "-Xptxas=-v";
    }
    if (earlier >= 0)
        choices->compile.words[earlier] = word;
    else if (use == FLAG_COMPILES || use == FLAG_ADDS || use == FLAG_HOST || use == FLAG_ASSEMBLER)
        words_add(builder, &choices->compile, "%s", word);
    if (use == FLAG_TOOL)
        words_add(builder, &choices->tool, "%s", word);
    if (use == FLAG_HOST || use == FLAG_LINKER)
        words_add(builder, &choices->link, "%s", word);
    if (use == FLAG_LIBRARY)
        take_library(builder, flag->value);
    if (text_is(flag->name, "-x"))
        choices->all_cuda = text_is(word, "-x=cu");
    if (use == FLAG_RELOCATABLE)
        choices->relocatable = !flag->value || text_is(flag->value, "true");
}

bool choices_read(Builder *builder) {
    const ProgramSources *sources = builder->sources;
    bool has_ours = false;
    for (int i = 0; i < sources->flag_count; i++) {
        Flag flag;
        if (!flag_read(sources->flags[i], &flag, builder->error) ||
            ((flag.use == FLAG_LIBRARY_PATH || flag.use == FLAG_HEADER) && !take_path(builder, &flag)))
            return false;
        take_flag(builder, &flag, sources->flags[i]);
        if (flag.use == FLAG_ARCHITECTURE) {
            int asked = flag_architecture(flag.value);
            has_ours |= !asked || asked == sources->architecture ||
                        strstr(flag.value, arena_format(builder->arena, "sm_%d", sources->architecture));
            builder->choices.names_own_target |=
                strstr(flag.value, arena_format(builder->arena, "_%da", sources->architecture)) != NULL;
            builder->choices.other_architecture = has_ours ? 0 : asked;
        }
    }
    return true;
}

static const char *library_file(const Builder *builder, const char *folder, const char *library, const char *suffix) {
    return library[0] == ':' ? arena_format(builder->arena, "%s/%s", folder, library + 1)
                             : arena_format(builder->arena, "%s/lib%s%s", folder, library, suffix);
}

Words choices_library_files(const Builder *builder) {
    const Choices *choices = &builder->choices;
    Words files = {0};
    for (int i = 0; i < choices->libraries.count; i++) {
        for (int k = 0; k < choices->folders.count; k++) {
            const char *library = choices->libraries.words[i], *folder = choices->folders.words[k];
            *ARENA_PUSH(builder->arena, files.words, files.count) = library_file(builder, folder, library, ".a");
            *ARENA_PUSH(builder->arena, files.words, files.count) = library_file(builder, folder, library, ".so");
        }
    }
    return files;
}

// A static library is copied into the executable, so its file counts.
Hash choices_hash(const Builder *builder, Hash hash) {
    const Choices *choices = &builder->choices;
    const Words *lists[] = {&choices->tool, &choices->compile, &choices->link, &choices->folders, &choices->libraries};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        hash = hash_words(hash, lists[i]->words, lists[i]->count);
    Words files = choices_library_files(builder);
    for (int i = 0; i < files.count; i++)
        hash = environment_hash_file(hash, files.words[i]);
    return hash_number(hash, choices->relocatable);
}

// A toolkit's stubs are for linking only, and cannot run.
static bool is_needed_to_run(const Builder *builder, const char *folder) {
    for (int i = 0; i < builder->choices.libraries.count && !text_is(file_name(folder), "stubs"); i++) {
        const char *path = library_file(builder, folder, builder->choices.libraries.words[i], ".so");
        if (!text_ends(path, ".a") && file_exists(path))
            return true;
    }
    return false;
}

bool choices_add_libraries(Builder *builder, Words *command) {
    const Choices *choices = &builder->choices;
    words_add_all(builder, command, &choices->link);
    for (int i = 0; choices->libraries.count && i < choices->folders.count; i++) {
        const char *folder = choices->folders.words[i];
        words_add(builder, command, "-L%s", folder);
        if (!is_needed_to_run(builder, folder))
            continue;
        if (!flag_is_plain(folder))
            return FAIL_AT(builder->error, ERROR_INPUT, folder, 0,
                           "nvcc would hand this folder of shared libraries to a shell, so its path may hold "
                           "only letters, digits and _-+=./:");
        words_add(builder, command, "-Xlinker=-rpath=%s", folder);
    }
    for (int i = 0; i < choices->libraries.count; i++)
        words_add(builder, command, "-l%s", choices->libraries.words[i]);
    return true;
}
