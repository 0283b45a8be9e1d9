#include "debug/words.h"

#include <stdlib.h>

const char *debug_scalar_words(Arena *arena, const json_t *value) {
    enum { MOST_DIGITS = 17, PLAIN_DIGITS = 7 }; // a float's digits end there, so more would be zeros that it lacks
    const double real = json_real_value(value);
    if (!json_is_real(value))
        return json_is_integer(value) ? arena_format(arena, "%lld", json_integer_value(value))
                                      : json_string_value(value);
    const char *words = "";
    for (int digits = PLAIN_DIGITS; digits <= MOST_DIGITS && (!words[0] || strtod(words, NULL) != real); digits++)
        words = arena_format(arena, "%.*g", digits, real);
    return words;
}
