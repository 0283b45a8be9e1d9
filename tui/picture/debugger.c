#include "tui/picture/debugger.h"
#include "tui/picture/warp.h"

#include "base/file.h"
#include "base/json.h"
#include "base/typed.h"
#include "debug/words.h"
#include "subject/own_program.h"
#include "tui/text/code.h"

enum { MOST_NAME_WIDTH = 12, LEAST_SOURCE_LINES = 5, LONGEST_VALUE = 2000 };

static void add_value(Arena *arena, const json_t *value, Text *words) {
    const char *key = NULL;
    json_t *part = NULL;
    if (json_is_array(value) || json_is_object(value)) {
        size_t count = 0;
        text_add(words, "{");
        for (; count < json_array_size(value) && words->length < LONGEST_VALUE; count++) {
            text_add(words, count ? ", " : "");
            add_value(arena, json_array_get(value, count), words);
        }
        json_object_foreach((json_t *)value, key, part) {
            text_format(words, "%s%s = ", count++ ? ", " : "", key);
            add_value(arena, part, words);
        }
        text_add(words, count < json_array_size(value) ? ", …}" : "}");
    } else {
        const char *own = debug_scalar_words(arena, value);
        text_add(words, own ? own : "?");
    }
}

static const char *value_words(Arena *arena, const json_t *value) {
    Text words = {0};
    add_value(arena, value, &words);
    const char *copy = arena_string(arena, text_string(&words));
    text_free(&words);
    return copy;
}

static const char *cell_words(Arena *arena, const json_t *value) {
    return json_is_real(value) ? arena_format(arena, "%.4g", json_real_value(value)) : value_words(arena, value);
}

static const char *place_words(Arena *arena, const json_t *answer, const char *extents, const json_t *place) {
    const json_t *shape = json_object_get(answer, extents);
    const char *words = "";
    for (size_t axis = 0; axis < 3; axis++)
        if (!axis || json_integer_value(json_array_get(shape, axis)) > 1 ||
            json_integer_value(json_array_get(shape, 2)) > 1)
            words = arena_format(arena, "%s%s%lld", words, axis ? "," : "",
                                 json_integer_value(json_array_get(place, axis)));
    return words;
}

json_t *debug_question(const Result *row, int launch) {
    json_t *races = json_array();
    for (const Finding *finding = row->findings.items; finding < row->findings.items + row->findings.count; finding++)
        if (text_is(finding->kind, "race"))
            json_array_append_new(races, finding_json(finding));
    return json_pack("{ss s[] si so}", "name", "debug", "commands", "launch", launch, "races", races);
}

static void debug_focus_render(Page *page, const json_t *answer, const json_t *reply) {
    page_add(page, STYLE_STRONG, M_("thread %s of block %s"),
             place_words(&page->arena, answer, "block", json_object_get(reply, "thread")),
             place_words(&page->arena, answer, "grid", json_object_get(reply, "block")));
}

// That of the file which the reply names, or else the kernel's. NULL if the lab does not have it.
static const char *source_text(const Scene *scene, const json_t *reply) {
    const OwnProgram *program = scene->lab->settings.subject->own;
    const char *name = json_text_at(reply, "file");
    const SourceFile *file = !name[0]  ? &lab_variant(scene->lab, scene->row)->source
                             : program ? own_program_file(program, name)
                                       : NULL;
    return file ? file->text : NULL;
}

static void add_line(Page *page, const Scene *scene, const json_t *reply) {
    const int line = json_int_at(reply, "line");
    const char *text = source_text(scene, reply);
    if (!json_object_get(reply, "file")) {
        picture_source_render(page, scene, line);
        return;
    }
    page_add(page, STYLE_FAINT, "%s:%d: ", file_name(json_text_at(reply, "file")), line);
    if (text)
        code_line_add(page, typed_line(text, line) + strspn(typed_line(text, line), " \t"));
}

void debug_place_render(Page *page, const Scene *scene, const json_t *answer, const json_t *reply) {
    debug_focus_render(page, answer, reply);
    if (json_object_get(reply, "writes"))
        page_add(page, STYLE_WARNING, " (%s)",
                 json_is_true(json_object_get(reply, "writes")) ? M_("write") : M_("read"));
    if (json_int_at(reply, "line")) {
        page_add(page, STYLE_PLAIN, ", ");
        add_line(page, scene, reply);
    }
    page_end(page);
}

