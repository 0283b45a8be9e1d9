// Copies and kernels by stream, over an axis of time.
#include "tui/picture/timeline.h"

#include "tui/text/analysis.h"
#include "tui/text/groups.h"
#include "tui/text/pages.h"

#include <math.h>

// The view moves by a quarter of its width, and the viewpoint's x counts those.
enum { NAME_WIDTH = 10, TICK_COLUMNS = 10, MOST_ZOOM = 16, STEPS_IN_VIEW = 4, HEIGHT_FOR_BOTH = 13 };
enum { TALLEST_LANE = 3 }; // in lines, with the empty one above it

// A bar ends in `last`, so that two in a row do not read as one. `brief` is for what is far shorter than a column.
static const struct {
    const char *name;
    Style style;
    wchar_t body, last, brief;
} looks[WORK_KINDS] = {
    [WORK_TO_DEVICE] = {M_("to device"), STYLE_CODE, L'▒', L'▒', L'▒'},
    [WORK_TO_HOST] = {M_("to host"), STYLE_KEYWORD, L'▚', L'▚', L'▚'},
    [WORK_OTHER_COPY] = {M_("other copies"), STYLE_PLAIN, L'═', L'═', L'═'},
    [WORK_CHILD] = {M_("children"), STYLE_LITERAL, L'▄', L'▄', L'▖'},
    [WORK_KERNEL] = {M_("kernels"), STYLE_BUILTIN, L'█', L'▉', L'▎'},
};

typedef struct {
    Schedule schedule;
    bool estimated;
    int columns;
    double left, scale; // the place of the first column, and microseconds in one
} Chart;

static double column_at(const Chart *chart, double time) {
    return (schedule_place(&chart->schedule, time) - chart->left) / chart->scale;
}

static int clamped(const Chart *chart, double column) {
    return (int)fmin(fmax(column, 0), chart->columns);
}

static Cell *empty_row(Page *page, const Chart *chart, wchar_t ground, wchar_t cut) {
    const Schedule *schedule = &chart->schedule;
    Cell *cells = ARENA_NEW(&page->arena, Cell, chart->columns + 1);
    for (int i = 0; i < chart->columns; i++)
        cells[i] = (Cell){.character = ground, .style = STYLE_FAINT};
    for (int i = 1; i < schedule->segment_count; i++) {
        double column = column_at(chart, schedule->segments[i].start) - schedule->gap / 2 / chart->scale;
        if (column >= 0)
            cells[clamped(chart, column)].character = cut;
    }
    return cells;
}

static void row_render(Page *page, const Chart *chart, const char *name, const Cell *cells) {
    page_add(page, STYLE_PLAIN, "%s", name);
    page_pad(page, NAME_WIDTH);
    for (int i = 0; i < chart->columns; i++)
        page_put(page, cells[i].style, cells[i].character);
    page_end(page);
}

static void paint(const Chart *chart, const Work *work, Cell *cells) {
    double from = column_at(chart, work->start), length = work->time / chart->scale;
    Style style = looks[work->kind].style;
    int end = clamped(chart, round(from + length));
    for (int i = clamped(chart, round(from)); length >= 1 && i < end; i++)
        cells[i] = (Cell){.character = i + 1 < end ? looks[work->kind].body : looks[work->kind].last, .style = style};
    if (length < 1 && from + length > 0)
        cells[clamped(chart, from + length / 2)] =
            (Cell){.character = length < 0.5 ? looks[work->kind].brief : looks[work->kind].last, .style = style};
}

// What is shorter than a column is painted over the rest, and kernels last, so that none vanishes between two copies.
static void lanes_render(Page *page, const Chart *chart, int height) {
    const Schedule *schedule = &chart->schedule;
    Cell *lanes[MOST_LANES];
    for (int lane = 0; lane < MOST_LANES; lane++)
        lanes[lane] = empty_row(page, chart, L'·', L'┊');
    for (int layer = 0; layer < 3; layer++)
        for (const Work *work = schedule->works; work < schedule->works + schedule->count; work++)
            if (layer == (work->time >= chart->scale ? 0 : work->kind < WORK_CHILD ? 1 : 2))
                paint(chart, work, lanes[work->lane]);
    for (int lane = 0; lane < schedule->lane_count; lane++) {
        // The driver's numbers for streams mean nothing to the program, so they are counted in their order.
        const char *name = arena_format(&page->arena, M_("stream %d"), lane + (schedule->streams[0] != 0));
        if (height > 1)
            page_gap(page);
        row_render(page, chart,
                   !schedule->streams[lane] ? M_("default")
                   : lane == MOST_LANES - 1 ? M_("the rest")
                                            : name,
                   lanes[lane]);
        for (int line = 2; line < height; line++)
            row_render(page, chart, "", lanes[lane]);
    }
}

