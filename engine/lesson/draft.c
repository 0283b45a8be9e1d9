#include "lesson/draft.h"

#include "lesson/signature.h"
#include "subject/subject.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_MACROS = 10, LONGEST_NAME = 24, UNKNOWN_TYPE_WIDTH = 16 };

#define SIZE_NAMES "n m k w h nx ny nz lda ldb ldc"
#define SIZE_PARTS "size len count num width height row col dim elem pitch"
#define OTHER_PARTS "iter step radius stride offset seed repeat round"

static const char *const size_ranges[] = {"{about: elements, min: 1, max: 2^30, default: {gpu: 2^24, sim: 2^16}}",
                                          "{about: a side, min: 1, max: 2^15, default: {gpu: 2048, sim: 128}}",
                                          "{about: a side, min: 1, max: 2^10, default: {gpu: 256, sim: 32}}"};
static const char *const usual_blocks[] = {"256", "16x16", "8x8x4"};

typedef struct {
    const char *wanted, *name, *value, *comment;
    bool is_buffer;
} Entry;

typedef struct {
    Arena arena;
    Outline outline;
    IntegerMacro *macros;
    Entry *entries; // parameters and buffers, which share their names
    int macro_count, entry_count, parameter_count, variant_count;
    int axes; // of the subject's block
    Text variants, defines, left_out;
} Draft;

typedef struct {
    const char *word, *name; // in the source, and in the subject
} Size;

typedef struct {
    Draft *draft;
    Arena *arena;
    Signature signature;
    const char *tile, *tile_rows; // the names in the source that its block's sides must equal; or NULL
    int rank;                     // of its data: 1 for vectors
    Size *sizes;
    int size_count;
    const char *largest; // of those, as an expression
    Text steps;
} Kernel;

#define HAS(kernel, ...) signature_find((kernel)->arena, &(kernel)->signature, 0, __VA_ARGS__)

static bool has_part(Arena *arena, const char *name, const char *parts) {
    for (char *rest = arena_string(arena, parts); rest;)
        if (strcasestr(name, strsep(&rest, " ")))
            return true;
    return false;
}

static bool is_taken(const Draft *draft, const char *name) {
    for (int i = 0; i < draft->entry_count; i++)
        if (text_is(draft->entries[i].name, name))
            return true;
    return text_word_index("block grid threads blocks seed true false null", name) >= 0;
}

// Kernels share what they call and describe alike. Yields its name in the subject.
static const char *declare(Draft *draft, Entry entry) {
    for (const Entry *known = draft->entries; known && known < draft->entries + draft->entry_count; known++)
        if (text_is(known->wanted, entry.wanted) && text_is(known->value, entry.value))
            return known->name;
    const char *stem = arena_format(&draft->arena, "%.*s", LONGEST_NAME, entry.wanted[0] ? entry.wanted : "unnamed");
    entry.name = stem;
    for (int number = 2; is_taken(draft, entry.name); number++)
        entry.name = arena_format(&draft->arena, "%s_%d", stem, number);
    draft->parameter_count += !entry.is_buffer;
    *ARENA_PUSH(&draft->arena, draft->entries, draft->entry_count) = entry;
    return entry.name;
}

// Where there is no room for another parameter, the value stands for it.
static const char *declare_parameter(Draft *draft, const char *name, const char *range, int64_t value) {
    int count = draft->entry_count;
    name = declare(draft, (Entry){.wanted = name, .value = range});
    if (draft->parameter_count <= MOST_PARAMETERS)
        return name;
    draft->entry_count = count;
    draft->parameter_count--;
    return arena_format(&draft->arena, "%" PRId64, value);
}

static const char *declare_number(Draft *draft, const char *name, int64_t value, int64_t most) {
    const char *range = arena_format(&draft->arena, "{min: %d, max: %" PRId64 ", default: %" PRId64 "%s}", value > 1,
                                     most, value, value > 1 ? "" : ", step: 1");
    return declare_parameter(draft, name, range, value);
}

static const IntegerMacro *macro_named(const Draft *draft, const char *name) {
    for (int i = 0; i < draft->macro_count; i++)
        if (text_is(draft->macros[i].name, name))
            return &draft->macros[i];
    return NULL;
}

