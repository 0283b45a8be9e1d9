#include "lab/captured.h"

#include "base/file.h"
#include "base/json.h"
#include "capture/describe.h"
#include "lab/own_run.h"
#include "subject/own_program.h"

void captured_order(const Lab *lab, json_t *request, Target target, uint64_t only) {
    json_object_set_new(request, "capture",
                        json_pack("{ss si ss sI sb so*}", "lab", lab->token.text, "run", lab->run_count, "backend",
                                  target == ON_GPU ? "gpu" : "sim", "only", (json_int_t)only, "all", lab->keeps_all,
                                  "kernel", lab->only_kernel ? json_of_text(lab->only_kernel) : NULL));
}

// The user's program may have side effects, so it runs again only for a launch that its run has not captured.
void captured_ask_launch(const Lab *lab, int row, Result *job) {
    uint64_t number = lab_shown_launch(lab, row);
    if (!captures_have(&lab->results[row].captures, number))
        captured_order(lab, job->plan.request, job->simulated ? ON_SIM : ON_GPU, number);
    json_object_set_new(job->plan.request, "replay", json_pack("{sI}", "number", (json_int_t)number));
}

uint64_t lab_launch_count(const Lab *lab, int row) {
    const Launches *launches = &lab->results[row].launches;
    uint64_t count = 0;
    for (size_t i = 0; i < launches->count; i++)
        count += !launches->items[i].depth;
    return count;
}

uint64_t lab_shown_launch(const Lab *lab, int row) {
    const OwnProgram *own = lab->settings.subject->own;
    uint64_t count = lab_launch_count(lab, row), wanted = lab->launch ? lab->launch : own ? own->target.launch : 0;
    return wanted > count && count ? count : wanted ? wanted : 1;
}

Settings lab_row_settings(const Lab *lab, int row) {
    if (!lab->captured || row == lab->tuned)
        return lab->settings;
    Settings settings = lab->settings;
    const Settings *own = &lab->captured->rows[row].settings;
    settings.subject = own->subject;
    settings.has_block = own->has_block;
    settings.has_grid = own->has_grid;
    settings.block = own->block;
    settings.grid = own->grid;
    settings.has_value[PARAMETER_SHARED] = own->has_value[PARAMETER_SHARED];
    settings.values[PARAMETER_SHARED] = own->values[PARAMETER_SHARED];
    return settings;
}

void lab_tune(Lab *lab, int row) {
    if (!lab->captured || row == lab->tuned || row >= lab_row_count(lab))
        return;
    lab->captured->rows[lab->tuned].settings = lab->settings;
    lab->settings = lab_row_settings(lab, row);
    lab->tuned = row;
}

// A kernel of a library is in none of the user's files.
static SourceFile source_of(const OwnProgram *own, const CaptureSummary *capture) {
    const SourceFile *file = own_program_file(own, capture->file);
    return file ? *file : own->files[0];
}

static void fill_row(CapturedRow *row, const OwnProgram *own, const CaptureSummary *capture, Settings settings) {
    row->subject = own->subject;
    row->subject.kind = SUBJECT_KERNEL;
    row->subject.block[ON_GPU] = row->subject.block[ON_SIM] = capture->block;
    row->subject.parameters = memcpy(row->parameters, own->subject.parameters, sizeof row->parameters);
    Parameter *shared = &row->parameters[PARAMETER_SHARED];
    shared->defaults[ON_GPU] = shared->defaults[ON_SIM] = (int64_t)capture->shared;
    row->variant =
        (Variant){.name = capture->kernel, .about = "", .capture = capture, .source = source_of(own, capture)};
    row->settings = settings;
    row->settings.subject = &row->subject;
}

bool lab_row_is_librarys(const Lab *lab, int row) {
    return row && lab_variant(lab, row)->capture->is_librarys;
}

bool lab_is_over_budget(const Lab *lab, int row) {
    return lab->captured && row && lab_variant(lab, row)->capture->is_over_budget;
}

int lab_first_own_row(const Lab *lab) {
    for (int row = 1; row < lab_row_count(lab); row++)
        if (!lab_row_is_librarys(lab, row))
            return row;
    return lab_row_count(lab) > 1;
}

// 0 if there is none.
static int row_like(const Captures *captures, const CaptureSummary *capture) {
    for (size_t i = 0; i < captures->count; i++)
        if (captures->items[i].occurrence == capture->occurrence &&
            capture_kernel_key(captures->items[i].kernel) == capture_kernel_key(capture->kernel))
            return (int)i + 1;
    return 0;
}

