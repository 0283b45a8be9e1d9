// A copy of a pack for students. It has only the files that the lessons name, and measures in place of the solutions.
#pragma once
#include "lab/lab.h"
#include "lesson/catalog.h"

// `folder` must be new or empty. `tell` hears of each exercise before it is measured.
bool handout_make(const Catalog *catalog, const char *folder, const LabOptions *options, void (*tell)(const char *id),
                  Error *error);
