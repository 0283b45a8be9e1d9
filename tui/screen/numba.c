#include "tui/screen/numba.h"

#include "learner/workspace.h"
#include "tui/screen/app.h"

#include <stdio.h>

static void open_copy(App *app) {
    Arena arena = {0};
    Error error;
    const char *path = workspace_numba(&arena, app->opened, &error);
    if (path)
        snprintf(app->own.script, sizeof app->own.script, "%s", path);
    else
        app_notify(app, true, "%s", error_line(&error).text);
    app->quits = path != NULL;
    arena_free(&arena);
}

void numba_open(App *app, bool confirmed) {
    const Lesson *lesson = app->opened;
    bool shows_answer = false;
    for (int i = 0; i < lesson->exercise_count; i++)
        shows_answer |= app->lab.open_exercises >> i & 1 && lesson->exercises[i].hidden_count;
    if (!lesson->numba.text)
        app_notify(app, false, M_("This lesson has no Numba version."));
    else if (lesson->subject.is_untrusted)
        app_notify(app, true, "%s", UNTRUSTED_MESSAGE);
    else if (shows_answer && !confirmed)
        app_ask(app, ACTION_NUMBA,
                M_("The Numba version shows an exercise's answer. Open it, though you have not passed yet?"));
    else
        open_copy(app);
}
