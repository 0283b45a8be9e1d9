// The view of a sweep: what is swept, its keys, and keeping it for the next look.
#include "subject/own_program.h"
#include "tui/picture/sweep.h"
#include "tui/screen/app.h"
#include "tui/screen/launch.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

static const View sweep_view;

static int row_of(const Sweep *sweep) {
    return sweep->trials[0].row;
}

static Hash source_of(const App *app, int row) {
    return hash_string(HASH_START, lab_variant(&app->lab, row)->source.text);
}

void tuning_drop_sweep(App *app) {
    SweepPane *pane = &app->tuning.pane;
    sweep_stop(&pane->sweep, &app->lab);
    sweep_free(&pane->sweep);
    *pane = (SweepPane){0};
    app->prompt.active &= app->view != &sweep_view;
    app->view = app->view == &sweep_view ? &lesson_view : app->view;
    app->view_before_help = app->view_before_help == &sweep_view ? &lesson_view : app->view_before_help;
}

static bool has_the_same_trials(const Sweep *a, const Sweep *b) {
    bool same = a->trial_count == b->trial_count && row_of(a) == row_of(b) && a->base.target == b->base.target &&
                a->axis_count == b->axis_count;
    for (int point = 0; same && point < a->trial_count; point++) {
        Settings left = sweep_settings(a, point), right = sweep_settings(b, point);
        left = settings_pinned(&left, left.target);
        right = settings_pinned(&right, right.target);
        same = settings_equal(&left, &right);
    }
    return same;
}

// Of a map, the last axis is named, which is x.
static void refuse_unused(App *app, Sweep *sweep) {
    const char *sentence = NULL;
    for (int axis = sweep->axis_count - 1; !sentence; axis--)
        sentence = unused_sentence(&sweep->arena, sweep, &app->lab, app->variant, axis);
    app_notify(app, false, "%s " M_("Choose another result or value."), sentence);
    sweep_free(sweep);
}

// Takes the sweep over. If the last one was the same, what that has stays.
static void show(App *app, Sweep *sweep) {
    SweepPane *pane = &app->tuning.pane;
    sweep_prepare(sweep, &app->lab, app->variant);
    if (sweep_is_unused(sweep, app->variant)) {
        refuse_unused(app, sweep);
        return;
    }
    if (has_the_same_trials(sweep, &pane->sweep) && pane->source == source_of(app, app->variant)) {
        sweep_free(sweep);
    } else {
        tuning_drop_sweep(app);
        *pane = (SweepPane){.sweep = *sweep, .source = source_of(app, app->variant)};
        sweep_begin_near_base(&pane->sweep);
    }
    app->view = &sweep_view;
    if (!sweep_is_complete(&pane->sweep) && !pane->sweep.running)
        sweep_start(&pane->sweep, &app->lab);
    tuning_advance_sweep(app);
}

static void show_block(App *app, bool as_map) {
    Sweep sweep = {.base = app->lab.settings};
    if (as_map)
        sweep_suggest_block_map(&sweep);
    else
        sweep_suggest_block(&sweep, app->field - FIELD_BLOCK);
    show(app, &sweep);
}

static bool can_be_map(const App *app) {
    return app->field < FIELD_BLOCK + 2;
}

static Shape automatic_grid(App *app) {
    Result result = {0};
    lab_plan(&app->lab, &result, &app->lab.settings, app->variant, 0);
    Shape grid = result.plan.automatic_grid;
    result_clear(&result);
    return grid.axis[0] ? grid : (Shape){{1, 1, 1}};
}

static void suggest(App *app, Sweep *sweep, int field) {
    if (field < FIELD_GRID) {
        sweep_suggest_block(sweep, field - FIELD_BLOCK);
    } else if (field < FIELD_PARAMETERS) {
        Shape automatic = automatic_grid(app);
        sweep_suggest_grid(sweep, field - FIELD_GRID, sweep->base.has_grid ? sweep->base.grid : automatic, automatic);
    } else {
        sweep_suggest_parameter(sweep, field - FIELD_PARAMETERS);
    }
}

static void show_field(App *app) {
    Sweep sweep = {.base = app->lab.settings};
    suggest(app, &sweep, app->field);
    show(app, &sweep);
}

