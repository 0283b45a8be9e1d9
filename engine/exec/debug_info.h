// An executable's debug information, through libdw: what the code at an address was written as.
#pragma once
#include "base/table.h"
#include "dwarf/types.h"

typedef struct HostFrame {
    Dwarf_Die die;        // of the function, or of its inlined copy
    const char *function; // without its namespace and parameters
    const char *file;     // "" if it is not known, and then the rest means nothing
    int line;
    uint64_t address;
} HostFrame;

// The function at an address, and then each that it is inlined into. There is at least one.
typedef struct {
    HostFrame *items;
    int count;
} HostFrames;

typedef struct DebugInfo DebugInfo;

// A file that cannot be read, or has no debug information, gives one that knows no address.
DebugInfo *debug_info_open(const char *executable) __attribute__((returns_nonnull));
HostFrames debug_info_frames(DebugInfo *info, uint64_t address);             // they last until it is closed
void debug_info_close(DebugInfo *info);                                      // takes NULL too
bool debug_info_next_unit(DebugInfo *info, Dwarf_CU **unit, Dwarf_Die *top); // start with NULL

bool die_enter_scope(Dwarf_Die *outer, uint64_t address, Dwarf_Die *inner); // the child that has the address
