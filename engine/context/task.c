#include "context/task.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local Stream collector;

Task *task_new(void) {
    Task *task = must(calloc(1, sizeof *task));
    task->users = 1;
    return task;
}

void task_add(Task *task, Work *work, const Step *step) {
    if (step) {
        work->step = ARENA_NEW(&work->arena, Step, 1);
        *work->step = *step;
    }
    *(task->first ? &task->last->next : &task->first) = work;
    task->last = work;
}

Task *task_share(Task *task) {
    if (task)
        task->users++;
    return task;
}

void task_release(Task *task) {
    if (!task || --task->users)
        return;
    for (Work *work = task->first, *next = NULL; work; work = next) {
        next = work->next;
        work_free(work);
    }
    free(task);
}

// The copied details still point into the kept work's arena, so the copy holds on to the task.
static Status issue(Task *task, const Work *kept, Stream *stream) {
    Work *work = work_new(kept->run, kept->details_size);
    Step step = kept->step ? *kept->step : (Step){0};
    if (kept->details_size)
        memcpy(work->details, kept->details, kept->details_size);
    work->stays_on_device = kept->stays_on_device;
    work->task = task_share(task);
    Status status = kept->renew ? kept->renew(work, stream->context, &step) : SUCCESS;
    step.in_graph = true;
    step.holds_host = false;
    if (status)
        work_free(work);
    else
        stream_enqueue(stream, work, kept->step ? &step : NULL);
    return status;
}

Status task_issue(Task *task, Stream *stream) {
    Status status = SUCCESS;
    for (const Work *kept = task->first; kept && !status; kept = kept->next)
        status = issue(task, kept, stream);
    return status;
}

Stream *task_begin(Context *context) {
    collector = (Stream){.context = context, .collects = task_new()};
    return &collector;
}

Task *task_end(void) {
    Task *task = collector.collects;
    collector.collects = NULL;
    return task;
}

bool task_is_collected_by(const void *handle) {
    return handle == &collector && collector.collects;
}
