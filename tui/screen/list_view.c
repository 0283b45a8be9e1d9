// The lessons along the path or by track, narrowed by a search.
#include "base/file.h"
#include "tui/screen/app.h"

#include <stdlib.h>
#include <utf8proc.h>

enum { TITLE_COLUMN = 28, TITLE_COLUMN_OF_PATH = 18 };

// Without case and accents. The dotless ı has no accent to lose, so it needs a rule of its own.
static char *plain_form(const char *text) {
    utf8proc_uint8_t *folded = NULL;
    utf8proc_map((const utf8proc_uint8_t *)text, 0, &folded,
                 UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK);
    for (char *at = (char *)folded; at && (at = strstr(at, "ı")); *at = 'i')
        memmove(at, at + 1, strlen(at));
    return (char *)folded;
}

// `wanted` is in its plain form.
static bool contains(const char *text, const char *wanted) {
    if (!wanted[0])
        return true;
    char *whole = plain_form(text);
    bool is_in = whole && strstr(whole, wanted);
    free(whole);
    return is_in;
}

static bool has_topic(const Lesson *lesson, const char *wanted) {
    for (int i = 0; i < lesson->topics.count; i++)
        if (contains(lesson->topics.items[i], wanted) || contains(topic_words(lesson->topics.items[i]), wanted))
            return true;
    return false;
}

static bool named(const CatalogEntry *entry, const char *wanted) {
    const Lesson *lesson = entry->lesson;
    return contains(entry->id, wanted) || (lesson && (contains(lesson->subject.title, wanted) ||
                                                      contains(lesson->summary, wanted) || has_topic(lesson, wanted)));
}

// The theory is searched only for what no lesson has in its name, or every mention would crowd out the lesson itself.
static bool *matches(const App *app, Arena *arena) {
    const Catalog *catalog = &app->catalog;
    bool *shown = ARENA_NEW(arena, bool, catalog->count), any = false;
    char *wanted = plain_form(prompt_text(&app->search, arena));
    for (int i = 0; wanted && i < catalog->count; i++)
        any |= shown[i] = named(&catalog->entries[i], wanted);
    for (int i = 0; wanted && !any && i < catalog->count; i++)
        shown[i] = catalog->entries[i].lesson && contains(catalog->entries[i].lesson->theory, wanted);
    free(wanted);
    return shown;
}

// Moves the choice over so many shown lessons, and off a hidden one. False if none is shown.
static bool choose(App *app, int distance) {
    Arena arena = {0};
    const bool *shown = matches(app, &arena);
    const Catalog *catalog = &app->catalog;
    for (int at = 0; !shown[app->chosen] && at < catalog->count; at++)
        app->chosen =
            shown[catalog_nth(catalog, at, app->by_path)] ? catalog_nth(catalog, at, app->by_path) : app->chosen;
    int direction = distance < 0 ? -1 : 1,
        from = app->by_path ? catalog->entries[app->chosen].place.position : app->chosen;
    for (int at = from + direction; distance && at >= 0 && at < catalog->count; at += direction) {
        int index = catalog_nth(catalog, at, app->by_path);
        app->chosen = shown[index] ? index : app->chosen;
        distance -= shown[index] ? direction : 0;
    }
    bool any = shown[app->chosen];
    arena_free(&arena);
    return any;
}

static const char *order_path(Arena *arena, const App *app) {
    return path_state(arena, arena_format(arena, "%sorder", app->catalog.pack.scope));
}

// A choice that cannot be written is not worth a message.
static void set_order(App *app, bool by_path) {
    Arena arena = {0};
    const char *line = by_path ? "path\n" : "tracks\n";
    app->by_path = by_path;
    file_write(order_path(&arena, app), line, strlen(line), &(Error){0});
    arena_free(&arena);
}

void list_restore_order(App *app) {
    Arena arena = {0};
    char *kept = NULL;
    if (app->catalog.path.file &&
        file_read(&arena, order_path(&arena, app), sizeof "tracks\r\n", &kept, NULL, &(Error){0}))
        app->by_path = text_starts(kept, "path");
    else if (app->catalog.path.file)
        set_order(app, !lab_last_lesson(&arena, app->catalog.pack.scope));
    arena_free(&arena);
}

static void names_render(Page *page, const char *format, Names names, int indent) {
    const char *words = NULL;
    for (int i = 0; i < names.count; i++)
        words = arena_list(&page->arena, words, topic_words(names.items[i]), false);
    if (words)
        page_paragraph(page, STYLE_FAINT, indent, arena_format(&page->arena, format, words));
}

static void standing_render(Page *page, const App *app, const Lesson *lesson) {
    int passed = 0;
    for (int i = 0; i < lesson->exercise_count; i++)
        passed += progress_of(&app->progress, lesson->exercises[i].key).done;
    if (passed && passed < lesson->exercise_count)
        page_add(page, STYLE_GOOD, "  " M_("%d of %d exercises"), passed, lesson->exercise_count);
}

