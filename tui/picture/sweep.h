// A sweep of one row as a picture: bars for one axis, a heat map for two, and under either what it comes to.
#pragma once
#include "lab/sweep.h"
#include "tui/text/page.h"

typedef struct {
    const Sweep *sweep; // ranked
    const Lab *lab;
    Goal goal;
    int cursor;           // a point
    bool plots_bandwidth; // in place of the time
    const Trial *copied;  // whose source text is shown in place of the words on the cursor; or NULL
} Plot;

void plot_render(Page *page, const Plot *plot, int height);

// sweep_bars.c and sweep_map.c. Each scrolls so as to keep the cursor within `height` lines.
void plot_bars_render(Page *page, const Plot *plot, int height);
void plot_map_render(Page *page, const Plot *plot, int height);

// What both draw: a contender's time or bandwidth, in the unit that suits the largest.
typedef struct {
    double least, most; // 0 if there is no contender
    double unit;
    const char *unit_name;
} Extent;

double plot_figure(const Plot *plot, const Trial *trial); // 0 if it is no contender
Extent plot_extent(const Plot *plot);
void plot_caption_render(Page *page, const Plot *plot, Extent extent); // adds to the open line

// The first of the `shown` items, of `count`, that have the cursor in their middle.
int plot_window(int cursor, int count, int shown);
