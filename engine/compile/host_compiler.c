#include "compile/host_compiler.h"

#include "compile/compile.h"

#include <stdlib.h>

// The signs are those of nvcc itself, of the toolkit's crt/host_config.h, and of a math.h that is newer than the
// toolkit's.
static bool is_sound(const char *log, Text *fix, Error *error) {
    static const char too_new[] = "unsupported GNU version! gcc versions later than ";
    if (strstr(log, too_new)) {
        long newest = strtol(strstr(log, too_new) + strlen(too_new), NULL, 10);
        text_format(fix, M_("install g++-%ld or an older one, and export NVCC_PREPEND_FLAGS='-ccbin g++-%ld'"), newest,
                    newest);
        return FAIL(error, ERROR_UNAVAILABLE, "nvcc refuses the host compiler: it takes GCC up to version %ld", newest);
    }
    if (strstr(log, "unsupported clang version") || strstr(log, "Host compiler targets unsupported OS")) {
        text_add(fix, M_("install g++, and export NVCC_PREPEND_FLAGS='-ccbin g++'"));
        return FAIL(error, ERROR_UNAVAILABLE, "nvcc refuses the host compiler, which is no GCC that it knows");
    }
    if (strstr(log, "Failed to preprocess host compiler properties")) {
        text_add(fix, M_("install g++, of the same version as gcc (Debian and Ubuntu: sudo apt-get install g++)"));
        return FAIL(error, ERROR_UNAVAILABLE, "nvcc finds no host compiler for C++");
    }
    if (strstr(log, "mathcalls.h") && strstr(log, "exception specification is incompatible")) {
        text_add(fix, M_("use a newer toolkit, or conda-forge's cuda-nvcc, which brings a compiler and its C library"));
        return FAIL(error, ERROR_UNAVAILABLE, "nvcc refuses the host compiler's math.h, which is newer than it knows");
    }
    return true;
}

bool host_compiler_blameless(const char *log, Error *error) {
    Text fix = {0};
    bool ok =
        is_sound(log, &fix, error) || FAIL(error, ERROR_UNAVAILABLE, "%s. To fix it, %s", error->message, fix.data);
    text_free(&fix);
    return ok;
}

bool host_compiler_works(Text *fix, Error *error) {
    Compiled compiled = {0};
    Text log = {0};
    bool ok = compile_with_nvcc(&(Source){.name = "empty.cu", .text = ""}, &(Control){0}, &compiled, &log, error);
    if (!ok && is_sound(text_string(&log), fix, error) && error->kind == ERROR_RUN) {
        text_add(fix, M_("check NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and NVCC_CCBIN, or install the toolkit again"));
        error_fill(error, ERROR_UNAVAILABLE, NULL, NULL, 0, "nvcc cannot compile an empty file: %.*s",
                   (int)strcspn(text_string(&log), "\n"), text_string(&log));
    }
    arena_free(&compiled.arena);
    text_free(&log);
    return ok;
}
