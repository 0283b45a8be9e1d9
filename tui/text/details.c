// One result in full: its verdict and findings, its launches, and what the simulator saw in them.
#include "base/demangle.h"
#include "subject/own_program.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

enum { MOST_LAUNCHES_SHOWN = 32, MOST_ALIKE_SHOWN = 4, MOST_KERNELS_ANALYSED = 6 };

const char *params_words(Arena *arena, const json_t *params) {
    const char *name = NULL, *words = "";
    json_t *value = NULL;
    json_object_foreach((json_t *)params, name, value) {
        Shape shape;
        words = arena_format(arena, "%s%s%s=%s", words, words[0] ? " " : "", name,
                             json_is_string(value) ? json_string_value(value)
                             : json_to_shape(value, &shape)
                                 ? shape_label(shape).text
                                 : parameter_label(&(Parameter){0}, json_integer_value(value)).text);
    }
    return words;
}

json_t *settings_shown(const Settings *settings) {
    const Subject *subject = settings->subject;
    json_t *params = settings_json(settings);
    if (!subject->own)
        return params;
    int last = subject->parameter_count - 1;
    if (!settings->has_block)
        json_object_del(params, "block");
    if (!settings->has_grid)
        json_object_del(params, "grid");
    if (!settings->has_value[PARAMETER_SHARED])
        json_object_del(params, subject->parameters[PARAMETER_SHARED].name);
    if (settings_value(settings, last) == subject->parameters[last].defaults[settings->target])
        json_object_del(params, subject->parameters[last].name);
    return params;
}

const char *settings_words(Arena *arena, const Settings *settings) {
    if (settings->subject->own) {
        json_t *params = settings_shown(settings);
        const char *words = params_words(arena, params);
        json_decref(params);
        return words[0] ? words : M_("the program's own values");
    }
    Text text = {0};
    settings_describe(settings, &text);
    const char *words = arena_string(arena, text.data);
    text_free(&text);
    return words;
}

void params_render(Page *page, Style style, const json_t *params) {
    page_add(page, style, "%s", params_words(&page->arena, params));
}

// A GPU's name is spelt out: an H100, a T4.
static const char *with_article(Arena *arena, const char *card) {
    // TRANSLATORS: a GPU's name, with the article that English gives it by its first letter.
    return arena_format(arena, strchr("AEFHILMNORSX", card[0]) ? M_("an %s") : M_("a %s"), card);
}

void estimates_note_render(Page *page, const Lab *lab) {
    bool any = false;
    for (int i = 0; i < MOST_ROWS; i++)
        any |= lab->results[i].simulated && lab->results[i].time > 0;
    estimates_paragraph(page, lab, any);
}

void estimates_paragraph(Page *page, const Lab *lab, bool any) {
    if (any || lab->options.worker.no_analysis)
        page_gap(page);
    if (any)
        page_add(page, STYLE_FAINT,
                 lab->profile.calibrated
                     ? M_("Times with ~ are estimated for %s, not measured.")
                     : M_("Times with ~ are estimated for %s from its data sheet: not measured, and not calibrated."),
                 with_article(&page->arena, gpu_short_name(lab->profile.name).text));
    else if (lab->options.worker.no_analysis)
        page_add(page, STYLE_FAINT, M_("The analysis is off, so races go unseen and nothing is counted or estimated."));
    else
        return;
    page_wrap(page, 0);
}

static bool repeats_a_finding(Arena *arena, const char *line, const Findings *findings) {
    return findings->count && findings->items->message[0] &&
           text_ends(line, message_shown(arena, findings->items->message));
}

void result_verdict_render(Page *page, const Result *result, int indent) {
    const Findings *findings = result_is_refusal(result) ? &(Findings){0} : &result->findings;
    bool labelled = false;
    for (char *rest = message_shown(&page->arena, text_string(&result->message)); rest;) {
        const char *line = strsep(&rest, "\n");
        if (!repeats_a_finding(&page->arena, line, findings))
            page_paragraph(page, STYLE_PLAIN, indent, line);
    }
    for (int i = 0; i < findings_total(findings); i++) {
        const Finding *finding = &findings->items[i];
        if (finding->params && !labelled) {
            page_pad(page, indent);
            page_add(page, STYLE_WARNING, M_("Found by the simulator, at %s:"),
                     params_words(&page->arena, finding->params));
            page_wrap(page, indent);
            labelled = true;
        }
        finding_render(page, finding, indent);
    }
}

static bool is_first_of_its_kernel(const Launches *launches, size_t index) {
    for (size_t i = index; i-- > 0;)
        if (launches->items[i].kernel == launches->items[index].kernel)
            return false;
    return true;
}

// Later launches of a kernel are mostly smaller or the same, so only its first is analysed, and a long row of like ones
// is counted.
static void launches_render(Page *page, const Result *result, int indent) {
    size_t count = result->launches.count, i = 0;
    for (int shown = 0; i < count && shown < MOST_LAUNCHES_SHOWN; shown++) {
        const LaunchRecord *launch = &result->launches.items[i];
        page_pad(page, indent);
        page_add(page, STYLE_CODE, "%s", launch->kernel);
        launch_facts_render(page, launch, result->simulated);
        if (!result->simulated && launch->occupancy_percent > 0)
            page_add(page, STYLE_PLAIN, ", " M_("theoretical occupancy %.0f%%"), launch->occupancy_percent);
        page_wrap(page, indent + 2);
        if (result->simulated && is_first_of_its_kernel(&result->launches, i))
            launch_analysis_render(page, launch, indent + 2);
        else if (is_first_of_its_kernel(&result->launches, i))
            idle_render(page, launch, indent + 2);
        size_t alike = 1;
        while (i + alike < count && launch_is_like(launch, launch + alike))
            alike++;
        if (alike > MOST_ALIKE_SHOWN)
            page_paragraph(page, STYLE_STRONG, indent,
                           arena_format(&page->arena,
                                        MP_("That is the first of %zu such launch in a row.",
                                            "That is the first of %zu such launches in a row.", alike),
                                        alike));
        i += alike > MOST_ALIKE_SHOWN ? alike : 1;
    }
    if (i < count)
        page_paragraph(
            page, STYLE_FAINT, indent,
            arena_format(&page->arena, MP_("and %zu more launch", "and %zu more launches", count - i), count - i));
}

