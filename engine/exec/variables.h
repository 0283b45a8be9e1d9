// The variables of a program's host code and their types, from its debug information.
#pragma once
#include "exec/debug_info.h"
#include "exec/sites.h"

typedef struct {
    const char *name; // "a", "board.cells" or "rows[2]"; NULL if there is none
    SiteType element;
} PointerVariable;

// The pointer that lies at this offset from the frame's base, or at this address of the executable.
PointerVariable variable_in_frame(Arena *arena, const HostFrame *frame, int64_t offset);
PointerVariable variable_at_address(Arena *arena, DebugInfo *info, int64_t address);

// The elements of what an expression such as "p->rows[i]" means in that frame: a pointer, an array or a vector.
SiteType variable_elements(Arena *arena, const HostFrame *frame, const char *expression);

// Where a variable lies: from its frame's base, or in the executable.
typedef struct {
    const char *name;
    int64_t start, end;
    bool is_pointer;
} HostVariable;

typedef struct {
    HostVariable *items;
    int count;
} HostVariables;

// Those that have a fixed place and size. The first takes the frames of one address, and lists what is in scope there.
HostVariables variables_local(Arena *arena, HostFrames frames);
HostVariables variables_static(Arena *arena, DebugInfo *info);
