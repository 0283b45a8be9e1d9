#include "tests/support/rig.h"

#include "base/file.h"
#include "context/device.h"
#include "gpu/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_SOURCE = 1 << 20 };

static void require(bool ok, const Error *error, const char *details) {
    if (ok)
        return;
    fprintf(stderr, "%s\n%s", english(error_line(error).text), details);
    exit(EXIT_FAILURE);
}

void rig_open_simulator(Rig *rig) {
    *rig = (Rig){.device_stdout = -1};
    DeviceFacts facts;
    Error error;
    require(profile_load("h100", &facts, &error), &error, "");
    sim_device_open(&facts, &rig->device);
    require(rig->device.ops->attach(rig->device.state, &rig->control, &error), &error, "");
}

// Makes `file` this process's stdout, and yields the one before.
static int swap_stdout(int file) {
    fflush(stdout);
    int before = dup(STDOUT_FILENO);
    dup2(file, STDOUT_FILENO);
    close(file);
    return before;
}

void rig_open(Rig *rig) {
    const char *backend = getenv("CUDALAB_TEST_BACKEND");
    if (!backend || !text_is(backend, "gpu")) {
        rig_open_simulator(rig);
        return;
    }
    *rig = (Rig){0};
    Error error;
    require(gpu_device_open(0, &rig->device, &error), &error, "");
    fflush(stdout);
    int own_stdout = dup(STDOUT_FILENO);
    require(rig->device.ops->attach(rig->device.state, &rig->control, &error), &error, "");
    rig->device_stdout = swap_stdout(own_stdout);
}

static bool on_gpu(const Rig *rig) {
    return text_is(rig->device.ops->backend, "gpu");
}

static void unload(Rig *rig) {
    if (rig->module)
        rig->device.ops->unload(rig->device.state, rig->module);
    rig->module = NULL;
}

void rig_load(Rig *rig, const char *name, const char *source) {
    const DeviceFacts *facts = &rig->device.facts;
    Source request = {.name = name, .text = source, .architecture = 10 * facts->major + facts->minor};
    Compiled compiled = {0};
    Text log = {0};
    Error error;
    bool compiles = compile_with_nvrtc(&request, &compiled, &log, &error);
    require(compiles, &error, text_string(&log));
    unload(rig);
    require(rig->device.ops->load(rig->device.state, &compiled.image, &rig->module, &error), &error, "");
    arena_free(&compiled.arena);
    text_free(&log);
}

char *rig_source(Arena *arena, const char *name) {
    Error error;
    char *source = NULL;
    const char *path = arena_format(arena, "%s/tests/fixtures/kernels/%s", path_home(), name);
    require(file_read(arena, path, LARGEST_SOURCE, &source, NULL, &error), &error, "");
    return source;
}

void rig_load_file(Rig *rig, const char *name) {
    Arena arena = {0};
    rig_load(rig, name, rig_source(&arena, name));
    arena_free(&arena);
}

void rig_close(Rig *rig) {
    unload(rig);
    rig->device.ops->close(rig->device.state);
    if (on_gpu(rig))
        close(rig->device_stdout);
    text_free(&rig->output);
}

static Shape completed(Shape shape) {
    for (int i = 0; i < 3; i++)
        shape.axis[i] = shape.axis[i] ? shape.axis[i] : 1;
    return shape;
}

static bool launch_and_listen(Rig *rig, const DeviceLaunch *request, Error *error) {
    const Device *device = &rig->device;
    int own_stdout = on_gpu(rig) ? swap_stdout(rig->device_stdout) : -1;
    bool ok = device->ops->launch(device->state, request, error) && device->ops->finish(device->state, error);
    text_free(&rig->output);
    device->ops->take_output(device->state, &rig->output);
    if (on_gpu(rig))
        rig->device_stdout = swap_stdout(own_stdout);
    return ok;
}

bool rig_try(Rig *rig, RigLaunch launch, Error *error) {
    const DeviceOps *ops = rig->device.ops;
    void *state = rig->device.state, *values[RIG_MOST_ARGUMENTS];
    DeviceBuffer buffers[RIG_MOST_ARGUMENTS] = {{0}};
    DeviceLaunch request = {
        .grid = completed(launch.grid), .block = completed(launch.block), .shared = launch.shared, .arguments = values};
    bool ok = ops->find_kernel(state, rig->module, launch.kernel, &request.kernel, error) &&
              limits_check_launch(request.grid, request.block, request.shared, &request.kernel.needs, error);
    for (int i = 0; ok && i < RIG_MOST_ARGUMENTS; i++) {
        const RigArgument *argument = &launch.arguments[i];
        buffers[i] = (DeviceBuffer){
            .name = argument->name, .size = argument->size, .element_size = (unsigned)argument->element_size};
        values[i] = argument->name ? &buffers[i].address : argument->data;
        ok = !argument->name || (ops->allocate(state, &buffers[i], error) &&
                                 ops->write(state, buffers[i].address, argument->data, argument->size, error));
    }
    ok = ok && launch_and_listen(rig, &request, error);
    for (int i = 0; i < RIG_MOST_ARGUMENTS; i++) {
        if (!buffers[i].address)
            continue;
        ok = ok && ops->check_bounds(state, &buffers[i], error) &&
             ops->read(state, launch.arguments[i].data, buffers[i].address, buffers[i].size, error);
        ops->release(state, &buffers[i]);
    }
    return ok;
}

void rig_run(Rig *rig, RigLaunch launch) {
    Error error;
    if (!rig_try(rig, launch, &error))
        fail_msg("%s: %s", launch.kernel, error_line(&error).text);
}

void rig_check(Rig *rig, const RigCase *test) {
    int count = test->blocks * test->threads, out[count];
    memset(out, 0, sizeof out);
    rig_run(rig, (RigLaunch){test->kernel, {{test->blocks}}, {{test->threads}}, test->shared, {RIG_ARRAY(out)}});
    for (int i = 0; i < count; i++)
        if (out[i] != test->expected(i))
            fail_msg("%s: out[%d] is %d (0x%x), not %d (0x%x)", test->kernel, i, out[i], out[i], test->expected(i),
                     test->expected(i));
}

int rig_run_table(const char *group, const void *rows, size_t count, size_t row_size, CMUnitTestFunction test) {
    struct CMUnitTest tests[count];
    for (size_t i = 0; i < count; i++) {
        const char *const *row = (const void *)((const char *)rows + i * row_size);
        tests[i] = (struct CMUnitTest){.name = *row, .test_func = test, .initial_state = (void *)row};
    }
    return _cmocka_run_group_tests(group, tests, count, NULL, NULL);
}
