// Comparisons. The decoder builds set, and setp's second result and Boolean operation, out of these.
#include "sim/row_skeleton.h"

#define ROW4 ROW_HANDLER
#include "sim/rows_compare.def"
#undef ROW4

#define ROW4 ROW_ENTRY
const Row compare_rows[] = {
#include "sim/rows_compare.def"
    {0}};
