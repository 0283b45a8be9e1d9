// Where the panes go. This is arithmetic only.
#pragma once
#include <stdbool.h>

enum {
    LEAST_COLUMNS = 80,
    LEAST_ROWS = 24, // the lab is made for these
    CRAMPED_COLUMNS = 40,
    CRAMPED_ROWS = 14, // and below these it only asks for more room
    SIDE_BY_SIDE_COLUMNS = 100,
};

typedef enum { PANE_THEORY, PANE_LAUNCH, PANE_RESULTS, PANE_COUNT } Pane;

// With its frame. A hidden pane has no height.
typedef struct {
    int top, left, height, width;
} Box;

typedef struct {
    int row, column;
} Point;

typedef struct {
    Box whole; // between the title line and the line of keys
    Box panes[PANE_COUNT];
} Layout;

// A narrow screen shows the theory or the launch, whichever has the focus, and the results under either.
Layout layout_make(int columns, int rows, Pane focus, int launch_lines, int result_rows);

static inline int box_text_width(Box box) {
    return box.width - 4;
}
static inline int box_text_height(Box box) {
    return box.height - 2;
}
