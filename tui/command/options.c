#include "tui/command/options.h"

#include "exec/flags.h"

#include <getopt.h>

typedef struct {
    Options *options;
    Error *error;
    int count;
    char **arguments;
    const char *letters; // the table, as getopt_long takes it
    struct option *long_options;
    const Option **given;
    int given_count;
    const char *first_flag; // of those for nvcc
} Parser;

static void translate_table(Parser *parser) {
    Arena *arena = &parser->options->arena;
    struct option *next = parser->long_options = ARENA_NEW(arena, struct option, known_option_count + 1);
    parser->letters = "-:h"; // the words stay in their order, and the messages are ours
    for (const Option *option = known_options; option < known_options + known_option_count; option++)
        if (option->name[1] == '-')
            *next++ = (struct option){option->name + 2, option->value ? required_argument : optional_argument, NULL, 0};
        else
            parser->letters = arena_format(arena, "%s%c:", parser->letters, option->name[1]);
}

static bool takes_programs(const Command *command) {
    return option_goes_with(option_named("-I"), command);
}

static bool refuse_option(Options *options, const char *name, Error *error) {
    if ((options->command->id == COMMAND_EXEC || options->sources.file_count) && name[1] != '-')
        return FAIL(error, ERROR_INPUT,
                    "%.80s is none of the options that cudalab takes for nvcc. A program's own arguments follow --",
                    name);
    const char *names = "";
    for (int i = 0; i < known_option_count; i++)
        names = arena_format(&options->arena, "%s%s ", names, known_options[i].name);
    return FAIL_UNKNOWN(error, M_("unknown option"), name, names);
}

// It goes by the name as it was typed. getopt_long would also take an abbreviation, which a new option can make
// ambiguous.
static bool take_option(Parser *parser, const char *word, bool lacks_value) {
    Options *options = parser->options;
    const Option *option = option_named(arena_copy(&options->arena, word, strnlen(word, 2)));
    const char *name = word[1] == '-' ? arena_copy(&options->arena, word, strcspn(word, "=")) : word;
    if (!option || !option->value) // as with a compiler, -I and -D may touch their values
        option = option_named(name);
    if (!option)
        return refuse_option(options, name, parser->error);
    if (lacks_value)
        return FAIL(parser->error, ERROR_INPUT, "%s needs a value", option->name);
    *ARENA_PUSH(&options->arena, parser->given, parser->given_count) = option;
    return option->take(options, option, optarg == word + 2 && word[2] == '=' ? optarg + 1 : optarg, parser->error);
}

static bool is_source(const char *word) {
    const char *dot = strrchr(word, '.');
    return dot && text_word_index(".cu .cpp .cc .cxx .c .py", dot) >= 0;
}

static bool take_word(Options *options, const char *word, Error *error) {
    const Command *command = options->command;
    ProgramSources *sources = &options->sources;
    bool has_target = options->lesson || sources->file_count;
    if (!command->name && !has_target && command_named(word)) {
        options->command = command_named(word);
        return true;
    }
    // The shell parts a range at a space after a comma.
    const char **range = options->range_count ? &options->ranges[options->range_count - 1] : NULL;
    if (range && has_target && text_ends(*range, ",")) {
        *range = arena_format(&options->arena, "%s%s", *range, word);
        return true;
    }
    if (command->id == COMMAND_EXEC || (takes_programs(command) && !options->lesson && is_source(word))) {
        *ARENA_PUSH(&options->arena, sources->files, sources->file_count) = word;
        return true;
    }
    if (command->most > 1) {
        *ARENA_PUSH(&options->arena, options->lessons, options->lesson_count) = word;
        return true;
    }
    if (options->lesson && !command->name) {
        const char *names = "";
        for (int i = COMMAND_LAB + 1; i < COMMAND_COUNT; i++)
            names = arena_format(&options->arena, "%s%s ", names, commands[i].name);
        return FAIL_UNKNOWN(error, M_("unknown command"), options->lesson, names);
    }
    if (has_target || !command->most)
        return FAIL(error, ERROR_INPUT,
                    range ? M_("\"%.80s\" is one word too many (each range follows an --over, with commas between its "
                               "values). Usage: cudalab %s")
                    : strchr(word, '=')
                        ? M_("\"%.80s\" is one word too many (a setting follows --set). Usage: cudalab %s")
                    : sources->file_count
                        ? M_("\"%.80s\" is one word too many (a program's own arguments follow --). Usage: cudalab %s")
                        : M_("\"%.80s\" is one word too many. Usage: cudalab %s"),
                    word, command->usage);
    options->lesson = word;
    return true;
}

static int next_token(const Parser *parser, int count) {
    return getopt_long(count, parser->arguments, parser->letters, parser->long_options, NULL);
}

