// What the keys do in a presentation.
#include "tui/screen/launch.h"
#include "tui/screen/slides.h"
#include "tui/text/spoilers.h"

// The keys that a slide hands on act on the pane that it stands for.
static void follow_slide(App *app) {
    Slide slide = app->present.slide;
    bool reads = app->shown != READING_THEORY;
    app->focus = reads || slide == SLIDE_THEORY ? PANE_THEORY : slide == SLIDE_LAUNCH ? PANE_LAUNCH : PANE_RESULTS;
    app->picture.fills_screen = !reads && slide == SLIDE_PICTURE;
}

static void go_to(App *app, Slide slide) {
    app->present.slide = slide;
    app->present.section = app->present.leaf = 0;
    app->shown = READING_THEORY;
    follow_slide(app);
    if (slide == SLIDE_ANSWER && !app->present.experiment)
        app_note_answer_seen(app);
}

void present_toggle(App *app) {
    app->present.on = !app->present.on;
    app->picture.fills_screen = false;
    app->present.sweeps = false;
    page_free(&app->reading);
    present_hide(app);
}

void present_hide(App *app) {
    app->present.revealed = app->present.theory_revealed = false;
    app->present.experiment = 0;
    if (app->present.slide == SLIDE_ANSWER)
        app->present.slide = SLIDE_RESULTS;
}

bool present_hides(const App *app) {
    return app->present.on && !app->present.revealed;
}

bool present_hides_theory(const App *app) {
    return present_hides(app) && !app->present.theory_revealed && spoilers_are_in(app->opened->theory);
}

static bool has_slide(const App *app, Slide slide) {
    if (slide == SLIDE_ANSWER)
        return app->present.revealed && (app->present.experiment || app->opened->question);
    return slide != SLIDE_TRY || app->opened->experiment_count;
}

static bool is_text(Slide slide) {
    return slide == SLIDE_THEORY || slide >= SLIDE_ANSWER;
}

static bool is_curtain(const App *app) {
    return present_hides(app) && (app->present.slide == SLIDE_RESULTS || app->present.slide == SLIDE_PICTURE);
}

// The slide shows the selected value in large digits, so that is one that the experiment has changed.
static void select_changed_field(App *app) {
    const Settings *settings = &app->lab.settings,
                   defaults = {.subject = settings->subject, .target = settings->target};
    for (int field = FIELD_PARAMETERS + settings->subject->parameter_count - 1; field >= 0; field--)
        if ((field >= FIELD_PARAMETERS || field % 3 == 0) &&
            !text_is(field_value(settings, field).text, field_value(&defaults, field).text))
            app->field = field;
}

static void try_experiment(App *app, int key) {
    app->view->act(app, ACTION_EXPERIMENT, key);
    if (key - '0' > app->opened->experiment_count)
        return;
    app->present.experiment = app->present.last_experiment = key - '0';
    app->notice[0] = '\0';
    select_changed_field(app);
    go_to(app, SLIDE_LAUNCH);
}

// With this one key a clicker goes through the whole lesson, experiments included.
static void turn(App *app, int direction) {
    Presentation *present = &app->present;
    if (direction > 0 && is_curtain(app)) {
        present->revealed = true;
        return;
    }
    if (is_text(present->slide) && slide_turn_leaf(app, direction))
        return;
    int next = (int)present->slide + direction;
    while (next >= SLIDE_THEORY && next <= SLIDE_TRY && !has_slide(app, (Slide)next))
        next += direction;
    if (next > SLIDE_TRY && present->last_experiment < app->opened->experiment_count) {
        try_experiment(app, '1' + present->last_experiment);
    } else if (next > SLIDE_TRY) {
        app_notify(app, false, M_("This is the lesson's last slide. n opens the next lesson."));
    } else if (next >= SLIDE_THEORY) {
        go_to(app, (Slide)next);
        while (direction < 0 && is_text(present->slide) && slide_turn_leaf(app, 1))
            continue;
    }
}

// The theory is found again where it was left.
static void change_pane(App *app, int direction) {
    int count = SLIDE_PICTURE + 1, from = (int)app->present.slide;
    if (from >= count) {
        from = direction < 0 ? count : -1;
        app->present.section = app->present.leaf = 0;
    }
    app->present.slide = (Slide)((from + direction + count) % count);
    app->shown = READING_THEORY;
}

static void answer(App *app) {
    if (app->shown == READING_THEORY && app->present.slide == SLIDE_THEORY && present_hides_theory(app)) {
        app->present.theory_revealed = true;
        return;
    }
    bool stays = app->shown != READING_THEORY || is_curtain(app);
    if (!app->present.revealed && !stays)
        go_to(app, SLIDE_RESULTS);
    if (has_slide(app, SLIDE_ANSWER))
        go_to(app, SLIDE_ANSWER);
    app->present.revealed = true;
}

// Some clickers send arrows, and a slide of text has no other use for them.
static int turn_of(const App *app, Action action) {
    bool text = is_text(app->present.slide);
    if (action == ACTION_PAGE_DOWN || (text && (action == ACTION_MORE || action == ACTION_DOWN)))
        return 1;
    return action == ACTION_PAGE_UP || (text && (action == ACTION_LESS || action == ACTION_UP)) ? -1 : 0;
}

