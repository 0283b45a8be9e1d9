#include "exec/debug_info.h"

#include "base/text.h"

#include <dwarf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEEPEST_SCOPE = 256 };

typedef struct {
    Dwarf_Addr start, end;
    Dwarf_Die function;
} CodeRange;

struct DebugInfo {
    Arena arena;
    int descriptor;
    Dwarf *dwarf;
    CodeRange *ranges;
    int range_count;
    Table frames; // by address
};

// A copy of an inline function that the linker has dropped starts at 0.
static int add_ranges(Dwarf_Die *function, void *context) {
    DebugInfo *info = context;
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
        if (start)
            *ARENA_PUSH(&info->arena, info->ranges, info->range_count) = (CodeRange){start, end, *function};
    return DWARF_CB_OK;
}

bool debug_info_next_unit(DebugInfo *info, Dwarf_CU **unit, Dwarf_Die *top) {
    return info->dwarf && dwarf_get_units(info->dwarf, *unit, unit, NULL, NULL, top, NULL) == 0;
}

// dwarf_getscopes would miss lambdas and OpenMP's regions, whose code lies outside that of the function around them.
DebugInfo *debug_info_open(const char *executable) {
    DebugInfo *info = must(calloc(1, sizeof *info));
    info->descriptor = open(executable, O_RDONLY | O_CLOEXEC);
    info->dwarf = info->descriptor < 0 ? NULL : dwarf_begin(info->descriptor, DWARF_C_READ);
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; debug_info_next_unit(info, &unit, &top);)
        dwarf_getfuncs(&top, add_ranges, info, 0);
    return info;
}

void debug_info_close(DebugInfo *info) {
    if (!info)
        return;
    dwarf_end(info->dwarf);
    if (info->descriptor >= 0)
        close(info->descriptor);
    table_free(&info->frames);
    arena_free(&info->arena);
    free(info);
}

static const char *whole_path(DebugInfo *info, Dwarf_Die *unit, const char *file) {
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
    char whole[PATH_MAX];
    if (!file)
        return "";
    if (file[0] != '/' && folder)
        file = arena_format(&info->arena, "%s/%s", folder, file);
    return realpath(file, whole) ? arena_string(&info->arena, whole) : file;
}

bool die_enter_scope(Dwarf_Die *outer, uint64_t address, Dwarf_Die *inner) {
    for (int status = dwarf_child(outer, inner); status == 0; status = dwarf_siblingof(inner, inner))
        if (dwarf_haspc(inner, address) > 0)
            return true;
    return false;
}

// The line table places the innermost scope, and each inlined copy says where it was called.
static void add_frames(DebugInfo *info, Dwarf_Die function, uint64_t address, HostFrames *frames) {
    Dwarf_Die unit, scopes[DEEPEST_SCOPE] = {function};
    Dwarf_Files *files = NULL;
    if (!dwarf_diecu(&function, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return;
    int depth = 1, line = 0;
    while (depth < DEEPEST_SCOPE && die_enter_scope(&scopes[depth - 1], address, &scopes[depth]))
        depth++;
    Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    dwarf_lineno(row, &line);
    while (depth--) {
        Dwarf_Die *scope = &scopes[depth];
        if (depth && dwarf_tag(scope) != DW_TAG_inlined_subroutine)
            continue;
        const char *name = dwarf_diename(scope);
        *ARENA_PUSH(&info->arena, frames->items, frames->count) =
            (HostFrame){*scope, name ? name : "", whole_path(info, &unit, file), line, address};
        file = dwarf_filesrc(files, die_number(scope, DW_AT_call_file), NULL, NULL);
        line = (int)die_number(scope, DW_AT_call_line);
    }
}

HostFrames debug_info_frames(DebugInfo *info, uint64_t address) {
    HostFrames *frames = table_get(&info->frames, address, sizeof *frames);
    for (int i = 0; !frames->count && i < info->range_count; i++)
        if (address >= info->ranges[i].start && address < info->ranges[i].end)
            add_frames(info, info->ranges[i].function, address, frames);
    if (!frames->count)
        *ARENA_PUSH(&info->arena, frames->items, frames->count) = (HostFrame){.function = "", .file = ""};
    return *frames;
}
