// Tuning in words, for the lab and the commands alike. All but the paragraphs add to the open line.
#pragma once
#include "lab/sweep.h"
#include "tui/text/page.h"

// comparison.c
Label label_bandwidth(Score score);             // "~1861 GB/s"; empty if not known
Label label_gflops(Score score);                // "~4210 GFLOP/s", likewise
Label label_share(const Lab *lab, Score score); // "~61%" of the peak; empty if not known
Label label_pace(Score score, Score baseline);  // "1.25x faster", "no clear difference, other work"
Style style_of_pace(Score score, Score baseline);
void bar_render(Page *page, Style style, double share, int width); // in eighths of a column; something always shows
void right_render(Page *page, Style style, int width, const char *text);
void pin_render(Page *page, const Pin *pin);
void pin_paragraph(Page *page, const Pin *pin, Score score, int indent);
void peak_paragraph(Page *page, const Lab *lab, Score score, int indent);

// details.c. What a ~ means, if there is `any`.
void estimates_paragraph(Page *page, const Lab *lab, bool any);

// sweep.c
void point_render(Page *page, Style style, const Sweep *sweep, int point); // "block=16x16 n=2^20"
void trial_verdict_render(Page *page, const Trial *trial);                 // "✗ wrong"
const char *trial_mark(const Trial *trial);                                // the sign of that, or of its rank
Style trial_style(const Trial *trial);
const char *trial_reason(Arena *arena, const Trial *trial); // why it is not simply correct, on one line; or ""
const char *unused_sentence(Arena *arena, const Sweep *sweep, const Lab *lab, int row, int axis); // NULL if it is used
// For a row that has been ranked: its unused axes, and its best points and those too close to them, or why it has none.
// Where groups of points each have a best, `only` chooses one, unless it is NULL.
void best_paragraph(Page *page, const Sweep *sweep, const Lab *lab, int row, Goal goal, const char *lead,
                    const Trial *only);
bool trial_source(const Sweep *sweep, const Lab *lab, const Trial *trial,
                  Text *lines); // as settings_as_source, with a comment
void trial_source_render(Page *page, const Sweep *sweep, const Lab *lab, const Trial *trial); // as a paragraph
