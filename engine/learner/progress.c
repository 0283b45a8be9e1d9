#include "learner/progress.h"

#include "base/file.h"
#include "base/json.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { LARGEST_PROGRESS = 16 << 20 };

static const char *const settings_keys[] = {[ON_GPU] = "gpu_settings", [ON_SIM] = "sim_settings"};

static bool in_trouble(Progress *progress, const char *what, const Error *error) {
    text_print(progress->trouble, sizeof progress->trouble, "%s %s", what, error_line(error).text);
    return false;
}

static bool is_sound(json_t *root) {
    json_t *lessons = json_object_get(root, "lessons"), *entry = NULL;
    const char *id = NULL;
    bool sound = json_number_at(root, "format") == PROGRESS_FORMAT && json_is_object(lessons);
    json_object_foreach(lessons, id, entry) {
        sound &=
            json_unpack(entry, "{s?b s?b s?i}", "done", &(int){0}, "solution_seen", &(int){0}, "hints", &(int){0}) == 0;
    }
    return sound;
}

static bool set_aside(Progress *progress, Arena *arena, const char *path, Error *error) {
    const char *aside = file_free_name(arena, arena_format(arena, "%s.damaged", path));
    if (rename(path, aside) != 0)
        return FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "is damaged, and cannot be set aside: %s", strerror(errno));
    text_print(
        progress->trouble, sizeof progress->trouble,
        M_("Your progress file was damaged. It is kept as %s, and a new one starts. Your answers are untouched."),
        aside);
    return true;
}

// With the lock held. NULL if the file must be left alone.
static json_t *read_root(Progress *progress, Arena *arena, const char *path, Error *error) {
    char *text = NULL;
    size_t size = 0;
    if (file_exists(path) && !file_read(arena, path, LARGEST_PROGRESS, &text, &size, error))
        return NULL;
    size_t mark = text ? (size_t)(text_past_byte_order_mark(text) - text) : 0;
    json_t *root = text ? json_loadb(text + mark, size - mark, 0, NULL) : NULL;
    if (is_sound(root))
        return root;
    bool is_newer = json_number_at(root, "format") > PROGRESS_FORMAT;
    json_decref(root);
    if (is_newer)
        error_fill(error, ERROR_UNAVAILABLE, NULL, path, 0, "is from a later version of cudalab, and is left as it is");
    if (is_newer || (text && !set_aside(progress, arena, path, error)))
        return NULL;
    return json_pack("{si s{}}", "format", PROGRESS_FORMAT, "lessons");
}

// A change is [id, fields, whether it may take something back]. In place of the fields it may have another id, whose
// fields are then moved.
static void apply(json_t *lessons, const json_t *changes) {
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const char *id = json_string_value(json_array_get(change, 0)), *key = NULL;
        const char *from = json_string_value(json_array_get(change, 1));
        json_t *fields = from ? json_object_get(lessons, from) : json_array_get(change, 1);
        if (!fields)
            continue;
        if (!json_object_get(lessons, id))
            json_object_set_new(lessons, id, json_object());
        json_t *entry = json_object_get(lessons, id), *value = NULL;
        json_object_foreach(fields, key, value) {
            const json_t *old = json_object_get(entry, key);
            if (json_is_true(json_array_get(change, 2)) ||
                (!json_is_true(old) && json_integer_value(old) <= json_integer_value(value)))
                json_object_set(entry, key, value);
        }
        if (from)
            json_object_del(lessons, from);
    }
}

static bool write_root(const char *path, const json_t *root, Error *error) {
    char *text = must(json_dumps(root, JSON_INDENT(2) | JSON_SORT_KEYS));
    bool ok = file_keep(path, text, strlen(text), error);
    free(text);
    return ok;
}

