// What kernels have printed and the host has not yet taken. As in a GPU's buffer, new output overwrites the oldest.
#pragma once
#include "base/text.h"

typedef struct {
    char file[512];
    int line;
} PrintPlace;

typedef struct {
    PrintPlace first; // of the earliest call
    Text text;
    Text lengths;  // a size_t for each call of printf
    uint64_t lost; // calls whose output was overwritten
} Printed;

// `buffer_bytes` is cudaLimitPrintfFifoSize.
void printed_add(Printed *printed, const char *text, size_t length, size_t buffer_bytes);
Text printed_take(Printed *printed, size_t buffer_bytes, uint64_t *lost); // leaves it empty
