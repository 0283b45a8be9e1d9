// What reading a subject's formulas and working them out have in common.
#pragma once
#include "base/shape.h"
#include "base/text.h"
#include "subject/expression.h"
#include "subject/subject.h"

bool is_real_literal(const char *text, double *value);
void scope_set_data(Scope *scope, const Subject *subject);     // the rows and columns of each of its data files
void scope_set_shape(Scope *scope, bool is_grid, Shape shape); // block.x…, and threads or blocks

// The kernel's name with the values in its braces. With no `name` to fill, it only checks them.
bool kernel_name(const char *pattern, const Scope *scope, Text *name, Error *error);
