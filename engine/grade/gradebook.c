#include "grade/gradebook.h"

#include "base/file.h"
#include "base/json.h"
#include "grade/likeness.h"
#include "grade/unpack.h"

#include <math.h>

static const int64_t STUDENT_ENTRIES = 100000, STUDENT_BYTES = 256 << 20, CLASS_ENTRIES = 1000000,
                     CLASS_BYTES = 4LL << 30;

// Paths are given as the teacher or the student knows them, and not within the temporary folder.
static const char *without(Arena *arena, const char *text, const char *folder) {
    const char *prefix = arena_format(arena, "%s/", folder);
    for (const char *at; (at = strstr(text, prefix));)
        text = arena_format(arena, "%.*s%s", (int)(at - text), text, at + strlen(prefix));
    return text;
}

static void read_cell(Gradebook *book, GradebookRow *row, const char *folder, const HandedAnswer *handed,
                      GradebookCell *cell) {
    cell->is_due = mark_open(&book->arena, folder, handed, &cell->mark, &cell->answer);
    json_t *mark = cell->mark.json;
    for (const char *const *key = (const char *[]){"file", "message", NULL}; *key; key++)
        if (json_is_string(json_object_get(mark, *key)))
            json_object_set_new(mark, *key, json_of_text(without(&book->arena, json_text_at(mark, *key), folder)));
    if (row->trouble && handed->exercise && !handed->path && !handed->ambiguity)
        mark_conclude(&cell->mark, "ungraded", ERROR_INPUT, row->trouble);
    cell->likeness = cell->is_due ? likeness_of(cell->answer.text) : 0;
    book->due_count += cell->is_due;
}

static void read_row(Gradebook *book, const Catalog *catalog, const bool *chosen, GradebookRow *row) {
    Arena *arena = &book->arena;
    const char *folder = scratch_path(&book->scratch, "student");
    Unpacking unpacking = {catalog, STUDENT_ENTRIES, .most_bytes = STUDENT_BYTES};
    HandIn handin;
    Error error;
    bool ok = file_make_folders(folder, &error);
    for (const Submission *own = row->student->submissions; own < row->student->submissions + row->student->count;
         own++)
        ok &= unpack(&unpacking, own->path, arena_format(arena, "%s/%s", folder, own->name), ok ? &error : &(Error){0});
    if (!handin_search(arena, catalog, folder, &handin, ok ? &error : &(Error){0})) {
        handin = handin_list(arena, catalog);
        ok = false;
    }
    row->trouble = ok ? NULL
                      : without(arena, without(arena, arena_string(arena, error_line(&error).text), folder),
                                scratch_path(&book->scratch, "class"));
    row->unused = handin.unused;
    row->unused_count = handin.unused_count;
    row->cells = ARENA_NEW(arena, GradebookCell, book->column_count);
    for (int i = 0, column = 0; i < handin.count; i++)
        if (chosen[i])
            read_cell(book, row, folder, &handin.answers[i], &row->cells[column++]);
    file_remove_tree(folder);
}

// The export itself may be given, as it was downloaded, or a folder that was packed under its own name.
static bool read_roster(Gradebook *book, const Catalog *catalog, const char *path, Error *error) {
    if (!is_archive(path) || file_is_folder(path))
        return roster_read(&book->arena, path, &book->roster, error);
    const char *folder = scratch_path(&book->scratch, "class");
    Unpacking unpacking = {catalog, CLASS_ENTRIES, CLASS_BYTES, .keeps_archives = true};
    bool ok = file_make_folders(folder, error) && unpack(&unpacking, path, folder, error);
    const char *inner =
        arena_format(&book->arena, "%s/%.*s", folder, (int)archive_stem_length(file_name(path)), file_name(path));
    if (ok && !roster_read(&book->arena, file_is_folder(inner) ? inner : folder, &book->roster, error))
        return error_place(error, path, 0), false;
    return ok;
}

