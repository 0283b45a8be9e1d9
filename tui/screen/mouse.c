#include "tui/screen/mouse.h"

#include "tui/screen/app.h"

enum { WHEEL_LINES = 3 };

typedef struct {
    Box box;
    Spot spot;
} ClickTarget;

static Arena arena;
static ClickTarget *places;
static int place_count;

void mouse_forget(void) {
    arena_free(&arena);
    places = NULL;
    place_count = 0;
}

void mouse_note(Box box, Spot spot) {
    *ARENA_PUSH(&arena, places, place_count) = (ClickTarget){box, spot};
}

void mouse_note_page(const Page *page, int first_line, Box area) {
    for (const PageSpot *on = page->spots; on < page->spots + page->spot_count; on++) {
        int row = on->line - first_line, end = on->end < area.width ? on->end : area.width;
        if (row >= 0 && row < area.height)
            mouse_note((Box){area.top + row, area.left + on->column, 1, end - on->column}, on->spot);
    }
}

// The topmost there: of the panes, or of what is in them. Its kind is SPOT_NONE if there is none.
static Spot spot_at(Point point, bool pane) {
    for (int i = place_count - 1; i >= 0; i--) {
        Box box = places[i].box;
        Spot spot = places[i].spot;
        if (point.row < box.top || point.row >= box.top + box.height || point.column < box.left ||
            point.column >= box.left + box.width || (spot.kind == SPOT_PANE || spot.kind == SPOT_PICTURE_PANE) != pane)
            continue;
        if (spot.cell_width)
            spot.value += (point.column - box.left) / spot.cell_width * spot.step;
        return spot;
    }
    return (Spot){0};
}

static void scroll_by_wheel(Scroll *scroll, Action action) {
    for (int i = 0; i < WHEEL_LINES; i++)
        scroll_act(scroll, action);
}

// The focus stays where it is.
static int turn_wheel(App *app, Spot pane, bool up) {
    Action action = up ? ACTION_UP : ACTION_DOWN;
    Scroll *picture = &app->scrolls[PANE_RESULTS];
    if (app->view == &help_view)
        scroll_by_wheel(&app->help_scroll, action);
    else if (app->view != &lesson_view || (app->present.on && !pane.kind))
        return up ? UP : DOWN;
    else if (pane.kind == SPOT_PICTURE_PANE && picture->length > picture->height)
        scroll_by_wheel(picture, action);
    else if (pane.kind == SPOT_PICTURE_PANE)
        picture_pane_act(app, up ? ACTION_CURSOR_UP : ACTION_CURSOR_DOWN);
    else if (pane.kind == SPOT_PANE && pane.value == PANE_THEORY)
        scroll_by_wheel(&app->scrolls[PANE_THEORY], action);
    else if (pane.kind == SPOT_PANE)
        lesson_move_in_pane(app, (Pane)pane.value, action);
    return 0;
}

// A second click on the same thing stands for the `key`.
static int choose(int *chosen, Spot spot, int key) {
    bool again = *chosen == spot.value;
    *chosen = (int)spot.value;
    return again ? key : 0;
}

static void follow_link(App *app, Spot link) {
    for (int i = 0; i < app->catalog.count; i++)
        if ((int64_t)hash_lasting_seed(app->catalog.entries[i].id) == link.value)
            app_open_lesson(app, i);
}

static int click(App *app, Spot pane, Spot spot) {
    Viewpoint *viewpoint = &app->picture.viewpoints[app->picture.shown];
    if (spot.kind == SPOT_KEY)
        return (int)spot.value;
    if (pane.kind && !app->picture.fills_screen)
        app->focus = pane.kind == SPOT_PANE ? (Pane)pane.value : PANE_RESULTS;
    switch (spot.kind) {
    case SPOT_FIELD: return choose(&app->field, spot, '\n');
    case SPOT_LESSON: return choose(&app->chosen, spot, '\n');
    case SPOT_LINK: follow_link(app, spot); return 0;
    case SPOT_ATTEMPT: return choose(&app->tuning.chosen, spot, '\n');
    case SPOT_TRIAL: app->tuning.pane.moved = true; return choose(&app->tuning.pane.cursor, spot, ' ');
    case SPOT_ROW: app->variant = (int)spot.value; break;
    case SPOT_PICTURE: app->picture.shown = (Picture)spot.value; break;
    case SPOT_ELEMENT:
        viewpoint->x = spot.value;
        viewpoint->y = spot.row;
        viewpoint->moved = true;
        return 0;
    default: return 0;
    }
    scroll_to(&app->scrolls[PANE_RESULTS], 0);
    return 0;
}

int mouse_act(App *app, int event, Point pointer) {
    Spot pane = spot_at(pointer, true);
    if (app->view != &list_view)
        app->prompt.active = false;
    return event == CLICK ? click(app, pane, spot_at(pointer, false)) : turn_wheel(app, pane, event == WHEEL_UP);
}