// The file itself is replaced by each write, so the lock is on another. A process that dies lets go of it.
static bool synchronise(Progress *progress) {
    Arena arena = {0};
    Error error;
    const char *path = path_state(&arena, "progress.json");
    bool writes = json_array_size(progress->unsaved) > 0;
    if (writes)
        file_make_folders(file_parent(&arena, path), &error); // the write says what is wrong
    int lock = open(arena_format(&arena, "%s.lock", path), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    json_t *root = read_root(progress, &arena, path, &error);
    if (root || !progress->lessons) {
        json_decref(progress->lessons);
        progress->lessons = root ? json_incref(json_object_get(root, "lessons")) : json_object();
    }
    apply(progress->lessons, progress->unsaved);
    bool ok =
        (root && (!writes || write_root(path, root, &error))) ||
        in_trouble(progress, writes ? M_("Your progress is not saved:") : M_("Your progress is not known:"), &error);
    if (ok)
        json_array_clear(progress->unsaved);
    if (lock >= 0)
        close(lock);
    json_decref(root);
    arena_free(&arena);
    return ok;
}

// Settings change with every arrow key, and a busy disk can take a tenth of a second to keep them. So a thread writes
// them, with a Progress of its own, until its queue is empty.
typedef struct ProgressWriter {
    pthread_t thread;
    pthread_mutex_t lock;
    json_t *queue;
    bool ended;
    Progress own;
} ProgressWriter;

static void *write_behind(void *context) {
    ProgressWriter *writer = context;
    for (;;) {
        pthread_mutex_lock(&writer->lock);
        bool ends = writer->ended = !json_array_size(writer->queue);
        json_array_extend(writer->own.unsaved, writer->queue);
        json_array_clear(writer->queue);
        pthread_mutex_unlock(&writer->lock);
        if (ends)
            return NULL;
        synchronise(&writer->own);
    }
}

static void free_writer(ProgressWriter *writer) {
    json_decref(writer->queue);
    json_decref(writer->own.lessons);
    json_decref(writer->own.unsaved);
    free(writer);
}

// There is a writer only while nothing else is unsaved. What it could not write goes with the next change.
static void await_writer(Progress *progress) {
    ProgressWriter *writer = progress->writer;
    if (!writer)
        return;
    pthread_join(writer->thread, NULL);
    json_decref(progress->unsaved);
    progress->unsaved = json_incref(writer->own.unsaved);
    if (writer->own.trouble[0])
        memcpy(progress->trouble, writer->own.trouble, sizeof progress->trouble);
    free_writer(writer);
    progress->writer = NULL;
}

static bool start_writer(Progress *progress, const json_t *changes) {
    ProgressWriter *writer = must(malloc(sizeof *writer));
    *writer = (ProgressWriter){
        .lock = PTHREAD_MUTEX_INITIALIZER, .queue = json_deep_copy(changes), .own.unsaved = json_array()};
    if (pthread_create(&writer->thread, NULL, write_behind, writer) == 0)
        progress->writer = writer;
    else
        free_writer(writer);
    return progress->writer != NULL;
}

// False if the caller has to write them, as after a failure that the learner should hear of.
static bool hand_to_writer(Progress *progress, const json_t *changes) {
    ProgressWriter *writer = progress->writer;
    bool taken = false;
    if (writer) {
        pthread_mutex_lock(&writer->lock);
        taken = !writer->ended;
        for (size_t i = 0; taken && i < json_array_size(changes); i++)
            json_array_append_new(writer->queue, json_deep_copy(json_array_get(changes, i)));
        pthread_mutex_unlock(&writer->lock);
    }
    if (taken)
        return true;
    await_writer(progress);
    return progress->lessons && !json_array_size(progress->unsaved) && start_writer(progress, changes);
}

void progress_load(Progress *progress) {
    await_writer(progress);
    synchronise(progress);
}

bool progress_flush(Progress *progress) {
    await_writer(progress);
    return !json_array_size(progress->unsaved) || synchronise(progress);
}

void progress_free(Progress *progress) {
    await_writer(progress);
    json_decref(progress->lessons);
    json_decref(progress->unsaved);
    *progress = (Progress){0};
}

static bool change(Progress *progress, const char *id, json_t *fields, bool replaces) {
    await_writer(progress);
    if (!progress->unsaved)
        progress->unsaved = json_array();
    json_array_append_new(progress->unsaved, json_pack("[s o b]", id, fields, replaces));
    return synchronise(progress);
}

static bool change_without_waiting(Progress *progress, const char *id, json_t *fields) {
    json_t *changes = json_pack("[[s o b]]", id, fields, true);
    bool handed = hand_to_writer(progress, changes);
    if (handed)
        apply(progress->lessons, changes);
    bool ok = handed || change(progress, id, json_incref(fields), true);
    json_decref(changes);
    return ok;
}

LessonProgress progress_of(const Progress *progress, const char *id) {
    const json_t *entry = json_object_get(progress->lessons, id);
    int hints = (int)json_integer_value(json_object_get(entry, "hints"));
    return (LessonProgress){json_is_true(json_object_get(entry, "done")),
                            json_is_true(json_object_get(entry, "solution_seen")), hints > 0 ? hints : 0};
}

unsigned progress_open_exercises(const Progress *progress, const Lesson *lesson) {
    unsigned open = 0;
    for (int i = 0; i < lesson->exercise_count; i++) {
        LessonProgress standing = progress_of(progress, lesson->exercises[i].key);
        open |= (unsigned)(!standing.done && !standing.solution_seen) << i;
    }
    return progress_of(progress, lesson->subject.key).done ? 0 : open;
}

static json_t *json_of_standing(LessonProgress standing) {
    return json_pack("{sb sb si}", "done", standing.done, "solution_seen", standing.solution_seen, "hints",
                     standing.hints);
}

bool progress_raise(Progress *progress, const char *id, LessonProgress standing) {
    return change(progress, id, json_of_standing(standing), false);
}

bool progress_reset(Progress *progress, const char *id) {
    return change(progress, id, json_of_standing((LessonProgress){0}), true);
}

bool progress_move(Progress *progress, const char *from, const char *to) {
    return change(progress, to, json_string(from), false);
}

// Only what the learner has chosen, so that a lesson's new defaults reach them.
static json_t *chosen_settings(const Settings *settings) {
    json_t *chosen = json_object();
    if (settings->has_block)
        json_object_set_new(chosen, "block", json_string(shape_label(settings->block).text));
    if (settings->has_grid)
        json_object_set_new(chosen, "grid", json_string(shape_label(settings->grid).text));
    if (settings->seed)
        json_object_set_new(chosen, SEED_NAME, json_string(parameter_label(&(Parameter){0}, settings->seed).text));
    for (int i = 0; i < settings->subject->parameter_count; i++) {
        const Parameter *parameter = &settings->subject->parameters[i];
        if (settings->has_value[i])
            json_object_set_new(chosen, parameter->name,
                                json_string(parameter_label(parameter, settings->values[i]).text));
    }
    return chosen;
}

static json_t *kept_settings(const Progress *progress, const Settings *settings) {
    return json_object_get(json_object_get(progress->lessons, settings->subject->key), settings_keys[settings->target]);
}

bool progress_keep_settings(Progress *progress, const Settings *settings) {
    json_t *chosen = chosen_settings(settings), *kept = kept_settings(progress, settings);
    if (kept ? !json_equal(chosen, kept) : json_object_size(chosen) > 0)
        return change_without_waiting(progress, settings->subject->key,
                                      json_pack("{so}", settings_keys[settings->target], chosen));
    json_decref(chosen);
    return true;
}

bool progress_restore_settings(const Progress *progress, Settings *settings) {
    const char *name = NULL;
    json_t *value = NULL;
    bool any = false;
    json_object_foreach(kept_settings(progress, settings), name, value) {
        any |= json_is_string(value) && settings_set(settings, name, json_string_value(value), &(Error){0});
    }
    return any;
}
