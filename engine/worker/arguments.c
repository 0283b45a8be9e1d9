// A lesson's arguments, fitted to the parameters that the compiled kernel declares.
#include "worker/execute.h"

#include <inttypes.h>

static bool convert(Argument *argument, const PtxVariable *parameter) {
    bool wants_real = ptx_type_kind(parameter->type) == 'f',
         may_be_real = wants_real || ptx_type_kind(parameter->type) == 'b';
    if (parameter->size != ptx_type_size(parameter->type) || parameter->size > sizeof argument->bits)
        return false;
    if (argument->kind == ARGUMENT_BUFFER)
        return parameter->size == 8 && !wants_real;
    if (argument->kind == ARGUMENT_REAL || wants_real) {
        float narrow = (float)argument->real;
        memcpy(&argument->bits, parameter->size == 4 ? (void *)&narrow : (void *)&argument->real,
               parameter->size == 4 ? 4 : 8);
        return may_be_real && parameter->size >= 4;
    }
    argument->bits = (uint64_t)argument->integer;
    int64_t span = parameter->size == 8 ? 0 : (int64_t)1 << 8 * parameter->size;
    return !span || (argument->integer >= -span / 2 && argument->integer < span);
}

bool arguments_convert(JobStep *step, const char *name, const PtxFunction *kernel, Error *error) {
    if (kernel->parameter_count != step->argument_count)
        return FAIL(error, ERROR_INPUT,
                    MP_("%s takes %d argument, and the lesson gives it %d",
                        "%s takes %d arguments, and the lesson gives it %d", kernel->parameter_count),
                    name, kernel->parameter_count, step->argument_count);
    for (int i = 0; i < step->argument_count; i++) {
        static const char *const kinds[] = {M_("a buffer"), M_("this integer"), M_("a real number")};
        const PtxVariable *parameter = ptx_parameter(kernel, i);
        if (!convert(&step->arguments[i], parameter))
            return FAIL(error, ERROR_INPUT, "argument %d of %s is %s of %" PRIu64 " bytes, and cannot take %s", i + 1,
                        name, ptx_type_kind(parameter->type) == 'f' ? M_("a real number") : M_("a value"),
                        parameter->size, kinds[step->arguments[i].kind]);
    }
    return true;
}

void arguments_bind_buffers(Job *job) {
    for (JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        for (int i = 0; i < step->argument_count; i++)
            if (step->arguments[i].kind == ARGUMENT_BUFFER)
                step->arguments[i].bits = job->buffers[step->arguments[i].integer].on_device.address;
}
