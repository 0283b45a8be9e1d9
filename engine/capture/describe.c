#include "capture/describe.h"

#include "base/demangle.h"
#include "ptx/ptx.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

void captured_buffer_type(CapturedBuffer *buffer, const char *name) {
    // As the demangler, debug information, and CUDA's vector types without their count spell them.
    static const char *const names[] = {
        [ELEMENT_f32] = "|float|",
        [ELEMENT_f64] = "|double|",
        [ELEMENT_i32] = "|int|",
        [ELEMENT_u32] = "|unsigned int|uint|",
        [ELEMENT_i64] = "|long|long long|long int|long long int|longlong|",
        [ELEMENT_u64] = "|unsigned long|unsigned long long|long unsigned int|long long unsigned int|ulong|ulonglong|",
        [ELEMENT_u8] = "|char|signed char|unsigned char|uchar|bool|",
        [ELEMENT_i8] = "",
        [ELEMENT_f16] = "|__half|",
        [ELEMENT_bf16] = "|__nv_bfloat1|__nv_bfloat16|"}; // the first has lost its last digit as if that were a count
    size_t length = strlen(name);
    Label wanted;
    snprintf(wanted.text, sizeof wanted.text, "|%.*s|",
             (int)length - (length && isdigit((unsigned char)name[length - 1])), name);
    for (ElementType type = 0; type < COUNT_OF(names) && !buffer->is_typed; type++) {
        // Bytes often stand for memory of any kind, pointers included.
        bool fits = buffer->contents.size % element_size(type) == 0 && !(type == ELEMENT_u8 && buffer->holds_pointers);
        if (!strstr(names[type], wanted.text) || !fits)
            continue;
        buffer->type = type;
        buffer->is_typed = true;
        buffer->holds_pointers &= type == ELEMENT_u64 || type == ELEMENT_i64;
    }
}

void captured_buffer_fields(CapturedBuffer *buffer, const char *fields) {
    size_t count = strlen(fields);
    if (buffer->is_typed || !count || buffer->contents.size % (count * sizeof(uint32_t)))
        return;
    if (strspn(fields, "f") == count || strspn(fields, "d") == count)
        captured_buffer_type(buffer, fields[0] == 'f' ? "float" : "double");
    if (count <= MOST_FIELD_WORDS)
        memcpy(buffer->fields, fields, count + 1);
}

// "float" for "float const* restrict"; NULL for what is no pointer.
static const char *pointee_of(char *parameter, bool *is_const) {
    char *star = strrchr(parameter, '*');
    if (!star || strpbrk(star, ">)"))
        return NULL;
    *star = '\0';
    *is_const = text_ends(parameter, " const");
    for (char *space; (space = strrchr(parameter, ' ')) && text_word_index("const volatile", space + 1) >= 0;)
        *space = '\0';
    return parameter;
}

// Numba passes an "Array<float, 2, C, mutable, aligned>" as two handles, its size, that of an element, the pointer, and
// a length and a stride for each dimension.
static int spread_arrays(Arena *arena, char ***parameters, int count) {
    enum { POINTER_PLACE = 4, MOST_DIMENSIONS = 64 };
    char **spread = NULL;
    int total = 0;
    for (int i = 0; i < count; i++) {
        char *type = (*parameters)[i], *comma = strchr(type, ',');
        long dimensions =
            comma && text_starts(type, "Array<") && strstr(type, "aligned>") ? strtol(comma + 1, NULL, 10) : -1;
        if (dimensions < 0 || dimensions > MOST_DIMENSIONS) {
            *ARENA_PUSH(arena, spread, total) = type;
            continue;
        }
        *comma = '\0';
        for (long k = 0; k <= POINTER_PLACE + 2 * dimensions; k++)
            *ARENA_PUSH(arena, spread, total) =
                arena_format(arena, k == POINTER_PLACE ? "%s*" : "%s", type + strlen("Array<"));
    }
    *parameters = spread;
    return total;
}

