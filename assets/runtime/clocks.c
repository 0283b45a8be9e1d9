// Linked into a user's program on a real GPU, where the linker's --wrap sends its readings of the host's clocks through
// here. They stand still while a launch is captured, so a program that times its kernels gets their own times.
#include "pause.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

static const int64_t BILLION = 1000000000;

// The nanoseconds that pauses have taken. During one it is the negative of where the monotonic clock stands.
static _Atomic int64_t held;
static _Atomic clock_t held_processor;

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's and the libraries'
int __real_clock_gettime(clockid_t id, struct timespec *time);
clock_t __real_clock(void);

static int64_t real_time(clockid_t id) {
    struct timespec now = {0};
    __real_clock_gettime(id, &now);
    return now.tv_sec * BILLION + now.tv_nsec;
}

static int64_t programs_time(clockid_t id) {
    int64_t was_held = held;
    if (was_held >= 0)
        return real_time(id) - was_held;
    return id == CLOCK_MONOTONIC ? -was_held : real_time(id) - real_time(CLOCK_MONOTONIC) - was_held;
}

void cudalab_clocks_stop(void) {
    held = -programs_time(CLOCK_MONOTONIC);
    held_processor -= __real_clock();
}

void cudalab_clocks_go_on(void) {
    held += real_time(CLOCK_MONOTONIC);
    held_processor += __real_clock();
}

int __wrap_clock_gettime(clockid_t id, struct timespec *time) {
    if (id != CLOCK_MONOTONIC && id != CLOCK_MONOTONIC_RAW && id != CLOCK_REALTIME)
        return __real_clock_gettime(id, time);
    int64_t now = programs_time(id);
    *time = (struct timespec){now / BILLION, now % BILLION};
    return 0;
}

int __wrap_gettimeofday(struct timeval *time, void *zone) {
    (void)zone;
    int64_t now = programs_time(CLOCK_REALTIME);
    if (time)
        *time = (struct timeval){now / BILLION, now % BILLION / 1000};
    return 0;
}

clock_t __wrap_clock(void) {
    clock_t was_held = held_processor;
    return was_held < 0 ? -was_held : __real_clock() - was_held;
}

double __wrap_omp_get_wtime(void) {
    return (double)programs_time(CLOCK_MONOTONIC) / (double)BILLION;
}

// std::chrono's steady_clock and system_clock, whose time_point is a count of nanoseconds.
int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv(void) {
    return programs_time(CLOCK_MONOTONIC);
}

int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv(void) {
    return programs_time(CLOCK_REALTIME);
}
// NOLINTEND(bugprone-reserved-identifier)
