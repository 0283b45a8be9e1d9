// What only a program lesson has: a command line for each variant, and a check of the output.
#include "lesson/loader.h"
#include "worker/job.h"

void load_program_arguments(Loader *loader, const YamlNode *node, Variant *variant) {
    if (!text_ends(variant->source.name ? variant->source.name : "", ".cu"))
        yaml_complain(&loader->yaml, node, "the source of a program must be a .cu file");
    const YamlNode *list = yaml_list(&loader->yaml, yaml_get(node, "args"), MOST_ARGUMENTS);
    for (int i = 0; i < list->count; i++)
        *ARENA_PUSH(loader->arena, variant->arguments, variant->argument_count) = load_argument(loader, list->items[i]);
}

void load_program_check(Loader *loader, const YamlNode *node) {
    YamlReader *yaml = &loader->yaml;
    Lesson *lesson = loader->lesson;
    node = yaml_map(yaml, node, "reference inputs absolute relative");
    const YamlNode *name = yaml_require(yaml, node, "reference");
    const YamlNode *inputs = yaml_list(yaml, yaml_require(yaml, node, "inputs"), MOST_REFERENCE_INPUTS);
    Text names = {0};
    program_reference_names(&names);
    yaml_choice(yaml, name, "reference", names.data);
    text_free(&names);
    const ProgramReference *reference = lesson->program_reference = program_reference_named(name->text);
    if (reference && inputs->count != reference->input_count)
        yaml_complain(yaml, name, "the reference \"%s\" takes %d input%s, not %d", name->text, reference->input_count,
                      plural((uint64_t)reference->input_count), inputs->count);
    scope_set_shape(&loader->scope, true, (Shape){{1, 1, 1}});
    for (int i = 0; i < inputs->count; i++)
        lesson->program_inputs[i] = load_formula(loader, inputs->items[i]);
    lesson->check_line = node->line;
    lesson->tolerance = load_tolerances(loader, node);
}
