// A sweep over one setting: a bar for each value, over an axis that begins at 0.
#include "tui/picture/sweep.h"

#include "tui/text/analysis.h"
#include "tui/text/tuning.h"

#include <math.h>

enum { FRAME_LINES = 3, FIGURE_WIDTH = 14, NOTE_WIDTH = 6, COLUMNS_A_TICK = 9, WIDEST_LABEL = 24, MOST_PITCH = 2 };

typedef struct {
    int label_width, width; // of the values, and of the longest bar
    int ticks;
    double tick; // in the figures' own unit
} Axis;

// Ticks are 1, 2 or 5 times a power of ten apart, and a whole number of columns.
static Axis axis_for(const Page *page, const Plot *plot, Extent extent) {
    const SweepAxis *values = &plot->sweep->axes[0];
    Axis axis = {.label_width = text_width(values->name)};
    for (int i = 0; i < values->count; i++)
        axis.label_width = (int)fmax(axis.label_width, fmin(text_width(values->values[i]), WIDEST_LABEL));
    axis.width = (int)fmax(page->width - axis.label_width - 4 - FIGURE_WIDTH - NOTE_WIDTH, COLUMNS_A_TICK);
    if (extent.most <= 0)
        return axis;
    int most_ticks = axis.width / COLUMNS_A_TICK;
    double least = extent.most / most_ticks, decade = pow(10, floor(log10(least)));
    axis.tick = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
    axis.ticks = (int)fmin(ceil(extent.most / axis.tick), most_ticks);
    axis.width -= axis.width % axis.ticks;
    return axis;
}

static void add_bar(Page *page, const Plot *plot, const Trial *trial, Axis axis) {
    Score score = result_score(&trial->result);
    double share = plot_figure(plot, trial) / (axis.tick * axis.ticks);
    int columns = (int)fmax(1, ceil(share * axis.width));
    bar_render(page, trial->rank == RANK_BEST ? STYLE_GOOD : STYLE_ACCENT, share * axis.width / columns, columns);
    page_add(page, trial->rank == RANK_BEST ? STYLE_STRONG : STYLE_PLAIN, " %s",
             !plot->plots_bandwidth           ? label_time_as(score.time, score.estimated).text
             : label_bandwidth(score).text[0] ? label_bandwidth(score).text
             : score.estimated                ? "~0 GB/s"
                                              : "0 GB/s");
    if (trial->rank)
        page_add(page, STYLE_GOOD, " %s%s", trial_mark(trial), trial->rank == RANK_BEST ? " " M_("best") : "");
}

static void add_outcome(Page *page, const Plot *plot, const Trial *trial, Axis axis) {
    const Result *result = &trial->result;
    if (plot_figure(plot, trial) > 0) {
        add_bar(page, plot, trial, axis);
    } else if (result->state == RESULT_DONE) {
        page_add(page, STYLE_PLAIN, " ");
        trial_verdict_render(page, trial);
        page_add(page, STYLE_FAINT, "  %s", trial_reason(&page->arena, trial));
        if (result->verdict == VERDICT_CORRECT && !result_is_lucky(result) && result->time > 0)
            page_add(page, STYLE_PLAIN, "%s", label_time_as(result->time, result->simulated).text);
    } else if (trial == plot->sweep->current) {
        page_add(page, STYLE_WARNING, " %s…", phase_words(result->phase));
    }
}

static void ticks_render(Page *page, Axis axis, Extent extent) {
    int origin = axis.label_width + 3, spacing = axis.ticks ? axis.width / axis.ticks : axis.width + 1;
    page_pad(page, origin);
    for (int column = 0; column <= axis.width; column++)
        page_put(page, STYLE_FAINT, !column ? L'└' : column % spacing ? L'─' : L'┬');
    page_end(page);
    for (int i = 0; i <= axis.ticks; i++) {
        const char *number = arena_format(&page->arena, "%g", i * axis.tick / extent.unit);
        page_pad(page, origin + i * spacing - text_width(number) / 2);
        page_add(page, STYLE_PLAIN, "%s", number);
    }
    page_pad(page, origin + axis.width);
    page_add(page, STYLE_STRONG, " %s", extent.unit_name);
    page_end(page);
}

void plot_bars_render(Page *page, const Plot *plot, int height) {
    const Sweep *sweep = plot->sweep;
    Extent extent = plot_extent(plot);
    Axis axis = axis_for(page, plot, extent);
    int count = sweep->trial_count, room = height - FRAME_LINES, shown = count < room ? count : room;
    int first = plot_window(plot->cursor, count, shown), pitch = count * MOST_PITCH <= room ? MOST_PITCH : 1;
    right_render(page, STYLE_STRONG, axis.label_width + 2, sweep->axes[0].name);
    page_add(page, STYLE_PLAIN, "   ");
    plot_caption_render(page, plot, extent);
    page_end(page);
    for (int line = 0; line < shown * pitch; line++) {
        int point = first + line / pitch;
        page_spot(page, 0, page->width, (Spot){.kind = SPOT_TRIAL, .value = point});
        bool is_bar = line % pitch == pitch - 1, chosen = is_bar && point == plot->cursor;
        bool above = line == 0 && first > 0, below = line == shown - 1 && first + shown < count;
        page_add(page, STYLE_ACCENT, chosen ? "▸ " : above ? "↑ " : below ? "↓ " : "  ");
        right_render(page, chosen ? STYLE_SELECTED : STYLE_PLAIN, axis.label_width,
                     is_bar ? sweep_value(sweep, point, 0) : "");
        page_add(page, STYLE_FAINT, is_bar ? " ┤" : " │");
        if (is_bar)
            add_outcome(page, plot, &sweep->trials[point], axis);
        page_end(page);
    }
    ticks_render(page, axis, extent);
}
