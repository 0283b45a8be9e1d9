// A lesson file's top level: texts, parameters, buffers and the check.
#include "device/limits.h"
#include "exec/timing.h"
#include "lesson/loader.h"
#include "subject/settings.h"

enum { MOST_DEFINITIONS = 64, MOST_BUFFERS = 64, MOST_CHOICES = 32, MOST_TOPICS = 16 };

// One value for both back ends, or {gpu: …, sim: …}.
static const YamlNode *for_target(Loader *loader, const YamlNode *node, Target target) {
    if (node->kind != YAML_MAP)
        return node;
    return yaml_require(&loader->yaml, yaml_map(&loader->yaml, node, "gpu sim"), target == ON_GPU ? "gpu" : "sim");
}

static const YamlNode *section(Loader *loader, const YamlNode *node, int most) {
    node = yaml_map(&loader->yaml, node, NULL);
    if (node->count > most)
        yaml_complain(&loader->yaml, node, "there are %d names here, and the limit is %d", node->count, most);
    return loader->yaml.failed ? yaml_map(&loader->yaml, NULL, NULL) : node;
}

static void load_choices(Loader *loader, const YamlNode *node, Parameter *parameter) {
    const YamlNode *list = yaml_list(&loader->yaml, node, MOST_CHOICES);
    parameter->choices = "";
    parameter->max = list->count - 1;
    parameter->step = 1;
    for (int i = 0; i < list->count; i++) {
        const char *choice = yaml_exact(&loader->yaml, list->items[i]);
        if (!choice[0] || strpbrk(choice, " \t\n") || strlen(choice) > 32 ||
            text_word_index(parameter->choices, choice) >= 0)
            yaml_complain(&loader->yaml, list->items[i], "each choice is one word of its own, of at most 32 bytes");
        parameter->choices = arena_format(loader->arena, "%s%.32s ", parameter->choices, choice);
    }
}

static Parameter load_parameter(Loader *loader, const YamlNode *name, const YamlNode *node) {
    YamlReader *yaml = &loader->yaml;
    Parameter parameter = {.name = load_new_name(loader, name), .about = load_words(yaml, yaml_get(node, "about"))};
    if (yaml_get(node, "choices")) {
        load_choices(loader, yaml_get(yaml_map(yaml, node, "about choices default"), "choices"), &parameter);
    } else {
        node = yaml_map(yaml, node, "about min max default step choices");
        parameter.min = load_constant(loader, yaml_require(yaml, node, "min"));
        parameter.max = load_constant(loader, yaml_require(yaml, node, "max"));
        parameter.step = load_constant(loader, yaml_get(node, "step"));
        if (parameter.step < 0 || (parameter.step == 0 && parameter.min < 0))
            yaml_complain(yaml, node, "\"step\" must be above 0, and a parameter that can be negative needs one");
    }
    for (Target target = ON_GPU; target <= ON_SIM; target++) {
        const YamlNode *value = for_target(loader, yaml_require(yaml, node, "default"), target);
        Error error;
        if (!parameter_parse(&parameter, yaml_text(yaml, value), &parameter.defaults[target], &error))
            load_report(loader, value, &error);
    }
    return parameter;
}

static void load_block(Loader *loader, const YamlNode *node) {
    for (Target target = ON_GPU; target <= ON_SIM; target++) {
        const YamlNode *value = for_target(loader, node, target);
        ShapeFormula formula = load_shape(loader, value);
        Shape *block = &loader->subject->block[target];
        Error error;
        for (int i = 0; i < 3; i++)
            block->axis[i] = i < formula.count
                                 ? load_constant(loader, &(YamlNode){.text = formula.axis[i].text, .line = value->line})
                                 : 1;
        if (!limits_check_block(*block, &error))
            load_report(loader, value, &error);
    }
}

static void load_distribution(Loader *loader, const YamlNode *node, Buffer *buffer) {
    YamlReader *yaml = &loader->yaml;
    const YamlNode *kind =
        node->kind == YAML_MAP ? yaml_require(yaml, yaml_map(yaml, node, "kind low high data fit"), "kind") : node;
    buffer->distribution = yaml_text(yaml, kind);
    const Parameter *chooser = subject_parameter(loader->subject, buffer->distribution);
    if (!chooser || !chooser->choices)
        yaml_choice(yaml, kind, M_("unknown fill"), DISTRIBUTION_NAMES);
    for (int64_t i = 0; chooser && chooser->choices && i <= chooser->max; i++)
        yaml_choice(yaml, &(YamlNode){.text = parameter_label(chooser, i).text, .line = kind->line}, M_("unknown fill"),
                    DISTRIBUTION_NAMES);
    if (yaml_get(node, "fit"))
        yaml_complain(yaml, node, "\"fit\" goes only with \"data\"");
}

