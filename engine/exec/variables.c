#include "exec/variables.h"

enum { WORD = 4, LARGEST_STRUCT = 4096 };

static bool is_named(Dwarf_Die *die, const char *name) {
    return dwarf_diename(die) && text_is(dwarf_diename(die), name);
}

// The block within the scope that has the frame's code. An inlined function is a frame of its own.
static bool enter_block(Dwarf_Die *scope, const HostFrame *frame, Dwarf_Die *block) {
    return die_enter_scope(scope, frame->address, block) && dwarf_tag(block) != DW_TAG_inlined_subroutine;
}

static const char *usual_spelling(const char *name) {
    static const char *const spellings[][2] = {
        {"short int", "short"},         {"short unsigned int", "unsigned short"},
        {"long int", "long"},           {"long unsigned int", "unsigned long"},
        {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"}};
    for (size_t i = 0; name && i < COUNT_OF(spellings); i++)
        if (text_is(name, spellings[i][0]))
            return spellings[i][1];
    return name;
}

// A union may hold anything, and so counts as integers.
static void mark_fields(Dwarf_Die *type, Dwarf_Word start, char *fields, Dwarf_Word room) {
    Dwarf_Die member, inner;
    Dwarf_Word size = type_size(type);
    int tag = dwarf_tag(type);
    if (start > room || size > room - start || tag == DW_TAG_union_type)
        return;
    if (tag == DW_TAG_base_type && die_number(type, DW_AT_encoding) == DW_ATE_float && start % WORD == 0)
        memset(fields + start / WORD, size == sizeof(float) ? 'f' : size == sizeof(double) ? 'd' : 'i', size / WORD);
    Dwarf_Word each = tag == DW_TAG_array_type && die_type(type, &inner) ? type_size(&inner) : 0;
    for (Dwarf_Word at = 0; each && at < size; at += each)
        mark_fields(&inner, start + at, fields, room);
    EACH_CHILD(member, type) {
        if (die_is_part(&member) && die_type(&member, &inner))
            mark_fields(&inner, start + die_member_offset(&member), fields, room);
    }
}

static const char *fields_of(Arena *arena, Dwarf_Die *type) {
    Dwarf_Word size = type_size(type);
    if ((dwarf_tag(type) != DW_TAG_structure_type && dwarf_tag(type) != DW_TAG_class_type) || size % WORD ||
        size > LARGEST_STRUCT)
        return NULL;
    char *fields = memset(ARENA_NEW(arena, char, size / WORD + 1), 'i', size / WORD);
    mark_fields(type, 0, fields, size);
    return fields;
}

// Of the type that `user` refers to. A struct without a name has its typedef's, and rows count as their elements.
static SiteType describe_type(Arena *arena, Dwarf_Die *user) {
    Dwarf_Die declared, type;
    if (!die_declared_type(user, &declared) || dwarf_peel_type(&declared, &type) != 0)
        return (SiteType){0};
    if (dwarf_tag(&type) == DW_TAG_array_type)
        return describe_type(arena, &type);
    if (dwarf_tag(&type) == DW_TAG_pointer_type) {
        const char *target = describe_type(arena, &type).name;
        return (SiteType){arena_format(arena, "%s *", target ? target : "void"), type_size(&type), NULL};
    }
    const char *name = usual_spelling(dwarf_diename(&type));
    while (!name && !(name = dwarf_diename(&declared)) && die_declared_type(&declared, &declared)) {
    }
    return name && type_size(&type) ? (SiteType){arena_string(arena, name), type_size(&type), fields_of(arena, &type)}
                                    : (SiteType){0};
}

// Goes down through members and elements to the pointer at that offset of `holder`, whose name is `name`.
static PointerVariable pointer_within(Arena *arena, Dwarf_Die *holder, Dwarf_Word offset, const char *name) {
    Dwarf_Die type, member;
    Dwarf_Word size = die_type(holder, &type) ? type_size(&type) : 0, extents[MOST_DIMENSIONS];
    PointerVariable found = {0};
    if (offset >= size)
        return found;
    if (dwarf_tag(&type) == DW_TAG_pointer_type && offset == 0)
        return (PointerVariable){name, describe_type(arena, &type)};
    if (dwarf_tag(&type) == DW_TAG_array_type) {
        for (int i = 0, count = type_extents(&type, extents); i < count; i++, offset %= size) {
            if (!extents[i] || !(size /= extents[i]))
                return found;
            name = arena_format(arena, "%s[%llu]", name, (unsigned long long)(offset / size));
        }
        return pointer_within(arena, &type, offset, name);
    }
    EACH_CHILD(member, &type) {
        Dwarf_Word start = die_member_offset(&member);
        const char *own = dwarf_diename(&member);
        if (found.name || !die_is_part(&member) || start > offset)
            continue;
        bool is_users = own && !text_starts(own, "_M_"); // and not the inside of a std::array
        found =
            pointer_within(arena, &member, offset - start, is_users ? arena_format(arena, "%s.%s", name, own) : name);
    }
    return found;
}

// False unless it is a variable whose location is of this kind: DW_OP_fbreg or DW_OP_addr.
static bool place_of(Dwarf_Die *variable, unsigned kind, Dwarf_Word *place) {
    Dwarf_Attribute attribute;
    Dwarf_Op *location = NULL;
    size_t length = 0;
    if (!die_is_variable(variable) || !dwarf_diename(variable) ||
        dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &location, &length) != 0 || length != 1)
        return false;
    *place = location->number;
    return location->atom == kind;
}

// Among the variables of one scope whose location is of this kind.
static PointerVariable pointer_in_scope(Arena *arena, Dwarf_Die *scope, unsigned kind, int64_t offset) {
    Dwarf_Die child;
    PointerVariable found = {0};
    EACH_CHILD(child, scope) {
        Dwarf_Word place = 0;
        if (place_of(&child, kind, &place))
            found =
                pointer_within(arena, &child, (Dwarf_Word)offset - place, arena_string(arena, dwarf_diename(&child)));
        else if (kind == DW_OP_addr) // a static variable outlasts its scope
            found = pointer_in_scope(arena, &child, kind, offset);
        if (found.name)
            break;
    }
    return found;
}

PointerVariable variable_in_frame(Arena *arena, const HostFrame *frame, int64_t offset) {
    Dwarf_Die scope = frame->die, block = scope;
    PointerVariable found = {0};
    for (bool more = frame->file[0]; more; scope = block) {
        PointerVariable inner = pointer_in_scope(arena, &scope, DW_OP_fbreg, offset);
        found = inner.name ? inner : found; // a variable that is not in use yet may lend its place to an inner one
        more = enter_block(&scope, frame, &block);
    }
    return found;
}

PointerVariable variable_at_address(Arena *arena, DebugInfo *info, int64_t address) {
    PointerVariable found = {0};
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; !found.name && debug_info_next_unit(info, &unit, &top);)
        found = pointer_in_scope(arena, &top, DW_OP_addr, address);
    return found;
}

