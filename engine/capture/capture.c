#include "capture/capture.h"

#include "base/cache.h"
#include "base/file.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>

enum { SLACK_BYTES = 4096 };
enum { ALLOWANCE_BYTES = 8 << 20 }; // so that a small program has no gaps

// A pointer may also lie at the end of its array, or a little outside it, as for an array that is counted from 1.
int capture_buffer_at(const Capture *capture, uint64_t address) {
    int nearest = -1;
    uint64_t least = SLACK_BYTES + 1;
    for (int i = 0; i < capture->buffer_count && least; i++) {
        uint64_t start = capture->buffers[i].address, end = start + capture->buffers[i].contents.size,
                 distance = address < start ? start - address + 1
                            : address < end ? 0
                                            : address - end + 1;
        nearest = distance < least ? i : nearest;
        least = distance < least ? distance : least;
    }
    return nearest;
}

bool capture_can_be_replayed(const Capture *capture, Error *error) {
    switch (capture->obstacle) {
    case OBSTACLE_NONE: return true;
    case OBSTACLE_TOO_LARGE: return FAIL(error, ERROR_UNAVAILABLE, "the launch reaches too much memory to be captured");
    case OBSTACLE_TOO_MANY_BUFFERS:
        return FAIL(error, ERROR_UNAVAILABLE, "the launch reaches more than %d allocations, the limit of a capture",
                    MOST_CAPTURED_BUFFERS);
    case OBSTACLE_EARLIER_WORK:
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the launch is not captured, because earlier work in its stream had failed or had not ended");
    case OBSTACLE_CLUSTERS:
        return FAIL(error, ERROR_UNAVAILABLE, "a launch whose clusters come from an attribute is not captured");
    case OBSTACLE_TEXTURES:
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the kernel uses textures, surfaces or tensor maps, which are not captured");
    case OBSTACLE_DISK:
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the launch is not captured, because the cache's disk has no room for it");
    case OBSTACLE_BUDGET:
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the inputs of this launch are not kept, to save disk space. To change it or look into it, run "
                    "the program again with --launch %llu, or press C in the lab",
                    (unsigned long long)capture->number);
    default:
        return FAIL(error, ERROR_UNAVAILABLE,
                    "the launch is not captured, because NVIDIA's driver refused a call. It takes one for CUDA 12.4 or "
                    "later");
    }
}

char *captures_folder(Arena *arena, const char *private_folder, const char *lab) {
    return path_cache_or(arena, private_folder,
                         arena_format(arena, CAPTURES_FOLDER "/%s", hash_label(hash_string(HASH_START, lab)).text));
}

int64_t captures_room(const char *folder, uint64_t memory) {
    int64_t room = (int64_t)memory + ALLOWANCE_BYTES;
    DIR *files = opendir(folder);
    struct stat status;
    for (const struct dirent *entry; files && (entry = readdir(files));)
        if (fstatat(dirfd(files), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            room -= status.st_size;
    if (files)
        closedir(files);
    return room;
}

static const char *path_of(Arena *arena, RecordingPlace place, const char *what, uint64_t number) {
    return arena_format(arena, "%s/%s-%s-%" PRIu64, place.folder, place.name, what, number);
}

static bool write_struct(RecordingPlace place, const char *what, uint64_t number, const void *value, size_t size,
                         Error *error) {
    Arena arena = {0};
    bool ok = cache_write(path_of(&arena, place, what, number), value, size, error);
    arena_free(&arena);
    return ok;
}

static bool read_struct(RecordingPlace place, const char *what, uint64_t number, void *value, size_t size) {
    Arena arena = {0};
    char *bytes = NULL;
    size_t length = 0;
    bool ok = cache_read(&arena, path_of(&arena, place, what, number), &bytes, &length) && length == size;
    if (ok)
        memcpy(value, bytes, size);
    arena_free(&arena);
    return ok;
}

bool recording_write(RecordingPlace place, const Recording *recording, Error *error) {
    return write_struct(place, "recording", 0, recording, sizeof *recording, error);
}

bool recording_read(RecordingPlace place, Recording *recording) {
    return read_struct(place, "recording", 0, recording, sizeof *recording);
}

// A result that is there is of an earlier run, which may have had other inputs.
bool capture_write(RecordingPlace place, const Capture *capture, Error *error) {
    Arena arena = {0};
    unlink(path_of(&arena, place, "result", capture->number));
    arena_free(&arena);
    return write_struct(place, "launch", capture->number, capture, sizeof *capture, error);
}

bool capture_read(RecordingPlace place, uint64_t number, Capture *capture) {
    return read_struct(place, "launch", number, capture, sizeof *capture);
}

bool capture_result_write(RecordingPlace place, uint64_t number, const CaptureResult *result, Error *error) {
    return write_struct(place, "result", number, result, sizeof *result, error);
}

bool capture_result_read(RecordingPlace place, uint64_t number, CaptureResult *result) {
    return read_struct(place, "result", number, result, sizeof *result);
}
