// How a launch is laid over its data: the block or the warp of each element, and the threads that have none.
#include "tui/picture/launch.h"

#include "tui/picture/map.h"

#include <inttypes.h>
#include <math.h>

enum { BLOCK = 1, THREAD = 2, LAUNCH = 3 }; // in a cell
enum { WORDS_LINES = 5, CELLS_A_BLOCK = 4, STRIP_GAP = 2, EIGHTHS = 8 };

typedef struct {
    Sheets sheets;
    Map map;
    int level, widest;
    int lines;
} Layout;

static LaunchView mode_of(const Scene *scene) {
    return (LaunchView)picture_wrap((int)scene->lab->settings.subject->launch_view + scene->viewpoint->mode,
                                    LAUNCH_VIEWS);
}

// A reduction's blocks share out its input, and not its output.
static int largest_sheet(const Sheets *sheets) {
    bool reduces = sheets->input_count && (sheets->output < 0 || sheet_count(&sheets->sheets[sheets->inputs[0]]) >
                                                                     sheet_count(&sheets->sheets[sheets->output]));
    return reduces ? sheets->inputs[0] : sheets->output;
}

// It opens near enough to tell blocks apart, unless something is wrong: then the whole matters more.
static int first_level(const Scene *scene, const Layout *layout, const Map *numbers) {
    Shape block = layout->sheets.planned.plan.block;
    int64_t side = layout->map.sheet->is_matrix ? block.axis[0] : shape_volume(block);
    int level = 0;
    side = mode_of(scene) == BY_WARP && side > WARP_SIZE ? WARP_SIZE : side;
    if (!map_widest_level(numbers))
        return LEVEL_NUMBERS;
    while (side >> (level + 1) >= (layout->map.sheet->is_matrix ? CELLS_A_BLOCK : 2 * CELLS_A_BLOCK) &&
           (!layout->map.sheet->is_matrix || mode_of(scene) != BY_WARP))
        level++;
    int near = map_widest_level(&layout->map);
    return scene->lab->results[scene->row].verdict == VERDICT_CORRECT && level < near ? level : near;
}

// A narrow matrix goes on beside itself.
static int strips_that_fit(const Sheet *sheet, int width) {
    return sheet->is_matrix ? (int)picture_clamp(width / (map_margin(sheet) + 2 * sheet->columns + STRIP_GAP), 1, width)
                            : 1;
}

static bool layout_open(Layout *layout, const Scene *scene, int width) {
    sheets_open(&layout->sheets, scene, ASK_SIMULATOR);
    if (!layout->sheets.count)
        return false;
    const Viewpoint *viewpoint = scene->viewpoint;
    const Sheet *sheet =
        &layout->sheets.sheets[sheets_pick(&layout->sheets, largest_sheet(&layout->sheets), viewpoint)];
    int lines = scene->height - WORDS_LINES + (scene->height < ROOMY_LINES) - element_extra_lines(scene),
        digits = snprintf(NULL, 0, "%" PRId64, shape_volume(layout->sheets.planned.plan.block) - 1);
    Map numbers = map_make(sheet, width, lines, digits + 1, viewpoint);
    layout->lines = lines > 1 ? lines : 1;
    layout->map =
        map_make(sheet, width, layout->lines * strips_that_fit(sheet, width), 1 + sheet->is_matrix, viewpoint);
    layout->widest = map_widest_level(&layout->map);
    layout->level = (int)picture_clamp(viewpoint->zoomed ? viewpoint->zoom : first_level(scene, layout, &numbers),
                                       LEVEL_NUMBERS, layout->widest);
    layout->map = layout->level == LEVEL_NUMBERS ? numbers : layout->map;
    layout->map.level = layout->level;
    return true;
}

typedef struct {
    int64_t block, warp, launch; // the block is -1 if no thread has touched the cell
} Owner;

static int64_t whole_of(const Panel *panel, int cell, int position) {
    return (int64_t)fmin(fmax(panel_number(panel, cell, position), -1), 0x1p48);
}

static Owner owner_of(const Panel *panel, int cell, LaunchView mode) {
    return (Owner){whole_of(panel, cell, BLOCK), mode == BY_WARP ? whole_of(panel, cell, THREAD) / WARP_SIZE : 0,
                   whole_of(panel, cell, LAUNCH)};
}

