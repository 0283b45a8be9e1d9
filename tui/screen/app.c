// The one loop that owns input: it draws, sleeps until a key or the worker wakes it, and hands keys to the view.
#include "tui/screen/app.h"

#include "base/file.h"
#include "tui/command/pack.h"
#include "tui/command/say.h"
#include "tui/screen/command.h"
#include "tui/screen/exercise.h"
#include "tui/screen/launch.h"
#include "tui/screen/numba.h"
#include "tui/screen/reload.h"
#include "tui/screen/remote.h"
#include "tui/screen/slides.h"
#include "tui/text/pages.h"

void app_notify(App *app, bool is_error, const char *format, ...) {
    Arena arena = {0};
    Text text = {0};
    TEXT_FORMAT_REST(&text, format);
    snprintf(app->notice, sizeof app->notice, "%s", message_shown(&arena, text_string(&text)));
    text_free(&text);
    arena_free(&arena);
    app->notice_is_error = is_error;
    app->asked = ACTION_NONE;
}

void app_ask(App *app, Action action, const char *question) {
    app_notify(app, false, "%s " M_("y or n"), question);
    app->asked = action;
}

void app_show_list(App *app, bool searching) {
    app->chosen = app->view == &list_view || app->lesson < 0 ? app->chosen : app->lesson;
    progress_load(&app->progress);
    app->view = &list_view;
    app->search = (Prompt){0};
    app->prompt = (Prompt){.active = searching};
}

static void draw_title(App *app) {
    Page left = {0}, right = {.width = app->columns / 2};
    int done = 0, all = 0;
    for (int i = 0; i < app->catalog.count; i++) {
        bool counts = !app->by_path || app->catalog.entries[i].place.is_core;
        done += counts && progress_of(&app->progress, app->catalog.entries[i].key).done;
        all += counts;
    }
    device_render(&right, &app->lab);
    if (!app->present.on && !app->own.program &&
        (app->columns >= SIDE_BY_SIDE_COLUMNS || app->view == &list_view || app->view == &help_view))
        page_add(&right, STYLE_PLAIN, app->by_path ? "  " M_("core: %d of %d done") : "  " M_("%d of %d done"), done,
                 all);
    int right_width = page_column(&right) < right.width ? page_column(&right) : right.width;
    page_end(&right);
    left.width = app->columns - right_width - 2;
    page_add(&left, STYLE_HEADING, " cudalab");
    if (app->own.program) {
        page_add(&left, STYLE_STRONG, "  %s", app->own.program->subject.title);
    } else if (app->view != &list_view && app->view != &help_view) {
        const CatalogEntry *entry = &app->catalog.entries[app->lesson];
        page_add(&left, STYLE_PLAIN, "  %.*s · ", lesson_short_id_length(entry->id), entry->id);
        page_add(&left, STYLE_BAD, "%s", entry->error ? "✗ " M_("broken, r says why") " · " : "");
        page_add(&left, STYLE_STRONG, "%s", entry->lesson->subject.title);
        page_add(&left, STYLE_GOOD, "%s", progress_of(&app->progress, entry->key).done && !app->present.on ? " ✓" : "");
    }
    page_end(&left);
    terminal_draw(&left, 0, (Box){0, 0, 1, left.width});
    terminal_draw(&right, 0, (Box){0, app->columns - right_width - 1, 1, right_width});
    page_free(&left);
    page_free(&right);
}

// A long notice takes as many lines as it needs, over the panes.
static void draw_footer(App *app) {
    Page page = {.width = app->columns};
    if (app->notice[0]) {
        page_paragraph(&page, app->notice_is_error ? STYLE_BAD : STYLE_WARNING, 1, app->notice);
    } else {
        if (!remote_footer(app, &page) && (!app->present.on || app->view == &debug_view || !present_footer(app, &page)))
            app->view->footer(app, &page);
        page_end(&page);
    }
    int height = page.count < app->rows ? page.count : app->rows;
    terminal_clear_from(app->rows - height);
    terminal_draw(&page, 0, (Box){app->rows - height, 0, height, app->columns});
    mouse_note((Box){app->rows - height, 0, height, app->columns}, (Spot){0});
    mouse_note_page(&page, 0, (Box){app->rows - height, 0, height, app->columns});
    page_free(&page);
}

