// A lesson: its theory, its launch and its results.
#include "base/file.h"
#include "base/typed.h"
#include "tui/screen/exercise.h"
#include "tui/screen/launch.h"
#include "tui/text/exercise.h"
#include "tui/text/pages.h"

// While results are hidden, the margin is that of a lab which has none.
static void sources_draw(Page *page, App *app) {
    if (app->own.program) {
        int place = own_sources_render(page, &app->lab, app->variant);
        if (app->own.seeks_kernel)
            scroll_to(&app->scrolls[PANE_THEORY], place > 1 ? place - 1 : 0);
        app->own.seeks_kernel = false;
        return;
    }
    Lab lab = app->lab;
    if (present_hides(app))
        memset(lab.results, 0, sizeof lab.results);
    sources_render(page, &lab, app->variant);
}

void lesson_reading_draw(App *app, Box box) {
    Page *page = &app->reading;
    Scroll *scroll = &app->scrolls[PANE_THEORY];
    bool shows_source = app->shown == READING_CODE || (app->shown == READING_THEORY && !app->opened->theory[0]);
    scroll->follows_end &= app->shown != READING_THEORY || shows_source;
    // Only the theory stays the same from frame to frame.
    if (!page->count || page->width != box_text_width(box) || app->shown != READING_THEORY || shows_source) {
        int length_before = page->width != box_text_width(box) ? page->count : 0;
        page_free(page);
        page->width = box_text_width(box);
        int question = 0;
        if (shows_source)
            sources_draw(page, app);
        if (app->shown == READING_EXERCISE)
            exercise_render(page, app);
        else if (app->shown == READING_THEORY && !app->own.program)
            question = theory_render(page, app->opened, app->shows_answer ? ANSWER_SHOWN : ANSWER_HIDDEN);
        // A new width keeps the reader at the same place in the text.
        if (app->seeks_answer)
            scroll_to(scroll, question);
        else if (length_before)
            scroll->top = (int)((int64_t)scroll->top * page->count / length_before);
        app->seeks_answer = false;
    }
    Page title =
        pane_title(box, shows_source                   ? M_("Source")
                        : app->shown == READING_THEORY ? M_("Theory")
                                                       : exercise_title(&page->arena, app->opened, app->lab.exercise));
    if (shows_source)
        page_add(&title, STYLE_PLAIN, M_("of %s") " ", row_name(&title.arena, &app->lab, app->variant));
    if (app->own.program && app->own.program->file_count > 1)
        page_add(&title, STYLE_FAINT, "· %s ", file_name(own_source_of(&app->lab, app->variant)->name));
    mouse_note(box, (Spot){.kind = SPOT_PANE, .value = PANE_THEORY});
    pane_draw(box, app->focus == PANE_THEORY, &title, page, scroll);
}

static void draw_launch(App *app, Box box) {
    Page page = {.width = box_text_width(box)}, title = pane_title(box, M_("Launch"));
    if (app->lab.tuned)
        page_add(&title, STYLE_PLAIN, M_("of %s") " ", row_name(&title.arena, &app->lab, app->lab.tuned));
    scroll_reveal(&app->scrolls[PANE_LAUNCH], box, launch_render(&page, &app->lab, app->variant, app->field, false));
    mouse_note(box, (Spot){.kind = SPOT_PANE, .value = PANE_LAUNCH});
    pane_draw(box, app->focus == PANE_LAUNCH, &title, &page, &app->scrolls[PANE_LAUNCH]);
    page_free(&page);
}

// The first result that the lesson did not expect, or NULL. In the user's program the selected one goes first.
static const Result *surprise(const App *app) {
    const Lab *lab = &app->lab;
    if (lab->captured && lab->results[app->variant].state == RESULT_DONE && lab->results[app->variant].exit_code)
        return &lab->results[app->variant];
    for (const Result *result = lab->results; result < lab->results + MOST_ROWS; result++)
        if (result->state == RESULT_DONE && result->exit_code)
            return result;
    return NULL;
}

