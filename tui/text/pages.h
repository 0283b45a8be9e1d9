// A lesson and its results in words, for the lab and the commands alike.
#pragma once
#include "lab/lab.h"
#include "tui/text/page.h"

// The last is for a printed lesson, which has commands in place of keys, too.
typedef enum { ANSWER_HIDDEN, ANSWER_SHOWN, ANSWER_LAST } Answer;

#define SIMULATOR_HAS_NO_TIME "The simulator checks results and every access, and gives no times."

// theory.c. Yields the line of the question to predict.
int theory_render(Page *page, const Lesson *lesson, Answer answer);
void sources_render(Page *page, const Lesson *lesson);

// results.c. A row for each variant that was asked for, with a mark at `selected` unless that is -1.
void result_rows_render(Page *page, const Lab *lab, int selected);
void result_details_render(Page *page, const Lab *lab, int variant, int indent);
void device_render(Page *page, const Lab *lab); // adds to the open line

// program_results.c. Their counterparts for a program lesson.
void program_details_render(Page *page, const Result *result, int indent);
void program_summary_render(Page *page, const Result *result); // adds to the open line
