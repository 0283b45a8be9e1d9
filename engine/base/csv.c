#include "base/csv.h"

#include "base/arena.h"

#include <inttypes.h>
#include <math.h>

static void begin_field(Csv *csv) {
    text_add(&csv->text, csv->in_row ? "," : "");
    csv->in_row = true;
}

// Some spreadsheets trim a field before they look at it.
static bool is_like_a_formula(const char *text) {
    char first = text[strspn(text, " \n")];
    return first && strchr("=+-@\t\r", first);
}

void csv_text(Csv *csv, const char *text) {
    Arena arena = {0};
    Text clean = {0};
    text = message_english(&arena, text);
    text_add(&clean, is_like_a_formula(text) ? "'" : "");
    text_add_clean(&clean, text, strlen(text));
    // Where the comma is the decimal sign, spreadsheets also split at semicolons or tabs.
    const char *quote = strpbrk(text_string(&clean), ",\"\n;\t") ? "\"" : "";
    begin_field(csv);
    text_add(&csv->text, quote);
    for (const char *at = text_string(&clean); *at; at++)
        text_append(&csv->text, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_add(&csv->text, quote);
    text_free(&clean);
    arena_free(&arena);
}

void csv_integer(Csv *csv, int64_t value) {
    begin_field(csv);
    text_format(&csv->text, "%" PRId64, value);
}

void csv_real(Csv *csv, double value) {
    begin_field(csv);
    if (!isnan(value))
        text_format(&csv->text, "%.7g", value);
}

void csv_figure(Csv *csv, double value) {
    csv_real(csv, value > 0 ? value : NAN);
}

void csv_end_row(Csv *csv) {
    text_add(&csv->text, "\r\n");
    csv->in_row = false;
}
