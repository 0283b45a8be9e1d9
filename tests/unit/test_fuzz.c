// The targets of tests/fuzz on the inputs that once broke them, on their seeds, and on seeded changes of those.
#include "base/file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/shell.h"

#include <glob.h>

enum { CHANGES = 1500, CHANGES_IN_A_ROW = 3 };

static void replay_faults(const FuzzTarget *target) {
    glob_t found = {0};
    glob(arena_format(shell_arena(), "%s/tests/fixtures/fuzz_faults/%s-*", path_home(), target->name), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *input = NULL;
        size_t size = 0;
        assert_true(file_read(shell_arena(), found.gl_pathv[i], SIZE_MAX, &input, &size, &(Error){0}));
        target->feed(input, size);
    }
    globfree(&found);
}

static void holds(void **state) {
    const FuzzTarget *target = *state;
    replay_faults(target);
    Seeds seeds = {0};
    target->seed(&seeds);
    assert_true(seeds.count >= 20);
    for (int i = 0; i < seeds.count; i++)
        if (!target->feed(seeds.texts[i], strlen(seeds.texts[i])))
            fail_msg("this seed is refused:\n%s", seeds.texts[i]);
    Dice dice = {1};
    Text input = {0};
    int accepted = 0;
    for (int i = 0; i < CHANGES; i++) {
        if (i % CHANGES_IN_A_ROW == 0) {
            text_free(&input);
            text_add(&input, seeds.texts[dice_roll(&dice, (uint64_t)seeds.count)]);
        }
        fuzz_mutate(target, &seeds, &dice, &input);
        accepted += target->feed(input.data, input.length);
    }
    assert_in_range(accepted, CHANGES / 50, CHANGES - CHANGES / 100); // so both outcomes have been tried
    text_free(&input);
    arena_free(&seeds.arena);
}

int main(int count, char **arguments) {
    (void)count;
    fuzz_pass_on_worker(arguments);
#define X(name) {#name, holds, NULL, NULL, (void *)&name##_target},
    const struct CMUnitTest tests[] = {FUZZ_TARGETS(X)};
#undef X
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
