// The cache of built programs. A recipe (files, options, compilers, environment) names a list of the headers that
// decided its last build, and the recipe together with those headers' contents names the executable.
#include "base/cache.h"
#include "base/file.h"
#include "compile/environment.h"
#include "compile/run.h"
#include "exec/builder.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 << 20, CACHE_BYTES = 512 << 20 };

// Change it when programs are built differently, so that those in the cache are not taken.
static const char recipe_version[] = "11";

static Hash hash_file(const Builder *builder, Hash hash, const char *path) {
    if (header_is_installed(builder, path))
        return environment_hash_file(hash, path);
    Arena arena = {0};
    char *contents = NULL;
    size_t size = 0;
    bool is_there = file_read(&arena, path, LARGEST_FILE, &contents, &size, &(Error){0});
    hash = hash_bytes(hash_number(hash_string(hash, path), is_there), contents, is_there ? size : 0);
    arena_free(&arena);
    return hash;
}

static Hash hash_recipe(const Builder *builder) {
    const ProgramSources *sources = builder->sources;
    Hash hash = hash_string(environment_hash(builder->toolkit),
                            arena_format(builder->arena, "%s %d %d %d %d", recipe_version, builder->is_debug,
                                         sources->architecture, sources->simulated, sources->sandbox != SANDBOX_OFF));
    hash = hash_words(hash_words(hash, sources->files, sources->file_count), sources->includes, sources->include_count);
    hash = choices_hash(builder, hash_words(hash, sources->defines, sources->define_count));
    glob_t ours;
    if (glob(file_pattern(builder->arena, runtime_source(builder->arena, "."), "*"), 0, NULL, &ours) == 0)
        for (size_t i = 0; i < ours.gl_pathc; i++)
            hash = hash_file(builder, hash, ours.gl_pathv[i]);
    globfree(&ours);
    return hash_string(hash, runtime_library(builder->arena));
}

static const char *cached(const Builder *builder, Hash hash, const char *suffix) {
    return path_cache_or(builder->arena, builder->sources->private_folder,
                         arena_format(builder->arena, "programs/%s%s", hash_label(hash).text, suffix));
}

static const char *executable_for(const Builder *builder, Hash recipe, const char *header_list) {
    for (char *rest = arena_string(builder->arena, header_list); rest;)
        recipe = hash_file(builder, recipe, strsep(&rest, "\n"));
    return cached(builder, recipe, "");
}

// A file that was saved during the build may or may not be in it, so such a build is used once and not listed.
static bool changed_since(const Builder *builder, const struct timespec *start) {
    struct stat status;
    for (int i = 0; i < builder->headers.count; i++)
        if (stat(builder->headers.words[i], &status) == 0 &&
            (status.st_ctim.tv_sec > start->tv_sec ||
             (status.st_ctim.tv_sec == start->tv_sec && status.st_ctim.tv_nsec > start->tv_nsec)))
            return true;
    return false;
}

// Another process may be about to start what is there, so the file has its mode before it has its name.
static bool keep_contents(Builder *builder, const char *contents, size_t size, const char *path) {
    const char *new = arena_format(builder->arena, "%s.%d", path, getpid());
    return cache_write(new, contents, size, builder->error) &&
           ((chmod(new, S_IRWXU) == 0 && rename(new, path) == 0) ||
            FAIL_AT(builder->error, ERROR_UNAVAILABLE, path, 0, "cannot be written: %s", strerror(errno)));
}

static bool keep_executable(Builder *builder, const char *made, const char *path) {
    Arena arena = {0};
    char *contents = NULL;
    size_t size = 0;
    bool ok =
        compiler_read(&arena, made, &contents, &size, builder->error) && keep_contents(builder, contents, size, path);
    arena_free(&arena);
    return ok;
}

static const char **readable_files(const Builder *builder) {
    const ProgramSources *sources = builder->sources;
    const char **paths = ARENA_NEW(builder->arena, const char *, sources->file_count + sources->include_count + 3);
    const char **end = mempcpy(paths, sources->files, (size_t)sources->file_count * sizeof *paths);
    end = mempcpy(end, sources->includes, (size_t)sources->include_count * sizeof *paths);
    end[0] = runtime_source(builder->arena, ".");
    end[1] = runtime_library(builder->arena);
    return paths;
}

static bool build_afresh(Builder *builder, Hash recipe, const char **executable) {
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    if (!file_make_folders(file_parent(builder->arena, cached(builder, recipe, "")), builder->error) ||
        !scratch_open(&builder->scratch, builder->sources->sandbox, ROLE_COMPILER, builder->error))
        return false;
    builder->scratch.sandbox.readable = readable_files(builder);
    control_begin(builder->control, PHASE_BUILDING_AFRESH, 0);
    const char *made = scratch_path(&builder->scratch, "program");
    bool ok = builder_compile(builder) && (builder->is_debug ? builder_join_texts : builder_link)(builder, made);
    if (ok) {
        Text list = {0};
        bool complete = headers_list(builder, &list);
        *executable = executable_for(builder, recipe, list.data);
        *executable = !complete || changed_since(builder, &start) ? cached(builder, recipe, ".once") : *executable;
        ok = keep_executable(builder, made, *executable) &&
             cache_write(cached(builder, recipe, ".headers"), list.data, list.length, builder->error);
        text_free(&list);
    }
    text_free(&builder->assembled);
    scratch_close(&builder->scratch);
    cache_trim("programs", CACHE_BYTES);
    cache_trim("sources", CACHE_BYTES);
    return ok;
}

