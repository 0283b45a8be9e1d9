#include "tui/cli/exec_words.h"

#include "base/demangle.h"
#include "tui/command/say.h"
#include "tui/text/analysis.h"
#include "tui/text/groups.h"
#include "tui/text/pages.h"

#include <sys/ioctl.h>
#include <unistd.h>

// Where the table's columns begin, or for numbers, end.
enum { NAME = 2, GRID = 27, BLOCK = 39, COUNT_END = 56, TIME_END = 67, OCCUPANCY_END = 78 };

enum { LONGEST_NAME = GRID - NAME - 1, NARROWEST = 40, UNWRAPPED = 4096 };

// In a file or a pipe, a sentence stays on one line.
static Page page_for_stderr(void) {
    struct winsize size;
    bool wraps = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= NARROWEST;
    return (Page){.width = wraps ? size.ws_col : UNWRAPPED};
}

static void say_to_stderr(Page *page) {
    Text text = {0};
    page_text(page, &text);
    say(stderr, "%s", text_string(&text));
    text_free(&text);
    page_free(page);
}

static void add_cell(Page *page, int column, const char *text) {
    page_add(page, STYLE_PLAIN, " ");
    page_pad(page, column);
    page_add(page, STYLE_PLAIN, "%s", text);
}

static void add_row(Page *page, const char *name, const char *grid, const char *block, const char *count,
                    const char *time, const char *occupancy) {
    add_cell(page, NAME, name);
    add_cell(page, GRID, grid);
    add_cell(page, BLOCK, block);
    add_cell(page, COUNT_END - text_width(count), count);
    add_cell(page, TIME_END - text_width(time), time);
    add_cell(page, OCCUPANCY_END - text_width(occupancy), occupancy);
    page_wrap(page, NAME + 2);
}

static void add_launches(Page *page, const Group *group, bool estimated) {
    const LaunchRecord *launch = group->launch;
    const char *name = launch->kernel;
    double occupancy = launch->occupancy_percent;
    add_row(page, strlen(name) > LONGEST_NAME ? kernel_short_name(&page->arena, name) : name,
            launch->is_library_call ? "-" : shape_label(launch->grid).text,
            launch->is_library_call ? "-" : shape_label(launch->block).text, label_count(group->count).text,
            group->time > 0 ? label_time_as(group->time / (double)group->count, estimated).text : "-",
            occupancy > 0 ? arena_format(&page->arena, "%.0f%%", occupancy) : "-");
    if (launch->limit)
        page_paragraph(page, STYLE_FAINT, NAME + 2, launch->limit);
    idle_render(page, launch, NAME + 2);
    worst_line_render(page, launch, NAME + 2);
}

static void add_totals(Page *page, const ProgramReport *report, bool estimated) {
    size_t copies = report->copies.count;
    if (report->span_us <= 0 || report->left_out)
        return;
    page_pad(page, NAME);
    page_add(page, STYLE_PLAIN, M_("kernels %s"), label_time_as(launches_time(&report->launches), estimated).text);
    if (copies)
        page_add(page, STYLE_PLAIN, "; %s",
                 arena_format(&page->arena, MP_("%s copy of %s in all, %s", "%s copies of %s in all, %s", copies),
                              label_count(copies).text, label_bytes(copies_bytes(&report->copies)).text,
                              label_time_as(copies_time(&report->copies), estimated).text));
    page_add(page, STYLE_PLAIN, "; " M_("first start to last end %s"), label_time_as(report->span_us, estimated).text);
    page_wrap(page, NAME + 2);
}

static void add_caveat(Page *page, const DeviceFacts *simulated, bool of_events) {
    const char *caveat = arena_format(
        &page->arena,
        of_events
            ? M_("the program's times between events, like those with a ~, are estimates for the %s, not measurements")
            : M_("times with a ~ are estimates for the %s, not measurements"),
        simulated->name);
    page_add(page, STYLE_PLAIN,
             simulated->calibrated ? "cudalab: %s"
                                   : "cudalab: " M_("%s, and its profile is from data sheets, not calibrated"),
             caveat);
    if (of_events)
        page_add(page, STYLE_PLAIN, ". " M_("The host's own computing takes no time in them"));
    page_wrap(page, NAME);
}

void exec_say_work(const ExecOutcome *outcome) {
    const ProgramReport *report = &outcome->report;
    const char *why_simulated = text_string(&outcome->why_simulated);
    bool simulated = !outcome->on_gpu;
    Page page = page_for_stderr();
    size_t count = report->launches.count;
    const char *work =
        arena_format(&page.arena,
                     simulated ? MP_("%s launch on a simulated %s", "%s launches on a simulated %s", count)
                               : MP_("%s launch on the %s", "%s launches on the %s", count),
                     label_count(count).text, outcome->facts.name);
    page_add(&page, STYLE_PLAIN, why_simulated[0] ? "cudalab: " M_("%s, because %s") : "cudalab: %s", work,
             why_simulated);
    page_wrap(&page, NAME);
    Groups groups = groups_of_launches(&report->launches);
    bool timed = report->span_us > 0, any_borrowed = false;
    if (count) {
        add_row(&page, "", "", "", "", "", M_("theoretical"));
        add_row(&page, M_("kernel"), M_("grid"), M_("block"), M_("launches"), M_("mean time"), M_("occupancy"));
    }
    for (int i = 0; i < groups.count; i++) {
        add_launches(&page, &groups.items[i], simulated);
        any_borrowed |= groups.items[i].launch->counters_from != NULL;
        timed |= groups.items[i].time > 0;
    }
    if (groups.others)
        page_paragraph(
            &page, STYLE_FAINT, NAME,
            arena_format(&page.arena, M_("and %s more; --report lists them"), label_count(groups.others).text));
    if (report->left_out)
        page_paragraph(&page, STYLE_FAINT, NAME,
                       arena_format(&page.arena, M_("and %s launches and copies past the limit of a report"),
                                    label_count(report->left_out).text));
    add_totals(&page, report, simulated);
    if (simulated && timed && !report->timed_events)
        add_caveat(&page, &outcome->facts, false);
    if (any_borrowed)
        page_paragraph(&page, STYLE_PLAIN, 0,
                       "cudalab: " M_("the times are measured, and the lines' figures are counted by the simulator"));
    say_to_stderr(&page);
}

static void add_findings(Page *page, const Findings *findings) {
    for (int i = 0, is_labelled = false; i < findings_total(findings); i++) {
        if (findings->items[i].backend && !is_labelled++)
            page_paragraph(page, STYLE_PLAIN, 0,
                           "cudalab: " M_("found by the simulator, which has replayed the launches:"));
        finding_render(page, &findings->items[i], 0);
    }
}

static void add_not_analysed(Page *page, const Text *lines) {
    if (lines->length)
        page_paragraph(page, STYLE_PLAIN, 0, "cudalab: " M_("not analysed:"));
    for (char *rest = arena_string(&page->arena, text_string(lines)); rest && rest[0];)
        page_paragraph(page, STYLE_PLAIN, NAME, strsep(&rest, "\n"));
}

void exec_say_troubles(const ExecOutcome *outcome) {
    const ProgramReport *report = &outcome->report;
    Page page = page_for_stderr();
    if (!outcome->on_gpu && report->timed_events)
        add_caveat(&page, &outcome->facts, true);
    add_not_analysed(&page, &report->not_analysed);
    add_findings(&page, &report->findings);
    say_to_stderr(&page);
    const char *const notes[] = {report->note, report->lacking, report->ending};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i][0])
            say(stderr, "cudalab: %s\n", notes[i]);
}
