#include "subject/settings.h"

#include "base/json.h"
#include "subject/expression.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

Shape settings_block(const Settings *settings) {
    return settings->has_block ? settings->block : settings->subject->block[settings->target];
}

int64_t settings_value(const Settings *settings, int parameter) {
    Target sizes = settings->subject->opens_at_gpu_size && !settings->is_small ? ON_GPU : settings->target;
    return settings->has_value[parameter] ? settings->values[parameter]
                                          : settings->subject->parameters[parameter].defaults[sizes];
}

bool parameter_parse(const Parameter *parameter, const char *text, int64_t *value, Error *error) {
    if (parameter->choices) {
        *value = text_word_index(parameter->choices, text);
        return *value >= 0 || FAIL_UNKNOWN(error, parameter->name, text, parameter->choices);
    }
    if (!expression_value(text, &(Scope){0}, value, error))
        return FAIL(error, ERROR_INPUT, "%s takes a whole number such as 1000 or 2^20: %s", parameter->name,
                    error->message);
    return (*value >= parameter->min && *value <= parameter->max) ||
           FAIL(error, ERROR_INPUT, "%s = %.80s is refused: it goes from %s to %s", parameter->name, text,
                parameter_label(parameter, parameter->min).text, parameter_label(parameter, parameter->max).text);
}

Label parameter_label(const Parameter *parameter, int64_t value) {
    Label label;
    const char *word = parameter->choices;
    for (int64_t i = 0; word && i < value; i++)
        word += strcspn(word, " ") + 1;
    if (word)
        snprintf(label.text, sizeof label.text, "%.*s", (int)strcspn(word, " "), word);
    else if (value > 65536 && !(value & (value - 1)))
        snprintf(label.text, sizeof label.text, "2^%d", __builtin_ctzll((uint64_t)value));
    else
        snprintf(label.text, sizeof label.text, "%" PRId64, value);
    return label;
}

void shape_unify_signs(char *text) {
    for (; *text; text++) {
        if (text_starts(text, "×"))
            text[1] = ' ';
        else if (*text != 'X')
            continue;
        *text = 'x';
    }
}

static bool parse_shape(Arena *arena, const char *name, const char *text, Shape *shape, Error *error) {
    char *rest = arena_string(arena, text);
    shape_unify_signs(rest);
    *shape = (Shape){{1, 1, 1}};
    for (int i = 0; i < 3 && rest; i++)
        if (!expression_value(strsep(&rest, "x"), &(Scope){0}, &shape->axis[i], error) || (i == 2 && rest) ||
            shape->axis[i] < 0)
            return FAIL(error, ERROR_INPUT,
                        text_is(name, "grid")
                            ? M_("%s takes auto, or a shape such as 256, 16x16 or 8x8x4, not \"%.80s\"")
                            : M_("%s takes a shape such as 256, 16x16 or 8x8x4, not \"%.80s\""),
                        name, text);
    return true;
}

static char *trimmed(Arena *arena, const char *text) {
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return arena_copy(arena, text, length);
}

static bool set(Arena *arena, Settings *settings, const char *name, const char *value, Error *error) {
    if (text_is(name, "block"))
        return (settings->has_block = parse_shape(arena, name, value, &settings->block, error));
    if (text_is(name, "grid")) {
        settings->has_grid = strcasecmp(value, "auto") != 0;
        return !settings->has_grid || parse_shape(arena, name, value, &settings->grid, error);
    }
    const Subject *subject = settings->subject;
    const char *names = "block grid";
    for (int i = 0; i < subject->parameter_count; i++) {
        if (text_is(subject->parameters[i].name, name))
            return (settings->has_value[i] =
                        parameter_parse(&subject->parameters[i], value, &settings->values[i], error));
        names = arena_format(arena, "%s %s", names, subject->parameters[i].name);
    }
    if (text_is(name, SEED_NAME))
        return parameter_parse(&(Parameter){.name = SEED_NAME, .max = INT32_MAX}, value, &settings->seed, error);
    return FAIL_UNKNOWN(error, M_("unknown setting"), name, names);
}

