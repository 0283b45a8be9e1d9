#include "tui/picture/code.h"

#include "base/demangle.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"

enum { MOST_KERNELS = 256, LONGEST_NAME = 48 };

// Only a run tells which of a program's kernels are launched.
static json_t *launched_kernels(const Result *result) {
    json_t *seen = json_object(), *names = json_array();
    for (size_t i = 0; i < result->launches.count && json_array_size(names) < MOST_KERNELS; i++) {
        const char *name = result->launches.items[i].kernel;
        if (!json_object_get(seen, name))
            json_array_append_new(names, json_string(name));
        json_object_set_new(seen, name, json_true());
    }
    json_decref(seen);
    return names;
}

const json_t *code_ask(Page *page, const Scene *scene, const char *name) {
    const Lab *lab = scene->lab;
    const Result *result = &lab->results[scene->row];
    const json_t *answer = picture_ask(
        page, scene, ASK_DEVICE,
        json_pack("{ss so si so*}", "name", name, "file", json_of_text(lab_variant(lab, scene->row)->source.name),
                  "architecture", lab->options.architecture, "kernels",
                  result->is_program || lab->captured ? launched_kernels(result) : NULL));
    const Result *job = &lab->inquiries[ASK_DEVICE].job;
    if (!answer && job->state == RESULT_RUNNING && (job->phase == PHASE_NVCC || job->phase == PHASE_BUILDING_AFRESH))
        page_paragraph(page, STYLE_FAINT, 0, M_("nvcc takes seconds, once for each source and architecture."));
    if (!json_object_get(answer, "problem"))
        return answer;
    page_paragraph(page, STYLE_PLAIN, 0, json_text_at(answer, "problem"));
    if (result->verdict == VERDICT_ERROR && !result->findings.count) {
        page_gap(page);
        result_verdict_render(page, result, 0);
    }
    return NULL;
}

void code_target_render(Page *page, const Scene *scene, const char *subject, const json_t *answer) {
    const Lab *lab = scene->lab;
    const char *target = json_text_at(answer, "target");
    bool simulated = lab->results[scene->row].simulated;
    page_add(page, STYLE_STRONG, M_("%s for %s"), subject, target);
    if (lab->inquiries[ASK_DEVICE].job.state != RESULT_DONE)
        page_add(page, STYLE_WARNING, ", " M_("compiling again…"));
    else if (json_is_true(json_object_get(answer, "chosen")))
        page_add(page, STYLE_WARNING, ", " M_("your choice: compiled, not run"));
    else if (simulated && text_starts(target, "compute"))
        page_add(page, STYLE_FAINT, ", " M_("as the simulator runs it"));
    else
        page_add(page, STYLE_FAINT, simulated ? ", " M_("the simulated %s") : ", " M_("the %s"),
                 gpu_short_name(simulated ? lab->profile.name : lab->device).text);
}

bool code_steer_architecture(Page *page, const Scene *scene, Steer steer) {
    (void)page;
    const json_t *known = json_object_get(scene->lab->inquiries[ASK_DEVICE].answer, "architectures");
    size_t places = json_array_size(known) + 1, place = 0;
    if ((steer != STEER_PREVIOUS && steer != STEER_NEXT) || !known)
        return false;
    for (size_t i = 1; i < places; i++)
        place = json_integer_value(json_array_get(known, i - 1)) == scene->lab->options.architecture ? i : place;
    place = (place + (steer == STEER_NEXT ? 1 : places - 1)) % places;
    scene->lab->options.architecture = place ? (int)json_integer_value(json_array_get(known, place - 1)) : 0;
    return true;
}

const char *code_function_name(Arena *arena, const json_t *function) {
    const char *name = json_text_at(function, "name");
    return strlen(name) > LONGEST_NAME ? arena_format(arena, "%s<…>", kernel_short_name(arena, name)) : name;
}
