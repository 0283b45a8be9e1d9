// printf on the device.
#include "tests/support/rig.h"

typedef struct {
    const char *name, *statement, *printed;
} Print;

// What the host's printf makes of the same arguments.
static const Print prints[] = {
    {"plain", "printf(\"100%% plain\\n\")", "100% plain\n"},
    {"integers", "printf(\"%d %i %u %x %X %o\\n\", -5, 6, -1, 255, 255, 8)", "-5 6 4294967295 ff FF 10\n"},
    {"wide", "printf(\"%d %lld %d %lu %llx\\n\", 1, -5000000000LL, 2, 6000000000UL, 1ULL << 40)",
     "1 -5000000000 2 6000000000 10000000000\n"},
    {"narrow", "printf(\"%hd %c%c\\n\", (short)-3, 'o', 'k')", "-3 ok\n"},
    {"reals", "printf(\"%f %d %.2f %e %g\\n\", 1.5f, 7, -0.125, 12345.678, 1e-7)",
     "1.500000 7 -0.12 1.234568e+04 1e-07\n"},
    {"fields", "printf(\"[%5d][%-5d][%05d][%+d][%#x][%8.3f]\\n\", 1, 2, 3, 4, 255, 2.5)",
     "[    1][2    ][00003][+4][0xff][   2.500]\n"},
    {"strings", "printf(\"%s [%6s] [%.2s]\\n\", \"one\", \"two\", \"three\")", "one [   two] [th]\n"},
    {"result", "printf(\"%d\\n\", printf(\"%d %d \", 7, 8))", "7 8 2\n"},
};

static const char lanes_source[] = "extern \"C\" __global__ void lanes() {\n"
                                   "    if (threadIdx.x % 2) printf(\"<%d.%d>\\n\", blockIdx.x, threadIdx.x);\n"
                                   "}\n";

static Rig rig;

static void check(void **state) {
    const Print *print = *state;
    rig_run(&rig, (RigLaunch){.kernel = print->name});
    assert_string_equal(text_string(&rig.output), print->printed);
}

static void every_active_lane_prints_once(void **state) {
    (void)state;
    rig_run(&rig, (RigLaunch){"lanes", .grid = {{3}}, .block = {{40}}});
    Text line = {0};
    size_t length = 0;
    for (int i = 1; i < 3 * 40; i += 2) {
        text_format(&line, "<%d.%d>\n", i / 40, i % 40);
        assert_non_null(strstr(text_string(&rig.output), line.data));
        length += line.length;
        text_free(&line);
    }
    assert_int_equal(rig.output.length, length);
}

int main(void) {
    const struct CMUnitTest threads[] = {cmocka_unit_test(every_active_lane_prints_once)};
    Text source = {0};
    text_add(&source, lanes_source);
    for (size_t i = 0; i < COUNT_OF(prints); i++)
        text_format(&source, "extern \"C\" __global__ void %s() { %s; }\n", prints[i].name, prints[i].statement);
    rig_open(&rig);
    rig_load(&rig, "printf.cu", source.data);
    text_free(&source);
    int failed = RIG_RUN_TABLE(prints, check) + cmocka_run_group_tests(threads, NULL, NULL);
    rig_close(&rig);
    return failed != 0;
}
