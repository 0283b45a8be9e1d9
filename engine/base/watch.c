#include "base/watch.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdalign.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40,
    ON_THE_WAY = IN_CREATE | IN_MOVED_TO | IN_MOVE_SELF | IN_DELETE_SELF,
    IN_THE_FOLDER = ON_THE_WAY | IN_CLOSE_WRITE | IN_MOVED_FROM | IN_DELETE | IN_ATTRIB,
};

// Watches the nearest folder above `path` that there is. Then it goes down again, for folders made meanwhile.
static bool watch_name(Watch *watch, const char *path, uint32_t events) {
    const char *folder = file_parent(&watch->names_arena, path);
    events |= IN_ONLYDIR | IN_MASK_ADD;
    int number = inotify_add_watch(watch->descriptor, folder, events);
    if (number < 0) {
        if ((errno != ENOENT && errno != ENOTDIR) || text_is(folder, path) || !watch_name(watch, folder, ON_THE_WAY))
            return false;
        number = inotify_add_watch(watch->descriptor, folder, events);
    }
    if (number >= 0)
        *ARENA_PUSH(&watch->names_arena, watch->names, watch->name_count) =
            (WatchedName){number, file_name(path), path};
    return true;
}

// An editor that is given a link saves the file that it leads to.
static bool watch_path(Watch *watch, const char *path) {
    Arena *arena = &watch->names_arena;
    for (int links = 0; links < MOST_LINKS; links++) {
        char target[PATH_MAX] = "";
        if (!watch_name(watch, path, IN_THE_FOLDER))
            return false;
        if (readlink(path, target, sizeof target - 1) <= 0)
            break;
        path = arena_format(arena, "%.*s%s", target[0] == '/' ? 0 : (int)(file_name(path) - path), path, target);
    }
    return true;
}

// The old watches go only when the new ones stand, so that no change falls between them.
static bool renew(Watch *watch, Error *error) {
    Arena old_arena = watch->names_arena;
    const WatchedName *old = watch->names;
    int old_count = watch->name_count;
    watch->names_arena = (Arena){0};
    watch->names = NULL;
    watch->name_count = 0;
    bool ok = true;
    for (int i = 0; i < watch->path_count; i++)
        if (!watch_path(watch, watch->paths[i]))
            ok = FAIL_AT(error, ERROR_UNAVAILABLE, watch->paths[i], 0, "cannot watch it: %s",
                         errno == ENOSPC ? M_("fs.inotify.max_user_watches is reached") : strerror(errno));
    for (int i = 0; i < old_count; i++) {
        bool stays = false;
        for (int j = 0; j < watch->name_count; j++)
            stays |= watch->names[j].folder == old[i].folder;
        if (!stays)
            inotify_rm_watch(watch->descriptor, old[i].folder);
    }
    arena_free(&old_arena);
    return ok;
}

bool watch_add(Watch *watch, const char *path, Error *error) {
    if (!watch->is_open && (watch->descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) < 0)
        return FAIL_AT(error, ERROR_UNAVAILABLE, path, 0, "cannot watch it: %s",
                       errno == EMFILE ? M_("fs.inotify.max_user_instances is reached") : strerror(errno));
    watch->is_open = true;
    const char *own = arena_string(&watch->arena, path);
    *ARENA_PUSH(&watch->arena, watch->paths, watch->path_count) = own;
    return renew(watch, error);
}

void watch_clear(Watch *watch) {
    watch->paths = NULL;
    watch->path_count = 0;
    renew(watch, &(Error){0});
    arena_free(&watch->arena);
}

void watch_close(Watch *watch) {
    watch_clear(watch);
    if (watch->is_open)
        close(watch->descriptor);
    *watch = (Watch){0};
}

int watch_descriptor(const Watch *watch) {
    return watch->is_open ? watch->descriptor : -1;
}

static bool is_empty_file(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size;
}

// A file that is new and still empty is about to be written, and counts when it is closed.
static bool concerns(const Watch *watch, const struct inotify_event *event) {
    for (const WatchedName *name = watch->names; name < watch->names + watch->name_count; name++) {
        bool any = event->len && text_is(name->name, WATCH_ANY) && event->name[0] != '.';
        if (name->folder != event->wd || (event->len && !any && !text_is(event->name, name->name)))
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s", (int)(name->name - name->path), name->path,
                 any ? event->name : name->name);
        return !(event->mask & (IN_CREATE | IN_ATTRIB) && is_empty_file(path));
    }
    return event->mask & IN_Q_OVERFLOW;
}

bool watch_changed(Watch *watch) {
    alignas(struct inotify_event) char events[4096];
    bool changed = false;
    for (ssize_t size = 0; watch->is_open && (size = read(watch->descriptor, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            changed |= concerns(watch, event);
            at += sizeof *event + event->len;
        }
    }
    if (changed)
        renew(watch, &(Error){0});
    return changed;
}
