// The output beside its inputs, with a cursor on one element.
#include "tui/picture/drawing.h"
#include "tui/text/pages.h"

#include <math.h>

enum {
    MOST_DIGITS = 12,
    WORDS_LINES = 3,
    NUMBER_WIDTH = 8,
    FEW_NUMBERS = 64,
    WIDEST_BAR = 6,
    GUTTER = 2,
    LEAST_FOCUS_LINES = 4
};

// The buffer with the cursor, and those that are drawn before it or beside it.
typedef struct {
    Sheets sheets;
    AnswerSource source;
    Drawing drawing;
    Map map;
    int level, nearest, widest;
    int others[MOST_INPUTS_SHOWN], other_count;
    int lines, width; // for all panels; of the buffer with the cursor
    bool beside;
} Layout;

// An image is one more way to draw, before the others.
static Drawing drawing_for(const Scene *scene, const Sheet *sheet, bool is_output) {
    if (sheet->channels)
        return (Drawing[]){DRAW_IMAGE, DRAW_SHADES, DRAW_NUMBERS, DRAW_BARS}[picture_wrap(scene->viewpoint->mode, 4)];
    Drawing first =
        is_output && scene_subject(scene)->drawing < DRAW_IMAGE ? scene_subject(scene)->drawing : DRAW_SHADES;
    first = first == DRAW_SHADES && sheet_count(sheet) <= FEW_NUMBERS ? DRAW_NUMBERS : first;
    int ways = sheet->is_real || sheet->is_matrix ? DRAW_BITS : DRAW_BITS + 1;
    return (Drawing)picture_wrap((int)first + scene->viewpoint->mode, ways);
}

// Whole numbers are mostly indices and counts, so they get only the columns that they have been seen to need.
static int number_width(const Scene *scene, const Layout *layout, const Sheet *sheet) {
    const Inquiry *inquiry = &scene->lab->inquiries[layout->source];
    // An answer that has just come counts too, or nothing would ask again with wider columns.
    const json_t *windows =
        json_object_get(inquiry->job.state == RESULT_DONE ? inquiry->job.picture : inquiry->answer, "windows");
    Panel last = panel_read(json_array_get(windows, 0), NULL);
    int *digits = &scene->viewpoint->digits;
    if (sheet->is_real || sheet_count(sheet) < WIDEST_BAR)
        return sheet_count(sheet) < WIDEST_BAR ? 2 * NUMBER_WIDTH : NUMBER_WIDTH;
    for (int cell = 0; cell < last.count; cell++)
        if (!(panel_marks(&last, cell) & MARK_UNWRITTEN))
            *digits = (int)picture_clamp(snprintf(NULL, 0, "%.0f", panel_number(&last, cell, 1)), *digits, MOST_DIGITS);
    return (*digits > 2 ? *digits : 2) + 1;
}

static Map map_for(const Scene *scene, const Layout *layout, const Sheet *sheet, int lines) {
    const Viewpoint *viewpoint = scene->viewpoint;
    if (layout->drawing == DRAW_NUMBERS) {
        int width = number_width(scene, layout, sheet), headed = sheet_heading_width(sheet) + 1;
        bool widens = headed > width && map_margin(sheet) + headed * sheet->columns <= layout->width;
        return map_make(sheet, layout->width, lines - 1 - sheet->is_matrix, widens ? headed : width, viewpoint);
    }
    if (layout->drawing == DRAW_SHADES)
        return map_make(sheet, layout->width, sheet->is_matrix ? 2 * (lines - 2) : lines - 1, 1, viewpoint);
    Map map = map_make(sheet, layout->width, layout->drawing == DRAW_BITS ? lines - 2 : 1, 1, viewpoint);
    map.columns = layout->drawing == DRAW_BITS ? 1 : layout->width - BAR_MARGIN;
    return map;
}

// Inputs that are as long as the output get as many lines, where there is room, and else one each.
static int focus_lines(const Layout *layout, const Sheet *sheet) {
    int share = layout->lines / (layout->other_count + 1);
    bool alike = layout->drawing == DRAW_SHADES && layout->other_count && share >= LEAST_FOCUS_LINES;
    if (layout->beside)
        return layout->lines;
    return alike && !sheet->is_matrix ? share : layout->lines - layout->other_count;
}