bool gradebook_open(Gradebook *book, const Catalog *catalog, const bool *chosen, const char *path, bool is_one,
                    Error *error) {
    *book = (Gradebook){.device = ""};
    const HandIn all = handin_list(&book->arena, catalog);
    for (int i = 0; i < all.count; i++)
        if (chosen[i])
            *ARENA_PUSH(&book->arena, book->columns, book->column_count) = all.answers[i];
    if (!book->column_count)
        return FAIL_AT(error, ERROR_INPUT, catalog->folder, 0, "none of these lessons has an exercise");
    if (!file_exists(path))
        return FAIL_AT(error, ERROR_INPUT, path, 0, "there is no such folder or archive");
    if (is_one)
        book->roster = roster_of_one(&book->arena, path);
    if (!scratch_open(&book->scratch, SANDBOX_OFF, ROLE_COMPILER, error) ||
        (!is_one && !read_roster(book, catalog, path, error)))
        return false;
    book->rows = ARENA_NEW(&book->arena, GradebookRow, book->roster.count);
    for (int i = 0; i < book->roster.count; i++) {
        book->rows[i].student = &book->roster.students[i];
        read_row(book, catalog, chosen, &book->rows[i]);
    }
    scratch_close(&book->scratch);
    return true;
}

void gradebook_close(Gradebook *book) {
    for (int i = 0; book->rows && i < book->roster.count; i++)
        for (int column = 0; column < book->column_count; column++)
            json_decref(book->rows[i].cells[column].mark.json);
    scratch_close(&book->scratch);
    arena_free(&book->arena);
}

// A starter whose result is already right earns nothing by new names.
double gradebook_score(const Gradebook *book, const GradebookRow *row, int column) {
    const GradebookCell *cell = &row->cells[column];
    const char *status = json_text_at(cell->mark.json, "status");
    if (text_word_index("ungraded ambiguous", status) >= 0)
        return NAN;
    if (!text_is(status, "failed") || !text_is(json_text_at(cell->mark.json, "reason"), "technique"))
        return text_is(status, "passed");
    return cell->likeness == likeness_of(book->columns[column].exercise->variant.source.text) ? 0 : book->partial;
}

double gradebook_total(const Gradebook *book, const GradebookRow *row) {
    double total = 0;
    for (int column = 0; column < book->column_count; column++)
        total += gradebook_score(book, row, column);
    return total;
}

static void add_alike(const Gradebook *book, int column, json_t *groups) {
    const Exercise *exercise = book->columns[column].exercise;
    const Hash of_starter = likeness_of(exercise->variant.source.text),
               of_solution = exercise->measures ? 0 : likeness_of(exercise->solution.text);
    const GradebookRow *end = book->rows + book->roster.count;
    for (const GradebookRow *first = book->rows; first < end; first++) {
        const Hash likeness = first->cells[column].likeness;
        json_t *students = json_array();
        bool is_first = likeness && likeness != of_starter;
        for (const GradebookRow *row = book->rows; is_first && row < end; row++) {
            if (row->cells[column].likeness != likeness)
                continue;
            is_first = row >= first;
            json_array_append_new(students, json_string(row->student->name));
        }
        if (is_first && (json_array_size(students) > 1 || likeness == of_solution))
            json_array_append_new(groups, json_pack("{ss sO sb}", "lesson", exercise->id, "students", students,
                                                    "solution", likeness == of_solution));
        json_decref(students);
    }
}

json_t *gradebook_alike(const Gradebook *book) {
    json_t *groups = json_array();
    for (int column = 0; column < book->column_count; column++)
        if (book->columns[column].exercise)
            add_alike(book, column, groups);
    return groups;
}

static json_t *score_json(double score) {
    return isnan(score) ? json_null() : json_real(score);
}

static json_t *row_json(const Gradebook *book, const GradebookRow *row) {
    json_t *results = json_array(), *scores = json_object(), *unused = json_array();
    for (int column = 0; column < book->column_count; column++) {
        json_array_append(results, row->cells[column].mark.json);
        json_object_set_new(scores, book->columns[column].id, score_json(gradebook_score(book, row, column)));
    }
    for (int i = 0; i < row->unused_count; i++)
        json_array_append_new(unused, json_of_text(row->unused[i]));
    return json_pack("{ss so so so so so}", "student", row->student->name, "scores", scores, "total",
                     score_json(gradebook_total(book, row)), "trouble",
                     row->trouble ? json_of_text(row->trouble) : json_null(), "results", results, "unused_files",
                     unused);
}

json_t *gradebook_json(const Gradebook *book) {
    json_t *lessons = json_array(), *students = json_array();
    for (int column = 0; column < book->column_count; column++)
        json_array_append_new(lessons, json_string(book->columns[column].id));
    for (int i = 0; i < book->roster.count; i++)
        json_array_append_new(students, row_json(book, &book->rows[i]));
    return json_pack("{ss ss so so so}", "backend", book->on_gpu ? "gpu" : "sim", "device", book->device, "lessons",
                     lessons, "students", students, "alike", gradebook_alike(book));
}
