#include "worker/build_thread.h"

#include "toolkit/toolkit.h"

#include <unistd.h>

enum { POLL_MICROSECONDS = 2000 };

void build_thread_clear(BuildThread *builder) {
    builder->control.stop = true;
    if (builder->started)
        pthread_join(builder->thread, NULL);
    arena_free(&builder->arena);
    text_free(&builder->log);
    *builder = (BuildThread){0};
}

static void *build(void *context) {
    BuildThread *builder = context;
    builder->ok = program_build(&builder->sources, &builder->control, &builder->arena, &builder->executable,
                                &builder->log, &builder->error);
    builder->ended = true;
    return NULL;
}

static bool start(BuildThread *builder, const Device *device, Job *job, Error *error) {
    const Toolkit *toolkit = NULL;
    ProgramFiles files;
    int for_gpu = job->source.architecture;
    build_thread_clear(builder);
    // The toolkit is looked for once, and that must not happen on two threads at a time.
    if (!toolkit_find(&toolkit, error) ||
        !program_files_write(&builder->arena, job->message, &job->source, &files, error))
        return false;
    builder->lesson = arena_string(&builder->arena, job->lesson);
    builder->name = arena_string(&builder->arena, job->source.name);
    builder->sources = files.sources;
    builder->sources.architecture = for_gpu ? for_gpu : 10 * device->facts.major + device->facts.minor;
    builder->sources.simulated = !for_gpu;
    builder->started = pthread_create(&builder->thread, NULL, build, builder) == 0;
    return builder->started || FAIL(error, ERROR_UNAVAILABLE, "cannot start a thread");
}

static bool await(const BuildThread *builder, const Control *control, Error *error) {
    while (!builder->ended && !control_stopped(control))
        usleep(POLL_MICROSECONDS);
    return !control_stopped(control) || FAIL(error, ERROR_STOPPED, "stopped");
}

bool build_thread_await(BuildThread *builder, const Device *device, Job *job, Control *control, const char **executable,
                        Text *log, Error *error) {
    if (!program_files_write(&job->arena, job->message, &job->source, &job->files, error) ||
        !program_files_add_data(&job->arena, job->message, &job->source, job->command_line, &job->files, error))
        return false;
    control_begin(control, PHASE_BUILDING, 0);
    bool under_way = builder->started && !builder->ended;
    // No build survives a program's run. One for another variant of this lesson is needed next, so it may finish first.
    if (under_way && text_is(builder->lesson, job->lesson) && !text_is(builder->name, job->source.name) &&
        !await(builder, control, error))
        return false;
    if (!(under_way && text_is(builder->sources.files[0], job->files.sources.files[0]) &&
          builder->sources.sandbox == job->source.sandbox) &&
        !start(builder, device, job, error))
        return false;
    if (!await(builder, control, error))
        return false;
    bool ok = builder->ok;
    if (ok)
        *executable = arena_string(&job->arena, builder->executable);
    else
        *error = builder->error;
    text_add(log, text_string(&builder->log));
    build_thread_clear(builder);
    return ok;
}