static bool find_built(const Builder *builder, Hash recipe, const char **executable) {
    Arena arena = {0};
    char *header_list = NULL;
    bool found = cache_read(&arena, cached(builder, recipe, ".headers"), &header_list, &(size_t){0}) &&
                 access(*executable = executable_for(builder, recipe, header_list), X_OK) == 0 &&
                 cache_read(&arena, *executable, &(char *){NULL}, &(size_t){0});
    arena_free(&arena);
    return found;
}

bool program_resolve(Arena *arena, const char *path, bool is_folder, const char **whole, Error *error) {
    const char *dot = strrchr(file_name(path), '.');
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return is_folder || dot ? FAIL_AT(error, ERROR_INPUT, path, 0, "cannot be read: %s", strerror(errno))
                                : FAIL_AT(error, ERROR_INPUT, path, 0,
                                          "cannot be read: %s (a program's own arguments follow --)", strerror(errno));
    if (is_folder && !file_is_folder(resolved))
        return FAIL_AT(error, ERROR_INPUT, path, 0, "expected a folder");
    if (!is_folder && (file_is_folder(resolved) || !dot || text_word_index(".cu .cpp .cc .cxx .c .py", dot) < 0))
        return FAIL_AT(error, ERROR_INPUT, path, 0,
                       "expected a .cu, .cpp, .c or .py file (a program's own arguments follow --)");
    if (!is_script(path) && strchr(is_folder ? resolved : file_name(resolved), ','))
        return FAIL_AT(error, ERROR_INPUT, resolved, 0, "nvcc cannot take this name, because of its comma");
    *whole = arena_string(arena, resolved);
    return true;
}

static bool resolve(Builder *builder, const char ***paths, int count, bool are_folders) {
    const char **resolved = ARENA_NEW(builder->arena, const char *, count);
    for (int i = 0; i < count; i++)
        if (!program_resolve(builder->arena, (*paths)[i], are_folders, &resolved[i], builder->error))
            return false;
    *paths = resolved;
    return true;
}

// It is the same for every script.
static bool build_recorder(Builder *builder, const char **library) {
    Builder own = *builder;
    own.sources = &(ProgramSources){.private_folder = builder->sources->private_folder};
    *library = cached(&own, hash_recipe(&own), ".so");
    if (cache_read(own.arena, *library, &(char *){NULL}, &(size_t){0}))
        return true;
    if (!scratch_open(&own.scratch, SANDBOX_OFF, ROLE_COMPILER, own.error))
        return false;
    const char *made = scratch_path(&own.scratch, "recorder.so");
    bool ok = builder_link_recorder(&own, made) && keep_executable(&own, made, *library);
    text_free(&own.assembled);
    scratch_close(&own.scratch);
    return ok;
}

static bool build_script(Builder *builder, const char **executable) {
    const char *library = runtime_library(builder->arena);
    Text starter = {0};
    bool ok = (builder->sources->simulated || build_recorder(builder, &library)) &&
              script_write_starter(builder, library, &starter) &&
              keep_contents(builder, starter.data, starter.length,
                            *executable = cached(builder, hash_string(HASH_START, starter.data), ".sh"));
    text_free(&starter);
    cache_trim("programs", CACHE_BYTES);
    return ok;
}

static bool has_source_to_debug(const Builder *builder) {
    for (int i = 0; i < builder->sources->file_count; i++)
        if (builder_has_device_code(builder, i))
            return true;
    return FAIL(builder->error, ERROR_INPUT, "only kernels in a .cu file of the program can be debugged");
}

static bool build(Builder *builder, ProgramSources *resolved, const char **made) {
    if (!sandbox_is_possible(resolved->sandbox, builder->error) ||
        !resolve(builder, &resolved->files, resolved->file_count, false) ||
        !resolve(builder, &resolved->includes, resolved->include_count, true) || !choices_read(builder) ||
        (builder->is_debug && !has_source_to_debug(builder)) || !toolkit_find(&builder->toolkit, builder->error))
        return false;
    if (!builder->toolkit->nvcc || !builder->toolkit->include)
        return FAIL(builder->error, ERROR_UNAVAILABLE,
                    "a whole program needs nvcc and its headers, and the toolkit in %s lacks them",
                    builder->toolkit->root);
    if (is_script(resolved->files[0]))
        return build_script(builder, made);
    Hash recipe = hash_recipe(builder);
    // The assembler reports only when it runs.
    return (!builder->choices.shows_assembler && find_built(builder, recipe, made)) ||
           build_afresh(builder, recipe, made);
}

bool program_build(const ProgramSources *sources, Control *control, Arena *arena, const char **executable, Text *log,
                   Error *error) {
    ProgramSources resolved = *sources;
    Builder builder = {.sources = &resolved, .control = control, .arena = arena, .log = log, .error = error};
    if (!build(&builder, &resolved, executable))
        return false;
    if (builder.choices.other_architecture)
        text_format(log, M_("The program is built for the device, which is sm_%d, and not for sm_%d.") "\n",
                    sources->architecture, builder.choices.other_architecture);
    return true;
}

bool program_debug_build(const ProgramSources *sources, Control *control, Arena *arena, const char ***texts, int *count,
                         Error *error) {
    ProgramSources resolved = *sources;
    Text log = {0};
    Builder builder = {
        .sources = &resolved, .control = control, .arena = arena, .log = &log, .error = error, .is_debug = true};
    const char *path = NULL;
    char *all = NULL;
    size_t size = 0;
    bool ok = build(&builder, &resolved, &path) &&
              (cache_read(arena, path, &all, &size) || FAIL(error, ERROR_UNAVAILABLE, "the compiler's output is lost"));
    for (size_t at = 0; ok && at < size; at += strlen(all + at) + 1)
        *ARENA_PUSH(arena, *texts, *count) = all + at;
    text_free(&log);
    return ok;
}
