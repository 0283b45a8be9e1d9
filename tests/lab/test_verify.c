// `cudalab verify` on a sound pack, and on that pack corrupted in each way that it must notice.
#include "tests/support/rig.h"
#include "tests/support/shell.h"

typedef struct {
    const char *name, *change;
    int code;
    const char *words;
} Defect;

#define LESSON(script) "sed -i '" script "' doubling.yaml"

static const Defect defects[] = {
    {"sound", "true", 0, "1 passed, 0 failed"},
    {"orphan", "cp doubling.cu spare.cu", 1, "spare.cu: no lesson names this file"},
    {"does not load", LESSON("s/^  hints/  hnits/"), 2, "\"hints\""},
    {"false experiment", LESSON("s/grid: 1}/grid: 2}/"), 1, "doubling.yaml:7: plain at block=256 grid=2 n=512"},
    {"false figure", LESSON("s/== global_store_requests/== 2 * global_store_requests/"), 1,
     "global load requests (32) == 2 * global store requests (32)"},
    {"misspelt figure", LESSON("s/global_store_requests/global_store_request/"), 2, "\"global_store_requests\""},
    {"false opcode", LESSON("s/runs: st.global/runs: shfl/"), 1, "never runs the PTX instruction shfl"},
    {"false time", LESSON("s/^expect: .*/expect: {faster_than: defaults, by: 2}/"), 1, "not faster by 2x"},
    {"false twin",
     LESSON("s/^expect: .*/expect: {variant: plain, same_instructions_as: idle}/; "
            "s/^check: /  - {name: idle, steps: [{kernel: twice, args: [in, out, 0]}]}\\n&/"),
     1, "as often as idle does"},
    {"empty claim", LESSON("s/^expect: .*/expect: {variant: plain}/"), 2, "claims nothing"},
    {"wrong at the top", "sed -i 's/< n)/< n \\&\\& secret < 4999)/' doubling.cu", 1, "n=5000: expected correct"},
    {"wrong at the bottom", "sed -i 's/< n)/< n \\&\\& n > 1)/' doubling.cu", 1, "n=1: expected correct"},
    {"wrong at an odd block", "sed -i 's/< n)/< n \\&\\& blockDim.x != 33)/' doubling.cu", 1, "block=33"},
    {"declared wrong, and right", LESSON("s/^  - name: plain/&\\n    wrong: {because: it is}/"), 1, "expected wrong"},
    {"starter passes", "cp doubling.cu doubling.starter.cu", 1, "the starter passes"},
    {"starter fails otherwise", LESSON("s/fails: wrong/fails: race/"), 1, "as \"wrong\", not as race"},
    {"starter does not compile", "echo junk >>doubling.starter.cu", 1, "as \"compile\""},
    {"solution fails", LESSON("s/avoids: .atom, red./avoids: st/"), 1, "the solution fails case 1 as \"technique\""},
    {"one thread is enough", LESSON("s/cases: .*/cases: {n: 2, block: 2}/"), 1, "one thread does all the work passes"},
    {"one thread is allowed", LESSON("s/cases: .*/cases: {n: 2, block: 2}/; s/^  fails:/  spread: false\\n&/"), 0,
     "1 passed"},
    {"given, and not there", LESSON("s/^  fails:/  given: thrice\\n&/"), 2, "the starter declares no \"thrice\""},
    {"nothing to hide", LESSON("s/hides: twice/hides: thrice/"), 1, "no variant's source has a function thrice"},
};

static void test_defect(void **state) {
    const Defect *defect = *state;
    Ran ran = shell("rm -rf pack; cp -r \"$ROOT/tests/fixtures/exercise_lessons\" pack; (cd pack; %s); "
                    "cudalab verify --lessons pack --backend %s",
                    defect->change, shell_backend());
    assert_has(ran.out, defect->words);
    assert_int_equal(ran.code, defect->code);
}

int main(void) {
    shell_open(NULL);
    int failed = RIG_RUN_TABLE(defects, test_defect);
    shell_close(NULL);
    return failed;
}
