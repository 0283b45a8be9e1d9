#include "tui/picture/debugger.h"
#include "base/demangle.h"
#include "base/json.h"
#include "device/limits.h"
#include "tui/picture/warp.h"
#include "tui/screen/app.h"
#include "tui/text/pages.h"

static void order(App *app, const char *command) {
    json_array_append_new(app->debugger.waiting, json_of_text(command));
    app->debugger.is_behind = app->debugger.moves_picture = true;
}

static const Inquiry *inquiry_of(const App *app) {
    return &app->lab.inquiries[ASK_SIMULATOR];
}

static const json_t *last_reply(const App *app) {
    const json_t *replies = json_object_get(inquiry_of(app)->answer, "replies");
    return json_array_get(replies, json_array_size(replies) - 1);
}

static void begin_at(App *app, Shape thread, Shape block, int line, int round) {
    Arena arena = {0};
    order(app, arena_format(&arena, "thread %d,%d,%d block %d,%d,%d line %d round %d", (int)thread.axis[0],
                            (int)thread.axis[1], (int)thread.axis[2], (int)block.axis[0], (int)block.axis[1],
                            (int)block.axis[2], line, round));
    arena_free(&arena);
}

// The thread that has written the element under the Output picture's cursor, or the Warp picture's step.
static bool begin_at_picture(App *app) {
    const bool is_beside_gpu = app->lab.settings.target == ON_GPU && !app->lab.results[app->variant].simulated;
    const json_t
        *answer =
            app->lab.inquiries[app->picture.shown == PICTURE_WARP || is_beside_gpu ? ASK_SIMULATOR : ASK_DEVICE].answer,
        *cursor = json_object_get(answer, "cursor");
    const Scene scene = {&app->lab, app->variant, .viewpoint = &app->picture.viewpoints[PICTURE_WARP]};
    ThreadPlace place = {json_int_at(cursor, "launch"), (uint64_t)json_number_at(cursor, "block"),
                         json_int_at(cursor, "thread"), json_int_at(cursor, "line"), 1};
    Shape grid, block;
    if (app->picture.shown == PICTURE_WARP ? !warp_shown_place(&scene, &place)
                                           : app->picture.shown != PICTURE_OUTPUT || !json_object_get(cursor, "block"))
        return false;
    const json_t *launch = json_array_get(json_object_get(answer, "launches"), (size_t)place.launch);
    if (!json_to_shape(json_object_get(launch, "grid"), &grid) ||
        !json_to_shape(json_object_get(launch, "block"), &block))
        return false;
    app->debugger.launch = place.launch + 1;
    begin_at(app, shape_coordinates(block, (uint64_t)place.thread), shape_coordinates(grid, place.block), place.line,
             place.round);
    return true;
}

static const Finding *finding_of(const App *app) {
    const Findings *findings = &app->lab.results[app->variant].findings;
    return findings->count && findings->items->has_thread && findings->items->line ? findings->items : NULL;
}

static void begin_at_finding(App *app) {
    const Finding *finding = finding_of(app);
    app->debugger.line = finding ? finding->line : 0;
    if (finding)
        begin_at(app, finding->thread, finding->block, finding->line, 1);
    if (!finding || text_is(finding->kind, "race"))
        order(app, finding ? "race" : "");
}

void debugger_open(App *app) {
    const int launch = app->debugger.opens ? app->debugger.launch : 0;
    debugger_close(app);
    app->debugger = (DebugScreen){.waiting = json_array(), .launch = launch};
    if ((finding_of(app) && !app->picture.viewpoints[app->picture.shown].moved) || !begin_at_picture(app))
        begin_at_finding(app);
    lab_drop_inquiries(&app->lab, true);
    app->view = &debug_view;
}

bool debugger_open_when_due(App *app) {
    const Lab *lab = &app->lab;
    const char *wanted = app->debugger.variant;
    if (!app->debugger.opens || !lab->settings.subject ||
        (lab->settings.subject->own && lab->results->state != RESULT_DONE))
        return false;
    Arena arena = {0};
    int row = wanted ? -1 : lab->settings.subject->own ? lab_row_count(lab) > 1 : app->variant;
    for (int i = lab_row_count(lab) - 1; wanted && i >= 0; i--)
        row = text_is(lab_variant(lab, i)->name, wanted) ||
                      text_is(kernel_short_name(&arena, lab_variant(lab, i)->name), wanted)
                  ? i
                  : row;
    arena_free(&arena);
    if (row < 0) {
        app_notify(app, true, M_("No row is called %s. Choose one, and press X."), wanted);
        app->debugger.opens = false;
    } else {
        app->variant = row;
        debugger_open(app);
    }
    return true;
}

void debugger_close(App *app) {
    json_decref(app->debugger.question);
    json_decref(app->debugger.waiting);
    app->debugger = (DebugScreen){0};
    app->view = app->view == &debug_view ? &lesson_view : app->view;
}