static void frames_render(Page *page, const json_t *frames) {
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        page_add(page, STYLE_FAINT, "%s", i ? " ← " : "");
        page_add(page, STYLE_CODE, "%s:%d", json_text_at(frame, "function"), json_int_at(frame, "line"));
    }
}

void debug_reply_render(Page *page, const Scene *scene, const json_t *answer, const json_t *reply) {
    const json_t *accesses = json_object_get(reply, "accesses");
    const json_t *value = json_object_get(reply, json_object_get(reply, "value") ? "value" : "values");
    if (value)
        page_paragraph(page, STYLE_LITERAL, 0, value_words(&page->arena, value));
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_is_null(json_array_get(value, i))) {
            page_paragraph(page, STYLE_FAINT, 0, M_("? has no value here."));
            break;
        }
    if (json_object_get(reply, "frames")) {
        frames_render(page, json_object_get(reply, "frames"));
        page_end(page);
    }
    for (size_t i = 0; i < json_array_size(accesses); i++)
        debug_place_render(page, scene, answer, json_array_get(accesses, i));
    if (json_object_get(reply, "message"))
        page_paragraph(page, json_object_get(reply, "failed") ? STYLE_BAD : STYLE_WARNING, 0,
                       json_text_at(reply, "message"));
    if (json_object_get(reply, "note"))
        page_paragraph(page, STYLE_FAINT, 0, json_text_at(reply, "note"));
}

static void add_margin(Page *page, const json_t *answer, int line, int present, bool is_kernels_file) {
    const json_t *stops = json_object_get(json_object_get(answer, "state"), "stops"),
                 *lanes = json_object_get(json_object_get(answer, "view"), "lanes");
    bool stops_here = false;
    int count = 0;
    for (size_t i = 0; is_kernels_file && i < json_array_size(stops); i++)
        stops_here |= json_int_at(json_array_get(stops, i), "line") == line;
    for (size_t i = 0; i < json_array_size(lanes); i++)
        count += json_integer_value(json_array_get(lanes, i)) == line;
    page_add_padded(page, STYLE_FAINT, 3, count ? arena_format(&page->arena, "%d×", count) : "");
    page_add(page, STYLE_BAD, "%s", stops_here ? "*" : " ");
    page_add(page, line == present ? STYLE_SELECTED : STYLE_FAINT, "%s%3d", line == present ? "▸" : " ", line);
    page_add(page, STYLE_PLAIN, " ");
}

static void source_render(Page *page, const Scene *scene, const json_t *answer, const json_t *reply, int height) {
    const char *text = source_text(scene, reply);
    const int present = json_int_at(reply, "line");
    const int first = present > height / 2 ? present - height / 2 : 1, end = page->count + height;
    text = text && present ? typed_line(text, first) : "";
    for (int line = first; page->count < end; line++, text = typed_line(text, 2)) {
        if (*text)
            add_margin(page, answer, line, present, !json_object_get(reply, "file"));
        if (*text && lab_hides_line(scene->lab, scene->row, line))
            page_add(page, STYLE_COMMENT, M_("hidden, as this is the exercise"));
        else if (*text)
            code_line_add(page, text);
        page_end(page);
    }
}

// Where its lanes differ, they follow it.
static void variable_render(Page *page, const json_t *variable) {
    const json_t *lanes = json_object_get(variable, "lanes"), *value = json_object_get(variable, "value");
    bool differ = false;
    size_t count = json_array_size(lanes);
    while (count && json_is_null(json_array_get(lanes, count - 1)))
        count--;
    for (size_t i = 0; i < count; i++)
        differ |= !json_equal(json_array_get(lanes, i), value) && !json_is_null(json_array_get(lanes, i));
    page_add(page, STYLE_CODE, "%s", json_text_at(variable, "name"));
    page_pad(page, MOST_NAME_WIDTH);
    page_add(page, STYLE_PLAIN, " %s", json_is_null(value) ? M_("no value yet") : value_words(&page->arena, value));
    page_pad(page, 2 * MOST_NAME_WIDTH + 1);
    for (size_t i = 0; differ && i < count; i++)
        page_add(page, STYLE_FAINT, "%s %s", i ? "" : " " M_("lanes:"),
                 cell_words(&page->arena, json_array_get(lanes, i)));
    page_end(page);
}

// The first of those that are shown, so that the wanted one is in the middle.
static int first_shown(int wanted, int count, int room) {
    return (int)picture_clamp(wanted - room / 2, 0, count > room ? count - room : 0);
}

