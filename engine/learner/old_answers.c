#include "learner/old_answers.h"

#include "base/file.h"
#include "learner/progress.h"
#include "learner/workspace.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_taken(const char *path) {
    return lstat(path, &(struct stat){0}) == 0;
}

// The last word before the parameters of the kernel that is declared at `at`.
static const char *kernel_declared_at(Arena *arena, const char *at) {
    const char *end = at + strcspn(at, "{;");
    for (const char *open = at; (open = memchr(open, '(', (size_t)(end - open))); open++) {
        const char *last = open, *first = NULL;
        while (last > at && isspace((unsigned char)last[-1]))
            last--;
        for (first = last; first > at && (isalnum((unsigned char)first[-1]) || first[-1] == '_');)
            first--;
        if (first < last && !text_starts(first, "__")) // as __launch_bounds__ does
            return arena_copy(arena, first, (size_t)(last - first));
    }
    return "";
}

// The old place does not say which pack a file belongs to, and two packs may have the same id. So a file is left for
// the other if it has kernels, but neither this task nor the name of any kernel in this starter.
static bool answers_another_lesson(Arena *arena, const char *path, const Exercise *exercise) {
    static const char mark[] = "__global__";
    const char *starter = exercise->variant.source.text;
    SourceFile answer;
    if (!workspace_read(arena, path, &answer, &(Error){0}) || !strstr(answer.text, mark) || !strstr(starter, mark) ||
        text_starts(answer.text, workspace_task_comment(arena, exercise)))
        return false;
    for (const char *at = starter; (at = strstr(at, mark)); at++)
        if (strstr(answer.text, kernel_declared_at(arena, at)))
            return false;
    return true;
}

// A symbolic link is made anew, since a relative one would lead elsewhere from its new folder. NFS can refuse to
// replace a file only when it makes a hard link.
static bool move_to_free_name(const char *from, const char *to) {
    struct stat status;
    char target[PATH_MAX];
    if (lstat(from, &status) == 0 && S_ISLNK(status.st_mode) && realpath(from, target))
        return symlink(target, to) == 0 && unlink(from) == 0;
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
           ((errno == EINVAL || errno == ENOSYS) && link(from, to) == 0 && unlink(from) == 0);
}

// If the file is gone, another cudalab has just moved it.
static bool move_file(const char *from, const char *to, Error *error) {
    if (move_to_free_name(from, to))
        return true;
    int cause = errno;
    return !is_taken(from) ||
           FAIL_AT(error, ERROR_UNAVAILABLE, from, 0, "cannot be moved to %s: %s", to, strerror(cause));
}

// Each keeps its number, unless the pack's folder has a backup with that one.
static bool move_backups(Arena *arena, const char *from, const char *to, Error *error) {
    const char *folder = file_parent(arena, from), *prefix = arena_format(arena, "%s.backup-", file_name(from));
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    bool ok = count >= 0 || FAIL_AT(error, ERROR_UNAVAILABLE, folder, 0, "cannot be read: %s", strerror(errno));
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name, *number = text_starts(name, prefix) ? name + strlen(prefix) : "";
        if (!ok || !number[0] || number[strspn(number, "0123456789")])
            continue;
        const char *stem = arena_format(arena, "%s.backup", to), *same = arena_format(arena, "%s-%s", stem, number);
        ok = move_file(arena_format(arena, "%s/%s", folder, name), is_taken(same) ? file_free_name(arena, stem) : same,
                       error);
    }
    free((void *)entries);
    return ok;
}

static bool move_progress(const Lesson *lesson, Text *news, Error *error) {
    Progress progress = {0};
    bool ok = progress_move(&progress, lesson->subject.id, lesson->subject.key) ||
              FAIL(error, ERROR_UNAVAILABLE, "your answer to %s cannot be moved into its pack's folder yet. %s",
                   lesson->subject.id, progress.trouble);
    if (ok && progress.trouble[0])
        text_format(news, "%s\n", progress.trouble);
    progress_free(&progress);
    return ok;
}

// The answer goes last, since it is the sign that there is something to move.
static bool move_answer(Arena *arena, const Lesson *lesson, Text *news, Error *error) {
    const char *from = path_data(arena, arena_format(arena, "work/%s.cu", lesson->subject.id)),
               *to = workspace_path(arena, lesson->exercise);
    if (!file_exists(from) || is_taken(to) ||
        file_exists(arena_format(arena, "%s/lessons/%s.yaml", path_home(), lesson->subject.id)) ||
        answers_another_lesson(arena, from, lesson->exercise))
        return true;
    if (!(file_make_folders(file_parent(arena, to), error) && move_progress(lesson, news, error) &&
          move_backups(arena, from, to, error) && move_file(from, to, error)))
        return false;
    text_format(news, M_("Your answer to %s has moved to %s") "\n", lesson->subject.id, to);
    return true;
}

bool old_answers_move(const Catalog *catalog, Text *news, Error *error) {
    Arena arena = {0};
    bool ok = true;
    for (int i = 0; ok && !catalog->pack.is_course && i < catalog->count; i++) {
        const Lesson *lesson = catalog->entries[i].lesson;
        ok = !lesson || !lesson->exercise || move_answer(&arena, lesson, news, error);
    }
    arena_free(&arena);
    return ok;
}
