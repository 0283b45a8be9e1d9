// A program's launches or copies, gathered into those that differ in nothing but their times.
#pragma once
#include "report/copy.h"
#include "report/launch.h"

enum { MOST_GROUPS = 32 };

typedef struct {
    const LaunchRecord *launch; // the first of them is one of these two
    const CopyRecord *copy;
    size_t count;
    double time; // of them all
} Group;

typedef struct {
    Group items[MOST_GROUPS];
    int count;
    size_t others; // launches or copies that found no room
} Groups;

Groups groups_of_launches(const Launches *launches);
Groups groups_of_copies(const Copies *copies);