void tuning_show_sweep(App *app) {
    const Settings *settings = &app->lab.settings;
    bool is_flat = settings->subject->block[settings->target].axis[1] == 1 && settings_block(settings).axis[1] == 1;
    if (can_be_map(app) && (!is_flat || app->field > FIELD_BLOCK))
        show_block(app, true);
    else
        show_field(app);
}

// Whether a macro seems to set how much work there is, and not how it is done.
static bool is_size(const App *app, int parameter) {
    const CaptureSummary *capture = lab_variant(&app->lab, app->variant)->capture;
    if (!capture || parameter == PARAMETER_SHARED)
        return false;
    double value = (double)settings_value(&app->lab.settings, parameter);
    bool seems_so = false;
    for (size_t i = 0; i < capture->integers.count; i++)
        seems_so |= capture->integers.items[i].value == value;
    for (const SummaryBuffer *buffer = capture->buffers.items; buffer < capture->buffers.items + capture->buffers.count;
         buffer++)
        seems_so |= (double)buffer->count == value || (double)buffer->count == value * value;
    return seems_so;
}

// The fields that can go across a map, in turn: the parameters with the sizes last, the block and the grid. Past those
// it is -1.
static int nth_partner(const App *app, int nth) {
    for (int sizes = 0; sizes < 2; sizes++)
        for (int i = 0; i < app->lab.settings.subject->parameter_count; i++)
            if (is_size(app, i) == sizes && !nth--)
                return FIELD_PARAMETERS + i;
    return nth == 0 ? FIELD_BLOCK : nth == 1 ? FIELD_GRID : -1;
}

// Which of those the sweep has, or -1.
static int partner_of(const App *app, const Sweep *sweep) {
    for (int nth = 0, field; sweep->axis_count > 1 && (field = nth_partner(app, nth)) >= 0; nth++)
        if (text_is(field_name(&sweep->base, field), sweep->axes[1].name))
            return nth;
    return -1;
}

// In the user's program the tolerance changes no time, and dynamic shared memory that is not there is no choice.
static bool is_worth_pairing(const Settings *settings, int field) {
    int parameter = field - FIELD_PARAMETERS;
    return !settings->subject->own || (parameter != settings->subject->parameter_count - 1 &&
                                       (parameter != PARAMETER_SHARED || settings_value(settings, parameter)));
}

// The selected value by the next other one that the row uses, and after the last of them alone again.
static void show_next_pair(App *app) {
    const Settings *settings = &app->lab.settings;
    int shown = partner_of(app, &app->tuning.pane.sweep);
    for (int nth = shown + 1, field; (field = nth_partner(app, nth)) >= 0; nth++) {
        Sweep sweep = {.base = *settings};
        suggest(app, &sweep, app->field);
        suggest(app, &sweep, field);
        if (sweep.axis_count == 2 && sweep.axes[1].count > 1 && is_worth_pairing(settings, field) &&
            sweep_find_use(&sweep, lab_variant(&app->lab, app->variant), 1) == AXIS_USED) {
            show(app, &sweep);
            return;
        }
        sweep_free(&sweep);
    }
    if (shown < 0)
        app_notify(app, false, M_("This result has no other value to sweep."));
    else
        show_field(app);
}

// On a GPU, grading would disturb the times. A saved answer makes what was found of the old one void.
bool tuning_advance_sweep(App *app) {
    SweepPane *pane = &app->tuning.pane;
    Sweep *sweep = &pane->sweep;
    if (!sweep->trial_count)
        return false;
    if (pane->source != source_of(app, row_of(sweep))) {
        tuning_drop_sweep(app);
        return true;
    }
    bool was_running = sweep->running;
    if (app->lab.settings.target == ON_SIM || app->answer.grader.state != GRADE_RUNNING)
        sweep_advance(sweep, &app->lab);
    return was_running;
}

// Until the cursor is moved, the work that counts is that of the present settings.
static const Trial *best_of(const SweepPane *pane) {
    return sweep_best_for(&pane->sweep, &pane->sweep.trials[pane->moved ? pane->cursor : sweep_home(&pane->sweep)]);
}

static Goal rank(SweepPane *pane) {
    Goal goal = sweep_rank(&pane->sweep, row_of(&pane->sweep));
    if (!pane->moved && best_of(pane))
        pane->cursor = best_of(pane)->point;
    return goal;
}

