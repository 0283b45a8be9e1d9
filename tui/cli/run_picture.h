// A picture as text, for `cudalab run`.
#pragma once
#include "lab/lab.h"

bool run_picture_find(const char *name, Picture *picture, Error *error);
void run_picture_print(Lab *lab, Picture picture, int row); // of a row that is done
