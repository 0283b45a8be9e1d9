// Textures on the simulated context: their values, their faults, and what the analysis sees of them.
#include "base/file.h"
#include "context/context.h"
#include "sim/sampler.h"
#include "tests/support/rig.h"

#include <stdlib.h>

enum { WIDTH = 32, ROWS = 2, LINE = 7 };

// Each thread has its number in %r1, a coordinate of that plus `x` in %f1 and %r2, and stores %r3.
#define KERNEL(instruction)                                                                                            \
    ".version 7.0\n.target sm_75\n.address_size 64\n.file 1 \"k.cu\"\n"                                                \
    ".visible .entry k(.param .u64 object, .param .u64 out, .param .u32 x) {\n"                                        \
    ".reg .b32 %r<8>;\n.reg .f32 %f<3>;\n.reg .b64 %rd<4>;\n"                                                          \
    "ld.param.u64 %rd1, [object];\nld.param.u64 %rd2, [out];\nld.param.u32 %r2, [x];\nmov.u32 %r1, %tid.x;\n"          \
    "mov.u32 %r3, 0;\nmov.f32 %f2, 0f3f800000;\nadd.s32 %r7, %r1, %r2;\ncvt.rn.f32.s32 %f1, %r7;\n"                    \
    "mad.lo.s32 %r2, %r1, 4, %r2;\n.loc 1 7 0\n" instruction ";\n.loc 1 8 0\n"                                         \
    "mad.wide.u32 %rd3, %r1, 4, %rd2;\nst.global.u32 [%rd3], %r3;\nret;\n}\n"

static const char fetch[] = KERNEL("tex.1d.v4.u32.s32 {%r3, %r4, %r5, %r6}, [%rd1, {%r7}]"),
                  sample[] = KERNEL("tex.2d.v4.u32.f32 {%r3, %r4, %r5, %r6}, [%rd1, {%f1, %f2}]"),
                  shifted[] = KERNEL("tex.2d.v4.u32.f32 {%r3, %r4, %r5, %r6}, [%rd1, {%f1, %f2}], {-2, -1}"),
                  load[] = KERNEL("suld.b.2d.b32.trap {%r3}, [%rd1, {%r2, 1}]"),
                  store[] = KERNEL("sust.b.2d.b32.trap [%rd1, {%r2, 1}], {%r1}"),
                  height[] = KERNEL("txq.height.b32 %r3, [%rd1]");

static const ChannelDescriptor floats = {{32}, CHANNEL_FLOAT};

typedef struct {
    Context *context;
    void *array, *out;
    json_t *finding, *launch; // the last of each
    float results[WIDTH];
} Program;

static void record(void *data, const char *kind, json_t *details) {
    Program *program = data;
    json_t **kept = text_is(kind, "finding") ? &program->finding : text_is(kind, "launch") ? &program->launch : NULL;
    json_decref(kept ? *kept : details);
    if (kept)
        *kept = details;
}

static void refused(void *data, Status status, json_t *details) {
    (void)data, (void)status;
    json_decref(details);
}

static int call_site(void *data, void *const *pointer) {
    (void)data, (void)pointer;
    return 0;
}

static int begin(void **state) {
    Program *program = *state = must(calloc(1, sizeof *program));
    DeviceFacts facts;
    assert_true(profile_load("h100", &facts, &(Error){0}));
    ContextOwner owner = {.record = record, .refused = refused, .call_site = call_site, .data = program};
    program->context = context_open(&facts, (ContextOptions){.analyses = true}, owner);
    return array_create(program->context, &program->array, &floats, (Extent){WIDTH, ROWS, 0}, 0) ||
           context_allocate(program->context, &program->out, sizeof program->results, FROM_MALLOC, 0);
}

static int end(void **state) {
    Program *program = *state;
    context_close(program->context);
    json_decref(program->finding);
    json_decref(program->launch);
    free(program);
    return 0;
}

static void fill(Program *program) {
    float values[WIDTH * ROWS];
    for (int i = 0; i < WIDTH * ROWS; i++)
        values[i] = (float)i;
    Move move = move_of_rows(program->array, sizeof values, values, sizeof values, sizeof values, 1);
    assert_int_equal(stream_copy(&program->context->default_stream, move, HOST_TO_DEVICE, false), SUCCESS);
}

