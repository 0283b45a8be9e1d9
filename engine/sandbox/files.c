// Landlock: which files can be opened. From its version 4 on it also bars TCP, and from 6 on signals to the outside.
#include "base/file.h"
#include "base/text.h"
#include "sandbox/rules.h"
#include "toolkit/toolkit.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// The headers of a system may be older than its kernel, so what came after version 1 is given here.
enum { FILES_OF_VERSION_1 = (1 << 13) - 1, REFER = 1 << 13, TRUNCATE = 1 << 14, ALL_TCP = 3, ALL_SCOPES = 3 };

typedef struct {
    uint64_t files, network, scopes;
} Handled;

enum {
    READ = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    RUN = READ | LANDLOCK_ACCESS_FS_EXECUTE,
    CHANGE = READ | LANDLOCK_ACCESS_FS_WRITE_FILE | TRUNCATE,
    MAKE_FILES = CHANGE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE,
    MAKE_FOLDERS = MAKE_FILES | RUN | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_DIR | REFER,
};

typedef struct {
    Arena arena;
    int descriptor;
    uint64_t handled;
    const char *hidden; // a folder that no rule for a folder above it may open; or NULL
} Ruleset;

int landlock_version(void) {
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version > 0 ? (int)version : 0;
}

// What is not there needs no rule.
static void allow(Ruleset *rules, const char *path, uint64_t access) {
    if (!file_is_folder(path))
        access &= LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_EXECUTE | TRUNCATE;
    struct landlock_path_beneath_attr rule = {access & rules->handled, open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0)
        return;
    syscall(SYS_landlock_add_rule, rules->descriptor, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

// An installed cudalab keeps its solutions among the system's files.
static void allow_around_hidden(Ruleset *rules, const char *path, uint64_t access) {
    char real[PATH_MAX];
    if (!realpath(path, real) || (rules->hidden && text_is(real, rules->hidden)))
        return;
    if (!rules->hidden || !text_starts(rules->hidden, arena_format(&rules->arena, "%s/", real))) {
        allow(rules, real, access);
        return;
    }
    DIR *listing = opendir(real);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && entry->d_type != DT_LNK)
            allow_around_hidden(rules, arena_format(&rules->arena, "%s/%s", real, entry->d_name), access);
    if (listing)
        closedir(listing);
}

static void allow_matches(Ruleset *rules, const char *folder, const char *pattern, uint64_t access) {
    glob_t found;
    if (glob(file_pattern(&rules->arena, folder, pattern), GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            allow_around_hidden(rules, found.gl_pathv[i], access);
    globfree(&found);
}

// Not all of it, since a prefix may be somebody's home.
static void allow_prefix(Ruleset *rules, const char *prefix) {
    allow_matches(rules, prefix, "{bin,lib,lib32,lib64,libexec,include,targets,nvvm,extras,compat,env,*-linux-gnu}",
                  RUN);
}

static void allow_prefix_of(Ruleset *rules, const char *program) {
    char real[PATH_MAX];
    if (!program || program[0] != '/' || !realpath(program, real))
        return;
    allow(rules, real, RUN);
    if (text_is(file_name(file_parent(&rules->arena, real)), "bin"))
        allow_prefix(rules, file_parent(&rules->arena, file_parent(&rules->arena, real)));
}

static char *variable(Ruleset *rules, const char *name) {
    return arena_string(&rules->arena, getenv(name) ? getenv(name) : "");
}

// On a cluster the compiler and the libraries lie wherever the environment says.
static void allow_tools(Ruleset *rules) {
    static const char *const tools[] = {"gcc", "g++", "as", "ld"};
    const Toolkit *toolkit = NULL;
    if (toolkit_find(&toolkit, &(Error){0})) {
        allow_prefix(rules, toolkit->root);
        allow_prefix_of(rules, toolkit->nvcc);
    }
    for (char *rest = variable(rules, "PATH"), *folder; (folder = strsep(&rest, ":"));)
        for (size_t i = 0; folder[0] && i < COUNT_OF(tools); i++)
            allow_prefix_of(rules, arena_format(&rules->arena, "%s/%s", folder, tools[i]));
    char *flags = arena_format(&rules->arena, "%s %s %s", variable(rules, "NVCC_CCBIN"),
                               variable(rules, "NVCC_PREPEND_FLAGS"), variable(rules, "NVCC_APPEND_FLAGS"));
    for (const char *word; (word = strsep(&flags, " ="));)
        allow_prefix_of(rules, file_is_folder(word) ? NULL : word);
    for (char *rest = variable(rules, "LD_LIBRARY_PATH"), *folder; (folder = strsep(&rest, ":"));)
        if (folder[0] == '/')
            allow_matches(rules, folder, "lib*.so*", RUN);
}

static void allow_system(Ruleset *rules, SandboxRole role) {
    allow_prefix(rules, "");
    allow_prefix(rules, "/usr");
    allow_prefix(rules, "/usr/local");
    allow_matches(rules, "", "{nix,gnu}/store", RUN);
    allow_matches(rules, "/etc", "{ld.so.*,localtime,nvcc.profile}", READ);
    allow_matches(rules, "/dev", "{null,zero,random,urandom}", CHANGE);
    allow_matches(rules, "/proc", "{cpuinfo,meminfo,stat,devices,modules,driver,sys/vm}", READ);
    allow(rules, "/sys", READ);
    // The rule holds for as long as the kernel remembers this folder, so a descriptor of it stays open.
    open("/proc/self", O_PATH);
    allow(rules, "/proc/self", CHANGE);
    if (role != ROLE_COMPILER)
        allow_matches(rules, "/dev", "{nvidia*,dxg}", CHANGE);
}

// It builds into the cache, and watches the programs that it starts. It lists folders to make their sandboxes.
static void allow_for_worker(Ruleset *rules) {
    const char *cache = path_cache(&rules->arena, "");
    file_make_folders(cache, &(Error){0});
    allow(rules, cache, MAKE_FOLDERS);
    allow(rules, variable(rules, PRIVATE_FOLDER_VARIABLE), MAKE_FOLDERS);
    allow(rules, "/", LANDLOCK_ACCESS_FS_READ_DIR);
    allow(rules, "/proc", CHANGE);
    allow(rules, file_parent(&rules->arena, path_self()), RUN);
    allow(rules, arena_format(&rules->arena, "%s/assets", path_home()), READ);
}

bool restrict_files(const Sandbox *sandbox, Error *error) {
    int version = landlock_version();
    Handled handled = {.files = FILES_OF_VERSION_1 | (version >= 2 ? REFER : 0) | (version >= 3 ? TRUNCATE : 0),
                       .network = version >= 4 ? ALL_TCP : 0,
                       .scopes = version >= 6 ? ALL_SCOPES : 0};
    Ruleset rules = {.descriptor = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0),
                     .handled = handled.files,
                     .hidden = sandbox->role == ROLE_WORKER ? NULL : path_home()};
    allow_system(&rules, sandbox->role);
    allow_tools(&rules);
    if (sandbox->role == ROLE_WORKER)
        allow_for_worker(&rules);
    for (const char **path = sandbox->readable; *path; path++)
        allow(&rules, *path, RUN);
    allow(&rules, sandbox->folder, sandbox->role == ROLE_PROGRAM ? MAKE_FILES : MAKE_FOLDERS);
    bool ok = syscall(SYS_landlock_restrict_self, rules.descriptor, 0) == 0 ||
              FAIL(error, ERROR_UNAVAILABLE, "Landlock refuses: %s", strerror(errno));
    close(rules.descriptor);
    arena_free(&rules.arena);
    return ok;
}
