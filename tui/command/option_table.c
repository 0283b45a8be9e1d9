// The commands, the options, and how each option takes its value.
#include "base/language.h"
#include "lab/sweep.h"
#include "tui/command/options.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

// In the order of CommandId.
const Command commands[COMMAND_COUNT] = {
    {COMMAND_LAB, NULL, "[TARGET]", M_("open the lab, at TARGET or where you stopped"), 0, 1},
    {COMMAND_LIST, "list", "list [--path] [--json]", M_("list the lessons"), 0, 0},
    {COMMAND_SHOW, "show", "show LESSON", M_("print a lesson's theory"), 1, 1},
    {COMMAND_RUN, "run", "run TARGET [--json]", M_("run, time and check its variants"), 1, 1},
    {COMMAND_SWEEP, "sweep", "sweep TARGET --over ...", M_("the same at each of a range of settings"), 1, 1},
    {COMMAND_DEBUG, "debug", "debug TARGET [-x COMMAND]", M_("step through a kernel, forwards and backwards"), 1, 1},
    {COMMAND_EXEC, "exec", "exec FILE... [-- ARGS]", M_("build and run a whole CUDA program"), 0, 0},
    {COMMAND_CHECK, "check", "check LESSON [--json]", M_("grade your answer to its exercise"), 1, 1},
    {COMMAND_EDIT, "edit", "edit LESSON", M_("open your copy of its starter in $VISUAL or $EDITOR"), 1, 1},
    {COMMAND_HINT, "hint", "hint LESSON", M_("give the next hint"), 1, 1},
    {COMMAND_RESET, "reset", "reset LESSON", M_("restore the starter, keeping a backup"), 1, 1},
    {COMMAND_VERIFY, "verify", "verify [LESSON...]", M_("prove that lessons are sound"), 0, INT_MAX},
    {COMMAND_PREPARE, "prepare", "prepare [LESSON...]", M_("compile lessons now, so that no first run waits"), 0,
     INT_MAX},
    {COMMAND_NEW, "new", "new DIR [--from FILE]", M_("start a pack of your own lessons"), 1, 1},
    {COMMAND_GRADE, "grade", "grade DIR [--csv]", M_("grade a class: each folder or archive in DIR is a student"), 1,
     1},
    {COMMAND_HANDOUT, "handout", "handout PACK DIR", M_("copy a pack without its solutions"), 2, 2},
    {COMMAND_TEMPLATE, "template", "template [LESSON...]", M_("print the lessons' texts as a gettext template"), 0,
     INT_MAX},
    {COMMAND_DOCTOR, "doctor", "doctor", M_("say what this machine has, and how to get the rest"), 0, 0},
    {COMMAND_SETUP, "setup", "setup", M_("install a CUDA Toolkit in your home, if none is found"), 0, 0},
    {COMMAND_WORKER, "worker", "worker", M_("serve runs on stdin and stdout"), 0, 0},
};

#define FIELD(Type, offset) (*(Type *)((char *)options + (offset)))

static bool take_flag(Options *options, const Option *option, const char *value, Error *error) {
    FIELD(bool, option->field) = true;
    return !value || FAIL(error, ERROR_INPUT, "%s takes no value", option->name);
}

static bool take_text(Options *options, const Option *option, const char *value, Error *error) {
    (void)error;
    FIELD(const char *, option->field) = value;
    return true;
}

static bool take_another(Options *options, const Option *option, const char *value, Error *error) {
    (void)error;
    *ARENA_PUSH(&options->arena, FIELD(const char **, option->field), FIELD(int, option->count_field)) = value;
    return true;
}

static bool refuse(const char *name, const char *expected, const char *value, Error *error) {
    return FAIL(error, ERROR_INPUT, "%s takes %s, not \"%.80s\"", name, expected, value);
}

static bool parse_integer(const char *text, long least, long most, int *integer) {
    char *end = NULL;
    long number = strtol(text, &end, 10);
    *integer = (int)number;
    return end != text && !*end && number >= least && number <= most;
}