static void entry_render(Page *page, const App *app, const CatalogEntry *entry, bool chosen) {
    bool is_optional = app->by_path && !entry->place.is_core;
    int column = app->by_path ? TITLE_COLUMN_OF_PATH : TITLE_COLUMN;
    page_add(page, STYLE_ACCENT, "%s", chosen ? "▸ " : "  ");
    page_add(page, STYLE_GOOD, "%s", progress_of(&app->progress, entry->key).done ? "✓ " : "  ");
    if (app->by_path)
        page_add(page, chosen ? STYLE_SELECTED : STYLE_FAINT, "%.*s", lesson_short_id_length(entry->id), entry->id);
    else
        page_add(page, chosen ? STYLE_SELECTED : STYLE_PLAIN, "%s", file_name(entry->id));
    page_add(page, STYLE_PLAIN, "  ");
    page_pad(page, column);
    if (entry->error) {
        page_add(page, STYLE_BAD, "✗ %s", error_line(entry->error).text);
        page_wrap(page, 4);
        return;
    }
    page_add(page, is_optional ? STYLE_PLAIN : STYLE_STRONG, "%s", entry->lesson->subject.title);
    if (is_optional)
        page_add(page, STYLE_FAINT, " " M_("(optional)"));
    standing_render(page, app, entry->lesson);
    page_end(page);
    if (!chosen)
        return;
    if (entry->lesson->summary[0])
        page_paragraph(page, STYLE_FAINT, column, entry->lesson->summary);
    names_render(page, M_("Topics: %s."), entry->lesson->topics, column);
    names_render(page, M_("Builds on: %s."), entry->lesson->needs, column);
}

static void draw(App *app) {
    Box box = layout_make(app->columns, app->rows, PANE_THEORY, 0, 0).whole;
    Page page = {.width = box_text_width(box)},
         title = pane_title(box, app->by_path ? M_("Lessons along the learning path") : M_("Lessons"));
    const bool *shown = matches(app, &page.arena);
    const CatalogEntry *before = NULL;
    for (int position = 0; position < app->catalog.count; position++) {
        int i = catalog_nth(&app->catalog, position, app->by_path), first_line = page.count;
        const CatalogEntry *entry = &app->catalog.entries[i];
        if (!shown[i])
            continue;
        if (catalog_begins_group(before, entry, app->by_path)) {
            page_gap(&page);
            page_add(&page, STYLE_HEADING, "%s", catalog_group_title(entry, app->by_path));
            page_add(&page, STYLE_FAINT, "  %s", app->by_path ? "" : entry->track.about);
            page_end(&page);
        }
        before = entry;
        int entry_line = page.count;
        entry_render(&page, app, entry, i == app->chosen);
        page_spot_lines(&page, entry_line, page.count, (Spot){.kind = SPOT_LESSON, .value = i});
        if (i == app->chosen) {
            scroll_reveal(&app->list_scroll, box, page.count - 1);
            scroll_reveal(&app->list_scroll, box, first_line);
        }
    }
    if (!page.count)
        page_paragraph(&page, STYLE_PLAIN, 0,
                       M_("No lesson has that in its name, its topics or its theory. Esc shows them all."));
    pane_draw(box, true, &title, &page, &app->list_scroll);
    page_free(&page);
}

static void act(App *app, Action action, int key) {
    (void)key;
    int all = app->catalog.count, page = app->list_scroll.height / 2;
    switch (action) {
    case ACTION_UP: choose(app, -1); break;
    case ACTION_DOWN: choose(app, 1); break;
    case ACTION_PAGE_UP: choose(app, -page); break;
    case ACTION_PAGE_DOWN: choose(app, page); break;
    case ACTION_TOP: choose(app, -all); break;
    case ACTION_BOTTOM: choose(app, all); break;
    case ACTION_ENTER:
        if (choose(app, 0))
            app_open_lesson(app, app->chosen);
        break;
    case ACTION_NEXT_PANE:
        if (app->catalog.path.file)
            set_order(app, !app->by_path);
        break;
    case ACTION_BACK: app->view = app->lesson >= 0 ? &lesson_view : app->view; break;
    default: break;
    }
}

static void type(App *app, int key) {
    if (key == ESCAPE) {
        app->search = app->prompt = (Prompt){0};
    } else if (key == '\n' || (key > KEY_NAMED && key != BACKSPACE)) {
        act(app, action_of(key), key);
    } else {
        prompt_edit(&app->prompt, key);
        app->search = app->prompt;
        choose(app, -app->catalog.count);
    }
}

static void footer(App *app, Page *page) {
    if (app->prompt.active)
        footer_prompt(page, &app->prompt, M_("search:"), M_("↑↓ choose, Enter opens, Esc clears"));
    else
        footer_keys(page, arena_format(&page->arena,
                                       HINT("↑↓ choose") HINT("Enter open") HINT("/ search") "%s" HINT("Esc back")
                                           HINT("? help") HINT("q quit"),
                                       !app->catalog.path.file ? ""
                                       : app->by_path          ? HINT("Tab tracks")
                                                               : HINT("Tab path")));
}

const View list_view = {draw, act, type, footer};
