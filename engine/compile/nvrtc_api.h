// The part of NVRTC that is used, declared here so that building needs no toolkit. tests/api_check.c holds it to
// nvrtc.h.
#pragma once
#include <stddef.h>

typedef struct _nvrtcProgram *NvrtcProgram; // NOLINT(bugprone-reserved-identifier): NVIDIA's name

enum { NVRTC_DID_NOT_COMPILE = 6 };

#define NVRTC_FUNCTIONS(X)                                                                                             \
    X(nvrtcVersion, int *, int *)                                                                                      \
    X(nvrtcGetNumSupportedArchs, int *)                                                                                \
    X(nvrtcGetSupportedArchs, int *)                                                                                   \
    X(nvrtcCreateProgram, NvrtcProgram *, const char *, const char *, int, const char *const *, const char *const *)   \
    X(nvrtcDestroyProgram, NvrtcProgram *)                                                                             \
    X(nvrtcAddNameExpression, NvrtcProgram, const char *)                                                              \
    X(nvrtcCompileProgram, NvrtcProgram, int, const char *const *)                                                     \
    X(nvrtcGetLoweredName, NvrtcProgram, const char *, const char **)                                                  \
    X(nvrtcGetProgramLogSize, NvrtcProgram, size_t *)                                                                  \
    X(nvrtcGetProgramLog, NvrtcProgram, char *)                                                                        \
    X(nvrtcGetPTXSize, NvrtcProgram, size_t *)                                                                         \
    X(nvrtcGetPTX, NvrtcProgram, char *)                                                                               \
    X(nvrtcGetCUBINSize, NvrtcProgram, size_t *)                                                                       \
    X(nvrtcGetCUBIN, NvrtcProgram, char *)
