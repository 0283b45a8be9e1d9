// The roofline: each row's GFLOP/s over its arithmetic intensity, under the most that the GPU allows at that intensity.
#include "tui/picture/picture.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

#include <math.h>

enum { AXIS_WIDTH = 7, LINES_AROUND = 5, SHORTEST_PLOT = 5, TALLEST_PLOT = 18, WIDEST_PLOT = 90 };

typedef enum { ROOF_FP32, ROOF_FP64, ROOF_TENSOR, ROOF_COUNT } Roof;

typedef struct {
    int row;
    double intensity; // FLOP for each byte to or from DRAM
    Score score;
    Roof roof;        // of most of its operations
    const char *lack; // why it is not on the plot; or NULL
} Dot;

typedef struct {
    const Scene *scene;
    Dot dots[MOST_ROWS + 1];
    int count, columns, lines;
    double bandwidth, roofs[ROOF_COUNT]; // GB/s and GFLOP/s
    bool shows[ROOF_COUNT];
    double left, right, bottom, top; // as powers of ten
} Roofline;

// Beside a GPU the simulator counts at its own size. Unless the subject gives its flops, only the simulator's time goes
// with those counts.
static Dot dot_of(const Lab *lab, int row) {
    const Result *result = &lab->results[row];
    const Launches *counted = result_counted_launches(result);
    LaunchWork work = launches_work(counted);
    Dot dot = {.row = row,
               .score = result_score(result),
               .roof = 2 * work.fp64_flops > work.flops     ? ROOF_FP64
                       : 2 * work.tensor_flops > work.flops ? ROOF_TENSOR
                                                            : ROOF_FP32};
    bool same_size = !result->simulation || result->simulation->same_size;
    if (dot.score.flops <= 0 && !same_size)
        dot.score = (Score){.time = launches_time(counted), .flops = (double)work.flops, .estimated = true};
    else if (lab_is_whole_program(lab, row))
        dot.score.time = launches_time(&result->launches);
    dot.intensity = (same_size ? dot.score.flops : (double)work.flops) / fmax((double)work.dram_bytes, 1);
    dot.lack = result->state == RESULT_STOPPED                               ? M_("stopped")
               : result->state != RESULT_DONE || lab_is_simulating(lab, row) ? M_("yet to come")
               : result->verdict != VERDICT_CORRECT                          ? verdict_words(result)
               : !work.is_known || dot.score.time <= 0                       ? M_("not counted")
               : dot.intensity <= 0                                          ? M_("no floating-point operations")
               : !work.dram_bytes                                            ? M_("no bytes to or from DRAM")
                                                                             : NULL;
    return dot;
}

static double roof_at(const Roofline *plot, double intensity, Roof roof) {
    return fmin(plot->bandwidth * intensity, plot->roofs[roof]);
}

static Roofline roofline_of(const Scene *scene, int width) {
    const DeviceFacts *facts = &scene->lab->profile;
    double fused = 2.0 * facts->multiprocessors * facts->clock_mhz / 1000;
    Roofline plot = {.scene = scene,
                     .bandwidth = facts->speeds.dram_gbs,
                     .roofs = {fused * facts->speeds.fp32_lanes, fused * facts->speeds.fp64_lanes,
                               fused / 2 * tensor_flops_per_cycle(facts)}};
    double least = 1, most = 4 * plot.roofs[ROOF_FP32] / plot.bandwidth, lowest = plot.bandwidth / 10,
           highest = plot.roofs[ROOF_FP32];
    for (int row = 0; row < lab_row_count(scene->lab); row++) {
        if (scene->lab->results[row].state == RESULT_NOT_ASKED)
            continue;
        Dot dot = plot.dots[plot.count++] = dot_of(scene->lab, row);
        if (dot.lack)
            continue;
        least = fmin(least, dot.intensity);
        most = fmax(most, dot.intensity);
        lowest = fmin(lowest, score_gflops(dot.score));
        highest = fmax(highest, score_gflops(dot.score));
        most = fmax(most, 4 * plot.roofs[dot.roof] / plot.bandwidth);
        highest = fmax(highest, plot.roofs[dot.roof]);
        plot.shows[dot.roof] = true;
    }
    plot.left = floor(log10(least / 1.5));
    plot.right = log10(most * 1.5);
    plot.bottom = floor(log10(lowest));
    plot.top = log10(highest);
    plot.columns = (int)picture_clamp(width - AXIS_WIDTH - 1, 2, WIDEST_PLOT);
    plot.lines = (int)picture_clamp(scene->height - LINES_AROUND - plot.count, SHORTEST_PLOT, TALLEST_PLOT);
    return plot;
}

static int column_of(const Roofline *plot, double intensity) {
    return (int)lround((log10(intensity) - plot->left) / (plot->right - plot->left) * (plot->columns - 1));
}

// From the bottom.
static int line_of(const Roofline *plot, double gflops) {
    return (int)lround((log10(gflops) - plot->bottom) / (plot->top - plot->bottom) * (plot->lines - 1));
}

static Style style_of(const Roofline *plot, const Dot *dot) {
    return dot->row == plot->scene->row && !plot->scene->printed ? STYLE_SELECTED : STYLE_ACCENT;
}

// The user's program may have more rows than there are capitals.
static wchar_t letter_of(const Dot *dot) {
    static const wchar_t letters[] = L"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789@&";
    return letters[(size_t)dot->row % (COUNT_OF(letters) - 1)];
}

static bool is_on_roof(const Roofline *plot, Roof roof, double intensity, int line) {
    return plot->shows[roof] && line_of(plot, roof_at(plot, intensity, roof)) == line;
}

