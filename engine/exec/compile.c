// A program's sources to objects, noting every header that they read.
#include "compile/compile.h"
#include "base/file.h"
#include "base/typed.h"
#include "compile/run.h"
#include "exec/builder.h"

// nvcc would split a -D at its commas and show it to a shell, so the definitions go through a header.
static void add_defines(const ProgramSources *sources, Text *text) {
    for (int i = 0; i < sources->define_count; i++) {
        const char *define = sources->defines[i];
        int length = (int)strcspn(define, "=");
        text_format(text, "#define %.*s %s\n", length, define, define[length] ? define + length + 1 : "1");
    }
}

static bool write_defines(Builder *builder, const char *path) {
    Text text = {0};
    add_defines(builder->sources, &text);
    bool ok = file_write(path, text_string(&text), text.length, builder->error);
    text_free(&text);
    return ok;
}

// -arch would also ask for PTX for later GPUs, for which this one's own instructions do not compile.
void builder_add_architecture(Builder *builder, Words *command) {
    const char *name = architecture_name(builder->arena, builder->sources->architecture);
    words_add(builder, command, "-gencode=arch=compute_%s,code=[compute_%s,sm_%s]", name, name, name);
}

// The simulator runs the PTX. The assembler is asked all the same: it allots the registers, and refuses what the GPU
// has no room for.
static void add_options(Builder *builder, Words *command) {
    if (builder->is_debug) {
        words_add(builder, command, "-arch=compute_%s",
                  architecture_name(builder->arena, builder->sources->architecture));
        words_add(builder, command, "-G");
    } else {
        builder_add_architecture(builder, command);
        words_add(builder, command, "-Xptxas=-v");
        words_add(builder, command, "--no-compress"); // the simulator reads the PTX, beside a GPU too
    }
    static const char *const usual[] = {"-std=c++17", "-lineinfo", PROGRAM_OPTIONS, "-Xcompiler=-fopenmp", "-MD"};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        choices_add_default(builder, command, usual[i]);
    words_add(builder, command, builder->is_debug ? "-ptx" : "-c");
    words_add_all(builder, command, &builder->choices.compile);
    words_add(builder, command, "%s", HOST_DEBUG_OPTIONS);
    words_add(builder, command, "-rdc=%s", builder->relocatable ? "true" : "false");
}

void program_command(const char *file, int architecture, bool relocatable, Text *line) {
    Arena arena = {0};
    Builder builder = {
        .sources = &(ProgramSources){.architecture = architecture}, .arena = &arena, .relocatable = relocatable};
    Words options = {0};
    add_options(&builder, &options);
    text_add(line, "nvcc");
    for (int i = 0; i < options.count; i++)
        text_format(line, " %s", options.words[i]);
    text_format(line, " %s\n", file_name(file));
    arena_free(&arena);
}

bool program_device_options(const ProgramSources *sources, Arena *arena, const char ***options, int *count, Text *head,
                            Error *error) {
    Builder builder = {.sources = sources, .arena = arena, .error = error};
    Words words = {0};
    if (!choices_read(&builder))
        return false;
    words_add_all(&builder, &words, &builder.choices.tool);
    words_add_all(&builder, &words, &builder.choices.compile);
    for (int i = 0; i < sources->include_count; i++)
        words_add(&builder, &words, "-I%s", sources->includes[i]);
    add_defines(sources, head);
    *options = words.words;
    *count = words.count;
    return words_are_safe(&words, error);
}

// The compiler takes a file as typed_read does, unless it is in UTF-16. Then it gets a copy that has the file's name.
static bool add_source(Builder *builder, const char *path, const char *stem, Words *command) {
    Arena arena = {0};
    Source source = {.name = path};
    char *text = NULL, *saved = NULL;
    size_t size = 0;
    bool ok = typed_read(&arena, path, LARGEST_PROGRAM_SOURCE, &text, builder->error) &&
              file_read(&arena, path, LARGEST_PROGRAM_SOURCE, &saved, &size, builder->error);
    if (ok && strlen(saved) != size) {
        words_add(builder, command, "-I%s", file_parent(&arena, path));
        source.text = text;
        const char *named = source_named_text(&arena, &source);
        path = arena_format(&arena, "%s%s", stem, strrchr(path, '.'));
        ok = file_write(path, named, strlen(named), builder->error);
    }
    words_add(builder, command, "%s", path);
    arena_free(&arena);
    return ok;
}

// So that __FILE__ names the user's file, and not its copy. nvcc splits this at commas, and shows it to a shell.
static void hide_root(Builder *builder, Words *command) {
    const char *root = builder->sources->root;
    if (root && !strpbrk(root, ",'"))
        words_add(builder, command, "-Xcompiler='-fmacro-prefix-map=%s='", root);
}

