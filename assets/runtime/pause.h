// Between the two files that are linked into a program on a real GPU. While recorder.c holds the program to capture a
// launch, activity.c leaves that time and those calls out of its records. It is linked only if the toolkit has CUPTI.
#pragma once
#include <cuda.h>

__attribute__((weak)) void cudalab_pause_begins(void);
__attribute__((weak)) void cudalab_pause_copies_in(CUcontext context, CUstream stream);
__attribute__((weak)) void cudalab_pause_ends(void);
