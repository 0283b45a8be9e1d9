// The picture of the selected result: under the rows, or over the whole screen.
#include "tui/screen/app.h"
#include "tui/screen/launch.h"
#include "tui/text/analysis.h"
#include "tui/text/pages.h"

enum { LEAST_PICTURE_HEIGHT = 4, FEW_ROWS = 5 };

static const Painter *painter_of(App *app) {
    return picture_painter(app->picture.shown);
}

static Scene scene_of(App *app) {
    PicturePane *pane = &app->picture;
    return (Scene){&app->lab, app->variant, box_text_height(pane->box), &pane->viewpoints[pane->shown], false};
}

static Box below_rows(Box box, int rows) {
    return (Box){box.top + rows + 1, box.left, box.height - rows - 1, box.width};
}

// The rows keep the top of the box, and the picture's title takes the place of their bottom line.
void picture_pane_draw(App *app, Box box, Page *title, const Page *rows) {
    bool focused = app->focus == PANE_RESULTS || app->picture.fills_screen;
    // A lesson's rows are there to be compared. A program may have dozens, and they scroll.
    int most = box.height - LEAST_PICTURE_HEIGHT - 1, share = box.height / 3 > FEW_ROWS ? box.height / 3 : FEW_ROWS;
    most = app->own.program && share < most ? share : most;
    int shown = rows->count < most ? rows->count : most;
    Box upper = {box.top, box.left, shown + 2, box.width};
    Scroll scroll = {0};
    scroll_reveal(&scroll, upper, app->variant);
    pane_draw(upper, focused, title, rows, &scroll);
    Box lower = app->picture.box = below_rows(box, shown);
    Page page = {.width = box_text_width(box)}, tabs = {.width = box.width - 2};
    const Painter *painter = painter_of(app);
    Scene scene = scene_of(app);
    picture_draw(&page, painter, scene);
    picture_tabs_render(&tabs, app->picture.shown);
    mouse_note(lower, (Spot){.kind = SPOT_PICTURE_PANE});
    pane_draw(lower, focused, &tabs, &page, &app->scrolls[PANE_RESULTS]);
    terminal_join(lower, focused);
    page_free(&page);
}

void picture_screen_draw(App *app) {
    Box box = layout_make(app->columns, app->rows, PANE_RESULTS, 0, 0).whole;
    Page rows = {.width = box_text_width(box)}, title = pane_title(box, M_("Result"));
    page_add(&title, STYLE_PLAIN, M_("for") " ");
    field_render(&title, &app->lab, app->field);
    page_add(&title, STYLE_PLAIN, " ");
    result_rows_render(&rows, &app->lab, app->variant);
    Page selected = {.width = rows.width, .lines = rows.lines + app->variant, .count = app->variant < rows.count};
    mouse_note(box, (Spot){.kind = SPOT_PANE, .value = PANE_RESULTS});
    picture_pane_draw(app, box, &title, &selected);
    page_free(&rows);
}

void picture_screen_prepare(App *app) {
    app->picture.box = below_rows(layout_make(app->columns, app->rows, PANE_RESULTS, 0, 0).whole, 1);
    Page page = {.width = box_text_width(app->picture.box)};
    const Painter *painter = painter_of(app);
    Scene scene = scene_of(app);
    picture_draw(&page, painter, scene);
    page_free(&page);
}

static bool is_hidden(const App *app) {
    return !app->picture.fills_screen && app->focus == PANE_THEORY && app->columns < SIDE_BY_SIDE_COLUMNS;
}

static void steer(App *app, Steer direction) {
    const Painter *painter = painter_of(app);
    Page page = {.width = box_text_width(app->picture.box)};
    Scene scene = scene_of(app);
    bool taken = picture_steer(&page, painter, scene, direction);
    if (taken)
        scroll_to(&app->scrolls[PANE_RESULTS], 0);
    if (!taken && (direction == STEER_UP || direction == STEER_DOWN))
        scroll_act(&app->scrolls[PANE_RESULTS], direction == STEER_UP ? ACTION_UP : ACTION_DOWN);
    page_free(&page);
}

bool picture_pane_steers(Action action) {
    return action >= ACTION_CURSOR_LEFT && action <= ACTION_SEEK;
}

