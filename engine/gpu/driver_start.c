// Loads and starts the driver, and where that fails, tells the causes apart.
#include "base/file.h"
#include "base/library.h"
#include "gpu/driver.h"
#include "gpu/gpu.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/utsname.h>

// Under WSL the driver is Windows', which shows its library here.
#define WSL_FOLDER "/usr/lib/wsl/lib"
#define LIBRARY "libcuda.so.1"
#define PREFER_WSL "export LD_LIBRARY_PATH=" WSL_FOLDER "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

static bool fault(const char *cause, const char *cure, Text *fix, Error *error) {
    if (fix)
        text_add(fix, cure);
    return FAIL(error, ERROR_UNAVAILABLE, "%s", cause);
}

static bool under_wsl(void) {
    struct utsname system;
    return getenv("WSL_DISTRO_NAME") || (uname(&system) == 0 && strcasestr(system.release, "microsoft"));
}

static bool explain_loading(Text *fix, Error *error) {
    if (!text_starts(error->message, LIBRARY) || !strstr(error->message, "No such file"))
        return fault(error->message, M_("update the NVIDIA driver, or install it again"), fix, error);
    if (file_exists(WSL_FOLDER "/" LIBRARY))
        return fault(M_("WSL's NVIDIA driver is in /usr/lib/wsl/lib, which is not on the library path"), PREFER_WSL,
                     fix, error);
    return fault(M_("no NVIDIA driver is installed"),
                 under_wsl()
                     ? M_("if this machine has an NVIDIA GPU, install its driver in Windows, never inside WSL, "
                          "and use WSL 2")
                     : M_("if this machine has an NVIDIA GPU, install its driver (Debian: nvidia-driver; Ubuntu: "
                          "sudo ubuntu-drivers install)"),
                 fix, error);
}

static bool hides_wsl_driver(void) {
    Dl_info loaded;
    return file_exists(WSL_FOLDER "/" LIBRARY) && dladdr((void *)driver.cuInit, &loaded) &&
           !text_starts(loaded.dli_fname, "/usr/lib/wsl/");
}

static bool explain_start(unsigned status, Text *fix, Error *error) {
    static const struct {
        unsigned status;
        const char *cause, *cure;
    } faults[] = {
        {DRIVER_ERROR_NO_DEVICE, M_("the NVIDIA driver sees no GPU"),
         M_("see what nvidia-smi says; after installing a driver, restart the machine")},
        {DRIVER_ERROR_STUB_LIBRARY, M_("the libcuda.so.1 that is found is the toolkit's stub, and no driver"),
         M_("take the toolkit's stubs folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d")},
        {DRIVER_ERROR_SYSTEM_DRIVER_MISMATCH, M_("the NVIDIA driver's library and its kernel module differ in version"),
         M_("restart the machine, which loads the module of the updated driver")},
        {DRIVER_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, M_("the NVIDIA driver's library is newer than its kernel module"),
         M_("restart the machine, or take a cuda-compat folder off the library path")},
    };
    if (hides_wsl_driver())
        return fault(M_("a Linux driver's libcuda.so.1 hides WSL's own in /usr/lib/wsl/lib"),
                     M_("remove NVIDIA's driver packages inside WSL, or") " " PREFER_WSL, fix, error);
    if (status == DRIVER_ERROR_NO_DEVICE && getenv("CUDA_VISIBLE_DEVICES"))
        return fault(M_("CUDA_VISIBLE_DEVICES leaves the NVIDIA driver no GPU"),
                     M_("unset it; in a cluster's job, ask for a GPU, as with srun --gres=gpu:1"), fix, error);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i].status == status)
            return fault(faults[i].cause, faults[i].cure, fix, error);
    driver_check(status, error);
    return fault(error->message, M_("see what nvidia-smi says, and whether you may open /dev/nvidia*"), fix, error);
}

bool gpu_driver(int *version, int *device_count, Text *fix, Error *error) {
#define X(name, ...) {#name, offsetof(Driver, name)},
    static const LibrarySymbol symbols[] = {DRIVER_FUNCTIONS(X)}, later[] = {DRIVER_LATER_FUNCTIONS(X)};
#undef X
    if (!library_load(LIBRARY, symbols, COUNT_OF(symbols), &driver, error))
        return explain_loading(fix, error);
    library_load(LIBRARY, later, COUNT_OF(later), &driver, &(Error){0});
    unsigned status = driver.cuInit(0);
    status = status ? status : driver.cuDriverGetVersion(version);
    status = status ? status : driver.cuDeviceGetCount(device_count);
    return status == 0 || explain_start(status, fix, error);
}
