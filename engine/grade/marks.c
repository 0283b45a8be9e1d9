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
    grader_open(&marking->grader, options);
    marking->started = true;
    return grader_await_device(&marking->grader, error);
}

void mark_conclude(ExerciseMark *mark, const char *status, int exit_code, const char *message) {
    json_object_update_new(mark->json, json_pack("{ss so}", "status", status, "message", json_of_text(message)));
    mark->exit_code = exit_code;
}

// A link that a student hands in would lead to the teacher's files, such as the solution.
static bool read_answer(Arena *arena, const char *folder, const char *path, SourceFile *answer, Error *error) {
    char real[PATH_MAX];
    if (folder && !(realpath(folder, real) && path_is_inside(path, real)))
        return FAIL_AT(error, ERROR_INPUT, path, 0, "this is a link to no file of the folder that was handed in");
    return workspace_read(arena, path, answer, error);
}

bool mark_open(Arena *arena, const char *folder, const HandedAnswer *handed, ExerciseMark *mark, SourceFile *answer) {
    const Lesson *lesson = handed->entry->lesson;
    Error error;
    *mark =
        (ExerciseMark){json_pack("{ss ss? sn sb so sn sn so sn sn s[]}", "lesson", handed->id, "title",
                                 lesson ? lesson->subject.title : NULL, "status", "passed", false, "file",
                                 lesson && handed->path ? json_of_text(handed->path) : json_null(), "reason", "message",
                                 "cases", lesson ? json_integer(handed->exercise->case_count) : json_null(),
                                 "failed_case", "params", "findings"),
                       0};
    if (!lesson)
        mark_conclude(mark, "ungraded", ERROR_INPUT, error_line(handed->entry->error).text);
    else if (handed->ambiguity)
        mark_conclude(mark, "ambiguous", ERROR_INPUT, handed->ambiguity);
    else if (!handed->path)
        mark_conclude(mark, "missing", ERROR_RUN, "");
    else if (!read_answer(arena, folder, handed->path, answer, &error))
        mark_conclude(mark, "unreadable", ERROR_INPUT, error_line(&error).text);
    else if (sources_equal(answer->text, handed->exercise->variant.source.text))
        mark_conclude(mark, "not started", ERROR_RUN, "");
    return !mark->exit_code;
}

void mark_take_grade(ExerciseMark *mark, const Grader *grader) {
    json_t *graded = grader_json(grader);
    if (grader->state != GRADE_IMPOSSIBLE)
        json_object_update_existing(mark->json, graded);
    json_decref(graded);
    mark_conclude(mark,
                  grader->state == GRADE_PASSED   ? "passed"
                  : grader->state == GRADE_FAILED ? "failed"
                                                  : "ungraded",
                  grader->exit_code, text_string(&grader->message));
}

const json_t *marking_grade(Marking *marking, int index) {
    const HandedAnswer *handed = &marking->handin.answers[index];
    Grader *grader = &marking->grader;
    ExerciseMark mark;
    SourceFile answer;
    if (mark_open(&marking->arena, marking->folder, handed, &mark, &answer)) {
        grader_start(grader, handed->entry->lesson, handed->exercise, answer.name, answer.text);
        while (grader->state == GRADE_RUNNING)
            grader_wait(grader);
        mark_take_grade(&mark, grader);
        marking->passed += grader->state == GRADE_PASSED;
        grader_stop(grader);
    }
    json_array_append_new(marking->marks, mark.json);
    marking->exit_code = mark.exit_code > marking->exit_code ? mark.exit_code : marking->exit_code;
    return mark.json;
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
