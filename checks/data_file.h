// The numbers in a PGM, PPM or .npy file.
#pragma once
#include "base/arena.h"

#include <stdint.h>

enum { MOST_DATA_BYTES = 2 << 20 }; // of all of a lesson's files: a request holds them twice, at two digits a byte

// A matrix. Of an array with more axes, the last is the columns and the others make the rows.
typedef struct {
    uint64_t rows, columns;
    int channels;   // columns for each pixel of a picture: 1 or 3. Of an array, 0
    double *values; // a picture's are from 0 for black to 1 for white
} DataTable;

// The kind of file is told by how it begins. The error names no file.
bool data_file_read(Arena *arena, const char *bytes, size_t size, DataTable *table, Error *error);

// How a table fills a buffer that has another shape. With the first it does not.
#define FIT_NAMES "exact scale repeat"
typedef enum { FIT_EXACT, FIT_SCALE, FIT_REPEAT } DataFit;

// For this element of a buffer of that shape. A vector, whose `rows` are 0, takes all of the table's rows, one after
// another.
double data_table_at(const DataTable *table, DataFit fit, uint64_t rows, uint64_t columns, uint64_t element);
