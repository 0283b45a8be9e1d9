#include "base/language.h"
#include "compile/compile.h"
#include "tui/cli/commands.h"
#include "tui/cli/remote.h"
#include "tui/command/say.h"
#include "tui/command/settings_file.h"
#include "tui/screen/command.h"
#include "tui/text/ascii.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

// As a pipe into `head` does, which is no fault.
static bool has_lost_its_reader(int file) {
    struct pollfd end = {.fd = file};
    return poll(&end, 1, 0) > 0 && end.revents & (POLLERR | POLLHUP);
}

static int debug(const Options *options) {
    return (options->order_count || options->json ? command_debug : command_lab)(options);
}

static int (*const fronts[COMMAND_COUNT])(const Options *options) = {
    [COMMAND_LAB] = command_lab,
    [COMMAND_LIST] = command_list,
    [COMMAND_SHOW] = command_show,
    [COMMAND_RUN] = command_run,
    [COMMAND_SWEEP] = command_sweep,
    [COMMAND_EXEC] = command_exec,
    [COMMAND_CHECK] = command_check,
    [COMMAND_EDIT] = command_edit,
    [COMMAND_HINT] = command_hint,
    [COMMAND_RESET] = command_reset,
    [COMMAND_VERIFY] = command_verify,
    [COMMAND_PREPARE] = command_prepare,
    [COMMAND_NEW] = command_new,
    [COMMAND_DOCTOR] = command_doctor,
    [COMMAND_SETUP] = command_setup,
    [COMMAND_WORKER] = command_worker,
    [COMMAND_DEBUG] = debug,
    [COMMAND_GRADE] = command_grade,
    [COMMAND_HANDOUT] = command_handout,
    [COMMAND_TEMPLATE] = command_template,
};

int main(int count, char **arguments) {
    text_use_utf8();
    if (count > 2 && text_is(arguments[1], "--complete"))
        return options_complete(count - 2, arguments + 2);
    if (count > 1 && text_is(arguments[1], SANDBOX_OPTION))
        return sandbox_main(arguments + 2);
    if (count == 2 && text_is(arguments[1], NVRTC_OPTION))
        return nvrtc_child_main();
    Options options;
    Error error;
    Link link = {0};
    int code = 0;
    bool parsed = options_parse(count, arguments, &options, &error) && options_read_settings(&options, &error);
    language_use(options.language);
    ascii_use(options.ascii || ascii_is_all_the_locale_has());
    if (!parsed)
        code = say_error(&error);
    else if (options.help)
        options_print_help();
    else if (options.version)
        puts("cudalab " CUDALAB_VERSION);
    else
        code = remote_set_up(&options, &link, &error) ? fronts[options.command->id](&options) : say_error(&error);
    link_close(&link);
    arena_free(&options.arena);
    errno = EIO; // for a write that has failed earlier, whose cause is lost
    if ((fflush(stdout) != 0 || ferror(stdout)) && !has_lost_its_reader(STDOUT_FILENO)) {
        say(stderr, "cudalab: " M_("cannot write the output: %s") "\n", strerror(errno));
        code = ERROR_UNAVAILABLE;
    }
    return code;
}
