// The C library's clocks as the program sees them: the real ones, unless it is to read the modelled clock.
//
// std::chrono and OpenMP go through these too. The runtime's own calls of clock_gettime are sent to
// __wrap_clock_gettime by the linker, and always get the real time.
#include "shim/shim.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/time.h>

// A reading takes time, so that a loop that watches the clock ends.
enum { READING_NS = 25, NS_PER_US = 1000, NS_PER_SECOND = 1000000000 };

static int (*real_clock_gettime)(clockid_t, struct timespec *);
static int (*real_gettimeofday)(struct timeval *, void *);
static clock_t (*real_clock)(void);
static bool modelled;

static void find(const char *name, void *function) {
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, (const void *)&address, sizeof address);
}

static void start(void) {
    find("clock_gettime", (void *)&real_clock_gettime);
    find("gettimeofday", (void *)&real_gettimeofday);
    find("clock", (void *)&real_clock);
    modelled = getenv("CUDALAB_MODELLED_CLOCK") != NULL;
}

bool host_clock_is_modelled(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return modelled;
}

// A library that is used to open the context may read the clock too.
static bool reads_model(void) {
    Context *context = shim_context_if_open();
    if (context) {
        context->buffer_log.reads_clock = true;
        usage_note_clock(context);
    }
    return host_clock_is_modelled() && !shim_is_opening();
}

static Nanoseconds modelled_now(void) {
    return queue_read_clock(shim_context(), READING_NS);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
int __wrap_clock_gettime(clockid_t which, struct timespec *time) {
    host_clock_is_modelled();
    return real_clock_gettime(which, time);
}

int clock_gettime(clockid_t which, struct timespec *time) {
    if (!reads_model())
        return real_clock_gettime(which, time);
    Nanoseconds now = modelled_now();
    *time = (struct timespec){now / NS_PER_SECOND, now % NS_PER_SECOND};
    return 0;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    if (!reads_model())
        return real_gettimeofday(time, zone);
    Nanoseconds now = modelled_now();
    *time = (struct timeval){now / NS_PER_SECOND, now % NS_PER_SECOND / NS_PER_US};
    return 0;
}

clock_t clock(void) {
    return reads_model() ? modelled_now() / (NS_PER_SECOND / CLOCKS_PER_SEC) : real_clock();
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
