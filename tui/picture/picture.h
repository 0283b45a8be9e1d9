// The pictures of one result. Each is a small table of callbacks that draws on a page, with no curses.
#pragma once
#include "lab/lab.h"
#include "tui/text/page.h"

typedef enum {
    STEER_LEFT,
    STEER_RIGHT,
    STEER_UP,
    STEER_DOWN,
    STEER_IN,
    STEER_OUT,
    STEER_PREVIOUS,
    STEER_NEXT,
    STEER_MODE,
    STEER_SHAPE,
    STEER_SEEK,
} Steer;

// Where the learner is in a picture, which gives these their meaning. All are 0 when a lesson opens.
typedef struct {
    int64_t x, y, item;
    int zoom, mode, shape;
    bool moved, zoomed; // until then a picture chooses for itself
    int digits;         // of the longest number so far, so that columns do not jump about
} Viewpoint;

typedef struct {
    Lab *lab;
    int row;
    int height; // lines in view. A longer page scrolls
    Viewpoint *viewpoint;
    bool printed; // by a command, where no key can show more
} Scene;

typedef struct {
    const char *title;
    bool of_all_rows;    // so a command prints it once
    bool is_of_a_launch; // so that of a whole program it shows one, which the user chooses
    void (*draw)(Page *page, const Scene *scene);
    // Both are optional. `steer` gets an empty page of the width that is drawn, and yields whether it took the key.
    bool (*steer)(Page *page, const Scene *scene, Steer steer);
    const char *keys; // for the bottom line: "key meaning|key meaning|"
} Painter;

extern const Painter details_painter, output_painter, launch_painter, warp_painter, roofline_painter;

const Painter *picture_painter(Picture picture);

// Both leave a line for the launch that is shown, where there is a choice.
void picture_draw(Page *page, const Painter *painter, Scene scene);
bool picture_steer(Page *page, const Painter *painter, Scene scene, Steer steer);

// Adds the titles to the open line: as many as fit, around the one that is shown.
void picture_tabs_render(Page *page, Picture shown);

// Takes the question over, and asks it about the scene's row: see lab_ask. With no answer to draw yet, it yields NULL
// and puts the reason on the page.
const json_t *picture_ask(Page *page, const Scene *scene, AnswerSource source, json_t *question);

// What there is to say of a row that has nothing to draw: that it is not done, why it failed, or else the `reason`.
void picture_lack_render(Page *page, const Scene *scene, const char *reason);

// Beside a GPU, a line that begins with `what` and names the settings in which the simulator's run differs.
void picture_origin_render(Page *page, const Scene *scene, const char *format);

// These add to the open line: a line of the row's source, unless an exercise hides it; and the views of a picture.
void picture_source_render(Page *page, const Scene *scene, int line);
void picture_modes_render(Page *page, const char *const *names, int count, int shown);

static inline int64_t picture_clamp(int64_t value, int64_t least, int64_t most) {
    return value > most ? most : value < least ? least : value;
}

static inline int64_t picture_wrap(int64_t value, int64_t count) {
    return count > 0 ? (value % count + count) % count : 0;
}