static bool is_tunable(const Draft *draft, const IntegerMacro *macro) {
    return macro - draft->macros < MOST_MACROS && macro->value <= INT32_MAX && strlen(macro->name) <= LONGEST_NAME;
}

static const char *declare_macro(Draft *draft, const IntegerMacro *macro) {
    if (!is_tunable(draft, macro))
        return arena_format(&draft->arena, "%" PRId64, macro->value);
    return declare_number(draft, macro->name, macro->value, macro->value > 1 ? 4 * macro->value : 8);
}

static const Formal *template_number(const Kernel *kernel, const char *name) {
    for (int i = 0; i < kernel->signature.parameter_count; i++)
        if (!kernel->signature.parameters[i].is_type && text_is(kernel->signature.parameters[i].name, name))
            return &kernel->signature.parameters[i];
    return NULL;
}

// The expression for a macro, a number of the template or a literal. NULL for any other word.
static const char *constant_of(Kernel *kernel, const char *word) {
    Draft *draft = kernel->draft;
    const Formal *formal = template_number(kernel, word);
    if (macro_named(draft, word))
        return declare_macro(draft, macro_named(draft, word));
    if (!formal)
        return word[0] && strlen(word) < 10 && !word[strspn(word, "0123456789")] ? word : NULL;
    if (formal->is_flag)
        return declare_number(draft, word, !formal->fallback || text_is(formal->fallback, "true"), 1);
    bool is_tile = kernel->tile && text_is(kernel->tile, word);
    int64_t value = !is_tile ? 4 : kernel->signature.axes > 1 ? 16 : 256;
    if (formal->fallback && macro_named(draft, formal->fallback) &&
        is_tunable(draft, macro_named(draft, formal->fallback)))
        value = macro_named(draft, formal->fallback)->value;
    else if (formal->fallback && isdigit((unsigned char)formal->fallback[0]) && strlen(formal->fallback) < 10)
        value = strtoll(formal->fallback, NULL, 0);
    return declare_number(draft, word, value, value > 1 ? 4 * value : 8);
}

static bool can_be_tile(Kernel *kernel, const char *word) {
    const IntegerMacro *macro = macro_named(kernel->draft, word);
    int64_t value = macro ? macro->value : template_number(kernel, word) ? 2 : strtoll(word, NULL, 10);
    return value > 1 && value <= (kernel->signature.axes > 1 ? 32 : 1024) &&
           (macro || !isdigit((unsigned char)word[0]) || constant_of(kernel, word)) &&
           (!HAS(kernel, "blockDim") || has_part(kernel->arena, word, "tile block thread"));
}

// A kernel that steps from block to block by a constant, or sizes its shared array by one, needs a block of that size.
static void find_tile(Kernel *kernel) {
    static const struct {
        const char *pattern;
        int offset;
    } signs[] = {{"blockIdx . x * ?", 4}, {"? * blockIdx . x", 0}, {"__shared__ ? ? [ ?", 4}};
    const Outline *outline = kernel->signature.outline;
    for (size_t i = 0; i < COUNT_OF(signs) && !kernel->tile && kernel->signature.axes < 3; i++) {
        int at = HAS(kernel, "%s", signs[i].pattern);
        const char *word = token_text(kernel->arena, outline, at + signs[i].offset);
        kernel->tile = at && can_be_tile(kernel, word) ? word : NULL;
    }
    for (int i = 0; i < kernel->signature.parameter_count && !kernel->tile && kernel->signature.axes < 3; i++)
        if (!kernel->signature.parameters[i].is_type &&
            has_part(kernel->arena, kernel->signature.parameters[i].name, "block threads"))
            kernel->tile = kernel->signature.parameters[i].name;
    kernel->tile_rows = kernel->tile;
    for (int i = 0; kernel->tile && i < kernel->draft->macro_count; i++) {
        const char *name = kernel->draft->macros[i].name;
        if (has_part(kernel->arena, name, "rows") && HAS(kernel, "+ = %s", name))
            kernel->tile_rows = name;
    }
}

