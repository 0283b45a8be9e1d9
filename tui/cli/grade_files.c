#include "tui/cli/grade_files.h"

#include "base/file.h"
#include "base/json.h"
#include "grade/xlsx.h"
#include "tui/cli/mark_words.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_FILE = 16 << 20, LONGEST_NAME = 200 };

// The cache has an empty file for each file that was written.
static const char *receipt_for(Arena *arena, const char *bytes, size_t size) {
    return path_cache(arena, arena_format(arena, "feedback/%s", hash_label(hash_bytes(HASH_START, bytes, size)).text));
}

static bool write_keeping_edits(Arena *arena, const char *path, const char *bytes, size_t size, Error *error) {
    char *before = NULL;
    size_t size_before = 0;
    if (file_is_folder(path))
        return FAIL_AT(error, ERROR_INPUT, path, 0, "this is a folder, and a file is to be written here");
    const bool is_known =
        file_read(arena, path, LARGEST_FILE, &before, &size_before, &(Error){0}) &&
        ((size_before == size && !memcmp(before, bytes, size)) || file_exists(receipt_for(arena, before, size_before)));
    if (!is_known && file_exists(path) &&
        rename(path, file_free_name(arena, arena_format(arena, "%s.backup", path))) != 0)
        return FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "cannot be written: %s", strerror(errno));
    file_write(receipt_for(arena, bytes, size), "", 0, &(Error){0});
    return file_write(path, bytes, size, error);
}

static const char *shown(Arena *arena, Text *words) {
    const char *whole = message_shown(arena, text_string(words));
    text_free(words);
    text_add_clean(words, whole, strlen(whole));
    whole = arena_string(arena, text_string(words));
    text_free(words);
    return whole;
}

static const char *details_of(Arena *arena, const json_t *mark) {
    Text words = {0};
    text_add(&words, mark_summary(arena, mark));
    if (json_text_at(mark, "file")[0])
        text_format(&words, "  (%s)", json_text_at(mark, "file"));
    if (mark_cause(arena, mark)[0])
        text_format(&words, "\n%s", mark_cause(arena, mark));
    return shown(arena, &words);
}

static const char *feedback_of(Arena *arena, const Gradebook *book, const GradebookRow *row) {
    Text words = {0};
    const char *missing = NULL;
    text_format(&words, "%s\n", row->student->name);
    if (!isnan(gradebook_total(book, row)))
        text_format(&words, M_("Total: %g of %d") "\n", gradebook_total(book, row), book->column_count);
    if (row->trouble)
        text_format(&words, M_("Not all of the submission could be read: %s") "\n", row->trouble);
    for (int column = 0; column < book->column_count; column++) {
        const json_t *mark = row->cells[column].mark.json;
        const double score = gradebook_score(book, row, column);
        if (text_is(json_text_at(mark, "status"), "missing")) {
            missing =
                missing ? arena_format(arena, "%s, %s", missing, book->columns[column].id) : book->columns[column].id;
            continue;
        }
        text_format(&words, "\n%s  %s\n", book->columns[column].id, json_text_at(mark, "title"));
        text_format(&words, isnan(score) ? M_("No score yet") : M_("Score: %g"), score);
        text_format(&words, ", %s\n", details_of(arena, mark));
    }
    if (missing)
        text_format(&words, "\n" M_("missing") ": %s\n", missing);
    for (int i = 0; i < row->unused_count; i++)
        text_format(&words, "%s" M_("Not taken as an answer: %s") "\n", i ? "" : "\n", row->unused[i]);
    return shown(arena, &words);
}

bool feedback_write(const Gradebook *book, const char *folder, Error *error) {
    bool ok = true;
    for (const GradebookRow *row = book->rows; ok && row < book->rows + book->roster.count; row++) {
        Arena arena = {0};
        const char *name = row->student->name;
        if (strlen(name) > LONGEST_NAME)
            name = arena_string(&arena, hash_label(hash_string(HASH_START, name)).text);
        const char *text = feedback_of(&arena, book, row);
        ok = write_keeping_edits(&arena, arena_format(&arena, "%s/%s.txt", folder, name), text, strlen(text), error);
        arena_free(&arena);
    }
    return ok;
}

bool workbook_write(const Gradebook *book, const char *path, Error *error) {
    Arena arena = {0};
    Xlsx xlsx = {0};
    Text file = {0};
    xlsx_text(&xlsx, "student");
    for (int column = 0; column < book->column_count; column++)
        xlsx_text(&xlsx, book->columns[column].id);
    xlsx_text(&xlsx, "total");
    xlsx_end_row(&xlsx);
    for (const GradebookRow *row = book->rows; row < book->rows + book->roster.count; row++) {
        xlsx_text(&xlsx, row->student->name);
        for (int column = 0; column < book->column_count; column++)
            xlsx_real(&xlsx, gradebook_score(book, row, column));
        xlsx_real(&xlsx, gradebook_total(book, row));
        xlsx_end_row(&xlsx);
    }
    bool ok = xlsx_finish(&xlsx, &file, error) && write_keeping_edits(&arena, path, file.data, file.length, error);
    text_free(&file);
    arena_free(&arena);
    return ok;
}

// A test with no score makes Gradescope report a failure of the autograder, and not a mark.
bool gradescope_write(const Gradebook *book, const char *path, Error *error) {
    Arena arena = {0};
    json_t *tests = json_array();
    for (int column = 0; column < book->column_count; column++) {
        const double score = gradebook_score(book, book->rows, column);
        json_array_append_new(tests, json_pack("{ss so* si ss* ss ss}", "name", book->columns[column].id, "score",
                                               isnan(score) ? NULL : json_real(score), "max_score", 1, "status",
                                               isnan(score) ? NULL
                                               : score == 1 ? "passed"
                                                            : "failed",
                                               "output", details_of(&arena, book->rows->cells[column].mark.json),
                                               "output_format", "text"));
    }
    const double total = gradebook_total(book, book->rows);
    json_t *results = json_pack("{so* so}", "score", isnan(total) ? NULL : json_real(total), "tests", tests);
    char *text = must(json_dumps(results, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7)));
    bool ok = write_keeping_edits(&arena, path, arena_format(&arena, "%s\n", text), strlen(text) + 1, error);
    free(text);
    json_decref(results);
    arena_free(&arena);
    return ok;
}