static void title_render(Page *title, const App *app) {
    const Sweep *sweep = &app->tuning.pane.sweep;
    SweepTally tally = sweep_tally(sweep);
    json_t *fixed = settings_shown(&sweep->base);
    for (int i = 0; i < sweep->axis_count; i++)
        json_object_del(fixed, text_starts(sweep->axes[i].name, "block.") ? "block" : sweep->axes[i].name);
    page_add(title, STYLE_PLAIN, M_("of %s") " · ", row_name(&title->arena, &app->lab, row_of(sweep)));
    page_add(title, sweep_is_complete(sweep) ? STYLE_PLAIN : STYLE_WARNING,
             sweep_is_complete(sweep) ? M_("%d of %d done")
             : sweep->running         ? M_("%d of %d")
                                      : M_("stopped at %d of %d"),
             tally.done, sweep->trial_count);
    if (tally.unchecked && tally.done == sweep->trial_count)
        page_add(title, STYLE_WARNING, ", " M_("%d to search for races"), tally.unchecked);
    page_add(title, STYLE_PLAIN, "%s", json_object_size(fixed) ? " · " : "");
    params_render(title, STYLE_PLAIN, fixed);
    page_add(title, STYLE_PLAIN, " ");
    json_decref(fixed);
}

static bool counts_bytes(const App *app) {
    return app->lab.settings.subject->bytes.text != NULL;
}

static void draw(App *app) {
    SweepPane *pane = &app->tuning.pane;
    Box box = layout_make(app->columns, app->rows, PANE_RESULTS, 0, 0).whole;
    Page page = {.width = box_text_width(box)}, title = pane_title(box, M_("Sweep"));
    Goal goal = rank(pane);
    Plot plot = {&pane->sweep,
                 &app->lab,
                 goal,
                 pane->cursor,
                 counts_bytes(app) && (goal == GOAL_BANDWIDTH) != pane->flipped,
                 pane->copied ? best_of(pane) : NULL};
    title_render(&title, app);
    plot_render(&page, &plot, box_text_height(box));
    pane_draw(box, true, &title, &page, &(Scroll){0});
    page_free(&page);
}

// In a list, left and right go up and down.
static void move(SweepPane *pane, int down, int right) {
    const Sweep *sweep = &pane->sweep;
    int width = sweep->axis_count > 1 ? sweep->axes[1].count : 1;
    int y = pane->cursor / width + down + (width == 1 ? right : 0), x = pane->cursor % width + right;
    pane->cursor = (int)(picture_clamp(y, 0, sweep->axes[0].count - 1) * width + picture_clamp(x, 0, width - 1));
    pane->moved = true;
}

static void seek_failure(App *app) {
    SweepPane *pane = &app->tuning.pane;
    for (int step = 1; step <= pane->sweep.trial_count; step++) {
        const Trial *trial = &pane->sweep.trials[(pane->cursor + step) % pane->sweep.trial_count];
        if (trial->result.state == RESULT_DONE &&
            (trial->result.verdict != VERDICT_CORRECT || result_is_lucky(&trial->result))) {
            pane->cursor = trial->point;
            pane->moved = true;
            return;
        }
    }
    app_notify(app, false, M_("No point has gone wrong."));
}

static void apply(App *app, const Trial *trial, const char *format) {
    Sweep *sweep = &app->tuning.pane.sweep;
    if (!trial) {
        app_notify(app, false, M_("No point is best. Space applies the one at the cursor."));
        return;
    }
    sweep_stop(sweep, &app->lab);
    app->variant = row_of(sweep);
    tuning_apply(app, sweep_settings(sweep, trial->point), format);
}

// The text stays on the screen too, since not every terminal lets a program write to the clipboard.
static void copy_best(App *app) {
    SweepPane *pane = &app->tuning.pane;
    const Trial *best = best_of(pane);
    Text lines = {0};
    sweep_stop(&pane->sweep, &app->lab); // or another point might become the best, and be shown as the one copied
    pane->copied = best && trial_source(&pane->sweep, &app->lab, best, &lines);
    if (pane->copied)
        terminal_copy(lines.data);
    app_notify(app, false,
               pane->copied ? M_("Sent to the clipboard, if your terminal allows that.") : M_("No point is best."));
    text_free(&lines);
}

