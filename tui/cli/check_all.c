// cudalab check --all.
#include "base/csv.h"
#include "grade/marks.h"
#include "tui/cli/commands.h"
#include "tui/cli/mark_words.h"
#include "tui/command/say.h"

#include <unistd.h>

static void add_csv_row(Csv *csv, const Marking *marking, const json_t *mark) {
    csv_text(csv, marking->folder ? marking->folder : "");
    csv_text(csv, json_text_at(mark, "lesson"));
    csv_text(csv, json_text_at(mark, "status"));
    csv_integer(csv, json_is_true(json_object_get(mark, "passed")));
    csv_text(csv, json_text_at(mark, "reason"));
    csv_figure(csv, json_number_at(mark, "failed_case"));
    csv_figure(csv, json_number_at(mark, "cases"));
    csv_text(csv, json_text_at(mark, "file"));
    Arena arena = {0};
    csv_text(csv, mark_cause(&arena, mark));
    arena_free(&arena);
    csv_end_row(csv);
}

static void report_as_csv(const Marking *marking) {
    static const char *const columns[] = {"folder",      "lesson", "status", "passed", "reason",
                                          "failed_case", "cases",  "file",   "message"};
    Csv csv = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        csv_text(&csv, columns[i]);
    csv_end_row(&csv);
    for (size_t i = 0; i < json_array_size(marking->marks); i++)
        add_csv_row(&csv, marking, json_array_get(marking->marks, i));
    fputs(text_string(&csv.text), stdout);
    text_free(&csv.text);
}

// A row names the file where that was a choice, and gives the cause in a line: of a compiler's words, its first error.
static void print_row(const Marking *marking, const json_t *mark, int id_width) {
    Arena arena = {0};
    const char *id = json_text_at(mark, "lesson"), *status = json_text_at(mark, "status"),
               *message = mark_cause(&arena, mark), *file = json_text_at(mark, "file");
    say(stdout, "%s %s%*s  %s",
        text_is(status, "passed")                                      ? "✓"
        : text_is(status, "missing") || text_is(status, "not started") ? " "
                                                                       : "✗",
        id, id_width - text_width(id), "", mark_summary(&arena, mark));
    if (marking->folder && file[0])
        say(stdout, "  (%s)", file + (text_starts(file, marking->folder) ? strlen(marking->folder) + 1 : 0));
    // The compiler's first error says more than the sentence before it.
    const char *log = message_english(&arena, message);
    const char *error = text_is(json_text_at(mark, "reason"), "compile") ? strstr(log, "error") : NULL;
    while (error && error > log && error[-1] != '\n')
        error--;
    message = error ? error : message_shown(&arena, message);
    say(stdout, "%s%.*s\n", message[0] ? "\n    " : "", (int)strcspn(message, "\n"), message);
    arena_free(&arena);
    fflush(stdout);
}

static void grade_all(Marking *marking, bool as_table) {
    const HandIn *handin = &marking->handin;
    int id_width = 0;
    for (int i = 0; i < handin->count; i++)
        id_width = text_width(handin->answers[i].id) > id_width ? text_width(handin->answers[i].id) : id_width;
    bool shows_progress = isatty(STDERR_FILENO);
    for (int i = 0; i < handin->count; i++) {
        if (shows_progress)
            say(stderr, M_("grading %s"), handin->answers[i].id);
        const json_t *mark = marking_grade(marking, i);
        if (shows_progress)
            fputs("\r\033[K", stderr);
        if (as_table)
            print_row(marking, mark, id_width);
    }
}

static void report(const Marking *marking, const Options *options) {
    const Lab *lab = &marking->grader.lab;
    if (options->json) {
        say_json(marking_json(marking));
        return;
    }
    if (options->csv)
        report_as_csv(marking);
    for (int i = 0; i < marking->handin.unused_count; i++)
        say(options->csv ? stderr : stdout, M_("Not taken as an answer: %s") "\n", marking->handin.unused[i]);
    if (!options->csv)
        say(stdout,
            lab->settings.target == ON_GPU ? M_("%d of %zu passed, on the %s") "\n"
                                           : M_("%d of %zu passed, on a simulated %s") "\n",
            marking->passed, json_array_size(marking->marks), lab->device);
}

static bool check_all(const Options *options, Catalog *catalog, Marking *marking, Error *error) {
    const HandIn *handin = &marking->handin;
    for (int i = 0; i < handin->count; i++)
        if (handin->answers[i].path && !ask_for_trust(catalog, handin->answers[i].entry->lesson, error))
            return false;
    if (!handin->count)
        return FAIL_AT(error, ERROR_INPUT, catalog->folder, 0, "none of these lessons has an exercise");
    if (!marking_start(marking, &options->lab, error))
        return false;
    grade_all(marking, !options->json && !options->csv);
    report(marking, options);
    return true;
}

int command_check_all(const Options *options) {
    Catalog catalog;
    Error error;
    if (!((!(options->json && options->csv) || FAIL(&error, ERROR_INPUT, "take --json or --csv, and not both")) &&
          (!(options->lesson && options->file) || FAIL(&error, ERROR_INPUT, "--all grades one folder at a time")) &&
          options_load_catalog(options, &catalog, &error)))
        return say_error(&error);
    Marking marking;
    bool ok = marking_open(&marking, &catalog, options->lesson ? options->lesson : options->file, &error) &&
              check_all(options, &catalog, &marking, &error);
    int code = ok ? marking.exit_code : say_error(&error);
    marking_close(&marking);
    catalog_free(&catalog);
    return code;
}
