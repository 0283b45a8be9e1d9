#include "tui/text/ascii.h"

#include "base/arena.h"

#include <iconv.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>

// Glyphs that one picture tells apart have different forms, and shades and bars still grow in weight.
static const struct {
    const wchar_t *glyphs;
    const char *forms;
} table[] = {
    {L"✓✗×·•●▪◆…≈±µ²³−≤≥", "+xx.*o*@.=~u23-<>"},
    {L"←→↑↓↳‹›◀▶▸▲▼", "<>^v><><>>^v"},
    {L"─━═╶│┃┊╭╰", "-==-||:/\\"},
    {L"┌┐└┘├┤┬┴┼┏┓┗┛┣┫", "+++++++++######"},
    {L"░▒▓█▀▚▖", ":+&#\"/,"},
    {L"▁▂▃▄▅▆▇", "__ooo##"},
    {L"▏▎▍▌▋▊▉", "|||###]"},
    {L"«»–—‘’‚“”„，：", "\"\"--'''\"\"\",:"},
    // The C library has no Latin forms of these in a UTF-8 locale.
    {L"абвгдеёжзийклмнопрстуфхцчшщъыьэюя", "abvgdeezzijklmnoprstufhccss'y'eua"},
    {L"АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ", "ABVGDEEZZIJKLMNOPRSTUFHCCSS'Y'EUA"},
};

static bool only_ascii;

// ssh hands over the name of a locale that the other machine may not have, so a name that says UTF-8 is believed.
bool ascii_is_all_the_locale_has(void) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *name = getenv(variables[i]);
        if (!name || !name[0])
            continue;
        locale_t locale = newlocale(LC_CTYPE_MASK, name, NULL);
        const char *encoding = locale ? nl_langinfo_l(CODESET, locale) : name;
        bool utf8 = strcasestr(encoding, "UTF-8") || strcasestr(encoding, "UTF8");
        if (locale)
            freelocale(locale);
        return !utf8;
    }
    return true;
}

void ascii_use(bool only) {
    only_ascii = only;
}

bool ascii_only(void) {
    return only_ascii;
}

char ascii_of_glyph(wchar_t character) {
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (wcschr(table[i].glyphs, character))
            return table[i].forms[wcschr(table[i].glyphs, character) - table[i].glyphs];
    return '\0';
}

static char transliterated(wchar_t character) {
    static iconv_t converter;
    if (!converter)
        converter = iconv_open("ASCII//TRANSLIT", "WCHAR_T");
    char letters[16] = "?", *from = (char *)&character, *to = letters;
    iconv(converter, &from, &(size_t){sizeof character}, &to, &(size_t){sizeof letters});
    return letters[0];
}

AsciiForm ascii_form(wchar_t character) {
    if (character < 0x80)
        return (AsciiForm){{(char)character}};
    if (wcwidth(character) > 1 && ascii_of_glyph(character))
        return (AsciiForm){{ascii_of_glyph(character), ' '}};
    if (wcwidth(character) != 1)
        return wcwidth(character) ? (AsciiForm){"??"} : (AsciiForm){""};
    return (AsciiForm){{(char)(ascii_of_glyph(character) ? ascii_of_glyph(character) : transliterated(character))}};
}
