// The slide of the results, in large digits.
#include "tui/screen/launch.h"
#include "tui/screen/slides.h"
#include "tui/text/analysis.h"
#include "tui/text/digits.h"
#include "tui/text/pages.h"

enum { DIGITS_INDENT = 2 };

static bool has_failed(const App *app, const Result *result) {
    return !present_hides(app) && result->state == RESULT_DONE && result->verdict != VERDICT_CORRECT;
}

// What a row comes to: its time, or else the mark of its verdict.
static Label figure_of(const App *app, const Result *result) {
    if (present_hides(app))
        return (Label){"?"};
    if (result->state != RESULT_DONE)
        return result->state == RESULT_STOPPED ? (Label){"-"} : (Label){"..."};
    if (result->verdict == VERDICT_CORRECT && result->plan.unchecked)
        return (Label){"?"};
    if (result->verdict == VERDICT_CORRECT)
        return result->time > 0 ? label_time_as(result->time, result->simulated) : (Label){"✓"};
    return result->verdict == VERDICT_WRONG         ? (Label){"✗"}
           : result->plan.expected == VERDICT_ERROR ? (Label){"-"}
                                                    : (Label){"!"};
}

// A failure has its reason beside it.
static void figure_render(Page *page, const App *app, const Result *result, int size) {
    Label figure = figure_of(app, result);
    int column = 2 * DIGITS_INDENT + digits_width(figure.text, size);
    Page digits = {.width = page->width}, reason = {.width = page->width - column};
    bool failed = has_failed(app, result);
    if (column <= page->width + DIGITS_INDENT)
        digits_render(&digits,
                      failed               ? STYLE_BAD
                      : present_hides(app) ? STYLE_ACCENT
                                           : STYLE_STRONG,
                      DIGITS_INDENT, figure.text, size);
    if (failed)
        result_verdict_render(&reason, result, 0);
    if (digits.count > 0 && reason.count > digits.count) {
        reason.count = digits.count - 1;
        reason.open = reason.lines[reason.count];
        page_add(&reason, STYLE_FAINT, " …");
        page_end(&reason);
    }
    page_join(page, &digits, &reason, reason.count ? column : 0);
    page_gap(page);
    page_free(&digits);
    page_free(&reason);
}

static void hidden_rows_render(Page *page, const App *app) {
    for (int row = 0; row < lab_row_count(&app->lab); row++) {
        const Variant *variant = lab_variant(&app->lab, row);
        page_add(page, STYLE_ACCENT, "%s", row == app->variant ? "▸ " : "  ");
        page_add(page, STYLE_STRONG, "%s", variant->name);
        page_add(page, STYLE_PLAIN, "  %s", variant->about ? variant->about : "");
        page_end(page);
    }
}

// What follows the rows names the baseline, if one is pinned.
static const char *pin_note(Page *rows, int count) {
    if (rows->count <= count)
        return "";
    Text text = {0};
    page_text(&(Page){.lines = rows->lines + count, .count = 1}, &text);
    const char *note = arena_format(&rows->arena, "%.*s ", (int)text.length - 2, text.data + 1);
    text_free(&text);
    return note;
}

// All rows are large where they fit, and else the selected one. The size does not depend on the results.
void slide_draw_results(App *app) {
    static const char widest[] = "~8.88 ms";
    Box area = slide_area(app, false);
    Page page = {.width = area.width}, rows = {.width = area.width}, title = pane_title(slide_box(app), M_("Results"));
    if (present_hides(app))
        hidden_rows_render(&rows, app);
    else
        result_rows_render(&rows, &app->lab, app->variant);
    int count = lab_row_count(&app->lab), width = area.width - DIGITS_INDENT, selected = 0,
        size = digits_size(widest, width, (area.height + 1) / count - 2);
    bool all = size > 0, airy = !all || count * (digits_height(size) + 3) <= area.height + 1;
    size = all ? size : digits_size(widest, width, area.height - count - 2);
    for (int row = 0; row < count && row < rows.count; row++) {
        int first = page.count;
        selected = row == app->variant ? first : selected;
        page_copy_line(&page, &rows, row);
        page_end(&page);
        if (size && (all || row == app->variant)) {
            if (airy)
                page_gap(&page);
            figure_render(&page, app, &app->lab.results[row], size);
        }
        page_spot_lines(&page, first, page.count, (Spot){.kind = SPOT_ROW, .value = row});
    }
    page_add(&title, STYLE_PLAIN, M_("for") " ");
    field_render(&title, &app->lab, app->field);
    page_add(&title, STYLE_PLAIN, " ");
    slide_show(app, &title, present_hides(app) ? SLIDE_HIDDEN_NOTE : pin_note(&rows, count), &page,
               selected < area.height ? 0 : selected - area.height + 1, area);
    page_free(&rows);
    page_free(&page);
}
