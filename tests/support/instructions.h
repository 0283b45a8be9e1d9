// Every form of every instruction that computes a value, as a small PTX kernel with operands to try it on.
#pragma once
#include "ptx/ptx.h"
#include "sim/rows.h"
#include "tests/support/rig.h"

enum { FORM_OPERANDS = MOST_ROW_OPERANDS - 1, FORM_MOST_CASES = 5120, FORM_BLOCK = 128 };

typedef struct {
    const char *name;                 // the opcode, and after a colon what sets it apart from others with that opcode
    const char *code;                 // PTX that computes %d from %a, %b, %c and %e
    PtxType types[MOST_ROW_OPERANDS]; // of those five, as far as they are used
} Form;

typedef struct {
    Arena arena;
    Form *items;
    int count;
    int architecture; // the oldest that has them all
} Forms;

// instructions_forms.c
void forms_of_integer_rows(Forms *forms);
void forms_of_float_rows(Forms *forms);
void forms_of_compare_rows(Forms *forms);
void forms_of_convert_rows(Forms *forms);
void forms_composed(Forms *forms);
void forms_atomic(Forms *forms);
void forms_since_ampere(Forms *forms);

// instructions_operands.c
typedef struct {
    int count;
    uint64_t operands[FORM_MOST_CASES][FORM_OPERANDS];
} Cases;

int form_operand_count(const Form *form);
void form_cases(const Form *form, Cases *cases); // the same on every run

// instructions_kernels.c
void forms_load(const Forms *forms, Rig *rig);
void form_run(Rig *rig, int index, Cases *cases, uint64_t *answers);

// instructions_leeway.c
bool form_is_approximate(const Form *form);
uint64_t form_essence(const Form *form, const uint64_t *operands, uint64_t answer); // without what is left open
bool form_answers_agree(const Form *form, const uint64_t *operands, uint64_t simulated, uint64_t real);