static bool is_real(ValueType type) {
    return element_is_real((ElementType)text_word_index(ELEMENT_NAMES, type.element));
}

static bool is_size(Kernel *kernel, const char *name) {
    char *lower = arena_string(kernel->arena, name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return name[0] && !has_part(kernel->arena, name, OTHER_PARTS) &&
           (text_word_index(SIZE_NAMES, lower) >= 0 || has_part(kernel->arena, name, SIZE_PARTS) ||
            HAS(kernel, "< %s", name) || HAS(kernel, "> = %s", name));
}

// As cudaMallocPitch gives it. A pitch that counts elements is a size like any other.
static bool is_pitch_in_bytes(Kernel *kernel, const char *name) {
    return strcasestr(name, "pitch") && (HAS(kernel, "char * )") || HAS(kernel, "char * >"));
}

static void find_sizes(Kernel *kernel) {
    Draft *draft = kernel->draft;
    const Signature *signature = &kernel->signature;
    kernel->rank = signature->axes;
    kernel->largest = "";
    for (const Formal *formal = signature->arguments;
         formal && formal < signature->arguments + signature->argument_count; formal++)
        if (!formal->pointers && !formal->is_flag && !is_real(formal->type) && is_size(kernel, formal->name) &&
            !is_pitch_in_bytes(kernel, formal->name))
            *ARENA_PUSH(kernel->arena, kernel->sizes, kernel->size_count) = (Size){formal->name, NULL};
    for (int i = 0, arguments = kernel->size_count; draft->macros && i < draft->macro_count && !arguments; i++) {
        const char *name = draft->macros[i].name;
        if (HAS(kernel, "%s", name) && is_size(kernel, name) &&
            !has_part(kernel->arena, name, "tile block thread warp"))
            *ARENA_PUSH(kernel->arena, kernel->sizes, kernel->size_count) = (Size){name, constant_of(kernel, name)};
    }
    if (!kernel->size_count)
        *ARENA_PUSH(kernel->arena, kernel->sizes, kernel->size_count) = (Size){"n", NULL};
    for (const Size *size = kernel->sizes; size && size < kernel->sizes + kernel->size_count && kernel->rank == 1;
         size++)
        kernel->rank += HAS(kernel, "* %s", size->word) || HAS(kernel, "%s *", size->word);
    for (Size *size = kernel->sizes; size && size < kernel->sizes + kernel->size_count; size++) {
        size->name = size->name ? size->name : declare_parameter(draft, size->word, size_ranges[kernel->rank - 1], 32);
        kernel->largest =
            kernel->largest[0] ? arena_format(kernel->arena, "max(%s, %s)", kernel->largest, size->name) : size->name;
    }
}

static const char *quoted(Arena *arena, const char *expression) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): find_sizes leaves no size without a name
    return strchr(expression, ',') ? arena_format(arena, "\"%s\"", expression) : expression;
}

static const char *times(Arena *arena, int factor, const char *expression) {
    return quoted(arena, factor == 1 ? expression : arena_format(arena, "%d * %s", factor, expression));
}

// A matrix is as wide as the one size in its indices, and tall enough for any size.
static const char *shape_of(Kernel *kernel, const char *name, PointerUse use, int width) {
    Arena *arena = kernel->arena;
    if (use.only_first || use.only_by_block || kernel->rank == 1)
        return arena_format(arena, "count: %s",
                            times(arena, width,
                                  use.only_first      ? "1"
                                  : use.only_by_block ? "blocks"
                                                      : kernel->largest));
    const char *count = NULL, *columns = NULL;
    for (const Size *size = kernel->sizes; !count && size < kernel->sizes + kernel->size_count; size++) {
        if (use.index &&
            (HAS(kernel, "%s < %s ;", use.index, size->word) || HAS(kernel, "%s < %s )", use.index, size->word) ||
             HAS(kernel, "%s > = %s )", use.index, size->word)))
            count = size->name;
        if (signature_indexes_with(arena, &kernel->signature, name, size->word))
            columns = columns ? kernel->largest : size->name;
    }
    if (count)
        return arena_format(arena, "count: %s", times(arena, width, count));
    return arena_format(
        arena, "rows: %s, columns: %s",
        quoted(arena, kernel->rank == 3 ? arena_format(arena, "%s^2", kernel->largest) : kernel->largest),
        times(arena, width, columns ? columns : kernel->largest));
}

