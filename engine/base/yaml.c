#include "base/yaml.h"

#include "base/text.h"
#include "base/typed.h"

#include <ctype.h>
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
    Anchor *anchors;
    int anchor_count;
} Builder;

// A line of the file, from the first lookalike on that could have been meant as YAML's own punctuation.
static YamlNode suspect(const Builder *builder, int number) {
    const char *line = typed_line(builder->source, number);
    size_t length = strcspn(line, "\n");
    for (size_t at = 0; at < length; at++) {
        const Lookalike *odd = typed_lookalike(line + at, 1);
        size_t before = at - (at && line[at - 1] == ' ');
        bool opens = strspn(line, " ") == at || strchr(":-,[{", line[before - 1]);
        if (odd && (opens || odd->plain == ':'))
            return (YamlNode){.line = number, .text = odd->character};
    }
    return (YamlNode){.line = number};
}

static bool opens_with_a_mark(const yaml_parser_t *parser) {
    return parser->error == YAML_SCANNER_ERROR && parser->context &&
           (text_ends(parser->context, "an alias") || text_ends(parser->context, "an anchor") ||
            (text_ends(parser->context, "next token") && *parser->buffer.pointer != '\t'));
}

static void report_syntax(Builder *builder) {
    const yaml_parser_t *parser = &builder->parser;
    const char *problem = parser->problem ? parser->problem : M_("out of memory");
    if (parser->error == YAML_READER_ERROR) {
        yaml_complain(builder->reader, &(YamlNode){.line = typed_line_of(builder->source, parser->problem_offset)},
                      strstr(problem, "control")
                          ? M_("%s: the file must be plain text, saved as UTF-8")
                          : M_("%s: the file is in a legacy code page, and must be saved as UTF-8"),
                      problem);
        return;
    }
    // The parser may stumble a line or two after the cause.
    int number = (int)parser->problem_mark.line + 1, opened = (int)parser->context_mark.line + 1;
    YamlNode here = {.line = number}, where = here;
    const int suspects[] = {number, parser->context ? opened : number, number - (number > 1)};
    for (size_t i = 0; i < COUNT_OF(suspects); i++)
        where = suspect(builder, suspects[i]).text ? suspect(builder, suspects[i]) : where;
    const char *line = typed_line(builder->source, number);
    if (line[strspn(line, " -")] == '\t')
        yaml_complain(builder->reader, &here, "this line is indented with a tab, and YAML takes only spaces");
    else if (text_starts(line, "```"))
        yaml_complain(builder->reader, &here, "this Markdown fence is no YAML: remove the line");
    else if (!where.text && opens_with_a_mark(parser))
        yaml_complain(builder->reader, &(YamlNode){.line = opened},
                      "text that starts with one of * & ` @ %% needs quotes");
    else if (parser->context)
        yaml_complain(builder->reader, &where, "%s, %s that starts in line %d", problem, parser->context, opened);
    else
        yaml_complain(builder->reader, &where,
                      strstr(problem, "mapping values")
                          ? M_("%s: check the indentation, and put text with \": \" in quotes")
                          : "%s",
                      problem);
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

static const YamlNode *key_named(const YamlNode *map, const char *name) {
    for (int i = 0; i < map->count; i++)
        if (text_is(map->keys[i]->text, name))
            return map->keys[i];
    return NULL;
}

// As "000" is in {max: 1,000}.
static bool is_digit_group(const YamlNode *before, const YamlNode *key, const YamlNode *value) {
    return before->line == key->line && isdigit((unsigned char)before->text[0]) && yaml_is_empty(value) &&
           strlen(key->text) == 3 && strspn(key->text, "0123456789") == 3;
}

static const YamlNode *build(Builder *builder, int depth);

static void build_items(Builder *builder, YamlNode *node, int depth) {
    YamlReader *reader = builder->reader;
    const YamlNode *merge_key = NULL, *merged = NULL;
    for (const YamlNode *item; (item = build(builder, depth + 1));) {
        const YamlNode *value = node->kind == YAML_MAP ? build(builder, depth + 1) : item;
        if (!value)
            return;
        node->weight += value->weight;
        node->bytes += value->bytes + (node->kind == YAML_MAP ? item->bytes : 0);
        bool merges = text_is(item->text, "<<");
        const YamlNode *earlier = node->kind == YAML_LIST ? NULL
                                  : merges                ? merge_key
                                                          : key_named(node, yaml_text(reader, item));
        const YamlNode here = {.line = item->line};
        if (node->weight > YAML_MOST_NODES) {
            yaml_complain(reader, &here, "with its aliases spelt out, the file has more values than the limit of %d",
                          YAML_MOST_NODES);
        } else if (node->bytes > YAML_MOST_TEXT) {
            yaml_complain(reader, &here, "with its aliases spelt out, the file has more text than the limit of %s",
                          label_bytes(YAML_MOST_TEXT).text);
        } else if (node->kind == YAML_LIST) {
            *ARENA_PUSH(reader->arena, node->items, node->count) = item;
        } else if (node->count && is_digit_group(node->items[node->count - 1], item, value)) {
            yaml_complain(reader, item, "inside { }, a comma ends a number: write it as 1000000 or 10^6");
        } else if (earlier) {
            yaml_complain(
                reader, item,
                merges
                    ? M_("the key \"%.80s\" is given twice: in line %d, and here. Merge several maps with <<: [*a, *b]")
                    : M_("the key \"%.80s\" is given twice: in line %d, and here"),
                item->text, earlier->line);
        } else if (merges) {
            merge_key = item;
            merged = value;
        } else {
            add_pair(builder, node, item, value);
        }
    }
    merge(builder, node, merged);
}

static const YamlNode *aliased(Builder *builder, const YamlNode *where, const char *name) {
    for (int i = builder->anchor_count - 1; i >= 0; i--)
        if (text_is(builder->anchors[i].name, name))
            return builder->anchors[i].node;
    yaml_complain(
        builder->reader, where,
        "*%s names no anchor that is complete before it, and text that starts with one of * & ` @ %% needs quotes",
        name);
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
        node->bytes = (int)clean.length;
        node->quoted = event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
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
    if (builder->anchor_count > YAML_MOST_ANCHORS)
        yaml_complain(builder->reader, node, "more anchors than the limit of %d", YAML_MOST_ANCHORS);
    yaml_event_delete(&event);
    return builder->reader->failed ? NULL : built;
}

const YamlNode *yaml_load(YamlReader *reader) {
    Builder builder = {.reader = reader};
    char *source = NULL;
    if (!typed_read(reader->arena, reader->path, YAML_LARGEST_FILE, &source, reader->error)) {
        reader->failed = true;
        return &empty;
    }
    builder.source = source;
    yaml_parser_initialize(&builder.parser);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)source, strlen(source));
    const YamlNode *root = NULL;
    for (yaml_event_t event; next_event(&builder, &event);) {
        yaml_event_type_t type = event.type;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT)
            break;
        const YamlNode *document = type == YAML_DOCUMENT_START_EVENT ? build(&builder, 0) : NULL;
        if (yaml_is_empty(document))
            continue;
        if (root)
            yaml_complain(reader, document, "a second document starts here, and a file holds one");
        root = document;
    }
    yaml_parser_delete(&builder.parser);
    if (!root && !reader->may_be_empty)
        yaml_complain(reader, &(YamlNode){.line = 1}, "the file is empty");
    return reader->failed || !root ? &empty : root;
}
