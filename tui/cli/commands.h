// The commands, each of which yields its exit code, and what they share.
#pragma once
#include "tui/command/pack.h"

void options_print_help(void); // help.c

// complete.c. For the shells' completions: prints what may stand in place of the last word.
int options_complete(int count, char **words);

// verify.c. For each entry, whether the arguments name it or its track. With none, all are chosen. It asks for
// the trust that they need.
bool options_choose(const Options *options, Catalog *catalog, bool **chosen, Error *error);

// pack.c. They ask, where there is a terminal, if a lesson needs that.
bool ask_for_trust(Catalog *catalog, const Lesson *lesson, Error *error);
bool ask_for_trust_in(Catalog *catalog, const bool *chosen, Error *error);

int command_list(const Options *options);
int command_show(const Options *options);
int command_run(const Options *options);
int command_sweep(const Options *options);
int command_debug(const Options *options); // with -x
int command_exec(const Options *options);
int command_check(const Options *options);
int command_check_all(const Options *options);
int command_grade(const Options *options);
int command_handout(const Options *options);
int command_template(const Options *options);
int command_new(const Options *options);
int command_edit(const Options *options);
int command_hint(const Options *options);
int command_reset(const Options *options);
int command_verify(const Options *options);
int command_prepare(const Options *options);
int command_doctor(const Options *options);
int command_setup(const Options *options);
int command_worker(const Options *options);
