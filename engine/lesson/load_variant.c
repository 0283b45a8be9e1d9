// A lesson's variants and their steps.
#include "base/file.h"
#include "base/typed.h"
#include "compile/compile.h"
#include "device/limits.h"
#include "lesson/headers.h"
#include "lesson/loader.h"
#include "lesson/pack.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_STEPS = 32, MOST_STEP_ARGUMENTS = 64, LARGEST_SOURCE = 1 << 20 };

// A variant's key, or else the lesson's.
static const YamlNode *inherited(const YamlNode *variant, const YamlNode *root, const char *key) {
    return yaml_get(variant, key) ? yaml_get(variant, key) : yaml_get(root, key);
}

static bool is_confined(Loader *loader, const char *path) {
    for (const char *const *folder = loader->kernel_folders; *folder; folder++)
        if (path_is_inside(path, *folder))
            return true;
    char beside[PATH_MAX];
    return realpath(file_parent(loader->arena, loader->yaml.path), beside) && path_is_inside(path, beside);
}

static const SourceFile *read_already(const Subject *subject, const char *name) {
    for (int i = 0; i < subject->variant_count; i++)
        if (subject->variants[i].source.text && text_is(subject->variants[i].source.name, name))
            return &subject->variants[i].source;
    return NULL;
}

const char *load_pack_path(Loader *loader, const YamlNode *node) {
    const char *name = yaml_text(&loader->yaml, node), *padded = arena_format(loader->arena, "/%s/", name);
    if (name[0] == '/' || strstr(padded, "/../")) {
        yaml_complain(
            &loader->yaml, node,
            "a file is named from the lesson's folder or the kernels folder, with no \"..\" and no / in front");
        return NULL;
    }
    const char *path = arena_format(loader->arena, "%s/%s", file_parent(loader->arena, loader->yaml.path), name);
    for (const char *const *folder = loader->kernel_folders; *folder && !file_exists(path); folder++)
        path = arena_format(loader->arena, "%s/%s", *folder, name);
    if (!file_exists(path))
        yaml_complain(&loader->yaml, node, "the file \"%s\" is neither beside the lesson nor in the kernels folder",
                      name);
    else if (!is_confined(loader, path))
        yaml_complain(&loader->yaml, node, "the file \"%s\" is a link that leads out of the pack's folder", name);
    else
        return *ARENA_PUSH(loader->arena, loader->lesson->files, loader->lesson->file_count) = path;
    return NULL;
}

void load_source(Loader *loader, const YamlNode *node, SourceFile *source) {
    const SourceFile *known = read_already(loader->subject, yaml_text(&loader->yaml, node));
    if (known) {
        *source = *known;
        return;
    }
    const char *path = load_pack_path(loader, node);
    char *text = NULL;
    Error error;
    if (path && !typed_read(loader->arena, path, LARGEST_SOURCE, &text, &error))
        yaml_complain(&loader->yaml, node, "%s", error_line(&error).text);
    source->name = yaml_text(&loader->yaml, node);
    source->text = text;
    source->path = path;
}

// Only a file that the user has linked to may bring other files in, since no pack can write that one.
static void join_headers(Loader *loader, const YamlNode *node, SourceFile *source) {
    bool is_users = false;
    for (const char *const *linked = loader->kernel_folders; source->text && *linked; linked++)
        is_users |= !file_is_folder(*linked) && path_is_inside(source->path, *linked);
    JoinedSource joined;
    Error error;
    if (!is_users || source->joined)
        return;
    if (!headers_join(loader->arena, source->path, source->name, source->text, &joined, &error))
        yaml_complain(&loader->yaml, node, "%s", error_line(&error).text);
    source->joined = joined.path_count ? joined.text : NULL;
    for (int i = 0; i < joined.path_count; i++)
        *ARENA_PUSH(loader->arena, loader->lesson->files, loader->lesson->file_count) = joined.paths[i];
}

