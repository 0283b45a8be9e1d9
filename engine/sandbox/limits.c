// How much memory, time and disk a sandboxed process may take.
#include "base/file.h"
#include "base/text.h"
#include "sandbox/rules.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

enum { MOST_THREADS = 1024, MOST_FILES = 256, MOST_DESCRIPTORS = 512, COMPILER_SECONDS = 300 };
static const uint64_t PROGRAM_MEMORY = 8 * GIB, PROGRAM_FILE = 16 * MIB, PROGRAM_DISK = 64 * MIB;
static const uint64_t COMPILER_MEMORY = 4 * GIB, COMPILER_FILE = 256 * MIB;

// Stacks and the simulator's tables are reserved long before they are used, and most of them never are.
enum { RESERVED_PER_USED = 4 };

static bool lower(int resource, uint64_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = limit.rlim_cur < most ? limit.rlim_cur : most;
    return setrlimit(resource, &limit) == 0;
}

static bool lower_memory(uint64_t most) {
#ifdef __SANITIZE_ADDRESS__ // which reserves terabytes
    most = RLIM_INFINITY;
#endif
    return lower(RLIMIT_DATA, most);
}

// The address space has no limit, because NVIDIA's driver reserves more of it than any machine has memory.
bool restrict_resources(SandboxRole role, Error *error) {
    bool ok = lower(RLIMIT_CORE, 0) && lower(RLIMIT_FSIZE, role == ROLE_PROGRAM ? PROGRAM_FILE : COMPILER_FILE);
    if (role == ROLE_COMPILER)
        ok = ok && lower_memory(COMPILER_MEMORY) && lower(RLIMIT_CPU, COMPILER_SECONDS);
    if (role == ROLE_PROGRAM)
        ok = ok && lower_memory(RESERVED_PER_USED * PROGRAM_MEMORY) && lower(RLIMIT_NOFILE, MOST_DESCRIPTORS);
    return ok || FAIL(error, ERROR_UNAVAILABLE, "the limits cannot be set: %s", strerror(errno));
}

static uint64_t number_after(const char *status, const char *label) {
    return strstr(status, label) ? strtoull(strstr(status, label) + strlen(label), NULL, 10) : 0;
}

static bool process_is_within_limits(pid_t program, Error *error) {
    Arena arena = {0};
    char *status = "";
    file_read(&arena, arena_format(&arena, "/proc/%d/status", program), MIB, &status, NULL, &(Error){0});
    uint64_t memory = 1024 * (number_after(status, "\nRssAnon:") + number_after(status, "\nRssShmem:") +
                              number_after(status, "\nVmSwap:")),
             threads = number_after(status, "\nThreads:"),
             half = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2,
             most = half < PROGRAM_MEMORY ? half : PROGRAM_MEMORY;
    arena_free(&arena);
    if (memory > most)
        return FAIL(error, ERROR_RUN, "it took more than %s of memory", label_bytes((double)most).text);
    return threads <= MOST_THREADS || FAIL(error, ERROR_RUN, "it started more than %d threads", MOST_THREADS);
}

// A program can make no folders in it.
static bool folder_is_within_limits(const char *folder, Error *error) {
    uint64_t bytes = 0;
    int files = 0;
    DIR *listing = opendir(folder);
    struct stat status;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISDIR(status.st_mode))
            continue;
        files++;
        bytes += (uint64_t)status.st_size;
    }
    if (listing)
        closedir(listing);
    return (files <= MOST_FILES && bytes <= PROGRAM_DISK) || FAIL(error, ERROR_RUN, "it wrote more than %d files or %s",
                                                                  MOST_FILES, label_bytes((double)PROGRAM_DISK).text);
}

bool sandbox_program_is_within_limits(pid_t program, const char *folder, Error *error) {
    return process_is_within_limits(program, error) && folder_is_within_limits(folder, error);
}
