// Chooses between the GPU and the simulator.
#include "compile/compile.h"
#include "context/device.h"
#include "gpu/gpu.h"
#include "toolkit/toolkit.h"
#include "worker/worker.h"

// From NVIDIA's release notes: CUDA 12 compiles for compute capability 5.0 and later, and CUDA 13 for 7.5 and later.
static bool refuse_card(const DeviceFacts *facts, int major, int minor, Text *fix, Error *error) {
    int architecture = 10 * facts->major + facts->minor;
    bool too_old = architecture < 75;
    text_add(
        fix,
        architecture < 50
            ? M_("no toolkit that cudalab works with supports this card: use the simulator, or another machine's GPU")
        : too_old ? M_("install CUDA 12.9, the last that supports this card, and set CUDA_HOME to it")
                  : M_("install a newer toolkit, and set CUDA_HOME to it"));
    return FAIL(error, ERROR_UNAVAILABLE,
                too_old ? M_("the %s (compute capability %d.%d) is too old for CUDA %d.%d")
                        : M_("the %s (compute capability %d.%d) is too new for CUDA %d.%d"),
                facts->name, facts->major, facts->minor, major, minor);
}

// Within a major version any driver will do, since kernels are compiled to machine code and never left to the driver.
static bool refuse_driver(int driver, int major, int minor, Text *fix, Error *error) {
    Label wanted;
    text_print(wanted.text, sizeof wanted.text,
               major == 12 || major == 13 ? M_("CUDA %d (series %d or later)") : "CUDA %d", major,
               major == 12 ? 525 : 580);
    text_format(fix,
                driver / 1000 >= OLDEST_TOOLKIT
                    ? M_("update the driver to one for %s, or install CUDA %d and set CUDA_HOME to it")
                    : M_("update the driver to one for %s"),
                wanted.text, driver / 1000);
    return FAIL(error, ERROR_UNAVAILABLE, "the NVIDIA driver is for CUDA %d.%d, older than the toolkit's %d.%d",
                driver / 1000, driver % 1000 / 10, major, minor);
}

bool backend_gpu_usable(int ordinal, DeviceFacts *facts, Text *fix, Error *error) {
    int driver = 0, count = 0, major = 0, minor = 0;
    if (!gpu_driver(&driver, &count, fix, error) || !gpu_facts(ordinal, facts, error) ||
        !nvrtc_version(&major, &minor, error))
        return false;
    // The card comes first, because no update of the driver would help it.
    return (nvrtc_supports(10 * facts->major + facts->minor) || refuse_card(facts, major, minor, fix, error)) &&
           (driver / 1000 >= major || refuse_driver(driver, major, minor, fix, error));
}

// `error` says why the GPU was not taken, unless the simulator was asked for.
static bool fall_back(const WorkerOptions *options, DeviceFacts *facts, Text *note, Error *error) {
    if (options->backend != BACKEND_SIM)
        text_add(note, error->message);
    if (options->backend == BACKEND_GPU)
        return FAIL_AS(error, MESSAGE_NO_GPU, ERROR_UNAVAILABLE,
                       "no GPU can be used: %s. The simulator needs none: --backend sim", error->message);
    return profile_load(options->profile, facts, error);
}

bool backend_choose(const WorkerOptions *options, bool *on_gpu, DeviceFacts *facts, Text *note, Error *error) {
    if (options->lock_step && options->backend == BACKEND_GPU)
        return FAIL(error, ERROR_INPUT, "--lock-step is a mode of the simulator, and does not go with --backend gpu");
    Text fix = {0};
    *on_gpu = options->backend != BACKEND_SIM &&
              (!options->lock_step || FAIL(error, ERROR_UNAVAILABLE, "only the simulator runs in lock-step")) &&
              backend_gpu_usable(options->device, facts, &fix, error);
    text_free(&fix);
    return *on_gpu || fall_back(options, facts, note, error);
}

bool backend_open(const WorkerOptions *options, Device *device, Text *note, Error *error) {
    DeviceFacts facts;
    bool on_gpu = false;
    // Every job begins by compiling, so without a toolkit the worker says so once, and not for each of them.
    const Toolkit *toolkit = NULL;
    if (!toolkit_find(&toolkit, error) || !backend_choose(options, &on_gpu, &facts, note, error))
        return false;
    if (on_gpu && gpu_device_open(options->device, device, error))
        return true;
    if (on_gpu && !fall_back(options, &facts, note, error))
        return false;
    sim_device_open(&facts, device);
    return true;
}
