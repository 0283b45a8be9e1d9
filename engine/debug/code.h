// A kernel's debug build as its source has it: lines, scopes and functions.
#pragma once
#include "dwarf/ptx_dwarf.h"
#include "sim/program.h"

enum { MOST_SCOPES = 64 };

// Of one instruction.
typedef struct {
    const SimFunction *function;
    const char *file;
    int line; // 0 where a debugger does not stop: in a header of the toolkit, before a function's body, between lines
    int inlinings;              // how many of the user's inlined functions it lies in
    const Insn *earlier_copy;   // of a mov: the one before it in the code to the same register, or NULL
    bool begins_line, is_users; // the second: its function is not the toolkit's
} CodePlace;

typedef struct {
    Arena arena;
    const SimProgram *program;
    PtxDwarf *units;
    int unit_count;
    Dwarf_Die *functions; // by their index; zeroed for one that has no debug information
    CodePlace *places;    // by instruction
    const char *file;     // the kernel's
    Table last_copies;    // by row: the last mov to it in the code
    Table instructions;   // what code_instruction_at has found
} DebugCode;

void debug_code_open(DebugCode *code, const SimProgram *program, const char *const *texts, int count);
void debug_code_close(DebugCode *code);

static inline const CodePlace *code_place(const DebugCode *code, const Insn *insn) {
    return &code->places[insn - code->program->code];
}

// The function that holds the instruction, and then the blocks and inlined functions within it. Yields their count.
int code_scopes(const DebugCode *code, const Insn *insn, Dwarf_Die scopes[MOST_SCOPES]);

// The function's first instruction at or after that line of the PTX; -1 if there is none.
int code_instruction_at(DebugCode *code, const SimFunction *function, uint64_t ptx_line);

bool code_begins_line(const DebugCode *code, const Insn *insn, int line); // of the kernel's file
bool code_check_line(const DebugCode *code, int line, Error *error);      // that some instruction does
