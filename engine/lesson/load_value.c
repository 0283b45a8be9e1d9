// The kinds of value that a lesson file holds.
#include "base/language.h"
#include "lesson/loader.h"
#include "lesson/prose.h"
#include "subject/settings.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_NAME = 32 };

const char *load_words(YamlReader *yaml, const YamlNode *node) {
    if (node && node->kind == YAML_MAP) {
        if (!yaml_get(node, "en"))
            yaml_complain(
                yaml, node,
                "expected text here (put it in quotes if it holds \": \"), or translations with \"en\" among them");
        for (int i = 0; i < node->count; i++)
            if (yaml_is_empty(node->items[i]) && strlen(node->keys[i]->text) > 2)
                yaml_complain(yaml, node->keys[i],
                              "inside { }, text with a comma needs quotes: \"%.80s\" was read as a language",
                              node->keys[i]->text);
        node = yaml_get(node, yaml_is_empty(yaml_get(node, language_now())) ? "en" : language_now());
    }
    return !node || yaml_is_empty(node) ? "" : prose_take(yaml->arena, yaml_text(yaml, node), node->line);
}

const char *load_name(Loader *loader, const YamlNode *node) {
    const char *name = yaml_text(&loader->yaml, node);
    size_t length = 0;
    while (isalpha((unsigned char)name[length]) || name[length] == '_' ||
           (length && isdigit((unsigned char)name[length])))
        length++;
    if (!length || name[length] || length > LONGEST_NAME)
        yaml_complain(&loader->yaml, node, "\"%.80s\" is no name: take up to %d ASCII letters, digits and _", name,
                      LONGEST_NAME);
    return name;
}

const char *load_new_name(Loader *loader, const YamlNode *node) {
    const char *name = load_name(loader, node);
    if (text_word_index("block grid threads blocks", name) >= 0 || scope_get(&loader->scope, name, &(int64_t){0}) ||
        subject_buffer(loader->subject, name) || subject_data(loader->subject, name))
        yaml_complain(&loader->yaml, node, "the name \"%s\" is taken", name);
    return name;
}

const char *load_buffer_name(Loader *loader, const YamlNode *node) {
    Text names = {0};
    for (int i = 0; i < loader->subject->buffer_count; i++)
        text_format(&names, "%s ", loader->subject->buffers[i].name);
    yaml_choice(&loader->yaml, node, M_("unknown buffer"), text_string(&names));
    text_free(&names);
    return node->text;
}

void load_report(Loader *loader, const YamlNode *where, const Error *error) {
    yaml_complain(&loader->yaml, where, "%s", error->message);
}

Formula load_formula(Loader *loader, const YamlNode *node) {
    Error error;
    if (!node)
        return (Formula){0};
    if (!expression_check(yaml_text(&loader->yaml, node), &loader->scope, &error))
        load_report(loader, node, &error);
    return (Formula){node->text, node->line};
}

// [16, 16], or 16x16 as on the command line.
ShapeFormula load_shape(Loader *loader, const YamlNode *node) {
    ShapeFormula shape = {0};
    char *rest = arena_string(loader->arena, node ? node->text : "");
    shape_unify_signs(rest);
    if (node && isdigit((unsigned char)rest[0]) && !rest[strspn(rest, "0123456789x ")]) {
        for (; rest && shape.count < 3; shape.count++)
            shape.axis[shape.count] = load_formula(loader, &(YamlNode){.text = strsep(&rest, "x"), .line = node->line});
        if (rest)
            yaml_complain(&loader->yaml, node, "a shape has at most three axes");
        return shape;
    }
    const YamlNode *list = yaml_list(&loader->yaml, node, 3);
    for (; shape.count < list->count; shape.count++)
        shape.axis[shape.count] = load_formula(loader, list->items[shape.count]);
    return shape;
}

int64_t load_constant(Loader *loader, const YamlNode *node) {
    Error error;
    int64_t value = 0;
    if (node && !expression_value(yaml_text(&loader->yaml, node), &(Scope){0}, &value, &error))
        load_report(loader, node, &error);
    return value;
}

static double load_tolerance(Loader *loader, const YamlNode *node) {
    char *end = NULL;
    double value = strtod(yaml_text(&loader->yaml, node), &end);
    if (*end || !(value >= 0) || isinf(value))
        yaml_complain(&loader->yaml, node, "a tolerance is a number such as 0.001 or 1e-3");
    return value;
}

Tolerance load_tolerances(Loader *loader, const YamlNode *check) {
    return (Tolerance){load_tolerance(loader, yaml_get(check, "absolute")),
                       load_tolerance(loader, yaml_get(check, "relative"))};
}
