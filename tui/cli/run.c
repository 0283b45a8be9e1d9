// cudalab run.
#include "tui/cli/run.h"

#include "base/file.h"
#include "learner/progress.h"
#include "learner/workspace.h"
#include "tui/cli/run_picture.h"
#include "tui/cli/run_program.h"
#include "tui/command/say.h"
#include "tui/text/pages.h"

#include <unistd.h>

static bool find_variant(const Lesson *lesson, const char *name, int *index, Error *error) {
    Text names = {0};
    for (int i = 0; i < lesson->subject.variant_count; i++)
        text_format(&names, "%s ", lesson->subject.variants[i].name);
    if (lesson->exercise)
        text_add(&names, OWN_VARIANT " ");
    *index = name ? text_word_index(names.data, name) : ALL_VARIANTS;
    bool ok = !name || *index >= 0 || FAIL_UNKNOWN(error, M_("unknown variant"), name, names.data);
    text_free(&names);
    return ok;
}

void run_show_progress(const Lab *lab) {
    fputs("\r\033[K", stderr);
    const Runner *runner = lab->runner.in_flight >= 0 ? &lab->runner : &lab->simulator;
    const Result *result = runner->in_flight >= 0 ? runner->jobs[runner->in_flight] : NULL;
    if (result && result->phase)
        say(stderr, runner == &lab->simulator ? M_("%s, on the simulator: %s") : "%s: %s",
            lab_variant(lab, runner->in_flight)->name, phase_words(result->phase));
    if (result && result->phase && result->fraction >= 0)
        say(stderr, " %.0f%%", 100 * result->fraction);
}

// The whole program has no launch settings of its own.
static json_t *program_json(const Lab *lab) {
    json_t *json = result_json(lab->results, lab->settings.subject->variants->name);
    json_t *params = json_copy(lab->results->params);
    json_object_del(params, "block");
    json_object_del(params, "grid");
    json_object_del(params, "shared");
    json_object_set_new(json, "params", params);
    return json;
}

json_t *run_json(const Lab *lab, json_t *results) {
    const Subject *subject = lab->settings.subject;
    return json_pack("{so ss ss so so so so*}", "lesson", json_of_text(subject->id), "backend",
                     lab->settings.target == ON_GPU ? "gpu" : "sim", "device", lab->device, "backend_reason",
                     lab->note[0] ? json_of_text(lab->note) : json_null(), "params", settings_json(&lab->settings),
                     "results", results, "program", subject->own ? program_json(lab) : NULL);
}

static void report_as_json(const Lab *lab) {
    json_t *results = json_array();
    for (int i = lab_first_kernel_row(lab); i < lab_row_count(lab); i++)
        if (lab->results[i].state != RESULT_NOT_ASKED)
            json_array_append_new(results, result_json(&lab->results[i], lab_variant(lab, i)->name));
    say_json(run_json(lab, results));
}

void run_heading_render(Page *page, const Lab *lab, const json_t *params) {
    page_add(page, STYLE_PLAIN, "%s · ", lab->settings.subject->id);
    device_render(page, lab);
    if (lab->note[0])
        page_add(page, STYLE_PLAIN, ", " M_("because %s"), lab->note);
    page_add(page, STYLE_PLAIN, "\n");
    // Each launch of the user's program has these of its own, until they are set for all.
    json_t *common = json_copy((json_t *)params);
    if (lab->captured && !lab->settings.has_block)
        json_object_del(common, "block");
    if (lab->captured && !lab->settings.has_value[PARAMETER_SHARED])
        json_object_del(common, "shared");
    params_render(page, STYLE_PLAIN, common);
    json_decref(common);
    page_wrap(page, 0);
    page_gap(page);
}

static void print_rows(const Lab *lab) {
    Page page = {.width = say_width()};
    json_t *params = settings_json(&lab->settings);
    run_heading_render(&page, lab, params);
    json_decref(params);
    result_rows_render(&page, lab, -1);
    say_page(&page);
}

static void report_as_pictures(Lab *lab, Picture picture) {
    print_rows(lab);
    // Of the user's program the kernels have the pictures, but for the one that is about all of them.
    bool is_of_program = lab->captured && (picture == PICTURE_TIMELINE || lab_row_count(lab) == 1);
    for (int i = is_of_program ? 0 : lab_first_kernel_row(lab); i < (is_of_program ? 1 : lab_row_count(lab)); i++)
        if (lab->results[i].state != RESULT_NOT_ASKED)
            run_picture_print(lab, picture, i);
}

static void report_as_text(const Lab *lab) {
    print_rows(lab);
    say(stdout, "\n");
    // Messages stay whole in a file or a pipe, where they are searched.
    Page page = {.width = isatty(STDOUT_FILENO) ? say_width() : INT16_MAX};
    for (int i = 0; i < lab_row_count(lab); i++) {
        if (lab->results[i].state == RESULT_NOT_ASKED)
            continue;
        page_gap(&page);
        page_add(&page, STYLE_PLAIN, "%s: %s", row_name(&page.arena, lab, i), row_about(&page.arena, lab, i));
        page_wrap(&page, 2);
        result_details_render(&page, lab, i, 2);
    }
    estimates_note_render(&page, lab);
    say_page(&page);
}