static bool is_answered(const App *app) {
    const Inquiry *inquiry = inquiry_of(app);
    return json_equal(inquiry->question, app->debugger.question) &&
           (inquiry->job.state == RESULT_DONE || inquiry->job.state == RESULT_STOPPED);
}

bool debugger_holds_key(const App *app, int key) {
    const bool starts_from_answer = key == LEFT || key == RIGHT || (key > 0 && key < 128 && strchr("[]<>dHLKJio", key));
    return app->view == &debug_view && !app->prompt.active && starts_from_answer && app->debugger.is_behind;
}

// Each question differs from the one before, even if it has the same commands and the same state.
static const Inquiry *ask(App *app) {
    DebugScreen *screen = &app->debugger;
    const Inquiry *inquiry =
        screen->question ? lab_ask(&app->lab, app->variant, ASK_SIMULATOR, json_incref(screen->question)) : NULL;
    const bool is_free = !screen->question || (inquiry && is_answered(app));
    const ResultState row = app->lab.results[app->variant].state;
    screen->is_behind = (!is_free || json_array_size(screen->waiting)) &&
                        (inquiry || !screen->question || row == RESULT_WAITING || row == RESULT_RUNNING);
    if (!is_free || !json_array_size(screen->waiting))
        return inquiry;
    json_t *next = debug_question(&app->lab.results[app->variant], screen->launch);
    const json_t *last = inquiry && !screen->starts_anew ? inquiry->answer : NULL;
    json_object_update_new(next, json_pack("{so sO* si sb sb sO* si}", "commands", screen->waiting, "state",
                                           json_object_get(last, "state"), "line", screen->line, "view", true, "trace",
                                           screen->shows_warp, "traced", json_object_get(last, "traced"), "number",
                                           json_int_at(screen->question, "number") + 1));
    screen->starts_anew = false;
    json_decref(screen->question);
    screen->question = next;
    screen->waiting = json_array();
    return lab_ask(&app->lab, app->variant, ASK_SIMULATOR, json_incref(next));
}

static Scene scene_of(App *app, int height) {
    return (Scene){&app->lab, app->variant, height, &app->debugger.viewpoint, false};
}

static int shown_round(const App *app) {
    return json_int_at(json_object_get(inquiry_of(app)->answer, "view"), "round");
}

static void draw(App *app) {
    Box box = layout_make(app->columns, app->rows, PANE_RESULTS, 0, 0).whole;
    Page page = {.width = box_text_width(box)}, title = pane_title(box, M_("Debugger"));
    const Scene scene = scene_of(app, box_text_height(box));
    const Inquiry *inquiry = ask(app);
    const Result *job =
        inquiry && inquiry->job.state != RESULT_NOT_ASKED ? &inquiry->job : &app->lab.results[app->variant];
    page_add(&title, STYLE_PLAIN, "%s ", row_name(&page.arena, &app->lab, app->variant));
    if (inquiry && json_object_get(inquiry->answer, "difference"))
        page_add(&title, STYLE_WARNING, M_("the debug build's result differs (d)") " ");
    if (job->params && !app->lab.captured)
        page_add(&title, STYLE_FAINT, "%s ", params_words(&page.arena, job->params));
    if (inquiry && json_int_at(inquiry->answer, "launches") > 1)
        page_add(&title, STYLE_PLAIN, M_("launch %d of %d") " ", json_int_at(inquiry->answer, "launch"),
                 json_int_at(inquiry->answer, "launches"));
    if (inquiry && job == &inquiry->job && job->state == RESULT_DONE && !job->picture)
        result_verdict_render(&page, job, 0);
    DebugScreen *screen = &app->debugger;
    if (screen->moves_picture && !screen->is_behind) {
        warp_go_to(&scene, json_int_at(last_reply(app), "line"), shown_round(app));
        screen->moves_picture = false;
    }
    if (inquiry && inquiry->answer)
        debug_view_render(&page, &scene, inquiry->answer,
                          screen->shows_warp && (!screen->is_behind || json_object_get(inquiry->answer, "traced")));
    else if (!page.count)
        picture_lack_render(&page, &scene, M_("Making a debug build…"));
    pane_draw(box, true, &title, &page, &(Scroll){0});
    page_free(&page);
}

// The number of the thread or the block in focus, counted along x first, and the shape that it lies in.
static bool focus_in(const App *app, const char *what, const char *within, Shape *extents, int64_t *index) {
    const json_t *place = json_object_get(last_reply(app), what);
    if (!json_to_shape(json_object_get(inquiry_of(app)->answer, within), extents) ||
        !(text_is(within, "block") ? limits_check_block : limits_check_grid)(*extents, &(Error){0}))
        return false;
    *index = 0;
    for (int axis = 2; axis >= 0; axis--)
        *index = *index * extents->axis[axis] +
                 picture_wrap(json_integer_value(json_array_get(place, (size_t)axis)), extents->axis[axis]);
    return true;
}

