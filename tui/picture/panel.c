// A window as the worker has answered it. It is drawn from that alone, so an older answer can stand until the next.
#include "tui/picture/map.h"
#include "tui/text/pages.h"

#include <inttypes.h>
#include <math.h>

static int64_t whole_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

Panel panel_read(const json_t *window, const json_t *cursor) {
    Panel panel = {.json = window,
                   .cells = json_object_get(window, "cells"),
                   .is_matrix = json_is_true(json_object_get(window, "matrix")),
                   .left = whole_at(window, "left"),
                   .top = whole_at(window, "top"),
                   .across = whole_at(window, "across"),
                   .down = whole_at(window, "down"),
                   .cell_width = (int)whole_at(window, "cell_width"),
                   .margin = (int)whole_at(window, "margin"),
                   .cursor = -1};
    panel.count = (int)json_array_size(panel.cells);
    panel.wrap = (int)whole_at(window, panel.is_matrix ? "columns" : "wrap");
    panel.lines = panel.count ? (panel.count - 1) / panel.wrap + 1 : 0;
    if (panel.count && text_is(json_text_at(window, "buffer"), json_text_at(cursor, "buffer")))
        panel.cursor = (int)((whole_at(cursor, "y") - panel.top) / panel.down * panel.wrap +
                             (whole_at(cursor, "x") - panel.left) / panel.across);
    return panel;
}

double panel_number(const Panel *panel, int cell, int position) {
    const json_t *number = json_array_get(json_array_get(panel->cells, (size_t)cell), (size_t)position);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

int panel_marks(const Panel *panel, int cell) {
    return (int)json_integer_value(json_array_get(json_array_get(panel->cells, (size_t)cell), 0));
}

void panel_begin_line(Page *page, const Panel *panel, int line) {
    page_add(page, STYLE_FAINT, "%*" PRId64 " ", panel->margin - 1,
             panel->is_matrix ? panel->top + line * panel->down : panel->left + line * panel->across * panel->wrap);
    int start = page_column(page), rest = panel->count - line * panel->wrap;
    if (panel->cursor >= 0)
        page_spot(page, start, start + panel->cell_width * (rest < panel->wrap ? rest : panel->wrap),
                  (Spot){.kind = SPOT_ELEMENT,
                         .value = panel->left + (panel->is_matrix ? 0 : line * panel->across * panel->wrap),
                         .step = panel->across,
                         .row = panel->is_matrix ? panel->top + line * panel->down : 0,
                         .cell_width = panel->cell_width});
}

void panel_title_render(Page *page, const Panel *panel) {
    int64_t width = whole_at(panel->json, "width"), height = whole_at(panel->json, "height"),
            end = panel->left + panel->across * whole_at(panel->json, "columns");
    page_add(page, STYLE_STRONG, "%s", json_text_at(panel->json, "buffer"));
    if (panel->is_matrix)
        page_add(page, STYLE_PLAIN, "[%" PRId64 "]", height);
    page_add(page, STYLE_PLAIN, "[%" PRId64 "]", width);
    if (panel->is_matrix && width > 1 && end == panel->left + 1)
        page_add(page, STYLE_FAINT, " " M_("column %" PRId64), panel->left);
    else if (panel->is_matrix && (panel->left || end < width))
        page_add(page, STYLE_FAINT, " " M_("columns %" PRId64 "-%" PRId64), panel->left,
                 (end < width ? end : width) - 1);
    int64_t first = panel->is_matrix ? panel->top : panel->left, size = panel->is_matrix ? height : width,
            past = first + (panel->is_matrix ? panel->lines * panel->down : panel->count * panel->across);
    if (panel->count && (first || past < size))
        page_add(page, STYLE_FAINT,
                 past == first + 1 ? (panel->is_matrix ? " " M_("row %" PRId64) : " " M_("element %" PRId64))
                                   : (panel->is_matrix ? " " M_("rows %" PRId64 "-%" PRId64)
                                                       : " " M_("elements %" PRId64 "-%" PRId64)),
                 first, (past < size ? past : size) - 1);
    if (panel->is_matrix && (panel->across > 1 || panel->down > 1))
        page_add(page, STYLE_FAINT, ", " M_("%" PRId64 "x%" PRId64 " a cell"), panel->across, panel->down);
    else if (panel->across > 1)
        page_add(page, STYLE_FAINT, ", " M_("%" PRId64 " a cell"), panel->across);
}

void element_name_render(Page *page, const json_t *cursor) {
    page_add(page, STYLE_STRONG, "%s", json_text_at(cursor, "buffer"));
    if (json_is_true(json_object_get(cursor, "matrix")))
        page_add(page, STYLE_STRONG, "[%" PRId64 "]", whole_at(cursor, "y"));
    page_add(page, STYLE_STRONG, "[%" PRId64 "]", whole_at(cursor, "x"));
}

void element_author_render(Page *page, const Scene *scene, const json_t *answer) {
    const json_t *cursor = json_object_get(answer, "cursor"), *launches = json_object_get(answer, "launches"),
                 *launch = json_array_get(launches, (size_t)whole_at(cursor, "launch"));
    bool reads = json_is_true(json_object_get(cursor, "read"));
    Shape grid, block;
    if (!json_object_get(cursor, "untouched")) {
        page_add(page, STYLE_FAINT,
                 cursor ? M_("too large to follow its threads") : M_("the simulator has no such element"));
    } else if (!json_object_get(cursor, "block") || !json_to_shape(json_object_get(launch, "grid"), &grid) ||
               !json_to_shape(json_object_get(launch, "block"), &block)) {
        page_add(
            page, STYLE_WARNING,
            json_is_true(json_object_get(answer, "faulted"))
                ? (reads ? M_("read by no thread in this failed run") : M_("written by no thread in this failed run"))
                : (reads ? M_("read by no thread") : M_("written by no thread")));
    } else {
        page_add(page, STYLE_PLAIN,
                 reads ? M_("read by thread %s of block %s") : M_("written by thread %s of block %s"),
                 shape_place(block, (uint64_t)whole_at(cursor, "thread")).text,
                 shape_place(grid, (uint64_t)whole_at(cursor, "block")).text);
        if (json_array_size(launches) > 1)
            page_add(page, STYLE_PLAIN, ", " M_("launch %" PRId64), whole_at(cursor, "launch") + 1);
        if (whole_at(cursor, "marks") & MARK_SEVERAL)
            page_add(page, STYLE_WARNING, ", " M_("and by others"));
        page_add(page, STYLE_PLAIN, ", ");
        picture_source_render(page, scene, (int)whole_at(cursor, "line"));
    }
    if (scene->height >= ROOMY_LINES)
        page_wrap(page, 2);
    else
        page_end(page);
}

int element_extra_lines(const Scene *scene) {
    return (scene->height >= ROOMY_LINES) + (scene->lab->settings.target == ON_GPU);
}