static const char *fill_of(ValueType type) {
    return is_real(type) ? ", fill: uniform" : ", fill: {kind: uniform, high: 32}";
}

static const char *declare_buffer(Kernel *kernel, const Formal *formal) {
    PointerUse use = signature_pointer_use(kernel->arena, &kernel->signature, formal->name);
    ValueType type = formal->type.element ? formal->type : (ValueType){"f32", UNKNOWN_TYPE_WIDTH, 0};
    bool is_output = !formal->is_const && (use.only_assigned || use.is_atomic);
    const char *value = arena_format(kernel->arena, "{type: %s, %s%s}", type.element,
                                     shape_of(kernel, formal->name, use, type.width), is_output ? "" : fill_of(type));
    const char *comment = !formal->type.element             ? "its type is not known: room for 64 bytes each"
                          : !is_output && !formal->is_const ? "not const, but it seems to be read"
                                                            : NULL;
    const char *name =
        declare(kernel->draft, (Entry){.wanted = formal->name, .value = value, .comment = comment, .is_buffer = true});
    if (is_output && use.is_atomic)
        text_format(&kernel->steps, "      - zero: %s # atomics add to it\n", name);
    return name;
}

// Of an element of the nearest pointer before the pitch.
static int pitched_bytes(const Kernel *kernel, const Formal *pitch) {
    while (pitch > kernel->signature.arguments && !pitch->pointers)
        pitch--;
    return pitch->type.element ? pitch->type.bytes : UNKNOWN_TYPE_WIDTH * (int)sizeof(float);
}

static const char *argument_for(Kernel *kernel, const Formal *formal) {
    if (formal->pointers)
        return declare_buffer(kernel, formal);
    if (is_real(formal->type))
        return "0.5";
    if (is_pitch_in_bytes(kernel, formal->name))
        return times(kernel->arena, pitched_bytes(kernel, formal), kernel->largest);
    for (int i = 0; i < kernel->size_count; i++)
        if (text_is(kernel->sizes[i].word, formal->name))
            return kernel->sizes[i].name;
    return declare_number(kernel->draft, formal->name, !strcasestr(formal->name, "offset"), formal->is_flag ? 1 : 1024);
}

static void copy_constants(Kernel *kernel) {
    const Outline *outline = kernel->signature.outline;
    for (const Item *item = outline->items; item < outline->items + outline->item_count; item++) {
        if (item->kind != ITEM_OTHER || !item_mentions(outline, item, "__constant__") ||
            item_mentions(outline, item, "=") || !token_is(outline, item->end - 5, item->name) ||
            !HAS(kernel, "%s", item->name))
            continue;
        ValueType type = signature_type(kernel->arena, &kernel->signature, item->first, item->end - 5);
        const char *count = constant_of(kernel, token_text(kernel->arena, outline, item->end - 3));
        if (!type.element || !count)
            continue;
        const char *value = arena_format(kernel->arena, "{type: %s, count: %s%s}", type.element,
                                         times(kernel->arena, type.width, count), fill_of(type));
        text_format(&kernel->steps, "      - {copy: %s, to: %s}\n",
                    declare(kernel->draft, (Entry){.wanted = item->name, .value = value, .is_buffer = true}),
                    item->name);
    }
}

// Types with a default are left to it, and so is all that follows one.
static const char *instance_of(Kernel *kernel) {
    const char *list = "";
    for (int i = 0; i < kernel->signature.parameter_count; i++) {
        const Formal *formal = &kernel->signature.parameters[i];
        if (formal->has_default && !formal->fallback)
            break;
        list = arena_format(kernel->arena, formal->is_type ? "%s%s%s" : "%s%s{%s}", list, i ? ", " : "",
                            !formal->is_type   ? constant_of(kernel, formal->name)
                            : formal->fallback ? formal->fallback
                                               : "float");
    }
    return arena_format(kernel->arena, kernel->signature.parameter_count ? "\"%s<%s>\"" : "\"%s%s\"",
                        kernel->signature.name, list);
}

