// PTX text as data: a module's variables and functions, and each function's statements with their names resolved.
// It knows the grammar and no instruction's meaning, so it reads PTX for any architecture.
#pragma once
#include "base/arena.h"

#include <stdint.h>

// name, bytes, kind: b(its), u(nsigned), s(igned), f(loat) or p(redicate)
// clang-format off
#define PTX_TYPES(X) \
    X(pred, 1, 'p') X(b8, 1, 'b') X(b16, 2, 'b') X(b32, 4, 'b') X(b64, 8, 'b') X(b128, 16, 'b') \
    X(u8, 1, 'u') X(u16, 2, 'u') X(u32, 4, 'u') X(u64, 8, 'u') \
    X(s8, 1, 's') X(s16, 2, 's') X(s32, 4, 's') X(s64, 8, 's') \
    X(f16, 2, 'f') X(f16x2, 4, 'f') X(bf16, 2, 'f') X(bf16x2, 4, 'f') X(f32, 4, 'f') X(f64, 8, 'f') \
    X(u16x2, 4, 'u') X(s16x2, 4, 's') X(tf32, 4, 'f') X(e4m3, 1, 'f') X(e5m2, 1, 'f') X(e4m3x2, 2, 'f') X(e5m2x2, 2, 'f')
// clang-format on

#define X(name, bytes, kind) PTX_##name,
typedef enum { PTX_none, PTX_TYPES(X) } PtxType;
#undef X

PtxType ptx_type_named(const char *name);
const char *ptx_type_name(PtxType type);
unsigned ptx_type_size(PtxType type);
char ptx_type_kind(PtxType type);

typedef enum { PTX_GENERIC, PTX_GLOBAL, PTX_CONST, PTX_SHARED, PTX_LOCAL, PTX_PARAM, PTX_REGISTER } PtxSpace;
#define PTX_SPACE_NAMES "generic global const shared local param reg"

// Of two declarations of a name, the later in this order prevails. A private name is known only to its own text.
typedef enum { PTX_EXTERN, PTX_WEAK, PTX_VISIBLE, PTX_PRIVATE } PtxLinkage;

// A place in a variable's initial value that holds the address of a symbol.
typedef struct {
    uint64_t offset;
    const char *symbol;
    int64_t addend;
    int byte; // which byte of the address stands here, or -1 for all eight
} PtxRelocation;

typedef struct {
    const char *name;
    PtxSpace space;
    PtxType type;
    uint64_t size, align;
    PtxLinkage linkage;
    bool external, managed;
    bool in_module;
    int index;     // among the module's variables, or among its function's
    int registers; // %r<9> declares 9; 0 for a single name
    int first_register;
    uint8_t *initial; // `initial_size` bytes, and zeros after them
    uint64_t initial_size;
    PtxRelocation *relocations;
    int relocation_count;
} PtxVariable;

typedef enum {
    PTX_INTEGER,
    PTX_SINGLE, // `value` holds the bits of a float
    PTX_DOUBLE,
    PTX_REG,      // `number` is unique in the function
    PTX_VARIABLE, // its address, plus `value`
    PTX_LABEL,    // `number` is the statement it stands before
    PTX_NAME,     // a function, a special register, a prototype or the sink _
    PTX_LIST,     // {a, b}, (a, b) or p|q
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    bool negated;   // !p
    bool bracketed; // [x + value], or [x, {items}]
    const char *name;
    const PtxVariable *variable;
    int number;
    int64_t value;
    struct PtxOperand *items;
    int item_count;
} PtxOperand;

typedef struct {
    const char *opcode; // with its modifiers: "ld.global.f32"
    PtxOperand *guard;  // NULL if there is none
    PtxOperand *operands;
    int operand_count;
    int ptx_line;
    const char *file; // the CUDA source; code inlined from the toolkit's headers counts as its caller's line
    int line;
    bool in_library; // it comes from Thrust or CUB
    bool in_toolkit; // even its line is not the user's: it is in a header's function that was not inlined, or unknown
    bool keeps_loop; // the pragma "nounroll" stands before it
} PtxStatement;

// A place in the user's source that a function has code from.
typedef struct {
    int file, line, column;
    const char *inlined; // the label of the name of the function that was inlined there; NULL for the function's own
} PtxOrigin;

typedef struct {
    const char *name;
    bool is_kernel;
    PtxLinkage linkage;
    int unit; // which of the linked texts it comes from
    int index;
    PtxVariable **variables; // the results, then the parameters, then what the body declares
    int variable_count, result_count, parameter_count;
    int64_t max_threads; // from __launch_bounds__; 0 if there is no bound
    int64_t cluster[3];  // from __cluster_dims__; 0 if it names none
    bool is_debug;       // it is from nvcc -G
    const char *body;    // NULL for a function that is only declared
    int body_line;
    bool parsed; // the rest is filled by ptx_parse_body
    PtxStatement *statements;
    PtxOrigin *origins;
    int statement_count, origin_count, register_count;
} PtxFunction;

typedef struct {
    int number;
    const char *path;
    int unit;
} PtxFile;

// A private name that another text has too, and what it is called after linking.
typedef struct {
    int unit;
    const char *own, *linked;
} PtxAlias;

typedef struct {
    Arena arena;
    PtxVariable **variables;
    PtxFunction **functions;
    PtxFile *files;
    PtxAlias *aliases;
    int variable_count, function_count, file_count, alias_count;
    bool is_debug;
} PtxModule;

// Reads the declarations. Bodies wait for ptx_parse_body: a library's module holds far more than is ever launched.
bool ptx_parse(const char *text, PtxModule *module, Error *error);
bool ptx_parse_into(Arena *arena, const char *text, PtxModule *module, Error *error); // not into the module's own
bool ptx_parse_body(PtxModule *module, PtxFunction *function, Error *error);
void ptx_free(PtxModule *module);

// Reads texts from `nvcc -rdc=true` as one module.
bool ptx_link(const char *const *texts, int count, PtxModule *module, Error *error);
const char *ptx_linked_name(const PtxModule *module, int unit, const char *name);

PtxFunction *ptx_function(const PtxModule *module, const char *name);
const PtxVariable *ptx_variable(const PtxModule *module, const char *name);

enum { REGISTER_NAME_SIZE = 16 };
void ptx_register_name(const PtxFunction *function, int number, char name[REGISTER_NAME_SIZE]); // "%r12"

// Is the opcode one of the space-separated names, with or without further modifiers?
bool statement_is(const PtxStatement *statement, const char *names);
bool operand_names(const PtxOperand *operand, int number); // that register, perhaps in a list

static inline const PtxVariable *ptx_parameter(const PtxFunction *function, int index) {
    return function->variables[function->result_count + index];
}
