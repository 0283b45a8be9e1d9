// The points of a sweep in words.
#include "base/json.h"
#include "base/typed.h"
#include "subject/own_program.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

enum { MOST_CLOSE_NAMED = 4 };

static bool is_block_map(const Sweep *sweep) {
    return sweep->axis_count == 2 && text_is(sweep->axes[0].name, "block.y") && text_is(sweep->axes[1].name, "block.x");
}

// With one axis, a list of points need not repeat its name. The axes that `uses` has as unused are left out.
static void add_point(Page *page, Style style, const Sweep *sweep, int point, const AxisUse *uses, bool brief) {
    if (is_block_map(sweep) && uses[0] == AXIS_USED && uses[1] == AXIS_USED) {
        Shape block = sweep_settings(sweep, point).block;
        page_add(page, style, "%s%s%s", brief ? "" : "block=", shape_label(block).text,
                 block.axis[1] == 1 && block.axis[2] == 1 ? "x1" : "");
        return;
    }
    for (int i = 0, named = 0; i < sweep->axis_count; i++) {
        if (uses[i] != AXIS_USED)
            continue;
        if (!brief || sweep->axis_count > 1)
            page_add(page, style, "%s%s=", named++ ? " " : "", sweep->axes[i].name);
        page_add(page, style, "%s", sweep_value(sweep, point, i));
    }
}

void point_render(Page *page, Style style, const Sweep *sweep, int point) {
    add_point(page, style, sweep, point, (const AxisUse[MOST_SWEEP_AXES]){AXIS_USED}, false);
}

static const char *verdict_mark(const Result *result) {
    return result->verdict == VERDICT_WRONG                    ? "✗"
           : result->verdict == VERDICT_ERROR                  ? "!"
           : result_is_lucky(result) || result->plan.unchecked ? "?"
                                                               : "✓";
}

const char *trial_mark(const Trial *trial) {
    return trial->rank == RANK_BEST ? "*" : trial->rank == RANK_CLOSE ? "≈" : verdict_mark(&trial->result);
}

Style trial_style(const Trial *trial) {
    const Result *result = &trial->result;
    if (result->verdict == VERDICT_CORRECT && !result_is_lucky(result))
        return STYLE_GOOD;
    return result->verdict == VERDICT_WRONG || (result->exit_code && !result_is_refusal(result)) ? STYLE_BAD
                                                                                                 : STYLE_WARNING;
}

void trial_verdict_render(Page *page, const Trial *trial) {
    const Result *result = &trial->result;
    page_add(page, trial_style(trial), "%s %s", verdict_mark(result),
             result_is_refusal(result)                ? M_("illegal")
             : result->plan.expected == VERDICT_ERROR ? M_("not run")
             : result_is_lucky(result) ? (result->plan.unchecked || result->is_doubted ? M_("in doubt") : M_("by luck"))
                                       : verdict_words(result));
}

const char *trial_reason(Arena *arena, const Trial *trial) {
    const Result *result = &trial->result;
    const Finding *finding = result_is_refusal(result) ? NULL : result->findings.items;
    char *reason = result_gist(arena, result);
    if (result->verdict == VERDICT_CORRECT && result->is_doubted)
        return arena_copy(arena, typed_line(reason, 2), strcspn(typed_line(reason, 2), "\n"));
    if (result->verdict == VERDICT_CORRECT)
        return result->plan.because ? result->plan.because : result->plan.shortfall;
    if (finding && finding->line > 0)
        reason =
            arena_format(arena, M_("%s at line %d: %s"), kind_name(finding->kind), finding->line, finding->message);
    else if (!finding && result->verdict == VERDICT_WRONG && (result->plan.because || result->plan.shortfall[0]))
        reason =
            arena_format(arena, "%s %.*s", result->plan.shortfall[0] ? result->plan.shortfall : result->plan.because,
                         (int)strcspn(reason, "\n"), reason);
    for (char *end = strchr(reason, '\n'); end; end = strchr(end, '\n'))
        *end = ' ';
    return reason;
}

static void add_close_points(Page *page, const Sweep *sweep, const Trial *best, Goal goal) {
    int count = 0;
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        if (trial->row != best->row || trial->rank != RANK_CLOSE || trial->repeats ||
            (goal == GOAL_TIME && !workload_is_same(trial->result.work, best->result.work)) ||
            count++ >= MOST_CLOSE_NAMED)
            continue;
        page_add(page, STYLE_PLAIN, count > 1 ? ", " : " " M_("No clear difference:") " ");
        add_point(page, STYLE_PLAIN, sweep, trial->point, sweep->uses[trial->row], true);
    }
    if (count > MOST_CLOSE_NAMED)
        page_add(page, STYLE_PLAIN, " " M_("and %d more"), count - MOST_CLOSE_NAMED);
    page_add(page, STYLE_PLAIN, "%s", count ? "." : "");
}

