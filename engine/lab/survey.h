// What this machine has, for `cudalab doctor`.
#pragma once
#include "base/arena.h"
#include "worker/worker.h"

typedef enum { HEALTH_GOOD, HEALTH_ABSENT, HEALTH_BROKEN } Health; // the lab works without what is merely absent

typedef struct {
    const char *subject;
    Health health;
    const char *found;
    const char *fix; // NULL if nothing needs doing
} Observation;

typedef struct {
    Arena arena;
    Observation *observations;
    int count;
} Survey;

void survey_add(Survey *survey, const char *subject, Health health, const char *found, const char *fix);

// The toolkit, the driver, the GPU, and the back end that these options lead to.
void survey_cuda(Survey *survey, const WorkerOptions *options);
void survey_remote(Survey *survey, const WorkerOptions *options); // in its place, for options with a link

void survey_numba(Survey *survey, const char *chosen); // NULL for the Python that would be found
void survey_folders(Survey *survey);                   // whether the cache, the state and the workspace can be written
