#include "worker/job.h"

#include "worker/execute.h"
#include "worker/own_reference.h"

#include "base/file.h"

#include <math.h>
#include <stdlib.h>

bool job_blame(const Job *job, int line, Error *error) {
    if (error->kind == ERROR_INPUT)
        error_place(error, job->lesson, line);
    return false;
}

static bool read_data(Job *job, const json_t *fill, JobBuffer *buffer, Error *error) {
    const json_t *file = json_object_get(json_object_get(job->message, "data"), json_text_at(fill, "data"));
    int fit = text_word_index(FIT_NAMES, json_text_at(fill, "fit"));
    DataTable *table = ARENA_NEW(&job->arena, DataTable, 1);
    Text bytes = {0};
    if (fit < 0 || !json_string_length(file) || json_string_length(file) / 2 > MOST_DATA_BYTES)
        return MALFORMED(error, "the data or the fit of buffer %s", buffer->array.name);
    json_add_bytes(file, &bytes);
    bool ok = data_file_read(&job->arena, text_string(&bytes), bytes.length, table, error);
    buffer->fill.table = table;
    buffer->fill.fit = (DataFit)fit;
    buffer->data = hash_bytes(HASH_START + (Hash)fit, bytes.data, bytes.length);
    text_free(&bytes);
    return ok;
}

static bool read_buffer(Job *job, json_t *json, JobBuffer *buffer, Error *error) {
    Array *array = &buffer->array;
    const char *type = NULL, *distribution = "uniform";
    json_int_t rows = -1, columns = 0, pitch = 0;
    json_t *fill = NULL;
    json_error_t cause;
    if (json_unpack_ex(json, &cause, 0, "{ss ss s?I sI s?I s?o}", "name", &array->name, "type", &type, "rows", &rows,
                       "columns", &columns, "pitch", &pitch, "fill", &fill) != 0 ||
        (fill && json_unpack_ex(fill, &cause, 0, "{s?s sF sF}", "distribution", &distribution, "low", &buffer->fill.low,
                                "high", &buffer->fill.high) != 0))
        return MALFORMED(error, "a buffer: %s", cause.text);
    int type_index = text_word_index(ELEMENT_NAMES, type),
        distribution_index = text_word_index(DISTRIBUTION_NAMES, distribution);
    array->is_matrix = json_object_get(json, "rows") != NULL;
    rows = array->is_matrix ? rows : 1;
    pitch = pitch ? pitch : columns;
    if (type_index < 0 || distribution_index < 0 || rows < 1 || columns < 1 || pitch < columns)
        return MALFORMED(error, "the type, fill or shape of buffer %s", array->name);
    if ((uint64_t)pitch > MOST_BUFFER_ELEMENTS / (uint64_t)rows)
        return FAIL(error, ERROR_RUN, "This size is refused: %s would be larger than any memory", array->name);
    array->type = (ElementType)type_index;
    array->rows = (uint64_t)rows;
    array->columns = (uint64_t)columns;
    array->pitch = (uint64_t)pitch;
    buffer->is_input = fill != NULL;
    buffer->fill.seed = (uint64_t)json_integer_value(json_object_get(fill, "seed"));
    buffer->fill.distribution = (Distribution)distribution_index;
    buffer->on_device = (DeviceBuffer){.name = array->name,
                                       .size = array_bytes(array),
                                       .element_size = element_size(array->type),
                                       .is_input = buffer->is_input};
    return !json_object_get(fill, "data") || read_data(job, fill, buffer, error);
}

static bool find_buffer(const Job *job, const json_t *name, int *index, Error *error) {
    for (*index = 0; json_is_string(name) && *index < job->buffer_count; ++*index)
        if (text_is(job->buffers[*index].array.name, json_string_value(name)))
            return true;
    return MALFORMED(error, "it names a buffer that it does not declare");
}

static bool read_argument(const Job *job, const json_t *json, Argument *argument, Error *error) {
    int buffer = 0;
    if (json_is_true(json_object_get(json, "round"))) {
        *argument = (Argument){.kind = ARGUMENT_INTEGER, .integer = 1, .real = 1, .is_round = true};
        return true;
    }
    if (json_is_object(json))
        return find_buffer(job, json_object_get(json, "tensor_map"), &buffer, error) &&
               argument_of_tensor(job, buffer, json, argument, error);
    if (!json_is_number(json) && !find_buffer(job, json, &buffer, error))
        return false;
    *argument = (Argument){.kind = json_is_integer(json) ? ARGUMENT_INTEGER
                                   : json_is_real(json)  ? ARGUMENT_REAL
                                                         : ARGUMENT_BUFFER,
                           .integer = json_is_integer(json) ? json_integer_value(json) : buffer,
                           .real = json_number_value(json)};
    return true;
}

static int kernel_number(Job *job, const char *name) {
    for (int i = 0; i < job->source.kernel_count; i++)
        if (text_is(job->source.kernels[i], name))
            return i;
    *ARENA_PUSH(&job->arena, job->source.kernels, job->source.kernel_count) = name;
    return job->source.kernel_count - 1;
}

