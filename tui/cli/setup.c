// cudalab setup: what `make setup` does about the toolkit, for a copy that is installed.
#include "base/file.h"
#include "toolkit/toolkit.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"

#include <errno.h>
#include <unistd.h>

int command_setup(const Options *options) {
    (void)options;
    Arena arena = {0};
    const char *script = arena_format(&arena, "%s/scripts/setup.sh", path_home());
    execl(script, script, "toolkit", path_self(), toolkit_own_folder(&arena), NULL);
    say(stderr, "cudalab: " M_("cannot run %s: %s") "\n", script, strerror(errno));
    arena_free(&arena);
    return ERROR_UNAVAILABLE;
}
