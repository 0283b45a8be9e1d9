// Between the files that are linked into a program on a real GPU. While gpu_capture.h holds the program to capture a
// launch, the others leave that time and those calls out.
#pragma once
#include <cuda.h>

// clocks.c
void cudalab_clocks_stop(void);
void cudalab_clocks_go_on(void);

// activity.c, which is linked only if the toolkit has CUPTI.
__attribute__((weak)) void cudalab_pause_begins(void);
__attribute__((weak)) void cudalab_pause_copies_in(CUcontext context, CUstream stream);
__attribute__((weak)) void cudalab_pause_ends(void);
