// cudalab grade and cudalab handout.
#include "base/csv.h"
#include "base/file.h"
#include "base/json.h"
#include "grade/handout.h"
#include "grade/unpack.h"
#include "tui/cli/commands.h"
#include "tui/cli/grade_files.h"
#include "tui/cli/mark_words.h"
#include "tui/command/say.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { SCORE_WIDTH = 5 };

static void tell_progress(int done, int all) {
    static int told = -1;
    if (isatty(STDERR_FILENO) && done != told) {
        fputs("\r\033[K", stderr);
        if (done < all)
            say(stderr, M_("graded %d of %d"), done, all);
    } else if (told >= 0 && 10 * done / (all + !all) > 10 * told / (all + !all)) {
        say(stderr, M_("graded %d of %d") "\n", done, all);
    }
    told = done;
}

static bool choose_one(const Catalog *catalog, const HandIn *all, const char *query, bool *chosen, Error *error) {
    bool is_track = false, is_found = false;
    const Exercise *exercise = NULL;
    int index = 0;
    for (int i = 0; i < catalog->count; i++)
        is_track |= text_is(catalog->entries[i].track.id, query);
    if (!is_track && !catalog_find_exercise(catalog, query, &index, &exercise, error))
        return false;
    for (const HandedAnswer *own = all->answers; own < all->answers + all->count; own++) {
        const bool fits = is_track                     ? text_is(own->entry->track.id, query)
                          : exercise && exercise->name ? own->exercise == exercise
                                                       : own->entry == &catalog->entries[index];
        chosen[own - all->answers] |= fits;
        is_found |= fits;
    }
    return is_found || FAIL(error, ERROR_INPUT, "%.80s has no exercise", query);
}

static bool choose(const Options *options, Catalog *catalog, bool **chosen, Error *error) {
    const HandIn all = handin_list(&catalog->arena, catalog);
    *chosen = ARENA_NEW(&catalog->arena, bool, all.count);
    memset(*chosen, !options->only_count, (size_t)all.count);
    for (int i = 0; i < options->only_count; i++)
        if (!choose_one(catalog, &all, options->only[i], *chosen, error))
            return false;
    for (int i = 0; i < all.count; i++)
        if ((*chosen)[i] && all.answers[i].exercise && !ask_for_trust(catalog, all.answers[i].entry->lesson, error))
            return false;
    return true;
}

// Even in quotes, a spreadsheet makes 7 of 007 and a date of 3-4. It leaves a short plain number as it is.
static void add_name(Csv *csv, const char *name) {
    enum { PLAIN_DIGITS = 11 };
    const bool is_plain = name[0] != '0' && !name[strspn(name, "0123456789")] && strlen(name) <= PLAIN_DIGITS,
               is_like_a_number = strpbrk(name, "0123456789") && !name[strspn(name, "0123456789 .,:-+%()eE")];
    Arena arena = {0};
    csv_text(csv, is_like_a_number && !is_plain ? arena_format(&arena, "'%s", name) : name);
    arena_free(&arena);
}

// Excel takes a file for UTF-8 only if it begins with a byte-order mark.
static void print_csv(const Gradebook *book) {
    Csv csv = {0};
    csv_text(&csv, "student");
    for (int column = 0; column < book->column_count; column++)
        csv_text(&csv, book->columns[column].id);
    csv_text(&csv, "total");
    csv_end_row(&csv);
    for (const GradebookRow *row = book->rows; row < book->rows + book->roster.count; row++) {
        add_name(&csv, row->student->name);
        for (int column = 0; column < book->column_count; column++)
            csv_real(&csv, gradebook_score(book, row, column));
        csv_real(&csv, gradebook_total(book, row));
        csv_end_row(&csv);
    }
    printf("\xef\xbb\xbf%s", text_string(&csv.text));
    text_free(&csv.text);
}