bool settings_set(Settings *settings, const char *name, const char *value, Error *error) {
    Arena arena = {0};
    Settings changed = *settings;
    bool ok = set(&arena, &changed, trimmed(&arena, name), trimmed(&arena, value), error);
    if (ok)
        *settings = changed;
    arena_free(&arena);
    return ok;
}

bool settings_assign(Settings *settings, const char *assignment, Error *error) {
    const char *sign = strchr(assignment, '=');
    if (!sign)
        return FAIL(error, ERROR_INPUT, "a setting is written NAME=VALUE, as in block=256, not \"%.80s\"", assignment);
    Label name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)(sign - assignment), assignment);
    return settings_set(settings, name.text, sign + 1, error);
}

bool settings_assign_all(Settings *settings, const char **assignments, int count, Error *error) {
    for (int i = 0; i < count; i++)
        if (!settings_assign(settings, assignments[i], error))
            return false;
    return true;
}

json_t *settings_json(const Settings *settings) {
    json_t *json = json_pack("{so so}", "block", json_of_shape(settings_block(settings)), "grid",
                             settings->has_grid ? json_of_shape(settings->grid) : json_string("auto"));
    for (int i = 0; i < settings->subject->parameter_count; i++) {
        const Parameter *parameter = &settings->subject->parameters[i];
        int64_t value = settings_value(settings, i);
        json_object_set_new(json, parameter->name,
                            parameter->choices ? json_string(parameter_label(parameter, value).text)
                                               : json_integer(value));
    }
    if (settings->seed && !json_object_get(json, SEED_NAME))
        json_object_set_new(json, SEED_NAME, json_integer(settings->seed));
    return json;
}

void settings_describe(const Settings *settings, Text *words) {
    text_format(words, "block=%s grid=%s", shape_label(settings_block(settings)).text,
                settings->has_grid ? shape_label(settings->grid).text : "auto");
    for (int i = 0; i < settings->subject->parameter_count; i++) {
        const Parameter *parameter = &settings->subject->parameters[i];
        text_format(words, " %s=%s", parameter->name, parameter_label(parameter, settings_value(settings, i)).text);
    }
    if (settings->seed)
        text_format(words, " " SEED_NAME "=%" PRId64, settings->seed);
}

bool settings_equal(const Settings *a, const Settings *b) {
    bool equal = a->seed == b->seed && a->has_block == b->has_block && a->has_grid == b->has_grid &&
                 (!a->has_block || !memcmp(&a->block, &b->block, sizeof a->block)) &&
                 (!a->has_grid || !memcmp(&a->grid, &b->grid, sizeof a->grid));
    for (int i = 0; i < MOST_PARAMETERS; i++)
        equal &= a->has_value[i] == b->has_value[i] && (!a->has_value[i] || a->values[i] == b->values[i]);
    return equal;
}

Settings settings_pinned(const Settings *settings, Target target) {
    Settings pinned = *settings;
    pinned.target = target;
    pinned.has_block = true;
    pinned.block = settings_block(settings);
    for (int i = 0; i < settings->subject->parameter_count; i++) {
        pinned.has_value[i] = true;
        pinned.values[i] = settings_value(settings, i);
    }
    return pinned;
}

void settings_revise(Settings *settings) {
    for (int i = 0; i < settings->subject->parameter_count; i++)
        settings->has_value[i] &= settings->values[i] >= settings->subject->parameters[i].min &&
                                  settings->values[i] <= settings->subject->parameters[i].max;
}

// A value that was typed beyond the range is not pulled back by a step away from it.
int64_t step_by(int64_t value, int64_t distance, int64_t min, int64_t max) {
    int64_t stepped = 0;
    if (__builtin_add_overflow(value, distance, &stepped))
        stepped = distance > 0 ? INT64_MAX : INT64_MIN;
    if (distance > 0)
        return value > max ? value : stepped > max ? max : stepped;
    return value < min ? value : stepped < min ? min : stepped;
}

int64_t step_by_powers(int64_t value, int direction, int64_t min, int64_t max) {
    if (value < 1 + (direction < 0))
        return step_by(value, direction, min, max);
    int64_t below = (int64_t)1 << (63 - __builtin_clzll((uint64_t)(value - (direction < 0))));
    return step_by(value, direction < 0 ? below - value : below - (value - below), min, max);
}
