#include "base/file.h"
#include "base/yaml.h"
#include "device/limits.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

void profile_names(Text *names) {
    Arena arena = {0};
    struct dirent **entries = NULL;
    int count = scandir(arena_format(&arena, "%s/assets/profiles", path_home()), &entries, NULL, alphasort);
    for (int i = 0; i < count; free(entries[i++]))
        if (text_ends(entries[i]->d_name, ".yaml"))
            text_format(names, "%s%.*s", names->length ? " " : "", (int)strcspn(entries[i]->d_name, "."),
                        entries[i]->d_name);
    free((void *)entries);
    arena_free(&arena);
}

static bool refuse_name(const char *name, Error *error) {
    Text names = {0};
    profile_names(&names);
    error_unknown(error, M_("unknown profile"), name, text_string(&names));
    text_free(&names);
    return false;
}

static int64_t number(YamlReader *reader, const YamlNode *root, const char *key) {
    const YamlNode *node = yaml_require(reader, root, key);
    char *end = NULL;
    int64_t value = strtoll(yaml_text(reader, node), &end, 10);
    if (*end || value < !text_is(key, "minor") || value > INT32_MAX)
        yaml_complain(reader, node, "\"%s\" must be a whole number above 0", key);
    return value;
}

static double speed(YamlReader *reader, const YamlNode *root, const char *key) {
    const YamlNode *node = yaml_require(reader, root, key);
    char *end = NULL;
    // strtod would follow the locale, and a profile always writes a point.
    double value = (double)strtoul(yaml_text(reader, node), &end, 10), place = 1;
    if (*end == '.')
        for (end++; *end >= '0' && *end <= '9'; end++)
            value += (*end - '0') / (place *= 10);
    if (*end || value <= 0 || value > INT32_MAX)
        yaml_complain(reader, node, "\"%s\" must be a number above 0", key);
    return value;
}

bool profile_load(const char *name, DeviceFacts *facts, Error *error) {
    Arena arena = {0};
    const char *folder = arena_format(&arena, "%s/assets/profiles", path_home());
    YamlReader reader = {.arena = &arena, .path = arena_format(&arena, "%s/%s.yaml", folder, name), .error = error};
    bool ok = (!strchr(name, '/') && file_exists(reader.path)) || refuse_name(name, error);
    if (ok) {
        const YamlNode *root = yaml_load(&reader);
        *facts = (DeviceFacts){
            .major = (int)number(&reader, root, "major"),
            .minor = (int)number(&reader, root, "minor"),
            .multiprocessors = (int)number(&reader, root, "multiprocessors"),
            .threads_per_multiprocessor = (int)number(&reader, root, "threads_per_multiprocessor"),
            .blocks_per_multiprocessor = (int)number(&reader, root, "blocks_per_multiprocessor"),
            .shared_per_multiprocessor = (uint64_t)number(&reader, root, "shared_kib_per_multiprocessor") << 10,
            .memory = (uint64_t)number(&reader, root, "memory_mib") << 20,
            .clock_mhz = (int)number(&reader, root, "clock_mhz"),
            .memory_clock_mhz = (int)number(&reader, root, "memory_clock_mhz"),
            .memory_bus_bits = (int)number(&reader, root, "memory_bus_bits"),
            .l2_cache = (uint64_t)number(&reader, root, "l2_cache_mib") << 20,
            .copy_engines = (int)number(&reader, root, "copy_engines"),
            .ecc = yaml_flag(&reader, yaml_get(root, "ecc")),
            .calibrated = yaml_choice(&reader, yaml_require(&reader, root, "calibrated"), M_("unknown answer"),
                                      "false true") == 1,
        };
#define X(key) facts->speeds.key = speed(&reader, root, #key);
        DEVICE_SPEEDS(X)
#undef X
        snprintf(facts->name, sizeof facts->name, "%s", yaml_text(&reader, yaml_require(&reader, root, "name")));
        ok = !reader.failed;
    }
    arena_free(&arena);
    return ok;
}