static void print_score(double score, bool is_missing) {
    if (isnan(score) || is_missing)
        say(stdout, "%*s", SCORE_WIDTH, isnan(score) ? "?" : "-");
    else
        say(stdout, " %*g", SCORE_WIDTH - 1, score);
}

static bool is_missing(const GradebookRow *row, int column) {
    return text_is(json_text_at(row->cells[column].mark.json, "status"), "missing");
}

// Unless they were chosen, the exercises that nobody has handed in get no column.
static void print_table(const Gradebook *book, bool are_chosen) {
    const GradebookRow *end = book->rows + book->roster.count;
    Arena arena = {0};
    int *columns = NULL, count = 0, width = 0;
    for (int column = 0; column < book->column_count; column++) {
        bool is_shown = are_chosen;
        for (const GradebookRow *row = book->rows; row < end; row++)
            is_shown |= !is_missing(row, column) && (!row->trouble || row->cells[column].answer.text);
        if (is_shown) {
            *ARENA_PUSH(&arena, columns, count) = column;
            say(stdout, "%3d  %s\n", count, book->columns[column].id);
        }
    }
    for (const GradebookRow *row = book->rows; row < end; row++)
        width = text_width(row->student->name) > width ? text_width(row->student->name) : width;
    say(stdout, "\n%*s", width, "");
    for (int i = 0; i < count; i++)
        say(stdout, "%*d", SCORE_WIDTH, i + 1);
    say(stdout, "  " M_("total") "\n");
    for (const GradebookRow *row = book->rows; row < end; row++) {
        say(stdout, "%s%*s", row->student->name, width - text_width(row->student->name), "");
        for (int i = 0; i < count; i++)
            print_score(gradebook_score(book, row, columns[i]), is_missing(row, columns[i]));
        say(stdout, "  ");
        print_score(gradebook_total(book, row), false);
        say(stdout, "\n");
    }
    say(stdout, "\n");
    arena_free(&arena);
}

static void tell_of_alike(const Gradebook *book, FILE *stream) {
    json_t *groups = gradebook_alike(book);
    Arena arena = {0};
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i), *students = json_object_get(group, "students");
        const char *names = NULL;
        for (size_t k = 0; k < json_array_size(students); k++)
            names = arena_list(&arena, names, json_string_value(json_array_get(students, k)),
                               k + 1 == json_array_size(students));
        say(stream,
            json_is_true(json_object_get(group, "solution"))
                ? M_("%s, the same as the solution apart from names and layout: %s") "\n"
                : M_("%s, the same as each other apart from names and layout: %s") "\n",
            json_text_at(group, "lesson"), names);
    }
    if (json_array_size(groups))
        say(stream, M_("That is only a hint, and changes no mark. Short answers are often alike by chance.") "\n");
    arena_free(&arena);
    json_decref(groups);
}

// Yields the exit code.
static int tell_of_trouble(const Gradebook *book, FILE *stream) {
    int code = 0;
    if (book->roster.has_other_encoding)
        say(stream, M_("Some names are not UTF-8, so their bytes are shown. A class that is packed with 7z keeps its "
                       "names.") "\n");
    for (int i = 0; i < book->roster.stray_count; i++)
        say(stream, M_("Not taken as a student: %s") "\n", book->roster.strays[i]);
    for (const GradebookRow *row = book->rows; row < book->rows + book->roster.count; row++) {
        if (row->trouble)
            say(stream, "%s: " M_("Not all of the submission could be read: %s") "\n", row->student->name,
                row->trouble);
        for (int i = 0; i < row->unused_count; i++)
            say(stream, "%s: " M_("Not taken as an answer: %s") "\n", row->student->name, row->unused[i]);
        for (int column = 0; column < book->column_count; column++) {
            const ExerciseMark *mark = &row->cells[column].mark;
            const char *message = json_text_at(mark->json, "message");
            if (mark->exit_code > ERROR_RUN && !(row->trouble && text_is(message, row->trouble)))
                say(stream, "%s, %s: %s\n", row->student->name, book->columns[column].id, message);
            if (isnan(gradebook_score(book, row, column)) && mark->exit_code > code)
                code = mark->exit_code;
        }
    }
    return code;
}

