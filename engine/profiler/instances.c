#include "profiler/instances.h"

#include <stdio.h>
#include <stdlib.h>

// A function that calls itself at run time may be there both inlined and whole, so the two kinds are counted apart.
typedef struct {
    int place[5]; // the unit, the file, the line, the column, and whether it is inlined
    const char *function;
} Instance;

static int compare_instances(const void *first, const void *second) {
    const Instance *a = first, *b = second;
    int order = memcmp(a->place, b->place, sizeof a->place);
    return order ? order : strcmp(a->function, b->function);
}

static void add_line(ThreadCounts *counts, int line) {
    char number[16];
    const size_t used = strlen(counts->template_lines);
    snprintf(number, sizeof number, "%d", line);
    if (text_word_index(counts->template_lines, number) < 0 && used + sizeof number < sizeof counts->template_lines)
        snprintf(counts->template_lines + used, sizeof number, "%s%d", used ? " " : "", line);
}

void instances_count(const SimProgram *program, ThreadCounts *counts) {
    Arena arena = {0};
    Instance *instances = NULL;
    int count = 0;
    for (int i = 0; i < program->basic_block_count; i++) {
        const PtxFunction *function = program->basic_blocks[i].function;
        for (int k = 0; program->basic_blocks[i].first == 0 && k < function->origin_count; k++) {
            PtxOrigin origin = function->origins[k];
            *ARENA_PUSH(&arena, instances, count) =
                (Instance){{function->unit, origin.file, origin.line, origin.column, origin.inlined != NULL},
                           origin.inlined ? origin.inlined : function->name};
        }
    }
    if (count)
        qsort(instances, (size_t)count, sizeof *instances, compare_instances);
    uint64_t most = 0, here = 0;
    for (int i = 0; i < count; i++) {
        if (i == 0 || memcmp(instances[i].place, instances[i - 1].place, sizeof instances->place) != 0)
            here = 1;
        else
            here += !text_is(instances[i].function, instances[i - 1].function);
        if (here == 2)
            add_line(counts, instances[i].place[2]);
        most = here > most ? here : most;
    }
    arena_free(&arena);
    counts->template_instances = most;
}
