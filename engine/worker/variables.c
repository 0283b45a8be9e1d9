// Steps that copy a buffer into a __constant__ or __device__ variable.
#include "base/demangle.h"
#include "worker/execute.h"

#include <stdlib.h>

// A variable that is static, or in a namespace, has a mangled name.
static const char *symbol_of(Job *job, const PtxModule *declarations, const char *name) {
    const char *symbol = NULL;
    for (int i = 0; i < declarations->variable_count; i++) {
        const PtxVariable *variable = declarations->variables[i];
        if (variable->space != PTX_SHARED &&
            (text_is(variable->name, name) ||
             (!symbol && text_is(demangle_unqualified(&job->arena, variable->name), name))))
            symbol = variable->name;
    }
    return symbol;
}

static bool find(const Device *device, void *module, const char *symbol, const Job *job, JobStep *step, Error *error) {
    const DeviceBuffer *from = &job->buffers[step->from].on_device;
    if (!symbol)
        return FAIL(error, ERROR_INPUT, "%s has no __constant__ or __device__ variable %s that a kernel uses",
                    job->source.name, step->variable.name);
    return device->ops->find_variable(device->state, module, symbol, &step->variable, error) &&
           (from->size <= step->variable.size ||
            FAIL(error, ERROR_INPUT, "%s has %s bytes, and the variable %s holds only %s", from->name,
                 label_count(from->size).text, step->variable.name, label_count(step->variable.size).text));
}

bool variables_find(const Device *device, void *module, const PtxModule *declarations, Job *job, Error *error) {
    for (JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        if (step->kind == STEP_COPY &&
            !find(device, module, symbol_of(job, declarations, step->variable.name), job, step, error))
            return job_blame(job, step->line, error);
    return true;
}

bool variables_copy(const Device *device, const Job *job, const JobStep *step, Error *error) {
    const DeviceBuffer *from = &job->buffers[step->from].on_device;
    if (step->is_done_ahead)
        return true;
    if (!step->variable.address)
        return FAIL_AT(error, ERROR_INPUT, job->lesson, step->line, "a copy into a variable needs a kernel to use it");
    void *bytes = malloc(from->size);
    bool ok =
        (bytes || FAIL(error, ERROR_UNAVAILABLE, "out of memory: the host cannot hold a copy of %s", from->name)) &&
        device->ops->read(device->state, bytes, from->address, from->size, error) &&
        device->ops->write(device->state, step->variable.address, bytes, from->size, error);
    free(bytes);
    return ok;
}

bool variables_copy_ahead(const Device *device, Job *job, Error *error) {
    for (JobStep *step = job->steps; step < job->steps + job->step_count; step++) {
        if (step->kind == STEP_ZERO && !job->buffers[step->to].is_input)
            continue;
        if (step->kind != STEP_COPY || !job->buffers[step->from].is_input)
            break;
        if (!variables_copy(device, job, step, error))
            return false;
        step->is_done_ahead = true;
    }
    return true;
}