static void order_neighbour(App *app, const char *what, const char *within, int step) {
    Shape extents;
    int64_t index = 0;
    if (!focus_in(app, what, within, &extents, &index))
        return;
    Shape next = shape_coordinates(extents, (uint64_t)picture_wrap(index + step, shape_volume(extents)));
    Arena arena = {0};
    order(app, arena_format(&arena, "%s %d,%d,%d", what, (int)next.axis[0], (int)next.axis[1], (int)next.axis[2]));
    arena_free(&arena);
}

static void take_launch(App *app, int step) {
    const json_t *answer = inquiry_of(app)->answer;
    if (json_int_at(answer, "launches") < 2)
        return;
    app->debugger.launch =
        (int)picture_wrap(json_int_at(answer, "launch") - 1 + step, json_int_at(answer, "launches")) + 1;
    app->debugger.starts_anew = true;
    json_array_clear(app->debugger.waiting);
    order(app, "");
}

static void toggle_warp(App *app) {
    app->debugger.shows_warp = !app->debugger.shows_warp;
    if (app->debugger.shows_warp)
        order(app, "");
}

// The thread goes with the picture's step.
static void steer_warp(App *app, Steer steer) {
    const Scene scene = scene_of(app, 0);
    Page page = {0};
    Shape block, grid;
    int64_t thread = 0, index = 0;
    warp_painter.steer(&page, &scene, steer);
    page_free(&page);
    if (steer == STEER_MODE || !focus_in(app, "thread", "block", &block, &thread) ||
        !focus_in(app, "block", "grid", &grid, &index))
        return;
    ThreadPlace place = {.thread = (int)thread};
    if (!warp_shown_place(&scene, &place))
        return;
    begin_at(app, shape_coordinates(block, (uint64_t)place.thread), shape_coordinates(grid, place.block), place.line,
             place.round);
    app->debugger.moves_picture = false;
}

void debugger_take_key(App *app, int key) {
    static const struct {
        int key;
        const char *command;
    } keys[] = {{'n', "next"},    {DOWN, "next"},           {'N', "reverse-next"}, {UP, "reverse-next"},
                {'s', "step"},    {'S', "reverse-step"},    {'c', "continue"},     {'C', "reverse-continue"},
                {'b', "barrier"}, {'B', "reverse-barrier"}, {'w', "nan"},          {'W', "inf"},
                {'r', "race"}};
    if (app->prompt.active) {
        Arena arena = {0};
        if (prompt_take(&app->prompt, key))
            order(app, prompt_text(&app->prompt, &arena));
        arena_free(&arena);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].key == key)
            order(app, keys[i].command);
    if (key == LEFT || key == RIGHT)
        order_neighbour(app, "thread", "block", key == LEFT ? -1 : 1);
    else if (key == '[' || key == ']')
        order_neighbour(app, "block", "grid", key == '[' ? -1 : 1);
    else if (key == '<' || key == '>')
        take_launch(app, key == '<' ? -1 : 1);
    else if (key == '?')
        help_open(app);
    else if (key == 'v' || (key == 'X' && app->debugger.shows_warp))
        toggle_warp(app);
    else if (app->debugger.shows_warp && (key == 'K' || key == 'J'))
        order_neighbour(app, "thread", "block", key == 'K' ? -WARP_SIZE : WARP_SIZE);
    else if (app->debugger.shows_warp && key > 0 && key < 128 && strchr("HLiom", key))
        steer_warp(app, (Steer)(action_of(key) - ACTION_CURSOR_LEFT));
    else if (key == 'd' && json_object_get(inquiry_of(app)->answer, "difference"))
        app_notify(app, false, "%s", json_text_at(inquiry_of(app)->answer, "difference"));
    else if (key == ':' || key == '\n')
        app->prompt = (Prompt){.active = true};
    else if (key == ESCAPE && inquiry_of(app)->job.state == RESULT_RUNNING)
        lab_stop(&app->lab);
    else if (key == ESCAPE || key == 'q' || key == 'X')
        debugger_close(app);
}

static void footer(App *app, Page *page) {
    if (app->prompt.active)
        footer_prompt(page, &app->prompt, "(debug)",
                      M_("print, lanes, display, break, watch, delete, thread, block, origin"));
    else if (app->debugger.shows_warp)
        footer_keys(page, HINT("n next") HINT("H/L step") HINT("i/o round") HINT("m view") HINT("K/J warp")
                              HINT("c continue") HINT(": command") HINT("X debug") HINT("? help") HINT("q back"));
    else
        footer_keys(page, HINT("n next") HINT("s step") HINT("Shift backwards") HINT(": command") HINT("c continue")
                              HINT("b barrier") HINT("←→ thread") HINT("[] block") HINT("w NaN") HINT("r race")
                                  HINT("v warp") HINT("? help") HINT("q back"));
}

static void act(App *app, Action action, int key) {
    (void)action;
    debugger_take_key(app, key);
}

const View debug_view = {draw, act, NULL, footer};