// The bars of a matrix are the cursor's column, or its row if a column does not fit.
static bool has_upright_bars(const Map *map) {
    return map->sheet->rows > 1 && map->sheet->rows <= map->columns;
}

static void choose_others(Layout *layout, int focus) {
    const Sheets *sheets = &layout->sheets;
    for (int i = 0; focus == sheets->output && i < sheets->input_count; i++)
        layout->others[layout->other_count++] = sheets->inputs[i];
    if (focus != sheets->output && sheets->output >= 0)
        layout->others[layout->other_count++] = sheets->output;
    layout->beside = layout->other_count && layout->drawing == DRAW_SHADES && sheets->sheets[focus].is_matrix &&
                     sheets->sheets[layout->others[0]].is_matrix;
    if (layout->beside)
        layout->other_count = 1;
    else if (layout->lines - layout->other_count < LEAST_FOCUS_LINES * (layout->drawing == DRAW_BARS ? 2 : 1))
        layout->other_count = 0;
}

// A GPU keeps nothing after a fault, so then the values are the simulator's too.
static bool layout_open(Layout *layout, const Scene *scene, int width) {
    const Result *result = &scene->lab->results[scene->row];
    bool on_gpu = scene->lab->settings.target == ON_GPU;
    *layout = (Layout){.source = on_gpu && (result->simulated || result->verdict == VERDICT_ERROR) ? ASK_SIMULATOR
                                                                                                   : ASK_DEVICE,
                       .lines = (int)fmax(scene->height - WORDS_LINES - element_extra_lines(scene), LEAST_FOCUS_LINES)};
    sheets_open(&layout->sheets, scene, layout->source);
    if (!layout->sheets.count)
        return false;
    int focus = sheets_pick(&layout->sheets, layout->sheets.output, scene->viewpoint);
    const Sheet *sheet = &layout->sheets.sheets[focus];
    layout->drawing = drawing_for(scene, sheet, focus == layout->sheets.output);
    bool is_image = layout->drawing == DRAW_IMAGE;
    layout->drawing = is_image ? DRAW_SHADES : layout->drawing;
    choose_others(layout, focus);
    layout->width = layout->beside ? (width - GUTTER) / 2 : width;
    bool numbers = layout->drawing == DRAW_NUMBERS, zooms = layout->drawing != DRAW_BITS;
    layout->drawing = numbers ? DRAW_SHADES : layout->drawing;
    layout->map = map_for(scene, layout, sheet, focus_lines(layout, sheet));
    layout->map.is_image = is_image;
    layout->nearest = layout->drawing == DRAW_SHADES ? LEVEL_NUMBERS : 0;
    zooms &= layout->drawing != DRAW_BARS || !has_upright_bars(&layout->map);
    layout->widest = zooms ? map_widest_level(&layout->map) : 0;
    layout->level = (int)picture_clamp(scene->viewpoint->zoomed ? scene->viewpoint->zoom
                                       : numbers                ? LEVEL_NUMBERS
                                                                : layout->widest,
                                       layout->nearest, layout->widest);
    if (layout->level == LEVEL_NUMBERS) {
        layout->drawing = DRAW_NUMBERS;
        layout->map = map_for(scene, layout, sheet, focus_lines(layout, sheet));
    }
    layout->map.level = layout->level;
    layout->map.snug = sheet->is_matrix || layout->drawing == DRAW_BARS;
    layout->map.by_rows = layout->drawing == DRAW_BARS;
    return true;
}

static json_t *window_of(const Layout *layout, const Map *map) {
    json_t *window = map_window(map);
    if (map->is_image)
        json_object_update_new(window, json_pack("{si sf sf}", "channels", map->sheet->channels, "black",
                                                 layout->sheets.black, "white", layout->sheets.white));
    return window;
}

