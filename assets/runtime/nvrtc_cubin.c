// Linked into a simulated program that uses NVRTC, where the linker's --wrap sends nvrtcGetCUBIN through here. The
// simulator runs no machine code, so it is told the PTX that this was made from.
#include "simulated.h"

#include <nvrtc.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's
nvrtcResult __real_nvrtcGetCUBIN(nvrtcProgram program, char *cubin);

nvrtcResult __wrap_nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
    nvrtcResult result = __real_nvrtcGetCUBIN(program, cubin);
    size_t size = 0;
    if (result || nvrtcGetCUBINSize(program, &size) || !size || nvrtcGetPTXSize(program, &size) || !size)
        return result;
    char *ptx = malloc(size);
    if (ptx && !nvrtcGetPTX(program, ptx))
        cudalab_made_from(cubin, ptx, size);
    free(ptx);
    return result;
}
// NOLINTEND(bugprone-reserved-identifier)
