#include "tui/screen/app.h"
#include "tui/text/pages.h"

#include <stdlib.h>

History *tuning_history(App *app) {
    Tuning *tuning = &app->tuning;
    if (!tuning->histories)
        tuning->histories = must(calloc((size_t)app->catalog.count + 1, sizeof *tuning->histories));
    return &tuning->histories[app->own.program ? 0 : app->lesson][app->lab.settings.target];
}

static void note_history(App *app) {
    if ((app->lesson >= 0 || app->lab.tuned) && app->lab.has_device)
        history_note(tuning_history(app), &app->lab);
}

void tuning_apply(App *app, Settings settings, const char *format) {
    Arena arena = {0};
    app_notify(app, false, format, settings_words(&arena, &settings));
    arena_free(&arena);
    app->lab.settings = settings;
    app->view = &lesson_view;
    app_rerun(app);
}

static void step_in_history(App *app, int direction) {
    History *history = tuning_history(app);
    if (history_step(history, direction))
        tuning_apply(app, history_settings(history, history_present(history), app->lab.settings.subject),
                     direction > 0 ? M_("Forward to %s.") : M_("Back to %s."));
    else
        app_notify(app, false, direction > 0 ? M_("There is nothing to redo.") : M_("There is nothing to undo."));
}

static void pin(App *app) {
    Lab *lab = &app->lab;
    const Result *result = &lab->results[app->variant];
    bool has_time = result->state == RESULT_DONE && result->verdict == VERDICT_CORRECT && result->time > 0;
    if (lab_is_pinned(lab, app->variant) || (lab->pin.params && result->state == RESULT_DONE && !has_time)) {
        lab_pin(lab, -1);
        app_notify(app, false, M_("The baseline is unpinned."));
    } else if (has_time) {
        lab_pin(lab, app->variant);
        app->tuning.pinned_lesson = app->lesson;
        app_notify(app, false, M_("Pinned %s as the baseline. Change a value, and see what it does."),
                   lab->pin.variant.text);
    } else {
        app_notify(app, false,
                   result->state != RESULT_DONE ? M_("A baseline must be correct and have a time, and %s is not done.")
                   : result->verdict == VERDICT_CORRECT
                       ? M_("A baseline must be correct and have a time, and %s has none.")
                       : M_("A baseline must be correct and have a time, and %s is not correct."),
                   lab_variant(lab, app->variant)->name);
    }
}

// The block and most values go along. Sizes, and with them the grid, are each back end's own: a GPU's would keep the
// simulator busy for minutes.
static Settings settings_after_switch(App *app, const Settings *before) {
    const Subject *subject = before->subject;
    const History *history = tuning_history(app);
    Settings own = {.subject = subject, .target = app->lab.settings.target}, settings = *before;
    if (history_present(history) >= 0)
        own = history_settings(history, history_present(history), subject);
    else if (!subject->own)
        progress_restore_settings(&app->progress, &own);
    settings.target = own.target;
    for (int i = 0; i < subject->parameter_count; i++) {
        if (subject->parameters[i].defaults[ON_GPU] == subject->parameters[i].defaults[ON_SIM])
            continue;
        settings.has_value[i] = own.has_value[i];
        settings.values[i] = own.values[i];
        settings.has_grid = own.has_grid;
        settings.grid = own.grid;
    }
    return settings;
}

// A grader stays on the back end that it was opened on.
static void grade_anew(App *app) {
    OwnAnswer *answer = &app->answer;
    if (answer->has_grader)
        grader_close(&answer->grader);
    answer->grader = (Grader){0};
    answer->has_grader = false;
    answer->needs_grading = app->lab.own.text != NULL;
}

static bool advance_switch(App *app) {
    Settings before = app->lab.settings;
    Error error;
    Switching outcome = lab_finish_switch(&app->lab, &error);
    app->tuning.switching = outcome == SWITCH_PENDING;
    if (outcome == SWITCH_FAILED)
        app_notify(app, true,
                   before.target == ON_GPU ? M_("Staying on the GPU: %s") : M_("Staying on the simulator: %s"),
                   error.message);
    if (outcome != SWITCH_DONE)
        return outcome == SWITCH_FAILED;
    const View *view = app->view;
    tuning_drop_sweep(app);
    grade_anew(app);
    tuning_apply(app, settings_after_switch(app, &before),
                 before.target == ON_GPU ? M_("Now on the simulator, at %s.") : M_("Now on the GPU, at %s."));
    app->view = view;
    return true;
}

static void switch_device(App *app) {
    app_notify(app, false,
               app->lab.settings.target == ON_GPU ? M_("Starting the simulator…") : M_("Looking for a GPU…"));
    app->tuning.switching = true;
    lab_begin_switch(&app->lab);
    advance_switch(app);
}

static bool device_is_ready(const App *app) {
    return app->lab.has_device && !app->tuning.switching;
}

// An error or a question that came meanwhile is left to be read.
static bool start_waiting_sweep(App *app) {
    if (!app->tuning.sweep_waits || !device_is_ready(app))
        return false;
    app->tuning.sweep_waits = false;
    if (app->notice_is_error || app->asked != ACTION_NONE || app->view != &lesson_view)
        return false;
    app->notice[0] = '\0';
    tuning_show_sweep(app);
    return true;
}

bool tuning_act(App *app, Action action) {
    note_history(app); // keys may come faster than tuning_advance is called
    if (action < ACTION_SWEEP || action > ACTION_DEVICE)
        return false;
    app->tuning.sweep_waits = action == ACTION_SWEEP && !device_is_ready(app);
    if (app->tuning.sweep_waits)
        app_notify(app, false, M_("The sweep starts when the device is ready. Any other key cancels it."));
    else if (!device_is_ready(app))
        app_notify(app, false, M_("One moment: the device is not ready yet."));
    else if (action == ACTION_SWEEP)
        tuning_show_sweep(app);
    else if (action == ACTION_PIN)
        pin(app);
    else if (action == ACTION_HISTORY)
        tuning_show_history(app);
    else if (action == ACTION_DEVICE)
        switch_device(app);
    else
        step_in_history(app, action == ACTION_REDO ? 1 : -1);
    return true;
}

bool tuning_advance(App *app) {
    bool news = app->tuning.switching && advance_switch(app);
    if (app->lab.pin.params && app->tuning.pinned_lesson != app->lesson) {
        lab_pin(&app->lab, -1);
        news = true;
    }
    app->lab.works_in_pauses = app->answer.grader.state != GRADE_RUNNING;
    note_history(app);
    news |= start_waiting_sweep(app);
    return tuning_advance_sweep(app) || news;
}

void tuning_leave_lesson(App *app) {
    note_history(app);
    tuning_drop_sweep(app);
}

void tuning_forget(App *app) {
    tuning_drop_sweep(app);
    for (int i = 0; app->tuning.histories && i < app->catalog.count + (app->own.program != NULL); i++) {
        history_free(&app->tuning.histories[i][ON_GPU]);
        history_free(&app->tuning.histories[i][ON_SIM]);
    }
    free(app->tuning.histories);
    app->tuning.histories = NULL;
}
