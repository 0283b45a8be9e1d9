// The files that `cudalab grade` writes for students.
#pragma once
#include "grade/gradebook.h"

// NAME.txt for each student. A file that someone has changed is kept under another name.
bool feedback_write(const Gradebook *book, const char *folder, Error *error);
bool gradescope_write(const Gradebook *book, const char *path, Error *error); // of the first student