static Theme theme_of(const App *app) {
    return app->theme != THEME_AUTO ? app->theme : app->present.on ? THEME_CONTRAST : terminal_background();
}

static bool is_cramped(const App *app) {
    return app->columns < CRAMPED_COLUMNS || app->rows < CRAMPED_ROWS;
}

static void draw(App *app) {
    remote_notice(app);
    mouse_forget();
    terminal_use_theme(theme_of(app));
    terminal_begin_frame(&app->columns, &app->rows);
    if (is_cramped(app)) {
        Page page = {.width = app->columns};
        page_add(&page, STYLE_WARNING, M_("The window is %dx%d, and the lab needs %dx%d."), app->columns, app->rows,
                 LEAST_COLUMNS, LEAST_ROWS);
        page_wrap(&page, 0);
        terminal_draw(&page, 0, (Box){0, 0, app->rows, app->columns});
        page_free(&page);
    } else {
        draw_title(app);
        if (!app->present.on || app->view == &debug_view || !slide_draw(app))
            app->view->draw(app);
        draw_footer(app);
    }
    terminal_end_frame();
}

// Any input takes the notice away, with the question or the wait that it told of.
static void dismiss_notice(App *app) {
    app->notice[0] = '\0';
    app->asked = ACTION_NONE;
    app->tuning.sweep_waits = false;
}

static void handle_key(App *app, int key) {
    Action action = action_of(key), asked = app->asked;
    app->has_had_key = true;
    dismiss_notice(app);
    if (remote_type(app, key))
        return;
    if (asked != ACTION_NONE) {
        if ((key == 'y' || key == 'Y') && asked == ACTION_RERUN)
            app_trust_pack(app);
        else if ((key == 'y' || key == 'Y') && asked == ACTION_EDIT)
            own_program_write_subject(app);
        else if ((key == 'y' || key == 'Y') && asked == ACTION_NUMBA)
            numba_open(app, true);
        else if (key == 'y' || key == 'Y')
            exercise_act(app, asked, true);
    } else if (action == ACTION_REPAINT) {
        terminal_repaint();
    } else if (app->view == &debug_view) {
        debugger_take_key(app, key);
    } else if (app->prompt.active) {
        app->view->type(app, key);
    } else if (app->view == &help_view && (action == ACTION_HELP || action == ACTION_QUIT)) {
        app->view = app->view_before_help;
    } else if (action == ACTION_HELP) {
        help_open(app);
    } else if (action == ACTION_DEBUG && app->view == &lesson_view) {
        debugger_open(app);
    } else if (own_program_act(app, action)) {
        return;
    } else if (action == ACTION_LIST || action == ACTION_SEARCH) {
        app_show_list(app, action == ACTION_SEARCH);
    } else if (action == ACTION_NUMBA && app->view == &lesson_view) {
        numba_open(app, false);
    } else if (action == ACTION_QUIT) {
        app->quits = true;
    } else if (action == ACTION_LANGUAGE) {
        reload_in_next_language(app);
    } else if (action == ACTION_PRESENT) {
        present_toggle(app);
    } else if (app->present.on) {
        present_act(app, action, key);
    } else {
        app->view->act(app, action, key);
    }
}

// The keys before it may have changed the screen, and the mouse points at what is there now.
static void handle_mouse(App *app, int event) {
    draw(app);
    dismiss_notice(app);
    app->held_count = app->view == &debug_view ? app->held_count : 0;
    int key = mouse_act(app, event, terminal_pointer());
    if (key)
        handle_key(app, key);
}

