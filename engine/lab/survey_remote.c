#include "base/version.h"
#include "lab/lab.h"
#include "lab/survey.h"

void survey_remote(Survey *survey, const WorkerOptions *options) {
    static const char there[] =
        M_("try the command by hand, and `cudalab doctor` at its far end; --remote none works here");
    Lab lab;
    lab_open(&lab, &(LabOptions){.worker = *options});
    while (!lab.has_device && !lab.runner.failed)
        lab_wait(&lab);
    Arena *arena = &survey->arena;
    if (lab.has_device) {
        const char *device =
            arena_format(arena, lab.settings.target == ON_GPU ? "%s" : M_("a simulated %s"), lab.device);
        survey_add(survey, M_("remote"), HEALTH_GOOD,
                   arena_format(arena, M_("`%s` starts cudalab %s"), options->link->line, CUDALAB_VERSION), NULL);
        survey_add(survey, M_("back end"), lab.note[0] ? HEALTH_ABSENT : HEALTH_GOOD,
                   lab.note[0] ? arena_format(arena, M_("%s, because there %s"), device, lab.note) : device,
                   lab.note[0] ? M_("run `cudalab doctor` at the far end") : NULL);
    } else {
        survey_add(survey, M_("remote"), HEALTH_BROKEN, arena_string(arena, lab.runner.failure.message), there);
    }
    lab_close(&lab);
}