static void load_fill(Loader *loader, const YamlNode *node, Buffer *buffer) {
    YamlReader *yaml = &loader->yaml;
    (yaml_get(node, "data") ? load_data_fill : load_distribution)(loader, node, buffer);
    buffer->low = yaml_get(node, "low") ? load_formula(loader, yaml_get(node, "low")) : (Formula){"0", node->line};
    buffer->high = yaml_get(node, "high") ? load_formula(loader, yaml_get(node, "high")) : (Formula){"1", node->line};
    if (!element_is_real(buffer->type) && !yaml_get(node, "high") && !text_is(buffer->distribution, "index"))
        yaml_complain(yaml, node, "a fill of integers needs a range, as in {kind: uniform, low: 0, high: 100}");
    if (buffer->data && !element_is_real(buffer->type) && !yaml_get(node, "high"))
        buffer->high.text = buffer->type == ELEMENT_i8 ? "127" : "255";
}

enum { MOST_HEADINGS = 32 };

static Buffer load_buffer(Loader *loader, const YamlNode *name, const YamlNode *node) {
    YamlReader *yaml = &loader->yaml;
    Buffer buffer = {.name = load_new_name(loader, name), .line = name->line};
    node = yaml_map(yaml, node, "type count rows columns pitch headings fill");
    buffer.type = (ElementType)yaml_choice(yaml, yaml_require(yaml, node, "type"), M_("unknown type"), ELEMENT_NAMES);
    if (yaml_get(node, "rows") || yaml_get(node, "columns") || yaml_get(node, "pitch") || yaml_get(node, "headings")) {
        buffer.rows = load_formula(loader, yaml_require(yaml, node, "rows"));
        buffer.columns = load_formula(loader, yaml_require(yaml, node, "columns"));
        buffer.pitch = load_formula(loader, yaml_get(node, "pitch"));
        const YamlNode *headings = yaml_list(yaml, yaml_get(node, "headings"), MOST_HEADINGS);
        for (int i = 0; i < headings->count; i++)
            *ARENA_PUSH(loader->arena, buffer.headings, buffer.heading_count) = yaml_text(yaml, headings->items[i]);
        if (yaml_get(node, "count"))
            yaml_complain(yaml, node, "a buffer has a \"count\", or \"rows\" and \"columns\", but not both");
    } else {
        buffer.columns = load_formula(loader, yaml_require(yaml, node, "count"));
    }
    if (yaml_get(node, "fill"))
        load_fill(loader, yaml_get(node, "fill"), &buffer);
    return buffer;
}

void load_assignments(Loader *loader, const YamlNode *node, Experiment *experiment) {
    YamlReader *yaml = &loader->yaml;
    const YamlNode *values = yaml_map(yaml, node, NULL);
    experiment->line = values->line;
    for (int i = 0; i < values->count && !yaml->failed; i++) {
        const char *assignment =
            arena_format(loader->arena, "%s=%s", values->keys[i]->text, yaml_text(yaml, values->items[i]));
        Error error;
        if (!settings_assign(&(Settings){.subject = loader->subject}, assignment, &error))
            load_report(loader, values->items[i], &error);
        *ARENA_PUSH(loader->arena, experiment->assignments, experiment->assignment_count) = assignment;
    }
}

static int choice_if_any(YamlReader *yaml, const YamlNode *node, const char *key, const char *choices) {
    return yaml_get(node, key) ? yaml_choice(yaml, yaml_get(node, key), key, choices) : -1;
}

