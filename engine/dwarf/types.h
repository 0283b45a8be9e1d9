// Types and variables in debug information, of host code and of device code alike.
#pragma once
#include "base/text.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { MOST_DIMENSIONS = 8 };

#define EACH_CHILD(child, parent)                                                                                      \
    for (int more = dwarf_child(parent, &(child)) == 0; more; more = dwarf_siblingof(&(child), &(child)) == 0)

Dwarf_Word die_number(Dwarf_Die *die, unsigned name); // an attribute, or 0
bool die_is_variable(Dwarf_Die *die);                 // or a parameter
bool die_is_part(Dwarf_Die *member);                  // a member that each object has, or a base class
Dwarf_Word die_member_offset(Dwarf_Die *member);

// The second is without typedefs and qualifiers. False for void.
bool die_declared_type(Dwarf_Die *die, Dwarf_Die *type);
bool die_type(Dwarf_Die *die, Dwarf_Die *type);

Dwarf_Word type_size(Dwarf_Die *type); // 0 if it is not known
bool type_is_struct(Dwarf_Die *type);
int type_extents(Dwarf_Die *array, Dwarf_Word extents[MOST_DIMENSIONS]); // 0 for one that is left open

// Adds the subscripts and members that lead to the byte at `offset`, as in "[2][0].b". The first subscript may be out
// of its range.
void type_add_path(Dwarf_Die *type, int64_t offset, Text *path);