static GridRule load_grid(Loader *loader, const YamlNode *node) {
    node = yaml_map(&loader->yaml, node, "cover per_block auto unit");
    const char *unit = load_words(&loader->yaml, yaml_get(node, "unit"));
    GridRule rule = {load_shape(loader, yaml_get(node, "cover")), load_shape(loader, yaml_get(node, "per_block")),
                     load_shape(loader, yaml_get(node, "auto")), unit[0] ? unit : NULL};
    if (!rule.cover.count && !rule.automatic.count)
        yaml_complain(&loader->yaml, node, "a grid needs \"cover\" or \"auto\"");
    return rule;
}

static Condition load_condition(Loader *loader, const YamlNode *node, const char *keys) {
    if (!node)
        return (Condition){0};
    node = yaml_map(&loader->yaml, node, keys);
    Condition condition = {load_formula(loader, yaml_get(node, "when")),
                           load_words(&loader->yaml, yaml_require(&loader->yaml, node, "because")),
                           load_formula(loader, yaml_get(node, "or_right_when"))};
    condition.when = condition.when.text ? condition.when : (Formula){"1", node->line};
    return condition;
}

// The variable of a planned repeat stays known to the steps that follow.
static Repeat load_repeat(Loader *loader, const YamlNode *node) {
    YamlReader *yaml = &loader->yaml;
    Repeat repeat = {0};
    if (yaml_get(node, "while_set") || yaml_get(node, "at_most")) {
        node = yaml_map(yaml, node, "while_set at_most with swap");
        repeat.variable = yaml_get(node, "with") ? load_new_name(loader, yaml_get(node, "with")) : NULL;
        repeat.flag = load_buffer_name(loader, yaml_require(yaml, node, "while_set"));
        repeat.most = load_formula(loader, yaml_require(yaml, node, "at_most"));
    } else {
        node = yaml_map(yaml, node, "with from while then swap while_set");
        repeat.variable = load_new_name(loader, yaml_require(yaml, node, "with"));
        repeat.from = load_formula(loader, yaml_require(yaml, node, "from"));
        scope_set(&loader->scope, repeat.variable, 0);
        repeat.condition = load_formula(loader, yaml_require(yaml, node, "while"));
        repeat.next = load_formula(loader, yaml_require(yaml, node, "then"));
    }
    const YamlNode *swap = yaml_list(yaml, yaml_get(node, "swap"), 2);
    if (swap->count == 1)
        yaml_complain(yaml, swap, "\"swap\" takes two buffers");
    for (int i = 0; i < swap->count; i++)
        repeat.swap[i] = load_buffer_name(loader, swap->items[i]);
    return repeat;
}

static Formula load_argument(Loader *loader, const YamlNode *node, const char *round) {
    if ((round && text_is(node->text, round)) || subject_buffer(loader->subject, node->text) ||
        (loader->subject->kind == SUBJECT_PROGRAM && subject_data(loader->subject, node->text)) ||
        is_real_literal(node->text, &(double){0}))
        return (Formula){node->text, node->line};
    // With the buffers among the names, a misspelt one is offered its right name.
    Scope names = loader->scope;
    for (int i = 0; i < loader->subject->buffer_count; i++)
        scope_set(&names, loader->subject->buffers[i].name, 0);
    Error error;
    if (!expression_check(yaml_text(&loader->yaml, node), &names, &error))
        load_report(loader, node, &error);
    return load_formula(loader, node);
}

static StepArgument load_step_argument(Loader *loader, const YamlNode *node, const char *round) {
    YamlReader *yaml = &loader->yaml;
    if (node->kind != YAML_MAP)
        return (StepArgument){.value = load_argument(loader, node, round)};
    node = yaml_map(yaml, node, "tensor_map box swizzle");
    return (StepArgument){{load_buffer_name(loader, yaml_require(yaml, node, "tensor_map")), node->line},
                          load_shape(loader, yaml_require(yaml, node, "box")),
                          load_formula(loader, yaml_get(node, "swizzle"))};
}