static bool parse_real(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

bool option_parse_seconds(const char *name, const char *value, double *seconds, Error *error) {
    return (parse_real(value, seconds) && *seconds > 0) ||
           refuse(name, M_("a number of seconds above 0"), value, error);
}

static bool take_seconds(Options *options, const Option *option, const char *value, Error *error) {
    return option_parse_seconds(option->name, value, &FIELD(double, option->field), error);
}

static bool take_arch(Options *options, const Option *option, const char *value, Error *error) {
    return parse_integer(value + (text_starts(value, "sm_") ? strlen("sm_") : 0), 10, 999,
                         &options->lab.architecture) ||
           refuse(option->name, M_("an architecture such as sm_86"), value, error);
}

static bool take_device(Options *options, const Option *option, const char *value, Error *error) {
    return parse_integer(value, 0, 1023, &options->lab.worker.device) ||
           refuse(option->name, M_("a GPU's number, from 0"), value, error);
}

static bool take_launch(Options *options, const Option *option, const char *value, Error *error) {
    return parse_integer(value, 1, INT_MAX, &options->launch) ||
           refuse(option->name, M_("a launch's number, from 1"), value, error);
}

static bool take_budget(Options *options, const Option *option, const char *value, Error *error) {
    return parse_integer(value, 1, MOST_SWEEP_POINTS, &options->budget) ||
           refuse(option->name, M_("a number of runs from 1 to 4096"), value, error);
}

static bool take_tolerance(Options *options, const Option *option, const char *value, Error *error) {
    options->has_tolerance = true;
    return (parse_real(value, &options->tolerance) && options->tolerance >= 0) ||
           refuse(option->name, M_("a relative tolerance of 0 or more, such as 1e-4"), value, error);
}

static bool take_seed(Options *options, const Option *option, const char *value, Error *error) {
    options->lab.has_seed = true;
    return parameter_parse(&(Parameter){.name = option->name, .max = 1 << 30}, value, &options->lab.seed, error);
}

static bool take_profile(Options *options, const Option *option, const char *value, Error *error) {
    (void)option;
    options->lab.worker.profile = value;
    return profile_load(value, &(DeviceFacts){0}, error);
}

static bool take_backend(Options *options, const Option *option, const char *value, Error *error) {
    (void)option;
    int backend = text_word_index(BACKEND_NAMES, value);
    if (backend < 0)
        return FAIL_UNKNOWN(error, M_("unknown back end"), value, BACKEND_NAMES);
    options->lab.worker.backend = (Backend)backend;
    return true;
}

static bool take_theme(Options *options, const Option *option, const char *value, Error *error) {
    (void)option;
    int theme = text_word_index(THEME_NAMES, value);
    if (theme < 0)
        return FAIL_UNKNOWN(error, M_("unknown theme"), value, THEME_NAMES);
    options->theme = (Theme)theme;
    return true;
}

static bool take_partial(Options *options, const Option *option, const char *value, Error *error) {
    return (parse_real(value, &options->partial) && options->partial >= 0 && options->partial <= 1) ||
           refuse(option->name, M_("a score from 0 to 1, such as 0.5"), value, error);
}

// It may be spelt as a locale is, such as tr_TR.UTF-8.
bool option_parse_language(Arena *arena, const char *value, bool any, const char **code, Error *error) {
    const char *codes = language_codes(arena);
    char *letters = arena_copy(arena, value, strcspn(value, "_-."));
    size_t length = 0;
    for (; isalpha((unsigned char)letters[length]); length++)
        letters[length] = (char)tolower((unsigned char)letters[length]);
    if (text_word_index(codes, letters) < 0 && !(any && !letters[length] && (length == 2 || length == 3)))
        return FAIL(error, ERROR_INPUT, "there is no translation into \"%.40s\". The languages are: %s", value, codes);
    *code = letters;
    return true;
}

#define ON(command) (1U << COMMAND_##command)
#define ANY (~0U)
#define WITH_TARGET (ON(LAB) | ON(RUN) | ON(SWEEP) | ON(DEBUG))

#define FLAG(member) .take = take_flag, .field = offsetof(Options, member)
#define TEXT(member) .take = take_text, .field = offsetof(Options, member)
#define SECONDS(member) .take = take_seconds, .field = offsetof(Options, member)
#define LIST(member, count)                                                                                            \
    .take = take_another, .field = offsetof(Options, member), .count_field = offsetof(Options, count)

const Option known_options[] = {
    {"--set", "NAME=VALUE", "block=256, block=16x16, grid=auto, n=2^20", WITH_TARGET,
     LIST(assignments, assignment_count)},
    {"--over", "NAME=V1,V2", M_("the values to try, as --set takes them; several make a grid"), ON(SWEEP),
     LIST(ranges, range_count)},
    {"--budget", "N", M_("search those values in at most N runs, in place of trying all"), ON(SWEEP),
     .take = take_budget},
    {"--json", NULL, M_("for a script, in place of the text"),
     ON(LIST) | ON(RUN) | ON(SWEEP) | ON(DEBUG) | ON(CHECK) | ON(GRADE), FLAG(json)},
    {"--path", NULL, M_("in the order of the learning path, with their topics"), ON(LIST), FLAG(path)},
    {"--csv", NULL, M_("for a spreadsheet, in place of the table"), ON(SWEEP) | ON(CHECK) | ON(GRADE), FLAG(csv)},
    {"--variant", "NAME", M_("only this variant; yours is your answer to the exercise"),
     ON(RUN) | ON(SWEEP) | ON(DEBUG), TEXT(variant)},
    {"-x", "COMMAND", M_("give the debugger this command, and end after the last"), ON(DEBUG),
     LIST(orders, order_count)},
    {"--picture", "NAME", M_("print this picture of each result: timeline, ptx, sass..."), ON(RUN), TEXT(picture)},
    {"--arch", "sm_NN", M_("compile the pictures of code for this GPU"), ON(LAB) | ON(RUN), .take = take_arch},
    {"--file", "FILE", M_("grade this file in place of your own copy"), ON(CHECK), TEXT(file)},
    {"--all", NULL, M_("grade every exercise: your own answers, or with DIR for LESSON those handed in there"),
     ON(CHECK), FLAG(all)},
    {"--seed", "N", M_("grade with the inputs of the failure that named this seed"), ON(CHECK) | ON(GRADE),
     .take = take_seed},
    {"--only", "LESSON", M_("grade only this exercise, lesson or track"), ON(GRADE), LIST(only, only_count)},
    {"--partial", "X", M_("the score of a right result without the technique (default 0.5)"), ON(GRADE),
     .take = take_partial},
    {"--feedback", "DIR", M_("write each student's feedback there, in place of DIR-feedback"), ON(GRADE),
     TEXT(feedback)},
    {"--xlsx", "FILE", M_("also write the table for Excel or LibreOffice"), ON(GRADE), TEXT(xlsx)},
    {"--gradescope", "FILE", M_("DIR is one student: write Gradescope's results.json"), ON(GRADE), TEXT(gradescope)},
    {"--anew", NULL, M_("grade all again, with no mark from an earlier run"), ON(GRADE), FLAG(anew)},
    {"--solution", NULL, M_("show the solution"), ON(HINT), FLAG(solution)},
    {"--yes", NULL, M_("do not ask first"), ON(HINT) | ON(RESET), FLAG(yes)},
    {"--full", NULL, M_("however long it takes: simulate all blocks, and verify up to each parameter's maximum"),
     ON(RUN) | ON(SWEEP) | ON(VERIFY), FLAG(full)},
    {"-I", "DIR", M_("a folder of headers, for the compiler"), WITH_TARGET | ON(EXEC),
     LIST(sources.includes, sources.include_count)},
    {"-D", "NAME", M_("a definition, for the compiler"), WITH_TARGET | ON(EXEC),
     LIST(sources.defines, sources.define_count)},
    {"--launch", "N", M_("only this launch of a program, counted from 1"), WITH_TARGET, .take = take_launch},
    {"--python", "FILE", M_("the Python that runs a Numba program"), WITH_TARGET | ON(EXEC) | ON(DOCTOR),
     TEXT(sources.python)},
    {"--input", "FILE", M_("what a program gets as its standard input"), WITH_TARGET, TEXT(input)},
    {"--tolerance", "X", M_("the relative error allowed in the floats that a changed launch leaves"), WITH_TARGET,
     .take = take_tolerance},
    {"--from", "FILE", M_("write a subject for this file of kernels, in place of a pack"), ON(NEW), TEXT(from)},
    {"--report", "FILE", M_("write the launches and findings as JSON"), ON(EXEC), TEXT(report)},
    {"--no-analysis", NULL, M_("simulate faster: no races, counters or estimates"), WITH_TARGET | ON(EXEC) | ON(WORKER),
     FLAG(lab.worker.no_analysis)},
    {"--lock-step", NULL, M_("simulate warps as they ran before Volta"), WITH_TARGET | ON(EXEC) | ON(WORKER),
     FLAG(lab.worker.lock_step)},
    {"--present", NULL, M_("slides for a projector, with results hidden until predicted"), ON(LAB), FLAG(present)},
    {"--theme", "NAME", M_("auto, dark, light or contrast"), ON(LAB), .take = take_theme},
    {"--no-mouse", NULL, M_("leave the mouse to the terminal"), ON(LAB), FLAG(no_mouse)},
    {"--backend", "WHICH", M_("auto, gpu or sim; auto takes a usable GPU"), ANY, .take = take_backend},
    {"--profile", "NAME", M_("the simulated GPU (default h100)"), ANY, .take = take_profile},
    {"--device", "N", M_("which GPU, from 0"), ANY, .take = take_device},
    {"--lessons", "DIR", M_("the lessons in DIR, in place of the course"), ANY, TEXT(lessons_folder)},
    {"--remote", "COMMAND", M_("run on the worker that it starts, as in 'ssh gpu-box cudalab worker'"), ANY,
     TEXT(remote)},
    {"--idle", "SECONDS", M_("give that worker back after so long without a run (default 300)"), ANY, SECONDS(idle)},
    {"--trust", NULL, M_("let those lessons' programs run, from now on; grade even where no sandbox can be had"), ANY,
     FLAG(trust)},
    {"--timeout", "SECONDS", M_("the longest that a variant's kernels, or a program, may run"), ANY,
     SECONDS(lab.timeout)},
    {"--lang", "CODE", M_("en, tr, it, sk, sl or ru; by default the locale's language"), ANY, TEXT(language)},
    {"--ascii", NULL, M_("ASCII only, as where the locale is not UTF-8"), ANY, FLAG(ascii)},
    {"--help", NULL, M_("print the commands and options"), ANY, FLAG(help)},
    {"--version", NULL, M_("print the version"), ANY, FLAG(version)},
};
const int known_option_count = COUNT_OF(known_options);

const Command *command_named(const char *name) {
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        if (command->name && text_is(command->name, name))
            return command;
    return NULL;
}

const Option *option_named(const char *name) {
    for (const Option *option = known_options; option < known_options + known_option_count; option++)
        if (text_is(option->name, text_is(name, "-h") ? "--help" : name))
            return option;
    return NULL;
}

bool option_goes_with(const Option *option, const Command *command) {
    return option->commands >> command->id & 1;
}
