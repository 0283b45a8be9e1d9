#include "tui/screen/exercise.h"

#include "base/file.h"
#include "learner/workspace.h"
#include "tui/text/exercise.h"
#include "tui/text/markdown.h"

static LessonProgress standing_of(const App *app) {
    return progress_of(&app->progress, app->lab.exercise->key);
}

static bool shows_solution(const App *app) {
    return standing_of(app).done || standing_of(app).solution_seen;
}

static void show_standing(App *app) {
    app->lab.all_exercises = app->opened->exercises;
    app->lab.open_exercises = progress_open_exercises(&app->progress, app->opened);
}

static void raise_standing(App *app, LessonProgress standing) {
    progress_raise(&app->progress, app->lab.exercise->key, standing);
    show_standing(app);
}

static void forget_grade(App *app) {
    if (app->answer.has_grader)
        grader_stop(&app->answer.grader);
    app->answer.needs_grading = false;
}

void exercise_forget(App *app) {
    forget_grade(app);
    app->lab.own = (SourceFile){0};
    app->answer.unreadable = false;
    arena_free(&app->answer.arena);
}

void exercise_close(App *app) {
    watch_close(&app->answer.watch);
    exercise_forget(app);
    if (app->answer.has_grader)
        grader_close(&app->answer.grader);
}

// True if it has changed. A file that is gone may be in the middle of being saved, and its last text stands.
static bool read_answer(App *app) {
    Arena arena = {0};
    SourceFile source;
    Error error;
    const char *path = workspace_path(&arena, app->lab.exercise);
    bool exists = file_exists(path), read = exists && workspace_read(&arena, path, &source, &error);
    bool changed = read && !(app->lab.own.text && text_is(app->lab.own.text, source.text));
    if (exists && !read && !app->answer.unreadable)
        app_notify(app, true, "%s", error_line(&error).text);
    app->answer.unreadable = exists && !read;
    if (!changed) {
        arena_free(&arena);
        return false;
    }
    exercise_forget(app);
    app->answer.arena = arena;
    app->lab.own = source;
    return app->answer.needs_grading = true;
}

// Of those not passed, the last that has an answer, or else the first. A lesson that is done opens at its main one.
int exercise_to_resume(const App *app, const Lesson *lesson) {
    Arena arena = {0};
    int chosen = -1;
    for (int i = 0; i < lesson->exercise_count; i++)
        if (!progress_of(&app->progress, lesson->exercises[i].key).done &&
            (chosen < 0 || file_exists(workspace_path(&arena, &lesson->exercises[i]))))
            chosen = i;
    arena_free(&arena);
    return !lesson->exercise                                       ? 0
           : progress_of(&app->progress, lesson->subject.key).done ? (int)(lesson->exercise - lesson->exercises)
                                                                   : chosen;
}

void exercise_open(App *app, int index) {
    app->answer.index = index < app->opened->exercise_count ? index : 0;
    app->lab.exercise = app->opened->exercise ? &app->opened->exercises[app->answer.index] : NULL;
    show_standing(app);
    watch_clear(&app->answer.watch);
    if (!app->opened->exercise)
        return;
    Arena arena = {0};
    Error error;
    if (!watch_add(&app->answer.watch, workspace_path(&arena, app->lab.exercise), &error))
        app_notify(app, true, M_("%s. After saving it in another window, press r."), error_line(&error).text);
    arena_free(&arena);
    read_answer(app);
}

static bool take_answer(App *app) {
    if (!read_answer(app))
        return false;
    app->variant = app->opened->subject.variant_count;
    scroll_to(&app->scrolls[PANE_RESULTS], 0);
    present_hide(app);
    lab_run_own(&app->lab);
    return true;
}

// Grading waits for the rows, so that it cannot disturb their times.
static void start_grading(App *app) {
    OwnAnswer *answer = &app->answer;
    if (!answer->has_grader) {
        LabOptions options = app->lab.options;
        options.worker.backend = app->lab.settings.target == ON_GPU ? BACKEND_GPU : BACKEND_SIM;
        grader_open(&answer->grader, &options);
    }
    answer->has_grader = true;
    answer->needs_grading = false;
    grader_start(&answer->grader, app->opened, app->lab.exercise, app->lab.own.name, app->lab.own.text);
}

static bool has_its_link_back(const App *app) {
    const Grader *grader = &app->answer.grader;
    return grader->state == GRADE_IMPOSSIBLE && grader->lab.runner.cut_off &&
           app->lab.options.worker.link->state == LINK_UP;
}

bool exercise_advance(App *app) {
    Grader *grader = &app->answer.grader;
    bool was_grading = grader->state == GRADE_RUNNING, was_unreadable = app->answer.unreadable,
         saved = watch_changed(&app->answer.watch);
    if (app->answer.has_grader)
        grader_advance(grader);
    if (app->lesson < 0 || !app->opened->exercise)
        return false;
    if (was_grading && grader->state == GRADE_PASSED && !standing_of(app).done) {
        raise_standing(app, (LessonProgress){.done = true});
        if (!present_hides(app))
            app_notify(app, false,
                       app->lab.exercise->measures ? M_("Passed.")
                       : app->answer.index + 1 < app->opened->exercise_count
                           ? M_("Passed. S shows a solution to compare with, and E goes to the next exercise.")
                           : M_("Passed. S shows a solution to compare with, and n opens the next lesson."));
    }
    bool changed = saved && take_answer(app);
    app->answer.needs_grading |= has_its_link_back(app);
    bool starts = app->answer.needs_grading && app->lab.has_device && !lab_is_running(&app->lab);
    if (starts)
        start_grading(app);
    return was_grading || changed || starts || was_unreadable != app->answer.unreadable;
}