static json_t *focus_window(const Layout *layout) {
    const Map *map = &layout->map;
    json_t *window = window_of(layout, map);
    json_object_set_new(window, "drawing", json_integer(layout->drawing));
    if (layout->drawing != DRAW_BARS)
        return window;
    const Sheet *sheet = map->sheet;
    bool column = has_upright_bars(map);
    double bars = column ? (double)sheet->rows
                         : fmin(ceil((double)sheet->columns / json_number_at(window, "across")), map->columns);
    json_object_update_new(window, json_pack("{sb si sI si si}", "peaks", true, "lines", focus_lines(layout, sheet) - 3,
                                             "top", (json_int_t)map->y, "down", 1, "cell_width",
                                             (int)fmin(map->columns / bars, WIDEST_BAR)));
    if (column)
        json_object_update_new(window, json_pack("{sI si si si sI}", "left", (json_int_t)map->x, "top", 0, "across", 1,
                                                 "columns", 1, "rows", (json_int_t)sheet->rows));
    return window;
}

// One of the same shape shows the same elements. NULL if there is no room for it.
static json_t *other_window(const Scene *scene, const Layout *layout, const Sheet *sheet) {
    const Map *focus = &layout->map;
    bool flat = layout->drawing == DRAW_SHADES || layout->drawing == DRAW_NUMBERS;
    int taken = flat && !focus->sheet->is_matrix ? map_lines(focus) + 1 : focus_lines(layout, focus->sheet),
        lines = layout->beside ? layout->lines : (layout->lines - taken) / layout->other_count;
    if (sheet->is_matrix && lines < 3)
        return NULL;
    int name_excess = lines < 3 ? (int)fmax(text_width(sheet->name) + 1 - map_margin(sheet), 0) : 0;
    Map map = map_make(sheet, layout->width - name_excess,
                       sheet->is_matrix ? 2 * (lines - 2)
                       : lines < 3      ? 1
                                        : lines - 1,
                       1, scene->viewpoint);
    bool same = flat && sheet->rows == focus->sheet->rows && sheet->columns == focus->sheet->columns &&
                (layout->beside || map.rows >= map_lines(focus));
    map.is_image = focus->is_image && sheet->channels;
    same &= !focus->is_image || sheet->channels == focus->sheet->channels;
    map.level = map_widest_level(&map);
    map.snug = sheet->is_matrix;
    if (same) {
        map = *focus;
        map.sheet = sheet;
    }
    json_t *window = window_of(layout, &map);
    json_object_update_new(window, json_pack("{si sb sb}", "drawing", same ? layout->drawing : DRAW_SHADES, "inline",
                                             !same && map.rows == 1, "beside", layout->beside));
    return window;
}

static json_t *question_of(const Scene *scene, const Layout *layout) {
    json_t *windows = json_pack("[o]", focus_window(layout));
    for (int i = 0; i < layout->other_count; i++)
        json_array_append_new(windows, other_window(scene, layout, &layout->sheets.sheets[layout->others[i]]));
    return json_pack("{ss so so}", "name", "cells", "windows", windows, "cursor", map_cursor(&layout->map));
}

static void panels_render(Page *page, const json_t *answer) {
    const json_t *windows = json_object_get(answer, "windows"), *cursor = json_object_get(answer, "cursor");
    bool beside = json_is_true(json_object_get(json_array_get(windows, 1), "beside"));
    Page halves[2] = {{.width = (page->width - GUTTER) / 2}, {.width = (page->width - GUTTER) / 2}};
    for (size_t i = 1, count = json_array_size(windows); i <= count; i++) {
        Panel panel = panel_read(json_array_get(windows, i % count), cursor);
        drawing_render(beside ? &halves[i == count] : page, &panel);
    }
    page_join(page, &halves[0], &halves[1], halves[0].width + GUTTER);
    page_free(&halves[0]);
    page_free(&halves[1]);
}

static void verdict_render(Page *page, const json_t *answer) {
    const json_t *cursor = json_object_get(answer, "cursor");
    double wrong = json_number_at(json_object_get(cursor, "wrong"), "count"),
           unwritten = json_number_at(json_object_get(cursor, "unwritten"), "count");
    if (json_is_true(json_object_get(answer, "faulted")))
        page_add(page, STYLE_BAD, M_("As the fault left it.") "  ");
    if (wrong > 0)
        page_add(page, STYLE_BAD, "× " M_("%s wrong") "  ", label_count((uint64_t)wrong).text);
    if (unwritten > 0)
        page_add(page, STYLE_BAD, "· " M_("%s never written") "  ", label_count((uint64_t)unwritten).text);
    if (wrong + unwritten > 0)
        page_add(page, STYLE_FAINT, M_("w goes there"));
    else if (json_object_get(cursor, "expected"))
        page_add(page, STYLE_GOOD, "✓ " M_("every element matches"));
    page_end(page);
}

