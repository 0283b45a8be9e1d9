// Whether the lab's own folders can be written. A file is tried, since permissions do not show a full disk or a quota.
#include "lab/survey.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool takes_a_file(Arena *arena, const char *folder, Error *error) {
    char *path = arena_format(arena, "%s/.cudalab-XXXXXX", folder);
    int file = mkostemp(path, O_CLOEXEC);
    bool ok = (file >= 0 && write(file, "\n", 1) == 1 && fsync(file) == 0) ||
              FAIL(error, ERROR_UNAVAILABLE, "%s cannot be written: %s", folder, strerror(errno));
    if (file >= 0) {
        close(file);
        unlink(path);
    }
    return ok;
}

// One run under sudo can leave a folder within it that belongs to root.
static bool inner_folders_take_files(Arena *arena, const char *folder, Error *error) {
    bool ok = true;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; ok && listing && (entry = readdir(listing));) {
        const char *path = arena_format(arena, "%s/%s", folder, entry->d_name);
        ok = entry->d_name[0] == '.' || !file_is_folder(path) || takes_a_file(arena, path, error);
    }
    if (listing)
        closedir(listing);
    return ok;
}

// A folder that is not there yet is not made: the nearest one above it is tried.
static void survey_folder(Survey *survey, const char *subject, char *folder, const char *variable) {
    Arena *arena = &survey->arena;
    folder[strlen(folder) - text_ends(folder, "/")] = '\0';
    const char *nearest = folder;
    while (lstat(nearest, &(struct stat){0}) != 0 && strlen(nearest) > 1)
        nearest = file_parent(arena, nearest);
    Error error;
    if (takes_a_file(arena, nearest, &error) && inner_folders_take_files(arena, folder, &error))
        survey_add(survey, subject, HEALTH_GOOD, folder, NULL);
    else
        survey_add(survey, subject, HEALTH_BROKEN, error.message,
                   arena_format(arena, M_("make it writable, or set %s to a folder that is"), variable));
}

void survey_folders(Survey *survey) {
    survey_folder(survey, M_("cache"), path_cache(&survey->arena, ""), "XDG_CACHE_HOME");
    survey_folder(survey, M_("state"), path_state(&survey->arena, ""), "XDG_STATE_HOME");
    survey_folder(survey, M_("workspace"), path_data(&survey->arena, "work"), "XDG_DATA_HOME");
}
