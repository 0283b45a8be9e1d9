// The tree of child launches. A report lists each launch before its children and their children, so the depths tell
// whose child each one is.
#include "tui/picture/timeline.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"

enum { MOST_NODES = 400, DEEPEST_DRAWN = 12 };

void launch_line_render(Page *page, const json_t *launch, size_t count) {
    Shape grid, block;
    json_to_shape(json_object_get(launch, "grid"), &grid);
    json_to_shape(json_object_get(launch, "block"), &block);
    page_add(page, STYLE_CODE, "%s", kernel_short_name(&page->arena, json_text_at(launch, "kernel")));
    page_add(page, STYLE_PLAIN, "<<<%s, %s>>>", shape_label(grid).text, shape_label(block).text);
    if (count > 1)
        page_add(page, STYLE_STRONG, " × %s", label_count(count).text);
}

// -1 past the end.
static int depth_at(const json_t *launches, size_t i) {
    return i < json_array_size(launches) ? (int)json_number_at(json_array_get(launches, i), "depth") : -1;
}

// Of the launches from `first` on that are alike and have no children, which share a line.
static size_t end_of_twins(const json_t *launches, size_t first) {
    static const char *const keys[] = {"kernel", "grid", "block", "depth"};
    size_t end = first + 1;
    for (; end < json_array_size(launches) && depth_at(launches, end + 1) <= depth_at(launches, end); end++)
        for (size_t k = 0; k < COUNT_OF(keys); k++)
            if (!json_equal(json_object_get(json_array_get(launches, first), keys[k]),
                            json_object_get(json_array_get(launches, end), keys[k])))
                return end;
    return end;
}

static bool has_sibling_from(const json_t *launches, size_t i, int depth) {
    while (depth_at(launches, i) > depth)
        i++;
    return depth_at(launches, i) == depth;
}

static void tree_render(Page *page, const json_t *launches) {
    bool goes_on[DEEPEST_DRAWN + 1] = {0};
    size_t first = 0;
    for (int nodes = 0; first < json_array_size(launches) && nodes < MOST_NODES; nodes++) {
        size_t end = end_of_twins(launches, first);
        int depth = depth_at(launches, first), level = depth < DEEPEST_DRAWN ? depth : DEEPEST_DRAWN;
        goes_on[level] = has_sibling_from(launches, end, depth);
        for (int i = 1; i <= level; i++)
            page_add(page, STYLE_FAINT, "%s", i < level ? (goes_on[i] ? "│  " : "   ") : goes_on[i] ? "├─ " : "└─ ");
        launch_line_render(page, json_array_get(launches, first), end - first);
        double time = 0;
        for (; first < end; first++)
            time += json_number_at(json_array_get(launches, first), "time_us");
        if (time > 0)
            page_add(page, STYLE_FAINT, "  %s", label_time_as(time, true).text);
        if (depth > level)
            page_add(page, STYLE_FAINT, "  at depth %d", depth);
        page_end(page);
    }
    if (first < json_array_size(launches))
        page_paragraph(page, STYLE_FAINT, 0,
                       arena_format(&page->arena, "and %s more", label_count(json_array_size(launches) - first).text));
}

bool child_grids_render(Page *page, const Result *result) {
    const json_t *launches = result->simulation ? json_object_get(result->simulation, "launches") : result->launches;
    size_t children = 0;
    int deepest = 0;
    for (size_t i = 0; i < json_array_size(launches); i++) {
        children += depth_at(launches, i) > 0;
        deepest = depth_at(launches, i) > deepest ? depth_at(launches, i) : deepest;
    }
    if (!children)
        return false;
    page_gap(page);
    page_add(page, STYLE_HEADING, "%s child launch%s, %d deep", label_count(children).text, children == 1 ? "" : "es",
             deepest);
    if (result->simulation) {
        page_add(page, STYLE_FAINT, ". The GPU counts them into their parent's time; these are the simulator's, at ");
        params_render(page, STYLE_FAINT, json_object_get(result->simulation, "params"));
    }
    page_wrap(page, 0);
    tree_render(page, launches);
    return true;
}
