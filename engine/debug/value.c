#include "debug/value.h"

#include "checks/array.h"
#include "sim/atomic.h"
#include "sim/number.h"
#include "sim/window.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SHOWN = 4096, MOST_ON_A_LINE = 128 }; // numbers of one value

static Label label_of_index(int64_t index) {
    Label label;
    snprintf(label.text, sizeof label.text, "%" PRId64, index);
    return label;
}

static Window window_of(const Viewer *viewer, uint64_t *address) {
    const Warp *own = timeline_focus_warp(viewer->timeline), *any = viewer->timeline->warp;
    const Launch *launch = any->executor->launch;
    SimRegion region;
    HeapBlock block = {0};
    switch (space_of_generic(address)) {
    case PTX_SHARED: return own ? shared_window(own, *address) : (Window){0};
    case PTX_LOCAL:
        return own ? (Window){.size = own->stack_top[viewer->lane], .host = lane_stack(own, viewer->lane)}
                   : (Window){0};
    case PTX_PARAM: return (Window){.size = launch->program->parameter_bytes, .host = launch->parameters};
    default: break;
    }
    pending_adds_flush(&any->executor->pending_adds);
    if (heap_claims(*address))
        heap_find(&launch->sim->heap, *address, &block);
    else if (memory_nearest(&launch->sim->memory, *address, &region))
        return (Window){.address = region.address, .size = region.size, .host = region.host};
    return (Window){.address = block.address, .size = block.size, .host = block.host};
}

const uint8_t *value_memory(const Viewer *viewer, uint64_t address, uint64_t size) {
    Window window = window_of(viewer, &address);
    return window.host && range_holds(window.address, window.size, address, size)
               ? window.host + (address - window.address)
               : NULL;
}

static bool is_called(Dwarf_Die *type, const char *names) {
    return dwarf_diename(type) && text_word_index(names, dwarf_diename(type)) >= 0;
}

static Value typed(Dwarf_Die type, int dimension, const uint8_t *host, uint64_t address) {
    Value value = {VALUE_STRUCT, type_size(&type), type, dimension, .host = host, .address = address};
    Dwarf_Word encoding = die_number(&type, DW_AT_encoding), extents[MOST_DIMENSIONS];
    Dwarf_Die inner;
    switch (dwarf_tag(&type)) {
    case DW_TAG_array_type:
        value.kind = VALUE_ARRAY;
        value.size = die_type(&type, &inner) ? type_size(&inner) : 0;
        if (dimension >= type_extents(&type, extents) && value.size)
            return typed(inner, 0, host, address);
        for (int i = type_extents(&type, extents); i-- > dimension;)
            value.size *= extents[i];
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        value = (Value){VALUE_POINTER, sizeof(uint64_t), die_type(&type, &inner) ? inner : (Dwarf_Die){0}, .host = host,
                        .address = address};
        break;
    case DW_TAG_structure_type:
        value.kind = is_called(&type, "__half __nv_bfloat16") ? VALUE_FLOAT : VALUE_STRUCT;
        break;
    case DW_TAG_enumeration_type: value.kind = VALUE_SIGNED; break;
    case DW_TAG_base_type:
        value.kind = value.size > sizeof(uint64_t)                                 ? VALUE_STRUCT
                     : encoding == DW_ATE_float                                    ? VALUE_FLOAT
                     : encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? VALUE_SIGNED
                                                                                   : VALUE_UNSIGNED;
        break;
    default: break;
    }
    return value;
}

bool value_of_declared(const Viewer *viewer, Dwarf_Die *declared, const uint8_t *host, uint64_t address, Value *value) {
    const char *name = dwarf_diename(declared) ? dwarf_diename(declared) : "";
    Dwarf_Die type;
    if (!die_type(declared, &type))
        return FAIL(viewer->error, ERROR_INPUT, "The type of %s is not known.", name);
    *value = typed(type, 0, host, address);
    value->bit_size = (int)die_number(declared, DW_AT_bit_size);
    value->bit_offset = 8 * (int)value->size - value->bit_size - (int)die_number(declared, DW_AT_bit_offset);
    return (dwarf_tag(&type) != DW_TAG_reference_type && dwarf_tag(&type) != DW_TAG_rvalue_reference_type) ||
           value_index(viewer, value, 0, name);
}