static void load_experiments(Loader *loader, const YamlNode *root) {
    YamlReader *yaml = &loader->yaml;
    Lesson *lesson = loader->lesson;
    const YamlNode *list = yaml_list(yaml, yaml_get(root, "try"), MOST_EXPERIMENTS);
    for (int i = 0; i < list->count; i++) {
        const YamlNode *node = yaml_map(yaml, list->items[i], "text set variant picture expect");
        Experiment *experiment = ARENA_PUSH(loader->arena, lesson->experiments, lesson->experiment_count);
        experiment->text = load_words(yaml, yaml_require(yaml, node, "text"));
        load_assignments(loader, yaml_require(yaml, node, "set"), experiment);
        experiment->variant = choice_if_any(yaml, node, "variant", variant_names(loader));
        experiment->picture = choice_if_any(yaml, node, "picture", PICTURE_NAMES);
        experiment->claims = load_claims(loader, yaml_get(node, "expect"), false);
    }
    lesson->claims = load_claims(loader, yaml_get(root, "expect"), false);
    const YamlNode *supposed = yaml_get(yaml_get(root, "predict"), "try");
    int64_t number = supposed ? load_constant(loader, supposed) : 0;
    if (supposed && (number < 1 || number > lesson->experiment_count))
        yaml_complain(yaml, supposed,
                      "this is the number of an experiment under \"try\", from 1, and the lesson has %d",
                      lesson->experiment_count);
    else
        lesson->supposed = (int)number;
}

static Names load_topics(Loader *loader, const YamlNode *node) {
    const YamlNode *list = yaml_list(&loader->yaml, node, MOST_TOPICS);
    Names topics = {.line = list->line};
    for (int i = 0; i < list->count; i++) {
        const char *topic = yaml_exact(&loader->yaml, list->items[i]);
        if (!topic[0] || strpbrk(topic, ",\n"))
            yaml_complain(&loader->yaml, list->items[i],
                          "a topic is a few words, and several are a list, as in [shared memory, barriers]");
        *ARENA_PUSH(loader->arena, topics.items, topics.count) = topic;
    }
    return topics;
}

static void load_texts(Loader *loader, const YamlNode *root) {
    YamlReader *yaml = &loader->yaml;
    Lesson *lesson = loader->lesson;
    char *title = arena_string(loader->arena, load_words(yaml, yaml_require(yaml, root, "title")));
    for (char *at = title; (at = strchr(at, '\n'));)
        *at = at[1] ? ' ' : '\0';
    lesson->subject.title = title;
    lesson->summary = load_words(yaml, yaml_get(root, "summary"));
    lesson->topics = load_topics(loader, yaml_get(root, "topics"));
    lesson->needs = load_topics(loader, yaml_get(root, "requires"));
    lesson->theory = load_words(yaml, yaml_get(root, "theory"));
    lesson->subject.picture =
        (Picture)yaml_choice(yaml, yaml_get(root, "picture"), M_("unknown picture"), PICTURE_NAMES);
    lesson->subject.drawing =
        (Drawing)yaml_choice(yaml, yaml_get(root, "draw"), M_("unknown way to draw"), DRAWING_NAMES);
    lesson->subject.launch_view =
        (LaunchView)yaml_choice(yaml, yaml_get(root, "launch_view"), M_("unknown view"), LAUNCH_VIEW_NAMES);
    lesson->subject.opens_at_gpu_size = yaml_flag(yaml, yaml_get(root, "opens_at_gpu_size"));
    if (yaml_get(root, "predict")) {
        const YamlNode *predict = yaml_map(yaml, yaml_get(root, "predict"), "question answer try");
        lesson->question = load_words(yaml, yaml_require(yaml, predict, "question"));
        lesson->answer = load_words(yaml, yaml_require(yaml, predict, "answer"));
    }
}

// A file from a later version is told apart from a broken one.
static void check_format(Loader *loader, const YamlNode *root) {
    YamlReader *yaml = &loader->yaml;
    const YamlNode *format = yaml_get(root, "format");
    if (format && load_constant(loader, format) != LESSON_FORMAT)
        yaml_complain(yaml, format, "this lesson has format %s, and this version of cudalab reads format %d",
                      format->text, LESSON_FORMAT);
    loader->subject->kind =
        (SubjectKind)yaml_choice(yaml, yaml_get(root, "kind"), M_("unknown kind"), SUBJECT_KIND_NAMES);
    yaml_map(
        yaml, root,
        arena_format(loader->arena,
                     "format kind title summary theory predict try source parameters block let grid variants check "
                     "topics requires data defines expect exercise variant numba picture draw%s",
                     loader->subject->kind == SUBJECT_KERNEL
                         ? " compiler needs buffers bytes flops launch_view opens_at_gpu_size"
                         : " time host_clock"));
    yaml_require(yaml, root, "format");
}

