#include "lesson/signature.h"

enum { DEEPEST_ALIAS = 4 };

// Of the words of a type, the first row that has one decides.
static const struct {
    const char *words;
    ValueType type;
} types[] = {
    {"double", {"f64", 1, 8}},
    {"float", {"f32", 1, 4}},
    {"char bool uint8_t int8_t uchar", {"u8", 1, 1}},
    {"half __half", {"f16", 1, 2}},
    {"__nv_bfloat16 nv_bfloat16", {"bf16", 1, 2}},
    {"short int16_t uint16_t ushort", {"u8", 2, 2}},
    {"size_t uint64_t", {"u64", 1, 8}},
    {"long int64_t ptrdiff_t", {"i64", 1, 8}},
    {"unsigned uint32_t uint", {"u32", 1, 4}},
    {"int int32_t signed", {"i32", 1, 4}},
    {"float2", {"f32", 2, 8}},
    {"float3", {"f32", 3, 12}},
    {"float4", {"f32", 4, 16}},
    {"double2", {"f64", 2, 16}},
    {"int2 uint2", {"i32", 2, 8}},
    {"int4 uint4", {"i32", 4, 16}},
    {"uchar3", {"u8", 3, 3}},
    {"uchar4", {"u8", 4, 4}},
    {"half2 __half2", {"f16", 2, 4}},
};

// A typedef, a using or a #define.
static const Item *alias_named(const Outline *outline, const char *name) {
    for (const Item *item = outline->items; item < outline->items + outline->item_count; item++)
        if (text_is(item->name, name) && !item_mentions(outline, item, "{") &&
            (item->kind == ITEM_DIRECTIVE || token_is(outline, item->first, "typedef") ||
             token_is(outline, item->first, "using")))
            return item;
    return NULL;
}

static ValueType type_in(Arena *arena, const Signature *signature, int first, int end, int depth) {
    const Outline *outline = signature->outline;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        for (int at = first; at < end; at++)
            if (text_word_index(types[i].words, token_text(arena, outline, at)) >= 0)
                return types[i].type;
    for (int at = first; at < end && depth < DEEPEST_ALIAS; at++) {
        const char *word = token_text(arena, outline, at);
        for (int i = 0; i < signature->parameter_count; i++)
            if (signature->parameters[i].is_type && text_is(signature->parameters[i].name, word))
                return signature->parameters[i].type;
        const Item *alias = alias_named(outline, word);
        ValueType type = alias && alias->first != first ? type_in(arena, signature, alias->first, alias->end, depth + 1)
                                                        : (ValueType){0};
        if (type.element)
            return type;
    }
    return (ValueType){0};
}

ValueType signature_type(Arena *arena, const Signature *signature, int first, int end) {
    return type_in(arena, signature, first, end, 0);
}

static Formal read_formal(Arena *arena, const Signature *signature, int first, int end) {
    const Outline *outline = signature->outline;
    Formal formal = {.name = "", .is_type = token_is(outline, first, "typename") || token_is(outline, first, "class")};
    int at = first;
    for (; at < end && !token_is(outline, at, "="); at++) {
        const char *word = token_text(arena, outline, at);
        formal.is_const |= text_is(word, "const") && !formal.pointers;
        formal.is_flag |= text_is(word, "bool");
        formal.pointers += text_is(word, "*") || text_is(word, "[");
        if (text_is(word, "["))
            at = token_closing(outline, at, "[", "]");
        else if (outline->tokens[at].is_word && text_word_index("const __restrict__ __restrict", word) < 0)
            formal.name = at > first + formal.is_const ? word : "";
    }
    formal.has_default = at < end;
    formal.fallback = at + 2 == end ? token_text(arena, outline, at + 1) : NULL;
    formal.type = !formal.is_type      ? signature_type(arena, signature, first, at)
                  : formal.has_default ? signature_type(arena, signature, at, end)
                                       : (ValueType){"f32", 1, 4};
    return formal;
}

// The list between the brackets at `open` and `close`.
static int read_formals(Arena *arena, const Signature *signature, int open, int close, Formal **formals) {
    const Outline *outline = signature->outline;
    int count = 0;
    if (close == open + 2 && token_is(outline, open + 1, "void"))
        return 0;
    for (int first = open + 1, at = first; first < close && at <= close; at++) {
        if (token_is(outline, at, "<"))
            at = token_closing(outline, at, "<", ">");
        else if (token_is(outline, at, "("))
            at = token_closing(outline, at, "(", ")");
        if (at != close && !token_is(outline, at, ","))
            continue;
        Formal formal = read_formal(arena, signature, first, at);
        *ARENA_PUSH(arena, *formals, count) = formal;
        first = at + 1;
    }
    return count;
}