// A row of a flat array begins with its first cell's index, and has a power of two of them.
static void array_render(Page *page, const json_t *array, int height) {
    const json_t *cells = json_object_get(array, "cells");
    const char *marks = json_text_at(array, "marks");
    const int count = (int)strnlen(marks, json_array_size(cells)), given = json_int_at(array, "columns"),
              at = (int)picture_clamp(json_int_at(array, "at"), 0, count);
    const long long first = picture_clamp(json_integer_value(json_object_get(array, "first")), 0, INT64_MAX / 2);
    const bool is_flat = given <= 0 || given > count;
    int width = 1, margin = text_width(arena_format(&page->arena, "%4lld", first + count));
    for (int i = 0; i < count; i++)
        width = (int)picture_clamp(text_width(cell_words(&page->arena, json_array_get(cells, (size_t)i))), width,
                                   MOST_NAME_WIDTH);
    const int fitting = (int)picture_clamp((page->width - margin - 1) / (width + 1), 1, INT16_MAX),
              columns = !is_flat              ? given
                        : fitting > WARP_SIZE ? WARP_SIZE
                                              : 1 << (31 - __builtin_clz((unsigned)fitting)),
              rows = (count + columns - 1) / columns, top = first_shown(at / columns, rows, height),
              left = first_shown(at % columns, columns, fitting),
              right = left + fitting < columns ? left + fitting : columns;
    page_add(page, STYLE_CODE, "%s", json_text_at(array, "name"));
    if (right - left < columns)
        page_add(page, STYLE_PLAIN, "[…][%d-%d]", left, right - 1);
    page_add(page, STYLE_FAINT, "  " M_("last accesses: · read, * written; ? has no value"));
    page_end(page);
    for (int row = top; row < rows && row < top + height; row++) {
        page_add(page, STYLE_FAINT, "%*lld ", margin, (first + (long long)row * columns) / (is_flat ? 1 : columns));
        for (int i = row * columns + left; i < count && i < row * columns + right; i++) {
            Style style = marks[i] == 'w' ? STYLE_SELECTED : marks[i] == 'r' ? STYLE_ACCENT : STYLE_PLAIN;
            page_add_padded(page, style, width, cell_words(&page->arena, json_array_get(cells, (size_t)i)));
            page_add(page, style, "%s", marks[i] == 'w' ? "*" : marks[i] == 'r' ? "·" : " ");
        }
        page_end(page);
    }
}

static void warp_part_render(Page *page, Scene scene, const json_t *answer) {
    Page own = {.width = page->width};
    page_end(page);
    scene.height -= page->count;
    if (json_object_get(answer, "traced"))
        warp_render(&own, &scene);
    else
        page_paragraph(&own, STYLE_FAINT, 0,
                       M_("The debugger cannot run this kernel's optimised build. Leave it to see the Warp picture."));
    page_join(page, &own, &(Page){0}, 0);
    page_free(&own);
}

void debug_view_render(Page *page, const Scene *scene, const json_t *answer, bool shows_warp) {
    const json_t *replies = json_object_get(answer, "replies"),
                 *reply = json_array_get(replies, json_array_size(replies) - 1);
    const json_t *view = json_object_get(answer, "view"), *variables = json_object_get(view, "variables"),
                 *array = json_object_get(view, "array");
    Page rest = {.width = page->width};
    debug_focus_render(page, answer, reply);
    page_add(page, STYLE_PLAIN, "  ");
    if (json_object_get(reply, "file"))
        page_add(page, STYLE_FAINT, "%s  ", file_name(json_text_at(reply, "file")));
    frames_render(page, json_object_get(view, "frames"));
    if (json_int_at(view, "round") > 1)
        page_add(page, STYLE_FAINT, "  " M_("round %d"), json_int_at(view, "round"));
    page_end(page);
    debug_reply_render(page, scene, answer, reply);
    if (shows_warp) {
        warp_part_render(page, *scene, answer);
        return;
    }
    const int room = scene->height - page->count - LEAST_SOURCE_LINES - 1, count = (int)json_array_size(variables);
    if (json_is_object(array))
        array_render(&rest, array, (int)picture_clamp(room - count - 1, room / 3, room / 2));
    const int shown = (int)picture_clamp(room - rest.count, 0, count);
    source_render(page, scene, answer, reply,
                  LEAST_SOURCE_LINES + (int)picture_clamp(room - rest.count - shown, 0, scene->height));
    page_end(page);
    for (int i = count - shown; i < count; i++)
        variable_render(page, json_array_get(variables, (size_t)i));
    page_join(page, &rest, &(Page){0}, 0);
    page_free(&rest);
}
