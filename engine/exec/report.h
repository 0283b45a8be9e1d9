// Turns the records that a running program's runtime writes into its report.
#pragma once
#include "base/table.h"
#include "exec/program.h"
#include "exec/sites.h"

enum { MOST_REPORTED = 100000 };

typedef struct {
    const ProgramRun *run;
    ProgramReport *report;
    Sites sites;
    Table names; // of kernels, by the address of the symbol in the launches' pool
    double first_start, last_end, asked_bytes;
    bool has_untimed, has_launch_elsewhere;
    char last_refusal[512]; // of a call that was no mistake in itself, but may be why the program fails
} Reporter;

void report_start(Reporter *reporter, const ProgramRun *run, ProgramReport *report);
void report_take(Reporter *reporter, const json_t *record);
void report_finish(Reporter *reporter, bool program_failed);
json_t *kernel_name_of(const char *symbol);

// refusals.c. False if the call was no mistake, and then there may be a note.
bool refusal_finding(Reporter *reporter, const json_t *record, Finding *finding);

// host_findings.c. Puts names and lines in the place of the sites' numbers. False for a remark that the source refutes.
bool host_finding_complete(Sites *sites, Finding *finding);