static void list_variables(Arena *arena, Dwarf_Die *scope, unsigned kind, HostVariables *list) {
    Dwarf_Die child, type;
    EACH_CHILD(child, scope) {
        Dwarf_Word place = 0;
        int tag = dwarf_tag(&child);
        if (place_of(&child, kind, &place) && die_type(&child, &type) && type_size(&type))
            *ARENA_PUSH(arena, list->items, list->count) =
                (HostVariable){arena_string(arena, dwarf_diename(&child)), (int64_t)place,
                               (int64_t)(place + type_size(&type)), dwarf_tag(&type) == DW_TAG_pointer_type};
        else if (kind == DW_OP_addr &&
                 (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block))
            list_variables(arena, &child, kind, list);
    }
}

// The unwinder gives the base that GCC counts from, and other compilers count from a register.
static bool counts_from_call(Dwarf_Die *function) {
    Dwarf_Op *base = NULL;
    size_t length = 0;
    return dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &(Dwarf_Attribute){0}), &base, &length) == 0 &&
           length == 1 && base->atom == DW_OP_call_frame_cfa;
}

HostVariables variables_local(Arena *arena, HostFrames frames) {
    HostVariables list = {0};
    if (!frames.items[frames.count - 1].file[0] || !counts_from_call(&frames.items[frames.count - 1].die))
        return list;
    for (const HostFrame *frame = frames.items; frame < frames.items + frames.count; frame++) {
        Dwarf_Die scope = frame->die, block = scope;
        for (bool more = frame->file[0]; more; scope = block) {
            list_variables(arena, &scope, DW_OP_fbreg, &list);
            more = enter_block(&scope, frame, &block);
        }
    }
    return list;
}

