#include "listing/listing.h"

#include "base/demangle.h"
#include "base/file.h"
#include "base/json.h"

#include <ctype.h>

static void choose(Listing *listing, PtxFunction *function) {
    for (int i = 0; i < listing->function_count; i++)
        if (listing->functions[i] == function)
            return;
    if (function && function->body)
        *ARENA_PUSH(&listing->compiled.arena, listing->functions, listing->function_count) = function;
}

// A table of virtual functions is a variable that holds their addresses.
static void choose_named(Listing *listing, const PtxOperand *operand) {
    if (operand->kind == PTX_NAME)
        choose(listing, ptx_function(&listing->module, operand->name));
    for (int i = 0; operand->kind == PTX_VARIABLE && i < operand->variable->relocation_count; i++)
        choose(listing, ptx_function(&listing->module, operand->variable->relocations[i].symbol));
    for (int i = 0; i < operand->item_count; i++)
        choose_named(listing, &operand->items[i]);
}

// Thrust and CUB put the architecture into their names, and a program may be listed for another than it ran on.
static bool same_kernel(const char *a, const char *b) {
    static const char mark[] = "_SM_";
    for (; *a && *a == *b; a++, b++) {
        if (!text_starts(a, mark) || !text_starts(b, mark))
            continue;
        a += strlen(mark) - 1, b += strlen(mark) - 1;
        while (isdigit((unsigned char)a[1]))
            a++;
        while (isdigit((unsigned char)b[1]))
            b++;
    }
    return *a == *b;
}

static void choose_in_program(Listing *listing, const char *launched) {
    for (int i = 0; i < listing->module.function_count; i++) {
        PtxFunction *function = listing->module.functions[i];
        if (function->is_kernel &&
            (!launched || same_kernel(demangle(&listing->module.arena, function->name), launched)))
            choose(listing, function);
    }
}

static bool choose_functions(Listing *listing, Error *error) {
    const Source *source = &listing->source;
    for (int i = 0; i < source->kernel_count; i++) {
        if (source->is_program)
            choose_in_program(listing, source->kernels[i]);
        else
            choose(listing, ptx_function(&listing->module, listing->compiled.symbols[i]));
    }
    if (source->is_program && !listing->function_count)
        choose_in_program(listing, NULL);
    for (int i = 0; i < listing->function_count; i++) {
        PtxFunction *function = listing->functions[i];
        if (!ptx_parse_body(&listing->module, function, error))
            return false;
        for (int s = 0; s < function->statement_count; s++)
            for (int o = 0; o < function->statements[s].operand_count; o++)
                choose_named(listing, &function->statements[s].operands[o]);
    }
    return true;
}

// The compiler's words are not passed on: they quote the source, and the row's result has them.
static bool compile(Listing *listing, Control *control, Error *error) {
    Source *source = &listing->source;
    Text log = {0};
    bool ok = compile_cached(source, control, &listing->compiled, &log, error);
    if (!ok && source->is_program && nvcc_wants_relocatable(text_string(&log))) {
        source->relocatable = true;
        ok = compile_cached(source, control, &listing->compiled, &log, error);
    }
    text_free(&log);
    if (ok || error->kind != ERROR_RUN)
        return ok;
    return source->architecture
               ? FAIL(error, ERROR_RUN, "%s does not compile for sm_%d.", source->name, source->architecture)
               : FAIL(error, ERROR_RUN, "%s does not compile.", source->name);
}

bool listing_open(const Source *source, Control *control, Listing *listing, Error *error) {
    *listing = (Listing){.source = *source};
    return compile(listing, control, error) && ptx_parse(listing->compiled.image.ptx, &listing->module, error) &&
           choose_functions(listing, error);
}

bool listing_open_ptx(const Source *source, const char *ptx, Listing *listing, Error *error) {
    *listing = (Listing){.source = *source, .compiled.image.ptx = ptx};
    return ptx_parse(ptx, &listing->module, error) && choose_functions(listing, error);
}

void listing_free(Listing *listing) {
    ptx_free(&listing->module);
    arena_free(&listing->compiled.arena);
}

json_t *listing_function(const Listing *listing, const PtxFunction *function) {
    const Source *source = &listing->source;
    Arena arena = {0};
    const char *name = NULL;
    for (int i = 0; !source->is_program && !name && i < source->kernel_count; i++)
        if (text_is(listing->compiled.symbols[i], function->name))
            name = source->kernels[i];
    json_t *listed = json_pack("{so sb s[]}", "name", json_of_text(name ? name : demangle(&arena, function->name)),
                               "kernel", function->is_kernel, "rows");
    arena_free(&arena);
    return listed;
}

// Compilers put a folder before the source's name.
static bool is_source(const Listing *listing, const char *file) {
    const char *name = listing->source.name;
    return file && text_ends(file, name) && (text_is(file, name) || file[strlen(file) - strlen(name) - 1] == '/');
}

// The mangled name of a parameter or a shared array would fill the line, so an ellipsis stands for its function's part.
static void add_word(Text *plain, const char *start, size_t length) {
    Arena arena = {0};
    const char *word = arena_copy(&arena, start, length), *parameter = strstr(word, "_param_"),
               *name = parameter ? parameter : demangle_unqualified(&arena, word);
    bool shortens = text_starts(word, parameter ? "_Z" : "_ZZ") && !text_is(name, word);
    text_format(plain, "%s%s", shortens ? "…" : "", shortens ? name : word);
    arena_free(&arena);
}

void listing_add_row(const Listing *listing, json_t *function, const char *file, int line, const char *text) {
    Text plain = {0};
    for (const char *at = text + strspn(text, " \t"); *at && *at != '\n' && !text_starts(at, "//");) {
        size_t blanks = strspn(at, " \t"), word = 0;
        while (isalnum((unsigned char)at[word]) || at[word] == '_')
            word++;
        if (word)
            add_word(&plain, at, word);
        else
            text_append(&plain, blanks ? " " : at, 1);
        at += blanks + word ? blanks + word : 1;
    }
    while (plain.length && strchr(" ;", plain.data[plain.length - 1]))
        plain.length--;
    json_array_append_new(json_object_get(function, "rows"), json_pack("[io]", is_source(listing, file) ? line : 0,
                                                                       json_clean(text_string(&plain), plain.length)));
    text_free(&plain);
}
