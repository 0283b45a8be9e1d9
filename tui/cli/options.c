#include "tui/cli/options.h"

#include "tui/cli/remote.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

// The help, the manual page and the completions are made from these two tables.
const Command commands[] = {
    {NULL, "[LESSON]", "open the lab, at LESSON or where you stopped",
     "--set --arch --no-analysis --lock-step --present --theme --no-mouse", 0, 1, command_lab},
    {"list", "list [--json]", "list the lessons", "--json", 0, 0, command_list},
    {"show", "show LESSON", "print a lesson's theory", "", 1, 1, command_show},
    {"run", "run LESSON [--json]", "run, time and check its variants",
     "--json --set --variant --picture --arch --no-analysis --lock-step", 1, 1, command_run},
    {"sweep", "sweep LESSON --over ...", "the same at each of a range of settings",
     "--over --csv --json --set --variant --no-analysis --lock-step", 1, 1, command_sweep},
    {"exec", "exec FILE... [-- ARGS]", "build and run a whole CUDA program",
     "-I -D --report --no-analysis --lock-step --", 0, 0, command_exec},
    {"check", "check LESSON [--json]", "grade your answer to its exercise", "--json --file --all --csv --seed", 1, 1,
     command_check},
    {"edit", "edit LESSON", "open your copy of its starter in $VISUAL or $EDITOR", "", 1, 1, command_edit},
    {"hint", "hint LESSON", "give the next hint", "--solution --yes", 1, 1, command_hint},
    {"reset", "reset LESSON", "restore the starter, keeping a backup", "--yes", 1, 1, command_reset},
    {"verify", "verify [LESSON...]", "prove that lessons are sound", "--full", 0, INT_MAX, command_verify},
    {"prepare", "prepare [LESSON...]", "compile lessons now, so that no first run waits", "", 0, INT_MAX,
     command_prepare},
    {"new", "new DIR", "start a pack of your own lessons", "", 1, 1, command_new},
    {"doctor", "doctor", "say what this machine has, and how to get the rest", "", 0, 0, command_doctor},
    {"setup", "setup", "install a CUDA Toolkit in your home, if none is found", "", 0, 0, command_setup},
    {"worker", "worker", "serve runs on stdin and stdout", "--no-analysis --lock-step", 0, 0, command_worker},
};
const int command_count = COUNT_OF(commands);

const Option known_options[] = {
    {"--set", "NAME=VALUE", "block=256, block=16x16, grid=auto, n=2^20"},
    {"--over", "NAME=V1,V2", "the values to try, as --set takes them; several make a grid"},
    {"--json", NULL, "for a script, in place of the text"},
    {"--csv", NULL, "for a spreadsheet, in place of the table"},
    {"--variant", "NAME", "only this variant; " OWN_VARIANT " is your answer to the exercise"},
    {"--picture", "NAME", "print this picture of each result: timeline, ptx, sass..."},
    {"--arch", "sm_NN", "compile the pictures of code for this GPU"},
    {"--file", "FILE", "grade this file in place of your own copy"},
    {"--all", NULL, "grade every exercise: your own answers, or with DIR for LESSON those handed in there"},
    {"--seed", "N", "grade with the inputs of the failure that named this seed"},
    {"--solution", NULL, "show the solution"},
    {"--yes", NULL, "do not ask first"},
    {"--full", NULL, "try each parameter's maximum, however long that takes"},
    {"-I", "DIR", "a folder of headers, for the compiler"},
    {"-D", "NAME", "a definition, for the compiler"},
    {"--report", "FILE", "write the launches and findings as JSON"},
    {"--no-analysis", NULL, "simulate faster: no races, counters or estimates"},
    {"--lock-step", NULL, "simulate warps as they ran before Volta"},
    {"--present", NULL, "slides for a projector, with results hidden until predicted"},
    {"--theme", "NAME", "auto, dark, light or contrast"},
    {"--no-mouse", NULL, "leave the mouse to the terminal"},
    {"--backend", "WHICH", "auto, gpu or sim; auto takes a usable GPU"},
    {"--profile", "NAME", "the simulated GPU (default h100)"},
    {"--device", "N", "which GPU, from 0"},
    {"--lessons", "DIR", "the lessons in DIR, in place of the course"},
    {"--remote", "COMMAND", "run on the worker that it starts, as in 'ssh gpu-box cudalab worker'"},
    {"--idle", "SECONDS", "give that worker back after so long without a run (default 300)"},
    {"--trust", NULL, "let those lessons' programs run, from now on; grade even where no sandbox can be had"},
    {"--timeout", "SECONDS", "the longest that a variant's kernels, or a program, may run"},
    {"--ascii", NULL, "ASCII only, as where the locale is not UTF-8"},
    {"--help", NULL, "print the commands and options"},
    {"--version", NULL, "print the version"},
};
const int known_option_count = COUNT_OF(known_options);