static bool same_owner(const Panel *panel, int cell, int other, LaunchView mode) {
    Owner a = owner_of(panel, cell, mode), b = owner_of(panel, other, mode);
    return a.block == b.block && a.warp == b.warp && a.launch == b.launch;
}

// Neighbours along each axis differ. In a wrapped vector so do the blocks that come to lie one above the other.
static uint8_t paint_of_owner(const Panel *panel, Owner owner, const json_t *launches) {
    Shape grid = {{1, 1, 1}}, block = grid;
    json_to_shape(json_object_get(json_array_get(launches, (size_t)owner.launch), "grid"), &grid);
    json_to_shape(json_object_get(json_array_get(launches, (size_t)owner.launch), "block"), &block);
    Shape place = shape_coordinates(grid, (uint64_t)owner.block);
    int64_t group = place.axis[0] + 2 * place.axis[1] + 3 * place.axis[2] + owner.warp;
    bool stacks = !panel->is_matrix && panel->wrap * panel->across % (GROUPS * shape_volume(block)) == 0;
    return paint_of_group(stacks ? group % (GROUPS - 1) : group);
}

// A run of cells with one owner begins with a rule and the owner's number, so that it reads without colours.
static const char *run_label(Page *page, const Panel *panel, int cell, int end, LaunchView mode) {
    Owner owner = owner_of(panel, cell, mode);
    int room = (end - cell) * panel->cell_width;
    bool continues = panel->is_matrix && cell >= panel->wrap && same_owner(panel, cell, cell - panel->wrap, mode);
    const char *number = arena_format(&page->arena, "%" PRId64, mode == BY_WARP ? owner.warp : owner.block);
    if (end - cell == 1 && panel->across > 1) // the cell may well have other owners too
        return "|";
    if (room == 1 && !number[1])
        return number;
    return arena_format(&page->arena, "|%s", continues || (int)strlen(number) >= room ? "" : number);
}

static void run_render(Page *page, const Panel *panel, int first, int end, LaunchView mode, const json_t *launches) {
    Owner owner = owner_of(panel, first, mode);
    bool numbers = json_is_true(json_object_get(panel->json, "numbers"));
    const char *label = numbers ? "" : run_label(page, panel, first, end, mode);
    for (int cell = first; cell < end; cell++) {
        if (numbers)
            label = arena_format(&page->arena, "%c%*.0f", cell == first ? '|' : ' ', panel->cell_width - 1,
                                 panel_number(panel, cell, THREAD));
        for (int column = 0; column < panel->cell_width; column++) {
            wchar_t character = *label ? (wchar_t)*label++ : L' ';
            bool last = column + 1 == panel->cell_width;
            if (character == L' ' && !numbers && panel_marks(panel, cell) & MARK_UNTOUCHED)
                character = L'·';
            character = owner.block >= 0 ? character : last ? L'·' : L' ';
            if (cell == panel->cursor && last)
                page_put(page, STYLE_SELECTED, numbers ? character : L'◆');
            else if (owner.block < 0)
                page_put(page, STYLE_BAD, character);
            else
                page_paint(page, (Cell){character == L'|' ? L'▏' : character, STYLE_PLAIN,
                                        paint_of_owner(panel, owner, launches), character == L'|' ? L' ' : character});
        }
    }
}

static void owners_render(Page *page, const Panel *panel, LaunchView mode, const json_t *launches) {
    int room = (int)picture_clamp((int64_t)json_number_at(panel->json, "lines"), 1, INT16_MAX),
        strips = (panel->lines + room - 1) / room, height = strips ? (panel->lines + strips - 1) / strips : 0;
    for (int top = 0; top < height; top++) {
        for (int line = top; line < panel->lines; line += height) {
            int line_end = (int)picture_clamp((int64_t)(line + 1) * panel->wrap, 0, panel->count);
            page_pad(page, line == top ? 0 : page_column(page) + STRIP_GAP);
            panel_begin_line(page, panel, line);
            for (int first = line * panel->wrap, end = first; first < line_end; first = end) {
                while (end < line_end && same_owner(panel, first, end, mode))
                    end++;
                run_render(page, panel, first, end, mode, launches);
            }
        }
        page_end(page);
    }
}

