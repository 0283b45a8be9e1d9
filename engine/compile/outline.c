#include "compile/outline.h"

#include <ctype.h>
#include <stdio.h>

// Those past it are not listed, which keeps every search through pairs of them quick.
enum { MOST_ITEMS = 1024, LONGEST_RAW_MARK = 16 };

#define ATTRIBUTES                                                                                                     \
    "__launch_bounds__ __maxnreg__ __cluster_dims__ __align__ __attribute__ __declspec alignas decltype static_assert"

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || (unsigned char)character >= 0x80;
}

static const char *past(const char *at, const char *mark) {
    const char *found = strstr(at, mark);
    return found ? found + strlen(mark) : at + strlen(at);
}

// Past a comment, a blank, or a line end that a backslash takes back; `at` itself if there is none.
static const char *past_gap(const char *at) {
    if (text_starts(at, "/*"))
        return past(at + 2, "*/");
    if (!text_starts(at, "//"))
        return text_starts(at, "\\\n") ? at + 2 : at + (isspace((unsigned char)*at) != 0);
    while (*at && (*at != '\n' || at[-1] == '\\'))
        at++;
    return at;
}

static const char *past_raw_string(const char *quote) {
    char mark[LONGEST_RAW_MARK + 3];
    int length = 0;
    while (length < LONGEST_RAW_MARK && quote[1 + length] && quote[1 + length] != '(')
        length++;
    snprintf(mark, sizeof mark, ")%.*s\"", length, quote + 1);
    return past(quote, mark);
}

static const char *past_token(const char *at) {
    char first = *at;
    if (first == '"' || first == '\'') {
        for (at++; *at && *at != first && *at != '\n'; at++)
            at += *at == '\\' && at[1];
        return at + (*at == first);
    }
    if (!is_word_character(first))
        return at + 1;
    while (is_word_character(*at) || (isdigit((unsigned char)first) && (*at == '\'' || *at == '.')))
        at++;
    return *at == '"' && at[-1] == 'R' ? past_raw_string(at) : at;
}

static void read_tokens(Arena *arena, Outline *outline) {
    int line = 1, directive = 0, directives = 0;
    bool begins_line = true;
    for (const char *at = outline->text, *next; *at; at = next) {
        next = past_gap(at);
        if (*at == '\n') {
            begins_line = true;
            directive = 0;
        } else if (next == at) {
            next = past_token(at);
            directive = begins_line && *at == '#' ? ++directives : directive;
            begins_line = false;
            *ARENA_PUSH(arena, outline->tokens, outline->token_count) =
                (Token){at, (int)(next - at), line, is_word_character(*at) && !isdigit((unsigned char)*at), directive};
        }
        for (; at < next; at++)
            line += *at == '\n';
    }
}

bool token_is(const Outline *outline, int token, const char *text) {
    return token >= 0 && token < outline->token_count && (size_t)outline->tokens[token].length == strlen(text) &&
           text_starts(outline->tokens[token].start, text);
}

bool is_directive(const Outline *outline, int token, const char *word) {
    return token_is(outline, token, "#") && token_is(outline, token + 1, word) && outline->tokens[token].directive &&
           (!token || outline->tokens[token - 1].directive != outline->tokens[token].directive);
}

int directive_end(const Outline *outline, int token) {
    int end = token;
    while (end < outline->token_count && outline->tokens[end].directive == outline->tokens[token].directive)
        end++;
    return end;
}

const char *token_end(const Outline *outline, int token) {
    return outline->tokens[token].start + outline->tokens[token].length;
}

const char *token_text(Arena *arena, const Outline *outline, int token) {
    bool exists = token >= 0 && token < outline->token_count;
    return exists ? arena_copy(arena, outline->tokens[token].start, (size_t)outline->tokens[token].length) : "";
}

int token_closing(const Outline *outline, int at, const char *open, const char *close) {
    for (int depth = 0; at < outline->token_count - 1; at++) {
        if (open[0] == '<' && token_is(outline, at, "(")) // in which < and > compare
            at = token_closing(outline, at, "(", ")");
        depth += outline->tokens[at].directive ? 0 : token_is(outline, at, open) - token_is(outline, at, close);
        if (depth == 0)
            break;
    }
    return at < outline->token_count ? at : outline->token_count - 1;
}