HostVariables variables_static(Arena *arena, DebugInfo *info) {
    HostVariables list = {0};
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; debug_info_next_unit(info, &unit, &top);)
        list_variables(arena, &top, DW_OP_addr, &list);
    return list;
}

// A variable of the scope or of its namespaces, or a member of the class or of its bases.
static bool find_named(Dwarf_Die *scope, const char *name, Dwarf_Die *found) {
    Dwarf_Die child, base;
    EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        if ((die_is_variable(&child) || tag == DW_TAG_member) && is_named(&child, name)) {
            *found = child;
            return true;
        }
        if (tag == DW_TAG_namespace
                ? !is_named(&child, "std") && find_named(&child, name, found)
                : tag == DW_TAG_inheritance && die_type(&child, &base) && find_named(&base, name, found))
            return true;
    }
    return false;
}

// A reference counts as what it refers to.
static bool value_type(Dwarf_Die *die, Dwarf_Die *type) {
    return die_type(die, type) && (dwarf_tag(type) != DW_TAG_reference_type || die_type(type, type));
}

// An inlined copy leaves out the variables that it does without, and the original lists them.
static bool find_local(Dwarf_Die *scope, const HostFrame *frame, const char *name, Dwarf_Die *found) {
    Dwarf_Die block, original;
    return (enter_block(scope, frame, &block) && find_local(&block, frame, name, found)) ||
           find_named(scope, name, found) ||
           (dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &(Dwarf_Attribute){0}), &original) &&
            find_named(&original, name, found));
}

static bool find_variable(const HostFrame *frame, const char *name, Dwarf_Die *found) {
    Dwarf_Die function = frame->die, self, pointer, class, unit;
    return find_local(&function, frame, name, found) ||
           (find_local(&function, frame, "this", &self) && die_type(&self, &pointer) && die_type(&pointer, &class) &&
            find_named(&class, name, found)) ||
           (dwarf_diecu(&function, &unit, NULL, NULL) && find_named(&unit, name, found));
}

// What has the type of the elements: a pointer or an array itself, or the first template parameter of a container.
static bool find_elements(Dwarf_Die *type, Dwarf_Die *found) {
    if (dwarf_tag(type) == DW_TAG_pointer_type || dwarf_tag(type) == DW_TAG_array_type) {
        *found = *type;
        return true;
    }
    const char *name = dwarf_diename(type) ? dwarf_diename(type) : "";
    size_t length = strcspn(name, "<");
    if (!memmem(name, length, "vector", 6) && !memmem(name, length, "array", 5) && !memmem(name, length, "_ptr", 4))
        return false;
    EACH_CHILD(*found, type) {
        if (dwarf_tag(found) == DW_TAG_template_type_parameter)
            return true;
    }
    return false;
}

static const char *take_word(Arena *arena, const char **at) {
    const char *word = arena_copy(arena, *at, strcspn(*at, ".-["));
    *at += strlen(word);
    return word;
}

static const char *past_subscript(const char *at) {
    for (int depth = 0; *at == '[' || (*at && depth); at++)
        if (!(depth += (*at == '[') - (*at == ']')))
            return at + 1;
    return at;
}

// Follows one "[i]", "->name" or ".name". An array takes a subscript for each of its dimensions.
static bool follow(Arena *arena, const char **at, Dwarf_Die *value) {
    Dwarf_Die type;
    Dwarf_Word extents[MOST_DIMENSIONS];
    if (!value_type(value, &type))
        return false;
    if (**at == '[') {
        for (int left = dwarf_tag(&type) == DW_TAG_array_type ? type_extents(&type, extents) : 0; left > 1; left--)
            *at = past_subscript(*at);
        *at = past_subscript(*at);
        return find_elements(&type, value);
    }
    bool is_arrow = text_starts(*at, "->");
    if (is_arrow && !(find_elements(&type, value) && die_type(value, &type)))
        return false;
    *at += is_arrow ? 2 : 1;
    return find_named(&type, take_word(arena, at), value);
}

SiteType variable_elements(Arena *arena, const HostFrame *frame, const char *expression) {
    Dwarf_Die value, type;
    bool found = find_variable(frame, take_word(arena, &expression), &value);
    while (found && *expression)
        found = follow(arena, &expression, &value);
    return found && value_type(&value, &type) && find_elements(&type, &value) ? describe_type(arena, &value)
                                                                              : (SiteType){0};
}
