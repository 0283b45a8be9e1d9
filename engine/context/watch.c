#include "base/file.h"
#include "base/timeout.h"
#include "context/context.h"

#include <dirent.h>
#include <unistd.h>

enum { STACK_BYTES = 64 << 20, WATCH_MICROSECONDS = 100000 };

// The context's threads carry this name, and pass it on to the simulator's.
#define THREAD_NAME "cudalab-device"

void watch_own_thread(void) {
    pthread_setname_np(pthread_self(), THREAD_NAME);
}

bool watch_is_own_thread(void) {
    char name[sizeof THREAD_NAME + 1] = "";
    return pthread_getname_np(pthread_self(), name, sizeof name) == 0 && text_is(name, THREAD_NAME);
}

uint64_t watch_progress(Context *context) {
    uint64_t sum = context->retired.launches;
    for (const Stream *stream = context->streams; stream; stream = stream->next)
        sum += (stream->done << 32) + stream->control.done;
    return sum;
}

// With the lock held. NULL if no kernel runs.
static Stream *longest_running(Context *context, KernelProgress *progress) {
    Stream *longest = NULL;
    progress->launches = context->retired.launches;
    for (Stream *stream = context->streams; stream; stream = stream->next) {
        const Control *control = &stream->control;
        double since = control->kernels_since, seconds = since > 0 ? clock_seconds() - since : 0;
        progress->launches += control->launches;
        if (seconds > progress->seconds) {
            *progress = (KernelProgress){progress->launches, seconds, control->done, control->total};
            longest = stream;
        }
    }
    return longest;
}

// Stops a kernel at the deadline, or with none, once no block anywhere has finished for a while. The last record is of
// that moment.
void *watch_kernels(void *state) {
    Context *context = state;
    uint64_t progress_before = 0;
    bool late = false;
    watch_own_thread();
    for (double advanced = clock_seconds();; usleep(WATCH_MICROSECONDS)) {
        KernelProgress kernels = {0};
        pthread_mutex_lock(&context->lock);
        if (context->closing)
            break;
        Stream *running = longest_running(context, &kernels);
        pthread_rwlock_rdlock(&context->sim.memory.lock);
        uint64_t bytes = context->sim.memory.used, progress_now = watch_progress(context);
        pthread_rwlock_unlock(&context->sim.memory.lock);
        pthread_mutex_unlock(&context->lock);
        double now = clock_seconds();
        advanced = progress_now != progress_before || !running ? now : advanced;
        progress_before = progress_now;
        if (!late)
            context_record(context, "progress",
                           json_pack("{sI sf sI sI sI}", "launches", (json_int_t)kernels.launches, "seconds",
                                     kernels.seconds, "done", (json_int_t)kernels.done, "total",
                                     (json_int_t)kernels.total, "bytes", (json_int_t)bytes));
        late |= context->options.deadline > 0 ? now > context->options.deadline : now - advanced > stall_seconds(bytes);
        if (late && running)
            running->control.stop = true;
    }
    watch_end_thread(context);
    pthread_mutex_unlock(&context->lock);
    return NULL;
}

void watch_start_thread(Context *context, void *(*function)(void *), void *state) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (pthread_create(&thread, &attributes, function, state) != 0)
        context_lacks(context, M_("threads for so many streams"));
    pthread_attr_destroy(&attributes);
    context->thread_count++;
}

void watch_end_thread(Context *context) {
    context->thread_count--;
    pthread_cond_broadcast(&context->changed);
}

int watch_host_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return -1;
    Arena arena = {0};
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        char *name = NULL;
        const char *path = arena_format(&arena, "/proc/self/task/%s/comm", entry->d_name);
        count += entry->d_name[0] != '.' &&
                 !(file_read(&arena, path, 4096, &name, NULL, &(Error){0}) && text_starts(name, THREAD_NAME));
    }
    closedir(tasks);
    arena_free(&arena);
    return count;
}