// Nothing is changed out of sight: a key first brings up the slide that shows what it does.
static void hand_on(App *app, Action action, int key) {
    bool steers = action >= ACTION_NEXT_PICTURE && action <= ACTION_SEEK,
         sets = action <= ACTION_ENTER || action == ACTION_DEFAULTS || action == ACTION_UNDO || action == ACTION_REDO;
    if (steers && !app->picture.fills_screen) {
        go_to(app, SLIDE_PICTURE);
    } else if (action == ACTION_FILL_SCREEN) {
        go_to(app, SLIDE_RESULTS);
    } else if (present_hides(app) && (action == ACTION_PIN || action == ACTION_FAILED_CASE)) {
        app_notify(app, false, M_("The results are hidden. a reveals them."));
    } else {
        if (sets && is_text(app->present.slide) && app->shown == READING_THEORY)
            go_to(app, SLIDE_LAUNCH);
        if (action == ACTION_SWEEP || action == ACTION_HISTORY) {
            go_to(app, SLIDE_RESULTS);
            app->present.sweeps = action == ACTION_SWEEP;
            app->present.revealed &= !app->present.sweeps;
        }
        app->view->act(app, action, key);
    }
}

static void act_in_lesson(App *app, Action action, int key) {
    bool reads = app->shown != READING_THEORY;
    if (!reads && turn_of(app, action))
        turn(app, turn_of(app, action));
    else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE)
        change_pane(app, action == ACTION_NEXT_PANE ? 1 : -1);
    else if (action == ACTION_ANSWER)
        answer(app);
    else if (action == ACTION_EXPERIMENT)
        try_experiment(app, key);
    else if (reads && action == ACTION_BACK)
        app->shown = READING_THEORY;
    else if (!reads && (action == ACTION_TOP || action == ACTION_BOTTOM) && !app->picture.fills_screen)
        go_to(app, action == ACTION_TOP ? SLIDE_THEORY : SLIDE_LAUNCH);
    else
        hand_on(app, action, key);
}

// The views of tuning are all results.
static bool is_tuning(const App *app) {
    return app->view != &lesson_view && app->view != &list_view && app->view != &help_view;
}

static bool covers_view(const App *app) {
    return present_hides(app) && is_tuning(app);
}

// A clicker reveals a sweep, applies its best, or leaves it. To leave, a sweep that runs must first be stopped.
static void act_in_tuning(App *app, Action action, int key) {
    if (action == ACTION_PAGE_UP || (action == ACTION_BACK && present_hides(app)))
        for (int i = 0; i < 2 && is_tuning(app); i++)
            app->view->act(app, ACTION_BACK, ESCAPE);
    else if (present_hides(app))
        app->present.revealed = action == ACTION_ANSWER || action == ACTION_PAGE_DOWN;
    else
        app->view->act(app, key == PAGE_DOWN ? ACTION_ENTER : action, key == PAGE_DOWN ? '\n' : key);
}

void present_act(App *app, Action action, int key) {
    if (app->view == &lesson_view) {
        follow_slide(app);
        act_in_lesson(app, action, key);
        follow_slide(app);
    } else if (is_tuning(app)) {
        act_in_tuning(app, action, key);
    } else {
        app->view->act(app, action, key);
    }
}

bool present_footer(App *app, Page *page) {
    const char *own = HINT("Space next") HINT("b back") HINT("Tab pane") HINT("c code") HINT("1-9 try")
        HINT("n/p lesson") HINT("l list");
    if (app->prompt.active || (app->view != &lesson_view && !covers_view(app)))
        return false;
    if (covers_view(app))
        own = HINT("Space reveal") HINT("Esc back");
    else if (app->shown != READING_THEORY)
        own = present_hides(app) ? HINT("↑↓ scroll") HINT("a reveal") HINT("Esc back")
                                 : HINT("↑↓ scroll") HINT("←→ adjust") HINT("Esc back");
    else if (app->present.slide == SLIDE_THEORY && present_hides_theory(app))
        own = arena_format(&page->arena, HINT("a reveal") "%s", own);
    else if (is_curtain(app))
        own = HINT("Space reveal") HINT("b back") HINT("←→ adjust") HINT("Tab pane") HINT("c code");
    else if (app->present.slide == SLIDE_PICTURE)
        own = arena_format(&page->arena, HINT("Space next") HINT("v picture") "%s" HINT("↑↓ result") HINT("←→ adjust"),
                           picture_pane_keys(app));
    else if (app->present.slide == SLIDE_RESULTS)
        own = HINT("Space next") HINT("b back") HINT("←→ adjust") HINT("↑↓ result") HINT("s sweep") HINT("Tab pane")
            HINT("c code");
    else if (app->present.slide == SLIDE_LAUNCH)
        own = HINT("Space next") HINT("b back") HINT("←→ adjust") HINT("↑↓ value") HINT("Enter type") HINT("s sweep")
            HINT("Tab pane") HINT("c code");
    footer_keys(page, arena_format(&page->arena, "%s" HINT("? help") HINT("P leave") HINT("q quit"), own));
    return true;
}
