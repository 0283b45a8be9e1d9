// Counters as a learner should read them: not as totals, but for each request, and beside the best that can be had.
#pragma once
#include "report/launch.h"
#include "tui/text/page.h"

enum { ROW_NAME_WIDTH = 15 };

void counters_begin_row(Page *page, const char *name, int indent); // for a row of the caller's, in line with these

// A line for each kind of work that the launch did.
void counters_render(Page *page, const Counters *counters, int indent);

// Only those for memory, with bank conflicts by name.
void counters_memory_render(Page *page, const Counters *counters, int indent);
bool counters_waste(const Counters *counters); // sectors or wavefronts

// What the average warp of a launch executes, in which a loop counts once for each round.
void counters_warp_render(Page *page, const LaunchRecord *launch, int indent);

// One figure of a source line, short enough for a margin.
typedef struct {
    Label brief;
    bool wasteful;
} Figure;

enum { MOST_FIGURES = 7, FIGURE_WIDTH = 12 };

// Yields how many there are.
int counters_figures(const Counters *counters, Figure figures[MOST_FIGURES]);

// What a line asks of the memory system, for ranking lines against each other.
double counters_cost(const Counters *counters);
