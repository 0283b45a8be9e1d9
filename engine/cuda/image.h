// The PTX in what a program gives the driver to load: PTX text, a fat binary, an object file, the result of cuLink, or
// machine code whose PTX is known.
#pragma once
#include "cuda/driver.h"

typedef struct {
    Arena arena;
    const char **texts;
    int count;
    Text report; // in the words of `ptxas -v`, where the image has told the registers
    Text errors; // of the assembler
} Code;

// Adds to `code`. `size` may be SIZE_MAX. Machine code with no PTX ends the program.
Status code_add_image(Code *code, const void *image, size_t size);
Status code_add_file(Code *code, const char *path);

// Has NVIDIA's assembler check the texts and allot their registers, unless those are known.
Status code_assemble(Code *code);

const char *code_as_image(Code *code, size_t *size); // it lasts as long as the code
void code_free(Code *code);
