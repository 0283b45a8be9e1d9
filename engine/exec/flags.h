// The options of nvcc that people paste from a Makefile: which are passed on, which change nothing, and which cannot
// work here.
#pragma once
#include "exec/program.h"

// Takes one option, with its value, from the start of `words` into `sources`. `taken` is the number of its words, and 0
// if it is no option that is known here.
bool flags_take(Arena *arena, char *const *words, int count, ProgramSources *sources, int *taken, Error *error);

typedef enum {
    FLAG_COMPILES,      // it goes to each compilation, in place of an earlier one of its name
    FLAG_ADDS,          // the same, beside the earlier ones
    FLAG_HOST,          // for the host's compiler, which also links
    FLAG_ASSEMBLER,     // for ptxas
    FLAG_LINKER,        // for ld
    FLAG_TOOL,          // it goes to every run of nvcc
    FLAG_LIBRARY,       // -l
    FLAG_LIBRARY_PATH,  // -L
    FLAG_HEADER,        // -include
    FLAG_HEADER_PATH,   // as -I
    FLAG_DEFINE,        // as -D
    FLAG_RELOCATABLE,   // -rdc
    FLAG_ARCHITECTURE,  // the device decides that
    FLAG_NO_EFFECT,     // it is always so, or is about files that are not written
    FLAG_NO_EXECUTABLE, // refused
} FlagUse;

typedef struct {
    FlagUse use;
    char name[32];     // nvcc's short one
    const char *value; // NULL if it takes none
} Flag;

// Reads one of ProgramSources.flags. They may have come from another machine, so it checks them again.
bool flag_read(const char *word, Flag *flag, Error *error);

// nvcc pastes most values into shell commands without quotes. Letters, digits and _-+=./: mean nothing to a shell.
bool flag_is_plain(const char *value);

int flag_architecture(const char *value); // 86 for arch=compute_80,code=sm_86; 0 if it names none
