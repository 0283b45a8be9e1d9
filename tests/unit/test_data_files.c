// PGM, PPM and .npy files as they are saved, and damaged.
#include "checks/array.h"
#include "tests/support/rig.h"
#include "tests/support/shell.h"

typedef struct {
    const char *name, *bytes;
    size_t size;
    const char *read; // rows, columns and values; or a part of the error
} Sample;

#define BYTES(literal) literal, sizeof(literal) - 1
#define NPY(type, fortran, shape, values)                                                                              \
    BYTES("\x93NUMPY\1\0\x37\0{'descr':'" type "', 'fortran_order':" fortran ", 'shape':" shape "}\n" values)

static const Sample samples[] = {
    {"plain", BYTES("P2 2 2 4 0 1 2 4"), "2x2: 0 0.25 0.5 1"},
    {"from an editor", BYTES("\ufeffP2\r\n# by hand\r\n2 2\r\n4\r\n0 1\r\n\r\n2\t4 # white\r\n"), "2x2: 0 0.25 0.5 1"},
    {"binary", BYTES("P5\n# GIMP\n2 2\n4\n\0\1\2\4"), "2x2: 0 0.25 0.5 1"},
    {"a header from Windows", BYTES("P5\r\n2 2\r\n4\r\n\0\1\2\4"), "2x2: 0 0.25 0.5 1"},
    {"pixels that look like blanks", BYTES("P5 2 1 40\n\n "), "1x2: 0.25 0.8"},
    {"16 bits", BYTES("P5 2 1 1024\n\1\0\4\0"), "1x2: 0.25 1"},
    {"colour", BYTES("P6 1 1 4\n\1\2\4"), "1x3: 0.25 0.5 1"},
    {"empty", BYTES(""), "this is no PGM"},
    {"PNG", BYTES("\x89PNG\r\n"), "this is no PGM"},
    {"no pixels", BYTES("P5 0 2 255\n"), "needs a width"},
    {"cut short", BYTES("P5 2 2 255\nabc"), "cut short"},
    {"huge", BYTES("P6 99999999999999999999 4294967295 255\nabc"), "cut short"},
    {"too long", BYTES("P2 1 1 4 1 2"), "more than the pixels"},
    {"too bright", BYTES("P2 1 1 4 5"), "a pixel is 5"},
    {"negative", BYTES("P2 1 1 4 -1"), "not a whole number"},
    {"floats", NPY("<f4", "False", "(2,  )", "\0\0\xc0\x3f\0\0\0\xc0"), "1x2: 1.5 -2"},
    {"big-endian", NPY(">i2", "False", "(2, 1)", "\1\0\xff\xfe"), "2x1: 256 -2"},
    {"halves", NPY("<f2", "False", "()    ", "\0\x3e"), "1x1: 1.5"},
    {"Fortran's order", NPY("|u1", "True ", "(2, 3)", "\1\4\2\5\3\6"), "2x3: 1 2 3 4 5 6"},
    {"complex", NPY("<c8", "False", "(1,  )", "12345678"), "integers or real numbers"},
    {"too large for a double", NPY("<u8", "False", "(1,  )", "12345678"), "2^53"},
    {"no elements", NPY("<f4", "False", "(0, 3)", ""), "at least one element"},
    {"too few elements", NPY("<f4", "False", "(9, 9)", "1234"), "cut short"},
};

static void test_sample(void **state) {
    const Sample *sample = *state;
    Arena arena = {0};
    DataTable table;
    Error error;
    bool ok = data_file_read(&arena, sample->bytes, sample->size, &table, &error);
    const char *read = ok ? arena_format(&arena, "%dx%d:", (int)table.rows, (int)table.columns) : error.message;
    for (uint64_t i = 0; ok && i < table.rows * table.columns; i++)
        read = arena_format(&arena, "%s %g", read, table.values[i]);
    assert_has(read, sample->read);
    for (size_t size = 0; size < sample->size; size++) // for the sanitizers
        if (data_file_read(&arena, arena_copy(&arena, sample->bytes, size), size, &table, &error))
            assert_true(table.rows * table.columns <= size);
    arena_free(&arena);
}

static void a_picture_is_fitted_by_whole_pixels(void **state) {
    (void)state;
    DataTable table = {1, 6, 3, (double[]){0, 0.1, 0.2, 0.3, 0.4, 1}};
    uint8_t data[12];
    Array array = {.name = "in", .type = ELEMENT_u8, .rows = 1, .columns = 12, .pitch = 12, .data = data};
    assert_true(array_fill(&array, (Fill){.high = 10, .table = &table, .fit = FIT_SCALE}, &(Control){0}));
    assert_memory_equal(data, ((uint8_t[]){0, 1, 2, 0, 1, 2, 3, 4, 10, 3, 4, 10}), sizeof data);
    assert_true(array_fill(&array, (Fill){.high = 10, .table = &table, .fit = FIT_REPEAT}, &(Control){0}));
    assert_memory_equal(data, ((uint8_t[]){0, 1, 2, 3, 4, 10, 0, 1, 2, 3, 4, 10}), sizeof data);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_picture_is_fitted_by_whole_pixels)};
    return cmocka_run_group_tests(tests, NULL, NULL) + RIG_RUN_TABLE(samples, test_sample);
}
