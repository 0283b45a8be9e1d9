#include "base/yaml.h"

#include "base/file.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <yaml.h>

static const YamlNode empty = {.text = ""};

typedef struct {
    const char *name;
    const YamlNode *node;
} Anchor;

typedef struct {
    YamlReader *reader;
    yaml_parser_t parser;
    const char *source;
    size_t size;
    Anchor *anchors;
    int anchor_count;
} Builder;

void yaml_complain(YamlReader *reader, const YamlNode *where, const char *format, ...) {
    if (reader->failed)
        return;
    char message[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_fill(reader->error, ERROR_INPUT, NULL, reader->path, where->line, "%s", message);
    reader->failed = true;
}

static void report_syntax(Builder *builder) {
    const yaml_parser_t *parser = &builder->parser;
    YamlNode where = {.line = (int)parser->problem_mark.line + 1};
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset && i < builder->size; i++)
            where.line += builder->source[i] == '\n';
        yaml_complain(builder->reader, &where, "%s: the file must be plain text, saved as UTF-8", problem);
        return;
    }
    const char *line = builder->source, *previous = line;
    for (int number = 1; number < where.line && strchr(line, '\n'); number++) {
        previous = line;
        line = strchr(line, '\n') + 1;
    }
    const char *no_break = strstr(previous, "\xc2\xa0");
    if (line[strspn(line, " ")] == '\t')
        yaml_complain(builder->reader, &where, "this line is indented with a tab, and YAML takes only spaces");
    else if (text_starts(line, "```"))
        yaml_complain(builder->reader, &where, "this Markdown fence is no YAML: remove the line");
    else if (no_break && no_break < line + strcspn(line, "\n"))
        yaml_complain(builder->reader, &(YamlNode){.line = where.line - (no_break < line)},
                      "this line has a no-break space, which YAML does not take for a space");
    else if (parser->context)
        yaml_complain(builder->reader, &where, "%s, %s that starts in line %zu", problem, parser->context,
                      parser->context_mark.line + 1);
    else
        yaml_complain(builder->reader, &where, "%s%s", problem,
                      strstr(problem, "mapping values") ? ": mind the indentation, and put text with \": \" in quotes"
                                                        : "");
}

static bool next_event(Builder *builder, yaml_event_t *event) {
    if (!builder->reader->failed && !yaml_parser_parse(&builder->parser, event))
        report_syntax(builder);
    return !builder->reader->failed;
}

static void add_pair(Builder *builder, YamlNode *map, const YamlNode *key, const YamlNode *value) {
    int keys = map->count;
    *ARENA_PUSH(builder->reader->arena, map->keys, keys) = key;
    *ARENA_PUSH(builder->reader->arena, map->items, map->count) = value;
    if (map->count > YAML_MOST_KEYS)
        yaml_complain(builder->reader, key, "more keys than the limit of %d", YAML_MOST_KEYS);
}

// <<: *anchor brings in the keys that the map does not have itself.
static void merge(Builder *builder, YamlNode *map, const YamlNode *sources) {
    sources = yaml_list(builder->reader, sources, YAML_MOST_KEYS);
    for (int s = 0; s < sources->count; s++) {
        const YamlNode *source = yaml_map(builder->reader, sources->items[s], NULL);
        for (int i = 0; i < source->count && !builder->reader->failed; i++)
            if (!yaml_get(map, source->keys[i]->text))
                add_pair(builder, map, source->keys[i], source->items[i]);
    }
}

static const YamlNode *build(Builder *builder, int depth);

static void build_items(Builder *builder, YamlNode *node, int depth) {
    YamlReader *reader = builder->reader;
    const YamlNode *merged = NULL;
    for (const YamlNode *item; (item = build(builder, depth + 1));) {
        const YamlNode *value = node->kind == YAML_MAP ? build(builder, depth + 1) : item;
        if (!value)
            return;
        node->weight += value->weight;
        if (node->weight > YAML_MOST_NODES)
            yaml_complain(reader, item, "with its aliases spelt out, the file has more values than the limit of %d",
                          YAML_MOST_NODES);
        else if (node->kind == YAML_LIST)
            *ARENA_PUSH(reader->arena, node->items, node->count) = item;
        else if (yaml_get(node, yaml_text(reader, item)))
            yaml_complain(reader, item, "the key \"%s\" is given twice", item->text);
        else if (text_is(item->text, "<<"))
            merged = value;
        else
            add_pair(builder, node, item, value);
    }
    merge(builder, node, merged);
}