void load_buffers(Loader *loader, const YamlNode *node) {
    Subject *subject = loader->subject;
    int names_before_grid = loader->scope.count;
    scope_set_shape(&loader->scope, true, (Shape){{1, 1, 1}});
    const YamlNode *map = section(loader, yaml_get(node, "buffers"), MOST_BUFFERS);
    for (int i = 0; i < map->count; i++) {
        Buffer buffer = load_buffer(loader, map->keys[i], map->items[i]);
        *ARENA_PUSH(loader->arena, subject->buffers, subject->buffer_count) = buffer;
    }
    subject->bytes = load_formula(loader, yaml_get(node, "bytes"));
    subject->flops = load_formula(loader, yaml_get(node, "flops"));
    loader->scope.count = names_before_grid;
}

static void load_timing(Loader *loader, const YamlNode *root) {
    YamlReader *yaml = &loader->yaml;
    Subject *subject = loader->subject;
    const YamlNode *time = yaml_get(root, "time");
    subject->time = time ? yaml_text(yaml, time) : NULL;
    subject->modelled_clock =
        yaml_choice(yaml, yaml_get(root, "host_clock"), M_("unknown clock"), "real modelled") == 1;
    if (yaml_choice(yaml, time, M_("unknown time"), PROGRAM_TIME_NAMES) == TIME_PRINTED && !subject->modelled_clock)
        yaml_complain(yaml, time, "a printed time needs \"host_clock: modelled\", or it could be the simulator's own");
}

static void load_numba(Loader *loader, const YamlNode *node) {
    if (node && !text_ends(yaml_text(&loader->yaml, node), ".py"))
        yaml_complain(&loader->yaml, node, "a Numba version is a .py file");
    else if (node)
        load_source(loader, node, &loader->lesson->numba);
}

static void load_root(Loader *loader, const YamlNode *root) {
    Subject *subject = loader->subject;
    check_format(loader, root);
    const YamlNode *map = section(loader, yaml_get(root, "parameters"), MOST_PARAMETERS);
    for (int i = 0; i < map->count; i++) {
        Parameter parameter = load_parameter(loader, map->keys[i], map->items[i]);
        *ARENA_PUSH(loader->arena, subject->parameters, subject->parameter_count) = parameter;
        scope_set(&loader->scope, parameter.name, 0);
    }
    load_data(loader, section(loader, yaml_get(root, "data"), MOST_DATA_FILES));
    load_texts(loader, root);
    load_timing(loader, root);
    load_block(loader, yaml_require(&loader->yaml, root, "block"));
    scope_set_shape(&loader->scope, false, (Shape){{1, 1, 1}});
    map = section(loader, yaml_get(root, "let"), MOST_DEFINITIONS);
    for (int i = 0; i < map->count; i++) {
        Definition definition = {load_new_name(loader, map->keys[i]), load_formula(loader, map->items[i])};
        *ARENA_PUSH(loader->arena, subject->definitions, subject->definition_count) = definition;
        scope_set(&loader->scope, definition.name, 0);
    }
    if (subject->kind == SUBJECT_KERNEL)
        load_buffers(loader, root);
    else
        scope_set(&loader->scope, SEED_NAME, 0);
    load_variants(loader, root);
    subject->variant = choice_if_any(&loader->yaml, root, "variant", variant_names(loader));
    load_check(loader, yaml_get(root, "check"));
    load_experiments(loader, root);
    load_numba(loader, yaml_get(root, "numba"));
    if (yaml_get(root, "exercise") && !loader->yaml.failed)
        load_exercises(loader, root);
}

bool lesson_load(const char *path, const char *id, const char *const *kernel_folders, Lesson *lesson, Error *error) {
    *lesson = (Lesson){0};
    Arena *arena = &lesson->arena;
    lesson->subject.id = arena_string(arena, id);
    lesson->subject.path = arena_string(arena, path);
    Loader loader = {.yaml = {.arena = arena, .path = path, .error = error},
                     .lesson = lesson,
                     .subject = &lesson->subject,
                     .arena = arena,
                     .kernel_folders = kernel_folders};
    load_root(&loader, yaml_load(&loader.yaml));
    if (loader.yaml.failed)
        lesson_free(lesson);
    return !loader.yaml.failed;
}

void lesson_free(Lesson *lesson) {
    arena_free(&lesson->arena);
    *lesson = (Lesson){0};
}
