#include "tui/text/exercise.h"

#include "base/typed.h"
#include "tui/text/analysis.h"
#include "tui/text/code.h"
#include "tui/text/markdown.h"

enum { FIRST_LINES = 16, LAST_LINES = 4 }; // of what an answer prints

const char *exercise_title(Arena *arena, const Lesson *lesson, const Exercise *exercise) {
    return lesson->exercise_count < 2 ? M_("Exercise")
                                      : arena_format(arena, M_("Exercise %d of %d"),
                                                     (int)(exercise - lesson->exercises) + 1, lesson->exercise_count);
}

void hints_render(Page *page, const Exercise *exercise, int first, int end) {
    for (int i = first; i < end && i < exercise->hint_count; i++) {
        page_gap(page);
        page_add(page, STYLE_HEADING, M_("Hint %d of %d"), i + 1, exercise->hint_count);
        page_end(page);
        markdown_render(page, exercise->hints[i]);
    }
}

void solution_render(Page *page, const Exercise *exercise) {
    page_gap(page);
    if (exercise->measures) {
        page_paragraph(page, STYLE_FAINT, 0, SOLUTION_IS_WITHHELD);
        return;
    }
    page_paragraph(page, STYLE_HEADING, 0, M_("A solution"));
    page_gap(page);
    code_render(page, exercise->solution.text, CODE_CUDA, true);
}

void grade_summary_render(Page *page, const Grader *grader) {
    int cases = grader->exercise->case_count;
    if (grader->state == GRADE_RUNNING) {
        page_add(page, STYLE_WARNING, M_("Grading: case %d of %d…"), grader->at + 1, cases);
    } else if (grader->state == GRADE_PASSED) {
        page_add(page, STYLE_GOOD, "✓ %s",
                 arena_format(&page->arena, MP_("Passed %d case.", "Passed all %d cases.", cases), cases));
    } else if (grader->state == GRADE_IMPOSSIBLE) {
        page_add(page, STYLE_BAD, "! " M_("It cannot be graded."));
    } else if (!grader->is_started) {
        page_add(page, STYLE_WARNING, M_("Not started."));
    } else if (text_is(grader->reason, "compile")) {
        page_add(page, STYLE_BAD, "✗ " M_("It does not compile."));
    } else {
        page_add(page, STYLE_BAD, "✗ " M_("Case %d of %d fails: %s."), grader->failed_case + 1, cases,
                 kind_name(grader->reason));
    }
}

// A program that gives up says why at the end, so the lines left out are those in the middle.
static void printed_render(Page *page, const Grader *grader) {
    const char *printed = text_string(&grader->printed);
    if (!printed[0])
        return;
    Arena arena = {0};
    int lines = typed_line_of(printed, strlen(printed) - 1);
    page_add(page, STYLE_FAINT, "  " M_("In case %d it printed:"),
             grader->failed_case < 0 ? 1 : grader->failed_case + 1);
    page_end(page);
    char *rest = arena_string(&arena, printed);
    for (int line = 0; line < lines; line++) {
        const char *text = strsep(&rest, "\n");
        if (line < FIRST_LINES || line >= lines - LAST_LINES)
            page_paragraph(page, STYLE_PLAIN, 4, text);
        else if (line == FIRST_LINES)
            page_paragraph(page, STYLE_FAINT, 4, "…");
    }
    arena_free(&arena);
}

void grade_render(Page *page, const Grader *grader) {
    grade_summary_render(page, grader);
    if (grader->state == GRADE_FAILED && !text_is(grader->reason, "compile")) {
        Settings settings = grader_case(grader, grader->failed_case, ON_SIM);
        Text words = {0};
        settings_describe(&settings, &words);
        if (!grader->is_started)
            page_add(page, STYLE_PLAIN, "\n" M_("This is still the starter, which fails case %d: %s."),
                     grader->failed_case + 1, kind_name(grader->reason));
        page_add(page, STYLE_PLAIN, "\n%s", words.data);
        text_free(&words);
    }
    page_wrap(page, 2);
    if (grader->state == GRADE_RUNNING)
        return;
    if (grader->state != GRADE_PASSED)
        page_paragraph(page, STYLE_PLAIN, 2, text_string(&grader->message));
    for (int i = 0; i < grader->findings.count; i++) {
        const Finding *finding = &grader->findings.items[i];
        if (!strstr(text_string(&grader->message), finding->message))
            finding_render(page, finding, 2);
    }
    printed_render(page, grader);
}