static const YamlNode *aliased(Builder *builder, const YamlNode *where, const char *name) {
    for (int i = builder->anchor_count - 1; i >= 0; i--)
        if (text_is(builder->anchors[i].name, name))
            return builder->anchors[i].node;
    yaml_complain(builder->reader, where, "*%s names no anchor that is complete before it", name);
    return NULL;
}

// The next node, or NULL at the end of its parent or after a complaint.
static const YamlNode *build(Builder *builder, int depth) {
    yaml_event_t event;
    if (!next_event(builder, &event))
        return NULL;
    Arena *arena = builder->reader->arena;
    YamlNode *node = ARENA_NEW(arena, YamlNode, 1);
    *node = (YamlNode){.line = (int)event.start_mark.line + 1, .text = "", .weight = 1};
    const YamlNode *built = node;
    const yaml_char_t *anchor = NULL;
    if (depth > YAML_DEEPEST) {
        yaml_complain(builder->reader, node, "nested deeper than the limit of %d levels", YAML_DEEPEST);
    } else if (event.type == YAML_SCALAR_EVENT) {
        Text clean = {0};
        text_add_clean(&clean, (const char *)event.data.scalar.value, event.data.scalar.length);
        node->text = arena_string(arena, text_string(&clean));
        text_free(&clean);
        anchor = event.data.scalar.anchor;
    } else if (event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT) {
        node->kind = event.type == YAML_MAPPING_START_EVENT ? YAML_MAP : YAML_LIST;
        anchor = node->kind == YAML_MAP ? event.data.mapping_start.anchor : event.data.sequence_start.anchor;
        build_items(builder, node, depth);
    } else {
        built = event.type == YAML_ALIAS_EVENT ? aliased(builder, node, (const char *)event.data.alias.anchor) : NULL;
    }
    if (anchor)
        *ARENA_PUSH(arena, builder->anchors, builder->anchor_count) =
            (Anchor){arena_string(arena, (const char *)anchor), node};
    yaml_event_delete(&event);
    return builder->reader->failed ? NULL : built;
}

const YamlNode *yaml_load(YamlReader *reader) {
    Builder builder = {.reader = reader};
    char *source = NULL;
    if (!file_read(reader->arena, reader->path, YAML_LARGEST_FILE, &source, &builder.size, reader->error)) {
        reader->failed = true;
        return &empty;
    }
    builder.source = source;
    yaml_parser_initialize(&builder.parser);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)source, builder.size);
    const YamlNode *root = NULL;
    for (yaml_event_t event; next_event(&builder, &event);) {
        yaml_event_type_t type = event.type;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT)
            break;
        const YamlNode *document = type == YAML_DOCUMENT_START_EVENT ? build(&builder, 0) : NULL;
        if (document && root && (document->kind != YAML_TEXT || document->text[0]))
            yaml_complain(reader, document, "a second document starts here, and a file holds one");
        root = root ? root : document;
    }
    yaml_parser_delete(&builder.parser);
    if (!root)
        yaml_complain(reader, &(YamlNode){.line = 1}, "the file is empty");
    return reader->failed || !root ? &empty : root;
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
        yaml_complain(reader, node, "expected a single value here, not a %s", node->kind == YAML_MAP ? "map" : "list");
    return node ? node->text : "";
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

const YamlNode *yaml_map(YamlReader *reader, const YamlNode *node, const char *keys) {
    if (!node || node->kind != YAML_MAP) {
        if (node && (node->kind == YAML_LIST || node->text[0]))
            yaml_complain(reader, node, "expected \"key: value\" pairs%s%s, not %s%.40s",
                          keys ? " with keys among: " : "", keys ? keys : "", node->kind == YAML_LIST ? "a list" : "",
                          node->text);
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
        yaml_choice(reader, key, "key", keys);
    }
    return node;
}

const YamlNode *yaml_list(YamlReader *reader, const YamlNode *node, int most) {
    if (!node || (node->kind == YAML_TEXT && !node->text[0]))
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
