#include "worker/build_thread.h"

#include "base/file.h"
#include "base/hash.h"
#include "toolkit/toolkit.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <utime.h>

enum { POLL_MICROSECONDS = 2000 };

// Linked into every program. On a pipe, C would hold its output back until it ends, and lose it in a crash.
static const Source line_buffering = {
    .name = "line_buffering.c",
    .text = "#include <stdio.h>\n"
            "__attribute__((constructor(101))) static void buffer_lines(void) { setvbuf(stdout, NULL, _IOLBF, 0); }\n"};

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

// A file that is in place stays untouched, since another worker may be compiling it. The path has no links in it, as
// the compiler's will not.
static bool write_source(Arena *arena, const Source *source, const char **path, Error *error) {
    const char *text = source->text;
    const char *place = path_cache_or(
        arena, source->private_folder,
        arena_format(arena, "sources/%s/%s", hash_label(hash_string(HASH_START, text)).text, file_name(source->name)));
    char *kept = NULL, resolved[PATH_MAX];
    bool ok = (file_read(arena, place, LONGEST_MESSAGE, &kept, NULL, error) && text_is(kept, text)) ||
              file_write(place, text, strlen(text), error);
    utime(file_parent(arena, place), NULL); // so that trimming the cache spares it
    *path = realpath(place, resolved) ? arena_string(arena, resolved) : place;
    return ok || FAIL(error, ERROR_UNAVAILABLE, "programs are built in the cache, which cannot be written: %s",
                      error_line(error).text);
}

static bool start(BuildThread *builder, const Device *device, Job *job, const char *path, Error *error) {
    const Toolkit *toolkit = NULL;
    int for_gpu = job->source.architecture;
    build_thread_clear(builder);
    // The toolkit is looked for once, and that must not happen on two threads at a time.
    if (!toolkit_find(&toolkit, error) || !write_source(&builder->arena, &line_buffering, &builder->files[1], error))
        return false;
    builder->lesson = arena_string(&builder->arena, job->lesson);
    builder->name = arena_string(&builder->arena, job->source.name);
    builder->files[0] = arena_string(&builder->arena, path);
    builder->sources =
        (ProgramSources){.files = builder->files,
                         .file_count = COUNT_OF(builder->files),
                         .private_folder = job->source.private_folder,
                         .sandbox = job->source.sandbox,
                         .architecture = for_gpu ? for_gpu : 10 * device->facts.major + device->facts.minor,
                         .simulated = !for_gpu};
    builder->started = pthread_create(&builder->thread, NULL, build, builder) == 0;
    return builder->started || FAIL(error, ERROR_UNAVAILABLE, "cannot start a thread");
}

static bool await(const BuildThread *builder, const Control *control, Error *error) {
    while (!builder->ended && !control_stopped(control))
        usleep(POLL_MICROSECONDS);
    return !control_stopped(control) || FAIL(error, ERROR_STOPPED, "stopped");
}

bool build_thread_await(BuildThread *builder, const Device *device, Job *job, Control *control, const char **path,
                        const char **executable, Text *log, Error *error) {
    if (!write_source(&job->arena, &job->source, path, error))
        return false;
    control_begin(control, PHASE_BUILDING, 0);
    bool under_way = builder->started && !builder->ended;
    // No build survives a program's run. One for another variant of this lesson is needed next, so it may finish first.
    if (under_way && text_is(builder->lesson, job->lesson) && !text_is(builder->name, job->source.name) &&
        !await(builder, control, error))
        return false;
    if (!(under_way && text_is(builder->files[0], *path) && builder->sources.sandbox == job->source.sandbox) &&
        !start(builder, device, job, *path, error))
        return false;
    if (!await(builder, control, error))
        return false;
    bool ok = builder->ok;
    if (ok) {
        *executable = arena_string(&job->arena, builder->executable);
    } else {
        *error = builder->error;
        text_add(log, text_string(&builder->log));
    }
    build_thread_clear(builder);
    return ok;
}
