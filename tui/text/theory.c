// What a lesson has to read.
#include "tui/text/exercise.h"
#include "tui/text/markdown.h"
#include "tui/text/pages.h"

static void heading(Page *page, const char *text) {
    page_gap(page);
    page_paragraph(page, STYLE_HEADING, 0, text);
}

static void settings_render(Page *page, const Experiment *experiment, const char *before) {
    for (int i = 0; i < experiment->assignment_count; i++)
        page_add(page, STYLE_ACCENT, " %s%s", before, experiment->assignments[i]);
}

void supposed_render(Page *page, const Lesson *lesson) {
    page_gap(page);
    page_spot_lines(page, page->count, page->count + 1, (Spot){.kind = SPOT_KEY, .value = '0' + lesson->supposed});
    page_add(page, STYLE_ACCENT, M_("Press %d to see it:"), lesson->supposed);
    settings_render(page, &lesson->experiments[lesson->supposed - 1], "");
    page_wrap(page, 0);
}

static void experiments_render(Page *page, const Lesson *lesson, bool in_lab) {
    heading(page, M_("Try it"));
    for (int i = 0; i < lesson->experiment_count; i++) {
        const Experiment *experiment = &lesson->experiments[i];
        page_gap(page);
        page_add(page, STYLE_ACCENT, "%d. ", i + 1);
        markdown_render(page, experiment->text);
        page_pad(page, 3);
        page_spot_lines(page, page->count, page->count + 1, (Spot){.kind = SPOT_KEY, .value = '1' + i});
        if (in_lab)
            page_add(page, STYLE_ACCENT, M_("Press %d for"), i + 1);
        else
            page_add(page, STYLE_ACCENT, "cudalab run %s", lesson->subject.address);
        settings_render(page, experiment, in_lab ? "" : "--set ");
        int width = page->width;
        page->width = in_lab ? width : INT16_MAX; // a command stays in one piece, to be pasted
        page_wrap(page, 3);
        page->width = width;
    }
}

static void answer_render(Page *page, const Lesson *lesson, Answer answer) {
    page_gap(page);
    if (answer == ANSWER_HIDDEN) {
        page_spot_lines(page, page->count, page->count + 1, (Spot){.kind = SPOT_KEY, .value = 'a'});
        page_paragraph(page, STYLE_ACCENT, 0, M_("Press a for the answer."));
        return;
    }
    page_add(page, STYLE_ACCENT, "→ ");
    markdown_render(page, lesson->answer);
    if (lesson->supposed)
        supposed_render(page, lesson);
}

int theory_render(Page *page, const Lesson *lesson, Answer answer) {
    markdown_render(page, lesson->theory);
    int question_line = page->count + 1;
    if (lesson->question) {
        heading(page, M_("Predict"));
        markdown_render(page, lesson->question);
        if (answer != ANSWER_LAST)
            answer_render(page, lesson, answer);
    }
    if (lesson->experiment_count)
        experiments_render(page, lesson, answer != ANSWER_LAST);
    for (int i = 0; i < lesson->exercise_count; i++) {
        heading(page, exercise_title(&page->arena, lesson, &lesson->exercises[i]));
        markdown_render(page, lesson->exercises[i].task);
        page_gap(page);
        if (answer == ANSWER_LAST)
            page_paragraph(
                page, STYLE_ACCENT, 0,
                arena_format(&page->arena, M_("cudalab edit %s, then check or hint"), lesson->exercises[i].address));
    }
    if (lesson->exercise && answer != ANSWER_LAST)
        page_paragraph(page, STYLE_ACCENT, 0,
                       lesson->exercise_count > 1 ? M_("Press t for the exercise that you are at, and E for the next.")
                                                  : M_("Press e to edit your copy of the starter, and h for a hint."));
    if (lesson->question && answer == ANSWER_LAST) {
        heading(page, M_("The answer to the prediction"));
        markdown_render(page, lesson->answer);
    }
    return question_line;
}
