// A sweep over two settings: a heat map, in which each cell has its figure too. The brighter, the better.
#include "tui/picture/sweep.h"

#include "tui/picture/picture.h"
#include "tui/text/tuning.h"

#include <math.h>

enum {
    FRAME_LINES = 3,
    LABEL_WIDTH = 8,
    NARROWEST_CELL = 8,
    WIDEST_CELL = 18,
    TALLEST_CELL = 3,
    FIRST_BRIGHT_HEAT = 5
};

// Heat is speed, so the shapes worth having get most of the ramp, however slow the worst are. Figures that are alike
// stay alike in colour, however little the whole map differs.
static const double LEAST_SPAN = 2;

static double span_of(Extent extent) {
    return fmax(extent.most / extent.least, LEAST_SPAN);
}

static int heat_of(const Plot *plot, Extent extent, double figure) {
    double speed = plot->plots_bandwidth ? figure / extent.most : extent.least / figure, slowest = 1 / span_of(extent);
    return (int)picture_clamp((int64_t)((speed - slowest) / (1 - slowest) * HEATS), 0, HEATS - 1);
}

// Letters take the end of the ramp that is farther from the cell's own heat.
static void put_heated(Page *page, wchar_t character, int heat, bool is_fill) {
    page_paint(page, (Cell){is_fill ? L" ░▒▓"[heat * 4 / HEATS] : character, STYLE_PLAIN,
                            paint_of_heat(heat >= FIRST_BRIGHT_HEAT ? 0 : HEATS - 1, heat), character});
}

static Label number_of(const Plot *plot, Extent extent, double figure) {
    Label label;
    double value = figure / extent.unit;
    snprintf(label.text, sizeof label.text, "%s%.*f", plot->sweep->base.target == ON_SIM ? "~" : "",
             (value < 99.95) + (value < 9.995), value);
    return label;
}

static void add_cell_text(Page *text, const Plot *plot, Extent extent, const Trial *trial, int width) {
    double figure = plot_figure(plot, trial);
    bool chosen = trial->point == plot->cursor, done = trial->result.state == RESULT_DONE;
    page_add(text, STYLE_STRONG, "%s", chosen ? "[" : "");
    if (figure > 0)
        page_add(text, STYLE_PLAIN, "%s%s", number_of(plot, extent, figure).text, trial->rank ? trial_mark(trial) : "");
    else if (done && width >= NARROWEST_CELL + 3)
        trial_verdict_render(text, trial);
    else if (done)
        page_add(text, trial_style(trial), "%s", trial_mark(trial));
    else
        page_add(text, STYLE_FAINT, trial == plot->sweep->current ? "…" : "·");
    page_add(text, STYLE_STRONG, "%s", chosen ? "]" : "");
}

static void add_cell(Page *page, const Plot *plot, Extent extent, const Trial *trial, int width, bool with_text) {
    Page text = {0};
    double figure = plot_figure(plot, trial);
    if (with_text)
        add_cell_text(&text, plot, extent, trial, width);
    page_spot(page, page_column(page), page_column(page) + width, (Spot){.kind = SPOT_TRIAL, .value = trial->point});
    int start = (width - text.open.count + 1) / 2;
    for (int column = 0; column < width; column++) {
        int at = column - start;
        Cell cell = at >= 0 && at < text.open.count ? text.open.cells[at] : (Cell){.character = L' '};
        if (figure > 0 && !(trial->point == plot->cursor && cell.character != L' '))
            put_heated(page, cell.character, heat_of(plot, extent, figure),
                       !with_text || at < -1 || at > text.open.count);
        else
            page_put(page, figure > 0 ? STYLE_SELECTED : cell.style, cell.character);
    }
    page_free(&text);
}

static void legend_render(Page *page, const Plot *plot, Extent extent) {
    if (extent.most > 0) {
        double best = plot->plots_bandwidth ? extent.most : extent.least,
               worst = plot->plots_bandwidth ? best / span_of(extent) : best * span_of(extent);
        page_add(page, STYLE_PLAIN, "%s ", number_of(plot, extent, worst).text);
        for (int heat = 0; heat < HEATS; heat++)
            put_heated(page, L' ', heat, true);
        page_add(page, STYLE_PLAIN, " %s %s  ", number_of(plot, extent, best).text, extent.unit_name);
    }
    page_add(page, STYLE_FAINT, "* " M_("best") "  ≈ " M_("too close") "  ✗ " M_("wrong") "  ! " M_("cannot run"));
    page_end(page);
}

static int label_width(const SweepAxis *axis) {
    int widest = text_width(axis->name);
    for (int i = 0; i < axis->count; i++)
        widest = text_width(axis->values[i]) > widest ? text_width(axis->values[i]) : widest;
    return widest < LABEL_WIDTH ? LABEL_WIDTH : widest + 1;
}

void plot_map_render(Page *page, const Plot *plot, int height) {
    const Sweep *sweep = plot->sweep;
    const SweepAxis *down = &sweep->axes[0], *across = &sweep->axes[1];
    Extent extent = plot_extent(plot);
    int label = label_width(down), room = page->width - label, lines = height - FRAME_LINES;
    int width = (int)picture_clamp(room / across->count, NARROWEST_CELL, WIDEST_CELL),
        tall = (int)picture_clamp(lines / down->count, 1, TALLEST_CELL),
        columns = (int)picture_clamp(room / width, 1, across->count), rows = (int)picture_clamp(lines, 1, down->count),
        left = plot_window(sweep_place(sweep, plot->cursor, 1), across->count, columns),
        top = plot_window(sweep_place(sweep, plot->cursor, 0), down->count, rows);
    page_pad(page, label);
    page_add(page, STYLE_STRONG, "%s →   ", across->name);
    plot_caption_render(page, plot, extent);
    if (columns < across->count || rows < down->count)
        page_add(page, STYLE_ACCENT, "  " M_("more %s%s%s%s"), left ? "←" : "", top ? "↑" : "",
                 top + rows < down->count ? "↓" : "", left + columns < across->count ? "→" : "");
    page_end(page);
    page_add(page, STYLE_STRONG, "%s", down->name);
    for (int x = 0; x < columns; x++) {
        page_pad(page, label + x * width + (width - text_width(across->values[left + x]) + 1) / 2);
        page_add(page, STYLE_STRONG, "%s", across->values[left + x]);
    }
    page_end(page);
    for (int line = 0; line < rows * tall; line++) {
        int y = top + line / tall;
        bool with_text = line % tall == tall / 2;
        right_render(page, STYLE_STRONG, label - 1, with_text ? down->values[y] : "");
        page_pad(page, label);
        for (int x = left; x < left + columns; x++)
            add_cell(page, plot, extent, &sweep->trials[y * across->count + x], width, with_text);
        page_end(page);
    }
    if (rows * tall < lines)
        page_gap(page);
    legend_render(page, plot, extent);
}