static bool compile_file(Builder *builder, int index, const char *defines) {
    const ProgramSources *sources = builder->sources;
    const char *stem = arena_format(builder->arena, "%s/%d", builder->scratch.sandbox.folder, index);
    bool is_users = index < sources->file_count - sources->added_count;
    Words command = builder_nvcc(builder);
    if (is_users)
        words_add(builder, &command, "--pre-include=%s", defines); // before any header of -include
    Builder chosen = *builder;
    chosen.choices.compile = is_users ? chosen.choices.compile : (Words){0};
    add_options(&chosen, &command);
    watching_add_options(builder, &command);
    hide_root(builder, &command);
    for (int i = 0; i < sources->include_count; i++)
        words_add(builder, &command, "-I%s", sources->includes[i]);
    words_add(builder, &command, "--dependency-output=%s.d", stem);
    words_add(builder, &command, "--output-file=%s.o", stem);
    words_add(builder, &builder->objects, "%s.o", stem);
    words_add(builder, &builder->headers, "%s", sources->files[index]);
    return add_source(builder, sources->files[index], stem, &command) &&
           builder_run(builder, &command, M_("the program does not compile")) &&
           headers_read(builder, arena_format(builder->arena, "%s.d", stem));
}

bool builder_has_device_code(const Builder *builder, int file) {
    const char *path = builder->sources->files[file];
    return text_ends(path, ".cu") || (builder->choices.all_cuda && !text_ends(path, ".c"));
}

bool builder_join_texts(Builder *builder, const char *path) {
    Text all = {0};
    bool ok = true;
    for (int i = 0; ok && i < builder->objects.count; i++) {
        char *text = NULL;
        if ((ok = compiler_read(builder->arena, builder->objects.words[i], &text, NULL, builder->error)))
            text_append(&all, text, strlen(text) + 1);
    }
    ok = ok && file_write(path, text_string(&all), all.length, builder->error);
    text_free(&all);
    return ok;
}

static bool compile_files(Builder *builder) {
    const char *defines = scratch_path(&builder->scratch, "defines.h");
    text_free(&builder->assembled);
    builder->objects = builder->headers = (Words){0};
    bool ok = write_defines(builder, defines);
    for (int i = 0; ok && i < builder->sources->file_count; i++)
        ok = (builder->is_debug && !builder_has_device_code(builder, i)) || compile_file(builder, i, defines);
    return ok && (builder->choices.names_own_target ||
                  assembler_check_shared(text_string(&builder->assembled), M_("the program does not compile"),
                                         builder->log, builder->error));
}

// The second round corrects a guess that it need not watch the host, and the third one that it can.
static bool compile_all(Builder *builder) {
    bool ok = compile_files(builder);
    for (int round = 0; round < 2 && !builder->is_debug && watching_is_wrong(builder, ok); round++) {
        builder->watches_host = !builder->watches_host;
        text_free(builder->log);
        ok = compile_files(builder);
        if (!builder->watches_host)
            break;
    }
    return ok;
}

// Programs from books use things that toolkits have since dropped, and the compiler does not say so.
static bool explain_failure(Builder *builder) {
    const char *log = text_string(builder->log);
    if (strstr(log, "cublas_v2.h: No such file") || strstr(log, "cublas.h: No such file")) {
        text_free(builder->log);
        return FAIL(builder->error, ERROR_UNAVAILABLE,
                    "the program uses cuBLAS, and this CUDA Toolkit has no headers for it: add the toolkit's "
                    "libcublas-dev package, or set CUDA_HOME to a full toolkit");
    }
    static const struct {
        const char *sign, *hint;
    } cases[] = {
        {"texture is not a template",
         M_("texture references were removed in CUDA 12, and texture objects took their place")},
        {"identifier \"__reduce_", M_("this function needs compute capability 8.0")},
        {"\"cudaThreadSynchronize\" is undefined",
         M_("CUDA 13 has removed cudaThreadSynchronize: write cudaDeviceSynchronize")},
        {"\"cudaDeviceProp\" has no member",
         M_("CUDA 13 has removed such fields as clockRate from cudaDeviceProp: cudaDeviceGetAttribute gives them")},
        {"No such file or directory", M_("-I DIR says where the program's own headers are")},
    };
    for (size_t i = 0; builder->error->kind == ERROR_RUN && i < COUNT_OF(cases); i++)
        if (strstr(log, cases[i].sign))
            return FAIL_AS(builder->error, MESSAGE_COMPILE_ERROR, ERROR_RUN, "the program does not compile. %s",
                           cases[i].hint);
    return false;
}

// Relocatable device code is slower, so it is taken only where it may be needed: for device code in several files, and
// for kernels that launch kernels, which the compiler is the one to notice.
bool builder_compile(Builder *builder) {
    int cuda_files = 0;
    for (int i = 0; i < builder->sources->file_count - builder->sources->added_count; i++)
        cuda_files += builder->choices.all_cuda || text_ends(builder->sources->files[i], ".cu");
    builder->relocatable = builder->choices.relocatable || cuda_files > 1;
    builder->watches_host = watching_is_likely(builder);
    if (compile_all(builder))
        return true;
    if (builder->relocatable || !nvcc_wants_relocatable(text_string(builder->log)))
        return explain_failure(builder);
    builder->relocatable = true;
    text_free(builder->log);
    return compile_all(builder) || explain_failure(builder);
}