static void load_launch(Loader *loader, const YamlNode *node, Step *step) {
    YamlReader *yaml = &loader->yaml;
    node = yaml_map(yaml, node, "kernel args grid block shared large_shared cooperative setup repeat zero host copy");
    if (yaml_get(node, "repeat"))
        step->repeat = load_repeat(loader, yaml_get(node, "repeat"));
    const YamlNode *kernel = yaml_require(yaml, node, "kernel"),
                   *arguments = yaml_list(yaml, yaml_get(node, "args"), MOST_STEP_ARGUMENTS);
    Error error;
    if (!kernel_name(yaml_exact(yaml, kernel), &loader->scope, NULL, &error))
        load_report(loader, kernel, &error);
    step->kernel = (Formula){kernel->text, kernel->line};
    step->grid = load_shape(loader, yaml_get(node, "grid"));
    step->block = load_shape(loader, yaml_get(node, "block"));
    step->shared = load_formula(loader, yaml_get(node, "shared"));
    step->is_cooperative = yaml_flag(yaml, yaml_get(node, "cooperative"));
    step->is_setup = yaml_flag(yaml, yaml_get(node, "setup"));
    step->has_large_shared = yaml_get(node, "large_shared") && yaml_flag(yaml, yaml_get(node, "large_shared"));
    for (int i = 0; i < arguments->count; i++)
        *ARENA_PUSH(loader->arena, step->arguments, step->argument_count) =
            load_step_argument(loader, arguments->items[i], step->repeat.variable);
}

static void load_step(Loader *loader, const YamlNode *node, Step *step) {
    YamlReader *yaml = &loader->yaml;
    if (yaml_get(node, "zero")) {
        step->zero = load_buffer_name(loader, yaml_get(yaml_map(yaml, node, "zero"), "zero"));
    } else if (yaml_get(node, "copy")) {
        step->copy = load_buffer_name(loader, yaml_get(yaml_map(yaml, node, "copy to"), "copy"));
        step->variable = (Formula){load_name(loader, yaml_require(yaml, node, "to")), node->line};
    } else if (yaml_get(node, "host")) {
        const YamlNode *host = yaml_get(yaml_map(yaml, node, "host from count to"), "host");
        step->takes_root = yaml_choice(yaml, host, M_("unknown host step"), "sum root-of-sum") == 1;
        step->sum_from = load_buffer_name(loader, yaml_require(yaml, node, "from"));
        step->sum_to = load_buffer_name(loader, yaml_require(yaml, node, "to"));
        step->sum_count = load_formula(loader, yaml_require(yaml, node, "count"));
    } else {
        load_launch(loader, node, step);
    }
}

static void load_steps(Loader *loader, const YamlNode *node, Variant *variant) {
    YamlReader *yaml = &loader->yaml;
    const YamlNode *steps = yaml_list(yaml, yaml_require(yaml, node, "steps"), MOST_STEPS);
    for (int i = 0; i < steps->count; i++)
        load_step(loader, steps->items[i], ARENA_PUSH(loader->arena, variant->steps, variant->step_count));
    if (!steps->count)
        yaml_complain(yaml, node, "a variant needs a step");
}

void load_defines(Loader *loader, const YamlNode *node, Variant *variant) {
    const YamlNode *map = yaml_map(&loader->yaml, yaml_get(node, "defines"), NULL);
    for (int i = 0; i < map->count; i++) {
        Definition define = {load_name(loader, map->keys[i]), load_formula(loader, map->items[i])};
        int at = 0;
        while (at < variant->define_count && !text_is(variant->defines[at].name, define.name))
            at++;
        if (at < variant->define_count)
            variant->defines[at] = define;
        else if (at < MOST_DEFINES)
            *ARENA_PUSH(loader->arena, variant->defines, variant->define_count) = define;
        else
            yaml_complain(&loader->yaml, map, "a variant has at most %d defines, with the lesson's", MOST_DEFINES);
    }
}

