// Which lane holds which element of a matrix on the tensor cores.
#include "tui/picture/warp.h"

enum { LABEL_WIDTH = 4, NARROW_CELL = 3, WIDE_CELL = 6 };

void fragment_render(Page *page, const WarpStep *step, int lines) {
    int rows = step->columns ? (int)strlen(step->holders) / 2 / step->columns : 0;
    bool has_room = LABEL_WIDTH + WIDE_CELL * step->columns <= page->width;
    int cell = has_room ? WIDE_CELL : NARROW_CELL;
    int columns = (int)picture_clamp((page->width - LABEL_WIDTH) / cell, 1, step->columns);
    page_add(page, STYLE_FAINT,
             has_room ? M_("Each element's lane, and its place among that lane's") : M_("Each element's lane"));
    page_end(page);
    page_pad(page, LABEL_WIDTH);
    for (int column = 0; rows && column < columns; column++)
        page_add(page, STYLE_FAINT, "%2d%*s", column, cell - 2, "");
    page_end(page);
    for (int row = 0; row < rows && row < lines - 2; row++) {
        page_add(page, STYLE_FAINT, "%2d  ", row);
        for (int column = 0; column < columns; column++) {
            const char *holder = step->holders + (ptrdiff_t)2 * (row * step->columns + column);
            int lane = (holder[0] - HOLDER_ZERO) & (LANE_COUNT - 1);
            page_add(page, lane ? STYLE_PLAIN : STYLE_ACCENT, "%2d", lane);
            page_add(page, STYLE_FAINT, has_room ? ".%-2d " : " ", (holder[1] - HOLDER_ZERO) & (2 * LANE_COUNT - 1));
        }
        page_end(page);
    }
}
