// Results as rows, and one result in full.
#include "tui/text/pages.h"

#include <math.h>

enum {
    VERDICT_WIDTH = 10,
    TIME_WIDTH = 8,
    BANDWIDTH_WIDTH = 10,
    SPEED_UP_WIDTH = 7,
    LONGEST_BAR = 40,
    MOST_LAUNCHES_SHOWN = 32
};

void device_render(Page *page, const Lab *lab) {
    const char *name = lab->device + (text_starts(lab->device, "NVIDIA ") ? strlen("NVIDIA ") : 0);
    if (!lab->has_device)
        page_add(page, STYLE_FAINT, "looking for a GPU…");
    else if (lab->settings.target == ON_GPU)
        page_add(page, STYLE_GOOD, "%s · measured", name);
    else
        page_add(page, STYLE_WARNING, "simulated %.*s", (int)strcspn(name, " "), name);
}

// In eighths of a column; something always shows.
static void add_bar(Page *page, Style style, double share, int width) {
    int start = page_column(page), eighths = (int)fmax(1, round(fmin(share, 1) * width * 8));
    for (; width > 0 && eighths > 0; eighths -= 8)
        page_put(page, style, eighths >= 8 ? L'█' : L"▏▎▍▌▋▊▉"[eighths - 1]);
    page_pad(page, start + width);
}

static void add_right(Page *page, Style style, int width, const char *text) {
    page_pad(page, page_column(page) + width - text_width(text));
    page_add(page, style, "%s", text);
}

static void add_speed_up(Page *page, const Result *result, const Result *baseline) {
    if (!baseline || baseline == result || result->verdict != VERDICT_CORRECT)
        return;
    double ratio = baseline->time / result->time;
    const char *text = results_too_close(baseline, result)
                           ? "≈"
                           : arena_format(&page->arena, "%.*fx", (ratio < 9.95) + (ratio < 1.5), ratio);
    add_right(page, STYLE_STRONG, SPEED_UP_WIDTH, text);
}

static void add_figures(Page *page, const Lab *lab, const Result *result) {
    double longest = 0, bandwidth = result_bandwidth(result);
    for (int i = 0; i < MOST_VARIANTS; i++)
        longest = fmax(longest, lab->results[i].time);
    add_right(page, STYLE_PLAIN, TIME_WIDTH - 1, label_time(result->time).text);
    page_add(page, STYLE_PLAIN, " ");
    int room = page->width - page_column(page) - BANDWIDTH_WIDTH - SPEED_UP_WIDTH;
    add_bar(page, result->verdict == VERDICT_CORRECT ? STYLE_ACCENT : STYLE_FAINT, result->time / longest,
            room < LONGEST_BAR ? room : LONGEST_BAR);
    add_right(page, STYLE_PLAIN, BANDWIDTH_WIDTH,
              bandwidth > 0 ? arena_format(&page->arena, "%.*f GB/s", bandwidth < 9.95, bandwidth) : "");
    add_speed_up(page, result, lab_baseline(lab));
}

static void add_progress(Page *page, const Result *result) {
    page_add(page, STYLE_WARNING, "%s", result->phase[0] ? result->phase : "running");
    if (result->fraction < 0) {
        page_add(page, STYLE_WARNING, "…");
        return;
    }
    page_add(page, STYLE_WARNING, " %3.0f%% ", 100 * fmin(result->fraction, 1));
    int room = page->width - page_column(page);
    add_bar(page, STYLE_WARNING, result->fraction, room < LONGEST_BAR ? room : LONGEST_BAR);
}

static void add_verdict(Page *page, const Result *result) {
    static const char *const marks[] = {"✓", "✗", "!"};
    Style style = result->verdict == VERDICT_CORRECT         ? STYLE_GOOD
                  : result->verdict == result->plan.expected ? STYLE_WARNING
                                                             : STYLE_BAD;
    int start = page_column(page);
    if (result->plan.expected == VERDICT_ERROR)
        page_add(page, style, "- not run");
    else
        page_add(page, style, "%s %s", marks[result->verdict], verdict_name(result->verdict));
    page_pad(page, start + VERDICT_WIDTH);
}

// Where there is no time to show, the row has room for what ran, or for what went wrong.
static void add_summary(Page *page, const Result *result) {
    const json_t *first = json_array_get(result->launches, 0);
    size_t count = json_array_size(result->launches);
    Shape grid, block;
    if (result->verdict != VERDICT_CORRECT)
        page_add(page, STYLE_PLAIN, "%s", text_string(&result->message));
    else if (json_to_shape(json_object_get(first, "grid"), &grid) &&
             json_to_shape(json_object_get(first, "block"), &block))
        page_add(page, STYLE_FAINT, "%s block%s of %s", shape_label(grid).text, plural((uint64_t)shape_volume(grid)),
                 shape_label(block).text);
    else
        page_add(page, STYLE_FAINT, "on the host");
    if (result->verdict == VERDICT_CORRECT && count > 1)
        page_add(page, STYLE_FAINT, ", %zu launches", count);
}

