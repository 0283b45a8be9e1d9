// Results as rows.
#include "base/demangle.h"
#include "base/typed.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

#include <math.h>

enum { VERDICT_WIDTH = 10, TIME_WIDTH = 7, BANDWIDTH_WIDTH = 10, SPEED_UP_WIDTH = 7, LONGEST_BAR = 40 };
enum { GFLOPS_WIDTH = 14, UNCHECKED_WIDTH = 12, SHARE_WIDTH = 5, OF_PEAK_WIDTH = 8, AMPLE_BAR = 12, SHORTEST_BAR = 3 };

// False if it is up, or has not been needed.
static bool link_render(Page *page, const Link *link) {
    int waited = (int)(clock_seconds() - link->since);
    if (link->state == LINK_QUEUED)
        page_add(page, STYLE_WARNING, M_("waiting in the queue %d:%02d"), waited / 60, waited % 60);
    else if (link->state == LINK_CONNECTING || link->state == LINK_PAUSING)
        page_add(page, STYLE_WARNING, link->was_up ? M_("reconnecting…") : M_("connecting…"));
    else if (link->state == LINK_DOWN && link->released)
        page_add(page, STYLE_FAINT, M_("idle · given back"));
    else if (link->state == LINK_DOWN && link->losses)
        page_add(page, STYLE_BAD, M_("not connected"));
    else
        return false;
    return true;
}

void device_render(Page *page, const Lab *lab) {
    const Link *link = lab->options.worker.link;
    if (link && !link->tell && link_render(page, link))
        return;
    page_add(page, STYLE_FAINT, "%s", link && lab->has_device ? M_("remote") " " : "");
    const char *name = lab->device + (text_starts(lab->device, "NVIDIA ") ? strlen("NVIDIA ") : 0);
    if (!lab->has_device)
        page_add(page, STYLE_FAINT, lab->runner.failed ? M_("theory only") : M_("looking for a GPU…"));
    else if (lab->settings.target == ON_GPU)
        page_add(page, STYLE_GOOD, "%s · " M_("measured"), name);
    else
        page_add(page, STYLE_WARNING, M_("simulated %s") "%s", gpu_short_name(lab->device).text,
                 lab->options.worker.lock_step ? " · " M_("lock-step") : "");
}

static void add_speed_up(Page *page, const Result *result, const Result *baseline) {
    if (!baseline || baseline == result || result->verdict != VERDICT_CORRECT || result->is_doubted)
        return;
    double ratio = baseline->time / result->time;
    const char *text = ratio > 0 && ratio < 0.05
                           ? arena_format(&page->arena, "1/%.0f", 1 / ratio) // two decimals would say little or nothing
                           : arena_format(&page->arena, "%.*fx", (ratio < 9.95) + (ratio < 1.495), ratio);
    right_render(page, STYLE_STRONG, SPEED_UP_WIDTH, results_too_close(baseline, result) ? "≈" : text);
}

static bool has_bar(const Lab *lab, const Result *result) {
    return lab_can_compare(lab, result) && !result->findings.count;
}

static Label pace_of(const Lab *lab, int row) {
    return lab_is_pinned(lab, row)   ? (Label){M_("baseline")}
           : lab_meets_pin(lab, row) ? label_pace(result_score(&lab->results[row]), lab->pin.score)
                                     : (Label){""};
}

// Where room is short, the warning counts for more than the figure.
static void add_pace(Page *page, const Lab *lab, int row) {
    Score score = result_score(&lab->results[row]);
    Label pace = pace_of(lab, row);
    Contrast contrast = score_compare(score, lab->pin.score);
    bool has_caveat = contrast.other_work && contrast.pace != PACE_INCOMPARABLE && !lab_is_pinned(lab, row);
    const char *text = pace.text;
    int room = page->width - page_column(page) - 1;
    if (has_caveat && text_width(text) > room && contrast.pace != PACE_TOO_CLOSE)
        text = contrast.pace == PACE_FASTER ? M_("faster, other work") : M_("slower, other work");
    if (has_caveat && text_width(text) > room)
        text = M_("other work");
    page_add(page, lab_is_pinned(lab, row) ? STYLE_ACCENT : style_of_pace(score, lab->pin.score), " %s", text);
}

static int last_column_width(const Lab *lab) {
    int widest = 0;
    for (int row = 0; row < lab_row_count(lab); row++)
        widest = text_width(pace_of(lab, row).text) > widest ? text_width(pace_of(lab, row).text) : widest;
    return lab->pin.params ? widest + 1 : SPEED_UP_WIDTH;
}

// A column is left out, in all rows alike, if `room` does not have its `width` and `spare` more.
static int take_column(int *room, int width, int spare) {
    width = *room >= width + spare ? width : 0;
    *room -= width;
    return width;
}

