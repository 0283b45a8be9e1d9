// A matrix as an image, with two pixels in each character.
#include "tui/picture/drawing.h"

#include <math.h>

enum { FIRST_COLOUR = 16, FIRST_GREY = 232, GREYS = 24, FIRST_CHANNEL = 3 };

typedef struct {
    int colour; // xterm's number
    double light;
} Pixel;

// The black and white of the lesson's picture, so that output and input compare; unless the values are of another kind.
static ValueRange range_of(const Panel *panel, int channels) {
    ValueRange seen = {NAN, NAN}, given = {json_number_at(panel->json, "black"), json_number_at(panel->json, "white")};
    for (int cell = 0; cell < panel->count; cell++) {
        for (int i = 0; i < channels && !panel_marks(panel, cell); i++) {
            double value = panel_number(panel, cell, FIRST_CHANNEL + i);
            seen = (ValueRange){fmin(seen.low, value), fmax(seen.high, value)};
        }
    }
    double reach = 2 * (given.high - given.low);
    return reach > 0 && !(seen.low < given.low - reach) && !(seen.high > given.high + reach) ? given : seen;
}

static int level_of(double light) {
    return light < 48 ? 0 : light < 115 ? 1 : (int)((light - 35) / 40);
}

// The 256 colours have 6 levels of red, green and blue, and a finer ramp of greys.
static Pixel pixel_of(const Panel *panel, int cell, int channels, ValueRange range) {
    double lights[3], low = 255, high = 0;
    for (int i = 0; i < 3; i++) {
        double value = panel_number(panel, cell, FIRST_CHANNEL + i % channels),
               share = range.high > range.low ? (value - range.low) / (range.high - range.low) : 0.5;
        lights[i] = 255 * fmin(fmax(share, 0), 1);
        low = fmin(low, lights[i]);
        high = fmax(high, lights[i]);
    }
    double light = 0.3 * lights[0] + 0.59 * lights[1] + 0.11 * lights[2];
    if (high - low < 24 && light > 4 && light < 247)
        return (Pixel){FIRST_GREY + (int)fmin((light - 3) / 10, GREYS - 1), light};
    return (Pixel){FIRST_COLOUR + 36 * level_of(lights[0]) + 6 * level_of(lights[1]) + level_of(lights[2]), light};
}

static void put_pixels(Page *page, Pixel upper, Pixel lower) {
    page_paint(page, (Cell){L" ░▒▓█"[(int)((upper.light + lower.light) * 5 / 512)], STYLE_PLAIN,
                            paint_of_pixels(upper.colour, lower.colour), upper.colour == lower.colour ? L' ' : L'▀'});
}

void image_render(Page *page, const Panel *panel) {
    int channels = json_int_at(panel->json, "channels") == 3 ? 3 : 1;
    ValueRange range = range_of(panel, channels);
    panel_title_render(page, panel);
    page_end(page);
    for (int line = 0; line < panel->lines; line += 2) {
        int below = line + 1 < panel->lines ? panel->wrap : 0;
        panel_begin_line(page, panel, line);
        for (int cell = line * panel->wrap; cell < (line + 1) * panel->wrap && cell < panel->count; cell++)
            if (!drawing_mark(page, panel, cell, cell + below))
                put_pixels(page, pixel_of(panel, cell, channels, range),
                           pixel_of(panel, cell + below, channels, range));
        page_end(page);
    }
    page_pad(page, panel->margin);
    if (!isnan(range.low))
        page_add(page, STYLE_FAINT, M_("black %.4g, white %.4g"), range.low, range.high);
    page_end(page);
}
