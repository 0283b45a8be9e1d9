#include "tui/screen/keys.h"

#include "tui/terminal/terminal.h"

enum { MOST_KEYS = 10, HELP_COLUMN = 12 };

#define X(name, label, help, ...) {label, help, {__VA_ARGS__}},
static const struct {
    const char *label, *help;
    int keys[MOST_KEYS];
} actions[] = {ACTIONS(X)};
#undef X

Action action_of(int key) {
    for (size_t action = 0; action < COUNT_OF(actions); action++)
        for (const int *bound = actions[action].keys; *bound; bound++)
            if (*bound == key)
                return (Action)action;
    return ACTION_NONE;
}

void keys_render(Page *page) {
    for (size_t action = 0; action < COUNT_OF(actions); action++) {
        if (!actions[action].label)
            continue;
        page_add(page, STYLE_HEADING, "%s", actions[action].label);
        page_pad(page, HELP_COLUMN);
        page_add(page, STYLE_PLAIN, "%s", actions[action].help);
        page_wrap(page, HELP_COLUMN);
    }
}

void prompt_edit(Prompt *prompt, int key) {
    if (key == BACKSPACE || key == CONTROL_U)
        prompt->count = key == BACKSPACE && prompt->count ? prompt->count - 1 : 0;
    else if (key >= ' ' && key < KEY_NAMED && wcwidth((wchar_t)key) >= 0 &&
             prompt->count + 1 < (int)COUNT_OF(prompt->characters))
        prompt->characters[prompt->count++] = (wchar_t)key;
    prompt->characters[prompt->count] = L'\0';
}

const char *prompt_text(const Prompt *prompt, Arena *arena) {
    return arena_format(arena, "%ls", prompt->characters);
}
