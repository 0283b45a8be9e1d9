#include "tui/terminal/layout.h"

enum { FRAME = 2, LEAST_RESULTS_HEIGHT = 6, NARROWEST_THEORY = 46, WIDEST_THEORY = 90, RESULTS_WIDTH = 64 };

static int smaller(int a, int b) {
    return a < b ? a : b;
}

Layout layout_make(int columns, int rows, Pane focus, int launch_lines, int result_rows) {
    Box whole = {1, 0, rows - 2, columns}, column = whole;
    Layout layout = {.whole = whole};
    Pane upper = PANE_LAUNCH;
    int upper_height = smaller(launch_lines + FRAME, whole.height - LEAST_RESULTS_HEIGHT);
    if (columns >= SIDE_BY_SIDE_COLUMNS) {
        int width = smaller(smaller(columns / 2, columns - RESULTS_WIDTH), WIDEST_THEORY);
        width = width < NARROWEST_THEORY ? NARROWEST_THEORY : width;
        layout.panes[PANE_THEORY] = (Box){whole.top, 0, whole.height, width};
        column.left = width;
        column.width -= width;
    } else if (focus == PANE_THEORY) {
        upper = PANE_THEORY;
        upper_height = whole.height - smaller(result_rows + FRAME, whole.height / 2);
    }
    layout.panes[upper] = (Box){column.top, column.left, upper_height, column.width};
    layout.panes[PANE_RESULTS] =
        (Box){column.top + upper_height, column.left, column.height - upper_height, column.width};
    return layout;
}
