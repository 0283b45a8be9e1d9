#include "profiler/instances.h"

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

uint64_t instances_most(const SimProgram *program) {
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
        most = here > most ? here : most;
    }
    arena_free(&arena);
    return most;
}