// False if there is no device, and the page has only the reason.
static bool results_render(Page *page, App *app) {
    const Lab *lab = &app->lab;
    if (!lab->has_device && lab->runner.failed) {
        page_paragraph(page, STYLE_WARNING, 0,
                       arena_format(&page->arena, M_("Nothing can run: %s."), lab->runner.failure.message));
        return false;
    }
    result_rows_render(page, lab, app->variant);
    for (int row = 0; row < lab_row_count(lab); row++)
        page_spot_lines(page, row, row + 1, (Spot){.kind = SPOT_ROW, .value = row});
    exercise_status_render(page, app);
    // From the first key on, the room is the results' own, and the details still say it.
    if (lab->note[0] && !app->has_had_key)
        page_paragraph(page, STYLE_FAINT, 0,
                       arena_format(&page->arena, M_("On the simulator, because %s."), lab->note));
    return true;
}

// Where a lesson is about what is printed, the strip has the end of that. Its height stays the same from run to run.
static void printed_end_render(Page *page, const App *app) {
    enum { LINES = 4 };
    const Subject *subject = &app->opened->subject;
    const Text *printed = &app->lab.results[app->variant].printed;
    if (app->own.program || app->shown != READING_THEORY || subject->picture != PICTURE_DETAILS ||
        (subject->kind != SUBJECT_PROGRAM && !printed->length))
        return;
    int end = page->count + 1 + LINES, lines = printed->length ? typed_line_of(printed->data, printed->length - 1) : 0;
    if (lines)
        page_add(page, STYLE_FAINT, lines > LINES ? M_("%s printed %d lines, which end with:") : M_("%s printed:"),
                 row_name(&page->arena, &app->lab, app->variant), lines);
    page_end(page);
    char *rest = arena_string(&page->arena, text_string(printed));
    for (int line = 0; line < lines; line++) {
        const char *text = strsep(&rest, "\n");
        if (line < lines - LINES)
            continue;
        page_add(page, STYLE_CODE, "  %s", text);
        page_end(page);
    }
    while (page->count < end)
        page_end(page);
}

// The user's program may have more rows than there is room for.
static void draw_strip(App *app, Box box, Page *title, const Page *page) {
    Scroll scroll = {0};
    scroll_reveal(&scroll, box, app->variant);
    pane_draw(box, false, title, page, app->own.program ? &scroll : &app->scrolls[PANE_RESULTS]);
}

// With the launch pane hidden, the results are a strip under the theory, whose title shows what the arrows change.
static void draw(App *app) {
    if (app->picture.fills_screen) {
        picture_screen_draw(app);
        return;
    }
    int launch_lines = 2 + app->opened->subject.parameter_count;
    Layout layout = layout_make(app->columns, app->rows, app->focus, launch_lines, 0);
    Page page = {.width = box_text_width(layout.panes[PANE_RESULTS])},
         title = pane_title(layout.panes[PANE_RESULTS], M_("Results"));
    bool has_rows = results_render(&page, app);
    if (layout.panes[PANE_LAUNCH].height) {
        draw_launch(app, layout.panes[PANE_LAUNCH]);
    } else {
        page_add(&title, STYLE_PLAIN, M_("for") " ");
        field_render(&title, &app->lab, app->field);
        page_add(&title, STYLE_FAINT, "  " M_("Tab shows all") " ");
        if (has_rows && surprise(app) && app->shown != READING_EXERCISE)
            result_verdict_render(&page, surprise(app), 0);
        else if (has_rows)
            printed_end_render(&page, app);
        layout = layout_make(app->columns, app->rows, app->focus, launch_lines, page.count);
    }
    if (layout.panes[PANE_THEORY].height)
        lesson_reading_draw(app, layout.panes[PANE_THEORY]);
    mouse_note(layout.panes[PANE_RESULTS], (Spot){.kind = SPOT_PANE, .value = PANE_RESULTS});
    if (has_rows && layout.panes[PANE_LAUNCH].height)
        picture_pane_draw(app, layout.panes[PANE_RESULTS], &title, &page);
    else
        draw_strip(app, layout.panes[PANE_RESULTS], &title, &page);
    page_free(&page);
}

