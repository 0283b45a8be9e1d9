// cudalab new, and the question before a pack's programs run.
#include "tui/cli/options.h"
#include "tui/cli/say.h"

#include <unistd.h>

int command_new(const Options *options) {
    Error error;
    if (!pack_create(options->lesson, &error))
        return say_error(&error);
    Arena arena = {0};
    const char *option = pack_option(&arena, options->lesson);
    say(stdout,
        "%s is a new pack, with one lesson to start from. Its README.md says what each file is for.\n\n"
        "  cudalab %s          # opens it, and follows each file that you save\n"
        "  cudalab verify %s   # proves it\n",
        options->lesson, option, option);
    arena_free(&arena);
    return 0;
}

static void trust(Catalog *catalog) {
    Error error;
    if (!catalog_trust(catalog, &error))
        say(stderr, "cudalab: the pack is trusted for now, but that cannot be remembered: %s\n",
            error_line(&error).text);
}

bool options_load_catalog(const Options *options, Catalog *catalog, Error *error) {
    if (!catalog_load(options->lessons_folder, catalog, error))
        return false;
    if (options->trust)
        trust(catalog);
    return true;
}

// A reply that comes through a pipe was not meant for this question.
bool ask_for_trust(Catalog *catalog, const Lesson *lesson, Error *error) {
    char reply[64] = "";
    if (!lesson || !lesson_needs_trust(lesson))
        return true;
    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) {
        say(stderr, TRUST_QUESTION " [y/N] ", catalog->pack.root);
        if (!fgets(reply, sizeof reply, stdin))
            say(stderr, "\n");
    }
    if (reply[0] != 'y' && reply[0] != 'Y')
        return FAIL_AT(error, ERROR_INPUT, lesson->path, 0, UNTRUSTED_MESSAGE);
    trust(catalog);
    return true;
}

bool ask_for_trust_in(Catalog *catalog, const bool *chosen, Error *error) {
    for (int i = 0; i < catalog->count; i++)
        if (chosen[i] && !ask_for_trust(catalog, catalog->entries[i].lesson, error))
            return false;
    return true;
}
