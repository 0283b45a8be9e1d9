// Chooses between the GPU and the simulator.
#include "compile/compile.h"
#include "gpu/gpu.h"
#include "sim/sim.h"
#include "worker/worker.h"

bool backend_gpu_usable(int ordinal, DeviceFacts *facts, Error *error) {
    int driver = 0, count = 0, major = 0, minor = 0;
    if (!gpu_facts(ordinal, facts, error) || !gpu_driver(&driver, &count, error) ||
        !nvrtc_version(&major, &minor, error))
        return false;
    if (driver / 1000 < major)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the NVIDIA driver is for CUDA %d, older than the toolkit's %d.%d: update the driver, or use a "
                    "CUDA %d toolkit",
                    driver / 1000, major, minor, driver / 1000);
    return nvrtc_supports(10 * facts->major + facts->minor) ||
           FAIL(error, ERROR_UNAVAILABLE,
                "CUDA %d.%d cannot compile for the %s (compute capability %d.%d): use a toolkit of the card's time",
                major, minor, facts->name, facts->major, facts->minor);
}

bool backend_open(const WorkerOptions *options, Device *device, Text *note, Error *error) {
    DeviceFacts profile, found;
    if (!profile_load(options->profile, &profile, error))
        return false;
    if (options->backend != BACKEND_SIM) {
        if (backend_gpu_usable(options->device, &found, error) && gpu_device_open(options->device, device, error))
            return true;
        if (options->backend == BACKEND_GPU)
            return FAIL(error, ERROR_UNAVAILABLE, "no GPU can be used: %s. The simulator needs none: --backend sim",
                        error->message);
        text_add(note, error->message);
    }
    sim_device_open(&profile, device);
    return true;
}