static uint64_t object_of(Program *program, const TextureSettings *settings) {
    uint64_t handle = 0;
    TextureResource resource = {.kind = RESOURCE_ARRAY, .memory = program->array};
    assert_int_equal(texture_create(program->context, &handle, &resource, settings), SUCCESS);
    return handle;
}

static uint64_t texture_of(Program *program, unsigned filter_mode) {
    return object_of(program, &(TextureSettings){.filter_mode = filter_mode});
}

static Status run(Program *program, const char *ptx, uint64_t object, int x) {
    Stream *stream = &program->context->default_stream;
    Module *module = module_new(program->context, NULL);
    Kernel *kernel = NULL;
    size_t size = sizeof program->results;
    module_add_ptx(module, ptx, strlen(ptx));
    assert_true(module_kernel(module, "k", &kernel, &(Error){0}));
    assert_int_equal(stream_launch(stream, kernel, (Shape){{1, 1, 1}}, (Shape){{WIDTH, 1, 1}}, 0,
                                   (void *[]){&object, (void *)&program->out, &x}),
                     SUCCESS);
    return stream_copy(stream, move_of_rows(program->results, size, program->out, size, size, 1), DEVICE_TO_HOST,
                       false);
}

static void assert_found(const Program *program, const char *id, const char *words) {
    Arena arena = {0};
    assert_string_equal(json_text_at(program->finding, "id"), id);
    assert_int_equal(json_number_at(program->finding, "line"), LINE);
    const char *message = message_english(&arena, json_text_at(program->finding, "message"));
    if (!strstr(message, words))
        fail_msg("%s", message);
    arena_free(&arena);
}

static int counted(const Program *program, const char *counter) {
    return (int)json_number_at(json_object_get(program->launch, "counters"), counter);
}

static void a_lookup_is_one_request_with_the_sectors_of_all_its_texels(void **state) {
    Program *program = *state;
    fill(program);
    assert_int_equal(run(program, sample, texture_of(program, 0), 0), SUCCESS);
    assert_true(program->results[5] == WIDTH + 5);
    assert_int_equal(counted(program, "global_load_sectors"), 4);
    assert_int_equal(run(program, sample, texture_of(program, 1), 0), SUCCESS);
    assert_true(program->results[5] == 20.5F);
    assert_int_equal(counted(program, "global_load_requests"), 1);
    assert_int_equal(counted(program, "global_load_sectors"), 16);
    assert_null(program->finding);
}

static void offsets_and_queries_are_understood(void **state) {
    Program *program = *state;
    uint32_t rows = 0;
    fill(program);
    assert_int_equal(run(program, shifted, texture_of(program, 0), 0), SUCCESS);
    assert_true(program->results[1] == 0 && program->results[5] == 3);
    assert_int_equal(run(program, height, texture_of(program, 0), 0), SUCCESS);
    memcpy(&rows, program->results, sizeof rows);
    assert_int_equal(rows, ROWS);
}

static void texels_count_as_written_once_a_surface_has_stored_them(void **state) {
    Program *program = *state;
    assert_int_equal(run(program, store, object_of(program, NULL), 0), SUCCESS);
    assert_int_equal(run(program, sample, texture_of(program, 0), 0), SUCCESS);
    assert_null(program->finding);
    assert_int_equal(run(program, shifted, texture_of(program, 0), 0), SUCCESS);
    assert_found(program, "uninitialized-global", "nothing has written");
}

static void a_handle_that_was_never_made_is_a_fault(void **state) {
    assert_int_equal(run(*state, sample, 0, 0), ILLEGAL_ADDRESS);
    assert_found(*state, "invalid-address", "no such object");
}

static void a_texture_is_no_surface(void **state) {
    assert_int_equal(run(*state, load, texture_of(*state, 0), 0), ILLEGAL_ADDRESS);
    assert_found(*state, "invalid-address", "a texture object as a surface");
}

static void a_destroyed_texture_is_a_fault(void **state) {
    Program *program = *state;
    uint64_t texture = texture_of(program, 0);
    assert_int_equal(texture_destroy(program->context, texture, false), SUCCESS);
    assert_int_equal(run(program, height, texture, 0), ILLEGAL_ADDRESS);
    assert_found(program, "use-after-free", "has been destroyed");
}

