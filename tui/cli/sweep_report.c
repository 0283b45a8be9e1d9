#include "tui/cli/sweep_report.h"

#include "base/csv.h"
#include "base/json.h"
#include "tui/cli/run.h"
#include "tui/command/say.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

#include <unistd.h>

enum {
    VERDICT_WIDTH = 10,
    UNCHECKED_WIDTH = 12,
    TIME_WIDTH = 9,
    BANDWIDTH_WIDTH = 12,
    SHARE_WIDTH = 9,
    GFLOPS_WIDTH = 16
};

static const char *const rank_names[] = {[RANK_NONE] = NULL, [RANK_CLOSE] = "close", [RANK_BEST] = "best"};

static void rank_all(Sweep *sweep) {
    for (int i = 0; i < sweep->row_count; i++)
        sweep_rank(sweep, sweep->trials[i].row);
}

// Where each column begins: the axes, the variant, and the verdict.
static void place_columns(Arena *arena, const Sweep *sweep, const Lab *lab, int *starts) {
    starts[0] = 0;
    for (int i = 0; i <= sweep->axis_count; i++) {
        bool is_axis = i < sweep->axis_count;
        int widest = text_width(is_axis ? sweep->axes[i].name : M_("variant"));
        for (int k = 0; k < (is_axis ? sweep->axes[i].count : sweep->row_count); k++) {
            int width = text_width(is_axis ? sweep->axes[i].values[k] : row_name(arena, lab, sweep->trials[k].row));
            widest = width > widest ? width : widest;
        }
        starts[i + 1] = starts[i] + widest + 2;
    }
}

static int verdict_width(const Sweep *sweep) {
    return sweep->base.subject->unchecked ? UNCHECKED_WIDTH : VERDICT_WIDTH;
}

// A lesson that counts only bytes keeps its table narrow.
static bool shows_flops(const Sweep *sweep) {
    bool any = false;
    for (int i = 0; i < sweep->trial_count && !any; i++)
        any = label_gflops(result_score(&sweep->trials[i].result)).text[0];
    return any && (sweep->base.subject->flops.text || !sweep->base.subject->bytes.text);
}

static void add_heading(Page *page, const Sweep *sweep, const Lab *lab, const int *starts) {
    bool has_bytes = sweep->base.subject->bytes.text != NULL;
    for (int i = 0; i <= sweep->axis_count; i++) {
        page_add(page, STYLE_PLAIN, "%s", i < sweep->axis_count ? sweep->axes[i].name : M_("variant"));
        page_pad(page, starts[i + 1]);
    }
    page_add_padded(page, STYLE_PLAIN, -verdict_width(sweep), M_("verdict"));
    page_add_padded(page, STYLE_PLAIN, TIME_WIDTH, M_("time"));
    if (has_bytes) {
        page_add_padded(page, STYLE_PLAIN, BANDWIDTH_WIDTH, M_("bandwidth"));
        page_add_padded(page, STYLE_PLAIN, SHARE_WIDTH, lab_peak(lab) > 0 ? M_("of peak") : "");
    }
    if (shows_flops(sweep))
        right_render(page, STYLE_PLAIN, GFLOPS_WIDTH, M_("arithmetic"));
    page_end(page);
}

static void add_trial(Page *page, const Sweep *sweep, const Lab *lab, const Trial *trial, const int *starts) {
    Score score = result_score(&trial->result);
    int verdict = starts[sweep->axis_count + 1];
    for (int i = 0; i <= sweep->axis_count; i++) {
        page_add(page, STYLE_PLAIN, "%s",
                 i < sweep->axis_count ? sweep_value(sweep, trial->point, i) : row_name(&page->arena, lab, trial->row));
        page_pad(page, starts[i + 1]);
    }
    trial_verdict_render(page, trial);
    page_pad(page, verdict + verdict_width(sweep));
    const char *reason = trial_reason(&page->arena, trial);
    if (reason[0]) {
        page_add(page, STYLE_PLAIN, " %s", reason);
    } else if (score.time > 0) {
        right_render(page, STYLE_PLAIN, TIME_WIDTH, label_time_as(score.time, score.estimated).text);
        if (sweep->base.subject->bytes.text) {
            right_render(page, STYLE_PLAIN, BANDWIDTH_WIDTH, label_bandwidth(score).text);
            right_render(page, STYLE_PLAIN, SHARE_WIDTH, label_share(lab, score).text);
        }
        if (shows_flops(sweep))
            right_render(page, STYLE_PLAIN, GFLOPS_WIDTH, label_gflops(score).text);
        if (trial->rank)
            page_add(page, STYLE_PLAIN, "  %s %s", trial_mark(trial),
                     trial->rank == RANK_BEST ? M_("best") : M_("close"));
    }
    page_wrap(page, verdict + 2);
}

static void add_coverage(Page *page, const Sweep *sweep) {
    int done = sweep_tally(sweep).done;
    page_add(page, STYLE_PLAIN, M_("Tried %s of the %s possible runs (%.3g%%).") "%s", label_count((uint64_t)done).text,
             label_count((uint64_t)sweep_space(sweep)).text, 100.0 * done / (double)sweep_space(sweep),
             done < sweep_space(sweep) ? " " M_("A better setting may be among the others.") : "");
    page_wrap(page, 0);
}

