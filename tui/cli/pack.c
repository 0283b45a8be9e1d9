// cudalab new, opening a pack, and the question before a pack's programs run.
#include "learner/old_answers.h"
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

// A teacher may run these on a copy of a pack, which must not take the answers to the original.
static bool leaves_own_work_alone(const Options *options) {
    int (*run)(const Options *) = options->command->run;
    return run == command_show || run == command_verify || run == command_prepare ||
           (options->all && (options->lesson || options->file));
}

// A failure ends the command. It would otherwise put a starter in the answer's new place.
static bool move_old_answers(Catalog *catalog, Error *error) {
    Text news = {0};
    bool ok = old_answers_move(catalog, &news, error);
    say(stderr, "%s", text_string(&news));
    text_free(&news);
    if (!ok)
        catalog_free(catalog);
    return ok;
}

bool options_load_catalog(const Options *options, Catalog *catalog, Error *error) {
    if (!catalog_load(options->lessons_folder, catalog, error))
        return false;
    if (options->trust)
        trust(catalog);
    return leaves_own_work_alone(options) || move_old_answers(catalog, error);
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
