// Checked access to the tree, and the complaints that come of it.
#include "base/text.h"
#include "base/typed.h"
#include "base/yaml.h"

#include <stdarg.h>
#include <stdio.h>

static const YamlNode empty = {.text = ""};

void yaml_complain(YamlReader *reader, const YamlNode *where, const char *format, ...) {
    if (reader->failed)
        return;
    Text packed = {0};
    va_list arguments;
    va_start(arguments, format);
    message_pack(&packed, true, format, arguments);
    va_end(arguments);
    const char *message = text_string(&packed);
    const Lookalike *odd = where->text ? typed_lookalike(where->text, strlen(where->text)) : NULL;
    if (odd && odd->plain == ' ')
        error_fill(reader->error, ERROR_INPUT, NULL, reader->path, where->line,
                   "this has %s, which YAML does not take for a space: %s", odd->name, message);
    else if (odd && (!strchr("\"'", odd->plain) || text_starts(where->text, odd->character) ||
                     text_ends(where->text, odd->character))) // and not an apostrophe in a sentence
        error_fill(reader->error, ERROR_INPUT, NULL, reader->path, where->line, "this has %s, %s, in place of %c: %s",
                   odd->name, odd->character, odd->plain, message);
    else
        error_fill(reader->error, ERROR_INPUT, NULL, reader->path, where->line, "%s", message);
    text_free(&packed);
    reader->failed = true;
}

bool yaml_is_empty(const YamlNode *node) {
    return !node || (node->kind == YAML_TEXT &&
                     (!node->text[0] || (!node->quoted && text_word_index("~ null", node->text) >= 0)));
}

const YamlNode *yaml_get(const YamlNode *map, const char *key) {
    for (int i = 0; map && map->kind == YAML_MAP && i < map->count; i++)
        if (text_is(map->keys[i]->text, key))
            return map->items[i];
    return NULL;
}

const YamlNode *yaml_require(YamlReader *reader, const YamlNode *map, const char *key) {
    const YamlNode *node = yaml_get(map, key);
    if (!node)
        yaml_complain(reader, map, "\"%s\" is missing", key);
    else if (node->kind == YAML_TEXT && !node->text[0])
        yaml_complain(reader, node, "\"%s\" has no value", key);
    return node ? node : &empty;
}

const char *yaml_text(YamlReader *reader, const YamlNode *node) {
    if (node && node->kind != YAML_TEXT)
        yaml_complain(reader, node,
                      node->kind == YAML_MAP ? M_("expected a single value here, not a map")
                                             : M_("expected a single value here, not a list"));
    return node ? node->text : "";
}

const char *yaml_exact(YamlReader *reader, const YamlNode *node) {
    const char *text = yaml_text(reader, node);
    for (const char *at = text; *at && !node->quoted; at++) {
        const Lookalike *odd = typed_lookalike(at, 1);
        if (odd && (odd->plain == ' ' || (at == text && strchr("\"'", odd->plain))))
            yaml_complain(reader, &(YamlNode){.line = node->line, .text = odd->character},
                          "if it is meant as a part of %.80s, put that in plain quotes", text);
    }
    return text;
}

bool yaml_flag(YamlReader *reader, const YamlNode *node) {
    int index = text_word_index("false true False True FALSE TRUE no yes No Yes off on", yaml_text(reader, node));
    return (index < 0 ? yaml_choice(reader, node, M_("unknown value"), "false true") : index) % 2;
}

int yaml_choice(YamlReader *reader, const YamlNode *node, const char *what, const char *choices) {
    int index = node ? text_word_index(choices, yaml_text(reader, node)) : 0;
    if (index < 0) {
        Error error;
        error_unknown(&error, what, node->text, choices);
        yaml_complain(reader, node, "%s", error.message);
    }
    return index < 0 ? 0 : index;
}

static void refuse_as_map(YamlReader *reader, const YamlNode *node, const char *keys) {
    const char *found = node->kind == YAML_LIST ? M_("a list") : arena_format(reader->arena, "%.40s", node->text);
    if (keys)
        yaml_complain(reader, node, "expected \"key: value\" pairs with keys among: %s, not %s", keys, found);
    else
        yaml_complain(reader, node, "expected \"key: value\" pairs, not %s", found);
}

const YamlNode *yaml_map(YamlReader *reader, const YamlNode *node, const char *keys) {
    if (!node || node->kind != YAML_MAP) {
        if (node && !yaml_is_empty(node))
            refuse_as_map(reader, node, keys);
        YamlNode *none = ARENA_NEW(reader->arena, YamlNode, 1);
        *none = (YamlNode){.kind = YAML_MAP, .line = node ? node->line : 0, .text = ""};
        return none;
    }
    for (int i = 0; keys && i < node->count; i++) {
        const YamlNode *key = node->keys[i];
        if (strchr(key->text, ':'))
            yaml_complain(reader, key, "\"%.80s\" needs a plain space after its colon", key->text);
        else if (strchr(key->text, ')'))
            yaml_complain(reader, key,
                          "inside { }, an expression with a comma needs quotes: \"%.80s\" was read as a key",
                          key->text);
        else if (i && yaml_is_empty(node->items[i]) && key->line == node->items[i - 1]->line &&
                 text_word_index(keys, key->text) < 0)
            yaml_complain(reader, key, "inside { }, text with a comma needs quotes: \"%.80s\" was read as a key",
                          key->text);
        yaml_choice(reader, key, M_("unknown key"), keys);
    }
    return node;
}

const YamlNode *yaml_list(YamlReader *reader, const YamlNode *node, int most) {
    if (!node || yaml_is_empty(node))
        return &empty;
    if (node->kind == YAML_LIST) {
        if (node->count <= most)
            return node;
        yaml_complain(reader, node, "this list has %d items, and the limit is %d", node->count, most);
        return &empty;
    }
    YamlNode *list = ARENA_NEW(reader->arena, YamlNode, 1);
    *list = (YamlNode){.kind = YAML_LIST, .line = node->line, .text = ""};
    *ARENA_PUSH(reader->arena, list->items, list->count) = node;
    return list;
}