static bool read_launch(Job *job, json_t *json, JobStep *step, Error *error) {
    const json_t *arguments = json_object_get(json, "args");
    json_int_t shared = json_integer_value(json_object_get(json, "shared"));
    if (!json_to_shape(json_object_get(json, "grid"), &step->launch.grid) ||
        !json_to_shape(json_object_get(json, "block"), &step->launch.block) || shared < 0 ||
        json_array_size(arguments) > MOST_ARGUMENTS || !json_text_at(json, "kernel")[0])
        return MALFORMED(error, "a launch needs kernel, grid, block and args");
    step->kernel = kernel_number(job, json_text_at(json, "kernel"));
    step->launch.shared = (uint64_t)shared;
    step->has_large_shared = json_is_true(json_object_get(json, "large_shared"));
    step->launch.cooperative = json_is_true(json_object_get(json, "cooperative"));
    step->is_setup = json_is_true(json_object_get(json, "setup"));
    step->argument_count = (int)json_array_size(arguments);
    step->arguments = ARENA_NEW(&job->arena, Argument, step->argument_count);
    step->launch.arguments = ARENA_NEW(&job->arena, void *, step->argument_count);
    for (int i = 0; i < step->argument_count; i++) {
        step->launch.arguments[i] = &step->arguments[i].bits;
        if (!read_argument(job, json_array_get(arguments, (size_t)i), &step->arguments[i], error))
            return false;
    }
    return true;
}

static bool read_test(const Job *job, const json_t *json, JobStep *step, Error *error) {
    const json_t *swap = json_object_get(json, "swap");
    step->kind = STEP_HOST_TEST;
    step->round = 1;
    step->count = (uint64_t)json_integer_value(json_object_get(json, "at_most"));
    if (step - job->steps < 2 || step[-2].kind != STEP_ZERO || step[-1].kind != STEP_LAUNCH)
        return MALFORMED(error, "a test must follow a zero and a launch");
    if (!find_buffer(job, json_object_get(json, "from"), &step->from, error))
        return false;
    for (size_t i = 0; swap && i < 2; i++)
        if (!find_buffer(job, json_array_get(swap, i), &step->swap[i], error))
            return false;
    const Array *flag = &job->buffers[step->from].array, *a = &job->buffers[step->swap[0]].array,
                *b = &job->buffers[step->swap[1]].array;
    if (array_count(flag) != 1)
        return FAIL(error, ERROR_INPUT, "the flag %s must have one element", flag->name);
    if (a->type != b->type || a->pitch != b->pitch || !array_has_shape(a, b->rows, b->columns))
        return FAIL(error, ERROR_INPUT, "%s and %s must have one type and shape to trade names", a->name, b->name);
    return (step->count >= 1 && step->count <= MOST_JOB_STEPS) ||
           FAIL(error, ERROR_INPUT, "\"at_most\" must be from 1 to %d", MOST_JOB_STEPS);
}

static bool read_step(Job *job, json_t *json, JobStep *step, Error *error) {
    step->line = json_int_at(json, "line");
    if (json_object_get(json, "zero")) {
        step->kind = STEP_ZERO;
        return find_buffer(job, json_object_get(json, "zero"), &step->to, error);
    }
    if (json_object_get(json, "copy")) {
        step->kind = STEP_COPY;
        step->variable.name = json_text_at(json, "variable");
        return find_buffer(job, json_object_get(json, "copy"), &step->from, error);
    }
    const char *host = json_text_at(json, "host");
    if (text_is(host, "test"))
        return read_test(job, json, step, error);
    if (!text_is(host, "sum") && !text_is(host, "root-of-sum"))
        return read_launch(job, json, step, error);
    step->kind = STEP_HOST_SUM;
    step->takes_root = text_is(host, "root-of-sum");
    step->count = (uint64_t)json_integer_value(json_object_get(json, "count"));
    if (!find_buffer(job, json_object_get(json, "from"), &step->from, error) ||
        !find_buffer(job, json_object_get(json, "to"), &step->to, error))
        return false;
    const Array *from = &job->buffers[step->from].array;
    return (step->count >= 1 && step->count <= from->rows * from->pitch) ||
           FAIL(error, ERROR_INPUT, "the host's sum needs a count from 1 to the size of %s", from->name);
}

Problem job_problem(const Job *job, Array *inputs) {
    for (int i = 0; i < job->reference->input_count; i++)
        inputs[i] = job->buffers[job->inputs[i]].array;
    return (Problem){
        .inputs = inputs, .output = job->output < 0 ? NULL : &job->buffers[job->output].array, .numbers = job->numbers};
}

