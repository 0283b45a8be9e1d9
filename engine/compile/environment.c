#include "compile/environment.h"

#include "base/file.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const variables[] = {
    "CPATH",      "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "INCLUDES",
    "NVCC_CCBIN", "LIBRARY_PATH",   "LIBRARIES",          "COMPILER_PATH",      "GCC_EXEC_PREFIX",   "PTXAS_FLAGS"};

// Of those, the first are lists of folders, and the next hold options.
enum { FOLDER_LISTS = 3, NAMING_HEADERS = 6 };

Hash environment_hash_file(Hash hash, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    hash = hash_number(hash_string(hash, path), (double)status.st_size);
    return hash_number(hash_number(hash, (double)status.st_mtim.tv_sec), (double)status.st_mtim.tv_nsec);
}

// An option may name a file, such as a compiler, a library or more options, and may do so from the current folder.
static Hash hash_variable(Arena *arena, Hash hash, const char *name) {
    const char *value = getenv(name);
    if (!value)
        return hash;
    char real[PATH_MAX];
    hash = hash_string(hash_string(hash, name), value);
    for (char *rest = arena_string(arena, value), *word; (word = strsep(&rest, " =,:"));)
        if (realpath(text_starts(word, "-I") || text_starts(word, "-L") ? word + 2 : word, real))
            hash = file_is_folder(real) ? hash_string(hash, real) : environment_hash_file(hash, real);
    return hash;
}

static const char *host_compiler(Arena *arena) {
    for (char *rest = arena_string(arena, getenv("PATH") ? getenv("PATH") : ""), *folder;
         (folder = strsep(&rest, ":"));)
        if (access(arena_format(arena, "%s/gcc", folder), X_OK) == 0)
            return arena_format(arena, "%s/gcc", folder);
    return "";
}

Hash environment_hash(const Toolkit *toolkit) {
    Arena arena = {0};
    Hash hash = environment_hash_file(HASH_START, toolkit->nvrtc);
    hash =
        environment_hash_file(environment_hash_file(hash, toolkit->nvcc ? toolkit->nvcc : ""), host_compiler(&arena));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        hash = hash_variable(&arena, hash, variables[i]);
    arena_free(&arena);
    return hash;
}

// Any word among the options may be a folder: one too many costs nothing. An empty part of a list is the current one.
void environment_header_folders(Arena *arena, const char ***folders, int *count) {
    for (size_t i = 0; i < NAMING_HEADERS; i++) {
        const char *value = getenv(variables[i]);
        bool is_list = i < FOLDER_LISTS;
        for (char *rest = value && value[0] ? arena_string(arena, value) : NULL, *word;
             (word = strsep(&rest, is_list ? ":" : " =,\""));) {
            word += text_starts(word, "-I") ? 2 : text_starts(word, "-isystem") ? strlen("-isystem") : 0;
            if (is_list || (word[0] && word[0] != '-'))
                *ARENA_PUSH(arena, *folders, *count) = word[0] ? word : ".";
        }
    }
}
