#include "worker/replay.h"

#include "base/demangle.h"
#include "capture/describe.h"
#include "worker/execute.h"

#include <math.h>

bool replay_clears(const Replay *replay, int buffer) {
    return replay->clears_output && buffer == replay->result.output;
}

bool replay_changes(const Replay *replay, int buffer) {
    const CapturedBuffer *captured = &replay->capture.buffers[buffer];
    return replay->has_result && !replay->result.faults
               ? replay_clears(replay, buffer) || !blob_is(&replay->result.contents[buffer], &captured->contents)
               : !captured->is_const;
}

static bool is_plausible(double value) {
    return fabs(value) > 1e-12 && fabs(value) < 1e12;
}

// Most words of real numbers read as such of a usual size, and those of small integers and of addresses do not. An
// index followed by a float reads as a double too, but the low word of a double is seldom a small integer.
static ElementType guess_type(const char *folder, const Blob *blob) {
    enum { SAMPLE_WORDS = 4096, MOST_IN_TEN = 9, SMALL_INTEGER = 1 << 24 };
    union {
        uint32_t words[SAMPLE_WORDS];
        float floats[SAMPLE_WORDS];
        double doubles[SAMPLE_WORDS / 2];
    } sample = {0};
    if (blob->size % sizeof(uint32_t) ||
        !blob_read(folder, blob, 0, &sample, blob->size < sizeof sample ? blob->size : sizeof sample, &(Error){0}))
        return ELEMENT_u8;
    int words[2] = {0}, floats = 0, doubles = 0;
    for (int i = 0; i < SAMPLE_WORDS; i++) {
        words[i % 2] += sample.words[i] && sample.words[i] != POISON;
        floats += is_plausible(sample.floats[i]);
        doubles += i % 2 && is_plausible(sample.doubles[i / 2]) &&
                   (!sample.words[i - 1] || sample.words[i - 1] >= SMALL_INTEGER);
    }
    if (words[0] && 10 * floats >= MOST_IN_TEN * (words[0] + words[1]))
        return ELEMENT_f32;
    return words[1] && blob->size % sizeof(double) == 0 && 10 * doubles >= MOST_IN_TEN * words[1] ? ELEMENT_f64
                                                                                                  : ELEMENT_i32;
}

void replay_guess_types(Replay *replay) {
    for (int i = 0; i < replay->capture.buffer_count; i++) {
        CapturedBuffer *buffer = &replay->capture.buffers[i];
        bool is_known = replay->has_result && !replay->result.faults;
        if (buffer->is_typed)
            continue;
        if (buffer->fields[0])
            buffer->type = buffer->fields[0] == 'f' ? ELEMENT_f32 : ELEMENT_i32;
        else if (buffer->holds_pointers && buffer->contents.size % sizeof(uint64_t) == 0)
            buffer->type = ELEMENT_u64;
        else
            buffer->type = guess_type(replay->place.folder, is_known ? &replay->result.contents[i] : &buffer->contents);
    }
}

// The simulator's memory is the host's, so there a large input is read from its files for each job.
static bool may_keep_inputs(const Device *device, const Replay *replay) {
    uint64_t bytes = 0;
    for (int i = 0; i < replay->capture.buffer_count; i++)
        bytes += replay->capture.buffers[i].contents.size;
    return !replay->is_remaking && (!device->ops->uses_host_memory || bytes <= SMALL_CAPTURE_BYTES);
}

// Plain contents are an input like a lesson's, which the store keeps from job to job.
static JobBuffer job_buffer(const CapturedBuffer *captured, bool may_be_kept) {
    uint64_t count = captured->contents.size / element_size(captured->type);
    return (JobBuffer){
        .array = {.name = captured->name, .type = captured->type, .rows = 1, .columns = count, .pitch = count},
        .is_input = may_be_kept && !captured->contents.has_gaps && !captured->contents.is_uniform &&
                    !captured->holds_pointers && !captured->holds_poison && !captured->symbol[0],
        .captured = captured,
        .on_device = {
            .name = captured->name, .size = captured->contents.size, .element_size = element_size(captured->type)}};
}

