// A variant at the user's settings, as a request for the worker.
#pragma once
#include "subject/expression.h"
#include "subject/settings.h"

#include <jansson.h>

#define VERDICT_NAMES                                                                                                  \
    { "correct", "wrong", "error" }
// The first says that nothing is known to be wrong. Where the plan is unchecked, it is shown as "unchecked".
typedef enum { VERDICT_CORRECT, VERDICT_WRONG, VERDICT_ERROR } Verdict;

typedef struct {
    json_t *request; // NULL if planning failed
    Verdict expected;
    const char *because; // the subject's reason, if it does not expect a correct result
    bool may_be_right;   // by luck, though it is expected to be wrong
    bool unchecked;      // nothing says what the output should be
    bool lock_step;      // so only the simulator can run it
    const char *needs;   // as in Variant
    Shape block, grid;   // all 0 until known
    Shape automatic_grid;
    double bytes, flops;     // 0 if the subject does not say
    const char *unused_axes; // a warning, if the launch extends where the subject does not look
    char shortfall[384];     // what the grid leaves uncovered, if anything
} Plan;

// What is known of the plan is filled in even if it fails. The caller releases `request`.
bool plan_make(const Settings *settings, const Variant *variant, Plan *plan, Error *error);

// The names that the variant's expressions know, with their values.
bool plan_scope(const Settings *settings, const Variant *variant, Scope *scope, Error *error);