void result_rows_render(Page *page, const Lab *lab, int selected) {
    const Lesson *lesson = lab->settings.lesson;
    int name_width = 0;
    for (int i = 0; i < lesson->variant_count; i++)
        name_width =
            text_width(lesson->variants[i].name) > name_width ? text_width(lesson->variants[i].name) : name_width;
    for (int i = 0; i < lesson->variant_count; i++) {
        const Result *result = &lab->results[i];
        if (result->state == RESULT_NOT_ASKED)
            continue;
        page_add(page, STYLE_ACCENT, "%s", selected < 0 ? "" : i == selected ? "▸ " : "  ");
        int start = page_column(page);
        page_add(page, i == selected ? STYLE_STRONG : STYLE_PLAIN, "%s", lesson->variants[i].name);
        page_pad(page, start + name_width + 1);
        if (result->state == RESULT_RUNNING) {
            add_progress(page, result);
        } else if (result->state != RESULT_DONE) {
            page_add(page, STYLE_FAINT, "%s", result->state == RESULT_WAITING ? "waiting" : "stopped; r runs it again");
        } else {
            add_verdict(page, result);
            if (result->time > 0)
                add_figures(page, lab, result);
            else if (lesson->kind == LESSON_PROGRAM && result->verdict == VERDICT_CORRECT)
                program_summary_render(page, result);
            else
                add_summary(page, result);
        }
        page_end(page);
    }
}

static void launch_render(Page *page, const json_t *launch, int indent) {
    Shape grid, block;
    json_to_shape(json_object_get(launch, "grid"), &grid);
    json_to_shape(json_object_get(launch, "block"), &block);
    page_pad(page, indent);
    page_add(page, STYLE_CODE, "%s", json_text_at(launch, "kernel"));
    page_add(page, STYLE_PLAIN, ": grid %s, block %s", shape_label(grid).text, shape_label(block).text);
    if (json_number_at(launch, "shared_bytes") > 0)
        page_add(page, STYLE_PLAIN, ", %.0f bytes shared", json_number_at(launch, "shared_bytes"));
    if (json_number_at(launch, "time_us") > 0)
        page_add(page, STYLE_PLAIN, ", %s, %.0f registers, occupancy %.0f%%",
                 label_time(json_number_at(launch, "time_us")).text, json_number_at(launch, "registers"),
                 json_number_at(launch, "occupancy_percent"));
    page_wrap(page, indent + 2);
}

static void timing_render(Page *page, const Lab *lab, const Result *result, int indent) {
    const Result *baseline = lab_baseline(lab);
    page_pad(page, indent);
    page_add(page, STYLE_FAINT, "Median of %d run%s, the middle half from %s to %s.", result->repeats,
             plural((uint64_t)result->repeats), label_time(result->time_low).text, label_time(result->time_high).text);
    if (baseline && baseline != result && result->verdict == VERDICT_CORRECT)
        page_add(page, STYLE_FAINT,
                 results_too_close(baseline, result) ? " Too close to call against %s." : " The speed-up is over %s.",
                 lab->settings.lesson->variants[baseline - lab->results].name);
    page_wrap(page, indent);
}

static void kernel_details_render(Page *page, const Lab *lab, const Result *result, int indent) {
    if (result->state != RESULT_DONE)
        return;
    page_paragraph(page, STYLE_PLAIN, indent, text_string(&result->message));
    size_t count = json_array_size(result->launches);
    for (size_t i = 0; i < count && i < MOST_LAUNCHES_SHOWN; i++)
        launch_render(page, json_array_get(result->launches, i), indent);
    if (count > MOST_LAUNCHES_SHOWN)
        page_paragraph(page, STYLE_FAINT, indent,
                       arena_format(&page->arena, "and %zu more launches", count - MOST_LAUNCHES_SHOWN));
    if (result->time > 0)
        timing_render(page, lab, result, indent);
    if (result->printed.length) {
        page_paragraph(page, STYLE_STRONG, indent, "The kernel printed:");
        page_paragraph(page, STYLE_CODE, indent, result->printed.data);
    }
}

void result_details_render(Page *page, const Lab *lab, int variant, int indent) {
    if (lab->settings.lesson->kind == LESSON_PROGRAM)
        program_details_render(page, &lab->results[variant], indent);
    else
        kernel_details_render(page, lab, &lab->results[variant], indent);
}