// What limits a small launch need not limit a large one, so that is told only of the size that was timed.
static void kernels_render(Page *page, const Launches *launches, bool timed_size, int indent) {
    for (size_t i = 0, shown = 0; i < launches->count && shown < MOST_KERNELS_ANALYSED; i++) {
        if (!launches->items[i].lines.items || !is_first_of_its_kernel(launches, i))
            continue;
        LaunchRecord launch = launches->items[i];
        launch.activity.time_us = 0;
        launch.limit = timed_size ? launch.limit : NULL;
        launch.idle_sms = timed_size ? launch.idle_sms : 0;
        page_pad(page, indent);
        page_add(page, STYLE_CODE, "%s", kernel_short_name(&page->arena, launch.kernel));
        launch_facts_render(page, &launch, true);
        page_wrap(page, indent + 2);
        launch_analysis_render(page, &launch, indent + 2);
        shown++;
    }
}

static void simulation_render(Page *page, const Lab *lab, int variant, int indent) {
    const Simulation *simulation = lab->results[variant].simulation;
    const char *failure = simulation ? text_string(&simulation->failure) : "";
    if (lab_is_simulating(lab, variant))
        page_paragraph(page, STYLE_WARNING, indent, M_("Counters and findings are to come from the simulator…"));
    else if (lab->simulations[variant].state == RESULT_STOPPED)
        page_paragraph(page, STYLE_WARNING, indent, M_("The simulator was stopped before it could look for races."));
    if (!simulation || (!failure[0] && !simulation->launches.count))
        return;
    page_pad(page, indent);
    page_add(page, STYLE_WARNING,
             failure[0] ? M_("No counters or findings: the simulated %s failed at %s: %s")
                        : M_("Counted on a simulated %s, at %s:"),
             gpu_short_name(lab->profile.name).text, params_words(&page->arena, simulation->params), failure);
    page_wrap(page, indent);
    kernels_render(page, &simulation->launches, simulation->same_size, indent);
}

static void timing_render(Page *page, const Lab *lab, const Result *result, int indent) {
    const Result *baseline = lab_baseline(lab);
    page_pad(page, indent);
    if (result->simulated)
        page_add(page, STYLE_FAINT, M_("Estimated at %s in all."), label_time_as(result->time, true).text);
    else
        page_add(page, STYLE_FAINT,
                 MP_("Median of %d run, %s, the middle half from %s to %s.",
                     "Median of %d runs, %s, the middle half from %s to %s.", result->repeats),
                 result->repeats, label_time(result->time).text, label_time(result->time_low).text,
                 label_time(result->time_high).text);
    if (result->host_time > 0)
        page_add(page, STYLE_FAINT, " " M_("Of that, %s is for the CPU, estimated from how many numbers it adds."),
                 label_time_as(result->host_time, true).text);
    if (!lab->pin.params && baseline && baseline != result && result->verdict == VERDICT_CORRECT &&
        lab_can_compare(lab, result) && !result->is_doubted)
        page_add(page, STYLE_FAINT,
                 results_too_close(baseline, result) ? " " M_("No clear difference from %s.")
                                                     : " " M_("The speed-up is over %s."),
                 row_name(&page->arena, lab, (int)(baseline - lab->results)));
    page_wrap(page, indent);
}

static void kernel_details_render(Page *page, const Lab *lab, const Result *result, int indent) {
    if (result->printed.length) {
        page_paragraph(page, STYLE_STRONG, indent, M_("The kernel printed:"));
        page_paragraph(page, STYLE_CODE, indent, result->printed.data);
    }
    launches_render(page, result, indent);
    if (result->time > 0)
        timing_render(page, lab, result, indent);
    peak_paragraph(page, lab, result_score(result), indent);
}

void result_details_render(Page *page, const Lab *lab, int variant, int indent) {
    const Result *result = &lab->results[variant];
    if (result->plan.lock_step && result->plan.request) {
        page_pad(page, indent);
        page_add(page, STYLE_WARNING, M_("Simulated in lock-step, as GPUs ran before Volta, at %s"),
                 params_words(&page->arena, result->params));
        page_wrap(page, indent);
    }
    if (result->plan.request && !lab_meets(lab, result->plan.needs)) {
        page_pad(page, indent);
        page_add(page, STYLE_WARNING, M_("It needs a GPU with %s, so it runs on a simulated %s, at %s"),
                 result->plan.needs, gpu_short_name(lab->profile.name).text,
                 params_words(&page->arena, result->params));
        page_wrap(page, indent);
    }
    if (result->state == RESULT_DONE)
        result_verdict_render(page, result, indent);
    if (lab_meets_pin(lab, variant) && !lab_is_pinned(lab, variant))
        pin_paragraph(page, &lab->pin, result_score(result), indent);
    if (lab_is_whole_program(lab, variant)) {
        program_details_render(page, result, indent);
        if (result->simulated && !result->captures.count) // or else they have rows of their own
            kernels_render(page, &result->launches, true, indent);
    } else if (result->state == RESULT_DONE) {
        kernel_details_render(page, lab, result, indent);
    }
    simulation_render(page, lab, variant, indent);
}
