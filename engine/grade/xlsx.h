// A workbook of one sheet (Office Open XML). Each cell has a type, so a spreadsheet guesses nothing, in any locale.
#pragma once
#include "base/text.h"

// A zeroed one is empty.
typedef struct {
    Text rows, cells; // as XML: those that have ended, and the open row
} Xlsx;

// Each adds a cell to the open row.
void xlsx_text(Xlsx *xlsx, const char *text);
void xlsx_real(Xlsx *xlsx, double value); // empty for a NaN

void xlsx_end_row(Xlsx *xlsx);
bool xlsx_finish(Xlsx *xlsx, Text *file, Error *error); // frees the workbook
