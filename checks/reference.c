#include "checks/reference.h"

#include "base/arena.h"
#include "base/parallel.h"

enum { WORK_PER_PIECE = 1 << 16 };

// Each table is a file references_NAME.c, and ends with an empty row.
// clang-format off
#define TABLES(X) \
    X(operations) \
    X(places) \
    X(warps) \
    X(indices) \
    X(greetings) \
    X(vectors) \
    X(neighbours) \
    X(sequences) \
    X(basic) \
    X(numerics)
// clang-format on

#define X(name) extern const Reference name##_references[];
TABLES(X)
#undef X

#define X(name) name##_references,
static const Reference *const tables[] = {TABLES(X)};
#undef X

const Reference *reference_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Reference *reference = tables[i]; reference->name; reference++)
            if (text_is(reference->name, name))
                return reference;
    return NULL;
}

void reference_names(Text *names) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Reference *reference = tables[i]; reference->name; reference++)
            text_format(names, "%s ", reference->name);
}

bool reference_fits(const Reference *reference, const Problem *problem, Error *error) {
    return reference->fits(problem) ||
           FAIL(error, ERROR_INPUT, "the reference \"%s\" needs %s", reference->name, reference->shapes);
}

typedef struct {
    const Reference *reference;
    const Problem *problem;
} Computation;

static void compute_piece(void *context, uint64_t first, uint64_t end) {
    const Computation *computation = context;
    computation->reference->compute(computation->problem, first, end);
}

bool reference_compute(const Reference *reference, const Problem *problem, Control *control) {
    uint64_t count = array_count(problem->output);
    uint64_t work_each = (reference->input_count ? array_count(&problem->inputs[0]) - 1 : 0) / count + 1;
    uint64_t piece = reference->whole ? count : (WORK_PER_PIECE + work_each - 1) / work_each;
    return parallel_for(control, count, piece, compute_piece, &(Computation){reference, problem});
}
