// A table as RFC 4180 has it, in which text stays text for a spreadsheet and for a terminal.
#pragma once
#include "base/text.h"

// A zeroed one is empty. Write `text` out as it is, with fputs: its rows end in CR LF.
typedef struct {
    Text text;
    bool in_row;
} Csv;

// Each adds a field to the open row.
void csv_text(Csv *csv, const char *text); // what would be taken for a formula gets a ' in front
void csv_integer(Csv *csv, int64_t value);
void csv_figure(Csv *csv, double value); // empty unless it is above 0, which stands for "not known"
void csv_real(Csv *csv, double value);   // empty for a NaN

void csv_end_row(Csv *csv);
