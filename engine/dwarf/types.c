#include "dwarf/types.h"

#include <inttypes.h>

Dwarf_Word die_number(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : 0;
}

bool die_is_variable(Dwarf_Die *die) {
    return dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter;
}

bool die_is_part(Dwarf_Die *member) {
    return dwarf_tag(member) == DW_TAG_inheritance ||
           (dwarf_tag(member) == DW_TAG_member && !dwarf_hasattr(member, DW_AT_declaration));
}

Dwarf_Word die_member_offset(Dwarf_Die *member) {
    Dwarf_Attribute attribute;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    bool is_known = dwarf_getlocation(dwarf_attr(member, DW_AT_data_member_location, &attribute), &steps, &count) == 0;
    return is_known && count == 1 ? steps->number : 0;
}

bool die_declared_type(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

bool die_type(Dwarf_Die *die, Dwarf_Die *type) {
    return die_declared_type(die, type) && dwarf_peel_type(type, type) == 0;
}

Dwarf_Word type_size(Dwarf_Die *type) {
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

bool type_is_struct(Dwarf_Die *type) {
    return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

int type_extents(Dwarf_Die *array, Dwarf_Word extents[MOST_DIMENSIONS]) {
    Dwarf_Die range;
    int count = 0;
    EACH_CHILD(range, array) {
        if (count < MOST_DIMENSIONS)
            extents[count++] = dwarf_hasattr(&range, DW_AT_upper_bound) ? die_number(&range, DW_AT_upper_bound) + 1
                                                                        : die_number(&range, DW_AT_count);
    }
    return count;
}

static void add_subscripts(Dwarf_Die *array, int64_t offset, Text *path) {
    Dwarf_Die element;
    Dwarf_Word extents[MOST_DIMENSIONS];
    int count = type_extents(array, extents);
    if (!die_type(array, &element))
        return;
    for (int i = 0; i < count; i++) {
        int64_t step = (int64_t)type_size(&element);
        for (int inner = i + 1; inner < count; inner++)
            step *= (int64_t)extents[inner];
        if (step <= 0)
            return;
        int64_t index = offset / step - (offset % step < 0);
        text_format(path, "[%" PRId64 "]", index);
        offset -= index * step;
    }
    type_add_path(&element, offset, path);
}

// Bit-fields share their bytes, and a name that begins with "_" is the inside of a library's type, such as __half.
void type_add_path(Dwarf_Die *type, int64_t offset, Text *path) {
    Dwarf_Die member, inner;
    if (dwarf_tag(type) == DW_TAG_array_type)
        add_subscripts(type, offset, path);
    if (!type_is_struct(type))
        return;
    EACH_CHILD(member, type) {
        const char *name = dwarf_diename(&member);
        Dwarf_Word within = (Dwarf_Word)offset - die_member_offset(&member);
        if (!die_is_part(&member) || !die_type(&member, &inner) || within >= type_size(&inner) ||
            dwarf_hasattr(&member, DW_AT_bit_size))
            continue;
        if (name && name[0] != '_')
            text_format(path, ".%s", name);
        type_add_path(&inner, (int64_t)within, path);
        return;
    }
}