// nvcc's options have one dash and long names, which getopt_long would take for several letters.
static bool take_flag(Parser *parser, int *taken) {
    Options *options = parser->options;
    const char *word = parser->arguments[optind];
    const Option *own = option_named(arena_copy(&options->arena, word, strcspn(word, "=")));
    if (own && text_is(own->name, "-x") && !option_goes_with(own, options->command)) // nvcc has one too
        own = NULL;
    if (word[0] != '-' || options->lesson || !takes_programs(options->command) || own)
        return true;
    if (!flags_take(&options->arena, parser->arguments + optind, parser->count - optind, &options->sources, taken,
                    parser->error))
        return false;
    parser->first_flag = parser->first_flag || !*taken ? parser->first_flag : word;
    optind += *taken;
    return true;
}

static bool take_all(Parser *parser) {
    Options *options = parser->options;
    optind = 0; // with the next call, this makes it forget an earlier command line
    next_token(parser, 1);
    while (optind < parser->count) {
        const char *word = parser->arguments[optind];
        int taken = 0;
        if (!take_flag(parser, &taken))
            return false;
        if (taken)
            continue;
        int token = next_token(parser, parser->count);
        if (token == -1) {
            options->passed = parser->arguments + optind;
            options->passed_count = parser->count - optind;
            break;
        }
        if (word[0] == '-' ? !take_option(parser, word, token == ':') : !take_word(options, word, parser->error))
            return false;
    }
    return true;
}

static bool check_options(const Parser *parser) {
    const Options *options = parser->options;
    const Command *command = options->command;
    const ProgramSources *sources = &options->sources;
    const char *for_program = parser->first_flag       ? parser->first_flag
                              : sources->include_count ? "-I"
                              : sources->define_count  ? "-D"
                              : options->passed        ? "--"
                                                       : NULL;
    const char *misplaced = takes_programs(command) ? NULL : for_program;
    for (int i = parser->given_count - 1; i >= 0; i--) {
        const char *name = parser->given[i]->name;
        misplaced = option_goes_with(parser->given[i], command) ? misplaced : name;
        for_program = text_word_index("--input --tolerance", name) >= 0 ? name : for_program;
    }
    if (misplaced)
        return FAIL(parser->error, ERROR_INPUT, "%.80s does not go with `cudalab %s`", misplaced, command->usage);
    return !for_program || sources->file_count || command->id == COMMAND_EXEC ||
           FAIL(parser->error, ERROR_INPUT, "%.80s goes with a program, such as prog.cu, and not with a lesson",
                for_program);
}

static bool check_arguments(const Options *options, Error *error) {
    const Command *command = options->command;
    if (command->id == COMMAND_EXEC && !options->sources.file_count)
        return FAIL(error, ERROR_INPUT, "which file? Usage: cudalab %s", command->usage);
    if (command->id == COMMAND_HANDOUT)
        return options->lesson_count == 2 ||
               FAIL(error, ERROR_INPUT, "two folders are needed. Usage: cudalab %s", command->usage);
    if ((command->id == COMMAND_NEW || command->id == COMMAND_GRADE) && !options->lesson)
        return FAIL(error, ERROR_INPUT, "which folder? Usage: cudalab %s", command->usage);
    return options->lesson || options->sources.file_count || options->all || !command->fewest ||
           FAIL(error, ERROR_INPUT, "which lesson? Usage: cudalab %s. `cudalab list` shows them all", command->usage);
}

bool options_parse(int count, char **arguments, Options *options, Error *error) {
    *options = (Options){.command = &commands[COMMAND_LAB], .lab.worker.profile = "h100", .partial = 0.5};
    Parser parser = {.options = options, .error = error, .count = count, .arguments = arguments};
    translate_table(&parser);
    const bool ok = take_all(&parser);
    const char *language = options->language;
    options->language = NULL;
    if ((language &&
         !option_parse_language(&options->arena, language, options->lessons_folder, &options->language, error)) ||
        !ok)
        return false;
    if (options->help || options->version)
        return true;
    bool is_handed_in = options->command->id == COMMAND_GRADE ||
                        (options->command->id == COMMAND_CHECK && (options->file || (options->all && options->lesson)));
    options->lab.worker.sandbox = is_handed_in && !options->trust ? SANDBOX_REQUIRED : SANDBOX_OFF;
    return check_options(&parser) && check_arguments(options, error) && script_check(&options->sources, error);
}

OwnTarget options_target(const Options *options, Arena *arena) {
    OwnTarget target = {.sources = options->sources,
                        .arguments = options->passed,
                        .argument_count = options->passed_count,
                        .input = options->input,
                        .launch = (uint64_t)options->launch,
                        .tolerance = options->has_tolerance ? options->tolerance : -1};
    for (int i = 0; i < options->assignment_count + options->range_count; i++)
        *ARENA_PUSH(arena, target.named, target.named_count) =
            i < options->range_count ? options->ranges[i] : options->assignments[i - options->range_count];
    return target;
}
