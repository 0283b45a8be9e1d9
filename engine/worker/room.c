// Whether a job fits in memory. Linux grants any allocation and kills the process later, so this is asked beforehand.
#include "base/file.h"
#include "worker/execute.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_REPORT = 1 << 16 };
static const double USABLE_SHARE = 0.9;

// The number after `label` in one of the kernel's reports; `otherwise` if there is none.
static double reported(Arena *arena, const char *path, const char *label, double otherwise) {
    Error unread;
    char *text = NULL, *end = NULL;
    const char *at = file_read(arena, path, LARGEST_REPORT, &text, NULL, &unread) ? strstr(text, label) : NULL;
    double value = at ? strtod(at + strlen(label), &end) : 0;
    return at && end != at + strlen(label) ? value : otherwise;
}

// A container or a batch job may have far less than the machine: every control group above this process has a say.
static double host_available(void) {
    Arena arena = {0};
    Error unread;
    double available = 1024 * reported(&arena, "/proc/meminfo", "MemAvailable:", INFINITY);
    char *groups = NULL;
    const char *own =
        file_read(&arena, "/proc/self/cgroup", LARGEST_REPORT, &groups, NULL, &unread) ? strstr(groups, "0::/") : NULL;
    const char *folder = own ? arena_format(&arena, "/sys/fs/cgroup%.*s", (int)strcspn(own + 3, "\n"), own + 3) : "";
    for (; text_starts(folder, "/sys/fs/cgroup"); folder = file_parent(&arena, folder))
        available = fmin(available, reported(&arena, arena_format(&arena, "%s/memory.max", folder), "", INFINITY) -
                                        reported(&arena, arena_format(&arena, "%s/memory.stat", folder), "anon ", 0));
    arena_free(&arena);
    return available * USABLE_SHARE;
}

static double device_bytes(const Job *job) {
    double bytes = 0;
    for (int i = 0; i < job->buffer_count; i++)
        bytes += (double)job->buffers[i].on_device.size;
    return bytes;
}

// A learner does not choose a case's size.
static ErrorKind refusal_kind(const Job *job) {
    return job->graded ? ERROR_UNAVAILABLE : ERROR_RUN;
}

bool room_check_device(const Device *device, const Job *job, uint64_t resident, Error *error) {
    double free_on_device = (double)(device->ops->free_memory(device->state) + resident);
    return device_bytes(job) <= free_on_device ||
           FAIL(error, refusal_kind(job),
                "This size is refused: its buffers need %s of device memory, and the %s has %s free",
                label_bytes(device_bytes(job)).text, device->facts.name, label_bytes(free_on_device).text);
}

bool room_check(const Device *device, const Job *job, uint64_t lacking_on_host, uint64_t resident, Error *error) {
    double on_host = (double)lacking_on_host + (device->ops->uses_host_memory ? device_bytes(job) : 0);
    for (const JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        if (step->kind == STEP_HOST_SUM && !job->buffers[step->from].is_input)
            on_host += (double)job->buffers[step->from].on_device.size;
    if (!room_check_device(device, job, resident, error))
        return false;
    double free_on_host = host_available();
    if (on_host > free_on_host)
        return FAIL(
            error, refusal_kind(job),
            "This size is refused: its buffers and their check need %s of this computer's memory, and %s is available",
            label_bytes(on_host).text, label_bytes(free_on_host).text);
    return true;
}
