// A lesson's arguments, fitted to the parameters that the compiled kernel declares.
#include "worker/execute.h"

#include <inttypes.h>

enum { LONGEST_BOX = 256, TENSOR_ALIGN = 16 };

// The limits are those of cuTensorMapEncodeTiled.
bool argument_of_tensor(const Job *job, int buffer, const json_t *json, Argument *argument, Error *error) {
    const Array *array = &job->buffers[buffer].array;
    const unsigned size = element_size(array->type);
    const int64_t swizzle = json_integer_value(json_object_get(json, "swizzle"));
    Shape box;
    if (!json_to_shape(json_object_get(json, "box"), &box) || box.axis[0] < 1 || box.axis[0] > LONGEST_BOX ||
        box.axis[1] < 1 || box.axis[1] > LONGEST_BOX || box.axis[2] != 1)
        return FAIL(error, ERROR_INPUT, "the box of a tensor map has 1 to %d columns and 1 to %d rows", LONGEST_BOX,
                    LONGEST_BOX);
    if (swizzle && ((swizzle != 32 && swizzle != 64 && swizzle != 128) || box.axis[0] * size > swizzle))
        return FAIL(error, ERROR_INPUT, "a swizzle is 32, 64 or 128 bytes wide, and no narrower than its box");
    if (array->pitch * size % TENSOR_ALIGN || box.axis[0] * size % TENSOR_ALIGN)
        return FAIL(error, ERROR_INPUT,
                    "for a tensor map, the pitch of %s and the width of its box must be multiples of %d bytes",
                    array->name, TENSOR_ALIGN);
    if (array->rows > UINT32_MAX || array->pitch > UINT32_MAX)
        return FAIL(error, ERROR_INPUT, "%s is too large for a tensor map", array->name);
    DeviceTensor tensor = {0,
                           array->columns,
                           array->rows,
                           array->pitch * size,
                           size,
                           {(unsigned)box.axis[0], (unsigned)box.axis[1]},
                           (unsigned)swizzle};
    *argument = (Argument){.kind = ARGUMENT_TENSOR_MAP, .integer = buffer, .tensor = tensor};
    return true;
}

static bool convert(Argument *argument, const PtxVariable *parameter) {
    if (argument->kind == ARGUMENT_TENSOR_MAP)
        return parameter->size == sizeof argument->map;
    bool wants_real = ptx_type_kind(parameter->type) == 'f',
         may_be_real = wants_real || ptx_type_kind(parameter->type) == 'b';
    if (parameter->size != ptx_type_size(parameter->type) || parameter->size > sizeof argument->bits)
        return false;
    if (argument->kind == ARGUMENT_BUFFER)
        return parameter->size == 8 && !wants_real;
    if (argument->is_round && (wants_real || parameter->size < 2))
        return false;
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
        static const char *const kinds[] = {M_("a buffer"), M_("this integer"), M_("a real number"),
                                            M_("a tensor map")};
        const PtxVariable *parameter = ptx_parameter(kernel, i);
        if (!convert(&step->arguments[i], parameter))
            return FAIL(error, ERROR_INPUT, "argument %d of %s is %s of %" PRIu64 " bytes, and cannot take %s", i + 1,
                        name, ptx_type_kind(parameter->type) == 'f' ? M_("a real number") : M_("a value"),
                        parameter->size, kinds[step->arguments[i].kind]);
    }
    return true;
}

static bool bind(const Device *device, const Job *job, Argument *argument, Error *error) {
    if (argument->kind == ARGUMENT_BUFFER)
        argument->bits = job->buffers[argument->integer].on_device.address;
    if (argument->kind != ARGUMENT_TENSOR_MAP)
        return true;
    argument->tensor.address = job->buffers[argument->integer].on_device.address;
    return device->ops->map_tensor(&argument->tensor, argument->map, error);
}

bool arguments_bind_buffers(const Device *device, Job *job, int first, Error *error) {
    for (JobStep *step = job->steps + first; step < job->steps + job->step_count; step++)
        for (int i = 0; i < step->argument_count; i++)
            if (!bind(device, job, &step->arguments[i], error))
                return false;
    return true;
}
