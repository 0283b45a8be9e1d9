#include "worker/code_job.h"

#include "base/file.h"
#include "capture/describe.h"
#include "exec/program.h"
#include "listing/listing.h"
#include "worker/recordings.h"

typedef enum { VIEW_PTX, VIEW_SASS, VIEW_COMPILER, VIEW_SANITIZER } CodeView;

enum { OLDEST_ARCHITECTURE = 50, NEWEST_ARCHITECTURE = 199 };

static int view_of(const json_t *request) {
    return text_word_index("ptx sass compiler sanitizer", json_text_at(json_object_get(request, "picture"), "name"));
}

bool code_job_is_asked(const json_t *request) {
    return view_of(request) >= 0;
}

static bool check_architecture(int architecture, json_t *answer, Error *error) {
    int major = 0, minor = 0;
    if (!nvrtc_version(&major, &minor, error))
        return false;
    json_t *known = json_array();
    Text names = {0};
    for (int i = OLDEST_ARCHITECTURE; i <= NEWEST_ARCHITECTURE; i++) {
        if (!nvrtc_supports(i))
            continue;
        json_array_append_new(known, json_integer(i));
        text_format(&names, "%ssm_%d", names.length ? " " : "", i);
    }
    json_object_update_new(
        answer, json_pack("{so so}", "architectures", known, "toolkit", json_sprintf("%d.%d", major, minor)));
    bool ok = nvrtc_supports(architecture) ||
              FAIL(error, ERROR_UNAVAILABLE, "CUDA %d.%d cannot compile for sm_%d. It knows %s.", major, minor,
                   architecture, text_string(&names));
    text_free(&names);
    return ok;
}

// Unless another architecture is asked for, the PTX is the very one that ran.
static Source source_for(const Device *device, Job *job, CodeView view) {
    const json_t *question = json_object_get(job->message, "picture"), *launched = json_object_get(question, "kernels");
    Source source = job->source;
    int chosen = json_int_at(question, "architecture");
    source.simulated = chosen ? chosen : 10 * device->facts.major + device->facts.minor;
    source.architecture = chosen || view != VIEW_PTX || device->ops->clock ? source.simulated : 0;
    source.is_program = job->command_line != NULL;
    source.compiler = source.is_program ? COMPILER_NVCC : source.compiler;
    for (size_t i = 0; source.is_program && i < json_array_size(launched); i++)
        if (json_is_string(json_array_get(launched, i)))
            *ARENA_PUSH(&job->arena, source.kernels, source.kernel_count) =
                json_string_value(json_array_get(launched, i));
    return source;
}

// The first of the user's .cu files that names the kernel is compiled, as the program's build has it.
static bool take_own_program(Job *job, Source *source, Error *error) {
    const ProgramSources *sources = &job->files.sources;
    const char *file = NULL, *kernel = source->kernel_count ? source->kernels[0] : "";
    Text text = {0};
    if (!program_files_write(&job->arena, job->message, &job->source, &job->files, error))
        return false;
    kernel = arena_copy(&job->arena, kernel, strcspn(kernel, "<"));
    kernel = strrchr(kernel, ':') ? strrchr(kernel, ':') + 1 : kernel;
    for (int i = 0, best = -1; i < sources->file_count; i++) {
        char *contents = "";
        file_read(&job->arena, sources->files[i], LONGEST_MESSAGE, &contents, NULL, &(Error){0});
        int rank =
            text_ends(sources->files[i], ".cu")
                ? 1 + (strstr(contents, kernel) != NULL) + (strstr(contents, kernel) && strstr(contents, "__global__"))
                : 0;
        file = rank > best ? sources->files[i] : file;
        best = rank > best ? rank : best;
    }
    bool ok = program_device_options(sources, &job->arena, &source->options, &source->option_count, &text, error);
    source->text = arena_format(&job->arena, "%s#include \"%s\"\n", text_string(&text), file);
    source->name = file_name(json_text_at(json_object_get(job->message, "picture"), "file"));
    text_free(&text);
    return ok;
}