static void a_texture_may_not_outlive_its_array(void **state) {
    Program *program = *state;
    uint64_t texture = texture_of(program, 1);
    assert_int_equal(array_destroy(program->context, program->array), SUCCESS);
    assert_int_equal(array_destroy(program->context, program->array), INVALID_HANDLE);
    assert_int_equal(run(program, sample, texture, 0), ILLEGAL_ADDRESS);
    assert_found(program, "use-after-free", "has been freed");
}

static void a_texture_that_is_larger_than_its_memory_faults_where_it_is_read(void **state) {
    Program *program = *state;
    uint64_t texture = 0;
    TextureResource resource = {RESOURCE_LINEAR, program->array, floats, 4096, 0, 0};
    fill(program);
    assert_int_equal(texture_create(program->context, &texture, &resource, &(TextureSettings){0}), SUCCESS);
    assert_int_equal(run(program, fetch, texture, WIDTH), SUCCESS);
    assert_int_equal(run(program, fetch, texture, WIDTH + 1), ILLEGAL_ADDRESS);
    assert_found(program, "out-of-bounds-read", "past its end");
}

// The codes of these two are an H100's.
static void a_store_outside_a_surface_is_a_fault(void **state) {
    assert_int_equal(run(*state, store, object_of(*state, NULL), 4), ILLEGAL_ADDRESS);
    assert_found(*state, "out-of-bounds-write", "thread 31 of block 0 writes a surface at x = 128, y = 1");
}

static void a_column_in_place_of_bytes_is_misaligned(void **state) {
    assert_int_equal(run(*state, load, object_of(*state, NULL), 1), MISALIGNED_ADDRESS);
    assert_found(*state, "misaligned-access", "x counts bytes");
}

// So are these.
static void impossible_arrays_and_textures_are_refused(void **state) {
    Program *program = *state;
    Context *context = program->context;
    void *array = NULL;
    uint64_t handle = 0;
    ChannelDescriptor three = {{32, 32, 32}, CHANNEL_FLOAT}, integers = {{32}, CHANNEL_SIGNED};
    assert_int_equal(array_create(context, &array, &three, (Extent){4, 4, 0}, 0), INVALID_CHANNELS);
    assert_int_equal(array_create(context, &array, &floats, (Extent){4, 0, 4}, 0), INVALID_VALUE);
    assert_int_equal(array_create(context, &array, &floats, (Extent){4, 4, 5}, ARRAY_CUBEMAP), INVALID_VALUE);
    assert_int_equal(array_create(context, &array, &floats, (Extent){131073, 0, 0}, 0), INVALID_VALUE);
    assert_int_equal(array_side(context, program->array, 0, 1, 0, (Extent){4, ROWS, 1}, &(Side){0}), INVALID_VALUE);
    TextureResource line = {RESOURCE_LINEAR, program->out, integers, 16, 0, 0};
    assert_int_equal(texture_create(context, &handle, &line, &(TextureSettings){.filter_mode = 1}), INVALID_FILTER);
    assert_int_equal(texture_create(context, &handle, &line, &(TextureSettings){.read_mode = 1}), INVALID_READ_MODE);
    assert_int_equal(texture_create(context, &handle, &line, NULL), INVALID_VALUE);
    line.memory = (char *)line.memory + 32;
    assert_int_equal(texture_create(context, &handle, &line, &(TextureSettings){0}), INVALID_VALUE);
}

// A case in the recording is these numbers, its texels' channels, and for each lookup 3 coordinates and 4 results. All
// are bits in hexadecimal. A lookup of 1 to 3 has that many dimensions.
enum { LOOKUP_CUBE = 4, LOOKUP_GATHER = 5, LOOKUP_LAYERED = 7 };
typedef struct {
    uint32_t lookup, size[3], bits, kind, channels, mode, filters, normalized, value_count, lookup_count;
} RecordedCase;

static void read_words(char **text, void *words, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word = (uint32_t)strtoul(*text, text, 16);
        memcpy((char *)words + at, &word, size - at < sizeof word ? size - at : sizeof word);
    }
}

