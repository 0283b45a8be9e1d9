#include "tui/screen/launch.h"

#include "subject/own_program.h"
#include "tui/terminal/terminal.h"

#include <inttypes.h>
#include <stdio.h>

enum { NAME_WIDTH = 8, LONGEST_ALIGNED_NAME = 21, VALUE_WIDTH = 19 };

// The arrows go one step past what a GPU allows, so that its refusal can be seen.
static const int64_t farthest[FIELD_PARAMETERS] = {2048, 2048, 128, (int64_t)1 << 31, 1 << 16, 1 << 16};

int field_next(const Settings *settings, int field, int direction) {
    int next = field + direction;
    while (!settings->has_grid && next > FIELD_GRID && next < FIELD_PARAMETERS)
        next += direction;
    return next < 0 || next >= FIELD_PARAMETERS + settings->subject->parameter_count ? field : next;
}

const char *field_name(const Settings *settings, int field) {
    return field < FIELD_GRID         ? "block"
           : field < FIELD_PARAMETERS ? "grid"
                                      : settings->subject->parameters[field - FIELD_PARAMETERS].name;
}

Label field_value(const Settings *settings, int field) {
    if (field >= FIELD_PARAMETERS)
        return parameter_label(&settings->subject->parameters[field - FIELD_PARAMETERS],
                               settings_value(settings, field - FIELD_PARAMETERS));
    return field < FIELD_GRID   ? shape_label(settings_block(settings))
           : settings->has_grid ? shape_label(settings->grid)
                                : (Label){"auto"};
}

// Of the selected variant if it follows the user, and else of the first that does. All 0 while it is not known.
static Shape automatic_grid(const Lab *lab, int variant) {
    variant = lab->captured ? lab->tuned : variant;
    if (lab_variant(lab, variant)->block.count)
        for (variant = 0; lab_variant(lab, variant)->block.count;)
            variant++;
    return lab->results[variant].plan.automatic_grid;
}

static bool step_parameter(Settings *settings, int index, int direction, bool by_one) {
    const Parameter *parameter = &settings->subject->parameters[index];
    int64_t value = settings_value(settings, index), distance = direction * (by_one ? 1 : parameter->step);
    settings->values[index] = distance ? step_by(value, distance, parameter->min, parameter->max)
                                       : step_by_powers(value, direction, parameter->min, parameter->max);
    settings->has_value[index] |= settings->values[index] != value;
    return settings->values[index] != value;
}

bool field_step(Lab *lab, int variant, int field, int direction, bool by_one) {
    Settings *settings = &lab->settings;
    if (lab->captured && !lab->tuned && field <= FIELD_PARAMETERS + PARAMETER_SHARED)
        return false;
    if (field >= FIELD_PARAMETERS)
        return step_parameter(settings, field - FIELD_PARAMETERS, direction, by_one);
    Shape automatic = automatic_grid(lab, variant), shape = field < FIELD_GRID   ? settings_block(settings)
                                                            : settings->has_grid ? settings->grid
                                                                                 : automatic;
    int64_t *axis = &shape.axis[field % 3], before = *axis, own = automatic.axis[field % 3];
    if (field == FIELD_GRID && !settings->has_grid && !before)
        return false;
    *axis =
        by_one ? step_by(before, direction, 1, farthest[field]) : step_by_powers(before, direction, 1, farthest[field]);
    if (field < FIELD_GRID) {
        settings->block = shape;
        settings->has_block = true;
        return *axis != before;
    }
    // On its way the grid stops at the automatic one, and is automatic again there.
    if ((before < own && own < *axis) || (*axis < own && own < before))
        *axis = own;
    settings->grid = shape;
    settings->has_grid = field != FIELD_GRID || memcmp(&shape, &automatic, sizeof shape) != 0;
    return *axis != before;
}

bool field_type(Lab *lab, int field, const char *text, Error *error) {
    Settings *settings = &lab->settings, before = *settings;
    if (!settings_set(settings, field_name(settings, field), text, error))
        return false;
    if (field < FIELD_PARAMETERS && field % 3 && !strpbrk(text, "xXaA") && !strstr(text, "×")) {
        Shape *shape = field < FIELD_GRID ? &settings->block : &settings->grid,
              kept = field < FIELD_GRID ? settings_block(&before) : before.grid;
        kept.axis[field % 3] = shape->axis[0];
        *shape = kept;
    }
    return true;
}

