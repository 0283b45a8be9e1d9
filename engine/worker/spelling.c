#include "worker/spelling.h"

#include "dwarf/ptx_dwarf.h"

#include <inttypes.h>

bool spelling_is_wanted(const Findings *findings) {
    for (int i = 0; i < findings_total(findings); i++)
        if (findings->items[i].place.symbol)
            return true;
    return false;
}

static void replace_words(Finding *finding, const char *old, const char *new) {
    Arena arena = {0};
    const char *at = strstr(finding->message, old);
    if (at)
        message_store(
            finding->message, sizeof finding->message,
            arena_format(&arena, "%.*s%s%s", (int)(at - finding->message), finding->message, new, at + strlen(old)));
    arena_free(&arena);
}

static bool has_symbol(const PtxDwarf *info, Dwarf_Die *die, void *place) {
    VariableHome home = {0};
    if (dwarf_tag(die) == DW_TAG_variable)
        ptx_dwarf_next_home(info, die, &(ptrdiff_t){0}, &home);
    const char *symbol = home.symbol ? home.symbol : die_symbol(die);
    return symbol[0] && source_place_key(symbol) == ((const SourcePlace *)place)->symbol;
}

typedef struct {
    const char *holder; // NULL for a place in the frame
    int64_t offset;     // becomes that within the variable
} LocalSearch;

static bool is_local_at(const PtxDwarf *info, Dwarf_Die *die, void *context) {
    LocalSearch *search = context;
    Dwarf_Die type;
    VariableHome home;
    if (!die_is_variable(die) || !dwarf_diename(die) || !die_type(die, &type))
        return false;
    for (ptrdiff_t next = 0; ptx_dwarf_next_home(info, die, &next, &home);) {
        if (search->holder ? text_is(home.name, search->holder)
                           : home.symbol && text_starts(home.symbol, "__local_depot") &&
                                 (uint64_t)search->offset - home.offset < type_size(&type)) {
            search->offset = search->holder ? 0 : search->offset - (int64_t)home.offset;
            return true;
        }
    }
    return false;
}

static void spell_local(Finding *finding, const PtxDwarf *info, Dwarf_Die *function) {
    const SourcePlace *place = &finding->place;
    LocalSearch search = {place->holder[0] ? place->holder : NULL, place->offset}, source = {place->copied_from, 0};
    Dwarf_Die variable, type;
    if (!(place->copied_from[0] && ptx_dwarf_find(info, function, is_local_at, &source, &variable)) &&
        !ptx_dwarf_find(info, function, is_local_at, &search, &variable))
        return;
    Text name = {0};
    text_add(&name, dwarf_diename(&variable));
    message_store(finding->buffer, sizeof finding->buffer, name.data);
    if (!search.holder && die_type(&variable, &type))
        type_add_path(&type, search.offset, &name);
    replace_words(finding, UNNAMED_VARIABLE, name.data);
    text_free(&name);
}

static bool parameter_type(Dwarf_Die *function, int number, Dwarf_Die *type) {
    Dwarf_Die child;
    EACH_CHILD(child, function) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter && !--number)
            return die_type(&child, type) && dwarf_tag(type) == DW_TAG_pointer_type && die_type(type, type);
    }
    return false;
}

// "16x17 elements". An array whose length is open, or a pointer, has as many as its memory holds.
static const char *words_for_extents(Arena *arena, Dwarf_Die *type, bool is_pointed_to, uint64_t bytes) {
    Dwarf_Word extents[MOST_DIMENSIONS + 1] = {0};
    Dwarf_Die element = *type;
    int count = is_pointed_to;
    if (dwarf_tag(type) == DW_TAG_array_type && die_type(type, &element))
        count += type_extents(type, extents + count);
    uint64_t step = type_size(&element);
    const char *inner = "";
    for (int i = 1; i < count; i++) {
        step *= extents[i];
        inner = arena_format(arena, "%sx%" PRIu64, inner, (uint64_t)extents[i]);
    }
    uint64_t length = step ? bytes / step : 0;
    return count > 1 ? arena_format(arena, M_("%s%s elements"), label_count(length).text, inner)
                     : words_for_elements(arena, length);
}

// An array of numbers has its spelling already, in the units in which the kernel reads it.
static void spell_element(Finding *finding, Dwarf_Die *type, bool is_pointed_to) {
    const SourcePlace *place = &finding->place;
    const int64_t size = (int64_t)type_size(type);
    const int64_t index = is_pointed_to && size ? place->offset / size - (place->offset % size < 0) : 0;
    Arena arena = {0};
    Text path = {0};
    if (is_pointed_to)
        text_format(&path, "[%" PRId64 "]", index);
    type_add_path(type, place->offset - index * size, &path);
    if (strstr(text_string(&path), "][") || strchr(text_string(&path), '.') ||
        (is_pointed_to && type_is_struct(type))) {
        replace_words(finding, arena_format(&arena, "%s[%" PRId64 "]", finding->buffer, finding->index),
                      arena_format(&arena, "%s%s", finding->buffer, path.data));
        if (place->unit && path.data[0] == '[')
            replace_words(finding, words_for_elements(&arena, place->size / place->unit),
                          words_for_extents(&arena, type, is_pointed_to, place->size));
        finding->index = is_pointed_to && type_is_struct(type) ? index : finding->index;
    }
    text_free(&path);
    arena_free(&arena);
}

static bool spell(Finding *finding, const PtxDwarf *info) {
    Dwarf_Die die, type;
    if (!ptx_dwarf_find(info, NULL, has_symbol, &finding->place, &die))
        return false;
    if (finding->id == MESSAGE_UNINITIALIZED_VARIABLE)
        spell_local(finding, info, &die);
    else if (finding->place.parameter ? parameter_type(&die, finding->place.parameter, &type) : die_type(&die, &type))
        spell_element(finding, &type, finding->place.parameter);
    return true;
}

void spelling_apply(Findings *findings, const char *const *texts, int count) {
    for (int unit = 0; unit < count && spelling_is_wanted(findings); unit++) {
        PtxDwarf info;
        ptx_dwarf_open(&info, texts[unit]);
        for (int i = 0; i < findings_total(findings); i++)
            if (findings->items[i].place.symbol && spell(&findings->items[i], &info))
                findings->items[i].place.symbol = 0;
        ptx_dwarf_close(&info);
    }
    for (int i = 0; i < findings_total(findings); i++)
        findings->items[i].place = (SourcePlace){0};
}