void lesson_move_in_pane(App *app, Pane pane, Action action) {
    int direction = action == ACTION_UP ? -1 : 1, variant = app->variant + direction;

    if (pane == PANE_THEORY) {
        scroll_act(&app->scrolls[PANE_THEORY], action);
    } else if (pane == PANE_LAUNCH) {
        app->field = field_next(&app->lab.settings, app->field, direction);
    } else if (variant >= 0 && variant < lab_row_count(&app->lab)) {
        app->variant = variant;
        scroll_to(&app->scrolls[PANE_RESULTS], 0);
    }
}

static void step(App *app, int direction, bool by_one) {
    if (field_step(&app->lab, app->variant, app->field, direction, by_one))
        app_rerun(app);
    else if (app->own.program && !app->lab.tuned && app->field <= FIELD_PARAMETERS)
        app_notify(app, false, M_("There is no launch to change yet."));
    else
        app_notify(app, false,
                   direction > 0 ? M_("The arrows take %s no higher. Enter types a value.")
                                 : M_("The arrows take %s no lower. Enter types a value."),
                   field_name(&app->lab.settings, app->field));
}

// An experiment starts from the defaults, so that it shows what its text says. NULL gives just those.
static void start_from_defaults(App *app, const Experiment *experiment) {
    Settings *settings = &app->lab.settings;
    *settings = (Settings){.subject = settings->subject, .target = settings->target};
    Text applied = {0};
    for (int i = 0; experiment && i < experiment->assignment_count; i++) {
        settings_assign(settings, experiment->assignments[i], &(Error){0}); // checked on loading
        text_format(&applied, "%s%s", i ? ", " : "", experiment->assignments[i]);
    }
    if (experiment && experiment->variant >= 0)
        app->variant = experiment->variant;
    if (experiment && experiment->picture >= 0)
        app->picture = (PicturePane){.shown = (Picture)experiment->picture, .fills_screen = app->picture.fills_screen};
    app_notify(app, false,
               applied.length     ? M_("The lesson's defaults, with %s.")
               : app->own.program ? M_("The program's own values.")
                                  : M_("The lesson's defaults."),
               text_string(&applied));
    text_free(&applied);
    app_rerun(app);
}

static void open_neighbour(App *app, int direction) {
    int index = catalog_neighbour(&app->catalog, app->lesson, direction, app->by_path);
    if (index >= 0)
        app_open_lesson(app, index);
    else if (direction > 0 && app->by_path && app->catalog.entries[app->lesson].place.is_core)
        app_notify(app, false, M_("This is the last lesson of the core. l lists the optional ones too."));
    else
        app_notify(app, false,
                   direction > 0 ? M_("This is the last lesson. l lists them all.")
                                 : M_("This is the first lesson. l lists them all."));
}

