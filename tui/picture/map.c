#include "tui/picture/map.h"

#include "tui/picture/captured.h"
#include "tui/text/pages.h"

#include <inttypes.h>

static int sheet_named(const Sheets *sheets, const json_t *name) {
    for (int i = 0; json_is_string(name) && i < sheets->count; i++)
        if (text_is(sheets->sheets[i].name, json_string_value(name)))
            return i;
    return -1;
}

const Subject *scene_subject(const Scene *scene) {
    const Subject *own = lab_variant(scene->lab, scene->row)->subject;
    return own ? own : scene->lab->settings.subject;
}

static const Buffer *declaration_of(const Scene *scene, const char *name) {
    const Subject *subject = scene_subject(scene);
    for (int i = 0; i < subject->buffer_count; i++)
        if (text_is(subject->buffers[i].name, name))
            return &subject->buffers[i];
    return NULL;
}

// A picture from a file is an image, and so is an output of its shape. It is shown first of the inputs.
static void find_images(Sheets *sheets, const Subject *subject, const json_t *buffers) {
    Sheet *output = sheets->output < 0 ? NULL : &sheets->sheets[sheets->output];
    if (output && output->is_matrix && subject->drawing >= DRAW_IMAGE)
        output->channels = subject->drawing == DRAW_COLOUR_IMAGE && output->columns % 3 == 0 ? 3 : 1;
    for (size_t i = json_array_size(buffers); i-- > 0;) {
        const json_t *buffer = json_array_get(buffers, i), *fill = json_object_get(buffer, "fill");
        int index = sheet_named(sheets, json_object_get(buffer, "name"));
        Sheet *sheet = &sheets->sheets[index < 0 ? 0 : index];
        if (index < 0 || !sheet->is_matrix || !sheet->declared || !sheet->declared->data ||
            !sheet->declared->data->shape.channels)
            continue;
        sheet->channels = sheet->columns % 3 ? 1 : sheet->declared->data->shape.channels;
        sheets->black = json_number_at(fill, "low");
        sheets->white = json_number_at(fill, "high");
        if (output && subject->drawing == DRAW_SHADES && output->rows == sheet->rows &&
            output->columns == sheet->columns)
            output->channels = sheet->channels;
        if (sheet != output) {
            sheets->inputs[0] = index;
            sheets->input_count = 1;
        }
    }
}

void sheets_open(Sheets *sheets, const Scene *scene, AnswerSource source) {
    *sheets = (Sheets){0};
    if (scene->lab->results[scene->row].state == RESULT_DONE)
        lab_plan_for(scene->lab, &sheets->planned, scene->row, source);
    if (scene_is_captured(scene)) {
        sheets_of_capture(sheets, scene, source);
        return;
    }
    const json_t *buffers = json_object_get(sheets->planned.plan.request, "buffers"),
                 *check = json_object_get(sheets->planned.plan.request, "check"),
                 *inputs = json_object_get(check, "inputs");
    for (size_t i = 0; i < json_array_size(buffers) && i < MOST_JOB_BUFFERS; i++) {
        const json_t *buffer = json_array_get(buffers, i), *rows = json_object_get(buffer, "rows");
        Sheet sheet = {json_text_at(buffer, "name"),
                       rows != NULL,
                       json_text_at(buffer, "type")[0] == 'f',
                       rows ? json_integer_value(rows) : 1,
                       json_integer_value(json_object_get(buffer, "columns")),
                       declaration_of(scene, json_text_at(buffer, "name")),
                       0};
        if (sheet.rows > 0 && sheet.columns > 0 &&
            (uint64_t)sheet.columns <= MOST_BUFFER_ELEMENTS / (uint64_t)sheet.rows)
            sheets->sheets[sheets->count++] = sheet;
    }
    sheets->output = sheet_named(sheets, json_object_get(check, "output"));
    for (size_t i = 0; i < json_array_size(inputs) && sheets->input_count < MOST_INPUTS_SHOWN; i++) {
        int input = sheet_named(sheets, json_array_get(inputs, i));
        if (input >= 0 && input != sheets->output)
            sheets->inputs[sheets->input_count++] = input;
    }
    find_images(sheets, scene_subject(scene), buffers);
}

void sheets_close(Sheets *sheets) {
    result_clear(&sheets->planned);
}

int sheets_pick(const Sheets *sheets, int first, const Viewpoint *viewpoint) {
    return (int)picture_wrap((first < 0 ? 0 : first) + viewpoint->item, sheets->count);
}

int map_margin(const Sheet *sheet) {
    return snprintf(NULL, 0, "%" PRId64 " ", (sheet->is_matrix ? sheet->rows : sheet->columns) - 1);
}

Map map_make(const Sheet *sheet, int width, int rows, int cell_width, const Viewpoint *viewpoint) {
    int columns = (width - map_margin(sheet)) / cell_width;
    int unit = WARP_SIZE; // lines that begin at round numbers are worth a quarter of the room
    while (unit > 1 && columns % unit > columns / 4)
        unit /= 2;
    columns -= sheet->is_matrix ? 0 : columns % unit;
    return (Map){.sheet = sheet,
                 .columns = columns > 1 ? columns : 1,
                 .rows = rows > 1 ? rows : 1,
                 .cell_width = cell_width,
                 .x = picture_clamp(viewpoint->x, 0, sheet->columns - 1),
                 .y = picture_clamp(viewpoint->y, 0, sheet->rows - 1)};
}

static int64_t room_across(const Map *map) {
    return map->sheet->is_matrix ? map->columns : (int64_t)map->columns * map->rows;
}

static int level_that_fits(int64_t elements, int64_t room) {
    int level = 0;
    while ((elements - 1) >> level >= room)
        level++;
    return level;
}

