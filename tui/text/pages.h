// A lesson and its results in words, for the lab and the commands alike.
#pragma once
#include "base/table.h"
#include "lab/lab.h"
#include "tui/text/page.h"

// The last is for a printed lesson, which has commands in place of keys, too.
typedef enum { ANSWER_HIDDEN, ANSWER_SHOWN, ANSWER_LAST } Answer;

// theory.c. Yields the line of the question to predict.
int theory_render(Page *page, const Lesson *lesson, Answer answer);
void supposed_render(Page *page, const Lesson *lesson); // the key for the experiment that the question supposes

// source.c. The variant's source first, with its counters and findings in the margin, and then the lesson's others.
void sources_render(Page *page, const Lab *lab, int variant);
// Those of the user's program. Yields where the first compile error is on the page, or else the row's kernel.
int own_sources_render(Page *page, const Lab *lab, int row);
const SourceFile *own_source_of(const Lab *lab, int row);    // the file that has that
void plain_sources_render(Page *page, const Lesson *lesson); // of all variants, where a subject has no theory
// Counters by line number: the sums over the launches of that kernel, or with NULL over all.
Table source_counters_by_line(const Launches *launches, const char *kernel, const char *file);
// The margin's notes for one line, as a line of their own if there are any.
void source_notes_render(Page *page, const Lab *lab, int row, const Table *by_line, int line, int indent);

// results.c. A row for each variant that was asked for, with a mark at `selected` unless that is -1.
void result_rows_render(Page *page, const Lab *lab, int selected);
const char *row_name(Arena *arena, const Lab *lab, int row); // short, and like no other row's
const char *row_about(Arena *arena, const Lab *lab, int row);
char *result_gist(Arena *arena, const Result *result); // its message, with only the first error of a compiler's log
void device_render(Page *page, const Lab *lab);        // adds to the open line

// details.c. One result in full, or only its message and findings.
void result_details_render(Page *page, const Lab *lab, int variant, int indent);
void result_verdict_render(Page *page, const Result *result, int indent);
void estimates_note_render(Page *page, const Lab *lab); // what a ~ means, if the results can have any
// As settings_json and settings_describe. The user's program chooses its launch by its macros, so of that they have
// only what the user has set, and the tolerance only if it is changed.
json_t *settings_shown(const Settings *settings);
const char *settings_words(Arena *arena, const Settings *settings);

const char *params_words(Arena *arena, const json_t *params);
const char *verdict_words(const Result *result);
void params_render(Page *page, Style style, const json_t *params); // adds to the open line

// program_results.c. What a program printed, and what it had the GPU do.
void program_details_render(Page *page, const Result *result, int indent);
void program_summary_render(Page *page, const Result *result); // adds to the open line
