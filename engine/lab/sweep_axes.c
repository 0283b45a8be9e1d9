// The grid of a sweep: ranges as people type them, and the settings at each point.
#include "lab/sweep.h"

#include <ctype.h>

#define BLOCK_AXES "block.x block.y block.z"

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static bool apply(Settings *settings, const char *name, const char *value, Error *error) {
    int axis = text_word_index(BLOCK_AXES, name);
    if (axis < 0)
        return settings_set(settings, name, value, error);
    settings->block = settings_block(settings);
    settings->has_block = true;
    return parameter_parse(&(Parameter){.name = name, .max = INT32_MAX}, value, &settings->block.axis[axis], error);
}

static Label label_of(const Settings *settings, const char *name) {
    const Parameter *parameter = subject_parameter(settings->subject, name);
    int axis = text_word_index(BLOCK_AXES, name);
    if (text_is(name, "block"))
        return shape_label(settings->block);
    if (text_is(name, "grid"))
        return settings->has_grid ? shape_label(settings->grid) : (Label){"auto"};
    if (parameter)
        return parameter_label(parameter, settings->values[parameter - settings->subject->parameters]);
    return parameter_label(&(Parameter){0}, axis >= 0 ? settings->block.axis[axis] : settings->seed);
}

// A comma within brackets belongs to an expression.
static char *next_item(char **rest) {
    char *item = *rest, *end = item;
    for (int depth = 0; *end && (*end != ',' || depth > 0); end++)
        depth += (*end == '(') - (*end == ')');
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return trim(item);
}

static bool is_group_of_digits(const char *item) {
    return item[0] == '0' && strspn(item, "0123456789") == 3 && !item[3];
}

static bool add_value(Sweep *sweep, SweepAxis *axis, const char *item, Error *error) {
    Settings settings = sweep->base;
    const Parameter *parameter = subject_parameter(settings.subject, axis->name);
    if (axis->count && is_group_of_digits(item) && !(parameter && parameter->choices))
        return FAIL(error, ERROR_INPUT, "commas separate the values of %.80s, so write a number without them: 1000000",
                    axis->name);
    if (!apply(&settings, axis->name, item, error))
        return (strpbrk(item, " ;:") || strstr(item, "..")) &&
               FAIL(error, ERROR_INPUT, "%s. A sweep takes each value, with commas between them", error->message);
    Label label = label_of(&settings, axis->name);
    for (int i = 0; i < axis->count; i++)
        if (text_is(axis->values[i], label.text))
            return true;
    *ARENA_PUSH(&sweep->arena, axis->values, axis->count) = arena_string(&sweep->arena, label.text);
    int most = sweep->budget ? MOST_SEARCHED_POINTS : MOST_SWEEP_POINTS;
    return (int64_t)axis->count * sweep_point_count(sweep) <= most ||
           FAIL(error, ERROR_INPUT,
                sweep->budget ? M_("too many points: a sweep may have %d, and the values of %.80s take it past that")
                              : M_("too many points: a sweep may have %d, and the values of %.80s take it past that. "
                                   "With --budget N it searches more, in N runs"),
                most, axis->name);
}

static bool covers(const char *whole, const char *part) {
    return text_is(whole, part) || (text_is(whole, "block") && text_word_index(BLOCK_AXES, part) >= 0);
}

bool sweep_add_axis(Sweep *sweep, const char *range, Error *error) {
    char *rest = arena_string(&sweep->arena, range);
    SweepAxis axis = {.name = trim(strsep(&rest, "="))};
    if (!rest || !axis.name[0])
        return FAIL(error, ERROR_INPUT, "a range is written NAME=V1,V2, as in block=64,128,256, not \"%.80s\"", range);
    for (const SweepAxis *other = sweep->axes; other < sweep->axes + sweep->axis_count; other++)
        if (covers(other->name, axis.name) || covers(axis.name, other->name))
            return FAIL(error, ERROR_INPUT, "%.80s is swept twice: give all its values in one list", axis.name);
    while (rest) {
        const char *item = next_item(&rest);
        if (item[0] && !add_value(sweep, &axis, item, error))
            return false;
    }
    if (!axis.count)
        return FAIL(error, ERROR_INPUT, "%.80s has no values to sweep: write them as in block=64,128,256", axis.name);
    sweep->axes[sweep->axis_count++] = axis;
    return true;
}

bool sweep_is_over(const Sweep *sweep, const char *assignment) {
    Label name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(assignment, "="), assignment);
    for (int i = 0; i < sweep->axis_count; i++)
        if (text_is(sweep->axes[i].name, trim(name.text)))
            return true;
    return false;
}

int sweep_point_count(const Sweep *sweep) {
    int count = 1;
    for (int i = 0; i < sweep->axis_count; i++)
        count *= sweep->axes[i].count;
    return count;
}

int sweep_place(const Sweep *sweep, int point, int axis) {
    for (int i = sweep->axis_count - 1; i > axis; i--)
        point /= sweep->axes[i].count;
    return point % sweep->axes[axis].count;
}

int sweep_point_with(const Sweep *sweep, int point, int axis, int place) {
    int distance = place - sweep_place(sweep, point, axis);
    for (int i = sweep->axis_count - 1; i > axis; i--)
        distance *= sweep->axes[i].count;
    return point + distance;
}

int sweep_base_place(const Sweep *sweep, int axis) {
    Settings base = settings_pinned(&sweep->base, sweep->base.target);
    Label value = label_of(&base, sweep->axes[axis].name);
    int place = sweep->axes[axis].count - 1;
    while (place >= 0 && !text_is(sweep->axes[axis].values[place], value.text))
        place--;
    return place;
}

const char *sweep_value(const Sweep *sweep, int point, int axis) {
    return sweep->axes[axis].values[sweep_place(sweep, point, axis)];
}

Settings sweep_settings(const Sweep *sweep, int point) {
    return sweep_settings_for(sweep, point, sweep->base.subject);
}

Settings sweep_settings_for(const Sweep *sweep, int point, const Subject *subject) {
    Settings settings = sweep->base;
    settings.subject = subject;
    for (int i = 0; i < sweep->axis_count; i++)
        apply(&settings, sweep->axes[i].name, sweep_value(sweep, point, i), &(Error){0}); // checked when it was added
    return settings;
}

json_t *sweep_point_json(const Sweep *sweep, int point) {
    Settings settings = sweep_settings(sweep, point);
    json_t *params = settings_json(&settings), *json = json_object();
    for (const SweepAxis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        int part = text_word_index(BLOCK_AXES, axis->name);
        json_t *value = json_incref(json_object_get(params, axis->name));
        json_object_set_new(json, axis->name,
                            value ? value : json_integer(part >= 0 ? settings.block.axis[part] : settings.seed));
    }
    json_decref(params);
    return json;
}