static void add_bar_and_bandwidth(Page *page, const Lab *lab, const Result *result) {
    Score score = result_score(result);
    double longest = 0;
    int gflops_width = 0;
    for (int i = 0; i < MOST_ROWS; i++) {
        longest = has_bar(lab, &lab->results[i]) ? fmax(longest, lab->results[i].time) : longest;
        int length =
            has_bar(lab, &lab->results[i]) ? (int)strlen(label_gflops(result_score(&lab->results[i])).text) : 0;
        if (length) // the tensor cores' figures have a digit more than usual
            gflops_width = (int)fmax(gflops_width, fmax(GFLOPS_WIDTH + result->simulated, length + 1));
    }
    // Where a lesson counts only bytes, GFLOP/s are not its point, and take only room that is left over.
    bool flops_matter = lab->settings.subject->flops.text || !lab->settings.subject->bytes.text;
    int room = page->width - page_column(page) - last_column_width(lab);
    int bandwidth = take_column(&room, lab->settings.subject->bytes.text ? BANDWIDTH_WIDTH + result->simulated : 0, 0),
        gflops = take_column(&room, flops_matter ? gflops_width : 0, 0),
        share = take_column(&room, bandwidth && lab_peak(lab) > 0 ? SHARE_WIDTH + result->simulated : 0,
                            lab->pin.params ? 0 : SHORTEST_BAR),
        words = take_column(&room, share ? OF_PEAK_WIDTH : 0, AMPLE_BAR);
    gflops += take_column(&room, flops_matter ? 0 : gflops_width, AMPLE_BAR);
    if (room >= SHORTEST_BAR)
        bar_render(page, result->verdict == VERDICT_CORRECT ? STYLE_ACCENT : STYLE_FAINT, result->time / longest,
                   room < LONGEST_BAR ? room : LONGEST_BAR);
    right_render(page, STYLE_PLAIN, bandwidth, bandwidth ? label_bandwidth(score).text : "");
    right_render(page, STYLE_PLAIN, share, share ? label_share(lab, score).text : "");
    right_render(page, STYLE_FAINT, words, words && label_share(lab, score).text[0] ? M_("of peak") : "");
    right_render(page, STYLE_PLAIN, gflops, gflops ? label_gflops(score).text : "");
}

static void add_figures(Page *page, const Lab *lab, int row) {
    const Result *result = &lab->results[row];
    right_render(page, STYLE_PLAIN, TIME_WIDTH + result->simulated,
                 label_time_as(result->time, result->simulated).text);
    page_add(page, STYLE_PLAIN, " ");
    if (has_bar(lab, result))
        add_bar_and_bandwidth(page, lab, result);
    else if (result->plan.lock_step)
        page_add(page, STYLE_WARNING, M_("simulated, in lock-step"));
    else if (!lab_meets(lab, result->plan.needs) && lab->settings.target == ON_GPU)
        page_add(page, STYLE_WARNING, M_("simulated: it needs %s"), result->plan.needs);
    else if (lab->captured)
        program_summary_render(page, result);
    else if (!lab_meets_pin(lab, row))
        page_add(page, STYLE_FAINT, M_("other work than the rows above"));
    if (lab_meets_pin(lab, row))
        add_pace(page, lab, row);
    else if (has_bar(lab, result))
        add_speed_up(page, result, lab_baseline(lab));
}

static void add_progress(Page *page, const Result *result) {
    page_add(page, STYLE_WARNING, "%s", phase_words(result->phase));
    if (result->fraction < 0) {
        page_add(page, STYLE_WARNING, "…");
        return;
    }
    page_add(page, STYLE_WARNING, " %3.0f%% ", 100 * fmin(result->fraction, 1));
    int room = page->width - page_column(page);
    bar_render(page, STYLE_WARNING, result->fraction, room < LONGEST_BAR ? room : LONGEST_BAR);
}

static const char *const marks[] = {"✓", "✗", "!"};

static bool is_unchecked(const Result *result) {
    return result->verdict == VERDICT_CORRECT && result->plan.unchecked;
}

static Style verdict_style(const Result *result) {
    if (result->verdict == VERDICT_CORRECT && result->is_doubted)
        return STYLE_WARNING;
    if (is_unchecked(result))
        return STYLE_PLAIN;
    return result->verdict == VERDICT_CORRECT ? STYLE_GOOD : result->exit_code ? STYLE_BAD : STYLE_WARNING;
}

// The one that names a line says most.
static void add_finding(Page *page, const Lab *lab, const Result *result) {
    int count = result->findings.count, shown = 0;
    while (shown < count && !result->findings.items[shown].line)
        shown++;
    page_add(page, verdict_style(result), "%s ", marks[result->verdict]);
    if (result->plan.lock_step)
        page_add(page, STYLE_FAINT, "(%s) ",
                 lab->settings.target == ON_GPU ? M_("simulated, in lock-step") : M_("in lock-step"));
    finding_summary_render(page, &result->findings.items[shown < count ? shown : 0]);
    if (count > 1)
        page_add(page, STYLE_FAINT, ", " M_("and %d more"), count - 1);
}

const char *verdict_words(const Result *result) {
    static const char *const words[] = {
        [VERDICT_CORRECT] = M_("correct"), [VERDICT_WRONG] = M_("wrong"), [VERDICT_ERROR] = M_("error")};
    if (result->verdict == VERDICT_CORRECT && result->is_doubted)
        return M_("in doubt");
    if (result->verdict == VERDICT_CORRECT && result_is_sampled(result))
        return M_("sampled");
    return is_unchecked(result) ? M_("unchecked") : words[result->verdict];
}