static void add_value(Page *page, int field, bool selected, const char *value) {
    int start = page_column(page);
    page_add(page, selected ? STYLE_SELECTED : STYLE_STRONG, selected ? "◀ %s ▶" : "%s", value);
    int end = page_column(page);
    page_spot(page, start - 1, end + 1, (Spot){.kind = SPOT_FIELD, .value = field});
    if (selected) {
        page_spot(page, start - 1, start + 2, (Spot){.kind = SPOT_KEY, .value = LEFT});
        page_spot(page, end - 2, end + 1, (Spot){.kind = SPOT_KEY, .value = RIGHT});
    }
}

static bool has_no_launch(const Settings *settings) {
    return settings->subject->own && settings->subject->kind == SUBJECT_PROGRAM && !settings->has_block;
}

// `first` is the first field of the row, and `selected` the field with the arrows.
static void add_row(Page *page, const Settings *settings, int first, int selected) {
    if (first == FIELD_BLOCK && has_no_launch(settings)) {
        add_value(page, first, selected == first, "-");
        return;
    }
    if (first >= FIELD_PARAMETERS || (first == FIELD_GRID && !settings->has_grid)) {
        add_value(page, first, selected == first, field_value(settings, first).text);
        return;
    }
    Shape shape = first == FIELD_BLOCK ? settings_block(settings) : settings->grid;
    for (int i = 0; i < 3; i++) {
        page_add(page, STYLE_FAINT, "%s", i ? " x " : "");
        add_value(page, first + i, selected == first + i, arena_format(&page->arena, "%" PRId64, shape.axis[i]));
    }
}

static int row_start(int field) {
    return field < FIELD_PARAMETERS ? field / 3 * 3 : field;
}

void field_render(Page *page, const Lab *lab, int field) {
    page_add(page, STYLE_PLAIN, "%s ", field_name(&lab->settings, field));
    add_row(page, &lab->settings, row_start(field), field);
}

static void add_note(Page *page, const Lab *lab, int variant, int first, bool reticent) {
    const Settings *settings = &lab->settings;
    Shape block = settings_block(settings), automatic = automatic_grid(lab, variant);
    if (first == FIELD_BLOCK && has_no_launch(settings)) {
        page_add(page, STYLE_FAINT, M_("no launch is captured"));
    } else if (first == FIELD_BLOCK && !reticent && !limits_check_block(block, &(Error){0})) {
        page_add(page, STYLE_BAD, M_("no GPU allows this"));
    } else if (first == FIELD_BLOCK) {
        uint64_t threads = (uint64_t)shape_volume(block), warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
        page_add(page, STYLE_FAINT, threads % WARP_SIZE ? M_("%s in %s") : "%s = %s",
                 arena_format(&page->arena, MP_("%" PRIu64 " thread", "%" PRIu64 " threads", threads), threads),
                 arena_format(&page->arena, MP_("%" PRIu64 " warp", "%" PRIu64 " warps", warps), warps));
    } else if (first == FIELD_GRID && automatic.axis[0]) {
        page_add(page, STYLE_FAINT,
                 settings->has_grid ? M_("auto would be %s") : MP_("%s block", "%s blocks", shape_volume(automatic)),
                 shape_label(automatic).text);
    } else if (first >= FIELD_PARAMETERS) {
        if (strchr(field_value(settings, first).text, '^'))
            page_add(page, STYLE_FAINT, "%s ",
                     label_count((uint64_t)settings_value(settings, first - FIELD_PARAMETERS)).text);
        page_add(page, STYLE_FAINT, "%s", settings->subject->parameters[first - FIELD_PARAMETERS].about);
    }
}

static int name_width(const Subject *subject) {
    int width = NAME_WIDTH;
    for (int i = 0; subject->own && i < subject->parameter_count; i++) {
        int own = text_width(subject->parameters[i].name) + 1;
        width = own > width && own <= LONGEST_ALIGNED_NAME ? own : width;
    }
    return width;
}

int launch_render(Page *page, const Lab *lab, int variant, int field, bool reticent) {
    const Settings *settings = &lab->settings;
    int selected_line = 0, names = name_width(settings->subject);
    for (int first = 0; first < FIELD_PARAMETERS + settings->subject->parameter_count;
         first += first < FIELD_PARAMETERS ? 3 : 1) {
        selected_line = row_start(field) == first ? page->count : selected_line;
        page_spot(page, 0, page->width, (Spot){.kind = SPOT_FIELD, .value = first});
        page_add(page, STYLE_PLAIN, "%s ", field_name(settings, first));
        page_pad(page, names);
        add_row(page, settings, first, field);
        page_add(page, STYLE_PLAIN, "  ");
        page_pad(page, names + VALUE_WIDTH);
        add_note(page, lab, variant, first, reticent);
        page_end(page);
    }
    return selected_line;
}