static void edit(App *app) {
    Error error;
    terminal_lend();
    bool ok = workspace_edit(app->lab.exercise, &error);
    terminal_take_back();
    take_answer(app);
    if (!ok)
        app_notify(app, true, "%s", error_line(&error).text);
    app_show_reading(app, READING_EXERCISE);
}

// A grade that comes later goes above the task, and must not push a hint or the solution out of sight.
static void show_end(App *app) {
    app_show_reading(app, READING_EXERCISE);
    scroll_act(&app->scrolls[PANE_THEORY], ACTION_BOTTOM);
}

static void give_hint(App *app) {
    progress_load(&app->progress);
    int taken = standing_of(app).hints;
    if (taken < app->lab.exercise->hint_count)
        raise_standing(app, (LessonProgress){.hints = taken + 1});
    else
        app_notify(app, false,
                   app->lab.exercise->measures ? M_("There are no more hints.")
                                               : M_("There are no more hints. S shows the solution."));
    show_end(app);
}

static void reset(App *app) {
    Arena arena = {0};
    Error error;
    const char *backup = NULL;
    if (workspace_reset(&arena, app->lab.exercise, &backup, &error)) {
        progress_reset(&app->progress, app->lab.exercise->key);
        show_standing(app);
        app_notify(app, false, backup ? M_("The starter is back. Your file is kept as %s") : M_("The starter is back."),
                   backup);
        take_answer(app);
    } else {
        app_notify(app, true, M_("Nothing was reset: %s"), error_line(&error).text);
    }
    arena_free(&arena);
}

static void load_failed_case(App *app) {
    const Grader *grader = &app->answer.grader;
    if (grader->state != GRADE_FAILED) {
        app_notify(app, false, M_("No case has failed."));
        return;
    }
    app->lab.settings = grader_case(grader, grader->failed_case, app->lab.settings.target);
    app->variant = app->opened->subject.variant_count;
    app->focus = PANE_LAUNCH;
    app_notify(app, false, M_("This is case %d. d goes back to the defaults."), grader->failed_case + 1);
    app_rerun(app);
}

static void open_next(App *app) {
    if (app->opened->exercise_count > 1) {
        tuning_leave_lesson(app);
        lab_stop(&app->lab);
        exercise_forget(app);
        result_clear(&app->lab.results[app->opened->subject.variant_count]);
        exercise_open(app, app->answer.index + 1);
        if (app->variant >= lab_row_count(&app->lab))
            app->variant = subject_opening_variant(&app->opened->subject);
        app_rerun(app);
    } else {
        app_notify(app, false, M_("This lesson has only this exercise."));
    }
    app_show_reading(app, READING_EXERCISE);
}

bool exercise_act(App *app, Action action, bool confirmed) {
    if (action < ACTION_TASK || action > ACTION_RESET)
        return false;
    if (!app->opened->exercise) {
        app_notify(app, false, M_("This lesson has no exercise."));
    } else if (action == ACTION_TASK) {
        app_show_reading(app, app->shown == READING_EXERCISE ? READING_THEORY : READING_EXERCISE);
    } else if (action == ACTION_NEXT_EXERCISE) {
        open_next(app);
    } else if (action == ACTION_EDIT) {
        edit(app);
    } else if (action == ACTION_HINT) {
        give_hint(app);
    } else if (action == ACTION_FAILED_CASE) {
        load_failed_case(app);
    } else if (action == ACTION_SOLUTION && app->lab.exercise->measures) {
        app_notify(app, false, SOLUTION_IS_WITHHELD);
    } else if (action == ACTION_SOLUTION && !shows_solution(app) && !confirmed) {
        app_ask(app, action, M_("Show the solution, though you have not passed yet?"));
    } else if (action == ACTION_SOLUTION) {
        raise_standing(app, (LessonProgress){.solution_seen = true});
        show_end(app);
    } else if (!confirmed) {
        app_ask(app, action, M_("Start this exercise again, with no hints taken? Your file is kept as a backup."));
    } else {
        reset(app);
    }
    return true;
}

void exercise_status_render(Page *page, const App *app) {
    const Grader *grader = &app->answer.grader;
    if (!app->lab.own.text)
        return;
    page_add(page, STYLE_FAINT, "  " M_("grade:") " ");
    if (grader->state == GRADE_NONE)
        page_add(page, STYLE_FAINT, M_("waiting"));
    else
        grade_summary_render(page, grader);
    if (grader->state == GRADE_FAILED && app->shown != READING_EXERCISE)
        page_add(page, STYLE_ACCENT, " " M_("t says why"));
    page_end(page);
}

void exercise_render(Page *page, const App *app) {
    const Exercise *exercise = app->lab.exercise;
    const Grader *grader = &app->answer.grader;
    LessonProgress standing = standing_of(app);
    bool graded = grader->state != GRADE_NONE && !present_hides(app);
    if (graded)
        grade_render(page, grader);
    if (graded && grader->state == GRADE_FAILED && !text_is(grader->reason, "compile"))
        page_paragraph(page, STYLE_ACCENT, 2, M_("f loads this case into the launch pane."));
    markdown_render(page, exercise->task);
    page_gap(page);
    page_paragraph(page, STYLE_ACCENT, 0,
                   M_("e edits your copy, h gives a hint, x starts again, and t goes back to the theory."));
    if (app->opened->exercise_count > 1)
        page_paragraph(page, STYLE_ACCENT, 0, M_("E goes to this lesson's next exercise."));
    if (app->lab.own.text) {
        page_paragraph(page, STYLE_FAINT, 0, M_("Saving it from any editor grades it again:"));
        page_paragraph(page, STYLE_FAINT, 0, app->lab.own.path);
    }
    hints_render(page, exercise, 0, standing.hints);
    if (shows_solution(app))
        solution_render(page, exercise);
}
