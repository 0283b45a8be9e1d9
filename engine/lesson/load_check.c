// What a result is checked against: a reference's answer, or the lines that a program must print.
#include "lesson/loader.h"

#define REFERENCE_BLOCK "256"

static const YamlNode *load_reference_name(Loader *loader, const YamlNode *check, void (*list_names)(Text *)) {
    const YamlNode *name = yaml_require(&loader->yaml, check, "reference");
    Text names = {0};
    list_names(&names);
    yaml_choice(&loader->yaml, name, M_("unknown reference"), names.data);
    text_free(&names);
    return name;
}

// The list under `key`, which must be as long as the reference wants it. Empty if it is not.
static const YamlNode *load_operands(Loader *loader, const YamlNode *check, const char *key, int wanted) {
    YamlReader *yaml = &loader->yaml;
    const YamlNode *name = yaml_require(yaml, check, "reference");
    const YamlNode *list =
        yaml_list(yaml, wanted ? yaml_require(yaml, check, key) : yaml_get(check, key), MOST_REFERENCE_NUMBERS);
    if (list->count != wanted)
        yaml_complain(yaml, name,
                      text_is(key, "inputs") ? MP_("the reference \"%s\" takes %d input, not %d",
                                                   "the reference \"%s\" takes %d inputs, not %d", wanted)
                                             : MP_("the reference \"%s\" takes %d number, not %d",
                                                   "the reference \"%s\" takes %d numbers, not %d", wanted),
                      name->text, wanted, list->count);
    return yaml->failed ? yaml_list(yaml, NULL, 0) : list;
}

// It takes neither the lesson's grid nor its compiler, which are made for the variants.
static OwnReference *load_own_reference(Loader *loader, const YamlNode *check) {
    YamlReader *yaml = &loader->yaml;
    bool is_program = loader->subject->kind == SUBJECT_PROGRAM;
    const YamlNode *node =
        yaml_map(yaml, yaml_get(check, "reference"),
                 is_program ? "source defines args" : "source compiler block grid defines steps output");
    OwnReference *own = ARENA_NEW(loader->arena, OwnReference, 1);
    own->line = node->line;
    own->variant.name = "reference";
    for (const char *const *key = (const char *[]){"inputs", "numbers", NULL}; *key; key++)
        if (yaml_get(check, *key))
            yaml_complain(yaml, yaml_get(check, *key),
                          "\"%s\" is for a reference that comes with cudalab: a lesson's "
                          "own gets what it needs in its \"args\"",
                          *key);
    load_source(loader, yaml_require(yaml, node, "source"), &own->variant.source);
    if (is_program) {
        load_defines(loader, node, &own->variant);
        load_program_arguments(loader, node, &own->variant);
    } else {
        load_variant_launch(loader, node, node, &own->variant);
    }
    if (!own->variant.block.count)
        own->variant.block = (ShapeFormula){.axis = {{REFERENCE_BLOCK, node->line}}, .count = 1};
    loader->subject->own_reference = own;
    return own;
}

static bool has_own_reference(const YamlNode *check) {
    return yaml_get(check, "reference") && yaml_get(check, "reference")->kind == YAML_MAP;
}

static void load_own_kernel_check(Loader *loader, const YamlNode *node) {
    Subject *subject = loader->subject;
    const YamlNode *output = yaml_get(yaml_get(node, "reference"), "output");
    OwnReference *own = load_own_reference(loader, node);
    subject->reference = NULL;
    subject->output = load_buffer_name(loader, yaml_require(&loader->yaml, node, "output"));
    own->output = output ? load_buffer_name(loader, output) : subject->output;
}

static void load_kernel_check(Loader *loader, const YamlNode *node) {
    YamlReader *yaml = &loader->yaml;
    Subject *subject = loader->subject;
    const Reference *reference = subject->reference =
        reference_named(load_reference_name(loader, node, reference_names)->text);
    if (!reference)
        return;
    const YamlNode *inputs = load_operands(loader, node, "inputs", reference->input_count);
    for (int i = 0; i < inputs->count; i++) {
        const Buffer *buffer = subject_buffer(subject, subject->inputs[i] = load_buffer_name(loader, inputs->items[i]));
        if (buffer && !buffer->distribution)
            yaml_complain(yaml, inputs->items[i], "\"%s\" is no input: it has no \"fill\"", buffer->name);
    }
    const YamlNode *numbers = load_operands(loader, node, "numbers", reference->number_count);
    for (int i = 0; i < numbers->count; i++)
        subject->numbers[i] = load_formula(loader, numbers->items[i]);
    subject->output = reference->without_output ? NULL : load_buffer_name(loader, yaml_require(yaml, node, "output"));
    if (reference->without_output && yaml_get(node, "output"))
        yaml_complain(yaml, node, "the reference \"%s\" judges what is printed, and takes no output", reference->name);
    if (text_is(reference->name, "copy") && inputs->count && subject->output &&
        text_is(subject->output, subject->inputs[0]))
        yaml_complain(yaml, node, "a buffer is always a copy of itself: this check would pass any kernel");
}

static void load_lines(Loader *loader, const YamlNode *node, bool counts) {
    Subject *subject = loader->subject;
    const YamlNode *map = yaml_map(&loader->yaml, node, NULL);
    if (subject->line_count + map->count > MOST_DECLARED_LINES)
        yaml_complain(&loader->yaml, map, "a check has at most %d lines and counts", MOST_DECLARED_LINES);
    for (int i = 0; i < map->count && !loader->yaml.failed; i++)
        *ARENA_PUSH(loader->arena, subject->lines, subject->line_count) =
            (PrintedLine){yaml_exact(&loader->yaml, map->keys[i]), load_formula(loader, map->items[i]), counts};
}

static void load_program_check(Loader *loader, const YamlNode *node) {
    Subject *subject = loader->subject;
    subject->lines = NULL;
    subject->line_count = 0;
    subject->program_reference = NULL;
    load_lines(loader, yaml_get(node, "lines"), false);
    load_lines(loader, yaml_get(node, "counts"), true);
    subject->lines_in_order = yaml_flag(&loader->yaml, yaml_get(node, "in_order"));
    if (has_own_reference(node)) {
        load_own_reference(loader, node);
        return;
    }
    if (subject->line_count && !yaml_get(node, "reference") && !yaml_get(node, "inputs"))
        return;
    const ProgramReference *reference = subject->program_reference =
        program_reference_named(load_reference_name(loader, node, program_reference_names)->text);
    const YamlNode *inputs = load_operands(loader, node, "inputs", reference ? reference->input_count : 0);
    for (int i = 0; i < inputs->count; i++)
        subject->program_inputs[i] = load_formula(loader, inputs->items[i]);
}

void load_check(Loader *loader, const YamlNode *node) {
    Subject *subject = loader->subject;
    subject->unchecked = !node;
    if (!node)
        return;
    bool is_program = subject->kind == SUBJECT_PROGRAM;
    int names_before_grid = loader->scope.count;
    node = yaml_map(&loader->yaml, node,
                    is_program ? "reference inputs lines counts in_order absolute relative"
                               : "reference inputs numbers output absolute relative");
    scope_set_shape(&loader->scope, true, (Shape){{1, 1, 1}});
    subject->own_reference = NULL;
    (is_program                ? load_program_check
     : has_own_reference(node) ? load_own_kernel_check
                               : load_kernel_check)(loader, node);
    loader->scope.count = names_before_grid;
    subject->check_line = node->line;
    subject->tolerance = load_tolerances(loader, node);
}
