#include "tui/text/analysis.h"

#include "base/file.h"
#include "tui/text/counters.h"

#include <stdio.h>

enum { MOST_LINES_SHOWN = 3 };

static const char *place_words(Arena *arena, const char *file, int line) {
    return file[0] && line ? arena_format(arena, "%s:%d", file, line)
           : line          ? arena_format(arena, M_("line %d"), line)
                           : file;
}

static void add_place(Page *page, Style style, const char *file, int line) {
    page_add(page, style, "%s", place_words(&page->arena, file, line));
}

const char *kind_name(const char *kind) {
    // short.
    static const char *const names[] = {
        M_("race"),      M_("aliasing"),      M_("uninitialized"),  M_("barrier-divergence"),
        M_("warp-mask"), M_("out-of-bounds"), M_("misaligned"),     M_("bad-call"),
        M_("assert"),    M_("hang"),          M_("invalid-launch"), M_("invalid-api-call"),
        M_("remark"),    M_("compile"),       M_("wrong"),          M_("technique"),
        M_("error")};
    char packed[sizeof(Label)];
    snprintf(packed, sizeof packed, MARK_BEGIN "%s" MARK_END, kind);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is(names[i], packed))
            return names[i];
    return kind;
}

void finding_render(Page *page, const Finding *finding, int indent) {
    int line = finding->line, other_line = finding->other_line;
    const char *file = finding->file, *other_file = finding->other_file;
    uint64_t count = finding->count;
    page_pad(page, indent);
    add_place(page, STYLE_STRONG, file, line);
    page_add(page, STYLE_PLAIN, "%s", file[0] || line ? ": " : "");
    page_add(page, finding_is_remark(finding) ? STYLE_WARNING : STYLE_BAD, "%s", kind_name(finding->kind));
    page_add(page, STYLE_PLAIN, ": %s", finding->message);
    if (other_line && (other_line != line || (other_file[0] && !text_is(other_file, file)))) {
        page_add(page, STYLE_FAINT, "\n" M_("The other line is %s.") "%s",
                 place_words(&page->arena, other_file[0] ? other_file : file, other_line), count > 1 ? " " : "");
    } else if (count > 1) {
        page_add(page, STYLE_FAINT, "\n");
    }
    if (count > 1)
        page_add(page, STYLE_FAINT,
                 finding->cut_short ? MP_("It happened at least %s time.", "It happened at least %s times.", count)
                                    : MP_("It happened %s time.", "It happened %s times.", count),
                 label_count(count).text);
    page_wrap(page, indent + 2);
}

void findings_render(Page *page, const Findings *findings, int indent) {
    for (int i = 0; i < findings_total(findings); i++)
        finding_render(page, &findings->items[i], indent);
}

void finding_summary_render(Page *page, const Finding *finding) {
    int line = finding->line;
    page_add(page, STYLE_PLAIN, "%s: %s", kind_name(finding->kind), finding->summary);
    if (finding->summary[0])
        return;
    if (line)
        page_add(page, STYLE_PLAIN, M_("line %d") ", ", line);
    page_add(page, STYLE_PLAIN, "%s", finding->message);
}

// Up to the first word with a digit in it, without the brands.
Label gpu_short_name(const char *name) {
    static const char *const brands[] = {"NVIDIA ", "GeForce ", "Tesla "};
    for (size_t i = 0; i < COUNT_OF(brands); i++)
        name += text_starts(name, brands[i]) ? strlen(brands[i]) : 0;
    size_t length = strcspn(name, "0123456789");
    Label label;
    snprintf(label.text, sizeof label.text, "%.*s", (int)(length + strcspn(name + length, " ")), name);
    return label;
}

Label label_time_as(double microseconds, bool estimated) {
    Label label;
    snprintf(label.text, sizeof label.text, "%s%.60s", estimated ? "~" : "", label_time(microseconds).text);
    return label;
}

void launch_facts_render(Page *page, const LaunchRecord *launch, bool estimated) {
    if (launch->is_library_call)
        page_add(page, STYLE_PLAIN, ": " M_("a library call"));
    else
        page_add(page, STYLE_PLAIN, ": " M_("grid %s, block %s"), shape_label(launch->grid).text,
                 shape_label(launch->block).text);
    if (launch->shared_bytes > 0)
        page_add(page, STYLE_PLAIN, ", %s",
                 arena_format(&page->arena, MP_("%.0f byte shared", "%.0f bytes shared", launch->shared_bytes),
                              (double)launch->shared_bytes));
    if (launch->activity.time_us > 0)
        page_add(page, STYLE_PLAIN, ", %s", label_time_as(launch->activity.time_us, estimated).text);
    if (launch->registers > 0)
        page_add(page, STYLE_PLAIN, ", %s",
                 arena_format(&page->arena, MP_("%d register", "%d registers", launch->registers), launch->registers));
}

