#include "subject/own_program.h"

#include "base/file.h"
#include "compile/outline.h"
#include "subject/own_files.h"
#include "subject/planner.h"

#include <errno.h>
#include <stdlib.h>

enum { LARGEST_INPUT = 4 << 20, MOST_SHARED_ASKED = 1 << 20 };

static const double USUAL_TOLERANCE = 1e-4;

static bool is_named(const OwnTarget *target, const char *name) {
    for (int i = 0; i < target->named_count; i++) {
        const char *word = target->named[i] + strspn(target->named[i], " ");
        if (text_starts(word, name) && strchr("= ", word[strlen(name)]))
            return true;
    }
    return false;
}

// With no file it is from -D.
static void add_macro(OwnProgram *program, const IntegerMacro *macro, const SourceFile *file, bool only_named) {
    Subject *subject = &program->subject;
    const char *name = macro->name;
    int64_t value = macro->value;
    if (subject->parameter_count == MOST_PARAMETERS - 1 || subject_parameter(subject, name) ||
        text_word_index("block grid tolerance", name) >= 0 ||
        ((only_named || macro->is_guess) && !is_named(&program->target, name)))
        return;
    const char *about =
        file ? arena_format(&program->arena, "%s:%d", file_name(file->name), macro->line) : M_("from -D");
    program->definitions[subject->parameter_count].file = file;
    program->definitions[subject->parameter_count].line = macro->line;
    program->definitions[subject->parameter_count].is_guess = macro->is_guess;
    subject->parameters[subject->parameter_count++] = (Parameter){.name = name,
                                                                  .about = about,
                                                                  .min = value < 0 ? -INT64_MAX : 0,
                                                                  .max = value > INT32_MAX ? INT64_MAX : INT32_MAX,
                                                                  .defaults = {value, value}};
}

// Few files have any, so the others are put together only then.
static void add_branch_macros(OwnProgram *program, const SourceFile *file, const char *defines, bool only_named) {
    Arena arena = {0};
    IntegerMacro *macros = NULL;
    Text others = {0};
    int count = source_branch_macros(&arena, file->text, "", "", &macros);
    for (int i = 0; count && i < program->file_count; i++)
        text_format(&others, "%s\n",
                    &program->files[i] == file ? "" : text_past_byte_order_mark(program->files[i].text));
    count = count ? source_branch_macros(&arena, file->text, defines, text_string(&others), &macros) : 0;
    for (int i = 0; i < count; i++) {
        macros[i].name = arena_string(&program->arena, macros[i].name);
        add_macro(program, &macros[i], file, only_named);
    }
    text_free(&others);
    arena_free(&arena);
}

// -D goes first, since a source may give only a default for it.
static void add_macros(OwnProgram *program, bool only_named) {
    Arena *arena = &program->arena;
    const ProgramSources *sources = &program->target.sources;
    IntegerMacro *macros = NULL;
    const char *defines = "";
    for (int i = sources->define_count - 1; i >= 0; i--) {
        int length = (int)strcspn(sources->defines[i], "=");
        const char *line = arena_format(arena, "#define %.*s %s\n", length, sources->defines[i],
                                        sources->defines[i] + length + (sources->defines[i][length] == '='));
        defines = arena_format(arena, "%s%s", defines, line);
        if (source_integer_macros(arena, line, &macros))
            add_macro(program, macros, NULL, only_named);
    }
    for (const SourceFile *file = program->files; file < program->files + program->file_count; file++)
        for (int i = 0, count = source_integer_macros(arena, file->text, &macros); i < count; i++)
            add_macro(program, &macros[i], file, only_named);
    for (const SourceFile *file = program->files; file < program->files + program->file_count; file++)
        add_branch_macros(program, file, defines, only_named);
}

