// What the load_*.c files share.
#pragma once
#include "base/yaml.h"
#include "lesson/lesson.h"
#include "subject/formula.h"

typedef struct {
    YamlReader yaml;
    Lesson *lesson;
    Subject *subject; // the lesson's, or its exercise's copy of that
    Arena *arena;
    const char *const *kernel_folders;
    Scope scope; // the names that an expression may use at this point
} Loader;

// load_value.c. An absent node gives an empty value.
const char *load_words(YamlReader *yaml, const YamlNode *node); // text for people, which may come in several languages
const char *load_name(Loader *loader, const YamlNode *node);    // one that C would take
const char *load_new_name(Loader *loader, const YamlNode *node);
const char *load_buffer_name(Loader *loader, const YamlNode *node);
Formula load_formula(Loader *loader, const YamlNode *node);
ShapeFormula load_shape(Loader *loader, const YamlNode *node);
int64_t load_constant(Loader *loader, const YamlNode *node);
Tolerance load_tolerances(Loader *loader, const YamlNode *check);
void load_report(Loader *loader, const YamlNode *where, const Error *error);

// load.c
void load_buffers(Loader *loader, const YamlNode *node);
void load_assignments(Loader *loader, const YamlNode *node, Experiment *experiment);

// load_check.c
void load_check(Loader *loader, const YamlNode *node); // NULL leaves the results unchecked

// load_claim.c. An exercise's requirements are about no variant, and give a reason.
const char *load_names(Loader *loader, const YamlNode *node); // with spaces between them; NULL if there are none
Claims load_claims(Loader *loader, const YamlNode *node, bool are_requirements);
const char *variant_names(Loader *loader); // as choices for yaml_choice

// load_exercise.c
void load_exercises(Loader *loader, const YamlNode *root);

// load_data.c
void load_data(Loader *loader, const YamlNode *map);
void load_data_fill(Loader *loader, const YamlNode *node, Buffer *buffer);

// load_variant.c
const char *load_pack_path(Loader *loader, const YamlNode *node); // of a file that the lesson may read, or NULL
void load_source(Loader *loader, const YamlNode *node, SourceFile *source);
void load_defines(Loader *loader, const YamlNode *node, Variant *variant); // adds to those that it has
void load_program_arguments(Loader *loader, const YamlNode *node, Variant *variant);
void load_variant_launch(Loader *loader, const YamlNode *root, const YamlNode *node, Variant *variant);
void load_variants(Loader *loader, const YamlNode *root);
