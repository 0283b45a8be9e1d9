// The files that `cudalab grade` writes. One that someone has changed is kept under another name.
#pragma once
#include "grade/gradebook.h"

bool feedback_write(const Gradebook *book, const char *folder, Error *error); // NAME.txt for each student
bool workbook_write(const Gradebook *book, const char *path, Error *error);   // the table of --csv, as .xlsx
bool gradescope_write(const Gradebook *book, const char *path, Error *error); // of the first student
