#include "compile/run.h"

#include "base/file.h"
#include "base/process.h"
#include "compile/host_compiler.h"
#include "device/limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { LONGEST_LOG = 16 << 20, LONGEST_SHOWN_LOG = 1 << 20, LARGEST_OUTPUT = 1 << 30 };

// Lines that quote the source are indented, and are passed over.
static bool machine_is_blameless(const char *log, Error *error) {
    static const char *const signs[] = {"No space left on device", "Disk quota exceeded", "File too large",
                                        "Input/output error",      "limit exceeded",      "Cannot allocate memory",
                                        "out of memory",           "memory exhausted",    "died due to signal",
                                        "terminated with signal",  "signal terminated",   "Killed\n",
                                        "cannot execute",          "Cannot fork"};
    for (const char *line = log, *end; *line; line = end) {
        end = line + strcspn(line, "\n");
        int length = (int)(end - line);
        end += *end != '\0';
        for (size_t i = 0; line[0] != ' ' && i < COUNT_OF(signs); i++)
            if (memmem(line, (size_t)(end - line), signs[i], strlen(signs[i])))
                return FAIL(error, ERROR_UNAVAILABLE, "the compiler could not finish on this machine: %.*s", length,
                            line);
    }
    return true;
}

static bool names_a_mistake(const char *log, int status, Error *error) {
    return (WIFEXITED(status) && (strcasestr(log, "error") || strstr(log, "fatal"))) ||
           FAIL(error, ERROR_UNAVAILABLE, "the compiler ended and gave no reason (%s)", process_ending(status).text);
}

bool compiler_run(Scratch *scratch, const char *const *command, const char *failure, Control *control, Text *log,
                  Error *error) {
    Text words = {0};
    int status = 0;
    bool ok = scratch_run(scratch, command, LONGEST_LOG, control, &words, &status, error);
    const char *said = text_string(&words);
    if (ok && status != 0)
        ok = scratch_has_room(scratch, error) && host_compiler_blameless(said, error) &&
             machine_is_blameless(said, error) && names_a_mistake(said, status, error) &&
             FAIL_AS(error, MESSAGE_COMPILE_ERROR, ERROR_RUN, "%s", failure);
    text_append(log, said, ok || words.length < LONGEST_SHOWN_LOG ? words.length : LONGEST_SHOWN_LOG);
    text_free(&words);
    return ok;
}

bool compiler_read(Arena *arena, const char *path, char **contents, size_t *size, Error *error) {
    return file_read(arena, path, LARGEST_OUTPUT, contents, size, error) ||
           FAIL(error, ERROR_UNAVAILABLE, "the compiler's output is lost: %s", error_line(error).text);
}

void assembler_split(const char *words, Text *report, Text *rest) {
    for (size_t length; *words; words += length) {
        length = strcspn(words, "\n");
        length += words[length] != '\0';
        bool reports = text_starts(words, "ptxas info") ||
                       (words[0] == ' ' && memmem(words, length, " bytes stack frame,", strlen(" bytes stack frame,")));
        if (!reports || report)
            text_append(reports ? report : rest, words, length);
    }
}

long long assembler_number(const char *report, const char *words) {
    const char *at = strstr(report, words);
    while (at && at > report && isdigit((unsigned char)at[-1]))
        at--;
    return at ? strtoll(at, NULL, 10) : 0;
}

bool assembler_check_shared(const char *report, const char *failure, Text *log, Error *error) {
    static const char words[] = " bytes smem";
    for (const char *at; (at = strstr(report, words)); report = at + 1) {
        long long bytes = assembler_number(report, words);
        if (bytes <= MOST_SHARED_BYTES)
            continue;
        text_format(log,
                    M_("a kernel uses too much shared data: %lld bytes of static shared memory, where the limit is %d. "
                       "Only dynamic shared memory may be larger.") "\n",
                    bytes, MOST_SHARED_BYTES);
        return FAIL_AS(error, MESSAGE_COMPILE_ERROR, ERROR_RUN, "%s", failure);
    }
    return true;
}