// Reads up to what follows the name: a function's parameters, a body, a value or the end.
static int read_name(Arena *arena, const Outline *outline, Item *item) {
    bool is_type = false;
    int at = item->first;
    for (; at < outline->token_count; at++) {
        const char *text = token_text(arena, outline, at);
        if (outline->tokens[at].directive)
            continue;
        item->is_template |= text_is(text, "template");
        item->is_kernel |= text_is(text, "__global__");
        if (text_is(text, "<") && !text_is(item->name, "operator"))
            at = token_closing(outline, at, "<", ">");
        else if (text_word_index(ATTRIBUTES, text) >= 0 && token_is(outline, at + 1, "("))
            at = token_closing(outline, at + 1, "(", ")");
        else if (text_is(text, "[") && token_is(outline, at + 1, "["))
            at = token_closing(outline, at, "[", "]");
        else if (text_is(item->name, "operator") ? text_is(text, "(") : strchr("({=;,[}", text[0]) != NULL)
            break;
        else if (text_word_index("struct class union enum", text) >= 0)
            is_type = true;
        else if (is_type && text_is(text, ":"))
            return at;
        else if (outline->tokens[at].is_word && !text_is(item->name, "operator"))
            item->name = token_text(arena, outline, item->name_at = at);
    }
    bool is_function = token_is(outline, at, "(") && !token_is(outline, token_closing(outline, at, "(", ")") + 1, ",");
    item->kind = is_function ? ITEM_FUNCTION : ITEM_OTHER;
    return at;
}

static void read_declaration(Arena *arena, const Outline *outline, Item *item) {
    int at = read_name(arena, outline, item);
    for (; at < outline->token_count; at++) {
        if (outline->tokens[at].directive)
            continue;
        if (token_is(outline, at, ";") || token_is(outline, at, "}"))
            break;
        item->body = item->kind == ITEM_FUNCTION && token_is(outline, at, "{") ? at : 0;
        at = token_is(outline, at, "(")   ? token_closing(outline, at, "(", ")")
             : token_is(outline, at, "{") ? token_closing(outline, at, "{", "}")
                                          : at;
        if (item->body)
            break;
    }
    item->end = at < outline->token_count ? at + 1 : at;
}

// Yields by how much it changes the depth of #if.
static int read_directive(Arena *arena, const Outline *outline, Item *item) {
    const char *word = token_text(arena, outline, item->first + 1);
    item->kind = ITEM_DIRECTIVE;
    item->name = text_is(word, "define") ? token_text(arena, outline, item->first + 2) : "";
    item->end = directive_end(outline, item->first);
    return text_starts(word, "if") - text_is(word, "endif");
}

// How many tokens from here on open or close a namespace or an extern "C".
static int scope_mark_length(const Outline *outline, int at) {
    int name = token_is(outline, at + 1, "{") ? 0 : 1;
    if ((token_is(outline, at, "namespace") || token_is(outline, at, "extern")) &&
        token_is(outline, at + 1 + name, "{"))
        return 2 + name;
    return token_is(outline, at, "}") || token_is(outline, at, ";");
}

Outline outline_of(Arena *arena, const char *text) {
    Outline outline = {.text = text};
    read_tokens(arena, &outline);
    for (int at = 0, conditions = 0; at < outline.token_count && outline.item_count < MOST_ITEMS;) {
        if (scope_mark_length(&outline, at)) {
            at += scope_mark_length(&outline, at);
            continue;
        }
        Item item = {.kind = ITEM_OTHER, .name = "", .first = at, .is_conditional = conditions > 0};
        if (outline.tokens[at].directive)
            conditions += read_directive(arena, &outline, &item);
        else
            read_declaration(arena, &outline, &item);
        *ARENA_PUSH(arena, outline.items, outline.item_count) = item;
        at = item.end;
    }
    return outline;
}