void load_program_arguments(Loader *loader, const YamlNode *node, Variant *variant) {
    if (!text_ends(variant->source.name ? variant->source.name : "", ".cu"))
        yaml_complain(&loader->yaml, node, "the source of a program must be a .cu file");
    const YamlNode *list = yaml_list(&loader->yaml, yaml_get(node, "args"), MOST_STEP_ARGUMENTS);
    for (int i = 0; i < list->count; i++)
        *ARENA_PUSH(loader->arena, variant->arguments, variant->argument_count) =
            load_argument(loader, list->items[i], NULL);
}

void load_variant_launch(Loader *loader, const YamlNode *root, const YamlNode *node, Variant *variant) {
    YamlReader *yaml = &loader->yaml;
    Scope outer = loader->scope;
    bool is_program = loader->subject->kind == SUBJECT_PROGRAM;

    variant->source.needs_nvcc =
        yaml_choice(yaml, inherited(node, root, "compiler"), M_("unknown compiler"), COMPILER_NAMES) == COMPILER_NVCC;

    const YamlNode *needs = inherited(node, root, "needs");
    yaml_choice(yaml, needs, M_("unknown architecture"), NEEDS_NAMES);
    variant->needs = needs ? needs->text : NULL;

    // The names come in the order in which the planner learns their values.
    loader->scope.count = loader->subject->parameter_count;
    scope_set_data(&loader->scope, loader->subject);
    variant->block = load_shape(loader, yaml_get(node, "block"));
    loader->scope = outer;
    variant->grid = load_grid(loader, yaml_require(yaml, yaml_get(node, "grid") ? node : root, "grid"));
    scope_set_shape(&loader->scope, true, (Shape){{1, 1, 1}});
    variant->wrong = load_condition(loader, yaml_get(node, "wrong"), "when because or_right_when");
    variant->unusable = load_condition(loader, yaml_get(node, "unusable"), "when because");
    variant->lock_step = load_formula(loader, yaml_get(node, "lock_step"));
    load_defines(loader, root, variant);
    load_defines(loader, node, variant);
    (is_program ? load_program_arguments : load_steps)(loader, node, variant);
    loader->scope = outer;
}

static void load_variant(Loader *loader, const YamlNode *root, const YamlNode *node, Variant *variant) {
    YamlReader *yaml = &loader->yaml;
    bool is_program = loader->subject->kind == SUBJECT_PROGRAM;
    node = yaml_map(yaml, node,
                    is_program ? "name about source block grid wrong unusable lock_step defines args on_host"
                               : "name about source compiler needs block grid wrong unusable lock_step defines steps");
    variant->name = yaml_exact(yaml, yaml_require(yaml, node, "name"));
    if (strpbrk(variant->name, " \t\n") || text_width(variant->name) > 24)
        yaml_complain(yaml, yaml_get(node, "name"), "a variant's name is one word of at most 24 characters");
    for (const Variant *earlier = loader->subject->variants; earlier < variant; earlier++)
        if (text_is(earlier->name, variant->name))
            yaml_complain(yaml, node, "there is a variant \"%s\" already", variant->name);
    variant->on_host = yaml_flag(yaml, yaml_get(node, "on_host"));
    variant->about = load_words(yaml, yaml_get(node, "about"));
    load_source(loader, yaml_require(yaml, yaml_get(node, "source") ? node : root, "source"), &variant->source);
    join_headers(loader, node, &variant->source);
    load_variant_launch(loader, root, node, variant);
}

void load_variants(Loader *loader, const YamlNode *root) {
    Subject *subject = loader->subject;
    const YamlNode *node = yaml_require(&loader->yaml, root, "variants"),
                   *list = yaml_list(&loader->yaml, node, MOST_VARIANTS);
    bool any_follows = false;
    for (int i = 0; i < list->count && !loader->yaml.failed; i++) {
        Variant *variant = ARENA_PUSH(loader->arena, subject->variants, subject->variant_count);
        load_variant(loader, root, list->items[i], variant);
        any_follows |= !variant->block.count;
    }
    if (!any_follows)
        yaml_complain(&loader->yaml, node,
                      "a lesson needs a variant that follows the user's launch: one with no \"block\" of its own");
}
