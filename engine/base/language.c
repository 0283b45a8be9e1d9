#include "base/language.h"

#include "base/file.h"
#include "base/text.h"

#include <glob.h>
#include <libintl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t reader; // NULL for English
static char now[4] = "en";

static const char *catalogues(Arena *arena) {
    const char *chosen = getenv("CUDALAB_LOCALE_DIR");
    return chosen ? chosen : arena_format(arena, "%s/locale", file_parent(arena, path_self()));
}

static const char *of_environment(void) {
    static const char *const variables[] = {"LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && value[0])
            return value;
    }
    return "en";
}

// gettext follows LANGUAGE in any locale but those whose names are C or begin with "C.". The user's own may not be
// installed, so it gets C.UTF-8 under another name.
void language_use(const char *code) {
    static const char *const domains[] = {INTERFACE_DOMAIN, COURSE_DOMAIN};
    Arena arena = {0};
    code = arena_string(&arena, code ? code : of_environment());
    const int length = (int)strspn(code, "abcdefghijklmnopqrstuvwxyz");
    snprintf(now, sizeof now, "%.*s", length ? length : 2, length ? code : "en");
    if (reader || !text_is(now, "en")) {
        setenv("LANGUAGE", code, 1);
        reader = reader ? reader : newlocale(LC_MESSAGES_MASK, "/C.UTF-8", NULL);
        for (size_t i = 0; i < COUNT_OF(domains); i++) {
            bindtextdomain(domains[i], catalogues(&arena));
            bind_textdomain_codeset(domains[i], "UTF-8");
        }
        textdomain(INTERFACE_DOMAIN); // which also makes it forget what it has looked up
    }
    arena_free(&arena);
}

const char *language_now(void) {
    return now;
}

const char *language_codes(Arena *arena) {
    const char *codes = "en";
    glob_t found;
    if (glob(file_pattern(arena, catalogues(arena), "*/LC_MESSAGES/" INTERFACE_DOMAIN ".mo"), 0, NULL, &found) != 0)
        return codes;
    for (size_t i = 0; i < found.gl_pathc; i++)
        codes =
            arena_format(arena, "%s %s", codes, file_name(file_parent(arena, file_parent(arena, found.gl_pathv[i]))));
    globfree(&found);
    return codes;
}

const char *language_translate(const char *domain, const char *one, const char *many, uint64_t count) {
    if (!reader || !one[0]) // the empty msgid is that of a catalogue's header
        return many && count != 1 ? many : one;
    locale_t before = uselocale(reader);
    const char *words = many ? dngettext(domain, one, many, count) : dgettext(domain, one);
    uselocale(before);
    return words;
}
