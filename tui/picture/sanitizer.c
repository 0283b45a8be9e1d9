// compute-sanitizer's own report of the row.
#include "tui/picture/code.h"
#include "tui/text/analysis.h"

#define PREFIX "========="

// Each with the kinds of the lab's findings that it looks for.
static const struct {
    const char *name, *findings;
} tools[] = {{"memcheck", "out-of-bounds misaligned"},
             {"racecheck", "race"},
             {"initcheck", "uninitialized"},
             {"synccheck", "barrier-divergence"}};

// It opens with the tool for the row's first finding, and the viewpoint counts on from there.
static size_t tool_of(const Scene *scene) {
    const Findings *findings = &scene->lab->results[scene->row].findings;
    const char *kind = findings->count ? findings->items->kind : "";
    size_t first = 0;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        first = text_word_index(tools[i].findings, kind) >= 0 ? i : first;
    return (first + (size_t)scene->viewpoint->item) % COUNT_OF(tools);
}

// The summary comes last, where a small pane would hide it, so it is put first.
static void report_render(Page *page, const char *report) {
    const char *summary = strstr(report, " SUMMARY: ");
    while (summary && summary > report && summary[-1] != '\n')
        summary--;
    char *rest = arena_format(&page->arena, "%s%.*s", summary ? summary : "",
                              summary ? (int)(summary - report) : INT32_MAX, report);
    bool blank = false;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        line += text_starts(line, PREFIX) ? strlen(PREFIX) : 0;
        line += *line == ' ';
        if (text_is(line, "COMPUTE-SANITIZER"))
            continue;
        bool after_blank = blank;
        if ((blank = !line[strspn(line, " ")]))
            continue;
        if (after_blank)
            page_gap(page);
        bool clean = strstr(line, "SUMMARY: 0 ") != NULL;
        page_add(page,
                 clean                       ? STYLE_GOOD
                 : strstr(line, "SUMMARY: ") ? STYLE_BAD
                 : *line == ' '              ? STYLE_PLAIN
                                             : STYLE_WARNING,
                 "%s", line);
        page_wrap(page, 6);
    }
}

static void culprits_render(Page *page, const Scene *scene, const Findings *findings) {
    page_gap(page);
    for (int i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        if (!text_is(finding->file, lab_variant(scene->lab, scene->row)->source.name) ||
            (i && finding->line == finding[-1].line))
            continue;
        picture_source_render(page, scene, finding->line);
        page_wrap(page, 2);
    }
}

static void draw(Page *page, const Scene *scene) {
    const Result *result = &scene->lab->results[scene->row];
    const char *tool = tools[tool_of(scene)].name;
    if (!result->simulated && findings_of_kind(&result->findings, "hang")) {
        page_paragraph(page, STYLE_PLAIN, 0, M_("This row ran out of time, and compute-sanitizer would be slower."));
        return;
    }
    const json_t *answer =
        picture_ask(page, scene, ASK_DEVICE, json_pack("{ss ss}", "name", "sanitizer", "tool", tool));
    if (!answer)
        return;
    if (json_object_get(answer, "problem")) {
        page_paragraph(page, STYLE_PLAIN, 0, json_text_at(answer, "problem"));
        page_gap(page);
        if (result->findings.count)
            page_paragraph(page, STYLE_HEADING, 0, M_("The lab's own findings"));
        else if (result->verdict == VERDICT_CORRECT)
            page_paragraph(page, STYLE_GOOD, 0, M_("The lab's own checks found nothing in this run."));
        findings_render(page, &result->findings, 0);
        culprits_render(page, scene, &result->findings);
        return;
    }
    page_add(page, STYLE_STRONG, "$ compute-sanitizer --tool %s", tool);
    page_wrap(page, 2);
    if (!text_is(json_text_at(answer, "tool"), tool)) {
        page_paragraph(page, STYLE_FAINT, 0, M_("Running…"));
        return;
    }
    const char *report = json_text_at(answer, "report");
    report_render(page, report);
    // An error that it reports ends the kernel, and that is no news.
    if (json_is_string(json_object_get(answer, "failure")) &&
        (!strstr(report, "SUMMARY: ") || strstr(report, "SUMMARY: 0 "))) {
        page_gap(page);
        page_add(page, STYLE_FAINT, M_("The run under it did not finish: %s"), json_text_at(answer, "failure"));
        page_wrap(page, 0);
    }
}

static bool steer(Page *page, const Scene *scene, Steer direction) {
    (void)page;
    int64_t count = COUNT_OF(tools);
    if (direction != STEER_PREVIOUS && direction != STEER_NEXT)
        return false;
    scene->viewpoint->item = (scene->viewpoint->item + (direction == STEER_NEXT ? 1 : count - 1)) % count;
    return true;
}

const Painter sanitizer_painter = {
    .title = M_("Sanitizer"), .draw = draw, .steer = steer, .keys = HINT("J/K scroll") HINT("[ ] tool")};