#define COMMON "--backend --profile --device --lessons --trust --remote --idle --timeout --ascii --help -h --version"

bool option_goes_with(const char *name, const Command *command) {
    return text_word_index(COMMON, name) >= 0 || text_word_index(command->own_options, name) >= 0;
}

const Option *option_named(const char *name) {
    for (const Option *option = known_options; option < known_options + known_option_count; option++)
        if (text_is(option->name, text_is(name, "-h") ? "--help" : name))
            return option;
    return NULL;
}

static bool refuse_option(Options *options, const char *name, Error *error) {
    if (options->command->run == command_exec && name[1] != '-')
        return FAIL(error, ERROR_INPUT,
                    "exec chooses nvcc's options and libraries itself: leave out %.80s. A program's own arguments "
                    "follow --",
                    name);
    const char *names = "";
    for (int i = 0; i < known_option_count; i++)
        names = arena_format(&options->arena, "%s%s ", names, known_options[i].name);
    return FAIL_UNKNOWN(error, "option", name, names);
}

static bool take_value(Options *options, const char *name, const char *value, Error *error) {
    char *end = NULL;
    if (text_is(name, "--set")) {
        *ARENA_PUSH(&options->arena, options->assignments, options->assignment_count) = value;
    } else if (text_is(name, "--over")) {
        *ARENA_PUSH(&options->arena, options->ranges, options->range_count) = value;
    } else if (text_is(name, "-I")) {
        *ARENA_PUSH(&options->arena, options->sources.includes, options->sources.include_count) = value;
    } else if (text_is(name, "-D")) {
        *ARENA_PUSH(&options->arena, options->sources.defines, options->sources.define_count) = value;
    } else if (text_is(name, "--remote")) {
        options->remote = value;
    } else if (text_is(name, "--idle")) {
        return remote_take_idle(name, value, &options->idle, error);
    } else if (text_is(name, "--report")) {
        options->report = value;
    } else if (text_is(name, "--seed")) {
        options->lab.has_seed = true;
        return parameter_parse(&(Parameter){.name = name, .max = 1 << 30}, value, &options->lab.seed, error);
    } else if (text_is(name, "--file")) {
        options->file = value;
    } else if (text_is(name, "--variant")) {
        options->variant = value;
    } else if (text_is(name, "--picture")) {
        options->picture = value;
    } else if (text_is(name, "--arch")) {
        long number = strtol(value + (text_starts(value, "sm_") ? strlen("sm_") : 0), &end, 10);
        options->lab.architecture = (int)number;
        return (!*end && number >= 10 && number < 1000) ||
               FAIL(error, ERROR_INPUT, "--arch takes an architecture such as sm_86, not \"%.80s\"", value);
    } else if (text_is(name, "--lessons")) {
        options->lessons_folder = value;
    } else if (text_is(name, "--profile")) {
        options->lab.worker.profile = value;
        return profile_load(value, &(DeviceFacts){0}, error);
    } else if (text_is(name, "--backend")) {
        int backend = text_word_index(BACKEND_NAMES, value);
        if (backend < 0)
            return FAIL_UNKNOWN(error, "back end", value, BACKEND_NAMES);
        options->lab.worker.backend = (Backend)backend;
    } else if (text_is(name, "--theme")) {
        int theme = text_word_index(THEME_NAMES, value);
        if (theme < 0)
            return FAIL_UNKNOWN(error, "theme", value, THEME_NAMES);
        options->theme = (Theme)theme;
    } else if (text_is(name, "--device")) {
        long device = strtol(value, &end, 10);
        options->lab.worker.device = (int)device;
        return (end != value && !*end && device >= 0 && device < 1024) ||
               FAIL(error, ERROR_INPUT, "--device takes a GPU's number, from 0, not \"%.80s\"", value);
    } else {
        double seconds = options->lab.timeout = strtod(value, &end);
        return (!*end && seconds > 0 && isfinite(seconds)) ||
               FAIL(error, ERROR_INPUT, "--timeout takes a number of seconds above 0, not \"%.80s\"", value);
    }
    return true;
}

