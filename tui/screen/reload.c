#include "tui/screen/reload.h"

#include "base/file.h"
#include "base/language.h"
#include "learner/old_answers.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_FOLDERS = 128, DEEPEST_FOLDER = 4 };

static bool watch_tree(Watch *watch, Arena *arena, const char *folder, int depth, Error *error) {
    const char *files = arena_format(arena, "%s/" WATCH_ANY, folder);
    for (int i = 0; i < watch->path_count; i++)
        if (text_is(watch->paths[i], files))
            return true;
    bool ok = watch_add(watch, files, error);
    DIR *listing = depth < DEEPEST_FOLDER ? opendir(folder) : NULL;
    for (const struct dirent *entry; ok && listing && watch->path_count < MOST_FOLDERS && (entry = readdir(listing));) {
        const char *path = arena_format(arena, "%s/%s", folder, entry->d_name);
        struct stat status;
        if (entry->d_name[0] != '.' && lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            ok = watch_tree(watch, arena, path, depth + 1, error);
    }
    if (listing)
        closedir(listing);
    return ok;
}

// Among them are the headers of a linked file, which lie outside the pack.
static void watch_named_files(App *app) {
    for (int i = 0; !app->catalog.pack.is_course && i < app->catalog.count; i++) {
        const Lesson *lesson = app->catalog.entries[i].lesson;
        for (int k = 0; lesson && k < lesson->file_count; k++)
            if (!path_is_inside(lesson->files[k], app->catalog.pack.root))
                watch_add(&app->lesson_files, lesson->files[k], &(Error){0});
    }
}

// Whole folders, since a broken lesson does not say which sources it has. Few edit the course, so that may go
// unwatched.
void reload_watch(App *app) {
    const Pack *pack = &app->catalog.pack;
    Watch *watch = &app->lesson_files;
    Arena arena = {0};
    Error error;
    watch_clear(watch);
    bool ok = watch_tree(watch, &arena, pack->lessons, 0, &error) &&
              watch_tree(watch, &arena, pack->sources[0], 0, &error) &&
              (pack->is_course || watch_tree(watch, &arena, pack->root, 0, &error));
    for (const char **linked = pack->sources; ok && *linked; linked++)
        ok = !file_exists(*linked) || file_is_folder(*linked) || watch_add(watch, *linked, &error);
    watch_named_files(app);
    if (!ok && !pack->is_course)
        app_notify(app, true, M_("%s. After saving a lesson, press r."), error_line(&error).text);
    arena_free(&arena);
}

static const CatalogEntry *entry_like(const Catalog *catalog, const CatalogEntry *other) {
    int index = catalog_index(catalog, other->id);
    return index < 0 ? NULL : &catalog->entries[index];
}

static bool is_news(const Catalog *old, const CatalogEntry *entry) {
    const CatalogEntry *before = entry_like(old, entry);
    return !before || before->stamp != entry->stamp;
}

static bool has_moved(const CatalogEntry *before, const CatalogEntry *now) {
    return before->place.position != now->place.position || before->place.is_core != now->place.is_core ||
           !text_is(catalog_group_title(before, true), catalog_group_title(now, true));
}

static bool differs(const Catalog *old, const Catalog *fresh) {
    bool any = old->count != fresh->count;
    for (int i = 0; i < fresh->count; i++)
        any = any || is_news(old, &fresh->entries[i]) || has_moved(&old->entries[i], &fresh->entries[i]);
    return any;
}

// The history holds a parameter by its position.
static bool same_parameters(const Subject *a, const Subject *b) {
    bool same = a->parameter_count == b->parameter_count;
    for (int i = 0; same && i < a->parameter_count; i++)
        same = text_is(a->parameters[i].name, b->parameters[i].name);
    return same;
}

static void move_histories(App *app, const Catalog *fresh) {
    History(*old)[2] = app->tuning.histories;
    if (!old)
        return;
    app->tuning.histories = must(calloc((size_t)fresh->count, sizeof *old));
    for (int i = 0; i < app->catalog.count; i++) {
        const CatalogEntry *before = &app->catalog.entries[i], *now = entry_like(fresh, before);
        if (now && before->lesson &&
            (!now->lesson || same_parameters(&before->lesson->subject, &now->lesson->subject))) {
            memcpy(app->tuning.histories[now - fresh->entries], old[i], sizeof *old);
        } else {
            history_free(&old[i][ON_GPU]);
            history_free(&old[i][ON_SIM]);
        }
    }
    free(old);
}

// A file that has just been broken comes before one that has been for a while.
static void tell_what_is_new(App *app, const Catalog *fresh) {
    const Error *error = NULL;
    for (int i = 0; i < fresh->count; i++)
        if (fresh->entries[i].error && (!error || is_news(&app->catalog, &fresh->entries[i])))
            error = fresh->entries[i].error;
    if (error)
        app_notify(app, true, "%s", error_line(error).text);
    else if (app->notice_is_error)
        app->notice[0] = '\0';
}

// The open lesson stays as it was loaded until app_reread_lesson takes its place, since results point into it.
static void take_catalog(App *app, Catalog *fresh) {
    const CatalogEntry *entries = app->catalog.entries;
    int chosen = catalog_index(fresh, entries[app->chosen].id),
        open = app->lesson < 0 ? -1 : catalog_index(fresh, entries[app->lesson].id);
    bool rereads = open >= 0 && !fresh->entries[open].error && is_news(&app->catalog, &fresh->entries[open]);
    if (rereads)
        tuning_leave_lesson(app);
    tell_what_is_new(app, fresh);
    move_histories(app, fresh);
    ahead_close(&app->ahead);
    catalog_replace(&app->catalog, fresh, app->lesson);
    ahead_open(&app->ahead, &app->catalog, &app->lab.options);
    app->lesson = open;
    app->chosen = chosen >= 0 ? chosen : app->chosen < app->catalog.count ? app->chosen : app->catalog.count - 1;
    if (rereads)
        app_reread_lesson(app);
}

// For a lesson that was broken or missing when the lab was opened.
static void move_old_answers(App *app) {
    Text news = {0};
    Error error;
    if (!old_answers_move(&app->catalog, &news, &error))
        app_notify(app, true, "%s", error_line(&error).text);
    text_free(&news);
}

static bool load_again(App *app) {
    Catalog fresh;
    Error error;
    if (!catalog_load_again(&app->catalog, app->lesson, &fresh, &error)) {
        app_notify(app, true, "%s", error_line(&error).text);
        app->catalog.entries[0].stamp = 0; // so that the folder is news when it is back
        return true;
    }
    if (!differs(&app->catalog, &fresh)) {
        catalog_free(&fresh);
        return false;
    }
    take_catalog(app, &fresh);
    move_old_answers(app);
    return true;
}

bool reload_advance(App *app) {
    if (!watch_changed(&app->lesson_files))
        return false;
    reload_watch(app); // for new folders
    bool news = load_again(app);
    watch_named_files(app); // for new headers
    return news;
}

void reload_in_next_language(App *app) {
    Arena arena = {0};
    const char *codes = language_codes(&arena);
    char *rest = arena_format(&arena, "%s en", codes);
    for (int skipped = text_word_index(codes, language_now()); skipped >= 0; skipped--)
        strsep(&rest, " ");
    language_use(strsep(&rest, " "));
    arena_free(&arena);
    page_free(&app->reading);
    if (!app->own.program)
        load_again(app);
    // TRANSLATORS: name your own language here.
    app_notify(app, false, M_("The language is English. A chooses the next one."));
}
