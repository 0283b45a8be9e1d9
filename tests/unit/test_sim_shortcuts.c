// Each function gives out[i] for the kernel of the same name in tests/fixtures/kernels/shortcuts.cu.
#include "tests/support/rig.h"

static Rig rig;

static int layouts(int i) {
    int lane = i % 32, sum = 0;
    for (int round = 0; round < 48; round++) {
        int index = round + 8 + lane % 8 * (round / 2 % 4 - 1) + lane / 8 * (round / 8 % 3 * 8);
        if (lane < 32 - round / 24 * 5)
            sum = sum % 1000 * 3 + index % 251 - 125;
    }
    return sum;
}

static int changing_windows(int i) {
    return 111 * i;
}

static int alike_in_every_block(int i) {
    int block = i / 40, thread = i % 40, growing = thread * 7 + 40;
    for (int round = 0; round < block; round++)
        growing = growing * 3 % 1009;
    return (block % 2 && thread % 3 ? -1 : thread * 7 + 40) + 1000 * growing;
}

static int alike_addresses(int i) {
    return i / 120 % 3 || i % 2 ? i : -1;
}

static int counted_then_read(int i) {
    return 16 * (-3 - 2 - 1) + (i % 64 >= 4);
}

static int counted_then_replaced(int i) {
    return (i % 2 ? 7 : 9) + i;
}

static int counted_by_all(int i) {
    return i < 256 ? 300 : 0;
}

static int indices_around_zero(int i) {
    return i % 7 || i < 640 ? i : 0;
}

static int scattered_around_zero(int i) {
    int thread = 0;
    while (thread * 77 % 1920 != i)
        thread++;
    return thread % 50 ? thread : 0;
}

#define CASE(name, blocks, threads)                                                                                    \
    { #name, blocks, threads, name, 0 }
static const RigCase kernels[] = {
    {"layouts_of_bytes", 3, 64, layouts, 0}, {"layouts_of_shorts", 3, 64, layouts, 0},
    {"layouts_of_words", 3, 64, layouts, 0}, {"layouts_of_doubles", 3, 64, layouts, 0},
    CASE(changing_windows, 1, 64),           CASE(alike_in_every_block, 70, 40),
    CASE(alike_addresses, 200, 120),         CASE(counted_then_read, 50, 64),
    CASE(counted_then_replaced, 50, 64),     CASE(counted_by_all, 300, 256),
    CASE(indices_around_zero, 30, 64),       CASE(scattered_around_zero, 30, 64),
};

static void check(void **state) {
    rig_check(&rig, *state);
}

int main(void) {
    rig_open(&rig);
    rig_load_file(&rig, "shortcuts.cu");
    int failed = RIG_RUN_TABLE(kernels, check);
    rig_close(&rig);
    return failed != 0;
}
