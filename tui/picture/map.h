// What the pictures of buffers share: the window that a zoom and a cursor select, and the words for one element.
#pragma once
#include "tui/picture/picture.h"
#include "worker/snapshot.h"

enum { MOST_INPUTS_SHOWN = 2, LEVEL_NUMBERS = -1, ROOMY_LINES = 12 };

typedef struct {
    const char *name;
    bool is_matrix, is_real;
    int64_t rows, columns;
    const Buffer *declared; // in the lesson, or NULL
    int channels;           // elements in a pixel, if it is an image; else 0
} Sheet;

// The buffers of a row at the size that this source runs.
typedef struct {
    Result planned;
    Sheet sheets[MOST_JOB_BUFFERS];
    int count, output; // -1 if the check has no output
    int inputs[MOST_INPUTS_SHOWN], input_count;
    double black, white; // of the picture that fills a buffer; both 0 if there is none
    bool is_pending;     // a worker has yet to say which there are
} Sheets;

const Subject *scene_subject(const Scene *scene); // the exercise's own, for the learner's row

void sheets_open(Sheets *sheets, const Scene *scene, AnswerSource source);
void sheets_close(Sheets *sheets);
int sheets_pick(const Sheets *sheets, int first, const Viewpoint *viewpoint);

static inline int64_t sheet_count(const Sheet *sheet) {
    return sheet->rows * sheet->columns;
}

// A cell stands for 2^level elements along each axis that does not fit otherwise. A vector is wrapped into lines.
typedef struct {
    const Sheet *sheet;
    int columns, rows; // room, in cells
    int cell_width;
    int level;
    bool by_rows;  // a cell never spans rows
    bool is_image; // its cells are square, in pixels
    bool snug;     // the widest view fills its room, with cells that need be no power of two
    int64_t x, y;  // the cursor
} Map;

int sheet_heading_width(const Sheet *sheet); // of the longest
int map_margin(const Sheet *sheet);          // for the index at the start of a line
Map map_make(const Sheet *sheet, int width, int rows, int cell_width, const Viewpoint *viewpoint);
int map_widest_level(const Map *map); // at which all fits
int map_lines(const Map *map);
json_t *map_window(const Map *map); // a window of docs/internals/worker.md, with what is needed to draw its answer
json_t *map_cursor(const Map *map);

// Moves the cursor, zooms from `level` down to `nearest` at most, or changes the buffer. False for other keys.
bool map_steer(const Map *map, int level, int nearest, int widest, Viewpoint *viewpoint, Steer steer);
void map_seek(const Map *map, const json_t *marked, Viewpoint *viewpoint);

// An answered window.
typedef struct {
    const json_t *json, *cells;
    bool is_matrix;
    int64_t left, top, across, down;
    int count, wrap, lines, cell_width, margin;
    int cursor; // its cell, or -1
} Panel;

Panel panel_read(const json_t *window, const json_t *cursor);
double panel_number(const Panel *panel, int cell, int position); // NaN if there is none
int panel_marks(const Panel *panel, int cell);
void panel_begin_line(Page *page, const Panel *panel, int line);
void panel_title_render(Page *page, const Panel *panel); // adds to the open line

void element_name_render(Page *page, const json_t *cursor);                       // adds to the open line
void element_author_render(Page *page, const Scene *scene, const json_t *answer); // ends it
int element_extra_lines(const Scene *scene); // that this and the simulator's label may take beyond one
