// A lesson's Numba version. It opens as the learner's own program, on a copy in their workspace.
#pragma once
#include <stdbool.h>

typedef struct App App;

void numba_open(App *app, bool confirmed); // ends this screen, with the copy's path in `app->own.script`
