// cudalab verify, and the template for translators, which chooses its lessons in the same way.
#include "grade/verify.h"
#include "base/language.h"
#include "grade/translations.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"

#include <stdlib.h>

enum { OUTCOME_WIDTH = 6 };

typedef struct {
    int sound, unsound, exit_code;
} Totals;

static void report(Totals *totals, Verified *verified) {
    say(stdout, "%s", text_string(&verified->problems));
    fflush(stdout);
    totals->exit_code = verified->exit_code > totals->exit_code ? verified->exit_code : totals->exit_code;
    text_free(&verified->problems);
}

// False if the link to the worker is gone, which says nothing of the lesson.
static bool verify_entry(Verifier *verifier, Catalog *catalog, CatalogEntry *entry, Totals *totals, Error *error) {
    Verified verified = {.exit_code = ERROR_INPUT, .problem_count = 1};
    if (entry->lesson) {
        Text notes = {0};
        translations_check(catalog, entry, &notes);
        verified = verify_lesson(verifier, entry);
        verify_place(catalog, entry, &verified);
        text_add(&verified.problems, text_string(&notes));
        text_free(&notes);
    } else {
        text_format(&verified.problems, "%s\n", error_line(entry->error).text);
    }
    const Link *link = verifier->lab.options.worker.link;
    if (link && link->refused) {
        text_free(&verified.problems);
        *error = link->trouble;
        return false;
    }
    ++*(verified.problem_count ? &totals->unsound : &totals->sound);
    const char *outcome = verified.problem_count ? M_("FAILED") : M_("ok");
    say(stdout, "%s%*s %s: ", outcome, abs(OUTCOME_WIDTH - text_width(outcome)), "", entry->id);
    say(stdout, MP_("%d run", "%d runs", verified.run_count), verified.run_count);
    say(stdout, ", ");
    say(stdout, MP_("%d claim", "%d claims", verified.claim_count), verified.claim_count);
    if (verified.times_left_out)
        say(stdout, " " M_("(times not judged in %d: they are those of other GPUs)"), verified.times_left_out);
    say(stdout, verified.capped[0] ? ", " M_("up to %s") "\n" : "%s\n", verified.capped);
    report(totals, &verified);
    return true;
}

static bool choose(const Options *options, Catalog *catalog, bool **chosen, Error *error) {
    *chosen = ARENA_NEW(&catalog->arena, bool, catalog->count);
    for (int i = 0; i < catalog->count; i++)
        (*chosen)[i] = !options->lesson_count;
    for (int i = 0, index = 0; i < options->lesson_count; i++) {
        bool is_track = false;
        for (int k = 0; k < catalog->count; k++)
            if (text_is(catalog->entries[k].track.id, options->lessons[i]))
                (*chosen)[k] = is_track = true;
        if (!is_track && !catalog_find(catalog, options->lessons[i], &index, error))
            return false;
        (*chosen)[index] |= !is_track;
    }
    return true;
}

bool options_choose(const Options *options, Catalog *catalog, bool **chosen, Error *error) {
    return choose(options, catalog, chosen, error) && ask_for_trust_in(catalog, *chosen, error);
}

int command_template(const Options *options) {
    Catalog catalog;
    Error error;
    Text pot = {0};
    bool *chosen = NULL;
    language_use("en");
    if (!options_load_catalog(options, &catalog, &error))
        return say_error(&error);
    bool ok = choose(options, &catalog, &chosen, &error);
    if (ok)
        translations_write_template(&catalog, chosen, &pot);
    fputs(text_string(&pot), stdout);
    text_free(&pot);
    catalog_free(&catalog);
    return ok ? 0 : say_error(&error);
}

int command_verify(const Options *options) {
    Catalog catalog;
    Error error;
    bool *chosen = NULL;
    if (!options_load_catalog(options, &catalog, &error))
        return say_error(&error);
    Totals totals = {0};
    Verifier verifier;
    bool opened = options_choose(options, &catalog, &chosen, &error);
    bool ok = opened && verifier_open(&verifier, &options->lab, options->full, &error);
    for (int i = 0; ok && i < catalog.count; i++)
        if (chosen[i])
            ok = verify_entry(&verifier, &catalog, &catalog.entries[i], &totals, &error);
    if (ok && !options->lesson_count) {
        Verified whole = {0};
        verify_no_orphans(&catalog, &whole);
        verify_path(&catalog, &whole);
        totals.unsound += whole.problem_count;
        report(&totals, &whole);
    }
    if (ok)
        say(stdout,
            verifier.lab.settings.target == ON_GPU ? M_("%d passed, %d failed, on the %s") "\n"
                                                   : M_("%d passed, %d failed, on a simulated %s") "\n",
            totals.sound, totals.unsound, verifier.lab.device);
    if (opened)
        verifier_close(&verifier);
    catalog_free(&catalog);
    return ok ? totals.exit_code : say_error(&error);
}
