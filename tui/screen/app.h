// The lab's screen: its state, and the views that take turns to fill it.
#pragma once
#include "base/watch.h"
#include "grade/grader.h"
#include "lab/ahead.h"
#include "learner/progress.h"
#include "lesson/catalog.h"
#include "tui/picture/picture.h"
#include "tui/screen/debugger.h"
#include "tui/screen/keys.h"
#include "tui/screen/mouse.h"
#include "tui/screen/own_program.h"
#include "tui/screen/present.h"
#include "tui/screen/tuning.h"
#include "tui/terminal/terminal.h"

typedef struct {
    void (*draw)(App *app);
    void (*act)(App *app, Action action, int key);
    void (*type)(App *app, int key); // while the prompt is active
    void (*footer)(App *app, Page *page);
} View;

extern const View lesson_view, list_view, help_view, debug_view;

// A pane's place in its text. `height` and `length` are those of the last drawing.
typedef struct {
    int top, height, length;
    bool follows_end; // while the text changes, until it is scrolled
} Scroll;

typedef enum { READING_THEORY, READING_CODE, READING_EXERCISE } Reading;

// The learner's answer to the open lesson's exercise. Its text is the lab's `own`.
typedef struct {
    Arena arena;
    Grader grader;
    Watch watch;
    int index; // of that exercise, in the lesson
    bool has_grader, needs_grading, unreadable;
} OwnAnswer;

typedef struct {
    Picture shown;
    bool fills_screen;
    Box box; // of the last drawing
    Viewpoint viewpoints[PICTURE_COUNT];
} PicturePane;

struct App {
    Catalog catalog;
    Watch lesson_files;
    Lab lab;
    Ahead ahead;
    Progress progress;
    OwnAnswer answer;
    OwnSession own;
    bool restores_settings; // once the back end is known
    Settings kept;          // the settings that the progress has
    const Lesson *opened;   // whose subject the lab has
    int lesson;             // -1 while none is open
    const View *view, *view_before_help;
    int columns, rows;
    Theme theme; // as asked for
    bool quits, has_had_key;
    Prompt prompt;
    char notice[MESSAGE_SIZE]; // shown in place of the keys until the next key
    bool notice_is_error;
    Action asked; // what the notice asks a yes for, or ACTION_NONE

    Pane focus;
    int field, variant;
    Reading shown;
    bool shows_answer, seeks_answer;
    Page reading; // the theory or the source, kept from frame to frame
    Scroll scrolls[PANE_COUNT];
    PicturePane picture;
    Presentation present;
    Tuning tuning;
    DebugScreen debugger;
    int held_keys[256], held_count; // typed ahead of the debugger's or a picture's answer

    Prompt reply; // to a question of the link's command
    int losses_told;

    bool by_path; // the list, n and p follow the learning path, and not the tracks
    Prompt search;
    int chosen; // in the list
    Scroll list_scroll, help_scroll;
};

void app_notify(App *app, bool is_error, const char *format, ...) PRINTF_LIKE(3, 4);
void app_ask(App *app, Action action, const char *question);
void app_show_list(App *app, bool searching);

// open_lesson.c
void app_open_lesson(App *app, int index);
void app_reread_lesson(App *app); // the open one, leaving the reader where they are
void app_trust_pack(App *app);
void app_rerun(App *app);
void app_show_reading(App *app, Reading reading);
bool app_restore_settings(App *app); // true if that has changed them
void app_keep_progress(App *app);
void app_note_answer_seen(App *app);

// list_view.c. A newcomer follows the path, and whoever has used the lab before it had one keeps the tracks.
void list_restore_order(App *app);

// lesson_view.c
void lesson_reading_draw(App *app, Box box);
void lesson_move_in_pane(App *app, Pane pane, Action action);

// Draws the page in a frame, and frees the title.
void pane_draw(Box box, bool focused, Page *title, const Page *page, Scroll *scroll);
Page pane_title(Box box, const char *name);
void scroll_act(Scroll *scroll, Action action);
void help_open(App *app);
void scroll_to(Scroll *scroll, int line);
void scroll_reveal(Scroll *scroll, Box box, int line);

// picture_pane.c. The first draws the rows and the picture under them, and frees the title.
void picture_pane_draw(App *app, Box box, Page *title, const Page *rows);
void picture_screen_draw(App *app);
void picture_screen_prepare(App *app); // has the picture computed, so that it is there when it is shown
const char *picture_pane_keys(App *app);
bool picture_pane_act(App *app, Action action); // false if the action is not the picture's
bool picture_pane_steers(Action action);
bool picture_pane_holds(App *app, Action action); // as drawn last, the picture lacks the answer that the action needs
bool picture_pane_footer(App *app, Page *page);   // false unless the picture has the focus

// "key meaning|key meaning|…": as many as fit, and always the last two.
void footer_keys(Page *page, const char *hints);
void footer_prompt(Page *page, const Prompt *prompt, const char *label, const char *hint);