// One byte may well have that pattern as its value, but a register has more.
static bool is_unset(const Value *value) {
    static const uint64_t unset = UNSET_BITS, poison = (uint64_t)POISON << 32 | POISON;
    uint64_t address = value->address, size = !address && value->size < 4 ? 4 : value->size;
    if (address && space_of_generic(&address) == PTX_GLOBAL)
        return size >= 4 && !memcmp(value->host, &poison, size);
    return size > 1 && !memcmp(value->host, &unset, size);
}

bool value_load(const Viewer *viewer, Value *value, const char *name) {
    if (value->kind == VALUE_ARRAY)
        *value = (Value){VALUE_POINTER, sizeof(uint64_t), value->type, value->dimension + 1, .bits = value->address};
    if (value->kind == VALUE_STRUCT)
        return FAIL(viewer->error, ERROR_INPUT, "%s is not a number. Name one of its members.", name);
    if (!value->host)
        return true;
    if (is_unset(value))
        return FAIL(viewer->error, NO_VALUE_YET, "%s has no value yet.", name);
    float single = 0;
    int width = value->bit_size ? value->bit_size : 8 * (int)value->size, spare = (64 - width) & 63;
    value->bits = 0;
    memcpy(&value->bits, value->host, value->size);
    memcpy(&single, &value->bits, sizeof single);
    memcpy(&value->real, &value->bits, sizeof value->real);
    value->real = value->size == sizeof single ? single : value->real;
    if (value->kind == VALUE_FLOAT && value->size == sizeof(uint16_t)) {
        value->real = (is_called(&value->type, "__half") ? half_to_real : bfloat_to_real)((uint16_t)value->bits);
        value->size = sizeof single;
    }
    value->bits = value->bits >> (value->bit_size ? value->bit_offset & 63 : 0) << spare;
    value->bits = value->kind == VALUE_SIGNED ? (uint64_t)((int64_t)value->bits >> spare) : value->bits >> spare;
    value->host = NULL;
    value->address = 0;
    return true;
}

uint64_t value_extent(const Value *array) {
    Dwarf_Die type = array->type;
    Dwarf_Word extents[MOST_DIMENSIONS];
    return array->kind == VALUE_ARRAY && array->dimension < type_extents(&type, extents) ? extents[array->dimension]
                                                                                         : 0;
}

uint64_t value_stride(const Value *pointer) {
    return pointer->type.addr ? typed(pointer->type, pointer->dimension, NULL, 0).size : 0;
}

uint64_t value_bytes_from(const Viewer *viewer, uint64_t address) {
    const Window window = window_of(viewer, &address);
    return address - window.address < window.size ? window.address + window.size - address : 0;
}

bool value_index(const Viewer *viewer, Value *value, int64_t index, const char *name) {
    uint64_t extent = value_extent(value);
    if (value->kind != VALUE_ARRAY && value->kind != VALUE_POINTER)
        return FAIL(viewer->error, ERROR_INPUT, "%s is neither an array nor a pointer.", name);
    if (extent && (uint64_t)index >= extent)
        return FAIL(viewer->error, ERROR_INPUT, "The index %s is out of range: %s has %s elements.",
                    label_of_index(index).text, name, label_count(extent).text);
    if (!value_load(viewer, value, name))
        return false;
    uint64_t stride = value_stride(value), start = value->bits, address = start + (uint64_t)index * stride;
    const uint8_t *host = value_memory(viewer, address, stride);
    Window window = window_of(viewer, &start);
    if (!stride || !window.host)
        return FAIL(viewer->error, ERROR_INPUT, "%s does not point to memory that can be read here.", name);
    if (!host || host < window.host || host >= window.host + window.size)
        return FAIL(viewer->error, ERROR_INPUT, "The index %s is out of range: %s has %s elements.",
                    label_of_index(index).text, name, label_count(value_bytes_from(viewer, value->bits) / stride).text);
    *value = typed(value->type, value->dimension, host, address);
    return true;
}

bool value_address(const Viewer *viewer, Value *value, const char *name) {
    if (!value->address || value->kind == VALUE_POINTER || value->bit_size)
        return FAIL(viewer->error, ERROR_INPUT, "The debug build does not say where %s lies.", name);
    *value = (Value){VALUE_POINTER, sizeof(uint64_t), value->type, value->dimension, .bits = value->address};
    return true;
}

// NULL for a base class, which nvcc makes a member, and for a member with no name.
static const char *member_name(Dwarf_Die *member) {
    const char *name = dwarf_diename(member);
    return name && !text_starts(name, "__b_") ? name : NULL;
}