static const Texture *recorded_texture(Context *context, const RecordedCase *test) {
    int bits = (int)test->bits;
    ChannelDescriptor channels = {{bits, bits, bits, bits}, (int)test->kind};
    TextureResource resource = {.kind = RESOURCE_ARRAY};
    TextureSettings settings = {.modes = {test->mode, test->mode, test->mode},
                                .filter_mode = test->filters,
                                .read_mode = test->kind != CHANNEL_FLOAT,
                                .border = {0.3F, -0.7F, 5.1F, 0.123456F},
                                .normalized_coordinates = (int)test->normalized};
    unsigned flags = test->lookup == LOOKUP_CUBE ? ARRAY_CUBEMAP : test->lookup == LOOKUP_LAYERED ? ARRAY_LAYERED : 0;
    uint64_t handle = 0;
    assert_int_equal(array_create(context, &resource.memory, &channels,
                                  (Extent){test->size[0], test->size[1], test->size[2]}, flags),
                     SUCCESS);
    assert_int_equal(texture_create(context, &handle, &resource, &settings), SUCCESS);
    return texture_find(&context->sim.textures, handle);
}

static void check_lookup(char **text, const RecordedCase *test, const Texture *texture, const uint8_t *texels) {
    static const int gathered[] = {2, 3, 1, 0};
    Lookup lookup = {.gathers = test->lookup == LOOKUP_GATHER};
    uint32_t wanted[TEXEL_CHANNELS];
    Taps taps;
    read_words(text, lookup.coordinates, sizeof lookup.coordinates);
    read_words(text, wanted, sizeof wanted);
    lookup.coordinates[1] = test->lookup == 1 ? 0 : lookup.coordinates[1];
    lookup.layer = test->lookup == LOOKUP_LAYERED ? (uint32_t)(int)lookup.coordinates[2] : 0;
    if (test->lookup == LOOKUP_CUBE)
        sampler_aim_at_cube(texture, &lookup);
    sampler_taps(texture, &lookup, &taps);
    for (uint32_t i = 0; i < TEXEL_CHANNELS; i++)
        assert_int_equal(lookup.gathers ? sampler_texel(texture, texels, taps.offset[gathered[i]], 1)
                                        : sampler_filter(texture, texels, &taps, i),
                         wanted[i]);
}

// Recorded on an H100 with CUDA 13.0: every format and mode, with infinities, subnormal numbers and texels' edges.
static void lookups_give_the_bits_that_an_h100_gave(void **state) {
    Context *context = ((Program *)*state)->context;
    Arena arena = {0};
    char *text = NULL;
    int count = 0;
    const char *path = arena_format(&arena, "%s/tests/fixtures/recorded/texture_lookups.txt", path_home());
    assert_true(file_read(&arena, path, 1 << 20, &text, NULL, &(Error){0}));
    for (RecordedCase test; read_words(&text, &test, sizeof test), test.lookup; count++) {
        const Texture *texture = recorded_texture(context, &test);
        uint8_t *texels = memory_host(&context->sim.memory, texture->grid.address, 1);
        for (size_t i = 0; i < test.value_count; i++)
            read_words(&text, texels + i * test.bits / 8, test.bits / 8);
        for (uint32_t i = 0; i < test.lookup_count; i++)
            check_lookup(&text, &test, texture, texels);
    }
    assert_true(count > 100);
    arena_free(&arena);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, begin, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(lookups_give_the_bits_that_an_h100_gave),
        TEST(a_lookup_is_one_request_with_the_sectors_of_all_its_texels),
        TEST(offsets_and_queries_are_understood),
        TEST(texels_count_as_written_once_a_surface_has_stored_them),
        TEST(a_handle_that_was_never_made_is_a_fault),
        TEST(a_texture_is_no_surface),
        TEST(a_destroyed_texture_is_a_fault),
        TEST(a_texture_may_not_outlive_its_array),
        TEST(a_texture_that_is_larger_than_its_memory_faults_where_it_is_read),
        TEST(a_store_outside_a_surface_is_a_fault),
        TEST(a_column_in_place_of_bytes_is_misaligned),
        TEST(impossible_arrays_and_textures_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
