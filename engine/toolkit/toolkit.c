#include "toolkit/toolkit.h"

#include "base/file.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static Arena arena;

static const char *first_match(const char *root, const char *const *patterns) {
    const char *path = NULL;
    for (; *patterns && !path; patterns++)
        path = file_match(&arena, root, *patterns);
    return path;
}

// The layouts are those of NVIDIA's installer, of conda and of Debian.
static bool look_in(const char *root, Toolkit *toolkit) {
    static const char *const libraries[] = {"lib64/libnvrtc.so.*", "lib/libnvrtc.so.*", "targets/*/lib/libnvrtc.so.*",
                                            "lib/*-linux-gnu/libnvrtc.so.*", NULL};
    static const char *const headers[] = {"include/cuda_runtime.h", "targets/*/include/cuda_runtime.h", NULL};
    const char *nvrtc = root && root[0] ? first_match(root, libraries) : NULL;
    if (!nvrtc)
        return false;
    const char *header = first_match(root, headers);
    *toolkit =
        (Toolkit){root, nvrtc, file_match(&arena, root, "bin/nvcc"), header ? file_parent(&arena, header) : NULL};
    return true;
}

static bool look_beside_nvcc(Toolkit *toolkit) {
    char *rest = arena_string(&arena, getenv("PATH") ? getenv("PATH") : ""), resolved[PATH_MAX];
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (realpath(arena_format(&arena, "%s/nvcc", folder), resolved) &&
            look_in(file_parent(&arena, file_parent(&arena, resolved)), toolkit))
            return true;
    return false;
}

char *toolkit_own_folder(Arena *paths) {
    return path_data(paths, "toolkit");
}

bool toolkit_find(const Toolkit **found, Error *error) {
    static Toolkit toolkit;
    *found = &toolkit;
    if (toolkit.root)
        return true;
    const char *chosen = getenv("CUDALAB_TOOLKIT");
    if (chosen && chosen[0])
        return look_in(chosen, &toolkit) ||
               FAIL(error, ERROR_UNAVAILABLE,
                    "no CUDA Toolkit: CUDALAB_TOOLKIT names %s, which has no NVRTC library. Correct it or unset it",
                    chosen);
    return look_in(getenv("CUDA_HOME"), &toolkit) || look_in(getenv("CUDA_PATH"), &toolkit) ||
           look_in(arena_format(&arena, "%s/.toolkit", path_home()), &toolkit) ||
           look_in(toolkit_own_folder(&arena), &toolkit) || look_beside_nvcc(&toolkit) ||
           look_in("/usr/local/cuda", &toolkit) || look_in("/opt/cuda", &toolkit) || look_in("/usr", &toolkit) ||
           FAIL(error, ERROR_UNAVAILABLE,
                "no CUDA Toolkit was found, and kernels need its compiler even on the simulator. `cudalab setup` "
                "installs one; CUDA_HOME points to one that is there already");
}

const char *toolkit_program(Arena *paths, const char *name) {
    const Toolkit *toolkit = NULL;
    char *rest = arena_string(paths, getenv("PATH") ? getenv("PATH") : "");
    if (toolkit_find(&toolkit, &(Error){0}))
        rest = arena_format(paths, "%s/bin:%s/env/bin:%s", toolkit->root, toolkit->root, rest);
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = arena_format(paths, "%s/%s", folder, name);
        if (folder[0] && access(path, X_OK) == 0 && !file_is_folder(path))
            return path;
    }
    return NULL;
}
