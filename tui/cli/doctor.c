// cudalab doctor.
#include "lab/survey.h"
#include "lesson/catalog.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"
#include "tui/terminal/layout.h"
#include "tui/terminal/terminal.h"
#include "tui/text/ascii.h"

#include <stdlib.h>

enum { FOUND_COLUMN = 12 };

static void survey_terminal(Survey *survey) {
    TerminalFacts facts;
    Error error;
    if (!terminal_facts(&facts, &error)) {
        survey_add(survey, M_("terminal"), HEALTH_ABSENT, error.message,
                   M_("for the lab's screen, set TERM, as in TERM=xterm-256color"));
        return;
    }
    const char *found = arena_format(&survey->arena, M_("%s, %dx%d, %d colours"), getenv("TERM"), facts.columns,
                                     facts.rows, facts.colours);
    bool small = facts.columns < LEAST_COLUMNS || facts.rows < LEAST_ROWS;
    survey_add(survey, M_("terminal"), small ? HEALTH_ABSENT : HEALTH_GOOD, found,
               small ? M_("make the window at least 80x24") : NULL);
}

static void survey_locale(Survey *survey) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    const char *name = "LANG", *setting = NULL;
    for (size_t i = 0; i < COUNT_OF(variables) && !setting; i++) {
        const char *value = getenv(variables[i]);
        if (value && value[0]) {
            name = variables[i];
            setting = arena_format(&survey->arena, "%s=%s", name, value);
        }
    }
    if (MB_CUR_MAX == 1)
        survey_add(survey, M_("locale"), HEALTH_ABSENT, M_("the C library has no C.UTF-8, which all text is read in"),
                   M_("make it with: sudo localedef -i C -f UTF-8 C.UTF-8"));
    else if (ascii_is_all_the_locale_has())
        survey_add(survey, M_("locale"), HEALTH_ABSENT,
                   arena_format(&survey->arena, M_("no UTF-8 locale (%s), so all is drawn in ASCII"),
                                setting ? setting : M_("none is set")),
                   arena_format(&survey->arena, M_("if the terminal shows UTF-8, export %s=C.UTF-8"), name));
    else
        survey_add(survey, M_("locale"), HEALTH_GOOD, setting, NULL);
}

// Yields the exit code that the lessons call for.
static int survey_lessons(Survey *survey, const char *folder) {
    Catalog catalog;
    Error error;
    int broken = !catalog_load(folder, &catalog, &error);
    if (broken)
        survey_add(survey, M_("lessons"), HEALTH_BROKEN, error_line(&error).text, NULL);
    for (int i = 0; i < catalog.count; i++) {
        broken += catalog.entries[i].error != NULL;
        if (catalog.entries[i].error)
            survey_add(survey, M_("lesson"), HEALTH_BROKEN, error_line(catalog.entries[i].error).text, NULL);
    }
    if (!broken)
        survey_add(survey, M_("lessons"), HEALTH_GOOD,
                   arena_format(&survey->arena, M_("%d, all readable"), catalog.count), NULL);
    catalog_free(&catalog);
    return broken ? ERROR_INPUT : 0;
}

int command_doctor(const Options *options) {
    static const char *const marks[] = {"✓", "-", "✗"};
    Survey survey = {0};
    (options->lab.worker.link ? survey_remote : survey_cuda)(&survey, &options->lab.worker);
    if (!options->lab.worker.link)
        survey_numba(&survey, options->sources.python);
    survey_folders(&survey);
    bool unable = false;
    for (int i = 0; i < survey.count; i++)
        unable |= survey.observations[i].health == HEALTH_BROKEN;
    survey_terminal(&survey);
    survey_locale(&survey);
    int code = survey_lessons(&survey, options->lessons_folder);
    for (const Observation *seen = survey.observations; seen < survey.observations + survey.count; seen++) {
        const char *subject = message_shown(&survey.arena, seen->subject);
        say(stdout, "%s %s%*s %s\n", marks[seen->health], subject, abs(FOUND_COLUMN - 3 - text_width(subject)), "",
            seen->found);
        if (seen->fix)
            say(stdout, "%*s" M_("fix: %s") "\n", FOUND_COLUMN, "", seen->fix);
    }
    arena_free(&survey.arena);
    return unable ? ERROR_UNAVAILABLE : code;
}
