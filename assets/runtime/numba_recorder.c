// Loaded into a Numba program on a real GPU, and called by assets/python/sitecustomize.py. It captures launches as
// capture.h says.
#include "gpu_capture.h"

typedef struct {
    CUkernel kernel;
    const void *cubin;
    size_t cubin_size;
    const char *const *ptx; // ends with NULL
    void **arguments;
} Launch;

static _Thread_local char allocation_name[ALLOCATION_NAME_SIZE];

// Python's clocks are not ours to stop.
void cudalab_clocks_stop(void) {
}

void cudalab_clocks_go_on(void) {
}

void cudalab_called_from(const char *file, int line, const char *variable) {
    (void)file;
    if (variable[0])
        snprintf(allocation_name, sizeof allocation_name, "%s", variable);
    else
        snprintf(allocation_name, sizeof allocation_name, "buffer_of_line_%d", line);
}

void cudalab_allocated(uint64_t address, uint64_t size) {
    if (!size || !recorder_is_on(&recorder))
        return;
    pthread_mutex_lock(&recorder.lock);
    add_allocation(address, size, allocation_name);
    pthread_mutex_unlock(&recorder.lock);
}

static void send_launch(const void *details) {
    const Launch *launch = details;
    recorder_send(&recorder, PIECE_MACHINE_CODE, 0, "", launch->cubin, launch->cubin_size);
    for (const char *const *text = launch->ptx; *text; text++)
        recorder_send(&recorder, PIECE_PTX, 0, "", *text, strlen(*text));
    for (size_t i = 0, offset = 0, size = 0; !driver.kernel_parameter(launch->kernel, i, &offset, &size); i++)
        recorder_add_argument(&recorder, launch->arguments[i], size);
}

// `numbers` are the grid, the block, the dynamic shared memory and the registers.
LaunchSeen cudalab_before_launch(CUkernel kernel, const char *symbol, const uint64_t numbers[8], CUstream stream,
                                 int is_cooperative, const void *cubin, size_t cubin_size, const char *const *ptx,
                                 void **arguments) {
    CapturedShape shape = {.shared = numbers[6], .registers = numbers[7], .is_cooperative = is_cooperative != 0};
    for (int i = 0; i < 3; i++) {
        shape.grid[i] = (uint32_t)numbers[i];
        shape.block[i] = (uint32_t)numbers[3 + i];
    }
    if (!runs_now(stream))
        return LAUNCH_UNSEEN;
    pthread_mutex_lock(&recorder.lock);
    if (!recorder_wants(&recorder, kernel, shape)) {
        pthread_mutex_unlock(&recorder.lock);
        return LAUNCH_COUNTED;
    }
    recorder_begin(&recorder, recorder.launches, symbol, shape);
    recorder.obstacle = !load_driver() || !driver.kernel_parameter ? OBSTACLE_DRIVER : OBSTACLE_NONE;
    hold_and_send(stream, send_launch, &(Launch){kernel, cubin, cubin_size, ptx, arguments});
    return LAUNCH_CAPTURED;
}

void cudalab_after_launch(LaunchSeen seen, int has_failed) {
    end_launch(seen, has_failed);
}

void cudalab_leave_out_pauses(float *milliseconds, CUevent from, CUevent to) {
    leave_out_pauses(milliseconds, from, to);
}
