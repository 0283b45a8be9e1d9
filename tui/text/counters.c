#include "tui/text/counters.h"

#include "device/limits.h"

#include <math.h>
#include <stdio.h>

// Above these, a figure is marked. Adjacent floats that are not aligned take 5 sectors for 4, which is no cause for it.
static const double FAIR_EXCESS = 1.3, FAIR_IDLE_LANES = 8, FAIR_COLLISIONS = 0.25;

typedef struct {
    const char *name, *brief;             // the second is a format for the margin
    size_t requests, parts, fewest_parts; // the places of these counters
    bool in_wavefronts;                   // and not in sectors
} Traffic;

#define AT(counter) offsetof(Counters, counter)

static const Traffic traffic[] = {
    {M_("global loads"), M_("ld %s sect"), AT(global_load_requests), AT(global_load_sectors),
     AT(global_load_ideal_sectors), false},
    {M_("global stores"), M_("st %s sect"), AT(global_store_requests), AT(global_store_sectors),
     AT(global_store_ideal_sectors), false},
    {M_("shared memory"), M_("sh %s wf"), AT(shared_requests), AT(shared_wavefronts), AT(shared_ideal_wavefronts),
     true},
};

static uint64_t counter_at(const Counters *counters, size_t place) {
    return *(const uint64_t *)((const char *)counters + place);
}

static double ratio(const Counters *counters, size_t part, size_t whole) {
    return counter_at(counters, whole) ? (double)counter_at(counters, part) / (double)counter_at(counters, whole) : 0;
}

static bool is_wasteful(const Counters *counters, const Traffic *kind) {
    return ratio(counters, kind->parts, kind->fewest_parts) > FAIR_EXCESS;
}

static Label label_ratio(double value) {
    Label label;
    snprintf(label.text, sizeof label.text, "%.*g", value < 99.5 ? 2 : 6,
             value < 99.5 ? value : (double)(uint64_t)value);
    return label;
}

static double atomics(const Counters *counters) {
    return (double)counters->global_atomics + (double)counters->shared_atomics;
}

static double collisions(const Counters *counters) {
    return (double)counters->atomic_collisions;
}

static double active_lanes(const Counters *counters) {
    return ratio(counters, AT(active_lanes), AT(warp_instructions));
}

void counters_begin_row(Page *page, const char *name, int indent) {
    page_pad(page, indent);
    page_add(page, STYLE_FAINT, "%s", name);
    page_pad(page, indent + ROW_NAME_WIDTH);
}

static void traffic_render(Page *page, const Counters *counters, const Traffic *kind, int indent) {
    uint64_t requests = counter_at(counters, kind->requests);
    Label each = label_ratio(ratio(counters, kind->parts, kind->requests));
    if (!requests)
        return;
    counters_begin_row(page, kind->name, indent);
    page_add(page, is_wasteful(counters, kind) ? STYLE_WARNING : STYLE_PLAIN,
             kind->in_wavefronts ? MF_("%s wavefront a request", "%s wavefronts a request", each.text)
                                 : MF_("%s sector a request", "%s sectors a request", each.text),
             each.text);
    if (is_wasteful(counters, kind))
        page_add(page, STYLE_WARNING, ", " M_("where %s would do"),
                 label_ratio(ratio(counters, kind->fewest_parts, kind->requests)).text);
    page_add(page, STYLE_FAINT, "; ");
    page_add(page, STYLE_FAINT, MP_("%s request", "%s requests", requests), label_count(requests).text);
    page_wrap(page, indent + ROW_NAME_WIDTH);
}

static void atomics_render(Page *page, const Counters *counters, int indent) {
    bool global = counters->global_atomics > 0;
    if (atomics(counters) <= 0)
        return;
    counters_begin_row(page, M_("atomics"), indent);
    if (global)
        page_add(page, STYLE_PLAIN, M_("%s global"), label_count(counters->global_atomics).text);
    if (counters->shared_atomics > 0)
        page_add(page, STYLE_PLAIN, "%s" M_("%s shared"), global ? ", " : "",
                 label_count(counters->shared_atomics).text);
    if (collisions(counters) > 0)
        page_add(page, collisions(counters) > FAIR_COLLISIONS * atomics(counters) ? STYLE_WARNING : STYLE_PLAIN,
                 "; " M_("%s collide within a warp"), label_count((uint64_t)collisions(counters)).text);
    page_wrap(page, indent + ROW_NAME_WIDTH);
}