static bool part_of(const Viewer *viewer, const Value *whole, Dwarf_Die *member, Value *part) {
    Dwarf_Word offset = die_member_offset(member);
    return die_is_part(member) &&
           value_of_declared(viewer, member, whole->host + offset, whole->address ? whole->address + offset : 0, part);
}

// A base class and a member with no name pass on theirs.
bool value_member(const Viewer *viewer, Value *value, const char *member, const char *name) {
    Dwarf_Die type = value->type, child;
    if (value->kind == VALUE_STRUCT)
        EACH_CHILD(child, &type) {
            const char *own = member_name(&child);
            Value part;
            if ((!own || text_is(own, member)) && part_of(viewer, value, &child, &part) &&
                (own || value_member(viewer, &part, member, name))) {
                *value = part;
                return true;
            }
        }
    return FAIL(viewer->error, ERROR_INPUT, "%s has no member called %.80s.", name, member);
}

bool value_find_part(const Viewer *viewer, Value *value, uint64_t address, uint64_t size, Arena *arena,
                     const char **name) {
    Dwarf_Die type = value->type, child;
    Value part = *value;
    if (value->kind < VALUE_ARRAY && value->address == address)
        return value->size == size;
    if (value->kind == VALUE_STRUCT) {
        EACH_CHILD(child, &type) {
            if (!value->host || !part_of(viewer, value, &child, &part) || address - part.address >= part.size)
                continue;
            *name = member_name(&child) ? arena_format(arena, "%s.%s", *name, member_name(&child)) : *name;
            *value = part;
            return value_find_part(viewer, value, address, size, arena, name);
        }
        return false;
    }
    if (value->kind < VALUE_POINTER || !value_load(viewer, &part, *name) || address < part.bits || !value_stride(&part))
        return false;
    const int64_t index = (int64_t)((address - part.bits) / value_stride(&part));
    *name = arena_format(arena, "%s[%" PRId64 "]", *name, index);
    return value_index(viewer, value, index, *name) && (value->kind != VALUE_POINTER || value->address == address) &&
           value_find_part(viewer, value, address, size, arena, name);
}

// A float gets the fewest digits that tell it from its neighbours. An integer that is too large for Jansson is a text.
static json_t *number_json(const Value *value) {
    char digits[32];
    if (value->kind == VALUE_POINTER)
        return json_sprintf("0x%" PRIx64, value->bits);
    if (value->kind != VALUE_FLOAT)
        return value->kind == VALUE_UNSIGNED && value->bits > INT64_MAX ? json_sprintf("%" PRIu64, value->bits)
                                                                        : json_integer((json_int_t)value->bits);
    if (!isfinite(value->real))
        return json_string(isnan(value->real) ? "nan" : value->real > 0 ? "inf" : "-inf");
    for (int count = FLT_DIG; value->size == sizeof(float) && count <= FLT_DECIMAL_DIG; count++)
        if (snprintf(digits, sizeof digits, "%.*g", count, value->real) > 0 &&
            strtof(digits, NULL) == (float)value->real)
            return json_real(strtod(digits, NULL));
    return json_real(value->real);
}

static json_t *json_within(const Viewer *viewer, Value value, const char *name, int *room) {
    Dwarf_Die type = value.type, child;
    Value part;
    if (value.kind == VALUE_ARRAY) {
        json_t *list = json_array();
        for (int64_t i = 0; *room > 0 && (part = value, value_index(viewer, &part, i, name)); i++)
            json_array_append_new(list, json_pack("o?", json_within(viewer, part, name, room)));
        return list;
    }
    --*room;
    if (value.kind != VALUE_STRUCT)
        return value_load(viewer, &value, name) ? number_json(&value) : NULL;
    json_t *object = json_object();
    EACH_CHILD(child, &type) {
        json_t *own = *room > 0 && part_of(viewer, &value, &child, &part)
                          ? json_pack("o?", json_within(viewer, part, name, room))
                          : NULL;
        if (own && member_name(&child))
            json_object_set(object, member_name(&child), own);
        else
            json_object_update(object, own);
        json_decref(own);
    }
    return object;
}

json_t *value_json(const Viewer *viewer, Value value, const char *name) {
    return json_within(viewer, value, name, &(int){MOST_SHOWN});
}

json_t *value_start_json(const Viewer *viewer, Value value, const char *name) {
    return json_within(viewer, value, name, &(int){MOST_ON_A_LINE});
}
