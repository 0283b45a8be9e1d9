// cudalab check, edit, hint and reset.
#include "tui/text/exercise.h"
#include "base/file.h"
#include "learner/progress.h"
#include "learner/workspace.h"
#include "lesson/catalog.h"
#include "tui/cli/commands.h"
#include "tui/command/say.h"

#include <unistd.h>

typedef struct {
    const Options *options;
    const Lesson *lesson;
    const Exercise *exercise;
    Arena arena;
    Progress progress;
    Error error;
} Work;

static int grade(Work *work, const SourceFile *answer) {
    const Options *options = work->options;
    const Exercise *exercise = work->exercise;
    Grader grader;
    grader_open(&grader, &options->lab);
    grader_start(&grader, work->lesson, exercise, answer->name, answer->text);
    while (grader.state == GRADE_RUNNING) {
        if (isatty(STDERR_FILENO)) {
            fputs("\r", stderr);
            say(stderr, M_("case %d of %d"), grader.at + 1, exercise->case_count);
        }
        grader_wait(&grader);
    }
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (grader.state == GRADE_IMPOSSIBLE) {
        say(stderr, "cudalab: %s\n", text_string(&grader.message));
    } else if (options->json) {
        say_json(grader_json(&grader));
    } else {
        Page page = {.width = isatty(STDOUT_FILENO) ? say_width() : INT16_MAX};
        grade_render(&page, &grader);
        say_page(&page);
    }
    if (grader.state == GRADE_PASSED)
        progress_raise(&work->progress, exercise->key, (LessonProgress){.done = true});
    if (grader.state == GRADE_PASSED && !options->json && !exercise->measures)
        say(stdout, M_("To compare it with a solution: cudalab hint %s --solution") "\n", exercise->address);
    int code = grader.exit_code;
    grader_close(&grader);
    return code;
}

static int check(Work *work) {
    const char *path = work->options->file ? work->options->file : workspace_path(&work->arena, work->exercise);
    SourceFile answer;
    if (!work->options->file && !file_exists(path))
        say(stderr, "cudalab: " M_("you have no answer yet, so this grades a fresh copy of the starter: %s") "\n",
            path);
    bool ok = (work->options->file || workspace_ensure(work->exercise, &work->error)) &&
              workspace_read(&work->arena, path, &answer, &work->error);
    return ok ? grade(work, &answer) : say_error(&work->error);
}

static int edit(Work *work) {
    if (!workspace_edit(work->exercise, &work->error))
        return say_error(&work->error);
    say(stdout, M_("Your answer is in %s") "\n" M_("To grade it: cudalab check %s") "\n",
        workspace_path(&work->arena, work->exercise), work->exercise->address);
    return 0;
}

// `code` is for the caller to exit with, if the answer is not yes.
static bool confirms(const Work *work, const char *question, int *code) {
    char reply[64] = "";
    if (work->options->yes)
        return true;
    say(stderr, "%s [y/N] ", question);
    *code = fgets(reply, sizeof reply, stdin) ? 0 : ERROR_INPUT;
    bool yes = reply[0] == 'y' || reply[0] == 'Y';
    if (!yes)
        say(stderr,
            *code ? "\ncudalab: " M_("there was no answer, and nothing is changed. --yes answers for a script") "\n"
                  : M_("Nothing is changed.") "\n");
    return yes;
}

static int hint(Work *work) {
    const Exercise *exercise = work->exercise;
    LessonProgress standing = progress_of(&work->progress, work->exercise->key);
    Page page = {.width = say_width()};
    int code = 0;
    if (work->options->solution && exercise->measures) {
        page_paragraph(&page, STYLE_PLAIN, 0, SOLUTION_IS_WITHHELD);
    } else if (work->options->solution) {
        if (!standing.done && !standing.solution_seen &&
            !confirms(work, M_("Show the solution, though you have not passed yet?"), &code))
            return code;
        say(stdout, "%s", exercise->solution.text);
        progress_raise(&work->progress, work->exercise->key, (LessonProgress){.solution_seen = true});
    } else if (standing.hints < exercise->hint_count) {
        hints_render(&page, exercise, standing.hints, standing.hints + 1);
        progress_raise(&work->progress, work->exercise->key, (LessonProgress){.hints = standing.hints + 1});
    } else {
        hints_render(&page, exercise, 0, standing.hints);
        page_gap(&page);
        page_paragraph(&page, STYLE_PLAIN, 0,
                       exercise->measures ? M_("There are no more hints.")
                                          : M_("There are no more hints. --solution shows the solution."));
    }
    say_page(&page);
    return 0;
}

static int reset(Work *work) {
    const char *backup = NULL;
    int code = 0;
    if (!confirms(work, M_("Start this exercise again, with no hints taken? Your file is kept as a backup."), &code))
        return code;
    if (!workspace_reset(&work->arena, work->exercise, &backup, &work->error))
        return say_error(&work->error);
    progress_reset(&work->progress, work->exercise->key);
    say(stdout, M_("The starter is back in %s") "\n", workspace_path(&work->arena, work->exercise));
    if (backup)
        say(stdout, M_("Your file is kept as %s") "\n", backup);
    return 0;
}

static int with_exercise(const Options *options, int (*act)(Work *)) {
    Work work = {.options = options};
    Catalog catalog;
    int index = 0;
    bool ok = options_load_catalog(options, &catalog, &work.error) &&
              catalog_find_exercise(&catalog, options->lesson, &index, &work.exercise, &work.error);
    work.lesson = ok ? catalog.entries[index].lesson : NULL;
    ok = ok && (work.exercise || FAIL(&work.error, ERROR_INPUT, "%s has no exercise", work.lesson->subject.id));
    ok = ok && (act != check || ask_for_trust(&catalog, work.lesson, &work.error));
    if (ok)
        progress_load(&work.progress);
    int code = ok ? act(&work) : say_error(&work.error);
    if (work.progress.trouble[0])
        say(stderr, "cudalab: %s\n", work.progress.trouble);
    if (!code && json_array_size(work.progress.unsaved))
        code = ERROR_UNAVAILABLE;
    progress_free(&work.progress);
    arena_free(&work.arena);
    catalog_free(&catalog);
    return code;
}

int command_check(const Options *options) {
    if (options->all)
        return command_check_all(options);
    Error error;
    error_fill(&error, ERROR_INPUT, NULL, NULL, 0, "--csv is for a table of all exercises: cudalab check --all --csv");
    return options->csv ? say_error(&error) : with_exercise(options, check);
}

int command_edit(const Options *options) {
    return with_exercise(options, edit);
}

int command_hint(const Options *options) {
    return with_exercise(options, hint);
}

int command_reset(const Options *options) {
    return with_exercise(options, reset);
}
