// Holds our declarations of NVIDIA's functions and constants to the toolkit's headers. test_toolkit.c compiles it.
#include "compile/nvrtc_api.h"
#include "gpu/driver_api.h"

#ifdef WITH_TOOLKIT
#include <cuda.h>
#include <nvrtc.h>

#define X(name, ...) _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned(__VA_ARGS__)), #name);
DRIVER_FUNCTIONS(X)
DRIVER_LATER_FUNCTIONS(X)
NVRTC_FUNCTIONS(X)
#undef X

#define X(name, value) _Static_assert(CUDA_##name == (value), #name);
DRIVER_ERRORS(X)
#undef X

#define X(name, value) _Static_assert(CU_##name == (value), #name);
DRIVER_ATTRIBUTES(X)
#undef X

_Static_assert((int)NVRTC_ERROR_COMPILATION == (int)NVRTC_DID_NOT_COMPILE, "NVRTC_DID_NOT_COMPILE");
#endif