// Starting the sweep may have stopped the rows.
static void leave(App *app) {
    bool unfinished = app->lab.peak.state == RESULT_STOPPED;
    for (int row = 0; row < lab_row_count(&app->lab); row++)
        unfinished |=
            app->lab.results[row].state == RESULT_STOPPED || app->lab.simulations[row].state == RESULT_STOPPED;
    app->view = &lesson_view;
    if (unfinished)
        app_rerun(app);
}

static void act_on_sweep(App *app, Action action, int key) {
    SweepPane *pane = &app->tuning.pane;
    Sweep *sweep = &pane->sweep;
    if (key == ' ')
        apply(app, &sweep->trials[pane->cursor], M_("Applied %s."));
    else if (action == ACTION_ENTER)
        apply(app, best_of(pane), M_("Applied the best: %s."));
    else if (action == ACTION_BACK && sweep->running)
        sweep_stop(sweep, &app->lab);
    else if (action == ACTION_BACK)
        leave(app);
    else if (action == ACTION_RERUN)
        sweep_forget(sweep, &app->lab);
    else if (action == ACTION_MODE)
        pane->flipped = !pane->flipped;
    else if (action == ACTION_SEEK)
        seek_failure(app);
    else if (action == ACTION_NEXT_PANE && can_be_map(app))
        show_block(app, sweep->axis_count == 1);
    else if (action == ACTION_COPY)
        copy_best(app);
    else if (key == 'x')
        show_next_pair(app);
    else if (key == 't')
        app->prompt = (Prompt){.active = true};
    if ((action == ACTION_RERUN || action == ACTION_SWEEP) && !sweep->running) {
        sweep_start(sweep, &app->lab);
        tuning_advance_sweep(app);
    }
}

static void act(App *app, Action action, int key) {
    SweepPane *pane = &app->tuning.pane;
    int all = pane->sweep.trial_count;
    pane->copied = false;
    rank(pane);
    switch (action) {
    case ACTION_UP:
    case ACTION_CURSOR_UP: move(pane, -1, 0); break;
    case ACTION_DOWN:
    case ACTION_CURSOR_DOWN: move(pane, 1, 0); break;
    case ACTION_LESS:
    case ACTION_CURSOR_LEFT: move(pane, 0, -1); break;
    case ACTION_MORE:
    case ACTION_CURSOR_RIGHT: move(pane, 0, 1); break;
    case ACTION_TOP: move(pane, -all, -all); break;
    case ACTION_BOTTOM: move(pane, all, all); break;
    default: act_on_sweep(app, action, key); break;
    }
}

static void type(App *app, int key) {
    if (!prompt_take(&app->prompt, key))
        return;
    Sweep sweep = {.base = app->lab.settings};
    Error error;
    const char *values = prompt_text(&app->prompt, &sweep.arena);
    if (sweep_add_axis(&sweep, arena_format(&sweep.arena, "%s=%s", field_name(&sweep.base, app->field), values),
                       &error)) {
        if (partner_of(app, &app->tuning.pane.sweep) >= 0)
            suggest(app, &sweep, nth_partner(app, partner_of(app, &app->tuning.pane.sweep)));
        show(app, &sweep);
    } else {
        app_notify(app, true, "%s", error.message);
        sweep_free(&sweep);
    }
}

static void footer(App *app, Page *page) {
    const Sweep *sweep = &app->tuning.pane.sweep;
    bool is_map = sweep->axis_count > 1;
    if (app->prompt.active)
        footer_prompt(page, &app->prompt, arena_format(&page->arena, "%s =", field_name(&sweep->base, app->field)),
                      M_("values, with commas between · Enter sweeps, Esc cancels"));
    else
        footer_keys(page, arena_format(&page->arena,
                                       "%s" HINT("Enter apply best") HINT("%s point") HINT("x by another")
                                           HINT("y copy") HINT("Space apply it") "%s" HINT("w wrong")
                                               HINT("t type values") "%s" HINT("r again") HINT("? help") HINT("q quit"),
                                       sweep->running             ? HINT("Esc stop")
                                       : sweep_is_complete(sweep) ? HINT("Esc back")
                                                                  : HINT("Esc back") HINT("s go on"),
                                       is_map ? "←↑↓→" : "↑↓", counts_bytes(app) ? HINT("m unit") : "",
                                       !can_be_map(app) ? ""
                                       : is_map         ? HINT("Tab one axis")
                                                        : HINT("Tab x by y")));
}

static const View sweep_view = {.draw = draw, .act = act, .type = type, .footer = footer};
