// PTX and SASS: each run of instructions beside the source line that it comes from, with that line's counters.
#include "tui/picture/code.h"
#include "tui/text/code.h"
#include "tui/text/counters.h"
#include "tui/text/pages.h"

#include <stdio.h>
#include <strings.h>

// A library's kernels have thousands of instructions, and the page is made again for every key.
enum { ROWS_AT_ONCE = 1500 };

enum { SIDE_BY_SIDE_WIDTH = 72, WIDEST_SOURCE = 70, NUMBER_WIDTH = 4, OPCODE_WIDTH = 14, MOST_MIX_LINES = 3 };

typedef struct {
    const Scene *scene;
    const char **lines; // of the source, from line 1 on
    bool *shown;        // already, in this function
    int line_count;
    Table by_line; // this function's counters
} Sheet;

static int row_line(const json_t *rows, size_t i) {
    return (int)json_integer_value(json_array_get(json_array_get(rows, i), 0));
}

static const char *row_text(const json_t *rows, size_t i) {
    const char *text = json_string_value(json_array_get(json_array_get(rows, i), 1));
    return text ? text : "";
}

// What the lessons are about stands out: memory, working together, and jumps.
static Style opcode_style(const char *opcode) {
    static const struct {
        const char *stems;
        Style style;
    } kinds[] = {{"ld st atom red ldu LD LDG LDS LDL ST STG STS STL ATOM ATOMG ATOMS RED REDG", STYLE_BUILTIN},
                 {"bar barrier shfl vote match membar fence BAR SHFL VOTE VOTEU MATCH MEMBAR WARPSYNC", STYLE_LITERAL},
                 {"bra brx call ret exit BRA BRX CALL RET EXIT", STYLE_KEYWORD}};
    Label stem;
    snprintf(stem.text, sizeof stem.text, "%.*s", (int)strcspn(opcode, ". "), opcode);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_word_index(kinds[i].stems, stem.text) >= 0 && !text_starts(opcode + strlen(stem.text), ".param"))
            return kinds[i].style;
    return STYLE_PLAIN;
}

static void instruction_render(Page *page, const char *text) {
    if (text_ends(text, ":")) {
        page_add(page, STYLE_ACCENT, "%s", text);
        page_end(page);
        return;
    }
    size_t guard = *text == '@' ? strcspn(text, " ") : 0;
    const char *opcode = text + guard + (guard && text[guard]), *operands = opcode + strcspn(opcode, " ");
    page_add(page, STYLE_ACCENT, " %.*s", (int)(opcode - text), text);
    page_append(page, opcode_style(opcode), opcode, (size_t)(operands - opcode));
    page_pad(page, OPCODE_WIDTH);
    page_add(page, STYLE_PLAIN, "%s", operands);
    page_wrap(page, 4);
}

// The compiler scatters a line's instructions, so a line may come up again: then it takes one faint row.
static void source_render(Page *page, Sheet *sheet, int line) {
    const Scene *scene = sheet->scene;
    if (line < 1 || line > sheet->line_count) {
        page_add(page, STYLE_FAINT, "%*s" M_("(no line of this source)"), NUMBER_WIDTH, "");
        page_end(page);
        return;
    }
    const char *text = sheet->lines[line - 1] + strspn(sheet->lines[line - 1], " \t");
    bool hidden = lab_hides_line(scene->lab, scene->row, line);
    if (hidden || sheet->shown[line - 1]) {
        page_add(page, STYLE_FAINT, "%*d %.*s", NUMBER_WIDTH - 1, line, hidden ? INT16_MAX : (int)strcspn(text, "\r"),
                 hidden ? M_("(hidden: the exercise)") : text);
        page_end(page);
    } else {
        code_line_render(page, text, code_language_of(lab_variant(scene->lab, scene->row)->source.name), line,
                         &(bool){false});
    }
    if (!sheet->shown[line - 1])
        source_notes_render(page, scene->lab, scene->row, &sheet->by_line, line, NUMBER_WIDTH);
    sheet->shown[line - 1] = true;
}

static void copy_line(Page *page, const Page *from, int index) {
    for (int i = 0; index < from->count && i < from->lines[index].count; i++)
        page_put(page, from->lines[index].cells[i].style, from->lines[index].cells[i].character);
}