// Warnings may come before a compiler's first error.
char *result_gist(Arena *arena, const Result *result) {
    char *message = message_shown(arena, text_string(&result->message));
    const char *log = typed_line(message, 2);
    for (; result->id == MESSAGE_COMPILE_ERROR && *log; log = typed_line(log, 2)) {
        const char *line = arena_copy(arena, log, strcspn(log, "\n"));
        if (strstr(line, ": error") || strstr(line, ": fatal error") || text_starts(line, "ptxas error"))
            return arena_format(arena, "%.*s: %s", (int)strcspn(message, ":\n"), message, line);
    }
    return message;
}

static void add_verdict(Page *page, const Lab *lab, const Result *result) {
    Style style = verdict_style(result);
    int start = page_column(page);
    if (result->plan.expected == VERDICT_ERROR)
        page_add(page, style, "- " M_("not run"));
    else
        page_add(page, style, "%s %s",
                 is_unchecked(result) || (result->verdict == VERDICT_CORRECT && result->is_doubted)
                     ? "?"
                     : marks[result->verdict],
                 verdict_words(result));
    page_pad(page, start + (result->plan.unchecked || lab->captured ? UNCHECKED_WIDTH : VERDICT_WIDTH));
}

// Where there is no time to show, the row has room for what ran, or for what went wrong.
static void add_summary(Page *page, const Result *result) {
    const LaunchRecord *first = result->launches.items;
    size_t count = result->launches.count;
    if (result->verdict != VERDICT_CORRECT || (result->captures.count && is_unchecked(result)))
        page_add(page, STYLE_PLAIN, "%s",
                 result->is_program ? result_gist(&page->arena, result) : text_string(&result->message));
    else if (count)
        page_add(page, STYLE_FAINT, MP_("%s block of %s", "%s blocks of %s", shape_volume(first->grid)),
                 shape_label(first->grid).text, shape_label(first->block).text);
    else
        page_add(page, STYLE_FAINT, M_("on the host"));
    if (result->verdict == VERDICT_CORRECT && count > 1)
        page_add(page, STYLE_FAINT, ", %s",
                 arena_format(&page->arena, MP_("%zu launch", "%zu launches", count), count));
}

const char *row_name(Arena *arena, const Lab *lab, int row) {
    enum { LONGEST_NAME = 24 };
    const Variant *variant = lab_variant(lab, row);
    if (!variant->capture)
        return variant->name;
    bool is_long = text_width(variant->name) > LONGEST_NAME, has_twin = is_long && variant->capture->occurrence;
    for (int other = 1; other < lab_row_count(lab); other++)
        has_twin |= other != row && text_is(lab_variant(lab, other)->name, variant->name);
    const char *name = is_long ? kernel_short_name(arena, variant->name) : variant->name;
    return has_twin ? arena_format(arena, "%s #%llu", name, (unsigned long long)variant->capture->number) : name;
}

const char *row_about(Arena *arena, const Lab *lab, int row) {
    const CaptureSummary *capture = lab_variant(lab, row)->capture;
    if (!capture)
        return lab_variant(lab, row)->about;
    return arena_format(arena, M_("Launch %s of the program, which gives it a grid of %s and a block of %s."),
                        label_count(capture->number).text, shape_label(capture->grid).text,
                        shape_label(capture->block).text);
}

void result_rows_render(Page *page, const Lab *lab, int selected) {
    int name_width = 0;
    for (int i = 0; i < lab_row_count(lab); i++)
        name_width = text_width(row_name(&page->arena, lab, i)) > name_width
                         ? text_width(row_name(&page->arena, lab, i))
                         : name_width;
    for (int i = 0; i < lab_row_count(lab); i++) {
        const Result *result = &lab->results[i];
        if (result->state == RESULT_NOT_ASKED)
            continue;
        page_add(page, STYLE_ACCENT, "%s", selected < 0 ? "" : i == selected ? "▸ " : "  ");
        int start = page_column(page);
        page_add(page, i == selected ? STYLE_STRONG : STYLE_PLAIN, "%s", row_name(&page->arena, lab, i));
        page_pad(page, start + name_width + 1);
        if (result->state == RESULT_RUNNING) {
            add_progress(page, result);
        } else if (result->state != RESULT_DONE) {
            page_add(page, STYLE_FAINT, "%s",
                     result->state == RESULT_WAITING ? M_("waiting") : M_("stopped; r runs it again"));
        } else if (result->findings.count && !result_is_refusal(result)) {
            add_finding(page, lab, result);
        } else {
            add_verdict(page, lab, result);
            if (result->time > 0)
                add_figures(page, lab, i);
            else if (lab_is_whole_program(lab, i) && result->verdict == VERDICT_CORRECT)
                program_summary_render(page, result);
            else
                add_summary(page, result);
        }
        page_end(page);
    }
    if (lab->pin.params) {
        page_pad(page, 2);
        pin_render(page, &lab->pin);
        page_end(page);
    }
}