static void put_cell(Page *page, const Roofline *plot, int column, int line) {
    const Dot *shown = NULL;
    int count = 0;
    for (const Dot *dot = plot->dots; dot < plot->dots + plot->count; dot++) {
        if (dot->lack || column_of(plot, dot->intensity) != column || line_of(plot, score_gflops(dot->score)) != line)
            continue;
        shown = !count++ || dot->row == plot->scene->row ? dot : shown;
    }
    double intensity = pow(10, plot->left + (plot->right - plot->left) * column / (plot->columns - 1));
    if (shown)
        page_put(page, style_of(plot, shown), count > 1 ? L'*' : letter_of(shown));
    else if (line_of(plot, roof_at(plot, intensity, ROOF_FP32)) == line)
        page_put(page, STYLE_PLAIN, plot->bandwidth * intensity < plot->roofs[ROOF_FP32] ? L'·' : L'─');
    else
        page_put(page, STYLE_FAINT,
                 is_on_roof(plot, ROOF_FP64, intensity, line) || is_on_roof(plot, ROOF_TENSOR, intensity, line) ? L'-'
                                                                                                                : L' ');
}

static Label label_power(int power) {
    Label label;
    snprintf(label.text, sizeof label.text, "%g", pow(10, power));
    return label;
}

static void plot_lines_render(Page *page, const Roofline *plot) {
    for (int line = plot->lines - 1; line >= 0; line--) {
        int power = (int)floor(plot->top);
        while (power >= plot->bottom && line_of(plot, pow(10, power)) != line)
            power--;
        right_render(page, STYLE_FAINT, AXIS_WIDTH - 1, power >= plot->bottom ? label_power(power).text : "");
        page_put(page, STYLE_FAINT, power >= plot->bottom ? L'┤' : L'│');
        for (int column = 0; column < plot->columns; column++)
            put_cell(page, plot, column, line);
        page_end(page);
    }
    page_pad(page, AXIS_WIDTH - 1);
    page_put(page, STYLE_FAINT, L'└');
    for (int power = (int)plot->left; page_column(page) < AXIS_WIDTH + plot->columns;) {
        int at = AXIS_WIDTH + column_of(plot, pow(10, power)), column = page_column(page);
        if (at == column && at + text_width(label_power(power).text) < AXIS_WIDTH + plot->columns)
            page_add(page, STYLE_FAINT, "┬%s", label_power(power).text);
        else
            page_put(page, STYLE_FAINT, L'─');
        power += at <= column;
    }
    page_end(page);
}

static void legend_render(Page *page, const Roofline *plot) {
    int width = 0;
    for (int i = 0; i < plot->count; i++)
        width = (int)fmax(width, text_width(row_name(&page->arena, plot->scene->lab, plot->dots[i].row)));
    for (const Dot *dot = plot->dots; dot < plot->dots + plot->count; dot++) {
        page_put(page, style_of(plot, dot), letter_of(dot));
        page_add(page, STYLE_STRONG, " %s", row_name(&page->arena, plot->scene->lab, dot->row));
        page_pad(page, width + 3);
        if (dot->lack) {
            page_add(page, STYLE_FAINT, "%s", dot->lack);
        } else {
            double roof = roof_at(plot, dot->intensity, dot->roof), rate = score_gflops(dot->score);
            page_add(page, STYLE_PLAIN, M_("%s%.*f GFLOP/s at ~%.*f FLOP/B") ", ", dot->score.estimated ? "~" : "",
                     (rate < 9.95) + (rate < 0.995), rate, (dot->intensity < 9.95) + (dot->intensity < 0.995),
                     dot->intensity);
            double percent = 100 * rate / roof;
            page_add(page, STYLE_PLAIN,
                     roof == plot->bandwidth * dot->intensity ? M_("~%.*f%% of the memory roof")
                     : dot->roof == ROOF_TENSOR               ? M_("~%.*f%% of the tensor cores' roof")
                     : dot->roof == ROOF_FP64                 ? M_("~%.*f%% of the FP64 roof")
                                                              : M_("~%.*f%% of the FP32 roof"),
                     (percent < 0.95) + (percent < 0.095), percent);
        }
        page_wrap(page, 2);
    }
}

static void draw(Page *page, const Scene *scene) {
    const Lab *lab = scene->lab;
    if (lab->profile.speeds.dram_gbs <= 0) {
        picture_lack_render(page, scene, M_("There is no profile to take the roofs from."));
        return;
    }
    Roofline plot = roofline_of(scene, page->width);
    page_add(page, STYLE_STRONG, M_("GFLOP/s ↑ by FLOP for each byte of DRAM →"));
    page_end(page);
    plot_lines_render(page, &plot);
    legend_render(page, &plot);
    page_add(page, STYLE_FAINT,
             lab->settings.target == ON_GPU
                 ? M_("Roofs of the %s profile, not measured on this GPU: %.0f GB/s, %.0f GFLOP/s in FP32")
                 : M_("Roofs of the %s profile: %.0f GB/s, %.0f GFLOP/s in FP32"),
             gpu_short_name(lab->profile.name).text, plot.bandwidth, plot.roofs[ROOF_FP32]);
    if (plot.shows[ROOF_FP64])
        page_add(page, STYLE_FAINT, ", " M_("%.0f in FP64"), plot.roofs[ROOF_FP64]);
    if (plot.shows[ROOF_TENSOR])
        page_add(page, STYLE_FAINT, ", " M_("%.0f on the tensor cores in half precision"), plot.roofs[ROOF_TENSOR]);
    page_add(page, STYLE_FAINT, ". %s",
             lab->settings.target == ON_GPU ? M_("~ is an estimate at the simulator's size, and * is several rows.")
                                            : M_("~ is an estimate, and * is several rows."));
    page_wrap(page, 0);
}

const Painter roofline_painter = {.title = M_("Roofline"), .of_all_rows = true, .draw = draw};
