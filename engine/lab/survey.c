#include "lab/survey.h"

#include "compile/compile.h"
#include "compile/host_compiler.h"
#include "exec/python.h"
#include "gpu/gpu.h"
#include "listing/listing.h"
#include "toolkit/toolkit.h"

#include <stdlib.h>

void survey_add(Survey *survey, const char *subject, Health health, const char *found, const char *fix) {
    *ARENA_PUSH(&survey->arena, survey->observations, survey->count) = (Observation){
        subject, health, arena_string(&survey->arena, found), fix && fix[0] ? arena_string(&survey->arena, fix) : NULL};
}

static void survey_program(Survey *survey, const char *subject, const char *path, const char *lack, const char *fix) {
    survey_add(survey, subject, path ? HEALTH_GOOD : HEALTH_ABSENT, path ? path : lack, path ? NULL : fix);
}

static void survey_host_compiler(Survey *survey) {
    Text fix = {0};
    Error error;
    bool works = host_compiler_works(&fix, &error);
    survey_add(survey, M_("compiler"), works ? HEALTH_GOOD : HEALTH_BROKEN,
               works ? M_("nvcc accepts the host compiler") : error_line(&error).text, fix.data);
    text_free(&fix);
}

static void survey_toolkit(Survey *survey) {
    const char *chosen = getenv("CUDALAB_TOOLKIT"),
               *fix =
                   chosen && chosen[0]
                       ? M_("set CUDALAB_TOOLKIT to a whole toolkit, or unset it and run `cudalab setup`")
                       : M_("run `cudalab setup`, or `make setup` in a checkout, or set CUDA_HOME to a whole toolkit");
    const Toolkit *toolkit = NULL;
    Error error;
    int major = 0, minor = 0;
    if (!toolkit_find(&toolkit, &error) || !nvrtc_version(&major, &minor, &error)) {
        survey_add(survey, M_("toolkit"), HEALTH_BROKEN, error.message, fix);
        return;
    }
    const char *found = arena_format(&survey->arena, M_("CUDA %d.%d in %s"), major, minor, toolkit->root);
    if (major < OLDEST_TOOLKIT) {
        survey_add(
            survey, "toolkit", HEALTH_BROKEN,
            arena_format(&survey->arena, M_("%s is too old: the lessons need CUDA %d or later"), found, OLDEST_TOOLKIT),
            fix);
        return;
    }
    survey_add(survey, M_("toolkit"), HEALTH_GOOD, found, NULL);
    if (toolkit->nvcc) {
        survey_add(survey, "nvcc", HEALTH_GOOD, toolkit->nvcc, NULL);
        survey_host_compiler(survey);
    } else {
        survey_add(survey, "nvcc", HEALTH_BROKEN, M_("this toolkit has none, and whole programs and CUB need it"), fix);
    }
    survey_program(survey, "nvdisasm", listing_disassembler(&survey->arena),
                   M_("not found, so there is no picture of SASS"),
                   M_("put it on the PATH, from the full CUDA Toolkit or conda-forge's cuda-nvdisasm"));
    survey_program(
        survey, M_("sanitizer"), toolkit_program(&survey->arena, "compute-sanitizer"),
        M_("not found; it is of use only with a GPU"),
        M_("put compute-sanitizer on the PATH, from the full CUDA Toolkit or conda-forge's cuda-sanitizer-api"));
}

void survey_numba(Survey *survey, const char *chosen) {
    Python python;
    Error error;
    if (python_find(&survey->arena, chosen, &python, &error))
        survey_add(survey, "Numba", HEALTH_GOOD,
                   arena_format(&survey->arena, M_("numba-cuda %s in %s"), python.numba_version, python.path), NULL);
    else
        survey_add(survey, "Numba", HEALTH_ABSENT,
                   arena_format(&survey->arena, M_("%s, so .py programs do not run"), error.message), python.cure);
}

static void survey_gpu(Survey *survey, const WorkerOptions *options, const DeviceFacts *profile) {
    Arena *arena = &survey->arena;
    Health lacking = options->backend == BACKEND_GPU ? HEALTH_BROKEN : HEALTH_ABSENT;
    Error error;
    DeviceFacts facts;
    int version = 0, count = 0;
    bool usable = false;
    Text fix = {0};
    if (gpu_driver(&version, &count, &fix, &error)) {
        survey_add(survey, M_("driver"), HEALTH_GOOD,
                   arena_format(arena, MP_("for CUDA %d.%d, with %d GPU", "for CUDA %d.%d, with %d GPUs", count),
                                version / 1000, version % 1000 / 10, count),
                   NULL);
        usable = backend_gpu_usable(options->device, &facts, &fix, &error);
        if (usable)
            survey_add(survey, M_("GPU"), HEALTH_GOOD,
                       arena_format(arena, M_("%s, compute capability %d.%d, %d SMs, %s"), facts.name, facts.major,
                                    facts.minor, facts.multiprocessors, label_bytes((double)facts.memory).text),
                       NULL);
        else
            survey_add(survey, M_("GPU"), lacking, error.message, fix.data);
    } else {
        survey_add(survey, M_("driver"), lacking, error.message, fix.data);
        survey_add(survey, M_("GPU"), lacking, M_("none can be used"), NULL);
    }
    text_free(&fix);
    if (usable && options->backend != BACKEND_SIM)
        survey_add(survey, M_("back end"), HEALTH_GOOD, M_("the GPU"), NULL);
    else if (options->backend != BACKEND_GPU)
        survey_add(survey, M_("back end"), HEALTH_GOOD,
                   arena_format(arena, M_("the simulator, as the %s"), profile->name), NULL);
}

void survey_cuda(Survey *survey, const WorkerOptions *options) {
    DeviceFacts profile;
    Error error;
    survey_toolkit(survey);
    bool confines = sandbox_is_possible(SANDBOX_REQUIRED, &error);
    survey_add(survey, M_("sandbox"), confines ? HEALTH_GOOD : HEALTH_ABSENT,
               confines ? M_("Landlock keeps graded code from your files")
                        : M_("this kernel has no Landlock, so other people's code needs --trust"),
               confines ? NULL : M_("use Linux 5.13 or later, with landlock in its lsm= boot option"));
    if (profile_load(options->profile, &profile, &error))
        survey_gpu(survey, options, &profile);
    else
        survey_add(survey, M_("profile"), HEALTH_BROKEN, error_line(&error).text, NULL);
}
