#include "grade/figures.h"

#include "base/json.h"
#include "grade/source_claim.h"
#include "lesson/figures.h"

#include <ctype.h>
#include <math.h>

enum { COUNTED_STREAMS = 64, DEEP_RECURSION = 4 };

typedef struct {
#define X(name, words) double name;
    RUN_FIGURES(X)
#undef X
    double first_start, last_end;
    uint64_t streams;
} Figures;

static void add_work(Figures *figures, Activity work, double *nanoseconds) {
    *nanoseconds += 1000 * work.time_us;
    if (work.has_start) {
        figures->first_start = fmin(figures->first_start, work.start_us);
        figures->last_end = fmax(figures->last_end, work.start_us + work.time_us);
    }
    figures->streams |= 1ULL << work.stream % COUNTED_STREAMS;
}

static void add_launch(Figures *figures, const LaunchRecord *launch) {
    figures->launched_blocks += (double)shape_volume(launch->grid);
    figures->launched_threads += (double)shape_volume(launch->grid) * (double)shape_volume(launch->block);
    figures->launches++;
    figures->registers = fmax(figures->registers, launch->registers);
    figures->shared_bytes = fmax(figures->shared_bytes, (double)launch->shared_bytes);
    figures->occupancy_percent = fmin(figures->occupancy_percent, launch->occupancy_percent);
}

static Figures figures_of(const Result *result) {
    Figures figures = {.occupancy_percent = 100, .first_start = INFINITY, .time_ns = 1000 * result->time};
    for (size_t i = 0; i < result->launches.count; i++) {
        const LaunchRecord *launch = &result->launches.items[i];
        if (launch->depth > 0)
            continue;
        add_launch(&figures, launch);
        add_work(&figures, launch->activity, &figures.kernel_ns);
    }
    // A GPU does not list the launches that kernels make.
    const Launches *counted = result_counted_launches(result);
    for (size_t i = 0; i < counted->count; i++) {
        double depth = counted->items[i].depth;
        figures.child_launches += depth > 0;
        figures.launch_depth = fmax(figures.launch_depth, depth);
    }
    for (size_t i = 0; i < result->copies.count; i++) {
        const CopyRecord *copy = &result->copies.items[i];
        figures.copies++;
        figures.pageable_copies += copy->pageable;
        figures.bytes_to_device += copy->kind == COPY_HOST_TO_DEVICE ? (double)copy->bytes : 0;
        figures.bytes_to_host += copy->kind == COPY_DEVICE_TO_HOST ? (double)copy->bytes : 0;
        add_work(&figures, copy->activity, &figures.copy_ns);
    }
    figures.streams_used = __builtin_popcountll(figures.streams);
    figures.span_ns = 1000 * fmax(figures.last_end - figures.first_start, 0);
    figures.findings = (double)result->findings.count;
    return figures;
}

static double counter_total(const Launches *launches, const char *name) {
    double total = 0;
    for (size_t i = 0; i < launches->count; i++)
        total += record_number(&counters_type, launches->items[i].counters, name);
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
    const Launches *launches = result_counted_launches(result);
    double total = 0;
    for (size_t i = 0; i < launches->count; i++) {
        for (size_t k = 0; k < launches->items[i].instructions.count; k++) {
            Amount runs = launches->items[i].instructions.items[k];
            if (runs.value <= 0 || !opcode_fits(runs.name, pattern))
                continue;
            if (example && total == 0)
                *example = runs.name;
            total += runs.value;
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

static double launches_of(const Launches *launches, const char *word) {
    double count = 0;
    for (size_t i = 0; i < launches->count; i++)
        count += has_word(launches->items[i].kernel, word);
    return count;
}

static double functions_of(const Launches *launches, const char *word) {
    double most = 0;
    for (size_t i = 0; i < launches->count; i++)
        if (launches->items[i].threads && has_word(launches->items[i].kernel, word))
            most = fmax(most, (double)launches->items[i].threads->functions);
    return most;
}

static double thread_figure(const Launches *launches, const char *name) {
    double figure = 0;
    for (size_t i = 0; i < launches->count; i++) {
        double value = record_number(&thread_counts_type, launches->items[i].threads, name);
        figure = text_starts(name, "all_") ? figure + value : fmax(figure, value);
    }
    return figure;
}

// Instances of other templates say nothing about a recursion.
static double recursive_instances(const Attempt *attempt) {
    const Launches *launches = &attempt->simulated->launches;
    const char *source = json_text_at(json_object_get(attempt->result->plan.request, "source"), "text");
    double most = 1;
    for (const LaunchRecord *launch = launches->items; launch < launches->items + launches->count; launch++)
        if (launch->threads && (double)launch->threads->template_instances > most &&
            source_recurses_on(source, launch->threads->template_lines))
            most = (double)launch->threads->template_instances;
    return most;
}

// A handout has no source of the solution, so all its templates count.
bool figures_show_recursion(const Attempt *attempt) {
    return attempt->solution &&
           thread_figure(&attempt->solution->simulated->launches, "template_instances") >= DEEP_RECURSION;
}

#define NAME_OF(name, words) #name " "

// NAN if there is no such figure.
static double figure_of_grade(const Attempt *attempt, const char *name) {
    const Launches *launches = &attempt->simulated->launches;
    const json_t *usage = json_object_get(attempt->simulated->usage, "runtime");
    if (text_is(name, "template_instances"))
        return recursive_instances(attempt);
    if (text_starts(name, CALLS_OF))
        return json_number_at(json_object_get(usage, "calls"), name + strlen(CALLS_OF));
    if (text_starts(name, LAUNCHES_OF))
        return launches_of(launches, name + strlen(LAUNCHES_OF));
    if (text_starts(name, FUNCTIONS_OF))
        return functions_of(launches, name + strlen(FUNCTIONS_OF));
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
        return counter_total(result_counted_launches(attempt->result), name);
    // Without CUPTI a GPU lists nothing of a program.
    bool is_unlisted = attempt->simulated && !attempt->result->launches.count;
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

bool figure_tell(const char *name, int64_t count, Text *words) {
    const char *subject = strchr(name, '.') ? strchr(name, '.') + 1 : "";
#define X(figure, phrase) text_is(name, #figure) ? (phrase):
    const char *format = RUN_FIGURES(X) COUNTER_FIGURES(X) THREAD_FIGURES(X) USAGE_FIGURES(X) NULL;
#undef X
    Label number = label_count((uint64_t)count);
    if (format)
        text_format(words, format, number.text);
    else if (text_starts(name, CALLS_OF))
        text_format(words, MP_("It calls %s %s time", "It calls %s %s times", count), subject, number.text);
    else if (text_starts(name, LAUNCHES_OF))
        text_format(words, MP_("It launches %s %s time", "It launches %s %s times", count), subject, number.text);
    else if (text_starts(name, FUNCTIONS_OF))
        text_format(words, MP_("Its %s calls %s function", "Its %s calls %s different functions", count), subject,
                    number.text);
    else if (text_starts(name, RUNS_OF))
        text_format(
            words,
            MP_("Its warps run the PTX instruction %s %s time", "Its warps run the PTX instruction %s %s times", count),
            subject, number.text);
    else
        return false;
    return true;
}