static void run_render(Page *page, Sheet *sheet, const json_t *rows, size_t first, size_t end) {
    bool beside = page->width >= SIDE_BY_SIDE_WIDTH;
    int half = page->width / 2 - 2, column = !beside ? NUMBER_WIDTH : half < WIDEST_SOURCE ? half : WIDEST_SOURCE;
    Page source = {.width = column - 1}, code = {.width = page->width - column - 1};
    source_render(beside ? &source : page, sheet, row_line(rows, first));
    bool hidden = lab_hides_line(sheet->scene->lab, sheet->scene->row, row_line(rows, first));
    for (size_t i = first; i < end && !hidden; i++)
        instruction_render(&code, row_text(rows, i));
    for (int i = 0; i < source.count || i < code.count; i++) {
        copy_line(page, &source, i);
        page_pad(page, column);
        page_put(page, STYLE_FAINT,
                 i >= code.count       ? L' '
                 : code.count == 1     ? L'╶'
                 : i == 0              ? L'╭'
                 : i == code.count - 1 ? L'╰'
                                       : L'│');
        copy_line(page, &code, i);
        page_end(page);
    }
    page_free(&source);
    page_free(&code);
}

static const char *opcode_of(const char *text) {
    return *text == '@' && strchr(text, ' ') ? strchr(text, ' ') + 1 : text;
}

static void heading_render(Page *page, const json_t *function) {
    const json_t *rows = json_object_get(function, "rows");
    uint64_t instructions = 0, branches = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *text = row_text(rows, i), *opcode = opcode_of(text);
        instructions += !text_ends(text, ":");
        branches += strncasecmp(opcode, "bra", 3) == 0 || strncasecmp(opcode, "brx", 3) == 0;
    }
    page_add(page, STYLE_HEADING, "%s", code_function_name(&page->arena, function));
    page_add(page, STYLE_FAINT, "  %s", json_is_true(json_object_get(function, "kernel")) ? "" : M_("called") "; ");
    page_add(page, STYLE_FAINT, MP_("%s instruction", "%s instructions", instructions), label_count(instructions).text);
    page_add(page, STYLE_FAINT, ", ");
    page_add(page, STYLE_FAINT, MP_("%s branch", "%s branches", branches), label_count(branches).text);
    page_wrap(page, 2);
}

// Those that stand out, and arithmetic on reals. Branches are in the heading.
static bool is_of_note(const char *opcode) {
    Label stem;
    snprintf(stem.text, sizeof stem.text, "%.*s", (int)strcspn(opcode, "."), opcode);
    bool on_reals = text_ends(opcode, ".f32") || text_ends(opcode, ".f64");
    if (text_word_index("add sub mul fma div sqrt rsqrt rcp sin cos", stem.text) >= 0)
        return on_reals;
    return text_word_index("call CALL FADD FMUL FFMA DADD DMUL DFMA MUFU", stem.text) >= 0 ||
           opcode_style(opcode) == STYLE_BUILTIN || opcode_style(opcode) == STYLE_LITERAL;
}

// What a lesson is about often lies pages down, so the function begins with a count of it.
static void mix_render(Page *page, const Scene *scene, const json_t *rows) {
    json_t *counts = json_object(), *count = NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *start = opcode_of(row_text(rows, i)),
                   *opcode = arena_copy(&page->arena, start, strcspn(start, " "));
        if (is_of_note(opcode) && !lab_hides_line(scene->lab, scene->row, row_line(rows, i)))
            json_object_set_new(counts, opcode, json_real(json_number_at(counts, opcode) + 1));
    }
    const char *opcode = NULL;
    int end = page->count + MOST_MIX_LINES;
    json_object_foreach(counts, opcode, count) {
        const char *number =
            arena_format(&page->arena, "%s%.0f ", page_column(page) ? "  " : "", json_number_value(count));
        if (page_column(page) + text_width(number) + text_width(opcode) > page->width && page->count + 1 < end) {
            page_end(page);
            number += strspn(number, " ");
        }
        page_pad(page, 2);
        page_add(page, STYLE_STRONG, "%s", number);
        page_add(page, opcode_style(opcode), "%s", opcode);
    }
    if (json_object_size(counts))
        page_end(page);
    json_decref(counts);
}

