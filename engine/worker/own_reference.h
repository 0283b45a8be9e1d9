// A reference that a lesson brings along. It comes as a request within the check, and runs as a job of its own before
// the job that it judges, with which it shares no module, buffer or process.
#pragma once
#include "worker/outcome.h"
#include "worker/store.h"

json_t *own_reference_request(const Job *job); // NULL if the check names one of checks/

bool own_reference_is_job(const Job *job); // it is a reference's own

// For job_read: gives a job that has such a reference, or is one, the stand-in for it. False for any other.
bool own_reference_adopt(Job *job);

// Puts the answer into the store, unless that has it. It has made room for the job.
bool own_reference_compute(const Device *device, Store *store, Job *job, Control *control, Text *log, Error *error);

// For the reference's own job, in place of a check. It leaves no answer behind on the device.
bool own_reference_take(const Device *device, const Job *job, const Array *output, Error *error);

// Of a job that has failed while `in_reference`: makes the error the lesson's.
void own_reference_blame(const Job *job, Outcome *outcome);

// Fails with the error or the first finding of a reference's run, and frees the outcome.
bool own_reference_ran(Outcome *outcome, Text *log, Error *error);
