#include "worker/recordings.h"

#include "base/cache.h"
#include "base/demangle.h"
#include "base/file.h"

#include <glob.h>
#include <sys/stat.h>
#include <utime.h>

// The second keeps those of a few labs that have been left open. Others are of labs that were killed.
static const uint64_t MOST_CAPTURE_BYTES = (uint64_t)8 << 30, KEPT_FOLDERS_BYTES = 4 << 20;

static const json_t *order_of(const Job *job) {
    return json_object_get(job->message, "capture");
}

bool recordings_are_asked(const Job *job) {
    return order_of(job);
}

static const char *lab_folder(Job *job) {
    return captures_folder(&job->arena, getenv(PRIVATE_FOLDER_VARIABLE), json_text_at(order_of(job), "lab"));
}

RecordingPlace recordings_place(Job *job, const json_t *macros) {
    static const char *const keys[] = {"source", "program", "args", "data", "input", "lock_step", "capture"};
    Hash key = HASH_START;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        key = hash_json(key, json_object_get(job->message, keys[i]));
    key = hash_json(key, json_object_size(macros) ? macros : NULL);
    return (RecordingPlace){arena_format(&job->arena, "%s/%d", lab_folder(job), json_int_at(order_of(job), "run")),
                            arena_string(&job->arena, hash_label(key).text)};
}

bool recordings_make_folder(Arena *arena, const char *lab, const char **folder, Error *error) {
    *folder = captures_folder(arena, getenv(PRIVATE_FOLDER_VARIABLE), lab);
    if (!file_make_folders(*folder, error))
        return false;
    chmod(*folder, S_IRWXU);
    utime(*folder, NULL);
    cache_trim(CAPTURES_FOLDER, KEPT_FOLDERS_BYTES);
    return true;
}

CaptureOrder recordings_order(Job *job) {
    RecordingPlace place = recordings_place(job, json_object_get(job->message, "macros"));
    const char *folder = NULL;
    glob_t earlier;
    // What is wrong shows when the run starts.
    recordings_make_folder(&job->arena, json_text_at(order_of(job), "lab"), &folder, &(Error){0});
    if (glob(file_pattern(&job->arena, folder, "*"), 0, NULL, &earlier) == 0)
        for (size_t i = 0; i < earlier.gl_pathc; i++)
            if (!text_is(earlier.gl_pathv[i], place.folder))
                file_remove_tree(earlier.gl_pathv[i]);
    globfree(&earlier);
    return (CaptureOrder){.place = place,
                          .only = (uint64_t)json_integer_value(json_object_get(order_of(job), "only")),
                          .most_bytes = MOST_CAPTURE_BYTES,
                          .has_budget = !json_is_true(json_object_get(order_of(job), "all")),
                          .kernel = json_string_value(json_object_get(order_of(job), "kernel"))};
}

Replay *recordings_open(Arena *arena, RecordingPlace place, const Recording *recording, int index) {
    Replay *replay = ARENA_NEW(arena, Replay, 1);
    replay->place = place;
    replay->memory = recording->memory;
    if (!capture_read(place, recording->captures[index].number, &replay->capture))
        return NULL;
    replay->has_result = capture_result_read(place, replay->capture.number, &replay->result);
    return replay;
}

// Among them are the sizes of its matrices.
static Amounts integers_of(Arena *arena, const Capture *capture) {
    enum { MOST_INTEGERS = 16 };
    Amount *integers = ARENA_NEW(arena, Amount, MOST_INTEGERS);
    size_t count = 0;
    for (int i = 0; i < capture->argument_count; i++)
        for (uint32_t at = capture_argument_start(capture, i); at + sizeof(int32_t) <= capture->argument_ends[i];
             at += sizeof(int32_t)) {
            int32_t value = 0;
            memcpy(&value, capture->arguments + at, sizeof value);
            uint64_t word = 0;
            memcpy(&word, capture->arguments + at / sizeof word * sizeof word, sizeof word);
            if (value > 1 && count < MOST_INTEGERS && capture_buffer_at(capture, word) < 0)
                integers[count++] = (Amount){arena_format(arena, "%u", at), value};
        }
    return (Amounts){integers, count};
}

// Cleared and unset memory is left out where there is any other: it may hold a result for each block.
static Label problem_of(const Capture *capture) {
    Hash all = HASH_START, inputs = HASH_START;
    for (const CapturedBuffer *buffer = capture->buffers; buffer < capture->buffers + capture->buffer_count; buffer++) {
        all = hash_number(all, (double)buffer->contents.size);
        if (!buffer->contents.is_uniform || (buffer->contents.word && !buffer->holds_poison))
            inputs = hash_number(inputs, (double)buffer->contents.size);
    }
    return hash_label(inputs == HASH_START ? all : inputs);
}

void recordings_summarise(Job *job, const Recording *recording, int index, Replay *replay, Captures *captures) {
    Arena *arena = &job->arena;
    const Capture *capture = &replay->capture;
    SummaryBuffer *buffers = ARENA_NEW(arena, SummaryBuffer, capture->buffer_count);
    replay_guess_types(replay);
    for (int i = 0; i < capture->buffer_count; i++) {
        const CapturedBuffer *buffer = &capture->buffers[i];
        buffers[i] = (SummaryBuffer){buffer->name, element_type_name(buffer->type),
                                     buffer->contents.size / element_size(buffer->type), replay_changes(replay, i)};
    }
    Label problem = problem_of(capture);
    CaptureSummary summary = {.number = capture->number,
                              .kernel = demangle(arena, capture->symbol),
                              .is_librarys = symbol_is_of_cub_or_thrust(capture->symbol),
                              .is_over_budget = capture->obstacle == OBSTACLE_BUDGET,
                              .grid = capture->grid,
                              .block = capture->block,
                              .shared = capture->shared,
                              .file = program_files_rename(arena, &job->files, capture->file),
                              .line = capture->line,
                              .problem = problem.text,
                              .integers = integers_of(arena, capture),
                              .buffers = {buffers, (size_t)capture->buffer_count}};
    for (int i = 0; i < index; i++)
        summary.occurrence += recording->captures[i].kernel == recording->captures[index].kernel;
    captures_add(captures, &summary);
}
