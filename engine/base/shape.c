#include "base/shape.h"

#include <inttypes.h>
#include <stdio.h>

Label shape_label(Shape shape) {
    const int64_t *axis = shape.axis;
    Label label;
    if (axis[2] != 1)
        snprintf(label.text, sizeof label.text, "%" PRId64 "x%" PRId64 "x%" PRId64, axis[0], axis[1], axis[2]);
    else if (axis[1] != 1)
        snprintf(label.text, sizeof label.text, "%" PRId64 "x%" PRId64, axis[0], axis[1]);
    else
        snprintf(label.text, sizeof label.text, "%" PRId64, axis[0]);
    return label;
}

Label shape_place(Shape shape, uint64_t index) {
    uint64_t width = (uint64_t)shape.axis[0], height = (uint64_t)shape.axis[1];
    uint64_t x = index % width, y = index / width % height, z = index / width / height;
    Label label;
    if (shape.axis[2] != 1)
        snprintf(label.text, sizeof label.text, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", x, y, z);
    else if (shape.axis[1] != 1)
        snprintf(label.text, sizeof label.text, "(%" PRIu64 ", %" PRIu64 ")", x, y);
    else
        snprintf(label.text, sizeof label.text, "%" PRIu64, x);
    return label;
}