// Beside the class, where the next run does not take it for a student.
static const char *feedback_folder(const Options *options, Arena *arena) {
    char real[PATH_MAX];
    const char *path = realpath(options->lesson, real) ? real : options->lesson;
    return options->feedback
               ? options->feedback
               : arena_format(arena, "%.*s-feedback",
                              (int)(file_is_folder(path) ? strlen(path) : archive_stem_length(path)), path);
}

static int report(Gradebook *book, const Options *options) {
    FILE *stream = options->json || options->csv ? stderr : stdout;
    const char *folder = feedback_folder(options, &book->arena),
               *results =
                   options->gradescope ? options->gradescope : arena_format(&book->arena, "%s/results.json", folder);
    const bool wants_feedback = options->feedback || !options->gradescope;
    Error error;
    if (options->json)
        say_json(gradebook_json(book));
    else if (options->csv)
        print_csv(book);
    else
        print_table(book, options->only_count > 0);
    const int code = tell_of_trouble(book, stream);
    if (!options->json)
        tell_of_alike(book, stream);
    if ((options->xlsx && !workbook_write(book, options->xlsx, &error)) ||
        (wants_feedback && !feedback_write(book, folder, &error)) ||
        (book->roster.count == 1 && !gradescope_write(book, results, &error)))
        return say_error(&error);
    if (wants_feedback)
        say(stream, M_("Each student's feedback is in %s") "\n", folder);
    return code;
}

int command_grade(const Options *options) {
    Catalog catalog;
    Gradebook book = {0};
    Error error;
    bool *chosen = NULL;
    if (!((!(options->json && options->csv) || FAIL(&error, ERROR_INPUT, "take --json or --csv, and not both")) &&
          options_load_catalog(options, &catalog, &error)))
        return say_error(&error);
    bool ok = choose(options, &catalog, &chosen, &error) &&
              gradebook_open(&book, &catalog, chosen, options->lesson, options->gradescope, &error) &&
              gradebook_grade(&book, &options->lab, options->anew, tell_progress, &error);
    book.partial = options->partial;
    int code = ok ? report(&book, options) : say_error(&error);
    gradebook_close(&book);
    catalog_free(&catalog);
    return code;
}

static void tell_exercise(const char *id) {
    say(stdout, M_("Measuring the solution of %s") "\n", id);
    fflush(stdout);
}

int command_handout(const Options *options) {
    Options of_pack = *options;
    Catalog catalog;
    Error error;
    const char *folder = options->lessons[1];
    of_pack.lessons_folder = options->lessons[0];
    if (!options_load_catalog(&of_pack, &catalog, &error))
        return say_error(&error);
    bool *all = memset(ARENA_NEW(&catalog.arena, bool, catalog.count), true, (size_t)catalog.count);
    bool ok =
        ask_for_trust_in(&catalog, all, &error) && handout_make(&catalog, folder, &options->lab, tell_exercise, &error);
    for (const CatalogEntry *entry = catalog.entries; ok && entry < catalog.entries + catalog.count; entry++)
        for (const Exercise *own = entry->lesson->exercises;
             own < entry->lesson->exercises + entry->lesson->exercise_count; own++)
            if (own->hidden_count)
                say(stdout, M_("%s: the lab hides %s, but a variant needs it, so it stays in the files.") "\n", own->id,
                    own->hidden[0]);
    if (ok)
        say(stdout, M_("The handout is in %s. Students open it with: cudalab %s") "\n", folder,
            pack_option(&catalog.arena, folder));
    catalog_free(&catalog);
    return ok ? 0 : say_error(&error);
}
