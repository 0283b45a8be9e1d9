// The command line, parsed.
#pragma once
#include "base/arena.h"
#include "base/version.h"
#include "exec/program.h"
#include "lab/lab.h"
#include "lesson/catalog.h"
#include "tui/terminal/theme.h"

typedef struct Options Options;

typedef struct {
    const char *name; // NULL for the lab itself
    const char *usage, *help;
    const char *own_options; // besides those that every command takes
    int fewest, most;        // arguments
    int (*run)(const Options *options);
} Command;

typedef struct {
    const char *name;
    const char *value; // as the help calls it, or NULL for a flag. A shell completes a FILE and a DIR
    const char *help;
} Option;

extern const Command commands[]; // the lab itself comes first
extern const Option known_options[];
extern const int command_count, known_option_count;

const Option *option_named(const char *name); // NULL if there is none
bool option_goes_with(const char *name, const Command *command);

struct Options {
    Arena arena;
    const Command *command;
    const char *lesson;
    const char **lessons; // for a command that takes several
    int lesson_count;
    const char *lessons_folder, *file;
    const char *remote;
    double idle; // 0 if it is not given
    LabOptions lab;
    bool json, csv, full, solution, yes, help, version;
    bool trust, all;
    bool ascii, present, no_mouse;
    Theme theme;
    const char *variant, *picture;
    const char **assignments;
    int assignment_count;
    const char **ranges; // of --over
    int range_count;
    ProgramSources sources;
    const char *report;
    char **passed; // what follows --
    int passed_count;
};

bool options_parse(int count, char **arguments, Options *options, Error *error);
void options_print_help(void); // help.c

// complete.c. For the shells' completions: prints what may stand in place of the last word.
int options_complete(int count, char **words);

// verify.c. For each entry, whether the arguments name it or its track. With none, all are chosen. It asks for
// the trust that they need.
bool options_choose(const Options *options, Catalog *catalog, bool **chosen, Error *error);

#define TRUST_QUESTION                                                                                                 \
    "The pack in %s has programs that run on this computer, and can do all that you can. Trust it from now on?"

// pack.c. The first takes --lessons and --trust. The others ask, where there is a terminal, if a lesson needs that.
bool options_load_catalog(const Options *options, Catalog *catalog, Error *error);
bool ask_for_trust(Catalog *catalog, const Lesson *lesson, Error *error);
bool ask_for_trust_in(Catalog *catalog, const bool *chosen, Error *error);

int command_lab(const Options *options);
int command_list(const Options *options);
int command_show(const Options *options);
int command_run(const Options *options);
int command_sweep(const Options *options);
int command_exec(const Options *options);
int command_check(const Options *options);
int command_check_all(const Options *options);
int command_new(const Options *options);
int command_edit(const Options *options);
int command_hint(const Options *options);
int command_reset(const Options *options);
int command_verify(const Options *options);
int command_prepare(const Options *options);
int command_doctor(const Options *options);
int command_setup(const Options *options);
int command_worker(const Options *options);
