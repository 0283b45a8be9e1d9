// What NVIDIA's tools make of a source: its PTX, its machine code and the assembler's report. docs/internals/worker.md
// has the JSON.
#pragma once
#include "compile/compile.h"
#include "ptx/ptx.h"

#include <jansson.h>

enum { MOST_LISTED_ROWS = 20000 };

// A compiled source, and those of its functions that are worth showing.
typedef struct {
    Source source;
    Compiled compiled;
    PtxModule module;
    PtxFunction **functions; // the launched kernels, then all that they may call
    int function_count;
} Listing;

// The source's `kernels` are the launched ones. For a program they are named as its report names them, and with none
// all of its kernels are taken. The listing is to be freed in any case.
bool listing_open(const Source *source, Control *control, Listing *listing, Error *error);
bool listing_open_ptx(const Source *source, const char *ptx, Listing *listing, Error *error); // for listing_ptx only
void listing_free(Listing *listing);

// For the three below: a function with no rows yet, and a row for it. `file` may be NULL.
json_t *listing_function(const Listing *listing, const PtxFunction *function);
void listing_add_row(const Listing *listing, json_t *function, const char *file, int line, const char *text);

// Each adds its fields to `json`. The last two need a source with `architecture` and `simulated`.
void listing_ptx(const Listing *listing, json_t *json);
bool listing_sass(const Listing *listing, const char *nvdisasm, Control *control, json_t *json, Error *error);
void listing_report(const Listing *listing, json_t *json);

const char *listing_disassembler(Arena *arena); // the path of nvdisasm, or NULL