static void write_launch(Kernel *kernel) {
    const Signature *signature = &kernel->signature;
    const char *arguments = "", *threads = "threads";
    copy_constants(kernel);
    for (int i = 0; i < signature->argument_count; i++)
        arguments = arena_format(kernel->arena, "%s%s%s", arguments, i ? ", " : "",
                                 argument_for(kernel, &signature->arguments[i]));
    text_format(&kernel->steps, "      - kernel: %s%s\n        args: [%s]\n", instance_of(kernel),
                signature->parameter_count ? " # guessed: float for each type" : "", arguments);
    if (kernel->tile) {
        const char *x = constant_of(kernel, kernel->tile), *y = constant_of(kernel, kernel->tile_rows);
        threads = signature->axes > 1 ? arena_format(kernel->arena, "%s * %s", x, y) : x;
        text_format(&kernel->steps, "        block: %s # guessed: it needs this block, whatever the subject's is\n",
                    signature->axes > 1 ? arena_format(kernel->arena, "[%s, %s]", x, y) : x);
    }
    int at = HAS(kernel, "extern __shared__");
    if (!at)
        return;
    ValueType type = signature_type(kernel->arena, signature, at, signature_find(kernel->arena, signature, at, ";"));
    int bytes = type.bytes > 1 ? type.bytes : 8, each = signature->axes > 1 ? 2 : 1;
    text_format(&kernel->steps, "        shared: %d * %s # guessed: %s for each thread\n", each * bytes, threads,
                each > 1 ? "two elements" : "one element");
}

static const char *repeated(Arena *arena, const char *expression, int axes) {
    const char *one = quoted(arena, expression);
    return axes == 1 ? one : arena_format(arena, "[%s, %s%s%s]", one, one, axes > 2 ? ", " : "", axes > 2 ? one : "");
}

static void write_variant(Kernel *kernel) {
    Draft *draft = kernel->draft;
    int axes = kernel->signature.axes;
    const char *name = kernel->signature.item->name;
    find_tile(kernel);
    find_sizes(kernel);
    write_launch(kernel);
    draft->axes = draft->variant_count++ ? draft->axes : axes;
    if (strlen(name) > LONGEST_NAME ||
        strstr(text_string(&draft->variants), arena_format(kernel->arena, "name: \"%s\"", name)))
        name = arena_format(kernel->arena, "%.*s-%d", LONGEST_NAME - 3, name, draft->variant_count);
    text_format(&draft->variants, "  - name: \"%s\"\n", name);
    if (axes != draft->axes && !kernel->tile)
        text_format(&draft->variants, "    block: %s # it has other axes than the first kernel\n",
                    usual_blocks[axes - 1]);
    if (HAS(kernel, "threadIdx") && !HAS(kernel, "blockIdx"))
        text_add(&draft->variants, "    grid: {auto: 1} # it does not look at blockIdx\n");
    else
        text_format(&draft->variants, "    grid: {cover: %s%s%s}\n", repeated(kernel->arena, kernel->largest, axes),
                    kernel->tile ? ", per_block: " : "",
                    kernel->tile ? repeated(kernel->arena, constant_of(kernel, kernel->tile), axes) : "");
    text_format(&draft->variants, "    steps:\n%s", text_string(&kernel->steps));
    text_free(&kernel->steps);
}

// NULL if it can be launched.
static const char *hindrance(Draft *draft, const Signature *signature) {
    for (int i = 0; i < signature->argument_count; i++) {
        const Formal *formal = &signature->arguments[i];
        if (formal->pointers > 1 || (!formal->pointers && (!formal->type.element || formal->type.width > 1)))
            return arena_format(&draft->arena, M_("its argument %d is neither a number nor a pointer to numbers"),
                                i + 1);
    }
    for (int i = 0; i < signature->parameter_count; i++)
        if (!signature->parameters[i].is_type && !signature->parameters[i].has_default &&
            !signature->parameters[i].type.element)
            return M_("its template takes more than types and integers");
    for (const Item *other = draft->outline.items; other < draft->outline.items + draft->outline.item_count; other++)
        if (other != signature->item && other->is_kernel && other->body && !other->is_conditional &&
            text_is(other->name, signature->item->name) &&
            text_is(signature_of(&draft->arena, &draft->outline, other).name, signature->name))
            return M_("another kernel has the same name");
    return draft->variant_count == MOST_VARIANTS ? M_("the subject has no room for more variants") : NULL;
}

