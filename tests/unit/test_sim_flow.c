// Branches, loops, local arrays and calls: each thread must compute what the same C function computes on the host.
#include "tests/fixtures/kernels/portable.h"
#include "tests/support/rig.h"

#define X(name) {"test_" #name, 2, 77, name, 0},
static const RigCase functions[] = {PORTABLE_FUNCTIONS(X)};
#undef X

static Rig rig;

static void check(void **state) {
    rig_check(&rig, *state);
}

int main(void) {
    rig_open(&rig);
    rig_load_file(&rig, "portable.h");
    int failed = RIG_RUN_TABLE(functions, check);
    rig_close(&rig);
    return failed != 0;
}