static void element_render(Page *page, const Sheets *sheets, const Sheet *sheet, const json_t *cursor) {
    int marks = (int)json_number_at(cursor, "marks");
    element_name_render(page, cursor);
    if (marks & MARK_UNWRITTEN)
        page_add(page, STYLE_BAD, " " M_("was never written"));
    else
        page_add(page, marks & MARK_WRONG ? STYLE_BAD : STYLE_PLAIN, " = %s", json_text_at(cursor, "got"));
    if (json_object_get(cursor, "expected"))
        page_add(page, STYLE_PLAIN, ", " M_("expected %s"), json_text_at(cursor, "expected"));
    if (sheets->planned.captures.count) // a lesson's own text says what its buffers hold
        page_add(page, STYLE_FAINT, "  " M_("type %s"),
                 sheets->planned.captures.items->buffers.items[sheet - sheets->sheets].type);
    page_end(page);
}

// The GPU's values do not wait for the simulator's writers.
static void author_render(Page *page, const Scene *scene, const Layout *layout, const json_t *answer) {
    bool from_gpu = scene->lab->settings.target == ON_GPU && layout->source == ASK_DEVICE;
    if (from_gpu) {
        const Inquiry *inquiry = lab_ask(scene->lab, scene->row, ASK_SIMULATOR,
                                         json_pack("{ss so}", "name", "cells", "cursor", map_cursor(&layout->map)));
        answer = inquiry ? inquiry->answer : NULL;
    }
    if (answer)
        element_author_render(page, scene, answer);
    picture_origin_render(page, scene,
                          from_gpu ? M_("Values from the GPU; threads simulated at %s") : M_("Simulated at %s"));
}

static void draw(Page *page, const Scene *scene) {
    Layout layout;
    if (!layout_open(&layout, scene, page->width)) {
        if (!layout.sheets.is_pending || picture_ask(page, scene, layout.source, json_pack("{ss}", "name", "cells")))
            picture_lack_render(page, scene, M_("This kernel has no buffers to draw."));
    } else {
        const json_t *answer = picture_ask(page, scene, layout.source, question_of(scene, &layout));
        if (answer && layout.drawing == DRAW_NUMBERS) { // which may have brought longer ones than there was room for
            sheets_close(&layout.sheets);
            layout_open(&layout, scene, page->width);
            answer = picture_ask(page, scene, layout.source, question_of(scene, &layout));
        }
        if (answer && !json_object_get(json_array_get(json_object_get(answer, "windows"), 0), "drawing")) {
            page_paragraph(page, STYLE_FAINT, 0, M_("Drawing…"));
        } else if (answer) {
            panels_render(page, answer);
            verdict_render(page, answer);
            element_render(page, &layout.sheets, layout.map.sheet, json_object_get(answer, "cursor"));
            author_render(page, scene, &layout, answer);
        }
    }
    sheets_close(&layout.sheets);
}

static bool steer(Page *page, const Scene *scene, Steer steer) {
    Layout layout;
    Viewpoint *viewpoint = scene->viewpoint;
    if (layout_open(&layout, scene, page->width) &&
        !map_steer(&layout.map, layout.level, layout.nearest, layout.widest, viewpoint, steer)) {
        const json_t *cursor = json_object_get(scene->lab->inquiries[layout.source].answer, "cursor"),
                     *wrong = json_object_get(cursor, "wrong");
        if (steer == STEER_SEEK)
            map_seek(&layout.map, json_number_at(wrong, "count") > 0 ? wrong : json_object_get(cursor, "unwritten"),
                     viewpoint);
    }
    viewpoint->mode += steer == STEER_MODE;
    viewpoint->zoomed &= steer != STEER_MODE;
    sheets_close(&layout.sheets);
    return true;
}

const Painter output_painter = {.title = M_("Output"),
                                .is_of_a_launch = true,
                                .draw = draw,
                                .steer = steer,
                                .keys = HINT("HJKL cursor") HINT("i/o zoom") HINT("m style") HINT("[] buffer")};
