// A lesson's data files, and the buffers that they fill.
#include "base/file.h"
#include "lesson/loader.h"
#include "subject/settings.h"

#include <math.h>

static DataFile load_file(Loader *loader, const YamlNode *name, const YamlNode *node, size_t *room) {
    DataFile file = {.name = load_new_name(loader, name)};
    const char *path = load_pack_path(loader, node);
    char *bytes = NULL;
    Arena arena = {0};
    DataTable table;
    Error error;
    if (!path)
        return file;
    if (!file_read(loader->arena, path, MOST_DATA_BYTES, &bytes, &file.size, &error)) {
        yaml_complain(&loader->yaml, node, "%s", error_line(&error).text);
    } else if (file.size > *room) {
        yaml_complain(&loader->yaml, node, "a lesson's data files have at most %s in all",
                      label_bytes(MOST_DATA_BYTES).text);
    } else if (!data_file_read(&arena, bytes, file.size, &table, &error)) {
        yaml_complain(&loader->yaml, node, "%s: %s", node->text, error.message);
    } else {
        *room -= file.size;
        file.bytes = bytes;
        file.shape = (DataTable){table.rows, table.columns, table.channels, NULL};
        file.rows_name = arena_format(loader->arena, "%s.rows", file.name);
        file.columns_name = arena_format(loader->arena, "%s.columns", file.name);
        file.sent_as = arena_format(loader->arena, "%s.%s", file.name,
                                    !table.channels       ? "npy"
                                    : table.channels == 1 ? "pgm"
                                                          : "ppm");
    }
    arena_free(&arena);
    return file;
}

void load_data(Loader *loader, const YamlNode *map) {
    Subject *subject = loader->subject;
    size_t room = MOST_DATA_BYTES;
    for (int i = 0; i < map->count; i++) {
        DataFile file = load_file(loader, map->keys[i], map->items[i], &room);
        if (file.bytes)
            *ARENA_PUSH(loader->arena, subject->data, subject->data_count) = file;
    }
    scope_set_data(&loader->scope, subject);
}

// Real numbers are rounded to the buffer's type. An integer that wrapped or lost its fraction would go unnoticed.
static void check_values(Loader *loader, const YamlNode *node, const Buffer *buffer) {
    Arena arena = {0};
    DataTable table;
    const Array one = {.type = buffer->type, .data = &(uint64_t){0}};
    bool ok = data_file_read(&arena, buffer->data->bytes, buffer->data->size, &table, &(Error){0});
    for (uint64_t i = 0; ok && i < table.rows * table.columns; i++) {
        array_set(&one, 0, table.values[i]);
        ok = element_is_real(buffer->type) ? isinf(table.values[i]) || !isinf(array_get(&one, 0))
                                           : array_get(&one, 0) == table.values[i];
        if (!ok)
            yaml_complain(&loader->yaml, node, "\"%s\" holds the number %.17g, which the type %s cannot",
                          buffer->data->name, table.values[i], element_type_name(buffer->type));
    }
    arena_free(&arena);
}

static void load_file_fill(Loader *loader, const YamlNode *node, const YamlNode *name, Buffer *buffer) {
    YamlReader *yaml = &loader->yaml;
    const char *names = "";
    for (int i = 0; i < loader->subject->data_count; i++)
        names = arena_format(loader->arena, "%s%s ", names, loader->subject->data[i].name);
    yaml_map(yaml, node, "data fit low high kind");
    if (!names[0] || yaml_get(node, "kind"))
        yaml_complain(yaml, node, "a fill has a \"kind\", or else the name of a file from the lesson's key \"data\"");
    int index = yaml_choice(yaml, name, M_("unknown data file"), names);
    buffer->fit = (DataFit)yaml_choice(yaml, yaml_get(node, "fit"), M_("unknown fit"), FIT_NAMES);
    buffer->distribution = "index"; // which makes it an input, and is not used
    if (yaml->failed)
        return;
    buffer->data = &loader->subject->data[index];
    if (buffer->data->shape.channels)
        return;
    if (yaml_get(node, "low") || yaml_get(node, "high"))
        yaml_complain(yaml, node,
                      "\"low\" and \"high\" are a picture's black and white. An array's numbers stay as they are");
    check_values(loader, node, buffer);
}

void load_data_fill(Loader *loader, const YamlNode *node, Buffer *buffer) {
    const YamlNode *name = yaml_get(node, "data");
    const Parameter *chooser = subject_parameter(loader->subject, yaml_text(&loader->yaml, name));
    if (!chooser || !chooser->choices) {
        load_file_fill(loader, node, name, buffer);
        return;
    }
    for (int64_t i = 0; i <= chooser->max; i++)
        load_file_fill(loader, node, &(YamlNode){.text = parameter_label(chooser, i).text, .line = name->line}, buffer);
    buffer->distribution = chooser->name;
}
