#include "grade/marks.h"

#include "base/file.h"
#include "compile/outline.h"
#include "learner/workspace.h"

#include <limits.h>
#include <stdlib.h>

bool marking_open(Marking *marking, const Catalog *catalog, const char *folder, Error *error) {
    *marking = (Marking){.marks = json_array()};
    Arena *arena = &marking->arena;
    if (folder) {
        size_t length = strlen(folder);
        while (length > 1 && folder[length - 1] == '/')
            length--;
        marking->folder = arena_copy(arena, folder, length);
        return (length || FAIL(error, ERROR_INPUT, "the folder's name is empty")) &&
               handin_search(arena, catalog, marking->folder, &marking->handin, error);
    }
    marking->handin = handin_list(arena, catalog);
    for (int i = 0; i < marking->handin.count; i++) {
        HandedAnswer *answer = &marking->handin.answers[i];
        if (answer->exercise && file_exists(workspace_path(arena, answer->exercise)))
            answer->path = workspace_path(arena, answer->exercise);
    }
    return true;
}

bool marking_start(Marking *marking, const LabOptions *options, Error *error) {
    Lab *lab = &marking->grader.lab;
    grader_open(&marking->grader, options);
    marking->started = true;
    for (int tries = 0; tries < 2 && !lab->has_device && !lab->runner.cut_off; tries++) {
        runner_start(&lab->runner);
        while (!lab->has_device && !lab->runner.failed)
            lab_wait(lab);
    }
    *error = lab->runner.failure;
    return lab->has_device;
}

static void conclude(Marking *marking, json_t *mark, const char *status, int exit_code, const char *message) {
    json_object_update_new(mark, json_pack("{ss so}", "status", status, "message", json_of_text(message)));
    marking->exit_code = exit_code > marking->exit_code ? exit_code : marking->exit_code;
}

// A link that a student hands in would lead to the teacher's files, such as the solution.
static bool read_answer(Marking *marking, const char *path, SourceFile *answer, Error *error) {
    char folder[PATH_MAX];
    if (marking->folder && !(realpath(marking->folder, folder) && path_is_inside(path, folder)))
        return FAIL_AT(error, ERROR_INPUT, path, 0, "this is a link to no file of the folder that was handed in");
    return workspace_read(&marking->arena, path, answer, error);
}

static void grade(Marking *marking, const HandedAnswer *handed, json_t *mark) {
    const char *path = handed->path;
    Grader *grader = &marking->grader;
    SourceFile answer;
    Error error;
    json_object_set_new(mark, "file", json_of_text(path));
    if (!read_answer(marking, path, &answer, &error)) {
        conclude(marking, mark, "unreadable", ERROR_INPUT, error_line(&error).text);
        return;
    }
    if (sources_equal(answer.text, handed->exercise->variant.source.text)) {
        conclude(marking, mark, "not started", ERROR_RUN, "");
        return;
    }
    grader_start(grader, handed->entry->lesson, handed->exercise, answer.name, answer.text);
    while (grader->state == GRADE_RUNNING)
        grader_wait(grader);
    json_t *graded = grader_json(grader);
    if (grader->state != GRADE_IMPOSSIBLE)
        json_object_update_existing(mark, graded);
    json_decref(graded);
    marking->passed += grader->state == GRADE_PASSED;
    conclude(marking, mark,
             grader->state == GRADE_PASSED   ? "passed"
             : grader->state == GRADE_FAILED ? "failed"
                                             : "ungraded",
             grader->exit_code, text_string(&grader->message));
    grader_stop(grader);
}

const json_t *marking_grade(Marking *marking, int index) {
    const HandedAnswer *answer = &marking->handin.answers[index];
    const Lesson *lesson = answer->entry->lesson;
    json_t *mark = json_pack("{ss ss? sn sb sn sn sn so sn sn s[]}", "lesson", answer->id, "title",
                             lesson ? lesson->subject.title : NULL, "status", "passed", false, "file", "reason",
                             "message", "cases", lesson ? json_integer(answer->exercise->case_count) : json_null(),
                             "failed_case", "params", "findings");
    json_array_append_new(marking->marks, mark);
    if (!lesson)
        conclude(marking, mark, "ungraded", ERROR_INPUT, error_line(answer->entry->error).text);
    else if (answer->ambiguity)
        conclude(marking, mark, "ambiguous", ERROR_INPUT, answer->ambiguity);
    else if (!answer->path)
        conclude(marking, mark, "missing", ERROR_RUN, "");
    else
        grade(marking, answer, mark);
    return mark;
}

json_t *marking_json(const Marking *marking) {
    const Lab *lab = &marking->grader.lab;
    json_t *unused = json_array();
    for (int i = 0; i < marking->handin.unused_count; i++)
        json_array_append_new(unused, json_of_text(marking->handin.unused[i]));
    return json_pack("{so ss ss si si sO so}", "folder", marking->folder ? json_of_text(marking->folder) : json_null(),
                     "backend", lab->settings.target == ON_GPU ? "gpu" : "sim", "device", lab->device, "exercises",
                     (int)json_array_size(marking->marks), "passed", marking->passed, "results", marking->marks,
                     "unused_files", unused);
}

void marking_close(Marking *marking) {
    if (marking->started)
        grader_close(&marking->grader);
    json_decref(marking->marks);
    arena_free(&marking->arena);
}
