#include "tui/cli/run_program.h"

#include "base/demangle.h"
#include "tui/text/pages.h"

#include <unistd.h>

static bool find_row(const Lab *lab, const char *name, int *row, Error *error) {
    Arena arena = {0};
    const char *names = "";
    *row = ALL_VARIANTS;
    for (int i = lab_row_count(lab) - 1; name && i > 0; i--) {
        const char *whole = lab_variant(lab, i)->name, *brief = kernel_short_name(&arena, whole);
        *row = kernel_is_called(&arena, whole, name) ? i : *row;
        names = text_word_index(names, brief) < 0 ? arena_format(&arena, "%s %s", brief, names) : names;
    }
    bool ok = !name || *row >= 0 || !names[0] || FAIL_UNKNOWN(error, M_("unknown kernel"), name, names);
    arena_free(&arena);
    return ok;
}

bool run_program_record(Lab *lab, const Options *options, const volatile sig_atomic_t *interruption, int *row,
                        Error *error) {
    lab->records_only = true;
    lab->only_kernel = options->variant;
    lab_run(lab, ALL_VARIANTS, 0);
    while (lab_is_running(lab) && !*interruption) {
        lab_wait(lab);
        if (isatty(STDERR_FILENO))
            run_show_progress(lab);
    }
    lab->records_only = false;
    uint64_t count = lab_launch_count(lab, 0);
    if (options->launch && lab_row_count(lab) == 1 && lab->results->state == RESULT_DONE && !lab->results->exit_code)
        return FAIL(error, ERROR_INPUT,
                    MP_("there is no launch %d to capture: the program makes %s launch",
                        "there is no launch %d to capture: the program makes %s launches", count),
                    options->launch, label_count(count).text);
    return find_row(lab, options->variant, row, error);
}
