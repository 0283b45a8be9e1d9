#include "lab/history.h"

typedef struct Visit {
    int attempt;
    struct Visit *before, *after;
} Visit;

Settings history_settings(const History *history, int attempt, const Subject *subject) {
    Settings settings = history->attempts[attempt].settings;
    settings.subject = subject;
    settings_revise(&settings);
    return settings;
}

// A value that was chosen and one that is the default make the same run.
static bool is_at(const History *history, int attempt, const Settings *settings) {
    Settings tried = history_settings(history, attempt, settings->subject);
    Settings a = settings_pinned(&tried, settings->target), b = settings_pinned(settings, settings->target);
    return settings_equal(&a, &b);
}

static void visit(History *history, const Settings *settings) {
    int attempt = 0;
    while (attempt < history->count && !is_at(history, attempt, settings))
        attempt++;
    if (attempt == history->count)
        ARENA_PUSH(&history->arena, history->attempts, history->count)->settings = *settings;
    Visit *next = ARENA_NEW(&history->arena, Visit, 1);
    *next = (Visit){attempt, history->visit, NULL};
    if (history->visit)
        history->visit->after = next;
    history->visit = next;
}

void history_note(History *history, const Lab *lab) {
    if (!history->visit || !is_at(history, history->visit->attempt, &lab->settings))
        visit(history, &lab->settings);
    Attempt *attempt = &history->attempts[history->visit->attempt];
    for (int row = 0; row < lab_row_count(lab); row++)
        if (lab->results[row].state == RESULT_DONE && !lab->results[row].cut_off)
            attempt->rows[row] = (AttemptRow){true, lab->results[row].verdict, result_score(&lab->results[row])};
}

int history_present(const History *history) {
    return history->visit ? history->visit->attempt : -1;
}

bool history_step(History *history, int direction) {
    Visit *next = !history->visit ? NULL : direction > 0 ? history->visit->after : history->visit->before;
    history->visit = next ? next : history->visit;
    return next != NULL;
}

void history_free(History *history) {
    arena_free(&history->arena);
    *history = (History){0};
}
