// The tree of child launches. A report lists each launch before its children and their children, so the depths tell
// whose child each one is.
#include "base/demangle.h"
#include "tui/picture/timeline.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"

enum { MOST_NODES = 400, DEEPEST_DRAWN = 12 };

void launch_line_render(Page *page, const LaunchRecord *launch, size_t count) {
    page_add(page, STYLE_CODE, "%s", kernel_short_name(&page->arena, launch->kernel));
    page_add(page, STYLE_PLAIN, "<<<%s, %s>>>", shape_label(launch->grid).text, shape_label(launch->block).text);
    if (count > 1)
        page_add(page, STYLE_STRONG, " × %s", label_count(count).text);
}

// -1 past the end.
static int depth_at(const Launches *launches, size_t i) {
    return i < launches->count ? launches->items[i].depth : -1;
}

// Of the launches from `first` on that are alike and have no children, which share a line.
static size_t end_of_twins(const Launches *launches, size_t first) {
    size_t end = first + 1;
    while (depth_at(launches, end) == depth_at(launches, first) &&
           depth_at(launches, end + 1) <= depth_at(launches, end) &&
           launch_is_like(&launches->items[first], &launches->items[end]))
        end++;
    return end;
}

static bool has_sibling_from(const Launches *launches, size_t i, int depth) {
    while (depth_at(launches, i) > depth)
        i++;
    return depth_at(launches, i) == depth;
}

static void tree_render(Page *page, const Launches *launches) {
    bool goes_on[DEEPEST_DRAWN + 1] = {0};
    size_t first = 0;
    for (int nodes = 0; first < launches->count && nodes < MOST_NODES; nodes++) {
        size_t end = end_of_twins(launches, first);
        int depth = depth_at(launches, first), level = depth < DEEPEST_DRAWN ? depth : DEEPEST_DRAWN;
        goes_on[level] = has_sibling_from(launches, end, depth);
        for (int i = 1; i <= level; i++)
            page_add(page, STYLE_FAINT, "%s", i < level ? (goes_on[i] ? "│  " : "   ") : goes_on[i] ? "├─ " : "└─ ");
        launch_line_render(page, &launches->items[first], end - first);
        double time = 0;
        for (; first < end; first++)
            time += launches->items[first].activity.time_us;
        if (time > 0)
            page_add(page, STYLE_FAINT, "  %s", label_time_as(time, true).text);
        if (depth > level)
            page_add(page, STYLE_FAINT, "  " M_("at depth %d"), depth);
        page_end(page);
    }
    if (first < launches->count)
        page_paragraph(page, STYLE_FAINT, 0,
                       arena_format(&page->arena, M_("and %s more"), label_count(launches->count - first).text));
}

bool child_grids_render(Page *page, const Result *result) {
    const Launches *launches = result_counted_launches(result);
    size_t children = 0;
    int deepest = 0;
    for (size_t i = 0; i < launches->count; i++) {
        children += depth_at(launches, i) > 0;
        deepest = depth_at(launches, i) > deepest ? depth_at(launches, i) : deepest;
    }
    if (!children)
        return false;
    page_gap(page);
    page_add(page, STYLE_HEADING, MP_("%s child launch, %d deep", "%s child launches, %d deep", children),
             label_count(children).text, deepest);
    if (result->simulation)
        page_add(page, STYLE_FAINT,
                 ". " M_("The GPU counts them into their parent's time; these are the simulator's, at %s"),
                 params_words(&page->arena, result->simulation->params));
    page_wrap(page, 0);
    tree_render(page, launches);
    return true;
}