// All threads of the grid, in order, in one line: each cell is as high as its share of them is busy.
static void threads_render(Page *page, const json_t *launch, Shape grid, Shape block) {
    const json_t *idle = json_object_get(launch, "idle");
    int64_t parts = (int64_t)json_array_size(idle), part = (int64_t)json_number_at(launch, "part"),
            threads = shape_volume(grid) * shape_volume(block), each = 1;
    page_add(page, STYLE_FAINT, M_("threads") " ");
    while (parts > each * (page->width - page_column(page)) && each < parts)
        each++;
    for (int64_t first = 0; first < parts; first += each) {
        int64_t count = picture_clamp(threads - first * part, 0, each * part), resting = 0;
        for (int64_t i = first; i < first + each; i++)
            resting += json_integer_value(json_array_get(idle, (size_t)i));
        if (resting >= count)
            page_put(page, STYLE_WARNING, L'░');
        else
            page_put(page, STYLE_ACCENT, L"▁▁▂▃▄▅▆▇█"[picture_clamp((count - resting) * EIGHTHS / count, 0, EIGHTHS)]);
    }
    page_end(page);
}

static void summary_render(Page *page, const json_t *answer, bool roomy) {
    const json_t *cursor = json_object_get(answer, "cursor"),
                 *launch =
                     json_array_get(json_object_get(answer, "launches"), (size_t)json_number_at(cursor, "launch")),
                 *parts = json_object_get(launch, "idle");
    uint64_t untouched = (uint64_t)json_number_at(json_object_get(cursor, "untouched"), "count"), idle = 0;
    Shape grid, block;
    for (size_t i = 0; i < json_array_size(parts); i++)
        idle += (uint64_t)json_integer_value(json_array_get(parts, i));
    if (json_is_true(json_object_get(answer, "faulted"))) {
        page_add(page, STYLE_BAD, M_("Only what came before the fault.") "  ");
    } else if (parts && json_to_shape(json_object_get(launch, "grid"), &grid) &&
               json_to_shape(json_object_get(launch, "block"), &block)) {
        if (roomy)
            threads_render(page, launch, grid, block);
        page_add(page, STYLE_PLAIN, MP_("%s block of %s:", "%s blocks of %s:", shape_volume(grid)),
                 shape_label(grid).text, shape_label(block).text);
        page_add(page, STYLE_PLAIN, " ");
        if (idle)
            page_add(
                page, STYLE_WARNING, "░ %s  ",
                arena_format(&page->arena, MP_("%s idle thread", "%s idle threads", idle), label_count(idle).text));
        else
            page_add(page, STYLE_PLAIN, M_("no idle thread") "  ");
        const json_t *window = json_array_get(json_object_get(answer, "windows"), 0);
        double each = (json_number_at(window, "width") * json_number_at(window, "height") - (double)untouched) /
                      ((double)shape_volume(grid) * (double)shape_volume(block) - (double)idle);
        if (each >= 1.5 && isfinite(each) && json_array_size(json_object_get(answer, "launches")) == 1)
            page_add(page, STYLE_STRONG, "%s  ",
                     arena_format(&page->arena, MP_("%s element a thread", "%s elements a thread", llround(each)),
                                  label_count((uint64_t)llround(each)).text));
    }
    if (untouched)
        page_add(page, STYLE_BAD, "· " M_("%s uncovered"), label_count(untouched).text);
    page_end(page);
}

// Goes on with the open line.
static void data_render(Page *page, const Scene *scene, const json_t *answer) {
    const json_t *cursor = json_object_get(answer, "cursor");
    Panel panel = panel_read(json_array_get(json_object_get(answer, "windows"), 0), cursor);
    if (!json_object_get(panel.json, "authors")) {
        page_end(page);
        page_paragraph(page, STYLE_FAINT, 0, M_("Drawing…"));
        return;
    }
    bool reads = json_is_true(json_object_get(cursor, "read"));
    page_add(page, STYLE_FAINT, "  %s",
             json_is_true(json_object_get(panel.json, "numbers"))
                 ? (reads ? M_("by the thread that reads it") : M_("by the thread that writes it"))
             : mode_of(scene) == BY_WARP
                 ? (reads ? M_("by the warp that reads it") : M_("by the warp that writes it"))
                 : (reads ? M_("by the block that reads it") : M_("by the block that writes it")));
    page_end(page);
    panel_title_render(page, &panel);
    page_end(page);
    owners_render(page, &panel, mode_of(scene), json_object_get(answer, "launches"));
    summary_render(page, answer, scene->height >= ROOMY_LINES);
    element_name_render(page, cursor);
    page_add(page, STYLE_PLAIN, " ");
    element_author_render(page, scene, answer);
}