static void lanes_render(Page *page, const Counters *counters, int indent) {
    double lanes = active_lanes(counters);
    if (lanes <= 0)
        return;
    counters_begin_row(page, M_("active lanes"), indent);
    page_add(page, lanes < WARP_SIZE - FAIR_IDLE_LANES ? STYLE_WARNING : STYLE_PLAIN, M_("%s of 32"),
             label_ratio(lanes).text);
    if (counters->divergent_branches > 0)
        page_add(page, STYLE_PLAIN, "; " M_("%s of %s branches diverge"),
                 label_count(counters->divergent_branches).text, label_count(counters->branches).text);
    page_wrap(page, indent + ROW_NAME_WIDTH);
}

void counters_render(Page *page, const Counters *counters, int indent) {
    for (size_t i = 0; i < COUNT_OF(traffic); i++)
        traffic_render(page, counters, &traffic[i], indent);
    atomics_render(page, counters, indent);
    lanes_render(page, counters, indent);
}

bool counters_waste(const Counters *counters) {
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(traffic); i++)
        any |= is_wasteful(counters, &traffic[i]);
    return any;
}

void counters_memory_render(Page *page, const Counters *counters, int indent) {
    for (const Traffic *kind = traffic; kind < traffic + COUNT_OF(traffic); kind++) {
        if (counters_waste(counters) && !is_wasteful(counters, kind))
            continue;
        if (kind->parts != AT(shared_wavefronts) || !is_wasteful(counters, kind)) {
            traffic_render(page, counters, kind, indent);
            continue;
        }
        counters_begin_row(page, kind->name, indent);
        page_add(page, STYLE_WARNING, M_("%s-way bank conflicts"),
                 label_ratio(ratio(counters, kind->parts, kind->fewest_parts)).text);
        page_wrap(page, indent + ROW_NAME_WIDTH);
    }
    atomics_render(page, counters, indent);
}

void counters_warp_render(Page *page, const LaunchRecord *launch, int indent) {

    const Counters *counters = launch->counters;
    const uint64_t counts[] = {counters->warp_instructions, counters->branches, counters->barriers};
    if (!counters->warp_instructions)
        return;
    int64_t warps_a_block = (shape_volume(launch->block) + WARP_SIZE - 1) / WARP_SIZE;
    counters_begin_row(page, M_("a warp runs"), indent);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        double mean = (double)counts[i] / (double)shape_volume(launch->grid) / (double)warps_a_block;
        Label number = mean < 10 ? label_ratio(mean) : label_count((uint64_t)llround(mean));
        if (mean <= 0)
            continue;
        page_add(page, STYLE_PLAIN, "%s", i ? ", " : "");
        page_add(page, STYLE_PLAIN,
                 i == 0   ? MF_("%s PTX instruction", "%s PTX instructions", number.text)
                 : i == 1 ? MF_("%s branch", "%s branches", number.text)
                          : MF_("%s barrier", "%s barriers", number.text),
                 number.text);
    }
    page_wrap(page, indent + ROW_NAME_WIDTH);
}

static Figure figure(bool wasteful, const char *format, double value) {
    Figure made = {.wasteful = wasteful};
    text_print(made.brief.text, sizeof made.brief.text, format, label_ratio(value).text);
    return made;
}

int counters_figures(const Counters *counters, Figure figures[MOST_FIGURES]) {
    int count = 0;
    for (const Traffic *kind = traffic; kind < traffic + COUNT_OF(traffic); kind++) {
        double each = ratio(counters, kind->parts, kind->requests);

        if (each > 0)
            figures[count++] = figure(is_wasteful(counters, kind), kind->brief, each);
    }
    if (atomics(counters) > 0) {
        double share = collisions(counters) / atomics(counters);
        figures[count++] = share > FAIR_COLLISIONS ? figure(true, M_("%s%% collide"), (double)(int)(100 * share))
                                                   : (Figure){{M_("atomic")}, false};
    }
    double diverging = ratio(counters, AT(divergent_branches), AT(branches)), lanes = active_lanes(counters);
    if (diverging >= 0.01)
        figures[count++] = figure(false, M_("%s%% diverge"), (double)(int)(100 * diverging));
    // Idle lanes are worth a figure where they waste a request, and not on every line around it.
    if (count && lanes > 0 && lanes < WARP_SIZE - FAIR_IDLE_LANES)
        figures[count++] = figure(true, MF_("%s lane", "%s lanes", label_ratio(lanes).text), lanes);
    if (counters->barriers > 0)
        figures[count++] = (Figure){{M_("barrier")}, false};
    return count;
}

double counters_cost(const Counters *counters) {
    double cost = atomics(counters) + collisions(counters);
    for (size_t i = 0; i < COUNT_OF(traffic); i++)
        cost += (double)counter_at(counters, traffic[i].parts);
    return cost;
}
