// What the runs of one case say of an answer.
#pragma once
#include "grade/figures.h"
#include "lesson/lesson.h"

typedef struct {
    const char *reason; // NULL if nothing is wrong. Else "compile", or one of FAILURE_NAMES
    int exit_code;      // ERROR_RUN only if the answer is to blame
    Text message;
    bool solution_too; // misses the same requirement
} Fault;

bool fault_is_machines(const Result *result);

// Of its result, before any requirement. The caller frees the message.
Fault fault_of_result(const Attempt *attempt);
Fault fault_of_technique(const Lesson *lesson, const Exercise *exercise, const Attempt *attempt);

// Of its source alone, which is then not run.
bool answer_is_allowed(const Lesson *lesson, const Exercise *exercise, const SourceFile *answer, Error *error);
