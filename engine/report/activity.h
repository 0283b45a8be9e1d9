// When a launch or a copy ran, in microseconds, and in which stream.
#pragma once
#include <stdbool.h>

typedef struct {
    int stream;
    bool has_start; // only a program's work can have one
    double start_us;
    double time_us; // 0 if not known
} Activity;
