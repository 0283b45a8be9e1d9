// Joins separately compiled texts into one module.
#include "base/demangle.h"
#include "base/text.h"
#include "ptx/ptx.h"

const char *ptx_linked_name(const PtxModule *module, int unit, const char *name) {
    for (int i = 0; i < module->alias_count; i++)
        if (module->aliases[i].unit == unit && text_is(module->aliases[i].own, name))
            return module->aliases[i].linked;
    return name;
}

// No name in PTX has an @, so the new one is free.
static void rename_if_shared(PtxModule *module, const PtxModule *units, int count, int unit, const char *name) {
    for (int other = 0; other < count; other++) {
        if (other != unit && (ptx_function(&units[other], name) || ptx_variable(&units[other], name))) {
            *ARENA_PUSH(&module->arena, module->aliases, module->alias_count) =
                (PtxAlias){unit, name, arena_format(&module->arena, "%s@%d", name, unit)};
            return;
        }
    }
}

static void rename_locals(PtxModule *module, const PtxModule *units, int count, int unit) {
    for (int i = 0; i < units[unit].function_count; i++)
        if (units[unit].functions[i]->linkage == PTX_PRIVATE)
            rename_if_shared(module, units, count, unit, units[unit].functions[i]->name);
    for (int i = 0; i < units[unit].variable_count; i++)
        if (units[unit].variables[i]->linkage == PTX_PRIVATE)
            rename_if_shared(module, units, count, unit, units[unit].variables[i]->name);
}

static bool check_unique(PtxModule *module, const char *name, PtxLinkage a, PtxLinkage b, Error *error) {
    return a != PTX_VISIBLE || b != PTX_VISIBLE ||
           FAIL(error, ERROR_INPUT, "%s is defined in more than one file", demangle_unqualified(&module->arena, name));
}

static bool add_function(PtxModule *module, int unit, PtxFunction *function, Error *error) {
    function->unit = unit;
    function->name = ptx_linked_name(module, unit, function->name);
    function->linkage = function->body ? function->linkage : PTX_EXTERN;
    const PtxFunction *known = ptx_function(module, function->name);
    function->index = known ? known->index : module->function_count;
    if (!known)
        *ARENA_PUSH(&module->arena, module->functions, module->function_count) = function;
    else if (function->linkage > known->linkage)
        module->functions[known->index] = function;
    return !known || check_unique(module, function->name, function->linkage, known->linkage, error);
}

static bool add_variable(PtxModule *module, int unit, PtxVariable *variable, Error *error) {
    variable->name = ptx_linked_name(module, unit, variable->name);
    for (int i = 0; i < variable->relocation_count; i++)
        variable->relocations[i].symbol = ptx_linked_name(module, unit, variable->relocations[i].symbol);
    const PtxVariable *known = ptx_variable(module, variable->name);
    variable->index = known ? known->index : module->variable_count;
    if (!known)
        *ARENA_PUSH(&module->arena, module->variables, module->variable_count) = variable;
    else if (variable->linkage > known->linkage)
        module->variables[known->index] = variable;
    return !known || check_unique(module, variable->name, variable->linkage, known->linkage, error);
}

static bool add_unit(PtxModule *module, int unit, const PtxModule *parsed, Error *error) {
    for (int i = 0; i < parsed->file_count; i++)
        *ARENA_PUSH(&module->arena, module->files, module->file_count) =
            (PtxFile){parsed->files[i].number, parsed->files[i].path, unit};
    bool ok = true;
    for (int i = 0; ok && i < parsed->function_count; i++)
        ok = add_function(module, unit, parsed->functions[i], error);
    for (int i = 0; ok && i < parsed->variable_count; i++)
        ok = add_variable(module, unit, parsed->variables[i], error);
    return ok;
}

// A function may stay undefined, for the device provides some. So may a shared array, which is then dynamic.
static bool check_defined(PtxModule *module, const PtxVariable *variable, Error *error) {
    return !variable->external || variable->space == PTX_SHARED ||
           FAIL(error, ERROR_INPUT, "the device variable %s is declared, but no file defines it",
                demangle_unqualified(&module->arena, variable->name));
}

bool ptx_link(const char *const *texts, int count, PtxModule *module, Error *error) {
    *module = (PtxModule){0};
    PtxModule *units = ARENA_NEW(&module->arena, PtxModule, count);
    bool ok = true;
    for (int unit = 0; ok && unit < count; unit++)
        ok = ptx_parse_into(&module->arena, texts[unit], &units[unit], error);
    for (int unit = 0; ok && unit < count; unit++)
        rename_locals(module, units, count, unit);
    for (int unit = 0; ok && unit < count; unit++)
        ok = add_unit(module, unit, &units[unit], error);
    for (int i = 0; ok && i < module->variable_count; i++)
        ok = check_defined(module, module->variables[i], error);
    if (!ok)
        ptx_free(module);
    return ok;
}
