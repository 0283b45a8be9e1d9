// cudalab run.
#include "tui/cli/run.h"

#include "base/file.h"
#include "learner/workspace.h"
#include "tui/cli/run_picture.h"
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

static void show_progress(const Lab *lab) {
    fputs("\r\033[K", stderr);
    const Runner *runner = lab->runner.in_flight >= 0 ? &lab->runner : &lab->simulator;
    const Result *result = runner->in_flight >= 0 ? runner->jobs[runner->in_flight] : NULL;
    if (result && result->phase)
        say(stderr, runner == &lab->simulator ? M_("%s, on the simulator: %s") : "%s: %s",
            lab_variant(lab, runner->in_flight)->name, phase_words(result->phase));
    if (result && result->phase && result->fraction >= 0)
        say(stderr, " %.0f%%", 100 * result->fraction);
}

json_t *run_json(const Lab *lab, json_t *results) {
    return json_pack("{ss ss ss so so so}", "lesson", lab->settings.subject->id, "backend",
                     lab->settings.target == ON_GPU ? "gpu" : "sim", "device", lab->device, "backend_reason",
                     lab->note[0] ? json_of_text(lab->note) : json_null(), "params", settings_json(&lab->settings),
                     "results", results);
}

static void report_as_json(const Lab *lab) {
    json_t *results = json_array();
    for (int i = 0; i < lab_row_count(lab); i++)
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
    params_render(page, STYLE_PLAIN, params);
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
    for (int i = 0; i < lab_row_count(lab); i++)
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
        page_add(&page, STYLE_PLAIN, "%s: %s", lab_variant(lab, i)->name, lab_variant(lab, i)->about);
        page_wrap(&page, 2);
        result_details_render(&page, lab, i, 2);
    }
    estimates_note_render(&page, lab);
    say_page(&page);
}

static int run(const Options *options, const Settings *settings, const RunChoice *choice, Picture picture) {
    Lab lab;
    lab_open(&lab, &options->lab);
    lab.settings = *settings;
    lab.exercise = choice->lesson->exercise;
    lab_take_own(&lab, choice->own);
    lab_run(&lab, choice->row, 0);
    while (lab_is_running(&lab)) {
        lab_wait(&lab);
        if (isatty(STDERR_FILENO))
            show_progress(&lab);
    }
    int code = 0;
    const Result *gravest = NULL;
    for (const Result *result = lab.results; result < lab.results + MOST_VARIANTS; result++) {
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
    lab_close(&lab);
    return code;
}

static bool read_own(Arena *arena, const Lesson *lesson, RunChoice *choice, Error *error) {
    if (choice->row != lesson->subject.variant_count)
        return true;
    const char *path = workspace_path(arena, lesson);
    return (file_exists(path) || FAIL(error, ERROR_INPUT, "you have no answer yet. To begin one: cudalab edit %s",
                                      lesson->subject.address)) &&
           workspace_read(arena, path, &choice->own, error);
}

bool run_choose(const Options *options, Catalog *catalog, Settings *settings, RunChoice *choice, Error *error) {
    int index = 0;
    if (!options_load_catalog(options, catalog, error) || !catalog_find(catalog, options->lesson, &index, error))
        return false;
    const Lesson *lesson = choice->lesson = catalog->entries[index].lesson;
    *settings = (Settings){.subject = &lesson->subject};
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
                           : run_picture_find(settings.subject, options->picture, &picture, &error);
    int code = ok ? run(options, &settings, &choice, picture) : say_error(&error);
    catalog_free(&catalog);
    return code;
}