// Paging and steering go by what is drawn, which the keys before may have changed. A picture's keys wait for it only
// until another key is typed, since its answer may never come.
static bool key_waits(App *app, int key) {
    if (remote_asks(app))
        return true;
    if (is_cramped(app)) // what is not drawn asks nothing, so no answer would come
        return false;
    if (debugger_holds_key(app, key))
        return true;
    if (app->view == &debug_view || app->prompt.active || app->asked != ACTION_NONE)
        return false;
    Action action = action_of(key);
    if (picture_pane_steers(action) || action == ACTION_PAGE_DOWN || action == ACTION_PAGE_UP)
        draw(app);
    return picture_pane_holds(app, action) && picture_pane_steers(action_of(app->held_keys[app->held_count - 1]));
}

// True if any was handled.
static bool handle_held_keys(App *app) {
    int count = 0;
    while (count < app->held_count && !app->quits && !key_waits(app, app->held_keys[count]))
        handle_key(app, app->held_keys[count++]);
    app->held_count -= count;
    memmove(app->held_keys, app->held_keys + count, (size_t)app->held_count * sizeof *app->held_keys);
    return count;
}

// Esc never waits, since it stops the command that the others wait for.
static void take_key(App *app, int key) {
    if (remote_asks(app)) {
        handle_key(app, key);
        return;
    }
    app->held_count = key == ESCAPE ? 0 : app->held_count;
    if (app->held_count < (int)COUNT_OF(app->held_keys))
        app->held_keys[app->held_count++] = key;
    handle_held_keys(app);
}

static void handle_input(App *app) {
    for (int key = 0; !app->quits && terminal_key(&key); own_program_advance(app))
        if (key >= CLICK && key <= WHEEL_DOWN)
            handle_mouse(app, key);
        else if (key != KEY_NAMED)
            take_key(app, key);
}

// The lesson that was asked for, or else the one where the learner stopped, or else the first. -1 if all are broken.
static bool first_lesson(App *app, const Options *options, int *index, Error *error) {
    const Catalog *catalog = &app->catalog;
    list_restore_order(app);
    if (options->lesson)
        return catalog_find(catalog, options->lesson, index, error);
    Arena arena = {0};
    const char *last = lab_last_lesson(&arena, catalog->pack.scope);
    *index = last ? catalog_index(catalog, last) : -1;
    arena_free(&arena);
    for (int position = 0; (*index < 0 || !catalog->entries[*index].lesson) && position <= catalog->count; position++)
        *index = position < catalog->count ? catalog_nth(catalog, position, app->by_path) : -1;
    return true;
}

// Returns when there is something new to draw.
static void sleep_until_news(App *app) {
    const Lab *grading = app->answer.has_grader ? &app->answer.grader.lab : NULL;
    for (bool news = false; !news;) {
        bool busy = app->tuning.pane.sweep.running || (grading && lab_is_running(grading));
        app->ahead.by_path = app->by_path;
        ahead_advance(&app->ahead, &app->lab, app->lesson, busy);
        int watched[MOST_WATCHED] = {ahead_descriptor(&app->ahead), watch_descriptor(&app->answer.watch),
                                     watch_descriptor(&app->lesson_files)},
            count = 3, patience = lab_patience(&app->lab);
        lab_descriptors(&app->lab, watched + count);
        count += LAB_WORKERS;
        if (grading) {
            lab_descriptors(grading, watched + count);
            count += LAB_WORKERS;
            patience = patience < 0 ? lab_patience(grading) : patience;
        }
        news = terminal_wait(watched, count, patience) || patience >= 0;
        lab_advance(&app->lab);
        if (app_restore_settings(app))
            app_rerun(app);
        news |= app->own.program ? own_program_advance(app) : reload_advance(app);
        news |= exercise_advance(app);
        news |= tuning_advance(app);
        news |= debugger_open_when_due(app);
    }
}

