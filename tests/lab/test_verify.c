// `cudalab verify` on a sound pack, and on that pack corrupted in each way that it must notice.
#include "tests/support/rig.h"
#include "tests/support/shell.h"

typedef struct {
    const char *name, *change;
    int code;
    const char *words;
} Defect;

#define LESSON(script) "sed -i '" script "' doubling.yaml"
#define PATH(lessons) "echo 'chapters: {title: All, lessons: [" lessons "]}' >path.yaml"
#define WITH_PATH(lessons)                                                                                             \
    "(sed '/^exercise:/,$ d' doubling.yaml; echo 'topics: Warps') >basics.yaml; " LESSON(                              \
        "$ a requires: warps") "; " PATH(lessons)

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
    {"another GPU's time",
     LESSON("s/^expect: .*/expect: {faster_than: defaults, by: 2}/") "; echo '{title: A, times_of: Z80}' >track.yaml",
     0, "times not judged in 1"},
    {"right by luck", LESSON("s/^  - name: plain/&\\n    wrong: {because: it is, or_right_when: n > 0}/"), 0,
     "1 passed"},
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
    {"link to nowhere", LESSON("s/^theory: .*/theory: See [this](lesson:halving)./"), 1, "a link leads to \"halving\""},
    {"topics in one text", LESSON("$ a topics: a, b"), 2, "several are a list"},
    {"never taught", LESSON("$ a requires: warps"), 1, "no other lesson has that as a topic"},
    {"taught before", WITH_PATH("{core: basics}, {core: doubling}"), 0, "2 passed, 0 failed"},
    {"taught later", WITH_PATH("{core: doubling}, {core: basics}"), 1, "basics, which teaches that, comes later"},
    {"taught aside", WITH_PATH("{optional: basics}, {core: doubling}"), 1, "basics, which teaches that, is optional"},
    {"not on the path", WITH_PATH("{core: basics}"), 1, "no place on the learning path"},
    {"twice on the path", WITH_PATH("{core: basics}, {optional: basics}"), 2,
     "path.yaml:1: \"basics\" is on the path already"},
    {"only on the path", PATH("{core: doubling}, {core: gone}"), 1,
     "path.yaml:1: no lesson and no track has the id \"gone\""},
    {"neither core nor optional", PATH("doubling"), 2, "expected \"core: LESSON\""},
    {"a word too early",
     PATH("{core: doubling}") "; echo 'words: {loops: for}' >>path.yaml; "
                              "echo '__device__ void idle() { for (;;) {} }' >>doubling.cu",
     1, "the solution uses for, of the topic \"loops\""},
    {"a lesson called path", "mv doubling.yaml path.yaml", 0, "1 passed, 0 failed"},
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
