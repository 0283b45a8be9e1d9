#include "tui/picture/picture.h"

#include "base/demangle.h"
#include "tui/picture/code.h"
#include "tui/picture/timeline.h"
#include "tui/text/code.h"
#include "tui/text/pages.h"

static const Painter *const painters[PICTURE_COUNT] = {
    [PICTURE_DETAILS] = &details_painter,     [PICTURE_OUTPUT] = &output_painter,
    [PICTURE_LAUNCH] = &launch_painter,       [PICTURE_WARP] = &warp_painter,
    [PICTURE_TIMELINE] = &timeline_painter,   [PICTURE_PTX] = &ptx_painter,
    [PICTURE_SASS] = &sass_painter,           [PICTURE_COMPILER] = &compiler_painter,
    [PICTURE_SANITIZER] = &sanitizer_painter, [PICTURE_ROOFLINE] = &roofline_painter,
};

const Painter *picture_painter(Picture picture) {
    return painters[picture];
}

static bool chooses_launch(const Painter *painter, const Scene *scene) {
    return painter->is_of_a_launch && lab_is_whole_program(scene->lab, scene->row);
}

void picture_draw(Page *page, const Painter *painter, Scene scene) {
    const Launches *launches = &scene.lab->results[scene.row].launches;
    uint64_t count = lab_launch_count(scene.lab, scene.row), shown = lab_shown_launch(scene.lab, scene.row);
    if (chooses_launch(painter, &scene) && !count) {
        const Result *result = &scene.lab->results[scene.row];
        picture_lack_render(page, &scene,
                            findings_of_kind(&result->findings, "invalid-launch")
                                ? M_("No kernel of the program runs: its launch is refused. Details says why.")
                                : M_("The program launches no kernel."));
        return;
    }
    if (chooses_launch(painter, &scene)) {
        const Inquiry *device = scene.lab->inquiries,
                      *inquiry = device->captures.count ? device : device + ASK_SIMULATOR;
        const char *kernel = inquiry->row == scene.row && inquiry->captures.count ? inquiry->captures.items->kernel
                             : count == 1                                         ? launches->items->kernel
                                                                                  : "";
        page_add(page, STYLE_STRONG,
                 scene.lab->results[scene.row].left_out ? M_("launch %s of the first %s") : M_("launch %s of %s"),
                 label_count(shown).text, label_count(count).text);
        page_add(page, STYLE_CODE, "  %s", kernel_short_name(&page->arena, kernel));
        if (count > 1)
            page_add(page, STYLE_FAINT, "  %s",
                     scene.printed ? M_("--launch N takes another") : M_("< > take another"));
        page_end(page);
        scene.height--;
    }
    Page own = {.width = page->width};
    painter->draw(chooses_launch(painter, &scene) ? &own : page, &scene);
    page_join(page, &own, &(Page){0}, 0);
    page_free(&own);
}

bool picture_steer(Page *page, const Painter *painter, Scene scene, Steer steer) {
    scene.height -= chooses_launch(painter, &scene);
    return painter->steer && painter->steer(page, &scene, steer);
}

static int tabs_width(int first, int last) {
    int width = 0;
    for (int i = first; i <= last; i++)
        width += text_width(painters[i]->title) + 2;
    return width;
}

void picture_tabs_render(Page *page, Picture shown) {
    int first = 0, last = PICTURE_COUNT - 1, room = page->width - page_column(page) - 2;
    while (first < last && tabs_width(first, last) > room)
        if (last - (int)shown > (int)shown - first)
            last--;
        else
            first++;
    page_add(page, STYLE_FAINT, "%s", first ? "‹" : "");
    page_spot(page, 0, page_column(page), (Spot){.kind = SPOT_KEY, .value = 'V'});
    for (int i = first; i <= last; i++) {
        int start = page_column(page);
        page_add(page, i == (int)shown ? STYLE_SELECTED : STYLE_PLAIN, i == (int)shown ? "[%s]" : " %s ",
                 painters[i]->title);
        page_spot(page, start, page_column(page), (Spot){.kind = SPOT_PICTURE, .value = i});
    }
    page_spot(page, page_column(page), page_column(page) + 1, (Spot){.kind = SPOT_KEY, .value = 'v'});
    page_add(page, STYLE_FAINT, "%s", tabs_width(last + 1, PICTURE_COUNT - 1) ? "›" : "");
}

const json_t *picture_ask(Page *page, const Scene *scene, AnswerSource source, json_t *question) {
    const Result *result = &scene->lab->results[scene->row];
    const Inquiry *inquiry = lab_ask(scene->lab, scene->row, source, question);
    const Result *job = inquiry ? &inquiry->job : result;
    if (inquiry && inquiry->answer)
        return inquiry->answer;
    if (job->state == RESULT_DONE)
        result_verdict_render(page, job, 0);
    else if (job->state == RESULT_STOPPED)
        page_paragraph(page, STYLE_FAINT, 0, M_("Stopped; r runs it again."));
    else
        page_paragraph(page, STYLE_FAINT, 0, inquiry ? M_("Drawing…") : M_("Waiting for the result…"));
    return NULL;
}

void picture_lack_render(Page *page, const Scene *scene, const char *reason) {
    const Result *result = &scene->lab->results[scene->row];
    if (result->state == RESULT_DONE && result->verdict == VERDICT_ERROR)
        result_verdict_render(page, result, 0);
    else
        page_paragraph(page, STYLE_FAINT, 0,
                       result->state == RESULT_DONE      ? reason
                       : result->state == RESULT_STOPPED ? M_("Stopped; r runs it again.")
                                                         : M_("Waiting for the result…"));
}

void picture_origin_render(Page *page, const Scene *scene, const char *format) {
    if (scene->lab->settings.target != ON_GPU)
        return;
    Settings settings = lab_row_settings(scene->lab, scene->row);
    json_t *on_gpu = settings_json(&settings), *others = json_object(), *value = NULL;
    const char *name = NULL;
    json_object_foreach(scene->lab->inquiries[ASK_SIMULATOR].job.params, name, value) {
        if (!json_equal(value, json_object_get(on_gpu, name)))
            json_object_set(others, name, value);
    }
    page_add(page, STYLE_WARNING, format,
             json_object_size(others) ? params_words(&page->arena, others) : M_("these settings"));
    page_wrap(page, 0);
    json_decref(others);
    json_decref(on_gpu);
}

void picture_source_render(Page *page, const Scene *scene, int line) {
    const char *text = line > 0 ? lab_variant(scene->lab, scene->row)->source.text : NULL;
    for (int i = 1; text && i < line; i++)
        text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
    page_add(page, STYLE_FAINT, M_("line %d:") " ", line);
    if (lab_hides_line(scene->lab, scene->row, line))
        page_add(page, STYLE_COMMENT, M_("hidden, as this is the exercise"));
    else if (text)
        code_line_add(page, text + strspn(text, " \t"));
}

void picture_modes_render(Page *page, const char *const *names, int count, int shown) {
    for (int i = 0; i < count; i++)
        page_add(page, i == shown ? STYLE_HEADING : STYLE_FAINT, i == shown ? "%s‹%s›" : "%s%s", i ? " " : "",
                 names[i]);
}