void replay_fill_job(const Device *device, Job *job) {
    static const Reference unused = {.name = "replay"};
    Replay *replay = job->replay;
    const Capture *capture = &replay->capture;
    replay_guess_types(replay);
    job->buffers = ARENA_NEW(&job->arena, JobBuffer, capture->buffer_count);
    for (int i = 0; i < capture->buffer_count; i++)
        job->buffers[i] =
            job_buffer(&capture->buffers[i], may_keep_inputs(device, replay) && !replay_clears(replay, i));
    job->buffer_count = capture->buffer_count;
    job->reference = &unused;
    job->output = -1;
    job->source.kernels = ARENA_NEW(&job->arena, const char *, 1);
    job->source.kernels[0] = demangle(&job->arena, capture->symbol);
    job->source.kernel_count = job->step_count = 1;
    job->steps = ARENA_NEW(&job->arena, JobStep, 1);
    job->steps->launch = (DeviceLaunch){.grid = capture->grid,
                                        .block = capture->block,
                                        .shared = capture->shared,
                                        .cooperative = capture->is_cooperative,
                                        .arguments = ARENA_NEW(&job->arena, void *, capture->argument_count)};
    for (int i = 0; i < capture->argument_count; i++)
        job->steps->launch.arguments[i] = replay->arguments + capture_argument_start(capture, i);
}

static bool load_image(const Device *device, Job *job, Image *image, Error *error) {
    const Replay *replay = job->replay;
    char *code = NULL;
    *image = (Image){.cubin_size = replay->capture.machine_code.size, .registers = replay->capture.registers};
    if (job->debug_image) {
        *image = *job->debug_image;
        return true;
    }
    if (device->ops->clock)
        return blob_load(&job->arena, replay->place.folder, &replay->capture.machine_code, &code, error) &&
               (image->cubin = code);
    return capture_load_ptx(&job->arena, replay->place.folder, &replay->capture, &image->linked, &image->linked_count,
                            error) &&
           (image->linked_count || FAIL(error, ERROR_UNAVAILABLE, "the program holds no PTX of this kernel"));
}

bool replay_load(const Device *device, Job *job, void **module, Error *error) {
    const Capture *capture = &job->replay->capture;
    DeviceLaunch *launch = &job->steps->launch;
    Image image;
    if (!load_image(device, job, &image, error) || !device->ops->load(device->state, &image, module, error) ||
        !device->ops->find_kernel(device->state, *module, capture->symbol, &launch->kernel, error))
        return false;
    for (JobBuffer *buffer = job->buffers; buffer < job->buffers + job->buffer_count; buffer++) {
        DeviceBuffer variable = {0};
        if (!buffer->captured->symbol[0])
            continue;
        if (!device->ops->find_variable(device->state, *module, buffer->captured->symbol, &variable, error))
            return false;
        if (variable.size < buffer->on_device.size)
            return FAIL(error, ERROR_UNAVAILABLE, "the variable %s is smaller than its capture", buffer->array.name);
        buffer->on_device.address = variable.address;
        buffer->on_device.unguarded = buffer->is_resident = true;
    }
    // A program that takes more than the usual limit has asked for it.
    if (launch->kernel.needs.static_shared + capture->shared > MOST_SHARED_BYTES)
        launch->kernel.needs.max_shared = shared_most(&device->facts);
    return launch_check(&device->facts, launch, error);
}

void replay_execute(const Device *device, Store *store, Job *job, Control *control, Outcome *outcome) {
    Replay *replay = job->replay;
    execute(device, store, job, control, outcome);
    if (replay->has_other_inputs && replay->is_checked)
        remake_release(&store->remake); // so that the next job tries again
    if (!outcome->failed || outcome->error.kind != ERROR_RUN || !replay->is_own_launch)
        return;
    if (replay->has_other_inputs) {
        findings_free(&outcome->findings);
        (void)FAIL(&outcome->error, ERROR_UNAVAILABLE,
                   "the launch fails here, where its inputs are not the program's: %s",
                   error_line(&outcome->error).text);
        return;
    }
    if (replay->is_checked && !replay->has_result) {
        replay->has_result = replay->result.faults = true;
        capture_result_write(replay->place, replay->capture.number, &replay->result, &(Error){0});
    }
    if (!replay->capture.uses_hidden_state)
        return;
    findings_free(&outcome->findings);
    (void)FAIL(
        &outcome->error, ERROR_UNAVAILABLE,
        "the launch fails without its program. It may use memory from a kernel's malloc, or pointers to functions, "
        "which are not captured");
}