static void add_conclusions(Page *page, Sweep *sweep, const Lab *lab) {
    bool any_estimate = false;
    for (int i = 0; i < sweep->trial_count; i++)
        any_estimate |= sweep->trials[i].result.simulated && sweep->trials[i].result.time > 0;
    page_gap(page);
    for (int i = 0; i < sweep->row_count; i++) {
        int row = sweep->trials[i].row;
        best_paragraph(page, sweep, lab, row, sweep_rank(sweep, row),
                       arena_format(&page->arena, sweep_is_search(sweep) ? M_("Best found for %s") : M_("Best for %s"),
                                    row_name(&page->arena, lab, row)),
                       NULL);
    }
    if (sweep->budget)
        add_coverage(page, sweep);
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++)
        if (trial->rank == RANK_BEST && !trial->repeats)
            trial_source_render(page, sweep, lab, trial);
    estimates_paragraph(page, lab, any_estimate);
}

void sweep_print_table(Sweep *sweep, const Lab *lab) {
    // Reasons stay whole in a file or a pipe, where they are searched.
    Page page = {.width = isatty(STDOUT_FILENO) ? say_width() : INT16_MAX};
    int starts[MOST_SWEEP_AXES + 2];
    json_t *fixed = settings_json(&sweep->base);
    for (int i = 0; i < sweep->axis_count; i++)
        json_object_del(fixed, text_starts(sweep->axes[i].name, "block.") ? "block" : sweep->axes[i].name);
    run_heading_render(&page, lab, fixed);
    json_decref(fixed);
    rank_all(sweep);
    place_columns(&page.arena, sweep, lab, starts);
    add_heading(&page, sweep, lab, starts);
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++)
        if (trial->result.state == RESULT_DONE)
            add_trial(&page, sweep, lab, trial, starts);
    add_conclusions(&page, sweep, lab);
    say_page(&page);
}

// The planned block, unless each launch had another. Then it is the first launch's.
static Shape launched_block(const Result *result) {
    const Launches *launches = &result->launches;
    for (size_t i = 0; i < launches->count; i++)
        if (shape_is(launches->items[i].block, result->plan.block))
            return result->plan.block;
    return launches->count ? launches->items->block : result->plan.block;
}

static void add_csv_row(Csv *csv, const Sweep *sweep, const Lab *lab, const Trial *trial) {
    const Result *result = &trial->result;
    Score score = result_score(result);
    json_t *point = sweep_point_json(sweep, trial->point);
    for (int i = 0; i < sweep->axis_count; i++) {
        const json_t *value = json_object_get(point, sweep->axes[i].name);
        if (json_is_integer(value))
            csv_integer(csv, json_integer_value(value));
        else
            csv_text(csv, sweep_value(sweep, trial->point, i));
    }
    json_decref(point);
    csv_text(csv, lab_variant(lab, trial->row)->name);
    csv_text(csv, verdict_name(result, result->verdict));
    csv_figure(csv, score.time);
    csv_text(csv, score.estimated ? "estimated" : "measured");
    csv_figure(csv, score.has_spread ? score.low : 0);
    csv_figure(csv, score.has_spread ? score.high : 0);
    csv_figure(csv, score_bandwidth(score));
    csv_text(csv, trial->rank ? rank_names[trial->rank] : "");
    csv_text(csv, result->plan.block.axis[0] ? shape_label(launched_block(result)).text : "");
    Arena arena = {0};
    csv_text(csv, trial_reason(&arena, trial));
    const char *unused = "";
    for (int i = 0; i < sweep->axis_count; i++)
        if (sweep->uses[trial->row][i] != AXIS_USED)
            unused = arena_format(&arena, "%s%s%s", unused, unused[0] ? " " : "", sweep->axes[i].name);
    csv_text(csv, unused);
    arena_free(&arena);
    csv_end_row(csv);
}

void sweep_print_csv(Sweep *sweep, const Lab *lab) {
    static const char *const columns[] = {"variant",        "verdict",      "time_us",  "time_kind",
                                          "time_low_us",    "time_high_us", "gb_per_s", "rank",
                                          "launched_block", "message",      "unused"};
    Csv csv = {0};
    rank_all(sweep);
    for (int i = 0; i < sweep->axis_count; i++)
        csv_text(&csv, sweep->axes[i].name);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        csv_text(&csv, columns[i]);
    csv_end_row(&csv);
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++)
        if (trial->result.state == RESULT_DONE)
            add_csv_row(&csv, sweep, lab, trial);
    fputs(csv.text.data, stdout);
    text_free(&csv.text);
}

void sweep_print_json(Sweep *sweep, const Lab *lab) {
    json_t *results = json_array(), *over = json_array();
    rank_all(sweep);
    for (int i = 0; i < sweep->axis_count; i++)
        json_array_append_new(over, json_string(sweep->axes[i].name));
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        if (trial->result.state != RESULT_DONE)
            continue;
        json_t *result = result_json(&trial->result, lab_variant(lab, trial->row)->name);
        json_t *unused = json_array();
        for (int i = 0; i < sweep->axis_count; i++)
            if (sweep->uses[trial->row][i] != AXIS_USED)
                json_array_append(unused, json_array_get(over, (size_t)i));
        json_object_update_new(result, json_pack("{so ss? so}", "point", sweep_point_json(sweep, trial->point), "rank",
                                                 rank_names[trial->rank], "unused", unused));
        Text source = {0};
        if (trial->rank == RANK_BEST && trial_source(sweep, lab, trial, &source))
            json_object_set_new(result, "source_text", json_of_text(source.data));
        text_free(&source);
        json_array_append_new(results, result);
    }
    json_t *json = run_json(lab, results);
    json_object_update_new(json, json_pack("{so sb sI}", "over", over, "complete", sweep_is_complete(sweep), "space",
                                           (json_int_t)sweep_space(sweep)));
    say_json(json);
}