static bool run_screen(App *app, const Options *options, int first, const Settings *given, Error *error) {
    LabOptions lab = options->lab;
    lab.quiet = lab.samples = true;
    if (lab.worker.link) {
        lab.worker.link->tell = NULL; // the screen shows it
        lab.worker.link->tries_anew = true;
    }
    lab_open(&app->lab, &lab);
    if (app->own.program || (options->assignment_count && first >= 0))
        app->lab.settings = *given;
    terminal_begin_frame(&app->columns, &app->rows);
    if (app->own.program) {
        own_program_open(app);
    } else {
        ahead_open(&app->ahead, &app->catalog, &lab);
        app->ahead.spare = true;
        progress_load(&app->progress);
        reload_watch(app);
    }
    if (first >= 0)
        app_open_lesson(app, first);
    for (int i = app->catalog.count - 1; i >= 0; i--)
        if (app->catalog.entries[i].error && app->asked == ACTION_NONE)
            app_notify(app, true, M_("A lesson is left out: %s"), error_line(app->catalog.entries[i].error).text);
    bool ok = true;
    while (ok && !app->quits && !terminal_must_end()) {
        app_keep_progress(app);
        draw(app);
        if (!handle_held_keys(app))
            sleep_until_news(app);
        handle_input(app);
        // With no worker the theory still reads, and a link may yet come up. Only a GPU that was demanded ends the lab.
        ok = !app->lab.runner.failed || app->lab.has_device || lab.worker.link || lab.worker.backend != BACKEND_GPU;
    }
    *error = app->lab.runner.failure;
    app_keep_progress(app);
    progress_flush(&app->progress);
    debugger_close(app);
    tuning_forget(app);
    exercise_close(app);
    watch_close(&app->lesson_files);
    ahead_close(&app->ahead);
    lab_close(&app->lab);
    mouse_forget();
    page_free(&app->reading);
    return ok;
}

// Afterwards the lab opens where the learner stopped, which is that lesson.
static int visit_script(const Options *options, const char *script) {
    Options on_lesson = *options;
    on_lesson.command = &commands[COMMAND_LAB];
    on_lesson.lesson = on_lesson.variant = NULL;
    on_lesson.assignment_count = on_lesson.launch = 0;
    Options on_script = on_lesson;
    on_script.sources = (ProgramSources){.files = &script, .file_count = 1, .python = options->sources.python};
    int code = command_lab(&on_script);
    return code || terminal_must_end() ? code : command_lab(&on_lesson);
}

int command_lab(const Options *options) {
    App app = {.lesson = -1,
               .view = &list_view,
               .asked = ACTION_NONE,
               .theme = options->theme,
               .present.on = options->present,
               .debugger = {.launch = options->launch,
                            .variant = options->variant,
                            .opens = options->command->id == COMMAND_DEBUG}};
    Error error;
    int first = -1;
    Arena arena = {0};
    OwnTarget target = options_target(options, &arena);
    bool ok = options->sources.file_count
                  ? own_session_load(&app.own, &target, &error)
                  : options_load_catalog(options, &app.catalog, &error) && first_lesson(&app, options, &first, &error);
    Settings given = {.subject = app.own.program    ? &app.own.program->subject
                                 : ok && first >= 0 ? &app.catalog.entries[first].lesson->subject
                                                    : NULL,
                      .target = ON_SIM};
    if (given.subject)
        ok = settings_assign_all(&given, options->assignments, options->assignment_count, &error);
    if (ok && (ok = terminal_open(!options->no_mouse, &error))) {
        ok = run_screen(&app, options, first, &given, &error);
        terminal_close();
    }
    if (app.progress.trouble[0])
        say(stderr, "cudalab: %s\n", app.progress.trouble);
    progress_free(&app.progress);
    catalog_free(&app.catalog);
    own_session_free(&app.own);
    arena_free(&arena);
    if (ok && app.own.script[0])
        return visit_script(options, app.own.script);
    if (!ok || !app.own.opens_folder)
        return ok ? 0 : say_error(&error);
    Options on_subject = *options;
    on_subject.sources = (ProgramSources){0};
    on_subject.assignment_count = 0;
    on_subject.lessons_folder = app.own.folder;
    return command_lab(&on_subject);
}
