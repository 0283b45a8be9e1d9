#include "subject/formula.h"

#include "base/arena.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

bool is_real_literal(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && !*end && strpbrk(text, ".eE") && isfinite(*value);
}

void scope_set_data(Scope *scope, const Subject *subject) {
    for (int i = 0; i < subject->data_count; i++) {
        scope_set(scope, subject->data[i].rows_name, (int64_t)subject->data[i].shape.rows);
        scope_set(scope, subject->data[i].columns_name, (int64_t)subject->data[i].shape.columns);
    }
}

void scope_set_shape(Scope *scope, bool is_grid, Shape shape) {
    static const char *const names[2][4] = {{"block.x", "block.y", "block.z", "threads"},
                                            {"grid.x", "grid.y", "grid.z", "blocks"}};
    for (int i = 0; i < 3; i++)
        scope_set(scope, names[is_grid][i], shape.axis[i]);
    scope_set(scope, names[is_grid][3], shape_volume(shape));
}

bool kernel_name(const char *pattern, const Scope *scope, Text *name, Error *error) {
    Arena arena = {0};
    bool ok = true;
    while (ok && *pattern) {
        size_t plain = strcspn(pattern, "{"), inside = pattern[plain] ? strcspn(pattern + plain + 1, "}") : 0;
        if (name)
            text_append(name, pattern, plain);
        pattern += plain;
        if (!*pattern)
            break;
        const char *expression = arena_copy(&arena, pattern + 1, inside);
        int64_t value = 0;
        pattern += 1 + inside;
        ok = (*pattern++ == '}' || FAIL(error, ERROR_INPUT, "the kernel's name has a { with no }")) &&
             (name ? expression_value(expression, scope, &value, error) : expression_check(expression, scope, error));
        if (ok && name)
            text_format(name, "%" PRId64, value);
    }
    arena_free(&arena);
    return ok;
}
