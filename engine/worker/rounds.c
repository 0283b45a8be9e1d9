#include "worker/rounds.h"

#include "worker/execute.h"

#include <stdlib.h>

enum { STEPS_IN_ROUND = 3 };

bool rounds_read_flag(const Device *device, const Job *job, const JobStep *test, bool *is_set, Error *error) {
    const DeviceBuffer *flag = &job->buffers[test->from].on_device;
    uint64_t bits = 0;
    bool ok = device->ops->read(device->state, &bits, flag->address, flag->element_size, error);
    *is_set = bits != 0;
    return ok;
}

// Doubles the round that ends just before step `end`.
static void add_round(Job *job, int end) {
    int first = end - STEPS_IN_ROUND, moved = job->step_count - first;
    for (int i = 0; i < STEPS_IN_ROUND; i++)
        *ARENA_PUSH(&job->arena, job->steps, job->step_count) = (JobStep){0};
    memmove(job->steps + end, job->steps + first, (size_t)moved * sizeof *job->steps);
    JobStep *launch = &job->steps[end + 1], *test = &job->steps[end + 2];
    const Argument *arguments = launch->arguments;
    launch->arguments = ARENA_NEW(&job->arena, Argument, launch->argument_count);
    launch->launch.arguments = ARENA_NEW(&job->arena, void *, launch->argument_count);
    for (int i = 0; i < launch->argument_count; i++) {
        launch->arguments[i] = arguments[i];
        launch->arguments[i].bits += arguments[i].is_round;
        launch->launch.arguments[i] = &launch->arguments[i].bits;
    }
    test->round++;
}

static int traded(int buffer, int a, int b) {
    return buffer == a ? b : buffer == b ? a : buffer;
}

// For the steps from `first` on, and for the check.
static void trade_names(Job *job, int first, int a, int b) {
    job->output = traded(job->output, a, b);
    for (JobStep *step = job->steps + first; step < job->steps + job->step_count; step++) {
        step->from = traded(step->from, a, b);
        step->to = traded(step->to, a, b);
        for (int i = 0; i < 2; i++)
            step->swap[i] = traded(step->swap[i], a, b);
        for (Argument *argument = step->arguments; argument && argument < step->arguments + step->argument_count;
             argument++)
            if (argument->kind == ARGUMENT_BUFFER || argument->kind == ARGUMENT_TENSOR_MAP)
                argument->integer = traded((int)argument->integer, a, b);
        Array *summed = &job->buffers[step->from].array;
        if (step->kind == STEP_HOST_SUM && !summed->data)
            summed->data = must(malloc(array_bytes(summed)));
    }
}

bool rounds_decide(const Device *device, Job *job, int index, Error *error) {
    const JobStep test = job->steps[index];
    bool is_set = false;
    if (!rounds_read_flag(device, job, &test, &is_set, error))
        return false;
    if (is_set && (uint64_t)test.round == test.count)
        return FAIL(error, ERROR_RUN, "The flag %s is still set after launch %d, which is this lesson's limit",
                    job->buffers[test.from].array.name, test.round);
    if (is_set)
        add_round(job, index + 1);
    trade_names(job, index + 1, test.swap[0], test.swap[1]);
    return arguments_bind_buffers(device, job, index + 1, error);
}
