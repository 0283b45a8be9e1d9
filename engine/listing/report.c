// What `ptxas -v` says of the launched kernels, in its own words and as numbers.
#include "listing/listing.h"

#include "base/json.h"
#include "compile/run.h"

// From the line that opens the kernel to the one that opens the next. Warnings are left out, as they quote the source.
static void take_section(const char *report, const char *symbol, Text *section) {
    Arena arena = {0};
    const char *quoted = arena_format(&arena, "'%s'", symbol);
    bool inside = false, continues = false;
    for (char *rest = arena_string(&arena, report), *line; (line = strsep(&rest, "\n"));) {
        inside = strstr(line, "Compiling entry function") ? strstr(line, quoted) != NULL : inside;
        if (inside && (continues || text_starts(line, "ptxas info")) && !strstr(line, "Compile time"))
            text_format(section, "%s\n", line);
        continues = strstr(line, "Function properties") != NULL;
    }
    arena_free(&arena);
}

void listing_report(const Listing *listing, json_t *json) {
    static const struct {
        const char *key, *words;
    } figures[] = {{"registers", " registers"},
                   {"shared_bytes", " bytes smem"},
                   {"stack_bytes", " bytes stack frame"},
                   {"spill_store_bytes", " bytes spill stores"},
                   {"spill_load_bytes", " bytes spill loads"}};
    const char *report = listing->compiled.image.assembler_report;
    json_t *kernels = json_array();
    for (int i = 0; report && i < listing->function_count; i++) {
        Text section = {0};
        take_section(report, listing->functions[i]->name, &section);
        if (!section.length)
            continue;
        json_t *kernel = listing_function(listing, listing->functions[i]);
        json_object_del(kernel, "rows");
        json_object_set_new(kernel, "report", json_of_text(section.data));
        for (size_t f = 0; f < COUNT_OF(figures); f++)
            json_object_set_new(kernel, figures[f].key, json_integer(assembler_number(section.data, figures[f].words)));
        json_array_append_new(kernels, kernel);
        text_free(&section);
    }
    json_object_set_new(json, "functions", kernels);
}
