// One result of a program lesson in full: what it printed, and what it had the GPU do.
#include "base/demangle.h"
#include "base/file.h"
#include "exec/timing.h"
#include "tui/text/analysis.h"
#include "tui/text/groups.h"
#include "tui/text/pages.h"

enum { LIVE_LINES = 8 };

// A library's kernels have names of hundreds of characters. What says most is the last word before the arguments.
static void add_first(Page *page, const Group *group) {
    const LaunchRecord *launch = group->launch;
    if (!launch) {
        page_add(page, STYLE_PLAIN, "%s: %s", copy_kind_name(group->copy->kind),
                 label_bytes((double)group->copy->bytes).text);
        return;
    }
    page_add(page, STYLE_CODE, "%s", kernel_short_name(&page->arena, launch->kernel));
    page_add(page, STYLE_PLAIN, ": " M_("grid %s, block %s"), shape_label(launch->grid).text,
             shape_label(launch->block).text);
}

static void groups_render(Page *page, Groups groups, bool estimated, int indent) {
    for (const Group *group = groups.items; group < groups.items + groups.count; group++) {
        page_pad(page, indent);
        add_first(page, group);
        if (group->count > 1)
            page_add(
                page, STYLE_PLAIN, ", %s",
                arena_format(&page->arena, MP_("%s time", "%s times", group->count), label_count(group->count).text));
        if (group->time > 0)
            page_add(page, STYLE_PLAIN, group->count > 1 ? ", " M_("%s in all") : ", %s",
                     label_time_as(group->time, estimated).text);
        page_wrap(page, indent + 2);
    }
    if (groups.others)
        page_paragraph(page, STYLE_FAINT, indent, arena_format(&page->arena, M_("and %zu more"), groups.others));
}

static ProgramTime time_meant(const Result *result) {
    int time = text_word_index(PROGRAM_TIME_NAMES, json_text_at(result->plan.request, "time"));
    return time < 0 ? TIME_SUM : (ProgramTime)time;
}

static void add_share(Page *page, const Result *result, double time) {
    if (result->left_out)
        return;
    if (result->time > 0)
        page_add(page, STYLE_STRONG, ", %s", label_time_as(time, result->simulated).text);
    if (result->time > 0 && time_meant(result) == TIME_SUM)
        page_add(page, STYLE_STRONG, ", " M_("%.1f%% of the time"), 100 * time / result->time);
}

static void work_render(Page *page, const Result *result, int indent) {
    static const char *const meanings[] = {
        [TIME_SUM] = M_("The time is the sum of the kernels and copies of a single run."),
        [TIME_KERNELS] = M_("The time is the sum of the kernels of a single run, without the copies."),
        [TIME_BUSY] = M_("The time is how long the GPU was busy in a single run. Work that overlaps counts once."),
        [TIME_PRINTED] =
            M_("The time is the one that the program printed, whether or not it has timed the right thing.")};
    size_t launches = result->launches.count, copies = result->copies.count;
    if (launches) {
        page_pad(page, indent);
        page_add(page, STYLE_STRONG, MP_("%s launch", "%s launches", launches), label_count(launches).text);
        add_share(page, result, launches_time(&result->launches));
        page_wrap(page, indent);
        groups_render(page, groups_of_launches(&result->launches), result->simulated, indent + 2);
    }
    if (copies) {
        page_pad(page, indent);
        page_add(page, STYLE_STRONG, MP_("%s copy, %s", "%s copies, %s", copies), label_count(copies).text,
                 label_bytes(copies_bytes(&result->copies)).text);
        add_share(page, result, copies_time(&result->copies));
        page_wrap(page, indent);
        groups_render(page, groups_of_copies(&result->copies), result->simulated, indent + 2);
    }
    if (result->time > 0)
        page_paragraph(page, STYLE_FAINT, indent, meanings[time_meant(result)]);
}

// While the program runs, its latest lines are the news.
static const char *last_lines(const Text *text) {
    const char *at = text->data + text->length - 1;
    for (int lines = 0; at > text->data && (at[-1] != '\n' || ++lines < LIVE_LINES);)
        at--;
    return at;
}

static void command_render(Page *page, const Result *result, int indent) {
    const json_t *words = json_object_get(result->plan.request, "args");
    const char *name = file_name(json_text_at(json_object_get(result->plan.request, "source"), "name"));
    page_pad(page, indent);
    if (text_ends(name, ".py"))
        page_add(page, STYLE_STRONG, "$ python %s", name);
    else
        page_add(page, STYLE_STRONG, "$ ./%.*s", (int)(strrchr(name, '.') ? strrchr(name, '.') - name : 0), name);
    for (size_t i = 0; i < json_array_size(words); i++)
        page_add(page, STYLE_STRONG, " %s", json_string_value(json_array_get(words, i)));
    page_wrap(page, indent + 2);
}

void program_details_render(Page *page, const Result *result, int indent) {
    if (result->state == RESULT_RUNNING && result->phase == PHASE_BUILDING)
        page_paragraph(page, STYLE_FAINT, indent,
                       M_("nvcc is building the program. That takes seconds, and is done once for each source."));
    if (result->printed.length) {
        command_render(page, result, indent);
        page_paragraph(page, STYLE_CODE, indent,
                       result->state == RESULT_RUNNING ? last_lines(&result->printed) : result->printed.data);
    }
    work_render(page, result, indent);
}

void program_summary_render(Page *page, const Result *result) {
    size_t launches = result->launches.count, copies = result->copies.count;
    if (result->left_out && copies) {
        page_add(page, STYLE_FAINT, M_("%s launches and copies"),
                 label_count(launches + copies + result->left_out).text);
        return;
    }
    launches += result->left_out;
    page_add(page, STYLE_FAINT, MP_("%s launch", "%s launches", launches), label_count(launches).text);
    page_add(page, STYLE_FAINT, ", ");
    page_add(page, STYLE_FAINT, MP_("%s copy", "%s copies", copies), label_count(copies).text);
    if (copies)
        page_add(page, STYLE_FAINT, ", %s", label_bytes(copies_bytes(&result->copies)).text);
}