static void type_by_signature(Arena *arena, Capture *capture) {
    char **parameters = NULL;
    int count = demangle_parameters(arena, capture->symbol, &parameters);
    count = count == capture->argument_count ? count : spread_arrays(arena, &parameters, count);
    bool *may_be_written = ARENA_NEW(arena, bool, capture->buffer_count + 1);
    for (int i = 0; count == capture->argument_count && i < count; i++) {
        uint32_t start = capture_argument_start(capture, i);
        uint64_t address = 0;
        bool is_const = false;
        const char *pointee = pointee_of(parameters[i], &is_const);
        if (pointee && capture->argument_ends[i] - start == sizeof address)
            memcpy(&address, capture->arguments + start, sizeof address);
        int index = address ? capture_buffer_at(capture, address) : -1;
        if (index < 0)
            continue;
        captured_buffer_type(&capture->buffers[index], pointee);
        may_be_written[index] |= !is_const;
        capture->buffers[index].is_const = !may_be_written[index];
    }
}

// One that starts with addresses in it, as a table of functions does, has others when it is loaded again.
static void describe_variables(Arena *arena, const PtxModule *module, Capture *capture) {
    int kept = 0;
    for (CapturedBuffer *buffer = capture->buffers; buffer < capture->buffers + capture->buffer_count; buffer++) {
        const PtxVariable *variable = buffer->symbol[0] ? ptx_variable(module, buffer->symbol) : NULL;
        if (buffer->symbol[0] && (!variable || (variable->relocation_count && !buffer->holds_pointers)))
            continue;
        if (variable) {
            snprintf(buffer->name, sizeof buffer->name, "%s", demangle_unqualified(arena, buffer->symbol));
            buffer->is_const = variable->space == PTX_CONST;
            captured_buffer_type(buffer, variable->type == PTX_f32   ? "float"
                                         : variable->type == PTX_f64 ? "double"
                                         : variable->type == PTX_u32 ? "int"
                                                                     : "");
        }
        capture->buffers[kept++] = *buffer;
    }
    capture->buffer_count = kept;
}

static bool meets_other_threads(const char *opcode) {
    bool is_ordered = strstr(opcode, ".volatile") || strstr(opcode, ".acquire") || strstr(opcode, ".relaxed");
    return text_starts(opcode, "atom.") || text_starts(opcode, "red.") || (is_ordered && !strstr(opcode, ".shared"));
}

static void describe_code(PtxModule *module, Capture *capture) {
    PtxFunction *kernel = ptx_function(module, capture->symbol);
    if (!kernel || !kernel->body || !ptx_parse_body(module, kernel, &(Error){0}))
        return;
    for (const PtxStatement *statement = kernel->statements; statement < kernel->statements + kernel->statement_count;
         statement++) {
        static const char *const unknown[] = {"tex.", "tld4.", "suld.", "sust.", "cp.async.bulk.tensor"};
        for (size_t i = 0; i < COUNT_OF(unknown); i++)
            capture->obstacle = text_starts(statement->opcode, unknown[i]) ? OBSTACLE_TEXTURES : capture->obstacle;
        capture->depends_on_others |= meets_other_threads(statement->opcode);
        if (capture->line || !statement->file || !statement->line)
            continue;
        snprintf(capture->file, sizeof capture->file, "%s", statement->file);
        capture->line = statement->line;
    }
}

bool capture_load_ptx(Arena *arena, const char *folder, const Capture *capture, const char ***texts, int *count,
                      Error *error) {
    char *bytes = NULL;
    *texts = NULL;
    *count = 0;
    if (!blob_load(arena, folder, &capture->ptx, &bytes, error))
        return false;
    for (const char *at = bytes; at < bytes + capture->ptx.size; at += strlen(at) + 1)
        *ARENA_PUSH(arena, *texts, *count) = at;
    return true;
}

void capture_describe(const char *folder, Capture *capture) {
    Arena arena = {0};
    PtxModule module;
    const char **texts = NULL;
    int count = 0;
    if (capture_load_ptx(&arena, folder, capture, &texts, &count, &(Error){0}) && count &&
        ptx_link(texts, count, &module, &(Error){0})) {
        describe_variables(&arena, &module, capture);
        describe_code(&module, capture);
        capture->uses_hidden_state = ptx_function(&module, "malloc");
        ptx_free(&module);
    }
    for (int i = 0; i < count; i++)
        capture->uses_hidden_state |= strstr(texts[i], ".callprototype") || strstr(texts[i], ".calltargets");
    type_by_signature(&arena, capture);
    arena_free(&arena);
}

Hash capture_kernel_key(const char *name) {
    return hash_bytes(HASH_START, name, strcspn(name, "<"));
}