static const char *qualified_name(Arena *arena, const Outline *outline, const Item *item) {
    const char *name = item->name;
    for (int at = item->first - 3; at >= 0; at--)
        if (token_is(outline, at, "namespace") && token_is(outline, at + 2, "{") &&
            token_closing(outline, at + 2, "{", "}") > item->first)
            name = arena_format(arena, "%s::%s", token_text(arena, outline, at + 1), name);
    return name;
}

static bool looks_at(Arena *arena, const Signature *signature, char axis) {
    return signature_find(arena, signature, 0, "threadIdx . %c", axis) ||
           signature_find(arena, signature, 0, "blockIdx . %c", axis);
}

Signature signature_of(Arena *arena, const Outline *outline, const Item *kernel) {
    Signature signature = {.outline = outline, .item = kernel, .name = qualified_name(arena, outline, kernel)};
    for (int at = kernel->first; at < kernel->body; at++) {
        if (token_is(outline, at, "template") && !signature.parameters) {
            signature.parameter_count = read_formals(arena, &signature, at + 1,
                                                     token_closing(outline, at + 1, "<", ">"), &signature.parameters);
        } else if (token_is(outline, at, kernel->name) && token_is(outline, at + 1, "(")) {
            signature.argument_count =
                read_formals(arena, &signature, at + 1, token_closing(outline, at + 1, "(", ")"), &signature.arguments);
            break;
        }
    }
    signature.axes = looks_at(arena, &signature, 'z') ? 3 : looks_at(arena, &signature, 'y') ? 2 : 1;
    return signature;
}

int signature_find(Arena *arena, const Signature *signature, int from, const char *format, ...) {
    Text pattern = {0};
    TEXT_FORMAT_REST(&pattern, format);
    const char **words = NULL;
    int count = 0;
    for (char *rest = arena_string(arena, text_string(&pattern)); rest;)
        *ARENA_PUSH(arena, words, count) = strsep(&rest, " ");
    text_free(&pattern);
    for (int at = from > signature->item->body ? from : signature->item->body; at + count <= signature->item->end;
         at++) {
        int same = 0;
        while (same < count && (text_is(words[same], "?") || token_is(signature->outline, at + same, words[same])))
            same++;
        if (same == count)
            return at;
    }
    return 0;
}

PointerUse signature_pointer_use(Arena *arena, const Signature *signature, const char *name) {
    const Outline *outline = signature->outline;
    PointerUse use = {.only_assigned = true, .only_first = true, .only_by_block = true};
    int uses = 0;
    for (int at = 0; (at = signature_find(arena, signature, at + 1, "%s", name)); uses++) {
        bool is_indexed = token_is(outline, at + 1, "[");
        int last = is_indexed ? token_closing(outline, at + 1, "[", "]") : at,
            call = at - 2 - token_is(outline, at - 1, "&");
        bool is_assigned = token_is(outline, last + 1, "=") && !token_is(outline, last + 2, "="),
             is_atomic = text_starts(token_text(arena, outline, call), "atomic") && token_is(outline, call + 1, "(");
        const char *index = last == at + 3 ? token_text(arena, outline, at + 2) : "";
        use.only_assigned &= is_assigned;
        use.is_atomic |= is_atomic;
        use.only_first &= is_indexed ? text_is(index, "0")
                                     : token_is(outline, at - 1, "*") || (is_atomic && token_is(outline, at + 1, ","));
        use.only_by_block &= signature_find(arena, signature, at, "%s [ blockIdx . x ]", name) == at;
        use.index = index[0] && (!uses || (use.index && text_is(use.index, index))) ? index : NULL;
    }
    return uses ? use : (PointerUse){0};
}

bool signature_indexes_with(Arena *arena, const Signature *signature, const char *pointer, const char *name) {
    for (int at = 0; (at = signature_find(arena, signature, at + 1, "%s [", pointer));)
        if (item_mentions(signature->outline,
                          &(Item){.first = at, .end = token_closing(signature->outline, at + 1, "[", "]")}, name))
            return true;
    return false;
}
