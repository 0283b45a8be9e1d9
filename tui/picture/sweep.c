#include "tui/picture/sweep.h"

#include "subject/own_program.h"
#include "tui/picture/picture.h"
#include "tui/text/analysis.h"
#include "tui/text/tuning.h"

#include <math.h>

// The words under the plot get this much at least, so that it does not jump as they change.
enum { USUAL_WORDS = 4, LEAST_PLOT = 6 };

double plot_figure(const Plot *plot, const Trial *trial) {
    if (!sweep_is_contender(plot->sweep, trial))
        return 0;
    return plot->plots_bandwidth ? result_bandwidth(&trial->result) : trial->result.time;
}

Extent plot_extent(const Plot *plot) {
    Extent extent = {0, 0, 1, plot->plots_bandwidth ? "GB/s" : "µs"};
    for (int i = 0; i < plot->sweep->trial_count; i++) {
        double figure = plot_figure(plot, &plot->sweep->trials[i]);
        extent.most = fmax(extent.most, figure);
        extent.least = figure > 0 && (extent.least == 0 || figure < extent.least) ? figure : extent.least;
    }
    if (!plot->plots_bandwidth && extent.most >= 1e4)
        extent = (Extent){extent.least, extent.most, extent.most >= 1e7 ? 1e6 : 1e3, extent.most >= 1e7 ? "s" : "ms"};
    return extent;
}

void plot_caption_render(Page *page, const Plot *plot, Extent extent) {
    bool estimated = plot->sweep->base.target == ON_SIM;
    page_add(page, STYLE_STRONG, plot->plots_bandwidth ? M_("bandwidth in %s") : M_("time in %s"), extent.unit_name);
    page_add(page, estimated ? STYLE_WARNING : STYLE_PLAIN, estimated ? ", " M_("estimated") : ", " M_("measured"));
    page_add(page, STYLE_FAINT, " (%s)", plot->plots_bandwidth ? M_("more is better") : M_("less is better"));
}

int plot_window(int cursor, int count, int shown) {
    return shown >= count ? 0 : (int)picture_clamp(cursor - shown / 2, 0, count - shown);
}

static void add_figures(Page *page, const Plot *plot, const Trial *trial) {
    Score score = result_score(&trial->result);
    const Pin *pin = &plot->lab->pin;
    page_add(page, STYLE_PLAIN, ", %s", label_time_as(score.time, score.estimated).text);
    if (score.has_spread)
        page_add(page, STYLE_FAINT, " " M_("(%s to %s)"), label_time(score.low).text, label_time(score.high).text);
    if (label_bandwidth(score).text[0])
        page_add(page, STYLE_PLAIN, ", %s", label_bandwidth(score).text);
    if (label_share(plot->lab, score).text[0])
        page_add(page, STYLE_PLAIN, ", " M_("%s of peak"), label_share(plot->lab, score).text);
    if (label_gflops(score).text[0])
        page_add(page, STYLE_PLAIN, ", %s", label_gflops(score).text);
    page_add(page, STYLE_PLAIN, ".");
    if (pin->params)
        page_add(page, style_of_pace(score, pin->score), " " M_("Against the baseline: %s."),
                 label_pace(score, pin->score).text);
}

static void cursor_render(Page *page, const Plot *plot) {
    const Trial *trial = &plot->sweep->trials[plot->cursor];
    page_add(page, STYLE_ACCENT, "▸ ");
    point_render(page, STYLE_STRONG, plot->sweep, trial->point);
    page_add(page, STYLE_PLAIN, "  ");
    if (trial->result.state != RESULT_DONE) {
        page_add(page, STYLE_FAINT, plot->sweep->running ? M_("is yet to come.") : M_("was not reached."));
    } else {
        const char *reason = trial_reason(&page->arena, trial);
        trial_verdict_render(page, trial);
        if (reason[0])
            page_add(page, STYLE_PLAIN, ": %s", reason);
        else if (trial->result.time > 0)
            add_figures(page, plot, trial);
    }
    page_wrap(page, 2);
}

// What to try next in the user's program, where a macro gets few values and shared memory does not follow the block.
static void advice_render(Page *page, const Plot *plot, const Trial *best) {
    const Sweep *sweep = plot->sweep;
    const Subject *subject = sweep->base.subject;
    if (!subject->own || sweep->axis_count > 1 || !sweep_is_complete(sweep))
        return;
    const Parameter *parameter = subject_parameter(subject, sweep->axes->name);
    bool is_macro = parameter && parameter != &subject->parameters[PARAMETER_SHARED] && !parameter->choices;
    int64_t shared = settings_value(&sweep->base, PARAMETER_SHARED);
    if (is_macro && best && sweep->axes->count > 2 && best->point == sweep->axes->count - 1)
        page_paragraph(page, STYLE_FAINT, 0, M_("The best is the last value tried. t takes other values."));
    else if (text_is(sweep->axes->name, "block") && shared)
        page_paragraph(page, STYLE_FAINT, 0,
                       arena_format(&page->arena,
                                    M_("Each block has %s bytes of dynamic shared memory. x sweeps that too."),
                                    label_count((uint64_t)shared).text));
}

void plot_render(Page *page, const Plot *plot, int height) {
    Page words = {.width = page->width};
    const Trial *best = sweep_best_for(plot->sweep, &plot->sweep->trials[plot->cursor]);
    best_paragraph(&words, plot->sweep, plot->lab, plot->sweep->trials[0].row, plot->goal,
                   sweep_is_complete(plot->sweep) ? M_("Best") : M_("Best so far"), best);
    if (plot->copied)
        trial_source_render(&words, plot->sweep, plot->lab, plot->copied);
    else
        cursor_render(&words, plot);
    if (!plot->copied)
        advice_render(&words, plot, best);
    int room = height - (words.count > USUAL_WORDS ? words.count : USUAL_WORDS);
    room = room < LEAST_PLOT ? LEAST_PLOT : room;
    (plot->sweep->axis_count > 1 ? plot_map_render : plot_bars_render)(page, plot, room);
    if (page->count < room)
        page_gap(page);
    page_join(page, &words, &(Page){0}, 0);
    page_free(&words);
}
