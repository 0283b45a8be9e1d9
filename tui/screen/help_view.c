// The keys, and how to read a result.
#include "tui/screen/app.h"
#include "tui/text/markdown.h"

static const char reading_results[] =
    "## Reading a result\n"
    "Every element of the output is compared with a reference from the CPU.\n\n"
    "- `✓ correct` and `✗ wrong` are that comparison's verdict. `! error` and `- not run` leave no output to compare.\n"
    "- A time is the median of repeated runs on a GPU, with its cache flushed. The simulator gives none.\n"
    "- GB/s counts the bytes that any solution must read and write.\n"
    "- `2.1x` is the speed-up over the first correct row, and `≈` is too close to call.\n";

static void draw(App *app) {
    Box box = layout_make(app->columns, app->rows, PANE_THEORY, 0, 0).whole;
    Page page = {.width = box_text_width(box)}, title = pane_title(box, "Help");
    keys_render(&page);
    markdown_render(&page, reading_results);
    pane_draw(box, true, &title, &page, &app->help_scroll);
    page_free(&page);
}

static void act(App *app, Action action, int key) {
    (void)key;
    if (action == ACTION_BACK || action == ACTION_ENTER)
        app->view = app->view_before_help;
    scroll_act(&app->help_scroll, action);
}

static void footer(App *app, Page *page) {
    (void)app;
    footer_keys(page, "↑↓ scroll|Esc back|q back");
}

const View help_view = {draw, act, NULL, footer};