// A key needs a picture to act on, and w needs the answer for the cursor's present place. The GPU's values do not wait
// for the simulator's.
bool picture_pane_holds(App *app, Action action) {
    const Lab *lab = &app->lab;
    const Inquiry *inquiry = &lab->inquiries[lab->inquiries[ASK_DEVICE].wanted ? ASK_DEVICE : ASK_SIMULATOR];
    bool is_in_view = app->view == &lesson_view && (app->present.on ? app->picture.fills_screen : !is_hidden(app));
    if (!picture_pane_steers(action) || !is_in_view || !painter_of(app)->steer || !lab_is_running(lab))
        return false;
    return lab->results[app->variant].state != RESULT_DONE ||
           (inquiry->wanted && (!inquiry->answer || (action == ACTION_SEEK && inquiry->job.state != RESULT_DONE)));
}

// A kernel's row has only its own launch.
static void take_launch(App *app, int direction) {
    Lab *lab = &app->lab;
    uint64_t count = lab_launch_count(lab, app->variant);
    if (!lab_is_whole_program(lab, app->variant) || !painter_of(app)->is_of_a_launch || count < 2) {
        app_notify(app, false,
                   M_("< and > choose a launch in the Output, Launch and Warp pictures of a whole program."));
        return;
    }
    lab->launch =
        (uint64_t)picture_wrap((int64_t)lab_shown_launch(lab, app->variant) - 1 + direction, (int64_t)count) + 1;
    if (app->own.program && !captures_have(&lab->results->captures, lab->launch))
        app_notify(app, false, M_("Launch %s is captured in another run of the program."),
                   label_count(lab->launch).text);
    lab_drop_inquiries(lab, true);
    for (Viewpoint *viewpoint = app->picture.viewpoints; viewpoint < app->picture.viewpoints + PICTURE_COUNT;
         viewpoint++)
        *viewpoint = (Viewpoint){.mode = viewpoint->mode};
}

bool picture_pane_act(App *app, Action action) {
    PicturePane *pane = &app->picture;
    bool turns = action == ACTION_NEXT_PICTURE || action == ACTION_PREVIOUS_PICTURE,
         steers = picture_pane_steers(action),
         leaves = action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE ||
                  (action == ACTION_BACK && !lab_is_running(&app->lab));
    if (action == ACTION_FILL_SCREEN || (pane->fills_screen && leaves)) {
        pane->fills_screen = !pane->fills_screen;
    } else if ((turns || steers) && is_hidden(app)) {
        app->focus = PANE_RESULTS;
    } else if (turns) {
        pane->shown = (Picture)picture_wrap((int)pane->shown + (action == ACTION_NEXT_PICTURE ? 1 : -1), PICTURE_COUNT);
        scroll_to(&app->scrolls[PANE_RESULTS], 0);
    } else if (action == ACTION_PREVIOUS_LAUNCH || action == ACTION_NEXT_LAUNCH) {
        take_launch(app, action == ACTION_NEXT_LAUNCH ? 1 : -1);
    } else if (steers) {
        if (action != ACTION_SEEK || !picture_pane_holds(app, action))
            steer(app, (Steer)(action - ACTION_CURSOR_LEFT));
    } else {
        return false;
    }
    return true;
}

const char *picture_pane_keys(App *app) {
    return painter_of(app)->keys ? painter_of(app)->keys : "";
}

bool picture_pane_footer(App *app, Page *page) {
    bool fills = app->picture.fills_screen,
         shapes = (app->picture.shown == PICTURE_OUTPUT || app->picture.shown == PICTURE_LAUNCH) &&
                  (app->lab.captured || lab_is_whole_program(&app->lab, app->variant));
    if (!fills && app->focus != PANE_RESULTS)
        return false;
    footer_keys(page, arena_format(&page->arena,
                                   "%s%s" HINT("v picture") "%s%s" HINT("↑↓ result")
                                       HINT("←→ adjust") "%s" HINT("Space read on") HINT("? help") HINT("q quit"),
                                   lab_is_running(&app->lab) ? HINT("Esc stop") : "",
                                   fills ? HINT("z back") : HINT("z enlarge"), shapes ? HINT("M matrix") : "",
                                   picture_pane_keys(app), fills ? "" : HINT("Tab pane")));
    return true;
}