// Yields how many there are, the costliest first.
static int costliest_lines(CountedLines lines, const CountedLine *best[MOST_LINES_SHOWN]) {
    int count = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const CountedLine *line = &lines.items[i];
        double cost = counters_cost(line->counters);
        int place = count;
        for (; place > 0 && counters_cost(best[place - 1]->counters) < cost; place--)
            if (place < MOST_LINES_SHOWN)
                best[place] = best[place - 1];
        if (cost <= 0 || place == MOST_LINES_SHOWN)
            continue;
        best[place] = line;
        count += count < MOST_LINES_SHOWN;
    }
    return count;
}

static void lines_render(Page *page, CountedLines lines, int indent) {
    const CountedLine *best[MOST_LINES_SHOWN];
    for (int i = 0, count = costliest_lines(lines, best); i < count; i++) {
        Figure figures[MOST_FIGURES];
        counters_begin_row(page, i ? "" : M_("busiest lines"), indent);
        add_place(page, STYLE_PLAIN, file_name(best[i]->file), best[i]->line);
        for (int f = 0, all = counters_figures(best[i]->counters, figures); f < all; f++)
            page_add(page, figures[f].wasteful ? STYLE_WARNING : STYLE_FAINT, "%s%s", f ? ", " : " ",
                     figures[f].brief.text);
        page_wrap(page, indent + ROW_NAME_WIDTH + 2);
    }
}

void idle_render(Page *page, const LaunchRecord *launch, int indent) {
    if (!launch->idle_sms)
        return;
    counters_begin_row(page, M_("idle SMs"), indent);
    page_add(page, STYLE_WARNING, M_("%d of %d get no block"), launch->idle_sms,
             launch->idle_sms + (int)shape_volume(launch->grid));
    page_wrap(page, indent + ROW_NAME_WIDTH);
}

// Of the lines that use memory, one that wastes it comes first, and then the one that takes longest.
void worst_line_render(Page *page, const LaunchRecord *launch, int indent) {
    const CountedLine *worst = NULL;
    double all = 0;
    for (size_t i = 0; i < launch->lines.count; i++) {
        const CountedLine *line = &launch->lines.items[i];
        int order = worst ? counters_waste(line->counters) - counters_waste(worst->counters) : 1;
        all += line->time_us;
        if (counters_cost(line->counters) > 0 && (order > 0 || (!order && line->time_us > worst->time_us)))
            worst = line;
    }
    if (!worst)
        return;
    counters_begin_row(page, M_("worst line"), indent);
    add_place(page, STYLE_STRONG, file_name(worst->file), worst->line);
    if (all > 0)
        page_add(page, STYLE_PLAIN, ", " M_("~%.0f%% of the time"), 100 * worst->time_us / all);
    page_wrap(page, indent + ROW_NAME_WIDTH);
    counters_memory_render(page, worst->counters, indent);
}

void launch_analysis_render(Page *page, const LaunchRecord *launch, int indent) {
    if (launch->limit) {
        counters_begin_row(page, M_("main limit"), indent);
        page_add(page, STYLE_STRONG, "%s", launch->limit);
        page_wrap(page, indent + ROW_NAME_WIDTH);
    }
    if (launch->occupancy_percent > 0) {
        counters_begin_row(page, M_("occupancy"), indent);
        page_add(page, STYLE_PLAIN, M_("%.0f%% theoretical"), launch->occupancy_percent);
        if (launch->occupancy_limit && launch->occupancy_percent < 100)
            page_add(page, STYLE_PLAIN, ", " M_("limited by %s"), launch->occupancy_limit);
        page_wrap(page, indent + ROW_NAME_WIDTH);
    }
    idle_render(page, launch, indent);
    if (launch->work.flops > 0) {
        counters_begin_row(page, M_("arithmetic"), indent);
        page_add(page, STYLE_PLAIN, M_("%s FLOP, for ~%s to and from DRAM"), label_count(launch->work.flops).text,
                 label_bytes((double)launch->work.dram_bytes).text);
        page_wrap(page, indent + ROW_NAME_WIDTH);
    }
    counters_warp_render(page, launch, indent);
    counters_render(page, launch->counters, indent);
    lines_render(page, launch->lines, indent);
}
