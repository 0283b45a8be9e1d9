// cudalab new, and the question before a pack's programs run.
#include "tui/cli/commands.h"
#include "tui/command/say.h"

#include <unistd.h>

static int new_subject(const Options *options) {
    Arena arena = {0};
    Error error;
    const char *id = pack_create_subject(&arena, options->lesson, options->from, &error),
               *option = pack_option(&arena, options->lesson);
    if (id) {
        say(stdout, M_("%s/%s.yaml is a subject for %s. Its comments say what was guessed.") "\n\n", options->lesson,
            id, options->from);
        say(stdout, "  cudalab %s %s       # %s\n", id, option, M_("opens it, and follows each file that you save"));
        say(stdout, "  cudalab run %s %s   # %s\n", id, option, M_("runs it"));
    }
    arena_free(&arena);
    return id ? 0 : say_error(&error);
}

int command_new(const Options *options) {
    Error error;
    if (options->from)
        return new_subject(options);
    if (!pack_create(options->lesson, &error))
        return say_error(&error);
    Arena arena = {0};
    const char *option = pack_option(&arena, options->lesson);
    say(stdout, M_("%s is a new pack, with one lesson to start from. Its README.md says what each file is for.") "\n\n",
        options->lesson);
    say(stdout, "  cudalab %s          # %s\n", option, M_("opens it, and follows each file that you save"));
    say(stdout, "  cudalab verify %s   # %s\n", option, M_("proves it"));
    arena_free(&arena);
    return 0;
}

// A reply that comes through a pipe was not meant for this question.
bool ask_for_trust(Catalog *catalog, const Lesson *lesson, Error *error) {
    char reply[64] = "";
    if (!lesson || !subject_needs_trust(&lesson->subject))
        return true;
    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) {
        say(stderr, TRUST_QUESTION " [y/N] ", catalog->pack.root);
        if (!fgets(reply, sizeof reply, stdin))
            say(stderr, "\n");
    }
    if (reply[0] != 'y' && reply[0] != 'Y')
        return FAIL_AT(error, ERROR_INPUT, lesson->subject.path, 0, UNTRUSTED_MESSAGE);
    trust_pack(catalog);
    return true;
}

bool ask_for_trust_in(Catalog *catalog, const bool *chosen, Error *error) {
    for (int i = 0; i < catalog->count; i++)
        if (chosen[i] && !ask_for_trust(catalog, catalog->entries[i].lesson, error))
            return false;
    return true;
}
