// Opening a lesson as the learner left it, and keeping what they change.
#include "tui/command/pack.h"
#include "tui/screen/exercise.h"
#include "tui/screen/launch.h"

void app_rerun(App *app) {
    present_hide(app);
    if (!app->lab.settings.has_grid && app->field > FIELD_GRID && app->field < FIELD_PARAMETERS)
        app->field = FIELD_GRID;
    scroll_to(&app->scrolls[PANE_RESULTS], 0);
    lab_run(&app->lab, ALL_VARIANTS, app->variant);
}

void app_show_reading(App *app, Reading reading) {
    scroll_to(&app->scrolls[PANE_THEORY], 0);
    app->shown = reading;
    app->picture.fills_screen = false;
    app->focus = app->columns < SIDE_BY_SIDE_COLUMNS ? PANE_THEORY : app->focus;
    page_free(&app->reading);
}

// Each back end has its own, so they wait until the worker has said which it is.
bool app_restore_settings(App *app) {
    Settings *settings = &app->lab.settings;
    if (!app->restores_settings || !app->lab.has_device)
        return false;
    app->restores_settings = false;

    if (!settings_equal(settings, &app->kept) || !progress_restore_settings(&app->progress, settings))
        return false;
    app->kept = *settings;
    return true;
}

void app_keep_progress(App *app) {
    if (app->lesson >= 0 && app->lab.has_device && !settings_equal(&app->lab.settings, &app->kept)) {
        app->kept = app->lab.settings;
        progress_keep_settings(&app->progress, &app->kept);
    }
    if (app->progress.trouble[0])
        app_notify(app, true, "%s", app->progress.trouble);
    app->progress.trouble[0] = '\0';
}

// With nothing to pass, a lesson is done when it has been read.
void app_note_answer_seen(App *app) {
    const Lesson *lesson = app->opened;
    if (!lesson->exercise)
        progress_raise(&app->progress, lesson->subject.key, (LessonProgress){.done = true});
}

static void go_to_start(App *app, const Subject *subject) {
    app->present = (Presentation){.on = app->present.on};
    app->shown = READING_THEORY;
    app->shows_answer = false;
    app->focus = app->columns < SIDE_BY_SIDE_COLUMNS ? PANE_THEORY : PANE_LAUNCH;
    app->field = 0;
    app->lab.launch = 0;
    app->picture = (PicturePane){.shown = subject->picture};
    app->variant = subject_opening_variant(subject);
    memset(app->scrolls, 0, sizeof app->scrolls);
}

// What the reader has chosen, by name, since the lesson's next version may have it at other positions.
typedef struct {
    Arena arena;
    const char *assignments[MOST_PARAMETERS];
    int assignment_count;
    const char *variant, *parameter; // that are selected; the second is NULL if the field is none
} Choices;

static Choices choices_of(const App *app) {
    const Settings *settings = &app->lab.settings;
    const Subject *subject = settings->subject;
    Choices choices = {0};
    for (int i = 0; i < subject->parameter_count; i++) {
        const Parameter *parameter = &subject->parameters[i];
        if (settings->has_value[i])
            choices.assignments[choices.assignment_count++] = arena_format(
                &choices.arena, "%s=%s", parameter->name, parameter_label(parameter, settings->values[i]).text);
        if (app->field == FIELD_PARAMETERS + i)
            choices.parameter = arena_string(&choices.arena, parameter->name);
    }
    choices.variant = arena_string(
        &choices.arena, app->variant < subject->variant_count ? subject->variants[app->variant].name : OWN_VARIANT);
    return choices;
}

static void restore_choices(App *app, const Choices *choices) {
    Settings *settings = &app->lab.settings;
    const Subject *subject = settings->subject;
    memset(settings->has_value, 0, sizeof settings->has_value);
    for (int i = 0; i < choices->assignment_count; i++)
        settings_assign(settings, choices->assignments[i], &(Error){0});
    const Parameter *selected = choices->parameter ? subject_parameter(subject, choices->parameter) : NULL;
    if (choices->parameter)
        app->field = selected ? FIELD_PARAMETERS + (int)(selected - subject->parameters) : 0;
    if (text_is(choices->variant, OWN_VARIANT))
        app->variant = subject->variant_count;
    for (int i = 0; i < subject->variant_count; i++)
        app->variant = text_is(subject->variants[i].name, choices->variant) ? i : app->variant;
    if (app->variant >= lab_row_count(&app->lab))
        app->variant = lab_row_count(&app->lab) - 1;
    if (!app->opened->exercise && app->shown == READING_EXERCISE)
        app->shown = READING_THEORY;
    if (app->present.last_experiment > app->opened->experiment_count)
        app->present = (Presentation){.on = app->present.on};
}

static void begin_lesson(App *app, const Subject *subject) {
    Settings *settings = &app->lab.settings;
    if (settings->subject != subject) {
        *settings = app->kept = (Settings){.subject = subject, .target = settings->target};
        app->restores_settings = true;
    }
    settings_revise(settings);
    app_restore_settings(app);
    go_to_start(app, subject);
}

// Its files are read again each time, so that an author sees their last edit even where no watch tells of it.
static bool read_and_run(App *app, int index) {
    CatalogEntry *entry = &app->catalog.entries[index];
    bool stays = index == app->lesson;
    Choices choices = stays ? choices_of(app) : (Choices){0};
    Error error;
    app_keep_progress(app);
    bool ok = catalog_read(&app->catalog, entry, &error);
    if (ok) {
        exercise_forget(app);
        app->opened = entry->lesson;
        if (!stays)
            begin_lesson(app, &entry->lesson->subject);
        exercise_open(app, stays ? app->answer.index : exercise_to_resume(app, entry->lesson));
        if (stays)
            restore_choices(app, &choices);
        app->lesson = index;
        page_free(&app->reading);
        present_hide(app);
        lab_run(&app->lab, ALL_VARIANTS, app->variant);
    } else {
        app_notify(app, true, "%s", error_line(&error).text);
    }
    arena_free(&choices.arena);
    return ok;
}

static void ask_for_trust_if_needed(App *app) {
    Arena arena = {0};
    if (subject_needs_trust(app->lab.settings.subject))
        app_ask(app, ACTION_RERUN, arena_format(&arena, TRUST_QUESTION, app->catalog.pack.root));
    arena_free(&arena);
}

void app_open_lesson(App *app, int index) {
    tuning_leave_lesson(app);
    if (!read_and_run(app, index))
        return;
    app->view = &lesson_view;
    app->prompt.active = false;
    lab_remember_lesson(app->catalog.pack.scope, app->catalog.entries[index].id);
    ask_for_trust_if_needed(app);
}

// It asks nothing, since the next key may be on its way already. A value half typed may be for a field that is gone.
void app_reread_lesson(App *app) {
    if (read_and_run(app, app->lesson) && app->view == &lesson_view)
        app->prompt.active = false;
}

void app_trust_pack(App *app) {
    Error error;
    if (!catalog_trust(&app->catalog, &error))
        app_notify(app, true, M_("The pack is trusted for now, but that cannot be remembered: %s"),
                   error_line(&error).text);
    ahead_close(&app->ahead);
    ahead_open(&app->ahead, &app->catalog, &app->lab.options);
    app_open_lesson(app, app->lesson);
}
