#include "grade/figures.h"

#include "base/json.h"
#include "lesson/figures.h"

#include <ctype.h>
#include <math.h>

enum { COUNTED_STREAMS = 64 };

typedef struct {
#define X(name, words) double name;
    RUN_FIGURES(X)
#undef X
    double first_start, last_end;
    uint64_t streams;
} Figures;

const json_t *figures_counted_launches(const Result *result) {
    return result->simulation ? json_object_get(result->simulation, "launches") : result->launches;
}

static void add_work(Figures *figures, const json_t *work, double *nanoseconds) {
    double start = json_number_at(work, "start_us"), time = json_number_at(work, "time_us");
    *nanoseconds += 1000 * time;
    if (json_is_number(json_object_get(work, "start_us"))) {
        figures->first_start = fmin(figures->first_start, start);
        figures->last_end = fmax(figures->last_end, start + time);
    }
    figures->streams |= 1ULL << (uint64_t)json_number_at(work, "stream") % COUNTED_STREAMS;
}

static void add_launch(Figures *figures, const json_t *launch) {
    Shape grid, block;
    if (json_to_shape(json_object_get(launch, "grid"), &grid) &&
        json_to_shape(json_object_get(launch, "block"), &block)) {
        figures->launched_blocks += (double)shape_volume(grid);
        figures->launched_threads += (double)shape_volume(grid) * (double)shape_volume(block);
    }
    figures->launches++;
    figures->registers = fmax(figures->registers, json_number_at(launch, "registers"));
    figures->shared_bytes = fmax(figures->shared_bytes, json_number_at(launch, "shared_bytes"));
    figures->occupancy_percent = fmin(figures->occupancy_percent, json_number_at(launch, "occupancy_percent"));
}

static Figures figures_of(const Result *result) {
    Figures figures = {.occupancy_percent = 100, .first_start = INFINITY, .time_ns = 1000 * result->time};
    for (size_t i = 0; i < json_array_size(result->launches); i++) {
        const json_t *launch = json_array_get(result->launches, i);
        if (json_number_at(launch, "depth") > 0)
            continue;
        add_launch(&figures, launch);
        add_work(&figures, launch, &figures.kernel_ns);
    }
    // A GPU does not list the launches that kernels make.
    const json_t *counted = figures_counted_launches(result);
    for (size_t i = 0; i < json_array_size(counted); i++) {
        double depth = json_number_at(json_array_get(counted, i), "depth");
        figures.child_launches += depth > 0;
        figures.launch_depth = fmax(figures.launch_depth, depth);
    }
    for (size_t i = 0; i < json_array_size(result->copies); i++) {
        const json_t *copy = json_array_get(result->copies, i);
        const char *kind = json_text_at(copy, "kind");
        figures.copies++;
        figures.pageable_copies += json_is_true(json_object_get(copy, "pageable"));
        figures.bytes_to_device += text_is(kind, "host-to-device") ? json_number_at(copy, "bytes") : 0;
        figures.bytes_to_host += text_is(kind, "device-to-host") ? json_number_at(copy, "bytes") : 0;
        add_work(&figures, copy, &figures.copy_ns);
    }
    figures.streams_used = __builtin_popcountll(figures.streams);
    figures.span_ns = 1000 * fmax(figures.last_end - figures.first_start, 0);
    figures.findings = (double)result->findings.count;
    return figures;
}

static double counter_total(const json_t *launches, const char *name) {
    double total = 0;
    for (size_t i = 0; i < json_array_size(launches); i++)
        total += json_number_at(json_object_get(json_array_get(launches, i), "counters"), name);
    return total;
}

// "vote.ballot" fits vote.sync.ballot.b32: it begins with the first part, and has all the others.
static bool opcode_fits(const char *opcode, const char *pattern) {
    Arena arena = {0};
    const char *dotted = arena_format(&arena, ".%s.", opcode);
    char *rest = arena_string(&arena, pattern);
    bool fits = text_starts(dotted, arena_format(&arena, ".%s.", strsep(&rest, ".")));
    while (fits && rest)
        fits = strstr(dotted, arena_format(&arena, ".%s.", strsep(&rest, ".")));
    arena_free(&arena);
    return fits;
}

double figures_runs_of(const Result *result, const char *pattern, const char **example) {
    const json_t *launches = figures_counted_launches(result);
    double total = 0;
    for (size_t i = 0; i < json_array_size(launches); i++) {
        const char *opcode = NULL;
        json_t *count = NULL;
        json_object_foreach(json_object_get(json_array_get(launches, i), "instructions"), opcode, count) {
            if (json_number_value(count) <= 0 || !opcode_fits(opcode, pattern))
                continue;
            if (example && total == 0)
                *example = opcode;
            total += json_number_value(count);
        }
    }
    return total;
}

