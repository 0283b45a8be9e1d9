#include "tui/command/say.h"

#include "base/json.h"
#include "tui/text/ascii.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, NARROWEST = 30, WIDEST = 100 };

void say(FILE *stream, const char *format, ...) {
    Arena arena = {0};
    Text raw = {0}, clean = {0};
    TEXT_FORMAT_REST(&raw, format);
    const char *words = message_shown(&arena, text_string(&raw));
    text_add_clean(&clean, words, strlen(words));
    if (ascii_only())
        for (const char *at = text_string(&clean), *end = at + clean.length; at < end;)
            fputs(ascii_form(text_next(&at, end)).text, stream);
    else
        fputs(text_string(&clean), stream);
    text_free(&clean);
    text_free(&raw);
    arena_free(&arena);
}

int say_error(const Error *error) {
    say(stderr, "cudalab: %s\n", error_line(error).text);
    return (int)error->kind;
}

void say_json(json_t *json) {
    json_t *english = json_in_english(json);
    json_dumpf(english, stdout, JSON_FOR_SCRIPTS);
    putchar('\n');
    json_decref(english);
    json_decref(json);
}

int say_width(void) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col < NARROWEST)
        return USUAL_WIDTH;
    return size.ws_col < WIDEST ? size.ws_col : WIDEST;
}

void say_page(Page *page) {
    Text text = {0};
    page_text(page, &text);
    say(stdout, "%s", text_string(&text));
    text_free(&text);
    page_free(page);
}