static bool read_check(Job *job, const json_t *json, Error *error) {
    const json_t *names = json_object_get(json, "inputs");
    job->reference = reference_named(json_text_at(json, "reference"));
    job->tolerance = (Tolerance){json_number_at(json, "absolute"), json_number_at(json, "relative")};
    job->output = -1;
    if (own_reference_adopt(job))
        return (job->unchecked && !json_object_get(json, "output")) ||
               find_buffer(job, json_object_get(json, "output"), &job->output, error);
    if (!job->reference || json_array_size(names) != (size_t)job->reference->input_count)
        return MALFORMED(error, "the check needs a known reference and its inputs");
    for (int i = 0; i < job->reference->input_count; i++) {
        if (!find_buffer(job, json_array_get(names, (size_t)i), &job->inputs[i], error))
            return false;
        if (!job->buffers[job->inputs[i]].is_input)
            return MALFORMED(error, "the check's inputs need a fill");
    }
    const json_t *numbers = json_object_get(json, "numbers");
    if (json_array_size(numbers) != (size_t)job->reference->number_count)
        return MALFORMED(error, "the reference takes %d numbers", job->reference->number_count);
    for (int i = 0; i < job->reference->number_count; i++)
        job->numbers[i] = json_integer_value(json_array_get(numbers, (size_t)i));
    if (!job->reference->without_output && !find_buffer(job, json_object_get(json, "output"), &job->output, error))
        return false;
    Array inputs[MOST_REFERENCE_INPUTS];
    Problem problem = job_problem(job, inputs);
    return reference_fits(job->reference, &problem, error);
}

void job_begin(json_t *message, Job *job) {
    const json_t *source = json_object_get(message, "source");
    *job = (Job){.message = json_incref(message), .timeout = fmax(json_number_at(message, "timeout"), 0)};
    job->timeout_kind = text_is(json_text_at(message, "timeout_by"), "grader")    ? LIMIT_OF_GRADER
                        : text_is(json_text_at(message, "timeout_by"), "default") ? LIMIT_BY_DEFAULT
                                                                                  : LIMIT_OF_OPTION;
    job->lock_step = json_is_true(json_object_get(message, "lock_step"));
    job->graded = json_is_true(json_object_get(message, "graded"));
    job->bare = json_is_true(json_object_get(message, "bare"));
    job->unchecked = json_is_true(json_object_get(json_object_get(message, "check"), "unchecked"));
    job->lesson = json_text_at(message, "lesson");
    job->source.name = json_text_at(source, "name");
    job->source.text = json_text_at(source, "text");
    job->source.private_folder =
        json_is_true(json_object_get(source, "private")) ? getenv(PRIVATE_FOLDER_VARIABLE) : NULL;
    job->source.sandbox = sandbox_mode_named(json_text_at(source, "sandbox"));
    job->source.compiler = text_is(json_text_at(source, "compiler"), "nvcc") ? COMPILER_NVCC : COMPILER_NVRTC;
}

bool job_read(json_t *message, Job *job, Error *error) {
    const json_t *buffers = json_object_get(message, "buffers"), *steps = json_object_get(message, "steps");
    job_begin(message, job);
    if (json_array_size(buffers) > MOST_JOB_BUFFERS || json_array_size(steps) > MOST_JOB_STEPS ||
        !json_array_size(steps))
        return MALFORMED(error, "it needs 1 to %d steps, and at most %d buffers", MOST_JOB_STEPS, MOST_JOB_BUFFERS);
    for (size_t i = 0; i < json_array_size(buffers); i++)
        if (!read_buffer(job, json_array_get(buffers, i), ARENA_PUSH(&job->arena, job->buffers, job->buffer_count),
                         error))
            return false;
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (!read_step(job, json_array_get(steps, i), ARENA_PUSH(&job->arena, job->steps, job->step_count), error))
            return job_blame(job, job->steps[i].line, error);
    for (const JobStep *step = job->steps; step < job->steps + job->step_count; step++)
        if (step->is_setup && (step + 1 == job->steps + job->step_count || (step > job->steps && !step[-1].is_setup))) {
            error_fill(error, ERROR_INPUT, NULL, NULL, 0,
                       "launches with \"setup\" come first, and another step must follow them");
            return job_blame(job, step->line, error);
        }
    const json_t *check = json_object_get(message, "check");
    return read_check(job, check, error) || job_blame(job, json_int_at(check, "line"), error);
}

void job_free(Job *job) {
    arena_free(&job->arena);
    json_decref(job->message);
    *job = (Job){0};
}

bool job_start_thread(pthread_t *thread, void *(*work)(void *), void *context, Error *error) {
    enum { STACK_BYTES = 64 << 20 }; // compilers and flow graphs recurse deeply
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool ok = pthread_create(thread, &attributes, work, context) == 0;
    pthread_attr_destroy(&attributes);
    return ok || FAIL(error, ERROR_UNAVAILABLE, "cannot start a thread");
}

json_t *job_without_question(const Job *job) {
    json_t *request = json_copy(job->message);
    json_object_del(request, "picture");
    json_object_del(request, "id");
    return request;
}

PtxType job_element_type_at(const JobBuffer *buffers, int count, uint64_t address) {
    static const PtxType reals[] = {
        [ELEMENT_f32] = PTX_f32, [ELEMENT_f64] = PTX_f64, [ELEMENT_f16] = PTX_f16, [ELEMENT_bf16] = PTX_bf16};
    for (const JobBuffer *buffer = buffers; buffer < buffers + count; buffer++)
        if (buffer->on_device.address == address)
            return element_is_real(buffer->array.type) ? reals[buffer->array.type] : PTX_s32;
    return PTX_none;
}