// The last of a listing's commands is the one that asks for the report.
static void add_commands(const Device *device, const Listing *listing, json_t *answer) {
    Source ran = listing->source;
    bool by_nvcc = ran.compiler == COMPILER_NVCC;
    Text built = {0}, asked = {0};
    ran.architecture = ran.simulated = 0;
    *(device->ops->clock ? &ran.architecture : &ran.simulated) = 10 * device->facts.major + device->facts.minor;
    if (ran.is_program)
        program_command(ran.name, 10 * device->facts.major + device->facts.minor, ran.relocatable, &built);
    else
        (by_nvcc ? nvcc_commands : nvrtc_commands)(&ran, &built);
    (by_nvcc ? nvcc_commands : nvrtc_commands)(&listing->source, &asked);
    const char *last = text_string(&asked);
    for (const char *end; (end = strchr(last, '\n')) && end[1];)
        last = end + 1;
    json_object_update_new(answer, json_pack("{ss so so}", "compiler", by_nvcc ? "nvcc" : "NVRTC", "command",
                                             json_of_text(text_string(&built)), "report_command", json_of_text(last)));
    text_free(&built);
    text_free(&asked);
}

// NULL if no capture has the source's first kernel.
static const char *captured_ptx(Job *job, const Source *source) {
    RecordingPlace place = recordings_place(job, NULL);
    Recording recording = {0};
    recording_read(place, &recording);
    for (int i = 0; i < recording.count; i++) {
        if (source->kernel_count && recording.captures[i].kernel != capture_kernel_key(source->kernels[0]))
            continue;
        const Replay *replay = recordings_open(&job->arena, place, &recording, i);
        const char **texts = NULL;
        int count = 0;
        if (replay && capture_load_ptx(&job->arena, place.folder, &replay->capture, &texts, &count, &(Error){0}))
            while (count--)
                if (strstr(texts[count], replay->capture.symbol))
                    return texts[count];
    }
    return NULL;
}

// Only the script can compile its kernels, so their PTX is that of a capture.
static bool list_script(Job *job, Source *source, CodeView view, json_t *answer, Error *error) {
    const json_t *question = json_object_get(job->message, "picture");
    if (view != VIEW_PTX || json_number_at(question, "architecture"))
        return FAIL(error, ERROR_UNAVAILABLE, "Of a Numba program, only the PTX that ran can be shown.");
    const char *ptx = captured_ptx(job, source);
    if (!ptx)
        return FAIL(error, ERROR_RUN, "This variant launches no kernel.");
    Listing listing;
    source->name = file_name(json_text_at(question, "file"));
    bool ok = listing_open_ptx(source, ptx, &listing, error);
    if (ok)
        listing_ptx(&listing, answer);
    listing_free(&listing);
    return ok;
}

static bool list(const Device *device, Job *job, CodeView view, Control *control, json_t *answer, Error *error) {
    Source source = source_for(device, job, view);
    json_object_set_new(answer, "target", json_sprintf("%s_%d", view == VIEW_PTX ? "compute" : "sm", source.simulated));
    json_object_set_new(answer, "chosen",
                        json_boolean(json_number_at(json_object_get(job->message, "picture"), "architecture")));
    if (is_script(source.name))
        return list_script(job, &source, view, answer, error);
    if (!check_architecture(source.simulated, answer, error) ||
        (json_object_get(job->message, "program") && !take_own_program(job, &source, error)))
        return false;
    if (!source.is_program && !source.kernel_count)
        return FAIL(error, ERROR_RUN, "This variant launches no kernel.");
    const char *nvdisasm = listing_disassembler(&job->arena);
    if (view == VIEW_SASS && !nvdisasm)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "Reading machine code takes NVIDIA's nvdisasm, even with cuobjdump: put it on the PATH, from the "
                    "full CUDA Toolkit or from conda-forge's package cuda-nvdisasm.");
    Listing listing;
    bool ok = listing_open(&source, control, &listing, error);
    if (ok && view == VIEW_PTX)
        listing_ptx(&listing, answer);
    if (ok && view == VIEW_SASS)
        ok = listing_sass(&listing, nvdisasm, control, answer, error);
    if (ok && view == VIEW_COMPILER) {
        listing_report(&listing, answer);
        add_commands(device, &listing, answer);
    }
    listing_free(&listing);
    return ok;
}

void code_job_execute(const Device *device, ProgramHost *host, Job *job, Control *control, Outcome *outcome) {
    *outcome = (Outcome){0};
    CodeView view = (CodeView)view_of(job->message);
    json_t *answer = json_object();
    Error *error = &outcome->error;
    bool ok = view == VIEW_SANITIZER ? sanitizer_run(device, host, job, control, answer, error)
                                     : list(device, job, view, control, answer, error);
    outcome->correct = ok;
    outcome->failed = !ok;
    if (!ok)
        json_object_set_new(answer, "problem", json_of_text(error_line(error).text));
    if (ok || error->kind != ERROR_STOPPED)
        outcome->picture = json_incref(answer);
    json_decref(answer);
}
