#include "debug/builds.h"

#include "observe/observers.h"

#include <math.h>

// The optimised build has fewer basic blocks, so one that runs this many more does not end.
enum { TIMES_LONGER = 4, SPARE_BASIC_BLOCKS = 100 * 1000 };

typedef struct {
    UndoLog log;
    const SimObserver *spectator; // may be NULL
    void *spectator_context;
    uint64_t basic_blocks, most;
    bool faults;
    Error failure;
} Trial;

static void *begin_grid(void *analysis, const Launch *launch) {
    (void)launch;
    return ((const Analysis *)analysis)->options->context;
}

static void on_basic_block(void *state, const Warp *warp, uint32_t number, uint32_t mask) {
    (void)number, (void)mask;
    Trial *trial = state;
    if (++trial->basic_blocks > trial->most)
        observers_end_launch(warp);
}

static void on_access(void *trial, const AccessEvent *event) {
    undo_log_note(&((Trial *)trial)->log, event);
}

static bool has_ended(const Trial *trial) {
    return !trial->faults && trial->basic_blocks <= trial->most;
}

static void try_build(const Timeline *timeline, SimProgram *program, uint64_t first, uint64_t end, Trial *trial) {
    static const SimObserver observer = {
        .grid_begin = begin_grid, .basic_block = on_basic_block, .access = on_access, .outlasts_faults = true};
    SimRun run = timeline->run;
    run.observers[0] = &observer;
    run.observers[1] = trial->spectator;
    run.observer_count = trial->spectator ? 2 : 1;
    run.context =
        &(Analysis){.options = &(AnalysisOptions){.context = trial, .spectator_context = trial->spectator_context}};
    while (first < end && has_ended(trial) && !control_stopped(run.control))
        trial->faults = !timeline_run_some(timeline, program, &run, &first, end, &trial->failure);
    undo_log_swap(&trial->log);
}

bool builds_show_optimised(Timeline *timeline, const DebugTarget *target, const SimObserver *spectator, void *context) {
    const uint64_t group = timeline_focus_group(timeline);
    Trial trial = {.spectator = spectator, .spectator_context = context, .most = MOST_BLOCK_STEPS / TIMES_LONGER};
    timeline_run_up_to(timeline, group);
    try_build(timeline, target->optimised, group, group + 1, &trial);
    undo_log_free(&trial.log);
    return has_ended(&trial);
}

// Of one buffer: the element in which the builds are farthest apart.
typedef struct {
    double gap, largest; // the second of all its values that were written
    double in_debug, in_optimised;
    uint64_t index;
} Gap;

static void compare_piece(const Array *array, uint64_t first, const uint8_t *debug, const uint8_t *optimised,
                          size_t size, Gap *gap) {
    const unsigned width = element_size(array->type);
    for (size_t i = 0; i < size / width; i++) {
        double own = array_get(&(Array){.type = array->type, .data = (void *)debug}, i),
               other = array_get(&(Array){.type = array->type, .data = (void *)optimised}, i);
        bool is_same = !memcmp(debug + i * width, optimised + i * width, width) || (isnan(own) && isnan(other));
        double apart = is_same                                                 ? 0
                       : element_is_real(array->type) && isfinite(own - other) ? fabs(own - other)
                                                                               : INFINITY;
        gap->largest = isfinite(own) ? fmax(gap->largest, fabs(own)) : gap->largest;
        if (apart > gap->gap || (apart > 0 && apart == gap->gap && first + i < gap->index))
            *gap = (Gap){apart, gap->largest, own, other, first + i};
    }
}

static const uint8_t *left_by(const Trial *trial, const LoggedPiece *piece) {
    const LoggedPiece *own = table_find(&trial->log.pieces, piece->address);
    return own ? own->bytes : piece->host;
}

static Gap compare_buffer(const Array *array, uint64_t address, uint64_t size, const Trial trials[2]) {
    Gap gap = {0};
    for (const Trial *trial = trials; trial < trials + 2; trial++)
        for (const LoggedPiece *piece = trial->log.first; piece; piece = piece->next)
            if (piece->address - address < size &&
                (trial == trials || !table_find(&trials->log.pieces, piece->address)))
                compare_piece(array, (piece->address - address) / element_size(array->type), left_by(trials, piece),
                              left_by(trials + 1, piece), piece->size, &gap);
    return gap;
}

// Sums of many terms lose a few of the type's digits, measured by the buffer's largest value.
static bool is_rounding(const Array *array, const Gap *gap) {
    const unsigned width = element_size(array->type);
    return gap->gap <= gap->largest * (width == sizeof(double) ? 1e-11 : width == sizeof(float) ? 1e-4 : 1e-2);
}

static BuildsVerdict compare_memory(const DebugTarget *target, const Trial trials[2], Text *words) {
    BuildsVerdict verdict = BUILDS_AGREE;
    Arena arena = {0};
    for (int i = 0; i < target->buffer_count && verdict != BUILDS_DIFFER; i++) {
        const Array *array = &target->buffers[i].array;
        const Gap gap = compare_buffer(array, target->buffers[i].address, array_bytes(array), trials);
        const int digits = element_is_real(array->type) && element_size(array->type) < sizeof(double) ? 9 : 17;
        if (gap.gap == 0)
            continue;
        verdict = is_rounding(array, &gap) ? BUILDS_ROUND_DIFFERENTLY : BUILDS_DIFFER;
        text_free(words);
        text_format(words,
                    verdict == BUILDS_DIFFER
                        ? M_("The debug build's result differs: %s becomes %s here, and %s in the optimised build.")
                        : M_("The debug build's result differs by rounding: %s becomes %s here, and %s in the "
                             "optimised build."),
                    arena_format(&arena, "%s[%llu]", array->name, (unsigned long long)gap.index),
                    arena_format(&arena, "%.*g", digits, gap.in_debug),
                    arena_format(&arena, "%.*g", digits, gap.in_optimised));
    }
    arena_free(&arena);
    return verdict;
}

BuildsVerdict builds_compare(Timeline *timeline, const DebugTarget *target, uint64_t first, uint64_t end, uint64_t most,
                             Text *words) {
    Trial trials[2] = {{.most = most}}, *debug = trials, *optimised = trials + 1;
    BuildsVerdict verdict = BUILDS_NOT_COMPARED;
    timeline_run_up_to(timeline, first);
    try_build(timeline, target->launch.kernel.handle, first, end, debug);
    optimised->most = TIMES_LONGER * debug->basic_blocks + SPARE_BASIC_BLOCKS;
    if (debug->basic_blocks <= most)
        try_build(timeline, target->optimised, first, end, optimised);
    if (debug->basic_blocks > most || control_stopped(timeline->run.control)) {
        verdict = BUILDS_NOT_COMPARED;
    } else if (has_ended(debug) == has_ended(optimised)) {
        verdict = has_ended(debug) ? compare_memory(target, trials, words) : BUILDS_AGREE;
    } else {
        verdict = BUILDS_DIFFER;
        text_free(words);
        if (debug->faults)
            text_format(words, M_("The debug build's result differs, since only this build fails: %s"),
                        debug->failure.message);
        else if (optimised->faults)
            text_format(words, M_("The debug build's result differs, since only the optimised build fails: %s"),
                        optimised->failure.message);
        else
            text_add(words, M_("The debug build's result differs: it ends, and the optimised build does not."));
    }
    undo_log_free(&debug->log);
    undo_log_free(&optimised->log);
    return verdict;
}