static bool take_word(Options *options, const char *word, Error *error) {
    for (size_t i = 1; i < COUNT_OF(commands) && !options->command->name && !options->lesson; i++) {
        if (text_is(commands[i].name, word)) {
            options->command = &commands[i];
            return true;
        }
    }
    if (options->command->run == command_exec) {
        *ARENA_PUSH(&options->arena, options->sources.files, options->sources.file_count) = word;
        return true;
    }
    // The shell parts a range at a space after a comma.
    const char **range = options->range_count ? &options->ranges[options->range_count - 1] : NULL;
    if (range && options->lesson && text_ends(*range, ",")) {
        *range = arena_format(&options->arena, "%s%s", *range, word);
        return true;
    }
    if (options->command->most > 1) {
        *ARENA_PUSH(&options->arena, options->lessons, options->lesson_count) = word;
        return true;
    }
    if (options->lesson && !options->command->name) {
        const char *names = "";
        for (size_t i = 1; i < COUNT_OF(commands); i++)
            names = arena_format(&options->arena, "%s%s ", names, commands[i].name);
        return FAIL_UNKNOWN(error, "command", options->lesson, names);
    }
    if (options->lesson || !options->command->most)
        return FAIL(error, ERROR_INPUT, "\"%.80s\" is one word too many%s. Usage: cudalab %s", word,
                    range               ? " (each range follows an --over, with commas between its values)"
                    : strchr(word, '=') ? " (a setting follows --set)"
                                        : "",
                    options->command->usage);
    options->lesson = word;
    return true;
}

bool options_parse(int count, char **arguments, Options *options, Error *error) {
    *options = (Options){.command = commands, .lab.worker.profile = "h100"};
    const char **given = ARENA_NEW(&options->arena, const char *, count);
    int given_count = 0;
    for (int i = 1; i < count; i++) {
        if (arguments[i][0] != '-') {
            if (!take_word(options, arguments[i], error))
                return false;
            continue;
        }
        if (text_is(arguments[i], "--")) {
            given[given_count++] = arguments[i];
            options->passed = arguments + i + 1;
            options->passed_count = count - i - 1;
            break;
        }
        // As with a compiler, -I and -D may touch their values.
        bool touches = (text_starts(arguments[i], "-I") || text_starts(arguments[i], "-D")) && arguments[i][2];
        char *value = arena_string(&options->arena, arguments[i] + (touches ? 2 : 0));
        const char *name = given[given_count++] =
            touches ? arena_copy(&options->arena, arguments[i], 2) : strsep(&value, "=");
        const Option *option = option_named(name);
        if (!option)
            return refuse_option(options, name, error);
        bool is_flag = !option->value;
        if (is_flag ? value != NULL : !value && i + 1 == count)
            return FAIL(error, ERROR_INPUT, "%s %s", name, is_flag ? "takes no value" : "needs a value");
        if (!is_flag && !take_value(options, name, value ? value : arguments[++i], error))
            return false;
        options->solution |= text_is(name, "--solution");
        options->ascii |= text_is(name, "--ascii");
        options->present |= text_is(name, "--present");
        options->no_mouse |= text_is(name, "--no-mouse");
        options->trust |= text_is(name, "--trust");
        options->all |= text_is(name, "--all");
        options->yes |= text_is(name, "--yes");
        options->full |= text_is(name, "--full");
        options->csv |= text_is(name, "--csv");
        options->json |= text_is(name, "--json");
        options->lab.worker.no_analysis |= text_is(name, "--no-analysis");
        options->lab.worker.lock_step |= text_is(name, "--lock-step");
        options->help |= text_is(name, "--help") || text_is(name, "-h");
        options->version |= text_is(name, "--version");
    }
    if (options->help || options->version)
        return true;
    const Command *command = options->command;
    bool is_handed_in = command->run == command_check && (options->file || (options->all && options->lesson));
    options->lab.worker.sandbox = is_handed_in && !options->trust ? SANDBOX_REQUIRED : SANDBOX_OFF;
    for (int i = 0; i < given_count; i++)
        if (!option_goes_with(given[i], command))
            return FAIL(error, ERROR_INPUT, "%s does not go with `cudalab %s`", given[i], command->usage);
    if (command->run == command_exec && !options->sources.file_count)
        return FAIL(error, ERROR_INPUT, "which file? Usage: cudalab %s", command->usage);
    if (command->run == command_new && !options->lesson)
        return FAIL(error, ERROR_INPUT, "which folder? Usage: cudalab %s", command->usage);
    return options->lesson || options->all || !command->fewest ||
           FAIL(error, ERROR_INPUT, "which lesson? Usage: cudalab %s. `cudalab list` shows them all", command->usage);
}
