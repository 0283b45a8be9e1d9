// Whether what a program prints is made on the device. The program runs once more with launches that do nothing: a line
// that is then still right, in every case, though the solution's is not, does not come from the kernels.
#pragma once
#include "lab/result.h"

// Zeroed, it has seen nothing.
typedef struct {
    json_t *lines; // by label: false once it is known to need the kernels, or the case, from 1, that gave it away
    bool all_need_kernels;
} HostMade;

// Each takes a result with no kernels run. The first says whether there is any use in the second.
bool host_made_take_answer(HostMade *made, const Result *answer);
void host_made_take_solution(HostMade *made, const Result *answer, const Result *solution, int number);

// The case, from 0, in which a line was right that should not be, with a sentence in `words`; or -1.
int host_made_verdict(const HostMade *made, Text *words);
void host_made_free(HostMade *made);
