#include "tui/command/settings_file.h"

#include "base/file.h"
#include "base/yaml.h"

bool options_read_settings(Options *options, Error *error) {
    const CommandId id = options->command->id;
    YamlReader reader = {.arena = &options->arena,
                         .path = path_config(&options->arena, "settings.yaml"),
                         .error = error,
                         .may_be_empty = true};
    if (id == COMMAND_WORKER || !file_exists(reader.path))
        return true;
    const YamlNode *map = yaml_map(&reader, yaml_load(&reader), "remote idle lang"), *remote = yaml_get(map, "remote"),
                   *idle = yaml_get(map, "idle"), *lang = yaml_get(map, "lang");
    double seconds = 0;
    Error cause;
    if (!yaml_is_empty(idle) && !option_parse_seconds("idle", yaml_text(&reader, idle), &seconds, &cause))
        yaml_complain(&reader, idle, "%s", cause.message);
    const char *language = NULL, *line = yaml_is_empty(remote) ? NULL : yaml_exact(&reader, remote);
    if (!yaml_is_empty(lang) &&
        !option_parse_language(&options->arena, yaml_exact(&reader, lang), true, &language, &cause))
        yaml_complain(&reader, lang, "%s", cause.message);
    options->language = options->language ? options->language : language;
    // A program reads and writes files where it runs, so `exec` leaves this machine only when it is told to.
    if (id == COMMAND_EXEC || options->help || options->version)
        return true;
    options->remote = options->remote ? options->remote : line;
    options->idle = options->idle > 0 ? options->idle : seconds;
    return !reader.failed;
}
