// The machine code as nvdisasm reads it from the cubin, each instruction with its line in the source.
#include "listing/listing.h"

#include "base/file.h"
#include "sandbox/scratch.h"
#include "toolkit/toolkit.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_DISASSEMBLY = 256 << 20 };

typedef struct {
    const Listing *listing;
    json_t *function;
    const char *symbol;
    const char *label; // which waits for the line of its instruction
    int line;
    bool placed; // the lines since the last instruction have named one in the source
} Reader;

// //## File "a.cu", line 3 inlined at "a.cu", line 5
// An inlined instruction has several such lines, innermost first. As in the PTX, the first in the source counts.
static void take_place(Reader *reader, const char *text) {
    static const char between[] = "\", line ";
    const char *name = reader->listing->source.name, *end = strstr(text, between);
    if (reader->placed || !end)
        return;
    const char *start = end - text > (ptrdiff_t)strlen(name) ? end - strlen(name) : NULL;
    reader->placed = start && text_starts(start, name) && strchr("/\"", start[-1]);
    reader->line = reader->placed ? (int)strtol(end + strlen(between), NULL, 10) : 0;
}

static void add(const Reader *reader, const char *text) {
    listing_add_row(reader->listing, reader->function, reader->listing->source.name, reader->line, text);
}

static void take_line(Reader *reader, const char *text) {
    text += strspn(text, " \t");
    if (text_starts(text, "//## File")) {
        take_place(reader, text);
    } else if (text_ends(text, ":") && !text_starts(text, ".text.") && !text_starts(text, reader->symbol)) {
        if (reader->label)
            add(reader, reader->label);
        reader->label = text;
        reader->line = *text == '$' ? 0 : reader->line; // a subroutine, which may be the assembler's own
    } else if (text_starts(text, "/*") && strstr(text, "*/")) {
        if (reader->label)
            add(reader, reader->label);
        add(reader, strstr(text, "*/") + strlen("*/"));
        reader->label = NULL;
        reader->placed = false;
    }
}

static const char *text_from_end(const json_t *rows, size_t back) {
    const char *text = json_string_value(json_array_get(json_array_get(rows, json_array_size(rows) - back), 1));
    return text ? text : "";
}

// Drops what pads a function's end and never runs: a jump to itself, and NOPs.
static void trim(Arena *arena, json_t *rows) {
    while (text_is(text_from_end(rows, 1), "NOP"))
        json_array_remove(rows, json_array_size(rows) - 1);
    const char *label = text_from_end(rows, 2);
    if (!text_is(text_from_end(rows, 1), arena_format(arena, "BRA `(%.*s)", (int)strcspn(label, ":"), label)))
        return;
    json_array_remove(rows, json_array_size(rows) - 1);
    json_array_remove(rows, json_array_size(rows) - 1);
}

// NULL for a function that the assembler has put inside its callers.
static json_t *function_json(const Listing *listing, const PtxFunction *function, const char *disassembly) {
    Arena arena = {0};
    const char *start = strstr(disassembly, arena_format(&arena, "\n.text.%s:", function->name)),
               *end = start ? strstr(start, "\n//-----") : NULL;
    Reader reader = {
        .symbol = function->name, .listing = listing, .function = start ? listing_function(listing, function) : NULL};
    for (char *rest = start ? arena_copy(&arena, start, end ? (size_t)(end - start) : strlen(start)) : NULL; rest;)
        take_line(&reader, strsep(&rest, "\n"));
    trim(&arena, json_object_get(reader.function, "rows"));
    arena_free(&arena);
    return reader.function;
}

// cuobjdump has no disassembler of its own. It runs nvdisasm, which it also seeks beside itself and in NVDISASM_PATH.
const char *listing_disassembler(Arena *arena) {
    const char *found = toolkit_program(arena, "nvdisasm"), *cuobjdump = toolkit_program(arena, "cuobjdump");
    char real[PATH_MAX];
    const char *folders[] = {cuobjdump && realpath(cuobjdump, real) ? file_parent(arena, real) : NULL,
                             getenv("NVDISASM_PATH")};
    for (size_t i = 0; !found && i < COUNT_OF(folders); i++) {
        const char *path = folders[i] ? arena_format(arena, "%s/nvdisasm", folders[i]) : NULL;
        found = path && access(path, X_OK) == 0 ? path : NULL;
    }
    return found;
}

static bool disassemble(const Listing *listing, const char *nvdisasm, Control *control, Text *output, Error *error) {
    const Image *image = &listing->compiled.image;
    Scratch scratch;
    if (!scratch_open(&scratch, listing->source.sandbox, ROLE_COMPILER, error))
        return false;
    const char *path = scratch_path(&scratch, "code.cubin");
    const char *command[] = {nvdisasm, "--print-code", "--print-line-info-inline", path, NULL};
    scratch.sandbox.readable = (const char *[]){nvdisasm, NULL};
    int status = 0;
    control_begin(control, PHASE_DISASSEMBLING, 0);
    bool ok = file_write(path, image->cubin, image->cubin_size, error) &&
              scratch_run(&scratch, command, LONGEST_DISASSEMBLY, control, output, &status, error) &&
              (status == 0 || FAIL(error, ERROR_UNAVAILABLE, "%s cannot read this toolkit's code: %.*s", nvdisasm,
                                   (int)strcspn(text_string(output), "\n"), text_string(output)));
    scratch_close(&scratch);
    return ok;
}

bool listing_sass(const Listing *listing, const char *nvdisasm, Control *control, json_t *json, Error *error) {
    Text output = {0};
    bool ok = disassemble(listing, nvdisasm, control, &output, error);
    json_t *functions = json_array();
    int done = 0;
    for (size_t rows = 0; ok && done < listing->function_count && rows < MOST_LISTED_ROWS; done++) {
        json_t *function = function_json(listing, listing->functions[done], text_string(&output));
        rows += json_array_size(json_object_get(function, "rows"));
        json_array_append_new(functions, function);
    }
    json_object_update_new(json,
                           json_pack("{so si}", "functions", functions, "left_out", listing->function_count - done));
    text_free(&output);
    return ok;
}