// A row keeps its settings if the last run that launched anything had one like it, so that a typing error loses none.
static void take_rows(Lab *lab) {
    CapturedRows *rows = lab->captured;
    const OwnProgram *own = lab->settings.subject->own;
    Settings before[MOST_ROWS];
    if (rows->captures.count) {
        captures_free(&rows->earlier);
        rows->earlier = rows->captures;
        rows->earlier_tuned = lab->tuned;
    }
    lab_tune(lab, 0);
    rows->rows[0].settings = lab->settings;
    for (int row = 0; row < MOST_ROWS; row++)
        before[row] = rows->rows[row].settings;
    const Captures *old = &rows->earlier;
    rows->captures = captures_copy(&lab->results[0].captures);
    rows->captures.count = rows->captures.count < MOST_ROWS ? rows->captures.count : MOST_ROWS - 1;
    for (size_t i = 0; i < rows->captures.count; i++)
        fill_row(&rows->rows[i + 1], own, &rows->captures.items[i], before[row_like(old, &rows->captures.items[i])]);
    int like = rows->earlier_tuned ? row_like(&rows->captures, &old->items[rows->earlier_tuned - 1]) : 0;
    lab_tune(lab, like ? like : lab_first_own_row(lab));
}

static void clear_row(Lab *lab, int row) {
    if (row == lab->full_row)
        lab_drop_full_run(lab);
    runner_cancel(&lab->runner, row);
    runner_cancel(&lab->simulator, row);
    result_clear(&lab->results[row]);
    result_clear(&lab->simulations[row]);
}

// Yields whether the row keeps the result that it has, or is getting.
static bool ask_row(Lab *lab, int row) {
    Result *result = &lab->results[row], planned = {0};
    Settings settings = lab_row_settings(lab, row);
    if (lab->has_device)
        lab_plan(lab, &planned, &settings, row, lab->options.timeout);
    bool stays = result->state != RESULT_STOPPED && lab->simulations[row].state != RESULT_STOPPED && !result->cut_off &&
                 json_equal(planned.plan.request, result->plan.request);
    if (stays) {
        result_clear(&planned);
        return true;
    }
    clear_row(lab, row);
    *result = planned;
    result->state = lab->has_device ? result->state : RESULT_WAITING;
    lab->runner.jobs[row] = result;
    return false;
}

// The program's own values are no choice of the user's, and so follow the program when a macro changes them.
static void forget_defaults(Settings *settings) {
    const Subject *subject = settings->subject;
    if (subject->kind != SUBJECT_KERNEL)
        return;
    settings->has_block &= !shape_is(settings->block, subject->block[settings->target]);
    settings->has_value[PARAMETER_SHARED] &=
        settings->values[PARAMETER_SHARED] != subject->parameters[PARAMETER_SHARED].defaults[settings->target];
}

void captured_run(Lab *lab, int only, int first) {
    if (!lab->captured) {
        lab->captured = must(calloc(1, sizeof *lab->captured));
        lab->tuned = 0;
    }
    CapturedRows *rows = lab->captured;
    forget_defaults(&lab->settings);
    lab_drop_inquiries(lab, true);
    rows->are_current &= ask_row(lab, 0);
    for (int row = 1; row < lab_row_count(lab) && !lab->records_only; row++)
        if (only == ALL_VARIANTS || only == row)
            ask_row(lab, row);
    lab->runner.first = lab->simulator.first = rows->are_current ? first : 0;
}

void captured_advance(Lab *lab) {
    CapturedRows *rows = lab->captured;
    if (!rows || lab->results[0].state != RESULT_DONE)
        return;
    for (int row = 1; rows->are_current && row < lab_row_count(lab); row++)
        if (lab_is_over_budget(lab, row))
            own_run_lend(lab->results, lab_variant(lab, row)->capture, &lab->results[row]);
    if (rows->are_current)
        return;
    for (int row = 1; row < MOST_ROWS; row++)
        clear_row(lab, row);
    take_rows(lab);
    rows->are_current = true;
    captured_run(lab, ALL_VARIANTS, lab->tuned);
}

void lab_take_program(Lab *lab, const Subject *subject) {
    const Subject *old = lab->settings.subject;
    CapturedRows *rows = lab->captured;
    for (int row = 0; row < MOST_ROWS; row++)
        clear_row(lab, row);
    lab_drop_inquiries(lab, true);
    Settings settings = lab->settings;
    for (int i = PARAMETER_SHARED + 1; i < subject->parameter_count; i++) {
        const Parameter *before = subject_parameter(old, subject->parameters[i].name);
        bool is_kept = before && before->defaults[ON_SIM] == subject->parameters[i].defaults[ON_SIM];
        settings.has_value[i] = is_kept && lab->settings.has_value[before - old->parameters];
        settings.values[i] = is_kept ? lab->settings.values[before - old->parameters] : 0;
    }
    lab->settings = settings;
    lab->run_count++;
    if (!lab->tuned)
        lab->settings.subject = subject;
    if (!rows)
        return;
    rows->rows[0].settings.subject = subject;
    for (size_t i = 0; i < rows->captures.count; i++)
        fill_row(&rows->rows[i + 1], subject->own, &rows->captures.items[i], rows->rows[i + 1].settings);
}

void captured_free(Lab *lab) {
    Arena arena = {0};
    file_remove_tree(captures_folder(&arena, NULL, lab->token.text));
    arena_free(&arena);
    if (lab->captured) {
        captures_free(&lab->captured->captures);
        captures_free(&lab->captured->earlier);
    }
    free(lab->captured);
    lab->captured = NULL;
}
