// Themes, ASCII forms, large digits and slides, without a terminal.
#include "lesson/catalog.h"
#include "tests/support/shell.h"
#include "tui/terminal/theme.h"
#include "tui/text/ascii.h"
#include "tui/text/digits.h"
#include "tui/text/leaves.h"
#include "tui/text/markdown.h"

#include <math.h>
#include <wctype.h>

enum { BLACK = 16, WHITE = 231, CHARCOAL = 234, FIRST_GREY = 232 };

// WCAG's relative luminance, of a colour past xterm's first 16.
static double luminance(int colour) {
    static const double weights[] = {0.0722, 0.7152, 0.2126};
    double sum = 0;
    for (int i = 0, cube = colour - BLACK; i < 3; i++, cube /= 6) {
        double level = (colour >= FIRST_GREY ? 8 + 10 * (colour - FIRST_GREY)
                        : cube % 6           ? 55 + 40 * (cube % 6)
                                             : 0) /
                       255.0;
        sum += weights[i] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    return sum;
}

static void assert_contrast(int a, int b, double least) {
    double ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
    if (fmax(ratio, 1 / ratio) < least)
        fail_msg("colour %d on %d has a contrast of %.2f, under %.1f", a, b, fmax(ratio, 1 / ratio), least);
}

static void every_style_reads_on_its_background(void **state) {
    (void)state;
    static const struct {
        Theme theme;
        int background;
        double least;
    } cases[] = {{THEME_AUTO, BLACK, 3.5},
                 {THEME_AUTO, WHITE, 3.5},
                 {THEME_DARK, CHARCOAL, 4.5},
                 {THEME_LIGHT, WHITE, 4.5},
                 {THEME_CONTRAST, WHITE, 5.5}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int style = 0; style < STYLE_COUNT; style++) {
            Look look = theme_style(cases[i].theme, RICH_COLOURS, (Style)style);
            if (look.ink != OWN_COLOUR)
                assert_contrast(look.ink, cases[i].background, cases[i].least);
            if (cases[i].theme == THEME_CONTRAST)
                assert_true(look.paper == WHITE && look.ink != OWN_COLOUR && !look.dim);
        }
    }
}

static void heats_grow_in_brightness_and_paints_stand_out_from_white(void **state) {
    (void)state;
    for (Theme theme = THEME_AUTO; theme < THEME_COUNT; theme++) {
        for (int heat = 1; heat < HEATS; heat++) {
            Look look = theme_paint(theme, RICH_COLOURS, paint_of_heat(heat, heat - 1));
            assert_true(luminance(look.ink) > luminance(look.paper) - 0.03);
        }
        for (int group = 0; group < GROUPS; group++)
            assert_contrast(BLACK, theme_paint(theme, RICH_COLOURS, paint_of_group(group)).paper, 7);
    }
    for (int paint = FIRST_GROUP; paint < PAINTS; paint++)
        assert_contrast(theme_paint(THEME_CONTRAST, RICH_COLOURS, paint).paper, WHITE, 1.4);
}

static void every_glyph_has_an_ascii_form(void **state) {
    (void)state;
    Ran ran = shell(
        "cd \"$ROOT\" && grep -rhoIP --exclude='*.p?m' '[^\\x00-\\x7f]' tui engine checks lessons kernels | sort -u");
    assert_has(ran.out, "█");
    Text lacking = {0};
    for (const char *at = ran.out, *end = at + strlen(at); at < end;) {
        wchar_t character = text_next(&at, end);
        if (character != L'\n' && !ascii_of_glyph(character) &&
            !(iswalpha((wint_t)character) && ascii_form(character).text[0] != '?'))
            text_format(&lacking, "%lc", (wint_t)character);
    }
    if (lacking.length)
        fail_msg("the table in tui/text/ascii.c lacks %s", lacking.data);
}

static void glyphs_that_a_picture_tells_apart_stay_apart(void **state) {
    (void)state;
    static const wchar_t *const pictures[] = {L"▁░▒▓█◆×·", L"▒▚═▄▖█▉▎·┊", L"✓✗≈", L"←→↑↓", L"─━", L"▁▄█░×·▲", L"╭│╰╶"};
    for (size_t i = 0; i < COUNT_OF(pictures); i++)
        for (const wchar_t *a = pictures[i]; *a; a++)
            for (const wchar_t *b = a + 1; *b; b++)
                if (ascii_of_glyph(*a) == ascii_of_glyph(*b))
                    fail_msg("%lc and %lc are both %c", (wint_t)*a, (wint_t)*b, ascii_of_glyph(*a));
    for (const wchar_t *at = L"ığľЖ漢，e\u0301␛"; *at; at++)
        assert_int_equal(strlen(ascii_form(*at).text), wcwidth(*at));
}

static void digits_take_the_room_there_is(void **state) {
    (void)state;
    assert_int_equal(digits_size("1.5", 100, 2), 0);
    assert_int_equal(digits_size("auto", 100, 100), 0);
    assert_int_equal(digits_size("1.5", 100, 4), 1);
    assert_int_equal(digits_size("1.5", 18, 100), 2);
    assert_int_not_equal(digits_size("~0123456789. µs ms", 200, 100), 0);
    Page page = {.width = 20};
    Text text = {0};
    digits_render(&page, STYLE_PLAIN, 1, "1.5", 1);
    page_text(&page, &text);
    assert_string_equal(text.data, " ▄▄██        ██▀▀▀▀\n   ██        ▀▀▀▀██\n ▀▀▀▀▀▀  ▀▀  ▀▀▀▀▀▀\n");
    text_free(&text);
    page_free(&page);
}

static void assert_leaves_hold_all(const char *theory, int height) {
    Page page = {.width = 76};
    Leaf *leaves = NULL;
    markdown_render(&page, theory);
    int count = leaves_cut(&page, height, &leaves), line = 0;
    for (const Leaf *leaf = leaves; leaf < leaves + count; line = leaf->first + leaf->count, leaf++) {
        assert_in_range(leaf->count, 1, height);
        for (; line < leaf->first; line++)
            assert_int_equal(page.lines[line].count, 0);
        for (line++; line < leaf->first + leaf->count; line++)
            assert_int_not_equal(page.lines[line].begins, BEGINS_SECTION);
    }
    assert_int_equal(line, page.count);
    page_free(&page);
}

static void slides_lose_no_line_of_any_theory(void **state) {
    (void)state;
    Catalog catalog;
    assert_true(catalog_load(NULL, &catalog, &(Error){0}));
    for (int i = 0; i < catalog.count; i++)
        for (int height = 10; height <= 34; height += 2)
            assert_leaves_hold_all(catalog.entries[i].lesson->theory, height);
    catalog_free(&catalog);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_style_reads_on_its_background),
        cmocka_unit_test(heats_grow_in_brightness_and_paints_stand_out_from_white),
        cmocka_unit_test(every_glyph_has_an_ascii_form),
        cmocka_unit_test(glyphs_that_a_picture_tells_apart_stay_apart),
        cmocka_unit_test(digits_take_the_room_there_is),
        cmocka_unit_test(slides_lose_no_line_of_any_theory),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
