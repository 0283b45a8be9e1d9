#include "tui/cli/exec_report.h"

#include "tui/command/say.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_INDENTED = 1000, LAUNCHES_AT_ONCE = 256 };

// A file is known as a report by its keys, so a new one in report_json belongs here too.
#define REPORT_KEYS                                                                                                    \
    "backend device exit_status time_kind calibrated span_us launches copies findings remarks left_out analysed "      \
    "not_analysed"

static json_t *lines_json(const Text *text) {
    json_t *lines = json_array();
    Arena arena = {0};
    for (char *rest = arena_string(&arena, text_string(text)); rest && rest[0];)
        json_array_append_new(lines, json_of_text(strsep(&rest, "\n")));
    arena_free(&arena);
    return lines;
}

static json_t *report_json(const ExecOutcome *outcome) {
    const ProgramReport *report = &outcome->report;
    bool simulated = !outcome->on_gpu;
    return json_pack(
        "{ss ss si ss so so so so so so sI sb so}", "backend", simulated ? "sim" : "gpu", "device", outcome->facts.name,
        "exit_status", report->exit_status, "time_kind", simulated ? "estimated" : "measured", "calibrated",
        simulated ? json_boolean(outcome->facts.calibrated) : json_null(), "span_us",
        report->span_us > 0 ? json_real(report->span_us) : json_null(), "launches", launches_json(&report->launches),
        "copies", copies_json(&report->copies), "findings", findings_json(&report->findings), "remarks",
        remarks_json(&report->findings), "left_out", (json_int_t)report->left_out, "analysed", report->analysed,
        "not_analysed", lines_json(&report->not_analysed));
}

// One to which somebody has added a key or a line holds more than a report.
static bool holds_report(const char *path) {
    json_t *json = json_load_file(path, JSON_ALLOW_NUL, NULL), *value = NULL;
    const char *key = NULL;
    bool is_report = json_unpack_ex(json, NULL, JSON_VALIDATE_ONLY, "{ss ss si s[] s[] s[]}", "backend", "device",
                                    "exit_status", "launches", "copies", "findings") == 0;
    json_object_foreach(json, key, value) {
        is_report &= text_word_index(REPORT_KEYS, key) >= 0;
    }
    json_decref(json);
    return is_report;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// stdout or stderr if it goes to this file, or else NULL. The report then follows what the program has printed there.
static FILE *stream_to(const struct stat *file) {
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) == 0 && is_same_file(file, &status))
        return stdout;
    return fstat(STDERR_FILENO, &status) == 0 && is_same_file(file, &status) ? stderr : NULL;
}

static bool cannot_write(const char *path, int cause, Error *error) {
    return FAIL_AT(error, ERROR_INPUT, path, 0, "the report cannot be written: %s", strerror(cause));
}

// A terminal, /dev/null and a pipe hold nothing that could be lost.
static bool is_replaceable(const char *path, const struct stat *file) {
    return S_ISREG(file->st_mode) ? !file->st_size || holds_report(path)
                                  : S_ISCHR(file->st_mode) || S_ISFIFO(file->st_mode);
}

// A link stays, and its file is emptied. So is a file that cannot be removed, as one that is mounted in a container.
static bool clear(const char *path) {
    struct stat status;
    return (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && unlink(path) == 0) || truncate(path, 0) == 0;
}

static bool prepare_file(const char *path, const ProgramSources *sources, Error *error) {
    struct stat file, source;
    if (stat(path, &file) != 0)
        return cannot_write(path, errno, error);
    for (int i = 0; i < sources->file_count; i++)
        if (stat(sources->files[i], &source) == 0 && is_same_file(&file, &source))
            return FAIL_AT(error, ERROR_INPUT, path, 0,
                           "this is a source of the program, and is left as it is. Give --report another file, as in "
                           "--report report.json");
    if (stream_to(&file))
        return true;
    if (!is_replaceable(path, &file))
        return FAIL_AT(error, ERROR_INPUT, path, 0,
                       "this is not an earlier report, and is left as it is. The word after --report names the file "
                       "to write, as in --report report.json");
    return (access(path, W_OK) == 0 && (!S_ISREG(file.st_mode) || !file.st_size || clear(path))) ||
           cannot_write(path, errno, error);
}

// A file that is not there is made for a moment, which shows that it can be, wherever a link may lead.
bool exec_report_prepare(const char *path, const ProgramSources *sources, Error *error) {
    if (access(path, F_OK) == 0)
        return prepare_file(path, sources, error);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return cannot_write(path, errno, error);
    bool ok = prepare_file(path, sources, error), is_empty = lseek(descriptor, 0, SEEK_END) == 0;
    close(descriptor);
    char made[PATH_MAX];
    if (is_empty && realpath(path, made))
        unlink(made);
    return ok;
}

// It releases the JSON. One string makes one write, even to stderr, which has no buffer.
static bool dump(json_t *packed, FILE *stream, size_t flags) {
    json_t *json = json_in_english(packed);
    char *text = json_dumps(json, flags);
    bool ok = text && fputs(text, stream) >= 0;
    free(text);
    json_decref(json);
    json_decref(packed);
    return ok;
}

// Indenting doubles the size, and nobody reads a long report by eye. Its launches become JSON a few at a time, since
// that takes several times the memory of their records.
static bool dump_long(FILE *stream, const ExecOutcome *outcome) {
    const size_t flags = (JSON_FOR_SCRIPTS & ~JSON_MAX_INDENT) | JSON_COMPACT | JSON_EMBED;
    const ProgramReport *report = &outcome->report;
    ExecOutcome rest = *outcome;
    rest.report.launches = (Launches){0};
    json_t *head = report_json(&rest);
    json_object_del(head, "launches");
    fputc('{', stream);
    bool ok = dump(head, stream, flags);
    fputs(",\"launches\":[", stream);
    for (size_t done = 0; ok && done < report->launches.count; done += LAUNCHES_AT_ONCE) {
        size_t left = report->launches.count - done;
        Launches some = {.items = report->launches.items + done,
                         .count = left < LAUNCHES_AT_ONCE ? left : LAUNCHES_AT_ONCE};
        fputs(done ? "," : "", stream);
        ok = dump(launches_json(&some), stream, flags);
    }
    fputs("]}", stream);
    return ok && !ferror(stream);
}

static bool print(FILE *stream, const ExecOutcome *outcome) {
    bool is_long = outcome->report.launches.count + outcome->report.copies.count > MOST_INDENTED;
    return (is_long ? dump_long(stream, outcome) : dump(report_json(outcome), stream, JSON_FOR_SCRIPTS)) &&
           fflush(stream) == 0;
}

bool exec_report_write(const char *path, const ExecOutcome *outcome, Error *error) {
    struct stat file;
    bool exists = stat(path, &file) == 0;
    if (exists && stream_to(&file))
        return print(stream_to(&file), outcome) || cannot_write(path, errno, error);
    if (exists && !is_replaceable(path, &file))
        return FAIL_AT(error, ERROR_INPUT, path, 0,
                       "this file was written while the program ran, and is left as it is. There is no report: give "
                       "--report another file");
    FILE *stream = fopen(path, "we");
    if (!stream)
        return cannot_write(path, errno, error);
    bool ok = print(stream, outcome) || cannot_write(path, errno, error);
    ok = (fclose(stream) == 0 || cannot_write(path, errno, error)) && ok;
    if (!ok)
        clear(path); // the next run would refuse half a report
    return ok;
}