static void add_best(Page *page, const Sweep *sweep, const Trial *best, Goal goal) {
    Score score = result_score(&best->result);
    add_point(page, STYLE_STRONG, sweep, best->point, sweep->uses[best->row], false);
    if (goal == GOAL_BANDWIDTH)
        page_add(page, STYLE_PLAIN, ", %s. " M_("The points differ in work, so bandwidth decides."),
                 label_bandwidth(score).text);
    else
        page_add(page, STYLE_PLAIN, ", %s.", label_time_as(score.time, score.estimated).text);
    if (best->awaits_check)
        page_add(page, STYLE_WARNING, " " M_("Not yet searched for races."));
    add_close_points(page, sweep, best, goal);
}

static const char *why_none_is_best(const Sweep *sweep, int row, Goal goal) {
    bool any_correct = false;
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++)
        any_correct |= trial->row == row && trial->result.state == RESULT_DONE &&
                       trial->result.verdict == VERDICT_CORRECT && !result_is_lucky(&trial->result) &&
                       !sweep_is_unconfirmed(sweep, trial);
    return goal == GOAL_NONE && sweep->base.subject->own ? M_("none, as the points differ in work.")
           : goal == GOAL_NONE ? M_("none, as the points differ in work and the lesson counts no bytes.")
           : any_correct       ? M_("none, as no correct point has a time.")
           : sweep->running    ? M_("none yet.")
                               : M_("none, as no point is surely correct.");
}

const char *unused_sentence(Arena *arena, const Sweep *sweep, const Lab *lab, int row, int axis) {
    const Variant *variant = lab_variant(lab, row);
    const char *name = sweep->axes[axis].name;
    if (sweep->uses[row][axis] == AXIS_USED)
        return NULL;
    return arena_format(arena,
                        sweep->uses[row][axis] == AXIS_ONLY_FOR_GRID
                            ? M_("%s is unused: %s sets its own block, and only its grid changes.")
                        : variant->block.count && sweep_axis_is_launch(&sweep->axes[axis])
                            ? M_("%s is unused: %s keeps its own launch.")
                            : M_("%s is unused: %s runs the same at each value."),
                        name, variant->name);
}

void best_paragraph(Page *page, const Sweep *sweep, const Lab *lab, int row, Goal goal, const char *lead,
                    const Trial *only) {
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        const char *sentence = unused_sentence(&page->arena, sweep, lab, row, axis);
        if (!sentence)
            continue;
        page_add(page, STYLE_WARNING, "%s " M_("Its values are not ranked."), sentence);
        page_wrap(page, 2);
    }
    if (sweep_is_unused(sweep, row))
        return;
    bool any = false;
    for (const Trial *trial = sweep->trials; trial < sweep->trials + sweep->trial_count; trial++) {
        if (trial->row != row || trial->rank != RANK_BEST || trial->repeats || (only && trial != only))
            continue;
        page_add(page, STYLE_GOOD, "* %s: ", lead);
        add_best(page, sweep, trial, goal);
        page_wrap(page, 2);
        any = true;
    }
    if (any)
        return;
    page_add(page, STYLE_WARNING, "%s: %s", lead, why_none_is_best(sweep, row, goal));
    page_wrap(page, 2);
}

// The grid suits only the sizes that were run, so the comment names them.
bool trial_source(const Sweep *sweep, const Lab *lab, const Trial *trial, Text *lines) {
    Settings settings = sweep_settings(sweep, trial->point);
    const Variant *variant = lab_variant(lab, trial->row);
    text_format(lines, "// %s, %s", variant->name, trial->result.simulated ? "best by estimate" : "best as measured");
    for (int i = 0; i < settings.subject->parameter_count && !variant->capture; i++) {
        const Parameter *parameter = &settings.subject->parameters[i];
        text_format(lines, "%s %s=%s", i ? "" : ", at", parameter->name,
                    parameter_label(parameter, settings_value(&settings, i)).text);
    }
    text_add(lines, "\n");
    if (variant->capture)
        captured_trial_as_source(sweep, trial, lines);
    return variant->capture || settings_as_source(&settings, variant, lines);
}

void trial_source_render(Page *page, const Sweep *sweep, const Lab *lab, const Trial *trial) {
    Text lines = {0};
    int width = page->width;
    page->width = INT16_MAX; // a line of code stays in one piece, to be pasted
    if (trial_source(sweep, lab, trial, &lines)) {
        lines.data[lines.length - 1] = '\0';
        page_gap(page);
        page_paragraph(page, STYLE_CODE, 0, lines.data);
    }
    page->width = width;
    text_free(&lines);
}