static Parameter tolerance_parameter(Arena *arena, double chosen) {
    static const char *const usual[] = {"0", "1e-7", "1e-6", "1e-5", "1e-4", "1e-3", "1e-2", NULL};
    Parameter parameter = {
        .name = "tolerance", .about = M_("relative, for floats"), .choices = "", .max = -1, .step = 1};
    bool is_placed = false;
    for (size_t i = 0; usual[i] || !is_placed; parameter.max++) {
        double value = usual[i] ? strtod(usual[i], NULL) : INFINITY;
        bool takes_chosen = !is_placed && chosen <= value;
        const char *word = takes_chosen && chosen < value ? arena_format(arena, "%g", chosen) : usual[i++];
        parameter.choices = arena_format(arena, "%s%s%s", parameter.choices, parameter.max < 0 ? "" : " ", word);
        if (takes_chosen)
            parameter.defaults[ON_GPU] = parameter.defaults[ON_SIM] = parameter.max + 1;
        is_placed |= takes_chosen;
    }
    return parameter;
}

static void fill_subject(OwnProgram *program) {
    Arena *arena = &program->arena;
    const SourceFile *first = program->files;
    Subject *subject = &program->subject;
    *subject = (Subject){.kind = SUBJECT_PROGRAM,
                         .own = program,
                         .id = first->name,
                         .title = first->name,
                         .path = first->path,
                         .key = "",
                         .address = first->name,
                         .block = {{{1, 1, 1}}, {{1, 1, 1}}},
                         .parameters = ARENA_NEW(arena, Parameter, MOST_PARAMETERS),
                         .variants = ARENA_NEW(arena, Variant, 1),
                         .variant_count = 1};
    subject->variants[0] = (Variant){
        .name = "program", .about = M_("The whole program, as it is."), .does_other_work = true, .source = *first};
    subject->parameters[subject->parameter_count++] =
        (Parameter){.name = "shared", .about = M_("bytes of dynamic shared memory"), .max = MOST_SHARED_ASKED};
    if (!is_script(first->path))
        add_macros(program, false);
    if (subject->parameter_count == MOST_PARAMETERS - 1) {
        subject->parameter_count = 1;
        add_macros(program, true);
        add_macros(program, false);
    }
    subject->parameters[subject->parameter_count++] =
        tolerance_parameter(arena, program->target.tolerance < 0 ? USUAL_TOLERANCE : program->target.tolerance);
}

static bool add_input(OwnProgram *program, Error *error) {
    char *bytes = NULL;
    size_t size = 0;
    if (!program->target.input)
        return true;
    if (!file_read(&program->arena, program->target.input, LARGEST_INPUT, &bytes, &size, error))
        return false;
    return json_object_set_new(program->request, "input", json_of_bytes(bytes, size)) == 0;
}

bool own_program_load(const OwnTarget *target, OwnProgram *program, Error *error) {
    *program = (OwnProgram){.target = *target};
    json_t *files = NULL, *words = json_array();
    bool ok = own_files_read(program, &files, error);
    for (int i = 0; i < target->argument_count; i++)
        json_array_append_new(words, plan_text(target->arguments[i]));
    program->request =
        json_pack("{ss so so s{sb}}", "op", "exec", "program", files, "args", words, "check", "unchecked", true);
    if (!ok || !add_input(program, error))
        return false;
    json_object_set_new(program->request, "source",
                        json_pack("{so sb}", "name", plan_text(program->files->name), "private", true));
    program->stamp = hash_json(HASH_START, program->request);
    fill_subject(program);
    return true;
}

void own_program_free(OwnProgram *program) {
    json_decref(program->request);
    arena_free(&program->arena);
    *program = (OwnProgram){0};
}

bool own_program_defines_at(const OwnProgram *program, int parameter, const SourceFile *file, int line) {
    const SourceFile *own = program->definitions[parameter].file;
    return own && program->definitions[parameter].line == line && text_is(own->name, file->name);
}

const SourceFile *own_program_file(const OwnProgram *program, const char *name) {
    for (int i = 0; name && i < program->file_count; i++)
        if (text_is(program->files[i].name, name))
            return &program->files[i];
    return NULL;
}
