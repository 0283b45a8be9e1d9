// An exercise in words: its hints, its solution, and a grade.
#pragma once
#include "grade/grader.h"
#include "tui/text/page.h"

const char *exercise_title(Arena *arena, const Lesson *lesson, const Exercise *exercise);
void hints_render(Page *page, const Exercise *exercise, int first, int end);
void solution_render(Page *page, const Exercise *exercise);

// Of a grader that has been started. The summary adds to the open line.
void grade_summary_render(Page *page, const Grader *grader);
void grade_render(Page *page, const Grader *grader);