// A capital letter begins a word too, so DeviceRadixSortKernel has Sort.
static bool has_word(const char *name, const char *word) {
    for (const char *at = name; word[0] && (at = strstr(at, word)); at++) {
        unsigned char before = at > name ? (unsigned char)at[-1] : ' ', after = (unsigned char)at[strlen(word)];
        if (before != '_' && after != '_' && (!isalnum(before) || isupper((unsigned char)word[0])) &&
            (!isalnum(after) || (isupper(after) && isupper((unsigned char)word[0]))))
            return true;
    }
    return false;
}

static double launches_of(const json_t *launches, const char *word) {
    double count = 0;
    for (size_t i = 0; i < json_array_size(launches); i++)
        count += has_word(json_text_at(json_array_get(launches, i), "kernel"), word);
    return count;
}

static double thread_figure(const json_t *launches, const char *name) {
    double figure = 0;
    for (size_t i = 0; i < json_array_size(launches); i++) {
        double value = json_number_at(json_object_get(json_array_get(launches, i), "threads"), name);
        figure = text_starts(name, "all_") ? figure + value : fmax(figure, value);
    }
    return figure;
}

#define NAME_OF(name, words) #name " "

// NAN if there is no such figure.
static double figure_of_grade(const Attempt *attempt, const char *name) {
    const json_t *launches = attempt->simulated->launches,
                 *usage = json_object_get(attempt->simulated->usage, "runtime");
    if (text_starts(name, CALLS_OF))
        return json_number_at(json_object_get(usage, "calls"), name + strlen(CALLS_OF));
    if (text_starts(name, LAUNCHES_OF))
        return launches_of(launches, name + strlen(LAUNCHES_OF));
    if (text_starts(name, RUNS_OF))
        return figures_runs_of(attempt->result, name + strlen(RUNS_OF), NULL);
    return text_word_index(THREAD_FIGURES(NAME_OF), name) >= 0  ? thread_figure(launches, name)
           : text_word_index(USAGE_FIGURES(NAME_OF), name) >= 0 ? json_number_at(usage, name)
                                                                : NAN;
}

static double figure_of(const Attempt *attempt, const char *name) {
    if (text_starts(name, OF_SOLUTION))
        return attempt->solution ? figure_of(attempt->solution, name + strlen(OF_SOLUTION)) : NAN;
    if (text_word_index(COUNTER_FIGURES(NAME_OF), name) >= 0)
        return counter_total(figures_counted_launches(attempt->result), name);
    // Without CUPTI a GPU lists nothing of a program.
    bool is_unlisted = attempt->simulated && !json_array_size(attempt->result->launches);
    Figures figures = figures_of(is_unlisted ? attempt->simulated : attempt->result);
    const double of_run[] = {
#define X(figure, words) figures.figure,
        RUN_FIGURES(X)
#undef X
    };
    int index = text_word_index(RUN_FIGURES(NAME_OF), name);
    return index >= 0 ? of_run[index] : attempt->simulated ? figure_of_grade(attempt, name) : NAN;
}

static bool find_figure(const void *attempt, const char *name, int64_t *value) {
    double figure = figure_of(attempt, name);
    *value = isnan(figure) ? 0 : llround(figure);
    return !isnan(figure);
}

void figures_add(const Attempt *attempt, Scope *scope) {
    scope->find_more = find_figure;
    scope->context = attempt;
}

static void add_agreeing(const char *pattern, const char *subject, int64_t value, Text *words) {
    for (const char *at = pattern; *at; at++) {
        if (*at == '[') {
            const char *several = strchr(at, '|') + 1, *chosen = value == 1 ? at + 1 : several;
            text_append(words, chosen, strcspn(chosen, "|]"));
            at = strchr(at, ']');
        } else {
            text_add(words, *at == '#'   ? label_count((uint64_t)value).text
                            : *at == '@' ? subject
                                         : (char[]){*at, '\0'});
        }
    }
}

bool figure_tell(const char *name, int64_t value, Text *words) {
    static const char *const phrases[][2] = {
#define X(figure, phrase) {#figure, phrase},
        RUN_FIGURES(X) COUNTER_FIGURES(X) THREAD_FIGURES(X) USAGE_FIGURES(X)
#undef X
            {CALLS_OF, "It calls @ # [time|times]"},
        {LAUNCHES_OF, "It launches @ # [time|times]"},
        {RUNS_OF, "Its warps run the PTX instruction @ # [time|times]"}};
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (text_ends(phrases[i][0], ".") ? text_starts(name, phrases[i][0]) : text_is(name, phrases[i][0])) {
            add_agreeing(phrases[i][1], name + strlen(phrases[i][0]), value, words);
            return true;
        }
    }
    return false;
}
