#include "tui/command/pack.h"

#include "learner/old_answers.h"
#include "lesson/prose.h"
#include "tui/command/say.h"

void trust_pack(Catalog *catalog) {
    Error error;
    if (!catalog_trust(catalog, &error))
        say(stderr, "cudalab: " M_("the pack is trusted for now, but that cannot be remembered: %s") "\n",
            error_line(&error).text);
}

// A teacher may run these on a copy of a pack, which must not take the answers to the original.
static bool leaves_own_work_alone(const Options *options) {
    CommandId id = options->command->id;
    return id == COMMAND_SHOW || id == COMMAND_VERIFY || id == COMMAND_PREPARE || id == COMMAND_GRADE ||
           id == COMMAND_HANDOUT || id == COMMAND_TEMPLATE || (options->all && (options->lesson || options->file));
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
    const CommandId id = options->command->id;
    const bool is_for_scripts = (options->json || options->csv) && id != COMMAND_GRADE;
    prose_use_translations(!is_for_scripts && id != COMMAND_VERIFY && id != COMMAND_TEMPLATE);
    *catalog = (Catalog){0};
    if (!catalog_load(options->lessons_folder, catalog, error))
        return false;
    if (options->trust)
        trust_pack(catalog);
    return leaves_own_work_alone(options) || move_old_answers(catalog, error);
}