static void write_entries(const Draft *draft, bool buffers, const char *heading, Text *yaml) {
    for (const Entry *entry = draft->entries; entry && entry < draft->entries + draft->entry_count; entry++) {
        if (entry->is_buffer != buffers)
            continue;
        text_format(yaml, "%s  %s: %s%s%s\n", heading, entry->name, entry->value, entry->comment ? " # " : "",
                    entry->comment ? entry->comment : "");
        heading = "";
    }
}

static void write_subject(const Draft *draft, const char *name, Text *yaml) {
    text_format(
        yaml,
        "# yaml-language-server: $schema=lesson.schema.json\n"
        "# Guessed from the text of the kernels. Correct what is wrong: the lab reads this file when you save it.\n"
        "%sformat: 1\ntitle: %s\nsource: %s # a link to your file\n",
        text_string(&draft->left_out), name, name);
    write_entries(draft, false, "# Guessed: which integers are sizes, and all ranges.\nparameters:\n", yaml);
    if (draft->defines.length)
        text_format(yaml, "defines: # these override the source's own\n%s", text_string(&draft->defines));
    text_format(yaml, "block: %s\n", usual_blocks[draft->axes - 1]);
    write_entries(draft, true,
                  "# Guessed: all shapes, and that a buffer which is only written needs no fill.\nbuffers:\n", yaml);
    text_format(yaml,
                "# Guessed: one thread for each element, and 0.5 for each real argument.\nvariants:\n%s"
                "# With no \"check\" the verdict is unchecked. Add \"bytes\" for GB/s, as in bytes: 8 * n.\n",
                text_string(&draft->variants));
}

static bool read_kernels(Draft *draft, Error *error) {
    const Outline *outline = &draft->outline;
    for (const IntegerMacro *macro = draft->macros; macro && macro < draft->macros + draft->macro_count; macro++)
        if (is_tunable(draft, macro))
            text_format(&draft->defines, "  %s: %s\n", macro->name, declare_macro(draft, macro));
    const char *first = NULL;
    for (const Item *item = outline->items; item && item < outline->items + outline->item_count; item++) {
        if (item->body && text_is(item->name, "main"))
            return FAIL(error, ERROR_INPUT,
                        "this file has a main, so it needs no subject: give it to cudalab as it is");
        if (!item->is_kernel || !item->body)
            continue;
        Kernel kernel = {
            .draft = draft, .arena = &draft->arena, .signature = signature_of(&draft->arena, outline, item)};
        const char *reason = hindrance(draft, &kernel.signature);
        if (!reason) {
            write_variant(&kernel);
            continue;
        }
        text_format(&draft->left_out, "# The kernel %s is left out: %s.\n", item->name,
                    message_english(&draft->arena, reason));
        first = first ? first : arena_format(&draft->arena, M_("a subject cannot launch %s: %s"), item->name, reason);
    }
    return draft->variant_count ||
           FAIL(error, ERROR_INPUT, "%s", first ? first : M_("this file defines no __global__ function"));
}

bool draft_subject(const char *name, const char *text, Text *yaml, Error *error) {
    Draft draft = {0};
    draft.outline = outline_of(&draft.arena, text_past_byte_order_mark(text));
    draft.macro_count = source_integer_macros(&draft.arena, text, &draft.macros);
    bool ok = read_kernels(&draft, error);
    if (ok)
        write_subject(&draft, name, yaml);
    text_free(&draft.variants);
    text_free(&draft.defines);
    text_free(&draft.left_out);
    arena_free(&draft.arena);
    return ok;
}
