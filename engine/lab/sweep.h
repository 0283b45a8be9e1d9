// A sweep: rows of a lab run at each point of a grid of settings. Like the lab, it never waits.
#pragma once
#include "lab/lab.h"

enum { MOST_SWEEP_POINTS = 4096, MOST_SEARCHED_POINTS = 1 << 30, MOST_SWEEP_AXES = MOST_PARAMETERS + 5 };

typedef struct {
    const char *name; // of a setting, or block.x, block.y or block.z
    const char **values;
    int count;
} SweepAxis;

typedef enum { RANK_NONE, RANK_CLOSE, RANK_BEST } Rank; // the second is no clear difference against the best

// What "best" means: the least time among points that do the same work, or if no two do, the most bandwidth.
typedef enum { GOAL_TIME, GOAL_BANDWIDTH, GOAL_NONE } Goal;

// What a row makes of an axis. The last is a block that its steps override, and that its grid still follows.
typedef enum { AXIS_USED, AXIS_UNUSED, AXIS_ONLY_FOR_GRID } AxisUse;

// One row at one point.
typedef struct Trial {
    int point, row;
    int turn; // the lowest goes first
    Result result;
    bool awaits_check;  // beside a GPU, the simulator has yet to look for races
    bool is_whole;      // it is not sampled again, since its sample has been the best
    bool is_surrounded; // a search has tried all its neighbours
    Rank rank;
    const struct Trial
        *repeats; // an earlier contender that differs only in unused axes, and whose rank it has; or NULL
} Trial;

// Begin with a zeroed one that has its `base`, and add axes.
typedef struct {
    Arena arena;
    Settings base;
    SweepAxis axes[MOST_SWEEP_AXES];
    int axis_count;
    AxisUse uses[MOST_ROWS][MOST_SWEEP_AXES]; // by row
    Trial *trials; // by point, with the last axis changing fastest, and within a point by row; or as searched
    int trial_count, row_count;
    int budget; // of runs, set before the axes; or 0. Where it is too small for all, the trials are those of a search
    int drawn[MOST_ROWS + 1]; // by row: how many points a search has drawn from the whole space
    Trial *current;           // that a worker has
    Result simulation;        // of that one, beside a GPU
    bool running;
} Sweep;

// sweep_axes.c. "n=2^20, 2^21". A value that comes twice counts once.
bool sweep_add_axis(Sweep *sweep, const char *range, Error *error);
bool sweep_is_over(const Sweep *sweep, const char *assignment); // whether an axis leaves nothing of "NAME=VALUE"
int sweep_point_count(const Sweep *sweep);
int sweep_place(const Sweep *sweep, int point, int axis);                 // which of the axis's values the point has
int sweep_point_with(const Sweep *sweep, int point, int axis, int place); // the same but for that axis
int sweep_base_place(const Sweep *sweep, int axis); // of the base's value; -1 if the axis lacks it
const char *sweep_value(const Sweep *sweep, int point, int axis);
Settings sweep_settings(const Sweep *sweep, int point);
Settings sweep_settings_for(const Sweep *sweep, int point, const Subject *subject); // each captured launch has its own
json_t *sweep_point_json(const Sweep *sweep, int point); // the swept names, with values as in `params`

// sweep_range.c. The values worth trying, around those of the base. `shape` is the grid that the base stands for.
void sweep_suggest_block(Sweep *sweep, int axis);
void sweep_suggest_block_map(Sweep *sweep); // y, and then x
void sweep_suggest_grid(Sweep *sweep, int axis, Shape shape, Shape automatic);
void sweep_suggest_parameter(Sweep *sweep, int index);

// sweep.c. The lab must have its device, and for the learner's own row it must have run that.
void sweep_prepare(Sweep *sweep, const Lab *lab, int only); // one row, or ALL_VARIANTS
void sweep_begin_near_base(Sweep *sweep);                   // so that what matters most comes first
void sweep_start(Sweep *sweep, Lab *lab);                   // or goes on with what a stop has left
void sweep_advance(Sweep *sweep, Lab *lab);                 // after each lab_advance; it stops if no link can be had
void sweep_stop(Sweep *sweep, Lab *lab);                    // keeps what is done
void sweep_forget(Sweep *sweep, Lab *lab);                  // stops, and keeps nothing
void sweep_free(Sweep *sweep);                              // once it is stopped

typedef struct {
    int done, unchecked; // the second are among the first
} SweepTally;

SweepTally sweep_tally(const Sweep *sweep);
bool sweep_is_complete(const Sweep *sweep);

// sweep_search.c. A search begins with a trial for each row, and adds one whenever all are done.
int64_t sweep_space(const Sweep *sweep); // the runs that it takes to try everything
bool sweep_is_search(const Sweep *sweep);
int sweep_run_count(const Sweep *sweep); // that it may come to
int sweep_home(const Sweep *sweep);      // the point with the base's values, or else those in the middle
void sweep_search_on(Sweep *sweep, const Lab *lab);

// as_source.c. Adds the lines of CUDA that set these macros and this launch. False if the variant cannot run so.
bool settings_as_source(const Settings *settings, const Variant *variant, Text *lines);
void captured_trial_as_source(const Sweep *sweep, const Trial *trial, Text *lines); // of the user's own program

// sweep_use.c
bool sweep_axis_is_launch(const SweepAxis *axis); // the block, one of its axes, or the grid
AxisUse sweep_find_use(const Sweep *sweep, const Variant *variant, int axis);
bool sweep_is_unused(const Sweep *sweep, int row); // its points differ only in unused axes, so that none is ranked

// sweep_rank.c. A contender is correct, not by luck, and timed on the sweep's own device.
bool sweep_is_contender(const Sweep *sweep, const Trial *trial);
bool sweep_is_unconfirmed(const Sweep *sweep, const Trial *trial); // a sample of the user's own launch
Goal sweep_rank(Sweep *sweep, int row);                            // sets the ranks of the row's trials
// The best of its row among those that do the trial's work, or else the first best; NULL if there is none.
const Trial *sweep_best_for(const Sweep *sweep, const Trial *like);
