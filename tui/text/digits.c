#include "tui/text/digits.h"

#include "tui/text/ascii.h"

// At size N a dot is N half lines high.
enum { DOTS_HIGH = 5, LARGEST = 4 };

// The ~ of an estimate is not to be recognised in so few dots.
static const char estimate[] = M_("about") " ";

typedef struct {
    wchar_t character;
    const char *dots[DOTS_HIGH];
} Letter;

static const Letter font[] = {
    {L'0', {"###", "# #", "# #", "# #", "###"}},
    {L'1', {" # ", "## ", " # ", " # ", "###"}},
    {L'2', {"###", "  #", "###", "#  ", "###"}},
    {L'3', {"###", "  #", "###", "  #", "###"}},
    {L'4', {"# #", "# #", "###", "  #", "  #"}},
    {L'5', {"###", "#  ", "###", "  #", "###"}},
    {L'6', {"###", "#  ", "###", "# #", "###"}},
    {L'7', {"###", "  #", "  #", "  #", "  #"}},
    {L'8', {"###", "# #", "###", "# #", "###"}},
    {L'9', {"###", "# #", "###", "  #", "###"}},
    {L'.', {" ", " ", " ", " ", "#"}},
    {L' ', {" ", " ", " ", " ", " "}},
    {L'^', {" # ", "# #", "   ", "   ", "   "}},
    {L'x', {"   ", "   ", "# #", " # ", "# #"}},
    {L'µ', {"   ", "# #", "# #", "###", "#  "}},
    {L'm', {"     ", "#### ", "# # #", "# # #", "# # #"}},
    {L's', {"   ", " ##", "#  ", " ##", "## "}},
    {L'?', {"###", "  #", " ##", "   ", " # "}},
    {L'!', {"#", "#", "#", " ", "#"}},
    {L'-', {"   ", "   ", "###", "   ", "   "}},
    {L'✓', {"     #", "    # ", "#  #  ", " ##   ", "      "}},
    {L'✗', {"#   #", " # # ", "  #  ", " # # ", "#   #"}},
};

static const Letter *letter_of(wchar_t character) {
    for (const Letter *letter = font; letter < font + COUNT_OF(font); letter++)
        if (letter->character == character)
            return letter;
    return NULL;
}

// Strokes of a single column run together.
static int dot_width(int size) {
    return size > 2 ? size : 2;
}

int digits_height(int size) {
    return (DOTS_HIGH * size + 1) / 2;
}

int digits_width(const char *text, int size) {
    if (text[0] == '~')
        return text_width(estimate) + digits_width(text + 1, size);
    int dots = -1;
    for (const char *end = text + strlen(text); text < end;) {
        const Letter *letter = letter_of(text_next(&text, end));
        if (!letter)
            return INT16_MAX;
        dots += (int)strlen(letter->dots[0]) + 1;
    }
    return dots * dot_width(size);
}

// The odd sizes need half blocks.
int digits_size(const char *text, int width, int height) {
    int size = LARGEST;
    while (size && (digits_height(size) > height || digits_width(text, size) > width || (size % 2 && ascii_only())))
        size--;
    return size;
}

static bool has_dot(const Letter *letter, int column, int half_line, int size) {
    return half_line / size < DOTS_HIGH && letter->dots[half_line / size][column / dot_width(size)] == '#';
}

void digits_render(Page *page, Style style, int indent, const char *text, int size) {
    bool estimated = text[0] == '~';
    for (int line = 0; line < digits_height(size); line++) {
        page_pad(page, indent);
        if (estimated)
            page_add_padded(page, style, text_width(estimate), line == digits_height(size) / 2 ? estimate : "");
        for (const char *at = text + estimated, *end = text + strlen(text); at < end;) {
            const Letter *letter = letter_of(text_next(&at, end));
            for (int column = 0; column < (int)strlen(letter->dots[0]) * dot_width(size); column++)
                page_put(
                    page, style,
                    L" ▀▄█"[has_dot(letter, column, 2 * line, size) + 2 * has_dot(letter, column, 2 * line + 1, size)]);
            page_pad(page, page_column(page) + (at < end ? dot_width(size) : 0));
        }
        page_end(page);
    }
}