static void act(App *app, Action action, int key) {
    if (tuning_act(app, action) || picture_pane_act(app, action))
        return;
    bool pages_results = app->picture.fills_screen || app->focus == PANE_RESULTS ||
                         (app->focus == PANE_LAUNCH && app->columns < SIDE_BY_SIDE_COLUMNS);
    if (exercise_act(app, action, false))
        return;
    switch (action) {
    case ACTION_LESS:
    case ACTION_MORE: step(app, action == ACTION_MORE ? 1 : -1, false); break;
    case ACTION_ONE_LESS:
    case ACTION_ONE_MORE: step(app, action == ACTION_ONE_MORE ? 1 : -1, true); break;
    case ACTION_ENTER: app->prompt = (Prompt){.active = true}; break;
    case ACTION_UP:
    case ACTION_DOWN: lesson_move_in_pane(app, app->picture.fills_screen ? PANE_RESULTS : app->focus, action); break;
    case ACTION_NEXT_PANE: app->focus = (app->focus + 1) % PANE_COUNT; break;
    case ACTION_PREVIOUS_PANE: app->focus = (app->focus + PANE_COUNT - 1) % PANE_COUNT; break;
    case ACTION_EXPERIMENT:
        if (key - '1' < app->opened->experiment_count)
            start_from_defaults(app, &app->opened->experiments[key - '1']);
        else
            app_notify(app, false,
                       app->own.program ? M_("To type a value, press Enter first.")
                                        : M_("This lesson has no experiment %c. To type a value, press Enter first."),
                       key);
        break;
    case ACTION_DEFAULTS: start_from_defaults(app, NULL); break;
    case ACTION_RERUN: app_open_lesson(app, app->lesson); break;
    case ACTION_BACK: lab_stop(&app->lab); break;
    case ACTION_ANSWER:
        app->shows_answer = app->seeks_answer = app->opened->question != NULL;
        app_show_reading(app, READING_THEORY);
        app_note_answer_seen(app);
        break;
    case ACTION_CODE: app_show_reading(app, app->shown == READING_CODE ? READING_THEORY : READING_CODE); break;
    case ACTION_NEXT_LESSON: open_neighbour(app, 1); break;
    case ACTION_PREVIOUS_LESSON: open_neighbour(app, -1); break;
    default: scroll_act(&app->scrolls[pages_results ? PANE_RESULTS : PANE_THEORY], action); break;
    }
}

static void type(App *app, int key) {
    if (!prompt_take(&app->prompt, key))
        return;
    Arena arena = {0};
    Error error;
    if (field_type(&app->lab, app->field, prompt_text(&app->prompt, &arena), &error))
        app_rerun(app);
    else
        app_notify(app, true, "%s", error.message);
    arena_free(&arena);
}

static void footer(App *app, Page *page) {
    static const char *const moves[] = {HINT("↑↓ scroll"), HINT("↑↓ value") HINT("s sweep")};
    const Settings *settings = &app->lab.settings;
    const char *axis = app->field >= FIELD_PARAMETERS || app->field % 3 == 0 ? "" : app->field % 3 == 1 ? ".y" : ".z";
    if (app->prompt.active)
        footer_prompt(page, &app->prompt, arena_format(&page->arena, "%s%s =", field_name(settings, app->field), axis),
                      arena_format(&page->arena, M_("now %s · Enter applies, Esc cancels"),
                                   field_value(settings, app->field).text));
    else if (picture_pane_footer(app, page))
        return;
    else if (app->own.program)
        footer_keys(page, arena_format(&page->arena,
                                       HINT("←→ adjust") "%s%s" HINT("Tab pane") HINT("v picture") HINT("e edit")
                                           HINT("r run again") HINT("d defaults") HINT("Space read on") HINT("? help")
                                               HINT("q quit"),
                                       lab_is_running(&app->lab) ? M_("Esc stop") "  |" : HINT("Enter type"),
                                       moves[app->focus]));
    else
        footer_keys(page, arena_format(&page->arena,
                                       HINT("←→ adjust") "%s%s" HINT("Tab pane") "%s" HINT("v picture") HINT("n next")
                                           HINT("l list") HINT("Space read on") HINT("c code") HINT("1-9 try")
                                               HINT("? help") HINT("q quit"),
                                       lab_is_running(&app->lab) ? M_("Esc stop") "  |" : HINT("Enter type"),
                                       moves[app->focus],
                                       !app->opened->exercise           ? ""
                                       : app->shown == READING_EXERCISE ? HINT("e edit") HINT("h hint")
                                                                        : HINT("t exercise")));
}

const View lesson_view = {draw, act, type, footer};