// A kernel has the counters of its own launches, and a called function those of all.
static void function_render(Page *page, Sheet *sheet, const json_t *function) {
    const Scene *scene = sheet->scene;
    const Result *result = &scene->lab->results[scene->row];
    const json_t *rows = json_object_get(function, "rows");
    const Launches *launches = result_counted_launches(result);
    const LaunchRecord *own = NULL;
    for (size_t i = 0; !own && i < launches->count; i++)
        if (text_is(launches->items[i].kernel, json_text_at(function, "name")))
            own = &launches->items[i];
    sheet->shown = ARENA_NEW(&page->arena, bool, sheet->line_count);
    sheet->by_line =
        source_counters_by_line(launches, own ? own->kernel : NULL, lab_variant(scene->lab, scene->row)->source.name);
    heading_render(page, function);
    if (own)
        counters_warp_render(page, own, 2);
    mix_render(page, scene, rows);
    for (size_t first = 0, end = 0; first < json_array_size(rows); first = end) {
        while (end < json_array_size(rows) && row_line(rows, end) == row_line(rows, first))
            end++;
        run_render(page, sheet, rows, first, end);
    }
    table_free(&sheet->by_line);
}

// A listing opens with the source's own kernel that takes the most time, since others often only prepare for it.
static size_t costliest(const json_t *functions, const Launches *launches) {
    json_t *times = json_object();
    for (size_t i = 0; i < launches->count; i++) {
        const LaunchRecord *launch = &launches->items[i];
        const char *kernel = launch->kernel;
        json_object_set_new(times, kernel, json_real(json_number_at(times, kernel) + launch->activity.time_us));
    }
    size_t best = 0;
    double most = 0;
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *function = json_array_get(functions, i);
        double time = json_number_at(times, json_text_at(function, "name"));
        if (time > most && row_line(json_object_get(function, "rows"), 0))
            best = i, most = time;
    }
    json_decref(times);
    return best;
}

static void draw(Page *page, const Scene *scene, const char *name, const char *title) {
    const Result *result = &scene->lab->results[scene->row];
    const json_t *answer = code_ask(page, scene, name), *functions = json_object_get(answer, "functions");
    if (!answer)
        return;
    Sheet sheet = {.scene = scene};
    for (char *rest = arena_string(&page->arena, lab_variant(scene->lab, scene->row)->source.text); rest;)
        *ARENA_PUSH(&page->arena, sheet.lines, sheet.line_count) = strsep(&rest, "\n");
    size_t count = json_array_size(functions), done = 0;
    size_t first = costliest(functions, &result->launches) + (size_t)scene->viewpoint->x;
    code_target_render(page, scene, title, answer);
    if (result->simulation)
        page_add(page, STYLE_FAINT, " · ↳ " M_("simulated"));
    if (count > 1 && !scene->printed)
        page_add(page, STYLE_FAINT, " · " M_("function %zu of %zu"), (size_t)scene->viewpoint->x % count + 1, count);
    page_wrap(page, 2);
    if (!count)
        page_paragraph(page, STYLE_PLAIN, 0, M_("This source has no kernel."));
    for (size_t rows = 0; done < count && (rows < ROWS_AT_ONCE || scene->printed); done++) {
        const json_t *function = json_array_get(functions, (first + done) % count);
        if (done)
            page_gap(page);
        function_render(page, &sheet, function);
        rows += json_array_size(json_object_get(function, "rows"));
    }
    if (done < count)
        page_paragraph(page, STYLE_FAINT, 0, M_("L goes on to the next function."));
    else if (json_number_at(answer, "left_out") > 0)
        page_paragraph(page, STYLE_FAINT, 0,
                       arena_format(&page->arena,
                                    MP_("%.0f more function is left out.", "%.0f more functions are left out.",
                                        json_number_at(answer, "left_out")),
                                    json_number_at(answer, "left_out")));
}

static bool steer(Page *page, const Scene *scene, Steer direction) {
    int64_t count = (int64_t)json_array_size(json_object_get(scene->lab->inquiries[ASK_DEVICE].answer, "functions"));
    if (!count || (direction != STEER_LEFT && direction != STEER_RIGHT))
        return code_steer_architecture(page, scene, direction);
    scene->viewpoint->x = (scene->viewpoint->x + (direction == STEER_RIGHT ? 1 : count - 1)) % count;
    return true;
}

static void draw_ptx(Page *page, const Scene *scene) {
    draw(page, scene, "ptx", "PTX");
}

static void draw_sass(Page *page, const Scene *scene) {
    draw(page, scene, "sass", "SASS");
}

#define KEYS HINT("J/K scroll") HINT("H/L function") HINT("[ ] architecture")
const Painter ptx_painter = {.title = "PTX", .draw = draw_ptx, .steer = steer, .keys = KEYS};
const Painter sass_painter = {.title = "SASS", .draw = draw_sass, .steer = steer, .keys = KEYS};
