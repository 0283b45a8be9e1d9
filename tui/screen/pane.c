// What all views are made of: framed pages that scroll, and the bottom line.
#include "tui/screen/app.h"

#include <stdio.h>

static void scroll_clamp(Scroll *scroll) {
    int last = scroll->length - scroll->height;
    scroll->top = scroll->follows_end || scroll->top > last ? last : scroll->top;
    scroll->top = scroll->top < 0 ? 0 : scroll->top;
}

void scroll_act(Scroll *scroll, Action action) {
    int page = scroll->height > 1 ? scroll->height - 1 : 1;
    switch (action) {
    case ACTION_UP: scroll->top--; break;
    case ACTION_DOWN: scroll->top++; break;
    case ACTION_PAGE_UP: scroll->top -= page; break;
    case ACTION_PAGE_DOWN: scroll->top += page; break;
    case ACTION_TOP: scroll->top = 0; break;
    case ACTION_BOTTOM: break;
    default: return;
    }
    scroll->follows_end = action == ACTION_BOTTOM;
    scroll_clamp(scroll);
}

void scroll_to(Scroll *scroll, int line) {
    scroll->top = line;
    scroll->follows_end = false;
}

void scroll_reveal(Scroll *scroll, Box box, int line) {
    if (line < scroll->top)
        scroll->top = line;
    if (line >= scroll->top + box_text_height(box))
        scroll->top = line - box_text_height(box) + 1;
}

Page pane_title(Box box, const char *name) {
    Page title = {.width = box.width - 2};
    page_add(&title, STYLE_STRONG, " %s ", name);
    return title;
}

void pane_draw(Box box, bool focused, Page *title, const Page *page, Scroll *scroll) {
    scroll->height = box_text_height(box);
    scroll->length = page->count;
    scroll_clamp(scroll);
    char footnote[32] = "";
    int shown = scroll->top + scroll->height;
    if (scroll->length > scroll->height)
        snprintf(footnote, sizeof footnote, " %s%s %d%% ", scroll->top ? "↑" : "", shown < scroll->length ? "↓" : "",
                 100 * shown / scroll->length);
    page_end(title);
    terminal_frame(box, focused, title, footnote);
    mouse_note_page(title, 0, (Box){box.top, box.left + 1, 1, box.width - 2});
    Box area = {box.top + 1, box.left + 2, box_text_height(box), box_text_width(box)};
    terminal_draw(page, scroll->top, area);
    mouse_note_page(page, scroll->top, area);
    page_free(title);
}

// A click on a hint presses its key. Where it has several, each character is one.
static void spot_hint(Page *page, const char *hint) {
    static const int named[] = {'\t', '\n', ESCAPE, ' '}, arrows[] = {LEFT, RIGHT, UP, DOWN};
    static const wchar_t arrow_glyphs[] = L"←→↑↓";
    const char *keys = arena_copy(&page->arena, hint, strcspn(hint, " ")), *end = keys + strlen(keys);
    int word = text_word_index("Tab Enter Esc Space", keys), column = page_column(page) + 1;
    if (word >= 0 || strlen(keys) == 1) {
        page_spot(page, column, column + text_width(hint),
                  (Spot){.kind = SPOT_KEY, .value = word < 0 ? *keys : named[word]});
        return;
    }
    for (; keys < end; column++) {
        wchar_t key = text_next(&keys, end);
        const wchar_t *arrow = wcschr(arrow_glyphs, key);
        if (key != L'/' && key != L'-')
            page_spot(page, column, column + 1,
                      (Spot){.kind = SPOT_KEY, .value = arrow ? arrows[arrow - arrow_glyphs] : key});
    }
}

void footer_keys(Page *page, const char *hints) {
    char *rest = message_shown(&page->arena, hints);
    const char *items[32];
    int count = 0;
    while (rest && *rest && count < (int)COUNT_OF(items))
        items[count++] = strsep(&rest, "|");
    int reserved = count < 2 ? 0 : text_width(items[count - 2]) + text_width(items[count - 1]) + 4;
    for (int i = 0; i < count; i++) {
        if (i < count - 2 && page_column(page) + text_width(items[i]) + 2 + reserved > page->width)
            continue;
        spot_hint(page, items[i]);
        int key = (int)strcspn(items[i], " ");
        page_add(page, STYLE_HEADING, " %.*s", key, items[i]);
        page_add(page, STYLE_PLAIN, "%s ", items[i] + key);
    }
}

void footer_prompt(Page *page, const Prompt *prompt, const char *label, const char *hint) {
    page_add(page, STYLE_HEADING, " %s ", label);
    page_add(page, STYLE_STRONG, "%ls", prompt->characters);
    page_add(page, STYLE_SELECTED, " ");
    page_add(page, STYLE_FAINT, "  %s", hint);
}