static void answer_render(Page *page, const Scene *scene, const json_t *answer) {
    const json_t *launches = json_object_get(answer, "launches");
    int64_t count = (int64_t)json_array_size(launches), nth = picture_wrap(scene->viewpoint->item, count);
    int lines = scene->height - 1 - (scene->lab->settings.target == ON_GPU);
    if (!count) {
        page_paragraph(page, STYLE_FAINT, 0, M_("This row launches no kernel."));
        return;
    }
    static const char *const views[LAUNCH_VIEWS] = {M_("blocks"), M_("warps"), M_("SMs"), M_("occupancy")};
    picture_modes_render(page, views, LAUNCH_VIEWS, mode_of(scene));
    if (mode_of(scene) > BY_WARP && count > 1)
        page_add(page, STYLE_FAINT, "  " M_("launch %" PRId64 " of %" PRId64), nth + 1, count);
    if (mode_of(scene) > BY_WARP)
        page_end(page);
    if (mode_of(scene) == BY_MULTIPROCESSOR)
        waves_render(page, &scene->lab->profile, json_array_get(launches, (size_t)nth), (int)scene->viewpoint->y,
                     lines);
    else if (mode_of(scene) == BY_OCCUPANCY)
        occupancy_render(page, &scene->lab->profile, json_array_get(launches, (size_t)nth), lines);
    else
        data_render(page, scene, answer);
    picture_origin_render(page, scene, M_("Simulated at %s"));
}

static void draw(Page *page, const Scene *scene) {
    Layout layout;
    json_t *question = json_pack("{ss}", "name", "cells");
    if (layout_open(&layout, scene, page->width)) {
        json_t *window = map_window(&layout.map);
        json_object_update_new(window, json_pack("{sb si sb}", "authors", true, "lines", layout.lines, "numbers",
                                                 layout.level == LEVEL_NUMBERS));
        json_object_update_new(question, json_pack("{s[o] so}", "windows", window, "cursor", map_cursor(&layout.map)));
    } else if (layout.sheets.planned.plan.request && !layout.sheets.is_pending &&
               scene->lab->results[scene->row].verdict != VERDICT_ERROR && mode_of(scene) <= BY_WARP) {
        scene->viewpoint->mode += BY_MULTIPROCESSOR - (int)mode_of(scene); // there is no data to lay it over
    }
    const json_t *answer = picture_ask(page, scene, ASK_SIMULATOR, question);
    if (answer)
        answer_render(page, scene, answer);
    sheets_close(&layout.sheets);
}

static bool steer(Page *page, const Scene *scene, Steer steer) {
    Viewpoint *viewpoint = scene->viewpoint;
    if (steer == STEER_MODE) {
        viewpoint->mode++;
        if (mode_of(scene) != BY_WARP)
            *viewpoint = (Viewpoint){.mode = viewpoint->mode};
    } else if (mode_of(scene) > BY_WARP) {
        viewpoint->item += (steer == STEER_NEXT) - (steer == STEER_PREVIOUS);
        viewpoint->y = picture_wrap(viewpoint->y + (steer == STEER_DOWN) - (steer == STEER_UP),
                                    scene->lab->profile.multiprocessors);
    } else {
        Layout layout;
        const json_t *cursor = json_object_get(scene->lab->inquiries[ASK_SIMULATOR].answer, "cursor");
        if (layout_open(&layout, scene, page->width) &&
            !map_steer(&layout.map, layout.level, LEVEL_NUMBERS, layout.widest, viewpoint, steer))
            map_seek(&layout.map, json_object_get(cursor, "untouched"), viewpoint);
        sheets_close(&layout.sheets);
    }
    return true;
}

const Painter launch_painter = {.title = M_("Launch"),
                                .is_of_a_launch = true,
                                .draw = draw,
                                .steer = steer,
                                .keys = HINT("m view") HINT("HJKL cursor") HINT("i/o zoom") HINT("[] buffer")};
