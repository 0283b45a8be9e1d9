// The debug information in the PTX of a debug build, for libdw.
//
// The PTX has it as directives for the assembler. They are put together here, with the number of a line of the PTX in
// the place of each address of code. So its ranges are ranges of PtxStatement.ptx_line, and no machine code is needed.
#pragma once
#include "base/table.h"
#include "dwarf/types.h"

// What the last .loc before a line of the PTX is worth there.
typedef enum {
    LOC_STATED,
    LOC_NONE,   // it says line 0
    LOC_CARRIED // it is that of another basic block, which only lies before this one in the text
} LocKind;

typedef struct {
    Dwarf *dwarf; // NULL if the text has none
    Elf *elf;
    Text image;
    Text locs; // a LocKind for each line, from 1
    Table labels;
    const char **symbols;
    int symbol_count;
} PtxDwarf;

void ptx_dwarf_open(PtxDwarf *info, const char *ptx);
void ptx_dwarf_close(PtxDwarf *info);

static inline LocKind ptx_dwarf_loc(const PtxDwarf *info, int ptx_line) {
    return (size_t)ptx_line - 1 < info->locs.length ? (LocKind)info->locs.data[ptx_line - 1] : LOC_STATED;
}

// Where a variable lies: in a register, or at an offset from a variable of the PTX.
typedef struct {
    char name[16];      // of the register, or empty
    const char *symbol; // or NULL
    uint64_t offset;
    uint64_t first_line, end_line; // for which it holds
} VariableHome;

// Start `next` at 0. False after the last one.
bool ptx_dwarf_next_home(const PtxDwarf *info, Dwarf_Die *variable, ptrdiff_t *next, VariableHome *home);

// The first entry below `top`, or with NULL of all, that passes the test.
typedef bool DieTest(const PtxDwarf *info, Dwarf_Die *die, void *context);
bool ptx_dwarf_find(const PtxDwarf *info, Dwarf_Die *top, DieTest *test, void *context, Dwarf_Die *found);

const char *die_symbol(Dwarf_Die *function); // its name in the PTX; "" for what is no function with code
