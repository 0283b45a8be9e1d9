// The instructions and labels of the PTX, each with its line in the source.
#include "listing/listing.h"

#include "base/json.h"

typedef struct {
    const char **lines; // from 0
    int count;
} Lines;

static Lines split(Arena *arena, const char *text) {
    Lines lines = {0};
    for (char *rest = arena_string(arena, text); rest;)
        *ARENA_PUSH(arena, lines.lines, lines.count) = strsep(&rest, "\n");
    return lines;
}

// A call takes several lines, and inline PTX may have several statements on one.
static void add_statement(const Listing *listing, json_t *json, Lines lines, const PtxStatement *statement) {
    Text whole = {0};
    for (int i = statement->ptx_line - 1; i < lines.count && !strchr(text_string(&whole), ';'); i++)
        text_format(&whole, "%s ", lines.lines[i]);
    listing_add_row(listing, json, statement->file, statement->line, text_string(&whole));
    text_free(&whole);
}

static json_t *function_json(const Listing *listing, const PtxFunction *function, Lines lines) {
    json_t *json = listing_function(listing, function);
    int done = function->body_line;
    for (int i = 0; i < function->statement_count; i++) {
        const PtxStatement *statement = &function->statements[i];
        if (statement->ptx_line < 1 || statement->ptx_line > lines.count || (i > 0 && statement->ptx_line == done))
            continue;
        for (; done < statement->ptx_line - 1 && done < lines.count; done++)
            if (text_ends(lines.lines[done], ":") && !strstr(lines.lines[done], "//"))
                listing_add_row(listing, json, statement->file, statement->line, lines.lines[done]);
        add_statement(listing, json, lines, statement);
        done = statement->ptx_line;
    }
    return json;
}

void listing_ptx(const Listing *listing, json_t *json) {
    Arena arena = {0};
    Lines lines = split(&arena, listing->compiled.image.ptx);
    json_t *functions = json_array();
    for (int i = 0, rows = 0; i < listing->function_count && rows < MOST_LISTED_ROWS; i++) {
        json_array_append_new(functions, function_json(listing, listing->functions[i], lines));
        rows += listing->functions[i]->statement_count;
    }
    json_object_update_new(json, json_pack("{so si}", "functions", functions, "left_out",
                                           listing->function_count - (int)json_array_size(functions)));
    arena_free(&arena);
}
