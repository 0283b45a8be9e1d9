// cudalab prepare.
#include "lab/ahead.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"

#include <poll.h>

enum { WATCH_MS = 1000 };

static int compile_all(Ahead *ahead, const Lab *lab) {
    int announced = -1, failures = 0, code = 0;
    for (ahead_advance(ahead, lab, -1, false);; ahead_advance(ahead, lab, -1, false)) {
        if (ahead->failures > failures) {
            failures = ahead->failures;
            code = say_error(&ahead->failure);
        }
        if (ahead->finished)
            return code;
        if (ahead->lesson != announced) {
            announced = ahead->lesson;
            say(stdout, "%s\n", ahead->catalog->entries[announced].id);
            fflush(stdout);
        }
        poll(&(struct pollfd){ahead_descriptor(ahead), POLLIN, 0}, 1, WATCH_MS);
    }
}

static int prepare(const Options *options, const Catalog *catalog, const bool *chosen) {
    Lab lab;
    Ahead ahead;
    lab_open(&lab, &options->lab);
    while (!lab.has_device && !lab.runner.failed)
        lab_wait(&lab);
    ahead_open(&ahead, catalog, &options->lab);
    for (int i = 0; i < catalog->count; i++)
        ahead.settled[i] = !chosen[i];
    int code = lab.has_device ? compile_all(&ahead, &lab) : say_error(&lab.runner.failure);
    for (int i = 0; i < catalog->count; i++)
        if (chosen[i] && catalog->entries[i].error)
            code = say_error(catalog->entries[i].error);
    if (!code)
        say(stdout,
            lab.settings.target == ON_GPU ? M_("Compiled for the %s.") "\n" : M_("Compiled for a simulated %s.") "\n",
            lab.device);
    ahead_close(&ahead);
    lab_close(&lab);
    return code;
}

int command_prepare(const Options *options) {
    Catalog catalog;
    Error error;
    bool *chosen = NULL;
    if (!options_load_catalog(options, &catalog, &error))
        return say_error(&error);
    int code =
        options_choose(options, &catalog, &chosen, &error) ? prepare(options, &catalog, chosen) : say_error(&error);
    catalog_free(&catalog);
    return code;
}