// The side of a cell, in pixels, at which all of an image fits.
static int64_t fitting_side(const Map *map) {
    int64_t across = (map->sheet->columns / map->sheet->channels - 1) / map->columns + 1,
            down = (map->sheet->rows - 1) / map->rows + 1;
    return across > down ? across : down;
}

static int64_t side_of_cell(const Map *map) {
    return picture_clamp((int64_t)1 << picture_clamp(map->level, 0, 62), 1, fitting_side(map));
}

int map_widest_level(const Map *map) {
    if (map->is_image)
        return level_that_fits(fitting_side(map), 1);
    int across = level_that_fits(map->sheet->columns, room_across(map)),
        down = level_that_fits(map->sheet->rows, map->rows);
    return across > down ? across : down;
}

static int64_t step_along(const Map *map, int64_t elements, int64_t room) {
    int64_t step = (int64_t)1 << picture_clamp(map->level, 0, level_that_fits(elements, room));
    return map->snug ? picture_clamp(step, 1, (elements - 1) / room + 1) : step;
}

static int64_t step_across(const Map *map) {
    return map->is_image ? side_of_cell(map) * map->sheet->channels
                         : step_along(map, map->sheet->columns, room_across(map));
}

static int64_t step_down(const Map *map) {
    return map->is_image ? side_of_cell(map) : map->by_rows ? 1 : step_along(map, map->sheet->rows, map->rows);
}

int map_lines(const Map *map) {
    int64_t lines = map->sheet->is_matrix ? (map->sheet->rows - 1) / step_down(map) + 1
                                          : (map->sheet->columns - 1) / step_across(map) / map->columns + 1;
    return (int)picture_clamp(lines, 1, map->rows);
}

// The view turns a page at a time, so that the cursor moves over a picture that stands still. The last page is full.
static int64_t page_start(int64_t cursor, int64_t size, int64_t unit, int64_t room) {
    return picture_clamp(cursor / unit / room * room, 0, picture_clamp((size - 1) / unit + 1 - room, 0, size)) * unit;
}

int sheet_heading_width(const Sheet *sheet) {
    int width = 0;
    for (int i = 0; sheet->declared && i < sheet->declared->heading_count; i++)
        width = (int)picture_clamp(text_width(sheet->declared->headings[i]), width, INT16_MAX);
    return width;
}

static json_t *headings_of(const Map *map) {
    if (!sheet_heading_width(map->sheet) || sheet_heading_width(map->sheet) >= map->cell_width)
        return NULL;
    json_t *headings = json_array();
    for (int i = 0; i < map->sheet->declared->heading_count; i++)
        json_array_append_new(headings, json_of_text(map->sheet->declared->headings[i]));
    return headings;
}

json_t *map_window(const Map *map) {
    const Sheet *sheet = map->sheet;
    int64_t across = step_across(map), down = step_down(map);
    json_int_t left = sheet->is_matrix ? page_start(map->x, sheet->columns, across, map->columns)
                                       : page_start(map->x, sheet->columns, across * map->columns, map->rows);
    return json_pack("{ss sI sI sI sI sI sI si sb si si si sI sI so*}", "buffer", sheet->name, "row_length",
                     (json_int_t)sheet->columns, "left", left, "top",
                     (json_int_t)page_start(map->y, sheet->rows, down, map->rows), "across", (json_int_t)across, "down",
                     (json_int_t)down, "columns", (json_int_t)room_across(map), "rows", map->rows, "matrix",
                     sheet->is_matrix, "wrap", map->columns, "cell_width", map->cell_width, "margin", map_margin(sheet),
                     "width", (json_int_t)sheet->columns, "height", (json_int_t)sheet->rows, "headings",
                     headings_of(map));
}

json_t *map_cursor(const Map *map) {
    return json_pack("{ss sI sI sI sb}", "buffer", map->sheet->name, "row_length", (json_int_t)map->sheet->columns, "x",
                     (json_int_t)map->x, "y", (json_int_t)map->y, "matrix", map->sheet->is_matrix);
}

bool map_steer(const Map *map, int level, int nearest, int widest, Viewpoint *viewpoint, Steer steer) {
    int64_t x = map->x, y = map->y, sign = steer == STEER_LEFT || steer == STEER_UP ? -1 : 1;
    switch (steer) {
    case STEER_LEFT:
    case STEER_RIGHT: x += sign * step_across(map); break;
    case STEER_UP:
    case STEER_DOWN:
        x += map->sheet->is_matrix ? 0 : sign * step_across(map) * map->columns;
        y += sign * step_down(map);
        break;
    case STEER_IN:
    case STEER_OUT:
        viewpoint->zoom = (int)picture_clamp(level + (steer == STEER_OUT ? 1 : -1), nearest, widest);
        viewpoint->zoomed = true;
        return true;
    case STEER_PREVIOUS:
    case STEER_NEXT:
        viewpoint->item += steer == STEER_NEXT ? 1 : -1;
        viewpoint->zoomed = false;
        return true;
    case STEER_SHAPE:
        *viewpoint = (Viewpoint){.item = viewpoint->item, .mode = viewpoint->mode, .shape = viewpoint->shape + 1};
        return true;
    default: return false;
    }
    viewpoint->x = picture_clamp(x, 0, map->sheet->columns - 1);
    viewpoint->y = picture_clamp(y, 0, map->sheet->rows - 1);
    return true;
}

void map_seek(const Map *map, const json_t *marked, Viewpoint *viewpoint) {
    int64_t next = json_integer_value(json_object_get(marked, "next"));
    if (json_number_at(marked, "count") > 0) {
        viewpoint->x = next % map->sheet->columns;
        viewpoint->y = next / map->sheet->columns;
    }
}
