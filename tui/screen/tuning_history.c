// The list of the settings tried, with the times of the selected row.
#include "tui/picture/picture.h"
#include "tui/screen/app.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"
#include "tui/text/tuning.h"

enum { TIME_WIDTH = 9, PACE_WIDTH = 20 };

static const char *settings_text(Page *page, const History *history, int attempt, const Subject *subject) {
    Settings settings = history_settings(history, attempt, subject);
    return settings_words(&page->arena, &settings);
}

static bool is_pinned(const App *app, const History *history, int attempt) {
    const Pin *pin = &app->lab.pin;
    Settings settings = history_settings(history, attempt, app->lab.settings.subject);
    json_t *params = settings_json(&settings);
    bool same =
        json_equal(params, pin->params) && text_is(lab_variant(&app->lab, app->variant)->name, pin->variant.text);
    json_decref(params);
    return same && history->attempts[attempt].rows[app->variant].score.time == pin->score.time;
}

// The figures come first, so that many settings cannot push them out of sight.
static void add_figures(Page *page, const Lab *lab, const AttemptRow *row, bool pinned) {
    const char *const marks[] = {lab->settings.subject->unchecked ? "?" : "✓", "✗ " M_("wrong"), "! " M_("error")};
    bool timed = row->done && row->verdict == VERDICT_CORRECT && row->score.time > 0;
    int start = page_column(page);
    page_add(page,
             !row->done                        ? STYLE_FAINT
             : row->verdict == VERDICT_CORRECT ? STYLE_GOOD
                                               : STYLE_BAD,
             "%s", row->done ? marks[row->verdict] : "- " M_("not done"));
    if (timed)
        right_render(page, STYLE_STRONG, TIME_WIDTH, label_time_as(row->score.time, row->score.estimated).text);
    page_pad(page, start + TIME_WIDTH + 3);
    if (timed && pinned)
        page_add(page, STYLE_ACCENT, M_("baseline"));
    else if (timed && lab->pin.params)
        page_add(page, style_of_pace(row->score, lab->pin.score), "%s  ", label_pace(row->score, lab->pin.score).text);
    page_pad(page, start + TIME_WIDTH + 3 + (lab->pin.params ? PACE_WIDTH : 0));
}

static void draw(App *app) {
    const History *history = tuning_history(app);
    Box box = layout_make(app->columns, app->rows, PANE_RESULTS, 0, 0).whole;
    Page page = {.width = box_text_width(box)}, title = pane_title(box, M_("Settings tried"));
    app->tuning.chosen = (int)picture_clamp(app->tuning.chosen, 0, history->count - 1);
    page_add(&title, STYLE_PLAIN, M_("with the times of %s") " ", row_name(&title.arena, &app->lab, app->variant));
    for (int i = 0; i < history->count; i++) {
        bool chosen = i == app->tuning.chosen;
        page_spot(&page, 0, page.width, (Spot){.kind = SPOT_ATTEMPT, .value = i});
        page_add(&page, STYLE_ACCENT, chosen ? "▸" : " ");
        page_add(&page, STYLE_FAINT, "%3d ", i + 1);
        page_add_padded(&page, STYLE_FAINT, -text_width(M_("now")) - 1, i == history_present(history) ? M_("now") : "");
        add_figures(&page, &app->lab, &history->attempts[i].rows[app->variant], is_pinned(app, history, i));
        page_add(&page, chosen ? STYLE_SELECTED : STYLE_PLAIN, "%s",
                 settings_text(&page, history, i, app->lab.settings.subject));
        page_end(&page);
    }
    if (app->lab.pin.params) {
        page_gap(&page);
        pin_render(&page, &app->lab.pin);
        page_wrap(&page, 2);
    }
    Scroll scroll = {0};
    scroll_reveal(&scroll, box, app->tuning.chosen + box_text_height(box) / 2);
    pane_draw(box, true, &title, &page, &scroll);
    page_free(&page);
}

static void act(App *app, Action action, int key) {
    (void)key;
    const History *history = tuning_history(app);
    int chosen = app->tuning.chosen, row = app->variant, page = app->rows / 2;
    switch (action) {
    case ACTION_UP: chosen--; break;
    case ACTION_DOWN: chosen++; break;
    case ACTION_PAGE_UP: chosen -= page; break;
    case ACTION_PAGE_DOWN: chosen += page; break;
    case ACTION_TOP: chosen = 0; break;
    case ACTION_BOTTOM: chosen = history->count; break;
    case ACTION_LESS: row--; break;
    case ACTION_MORE: row++; break;
    case ACTION_ENTER:
        tuning_apply(app, history_settings(history, chosen, app->lab.settings.subject), M_("Back to %s."));
        break;
    case ACTION_UNDO:
    case ACTION_REDO: tuning_act(app, action); break;
    case ACTION_BACK:
    case ACTION_HISTORY: app->view = &lesson_view; break;
    default: break;
    }
    app->tuning.chosen = (int)picture_clamp(chosen, 0, history->count - 1);
    app->variant = (int)picture_wrap(row, lab_row_count(&app->lab));
}

static void footer(App *app, Page *page) {
    (void)app;
    footer_keys(page, HINT("↑↓ choose") HINT("Enter apply") HINT("←→ other result") HINT("Esc back") HINT("? help")
                          HINT("q quit"));
}

static const View history_view = {.draw = draw, .act = act, .footer = footer};

void tuning_show_history(App *app) {
    app->tuning.chosen = history_present(tuning_history(app));
    app->view = &history_view;
}
