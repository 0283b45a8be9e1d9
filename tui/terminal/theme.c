#include "tui/terminal/theme.h"

enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE, BASIC_COLOURS, BRIGHT_WHITE = 15 };
enum { TRUE_BLACK = 16, TRUE_WHITE = 231 };

typedef enum { TONE_TEXT, TONE_FAINT, TONE_COOL, TONE_VIOLET, TONE_GREEN, TONE_WARM, TONE_RED, TONES } Tone;

static const struct {
    Tone tone;
    bool bold;
} styles[STYLE_COUNT] = {
    [STYLE_STRONG] = {TONE_TEXT, true},   [STYLE_HEADING] = {TONE_COOL, true},    [STYLE_FAINT] = {TONE_FAINT, false},
    [STYLE_CODE] = {TONE_COOL, false},    [STYLE_KEYWORD] = {TONE_VIOLET, false}, [STYLE_BUILTIN] = {TONE_GREEN, false},
    [STYLE_LITERAL] = {TONE_WARM, false}, [STYLE_COMMENT] = {TONE_FAINT, false},  [STYLE_GOOD] = {TONE_GREEN, true},
    [STYLE_BAD] = {TONE_RED, true},       [STYLE_WARNING] = {TONE_WARM, false},   [STYLE_ACCENT] = {TONE_COOL, false},
    [STYLE_SELECTED] = {TONE_TEXT, true},
};

// Where the background is not known, the tones are middle ones that read on black and on white.
static const short rich_tones[THEME_COUNT][TONES] = {
    [THEME_AUTO] = {OWN_COLOUR, OWN_COLOUR, 31, 134, 28, 166, 196},
    [THEME_DARK] = {OWN_COLOUR, 246, 74, 176, 77, 214, 203},
    [THEME_LIGHT] = {OWN_COLOUR, 242, 25, 91, 28, 130, 160},
    [THEME_CONTRAST] = {TRUE_BLACK, 238, 19, 90, 22, 94, 124},
};

// The basic cyan and yellow are too pale for a light background.
static const short basic_tones[THEME_COUNT][TONES] = {
    [THEME_AUTO] = {OWN_COLOUR, OWN_COLOUR, CYAN, MAGENTA, GREEN, YELLOW, RED},
    [THEME_DARK] = {OWN_COLOUR, OWN_COLOUR, CYAN, MAGENTA, GREEN, YELLOW, RED},
    [THEME_LIGHT] = {OWN_COLOUR, OWN_COLOUR, BLUE, MAGENTA, GREEN, MAGENTA, RED},
    [THEME_CONTRAST] = {BLACK, BLACK, BLUE, MAGENTA, BLACK, MAGENTA, RED},
};

static bool is_pale(Theme theme) {
    return theme == THEME_LIGHT || theme == THEME_CONTRAST;
}

Look theme_style(Theme theme, int colours, Style style) {
    Tone tone = styles[style].tone;
    Look look = {OWN_COLOUR, OWN_COLOUR, .bold = styles[style].bold, .italic = style == STYLE_EMPHASIS,
                 .reverse = style == STYLE_SELECTED};
    if (colours >= BASIC_COLOURS)
        look.ink = (colours >= RICH_COLOURS ? rich_tones : basic_tones)[theme][tone];
    if (colours >= BASIC_COLOURS && theme == THEME_CONTRAST)
        look.paper = (short)(colours >= RICH_COLOURS ? TRUE_WHITE : colours > BRIGHT_WHITE ? BRIGHT_WHITE : WHITE);
    look.dim = tone == TONE_FAINT && look.ink == OWN_COLOUR && theme != THEME_CONTRAST;
    // Many terminals show a basic colour in bold as a brighter one, and black as grey.
    look.bold &= !(is_pale(theme) && look.ink != OWN_COLOUR && look.ink < BASIC_COLOURS);
    return look;
}

// Eight colours have no ramp for the heats.
int theme_paints(int colours) {
    return colours >= RICH_COLOURS ? PAINTS : colours >= BASIC_COLOURS ? FIRST_HEAT : 0;
}

// A paint sets both colours of its cell. The heats grow evenly in brightness, and on a pale background neither they
// nor the groups come near white.
Look theme_paint(Theme theme, int colours, int paint) {
    static const short groups[][GROUPS] = {{117, 216, 151, 183, 229, 250}, {75, 209, 77, 177, 220, 248}},
                       basic_groups[][GROUPS] = {{CYAN, YELLOW, GREEN, MAGENTA, WHITE, BLUE},
                                                 {CYAN, YELLOW, GREEN, MAGENTA, BLACK, BLUE}},
                       heats[][HEATS] = {{17, 18, 25, 31, 30, 36, 71, 77, 113, 149, 185, 227},
                                         {17, 18, 19, 25, 26, 31, 36, 71, 107, 143, 149, 220}};
    bool pale = is_pale(theme);
    if (paint >= FIRST_HEAT)
        return (Look){.ink = heats[pale][(paint - FIRST_HEAT) / HEATS],
                      .paper = heats[pale][(paint - FIRST_HEAT) % HEATS]};
    if (colours >= RICH_COLOURS)
        return (Look){.ink = TRUE_BLACK, .paper = groups[pale][paint - FIRST_GROUP]};
    short paper = basic_groups[pale][paint - FIRST_GROUP];
    return (Look){.ink = paper == BLUE || paper == BLACK ? WHITE : BLACK, .paper = paper};
}