// Where the first declarator begins: "*a" in "const int *a, b". 0 if the item cannot be split as it is written.
static int first_declarator(const Outline *outline, const Item *item) {
    int at = item->first;
    if (item->body || item->is_template || token_is(outline, item->name_at - 1, ":") ||

        (token_is(outline, item->name_at + 1, "(") && token_is(outline, item->name_at + 2, "*")) || item->name_at <= at)
        return 0;
    for (int i = at; i < item->end; i++)
        if (outline->tokens[i].directive || token_is(outline, i, "struct") || token_is(outline, i, "class") ||
            token_is(outline, i, "union") || token_is(outline, i, "enum"))
            return 0;
    for (; at < item->name_at && !token_is(outline, at, "*") && !token_is(outline, at, "&"); at++)
        at = token_is(outline, at, "<") ? token_closing(outline, at, "<", ">") : at;
    return at;
}

// The end of the brackets that open at this token, or else the token. "<" opens none if it compares or shifts.
static int past_brackets(const Outline *outline, const Item *item, int at) {
    static const char *const pairs[][2] = {{"(", ")"}, {"[", "]"}, {"{", "}"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (token_is(outline, at, pairs[i][0]))
            return token_closing(outline, at, pairs[i][0], pairs[i][1]);
    if (!token_is(outline, at, "<"))
        return at;
    for (int i = at, depth = 0; i < item->end && !token_is(outline, i, "="); i++)
        if (!(depth += token_is(outline, i, "<") - token_is(outline, i, ">")))
            return i;
    return at;
}

Outline outline_by_name(Arena *arena, const char *text) {
    Outline whole = outline_of(arena, text);
    Text split = {0};
    for (int i = 0; i < whole.item_count; i++) {
        const Item *item = &whole.items[i];
        int declarator = first_declarator(&whole, item);
        for (int at = declarator; at && at < item->end; at = past_brackets(&whole, item, at) + 1) {
            if (!token_is(&whole, at, ","))
                continue;
            text_format(&split, "%.*s; ", (int)(whole.tokens[at].start - text), text);
            outline_add_tokens(&whole, item->first, declarator, &split);
            text_add(&split, " ");
            text = token_end(&whole, at);
        }
    }
    Outline outline = split.length ? outline_of(arena, arena_format(arena, "%s%s", split.data, text)) : whole;
    text_free(&split);
    return outline;
}

void outline_add_tokens(const Outline *outline, int first, int end, Text *line) {
    const Token *tokens = outline->tokens;
    for (int at = first; at < end; at++)
        if (!tokens[at].directive)
            text_format(line, "%s%.*s", at && token_end(outline, at - 1) == tokens[at].start ? "" : " ",
                        tokens[at].length, tokens[at].start);
}

static bool items_equal(const Outline *a, const Item *in_a, const Outline *b, const Item *in_b) {
    bool equal = in_a->end - in_a->first == in_b->end - in_b->first;
    for (int i = 0; equal && i < in_a->end - in_a->first; i++) {
        const Token *one = &a->tokens[in_a->first + i], *other = &b->tokens[in_b->first + i];
        equal = one->length == other->length && memcmp(one->start, other->start, (size_t)one->length) == 0;
    }
    return equal;
}

const Item *outline_same_item(const Outline *outline, const Outline *other, const Item *of_other) {
    for (int i = 0; i < outline->item_count; i++)
        if (items_equal(outline, &outline->items[i], other, of_other))
            return &outline->items[i];
    return NULL;
}

bool sources_equal(const char *a, const char *b) {
    Arena arena = {0};
    Outline one = {.text = a}, other = {.text = b};
    read_tokens(&arena, &one);
    read_tokens(&arena, &other);
    bool equal = items_equal(&one, &(Item){.end = one.token_count}, &other, &(Item){.end = other.token_count});
    arena_free(&arena);
    return equal;
}

bool item_mentions(const Outline *outline, const Item *item, const char *word) {
    for (int at = item->first; at < item->end; at++)
        if (outline->tokens[at].start[0] == word[0] && token_is(outline, at, word))
            return true;
    return false;
}

bool outline_mentions(const Outline *outline, const char *word) {
    return item_mentions(outline, &(Item){.end = outline->token_count}, word);
}

const Item *outline_find(const Outline *outline, const char *name) {
    for (int i = 0; i < outline->item_count; i++)
        if (outline->items[i].kind != ITEM_DIRECTIVE && text_is(outline->items[i].name, name))
            return &outline->items[i];
    return NULL;
}
