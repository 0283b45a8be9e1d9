// Compiled kernels on disk, by content. An entry is one file: the sizes of its parts, and then the parts.
#include "base/cache.h"
#include "base/file.h"
#include "base/hash.h"
#include "compile/compile.h"
#include "compile/environment.h"
#include "compile/run.h"
#include "toolkit/toolkit.h"

enum { PART_PTX, PART_CUBIN, PART_REPORT, PART_SYMBOLS, PARTS };
enum { CACHE_BYTES = 64 << 20 };

// Change it when kernels are compiled or stored differently, so that those in the cache are not taken.
static const char entry_version[] = "4";

// What the source includes with quotes may be the user's own file, which can change unseen.
static bool includes_own_file(const char *text) {
    for (const char *at = text; (at = strstr(at, "include"));) {
        at += strlen("include");
        if (at[strspn(at, " \t")] == '"')
            return true;
    }
    return false;
}

// NULL for a source that is not to be kept.
static const char *entry_path(const Source *source, Arena *arena) {
    const Toolkit *toolkit = NULL;
    if (source->private_folder || !toolkit_find(&toolkit, &(Error){0}) ||
        (source->compiler == COMPILER_NVRTC && includes_own_file(source->text)))
        return NULL;
    Hash key = hash_string(environment_hash(toolkit),
                           arena_format(arena, "%s %d %d %d %d %d %d %d %s", entry_version, source->compiler,
                                        source->sandbox != SANDBOX_OFF, source->architecture, source->simulated,
                                        source->is_program, source->relocatable, source->is_debug, source->name));
    key = hash_string(key, source->text);
    for (int i = 0; i < source->kernel_count; i++)
        key = hash_string(key, source->kernels[i]);
    return path_cache(arena, arena_format(arena, "kernels/%s", hash_label(key).text));
}

bool compiled_read(const char *path, const Source *source, Compiled *compiled) {
    char *bytes = NULL, *parts[PARTS];
    size_t size = 0;
    uint64_t sizes[PARTS], at = sizeof sizes;
    if (!cache_read(&compiled->arena, path, &bytes, &size) || size < sizeof sizes)
        return false;
    memcpy(sizes, bytes, sizeof sizes);
    for (int i = 0; i < PARTS; at += sizes[i++]) {
        if (sizes[i] > size - at)
            return false;
        parts[i] = sizes[i] ? arena_copy(&compiled->arena, bytes + at, sizes[i]) : NULL;
    }
    compiled->symbols = ARENA_NEW(&compiled->arena, const char *, source->kernel_count);
    for (int i = 0; i < source->kernel_count; i++)
        if (!(compiled->symbols[i] = strsep(&parts[PART_SYMBOLS], "\n")))
            return false;
    compiled->image = (Image){.ptx = parts[PART_PTX],
                              .cubin = parts[PART_CUBIN],
                              .cubin_size = sizes[PART_CUBIN],
                              .assembler_report = parts[PART_REPORT]};
    return parts[PART_PTX] != NULL;
}

bool compiled_write(const char *path, const Source *source, const Compiled *compiled, Error *error) {
    const Image *image = &compiled->image;
    Text symbols = {0}, entry = {0};
    for (int i = 0; i < source->kernel_count; i++)
        text_format(&symbols, "%s\n", compiled->symbols[i]);
    const char *parts[PARTS] = {image->ptx, image->cubin ? image->cubin : "",
                                image->assembler_report ? image->assembler_report : "", text_string(&symbols)};
    const uint64_t sizes[PARTS] = {strlen(parts[PART_PTX]), image->cubin_size, strlen(parts[PART_REPORT]),
                                   symbols.length};
    text_append(&entry, (const char *)sizes, sizeof sizes);
    for (int i = 0; i < PARTS; i++)
        text_append(&entry, parts[i], sizes[i]);
    bool ok = cache_write(path, entry.data, entry.length, error);
    text_free(&symbols);
    text_free(&entry);
    return ok;
}

// A cache that cannot be written only costs time.
static void keep(const char *path, const Source *source, const Compiled *compiled) {
    static bool trimmed; // once is enough: a process adds little
    compiled_write(path, source, compiled, &(Error){0});
    if (!trimmed)
        cache_trim("kernels", CACHE_BYTES);
    trimmed = true;
}

// NVRTC is quick, but it lacks the headers that nvcc includes unasked, and refuses any host function.
static bool compile(const Source *source, Control *control, Compiled *compiled, Text *log, Error *error) {
    const Toolkit *toolkit = NULL;
    if (source->compiler == COMPILER_NVRTC) {
        Text words = {0};
        control_begin(control, PHASE_COMPILING, 0);
        bool ok = source->sandbox == SANDBOX_OFF ? compile_with_nvrtc(source, compiled, &words, error)
                                                 : compile_with_nvrtc_child(source, control, compiled, &words, error);
        bool is_final = ok || error->kind != ERROR_RUN || !toolkit_find(&toolkit, error) || !toolkit->nvcc;
        text_add(log, is_final ? text_string(&words) : "");
        text_free(&words);
        if (is_final)
            return ok;
    }
    control_begin(control, PHASE_NVCC, 0);
    return compile_with_nvcc(source, control, compiled, log, error);
}

bool compile_cached(const Source *source, Control *control, Compiled *compiled, Text *log, Error *error) {
    if (!sandbox_is_possible(source->sandbox, error))
        return false;
    const char *path = entry_path(source, &compiled->arena);
    if (path && compiled_read(path, source, compiled))
        return true;
    compiled->image = (Image){0};
    bool ok = compile(source, control, compiled, log, error);
    if (ok && !source->is_program && compiled->image.assembler_report)
        ok = assembler_check_shared(compiled->image.assembler_report, M_("The kernel does not compile:"), log, error);
    if (ok && path)
        keep(path, source, compiled);
    return ok;
}
