#include "tui/screen/own_program.h"

#include "base/file.h"
#include "learner/workspace.h"
#include "tui/screen/app.h"
#include "tui/screen/launch.h"
#include "tui/text/pages.h"

#include <stdlib.h>

static OwnProgram *load(const OwnTarget *target, Error *error) {
    OwnProgram *program = must(malloc(sizeof *program));
    if (own_program_load(target, program, error))
        return program;
    own_program_free(program);
    free(program);
    return NULL;
}

static void unload(OwnProgram *program) {
    if (program)
        own_program_free(program);
    free(program);
}

bool own_session_load(OwnSession *own, const OwnTarget *target, Error *error) {
    own->lesson = (Lesson){.summary = "", .theory = ""};
    return (own->program = load(target, error));
}

void own_session_free(OwnSession *own) {
    unload(own->program);
    own->program = NULL;
}

static void watch_files(App *app) {
    const OwnProgram *program = app->own.program;
    Error error;
    watch_clear(&app->lesson_files);
    bool ok = !program->target.input || watch_add(&app->lesson_files, program->target.input, &error);
    for (int i = 0; ok && i < program->file_count; i++)
        ok = watch_add(&app->lesson_files, program->files[i].path, &error);
    if (!ok)
        app_notify(app, true, M_("%s. After saving the program, press r."), error_line(&error).text);
    app->own.lesson.subject = program->subject;
}

void own_program_open(App *app) {
    app->opened = &app->own.lesson;
    app->view = &lesson_view;
    app->focus = app->columns < SIDE_BY_SIDE_COLUMNS ? PANE_THEORY : PANE_LAUNCH;
    app->present.on = false;
    watch_files(app);
    lab_run(&app->lab, ALL_VARIANTS, 0);
}

// A file that is gone may be in the middle of being saved, so only `r` says so.
static bool read_again(App *app, bool is_asked) {
    OwnSession *own = &app->own;
    Error error;
    OwnProgram *old = own->program, *fresh = load(&old->target, &error);
    if (!fresh && is_asked)
        app_notify(app, true, "%s", error_line(&error).text);
    if (!fresh || (!is_asked && fresh->stamp == old->stamp)) {
        unload(fresh);
        return false;
    }
    tuning_forget(app);
    lab_take_program(&app->lab, &fresh->subject);
    own->program = fresh;
    unload(old);
    watch_files(app);
    app->prompt.active = false;
    app->field = app->field < FIELD_PARAMETERS + fresh->subject.parameter_count ? app->field : FIELD_BLOCK;
    app_rerun(app);
    return true;
}

static void offer_subject(App *app) {
    OwnSession *own = &app->own;
    const char *name = file_name(own->program->files->name);
    Arena arena = {0};
    own->has_offered = true;
    snprintf(own->folder, sizeof own->folder, "%.*s-lab", (int)(strrchr(name, '.') - name), name);
    app_ask(app, ACTION_EDIT,
            file_exists(own->folder)
                ? arena_format(&arena, M_("%s has no main. Open the subject in %s?"), name, own->folder)
                : arena_format(&arena,
                               M_("%s has no main. Write a subject that launches its kernels, in the new folder %s?"),
                               name, own->folder));
    arena_free(&arena);
}

void own_program_write_subject(App *app) {
    OwnSession *own = &app->own;
    Arena arena = {0};
    Error error;
    const char *id =
        file_exists(own->folder) ? "" : pack_create_subject(&arena, own->folder, own->program->files->path, &error);
    if (id)
        app->quits = own->opens_folder = true;
    else
        app_notify(app, true, "%s", error_line(&error).text);
    arena_free(&arena);
}

// The launch pane is that of the selected kernel, and stays so while the whole program is selected.
bool own_program_advance(App *app) {
    OwnSession *own = &app->own;
    Lab *lab = &app->lab;
    if (!own->program)
        return false;
    bool news = watch_changed(&app->lesson_files) && read_again(app, false);
    if (app->variant != own->row && app->variant)
        lab_tune(lab, app->variant);
    else if (lab->tuned != own->tuned && (app->variant || !own->tuned))
        app->variant = lab->tuned;
    app->variant = app->variant < lab_row_count(lab) ? app->variant : lab->tuned;
    if (lab->tuned != own->tuned) {
        tuning_forget(app);
        memset(app->picture.viewpoints, 0, sizeof app->picture.viewpoints);
        app->field = lab->settings.has_grid || app->field <= FIELD_GRID || app->field >= FIELD_PARAMETERS ? app->field
                                                                                                          : FIELD_GRID;
    }
    bool fails_to_compile = lab->results->id == MESSAGE_COMPILE_ERROR;
    own->seeks_kernel |= app->variant != own->row || (fails_to_compile && !own->fails_to_compile);
    own->fails_to_compile = fails_to_compile;
    news |= app->variant != own->row;
    own->row = app->variant;
    own->tuned = lab->tuned;
    if (lab->results->id == MESSAGE_NO_MAIN && own->program->target.sources.file_count == 1 && !own->has_offered) {
        offer_subject(app);
        news = true;
    }
    return news;
}

static void edit(App *app) {
    Error error;
    terminal_lend();
    bool ok = editor_run(own_source_of(&app->lab, app->variant)->path, &error);
    terminal_take_back();
    read_again(app, false);
    if (!ok)
        app_notify(app, true, "%s", error_line(&error).text);
}

static void capture_all(App *app) {
    app->lab.keeps_all = true;
    read_again(app, true);
}

bool own_program_act(App *app, Action action) {
    if (!app->own.program)
        return false;
    // Other views have their own uses for some of those keys.
    bool is_for_lessons = action_is_for_lessons(action) && (app->view == &lesson_view || action == ACTION_LIST ||
                                                            action == ACTION_SEARCH || action == ACTION_PRESENT);
    if (is_for_lessons)
        app_notify(app, false, M_("That key is for lessons. For those, start cudalab with no file."));
    if (is_for_lessons || app->view != &lesson_view)
        return is_for_lessons;
    if (action == ACTION_SWEEP && !app->lab.tuned)
        app_notify(app, false, M_("There is no launch to sweep yet."));
    else if (action == ACTION_EDIT)
        edit(app);
    else if (action == ACTION_RERUN)
        read_again(app, true);
    else if (action == ACTION_CAPTURE_ALL)
        capture_all(app);
    else if (action == ACTION_SWEEP)
        return (app->variant = app->own.row = app->lab.tuned), false;
    else
        return false;
    return true;
}
