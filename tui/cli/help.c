// cudalab --help. packaging/manual.sh makes the manual page's lists from it, and parts the columns at two spaces.
#include "tui/cli/commands.h"

#include "tui/command/say.h"

#include <stdio.h>

static void print_option(const Option *option) {
    Arena arena = {0};
    const char *takers = "";
    int count = 0;
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        if (option_goes_with(option, command))
            takers = arena_format(&arena, "%s%s%s", takers, count++ ? ", " : "", command->name ? command->name : "lab");
    say(stdout, "  %-18s  %s", arena_format(&arena, "%s %s", option->name, option->value ? option->value : ""),
        option->help);
    if (text_is(option->name, "--profile")) {
        Text profiles = {0};
        profile_names(&profiles);
        printf(": %s", text_string(&profiles));
        text_free(&profiles);
    }
    puts(count < COMMAND_COUNT ? arena_format(&arena, " (%s)", takers) : "");
    arena_free(&arena);
}

void options_print_help(void) {
    say(stdout,
        "cudalab: " M_("learn CUDA by changing a launch and watching what happens, with a GPU or without.") "\n\n");
    for (int i = 0; i < COMMAND_COUNT; i++)
        say(stdout, "  cudalab %-23s  %s\n", commands[i].usage, commands[i].help);
    say(stdout, "\n%s\n", M_("LESSON is an id such as italian/04-shared-transpose, or a part that fits only one."));
    say(stdout, "%s\n", M_("TARGET is a LESSON, or a program as exec takes it."));
    say(stdout, "%s\n",
        M_("A program may have nvcc's usual options too, such as -O3, -std, -arch, -l and -Xcompiler."));
    say(stdout, "\n%s\n", M_("Options, before or after the command:"));
    for (int i = 0; i < known_option_count; i++)
        print_option(&known_options[i]);
    say(stdout, "\n" M_("Exit codes: 0 all as it should be; 1 a wrong result, a finding, a compile error or\n"
                        "a refused launch; 2 bad usage or a bad file; 3 this machine cannot do it.") "\n");
}
