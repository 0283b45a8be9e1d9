// cudalab debug with -x.
#include "base/json.h"
#include "tui/cli/run_picture.h"
#include "tui/cli/run_program.h"
#include "tui/command/say.h"
#include "tui/picture/debugger.h"

#include <float.h>
#include <stdlib.h>

static void print_reply(Lab *lab, int row, const char *command, const json_t *answer, const json_t *reply) {
    Page page = {.width = INT16_MAX};
    const Scene scene = {.lab = lab, .row = row};
    page_add(&page, STYLE_STRONG, "(debug) %s", command);
    page_end(&page);
    debug_reply_render(&page, &scene, answer, reply);
    if (!json_object_get(reply, "failed") && !json_object_get(reply, "value") && !json_object_get(reply, "values") &&
        !json_object_get(reply, "frames") &&
        text_word_index("break b watch delete", arena_copy(&page.arena, command, strcspn(command, " "))) < 0)
        debug_place_render(&page, &scene, answer, reply);
    say_page(&page);
}

// With the fewest digits that keep every double in it.
static char *exact_text(const json_t *reply) {
    for (int digits = DBL_DIG;; digits++) {
        char *text = must(json_dumps(reply, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits)));
        json_t *again = json_loads(text, 0, NULL);
        const bool is_exact = json_equal(again, reply);
        json_decref(again);
        if (is_exact || digits == DBL_DECIMAL_DIG)
            return text;
        free(text);
    }
}

// An integer above 2^63 comes as a text, and loses its quotes here.
static void print_json(json_t *reply) {
    enum { LARGE_DIGITS = 19 };
    json_object_del(reply, "failed");
    json_t *english = json_in_english(reply);
    char *line = exact_text(english);
    for (const char *at = line; *at; at++) {
        const int digits = *at == '"' && strchr(" [", at[-1]) ? (int)strspn(at + 1, "0123456789") : 0;
        const bool is_large = digits >= LARGE_DIGITS && at[digits + 1] == '"';
        printf("%.*s", is_large ? digits : 1, at + is_large);
        at += is_large ? digits + 1 : 0;
    }
    fputc('\n', stdout);
    free(line);
    json_decref(english);
}

static int ask(Lab *lab, int row, const Options *options) {
    json_t *question = debug_question(&lab->results[row], options->launch);
    const Inquiry *inquiry = NULL;
    for (int i = 0; i < options->order_count; i++)
        json_array_append_new(json_object_get(question, "commands"), json_of_text(options->orders[i]));
    while ((inquiry = lab_ask(lab, row, ASK_SIMULATOR, json_incref(question))), lab_is_running(lab))
        lab_wait(lab);
    json_decref(question);
    const Result *job = inquiry && inquiry->job.state == RESULT_DONE ? &inquiry->job : &lab->results[row];
    if (!inquiry || !inquiry->answer) {
        say(stderr, "cudalab: %s\n", job->message.length ? job->message.data : M_("The program launches no kernel."));
        return job->exit_code ? job->exit_code : ERROR_INPUT;
    }
    int code = 0;
    for (int i = 0; i < options->order_count; i++) {
        json_t *reply = json_array_get(json_object_get(inquiry->answer, "replies"), (size_t)i);
        code = json_object_get(reply, "failed") ? ERROR_INPUT : code;
        if (options->json)
            print_json(reply);
        else
            print_reply(lab, row, options->orders[i], inquiry->answer, reply);
    }
    return code;
}

static int debug(const Options *options, Settings *settings, const RunChoice *choice) {
    Lab lab;
    Error error;
    int row = choice->row;
    settings->is_small = true;
    run_open_lab(&lab, options, settings, choice);
    bool ok = choice->lesson || run_program_record(&lab, options, &(sig_atomic_t){0}, &row, &error);
    row = row >= 0 ? row : choice->lesson ? subject_opening_variant(&choice->lesson->subject) : lab_row_count(&lab) > 1;
    if (ok && (choice->lesson || row))
        lab_run(&lab, row, row);
    while (ok && lab_is_running(&lab))
        lab_wait(&lab);
    int code = ok ? ask(&lab, row, options) : say_error(&error);
    lab_close(&lab);
    return code;
}

int command_debug(const Options *options) {
    Catalog catalog = {0};
    Settings settings;
    Error error;
    RunChoice choice = {0};
    bool ok = (options->order_count || FAIL(&error, ERROR_INPUT, "--json needs commands, each after -x")) &&
              run_choose(options, &catalog, &settings, &choice, &error);
    int code = ok ? debug(options, &settings, &choice) : say_error(&error);
    own_program_free(&choice.program);
    catalog_free(&catalog);
    return code;
}
