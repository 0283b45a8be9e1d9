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

bool action_is_for_lessons(Action action) {
    return action == ACTION_LIST || action == ACTION_SEARCH || action == ACTION_PRESENT ||
           action == ACTION_NEXT_LESSON || action == ACTION_PREVIOUS_LESSON || action == ACTION_ANSWER ||
           action == ACTION_CODE || action == ACTION_NUMBA ||
           (action >= ACTION_TASK && action <= ACTION_RESET && action != ACTION_EDIT);
}

// NULL if the key does nothing there.
static const char *help_in_own_program(Action action) {
    switch (action) {
    case ACTION_UP: return M_("scroll the source, or choose a value or a kernel");
    case ACTION_PAGE_DOWN: return M_("page through the source or a result (also PgDn, PgUp)");
    case ACTION_EXPERIMENT: return NULL;
    case ACTION_DEFAULTS: return M_("go back to the program's own macros, and its own launch of this kernel");
    case ACTION_RERUN: return M_("read the files and run the whole program again");
    case ACTION_CAPTURE_ALL: return M_("run the program again, and keep the inputs of every kernel on disk");
    case ACTION_BACK: return M_("stop the run, or leave a sweep or this help");
    case ACTION_EDIT: return M_("edit the source; saving it or a header from any editor runs the program again");
    default: return action_is_for_lessons(action) ? NULL : actions[action].help;
    }
}

void keys_render(Page *page, bool in_own_program) {
    for (size_t action = 0; action < COUNT_OF(actions); action++) {
        const char *help = in_own_program ? help_in_own_program((Action)action) : actions[action].help;
        if (!help)
            continue;
        page_add(page, STYLE_HEADING, "%s", actions[action].label);
        page_pad(page, HELP_COLUMN);
        page_add(page, STYLE_PLAIN, "%s", help);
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

bool prompt_take(Prompt *prompt, int key) {
    prompt_edit(prompt, key);
    prompt->active = key != '\n' && key != ESCAPE;
    return key == '\n' && prompt->count;
}

const char *prompt_text(const Prompt *prompt, Arena *arena) {
    return arena_format(arena, "%ls", prompt->characters);
}