static void hide_answers(Lab *lab, const Lesson *lesson) {
    Progress progress = {0};
    progress_load(&progress);
    lab->all_exercises = lesson->exercises;
    lab->open_exercises = progress_open_exercises(&progress, lesson);
    if (progress.trouble[0])
        say(stderr, "cudalab: %s\n", progress.trouble);
    progress_free(&progress);
}

void run_open_lab(Lab *lab, const Options *options, const Settings *settings, const RunChoice *choice) {
    lab_open(lab, &options->lab);
    lab->options.samples = !options->full;
    lab->settings = *settings;
    lab->exercise = choice->exercise;
    if (choice->exercise && (options->picture || options->command->id == COMMAND_DEBUG)) // which show source lines
        hide_answers(lab, choice->lesson);
    lab->launch = (uint64_t)options->launch;
    lab_take_own(lab, choice->own);
}

static int run(const Options *options, const Settings *settings, const RunChoice *choice, Picture picture) {
    Lab lab;
    Error error;
    int row = choice->row;
    run_open_lab(&lab, options, settings, choice);
    if (!choice->lesson && !run_program_record(&lab, options, &(sig_atomic_t){0}, &row, &error)) {
        lab_close(&lab);
        return say_error(&error);
    }
    if (choice->lesson || lab_row_count(&lab) > 1)
        lab_run(&lab, row, 0);
    while (lab_is_running(&lab)) {
        lab_wait(&lab);
        if (isatty(STDERR_FILENO))
            run_show_progress(&lab);
    }
    int code = 0;
    const Result *gravest = NULL;
    for (const Result *result = lab.results; result < lab.results + MOST_ROWS; result++) {
        gravest = result->exit_code > code ? result : gravest;
        code = gravest ? gravest->exit_code : 0;
    }
    if (lab.has_device && options->picture)
        report_as_pictures(&lab, picture);
    else if (lab.has_device)
        (options->json ? report_as_json : report_as_text)(&lab);
    fflush(stdout);
    if (gravest && (code != ERROR_RUN || !lab.has_device))
        say(stderr, "cudalab: %s\n", text_string(&gravest->message));
    if (lab.results->id == MESSAGE_NO_MAIN && !choice->lesson)
        say(stderr, M_("cudalab: for a file of kernels, `cudalab new DIR --from %s` writes a subject") "\n",
            settings->subject->id);
    lab_close(&lab);
    return code;
}

static bool read_own(Arena *arena, const Lesson *lesson, RunChoice *choice, Error *error) {
    if (choice->row != lesson->subject.variant_count)
        return true;
    const char *path = workspace_path(arena, choice->exercise);
    return (file_exists(path) || FAIL(error, ERROR_INPUT, "you have no answer yet. To begin one: cudalab edit %s",
                                      choice->exercise->address)) &&
           workspace_read(arena, path, &choice->own, error);
}

bool run_choose(const Options *options, Catalog *catalog, Settings *settings, RunChoice *choice, Error *error) {
    int index = 0;
    if (options->sources.file_count) {
        *catalog = (Catalog){0};
        OwnTarget target = options_target(options, &catalog->arena);
        *settings = (Settings){.subject = &choice->program.subject};
        return own_program_load(&target, &choice->program, error) &&
               settings_assign_all(settings, options->assignments, options->assignment_count, error);
    }
    if (!options_load_catalog(options, catalog, error) ||
        !catalog_find_exercise(catalog, options->lesson, &index, &choice->exercise, error))
        return false;
    const Lesson *lesson = choice->lesson = catalog->entries[index].lesson;
    *settings = (Settings){.subject = &lesson->subject};
    if (options->launch && lesson->subject.kind != SUBJECT_PROGRAM && options->command->id != COMMAND_DEBUG)
        return FAIL(error, ERROR_INPUT, "--launch goes with a program. In this lesson, choose a row with --variant");
    return find_variant(lesson, options->variant, &choice->row, error) &&
           read_own(&catalog->arena, lesson, choice, error) &&
           settings_assign_all(settings, options->assignments, options->assignment_count, error) &&
           ask_for_trust(catalog, lesson, error);
}

int command_run(const Options *options) {
    Catalog catalog;
    Settings settings;
    Error error;
    RunChoice choice = {0};
    bool ok = run_choose(options, &catalog, &settings, &choice, &error);
    Picture picture = PICTURE_DETAILS;
    if (ok && options->picture)
        ok = options->json ? FAIL(&error, ERROR_INPUT, "a picture is text: --picture does not go with --json")
                           : run_picture_find(options->picture, &picture, &error);
    int code = ok ? run(options, &settings, &choice, picture) : say_error(&error);
    own_program_free(&choice.program);
    catalog_free(&catalog);
    return code;
}
