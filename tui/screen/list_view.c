// The lessons by track, narrowed by a search.
#include "base/file.h"
#include "tui/screen/app.h"

#include <wctype.h>

enum { TITLE_COLUMN = 28 };

// Through the capital, so that Turkish ı and İ meet I and i.
static wint_t lower_case(wchar_t character) {
    return towlower(towupper((wint_t)character));
}

static bool contains(const char *text, const Prompt *search) {
    for (const char *end = text + strlen(text); text < end; text_next(&text, end)) {
        const char *at = text;
        int matched = 0;
        while (matched < search->count && at < end &&
               lower_case(text_next(&at, end)) == lower_case(search->characters[matched]))
            matched++;
        if (matched == search->count)
            return true;
    }
    return false;
}

static bool named(const App *app, const CatalogEntry *entry) {
    return contains(entry->id, &app->search) ||
           (entry->lesson &&
            (contains(entry->lesson->subject.title, &app->search) || contains(entry->lesson->summary, &app->search)));
}

// The theory is searched only for what no lesson has in its name, or every mention would crowd out the lesson itself.
static bool *matches(const App *app, Arena *arena) {
    const Catalog *catalog = &app->catalog;
    bool *shown = ARENA_NEW(arena, bool, catalog->count), any = false;
    for (int i = 0; i < catalog->count; i++)
        any |= shown[i] = named(app, &catalog->entries[i]);
    for (int i = 0; !any && i < catalog->count; i++)
        shown[i] = catalog->entries[i].lesson && contains(catalog->entries[i].lesson->theory, &app->search);
    return shown;
}

// Moves the choice over so many shown lessons, and off a hidden one. False if none is shown.
static bool choose(App *app, int distance) {
    Arena arena = {0};
    const bool *shown = matches(app, &arena);
    for (int i = 0; !shown[app->chosen] && i < app->catalog.count; i++)
        app->chosen = shown[i] ? i : app->chosen;
    int direction = distance < 0 ? -1 : 1;
    for (int i = app->chosen + direction; distance && i >= 0 && i < app->catalog.count; i += direction) {
        app->chosen = shown[i] ? i : app->chosen;
        distance -= shown[i] ? direction : 0;
    }
    bool any = shown[app->chosen];
    arena_free(&arena);
    return any;
}

static void entry_render(Page *page, const CatalogEntry *entry, bool chosen, bool done) {
    page_add(page, STYLE_ACCENT, "%s", chosen ? "▸ " : "  ");
    page_add(page, STYLE_GOOD, "%s", done ? "✓ " : "  ");
    page_add(page, chosen ? STYLE_SELECTED : STYLE_PLAIN, "%s", file_name(entry->id));
    page_add(page, STYLE_PLAIN, "  ");
    page_pad(page, TITLE_COLUMN);
    if (entry->error) {
        page_add(page, STYLE_BAD, "✗ %s", error_line(entry->error).text);
        page_wrap(page, 4);
        return;
    }
    page_add(page, STYLE_STRONG, "%s", entry->lesson->subject.title);
    page_end(page);
    if (chosen && entry->lesson->summary[0])
        page_paragraph(page, STYLE_FAINT, TITLE_COLUMN, entry->lesson->summary);
}

static void draw(App *app) {
    Box box = layout_make(app->columns, app->rows, PANE_THEORY, 0, 0).whole;
    Page page = {.width = box_text_width(box)}, title = pane_title(box, M_("Lessons"));
    const bool *shown = matches(app, &page.arena);
    const char *track = NULL;
    for (int i = 0; i < app->catalog.count; i++) {
        const CatalogEntry *entry = &app->catalog.entries[i];
        int first_line = page.count;
        if (!shown[i])
            continue;
        if (!track || !text_is(track, entry->track.id)) {
            page_gap(&page);
            page_add(&page, STYLE_HEADING, "%s", entry->track.title);
            page_add(&page, STYLE_FAINT, "  %s", entry->track.about);
            page_end(&page);
        }
        track = entry->track.id;
        int entry_line = page.count;
        entry_render(&page, entry, i == app->chosen, progress_of(&app->progress, entry->key).done);
        page_spot_lines(&page, entry_line, page.count, (Spot){.kind = SPOT_LESSON, .value = i});
        if (i == app->chosen) {
            scroll_reveal(&app->list_scroll, box, page.count - 1);
            scroll_reveal(&app->list_scroll, box, first_line);
        }
    }
    if (!page.count)
        page_paragraph(&page, STYLE_PLAIN, 0, M_("No lesson has that in its name or its theory. Esc shows them all."));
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
        footer_keys(page, HINT("↑↓ choose") HINT("Enter open") HINT("/ search") HINT("Esc back") HINT("? help")
                              HINT("q quit"));
}

const View list_view = {draw, act, type, footer};