static void overlap_render(Page *page, const Chart *chart) {
    const Schedule *schedule = &chart->schedule;
    double *load = ARENA_NEW(&page->arena, double, chart->columns);
    for (const Work *work = schedule->works; work < schedule->works + schedule->count; work++) {
        double from = column_at(chart, work->start), to = from + work->time / chart->scale;
        for (int i = clamped(chart, from); i < clamped(chart, ceil(to)); i++)
            load[i] += fmin(to, i + 1) - fmax(from, i);
    }
    Cell *cells = empty_row(page, chart, L' ', L' ');
    for (int i = 0; i < chart->columns; i++)
        if (load[i] >= 0.5)
            cells[i] = (Cell){.character = load[i] < 9.5 ? (wchar_t)(L'0' + lround(load[i])) : L'+',
                              .style = load[i] < 1.5 ? STYLE_FAINT : STYLE_STRONG};
    row_render(page, chart, M_("at once"), cells);
}

// 1, 2 or 5 times a power of ten.
static double round_step(double least) {
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void axis_render(Page *page, const Chart *chart) {
    const Schedule *schedule = &chart->schedule;
    double step = round_step(TICK_COLUMNS * 0.7 * chart->scale), unit = schedule->span >= 2000 ? 1000 : 1;
    int decimals = (int)fmax(0, ceil(-log10(step / unit) - 1e-9)), free_from = 0;
    Cell *line = empty_row(page, chart, L'─', L'┊'), *labels = empty_row(page, chart, L' ', L' ');
    for (const Segment *segment = schedule->segments; segment < schedule->segments + schedule->segment_count;
         segment++) {
        double first = ceil((segment->start + fmax(0, chart->left - segment->place)) / step);
        for (int n = 0; n < chart->columns && (first + n) * step <= segment->end; n++) {
            double time = (first + n) * step;
            int column = clamped(chart, column_at(chart, time));
            const char *label = arena_format(&page->arena, "%.*f", decimals, time / unit);
            line[column].character = L'┬';
            if (column < free_from || column + (int)strlen(label) > chart->columns)
                continue;
            for (free_from = column + 1; *label; label++, free_from++)
                labels[free_from - 1] = (Cell){.character = (wchar_t)*label, .style = STYLE_PLAIN};
        }
    }
    row_render(page, chart, "", line);
    row_render(page, chart, arena_format(&page->arena, "%s%s", chart->estimated ? "~" : "", unit > 1 ? "ms" : "µs"),
               labels);
}

// Adds to the open line, or to a new one if it would not fit.
static void add_entry(Page *page, Style style, wchar_t sign, const char *words) {
    if (page_column(page) && page_column(page) + text_width(words) + 4 > page->width)
        page_end(page);
    page_add(page, style, "%s%lc ", page_column(page) ? "  " : "", (wint_t)sign);
    page_add(page, STYLE_PLAIN, "%s", words);
}

static void legend_render(Page *page, const Chart *chart) {
    static const WorkKind order[] = {WORK_TO_DEVICE, WORK_KERNEL, WORK_CHILD, WORK_TO_HOST, WORK_OTHER_COPY};
    const Schedule *schedule = &chart->schedule;
    for (const WorkKind *kind = order; kind < order + COUNT_OF(order); kind++)
        if (schedule->totals[*kind] > 0)
            add_entry(page, looks[*kind].style, looks[*kind].body,
                      arena_format(&page->arena, "%s %s", looks[*kind].name,
                                   label_time_as(schedule->totals[*kind], chart->estimated).text));
    double cut = schedule->span - schedule->length + schedule->gap * (schedule->segment_count - 1);
    if (schedule->segment_count > 1)
        add_entry(page, STYLE_FAINT, L'┊',
                  arena_format(&page->arena, M_("%s idle, cut out"), label_time_as(cut, chart->estimated).text));
    page_end(page);
}

static void summary_render(Page *page, const Chart *chart, int zoom) {
    const Schedule *schedule = &chart->schedule;
    double overlap = schedule->total / schedule->busy;
    page_add(page, STYLE_STRONG, M_("%s of work"), label_time_as(schedule->total, chart->estimated).text);
    if (schedule->laid_out)
        page_add(page, STYLE_PLAIN, ", " M_("drawn end to end"));
    else if (overlap < 1.005)
        page_add(page, STYLE_PLAIN, ", " M_("with no overlap"));
    else
        page_add(page, STYLE_GOOD, " " M_("overlaps into %s: %.2fx"),
                 label_time_as(schedule->busy, chart->estimated).text, overlap);
    page_add(page, STYLE_FAINT, " (%s)", chart->estimated ? M_("estimated") : M_("measured"));
    if (zoom)
        page_add(page, STYLE_WARNING, " " M_("zoom %dx"), 1 << zoom);
    page_wrap(page, 2);
}

static void kernels_render(Page *page, const Result *result) {
    Groups groups = groups_of_launches(&result->launches);
    page_gap(page);
    for (const Group *group = groups.items; group < groups.items + groups.count; group++) {
        page_add(page, STYLE_PLAIN, "%9s ", group->time > 0 ? label_time_as(group->time, result->simulated).text : "");
        page_pad(page, NAME_WIDTH);
        launch_line_render(page, group->launch, group->count);
        page_wrap(page, NAME_WIDTH + 2);
    }
    if (groups.others)
        page_paragraph(page, STYLE_FAINT, NAME_WIDTH, arena_format(&page->arena, M_("and %zu more"), groups.others));
}

static void chart_render(Page *page, const Scene *scene, Schedule planned) {
    const Result *result = &scene->lab->results[scene->row];
    const Viewpoint *viewpoint = scene->viewpoint;
    Chart chart = {.schedule = planned,
                   .estimated = result->simulated,
                   .columns = page->width > NAME_WIDTH ? page->width - NAME_WIDTH : 1};
    const Schedule *schedule = &chart.schedule;
    if (schedule->count) {
        double in_view = ldexp(schedule->length, -viewpoint->zoom);
        chart.left = in_view * (double)viewpoint->x / STEPS_IN_VIEW;
        chart.scale = in_view / chart.columns;
        summary_render(page, &chart, viewpoint->zoom);
        lanes_render(page, &chart,
                     scene->printed ? 1
                                    : (int)picture_clamp((scene->height - HEIGHT_FOR_BOTH) / schedule->lane_count, 1,
                                                         TALLEST_LANE));
        if (schedule->lane_count > 1)
            overlap_render(page, &chart);
        axis_render(page, &chart);
        legend_render(page, &chart);
    }
    if (result->left_out)
        page_paragraph(page, STYLE_WARNING, 0,
                       arena_format(&page->arena, M_("Later launches and copies that are not drawn: %s."),
                                    label_count(result->left_out).text));
    if (schedule->untimed)
        page_paragraph(page, STYLE_FAINT, 0,
                       arena_format(&page->arena, M_("Launches and copies that have no time, and are not drawn: %s."),
                                    label_count(schedule->untimed).text));
    else if (!schedule->count)
        page_paragraph(page, STYLE_PLAIN, 0, M_("This row launched no kernel and made no copy."));
}

static void draw(Page *page, const Scene *scene) {
    const Result *result = &scene->lab->results[scene->row];
    if (result->state != RESULT_DONE) {
        page_paragraph(page, STYLE_FAINT, 0,
                       result->state == RESULT_STOPPED ? M_("Stopped; r runs it again.")
                                                       : M_("Waiting for the result…"));
        return;
    }
    Schedule schedule = schedule_of(&page->arena, result);
    // A low pane would show nothing of a tree below the chart.
    bool tree_first = scene->height < schedule.lane_count + HEIGHT_FOR_BOTH && child_grids_render(page, result);
    page_gap(page);
    chart_render(page, scene, schedule);
    if (!tree_first && !child_grids_render(page, result))
        kernels_render(page, result);
    if (scene->lab->captured && scene->row)
        page_paragraph(page, STYLE_FAINT, 0, M_("The first row, the program's, has all its launches and copies."));
    if (result->printed.length) {
        page_gap(page);
        page_paragraph(page, STYLE_HEADING, 0, M_("It printed"));
        page_paragraph(page, STYLE_PLAIN, 0, result->printed.data);
    }
    if (result->verdict != VERDICT_CORRECT) {
        page_gap(page);
        result_verdict_render(page, result, 0);
    }
}

static bool steer(Page *page, const Scene *scene, Steer direction) {
    (void)page;
    Viewpoint *viewpoint = scene->viewpoint;
    if (direction == STEER_LEFT || direction == STEER_RIGHT) {
        viewpoint->x += direction == STEER_LEFT ? -1 : 1;
    } else if (direction == STEER_IN && viewpoint->zoom < MOST_ZOOM) {
        viewpoint->zoom++;
        viewpoint->x = 2 * viewpoint->x + STEPS_IN_VIEW / 2;
    } else if (direction == STEER_OUT && viewpoint->zoom > 0) {
        viewpoint->zoom--;
        viewpoint->x = (viewpoint->x - STEPS_IN_VIEW / 2) / 2;
    } else {
        return false;
    }
    int64_t last = STEPS_IN_VIEW * (((int64_t)1 << viewpoint->zoom) - 1);
    viewpoint->x = viewpoint->x < 0 ? 0 : viewpoint->x > last ? last : viewpoint->x;
    return true;
}

const Painter timeline_painter = {.title = M_("Timeline"),
                                  .draw = draw,
                                  .steer = steer,
                                  .keys = HINT("i/o zoom") HINT("H/L move") HINT("J/K scroll")};
