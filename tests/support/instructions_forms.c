// Spells out the forms: each opcode of the simulator's tables with every modifier that PTX allows on it, and the
// instructions that the decoder composes. In a pattern, {x,y} stands for x and for y, as in a shell.
#include "tests/support/instructions.h"

#define ROUNDED "{.rn,.rz,.rm,.rp}"
#define MAYBE_ROUNDED "{,.rn,.rz,.rm,.rp}"
#define FTZ "{,.ftz}"
#define SAT "{,.sat}"
#define ONE "OP %d, %a;"
#define TWO "OP %d, %a, %b;"
#define THREE "OP %d, %a, %b, %c;"

// OP in the form's code stands for its opcode.
static void add(Forms *forms, Form form) {
    Arena *arena = &forms->arena;
    const char *open = strchr(form.name, '{'), *op = strstr(form.code, "OP");
    if (!open) {
        form.code = arena_format(arena, "%.*s%.*s%s", (int)(op - form.code), form.code, (int)strcspn(form.name, ":"),
                                 form.name, op + 2);
        *ARENA_PUSH(arena, forms->items, forms->count) = form;
        return;
    }
    const char *pattern = form.name, *close = strchr(open, '}');
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        form.name = arena_format(arena, "%.*s%.*s%s", (int)(open - pattern), pattern, (int)strcspn(choice, ",}"),
                                 choice, close + 1);
        add(forms, form);
    }
}

static const char *arithmetic_modifiers(const char *name, const char *last_type) {
    static const struct {
        const char *names, *types, *modifiers;
    } rules[] = {
        {"add sub mul", "f32", MAYBE_ROUNDED FTZ SAT},
        {"add sub mul", "f64", MAYBE_ROUNDED},
        {"add sub mul", "f16", "{,.rn}" FTZ SAT},
        {"fma", "f32", ROUNDED FTZ SAT},
        {"fma", "f16", ".rn" FTZ SAT},
        {"fma div sqrt", "f64", ROUNDED},
        {"div", "f32", "{.approx,.full,.rn,.rz,.rm,.rp}" FTZ},
        {"rcp sqrt", "f32", "{.approx,.rn,.rz,.rm,.rp}" FTZ},
        {"rcp", "f64", "{.approx.ftz,.rn,.rz,.rm,.rp}"},
        {"rsqrt sin cos ex2 lg2", "f32 f64", ".approx" FTZ},
        {"ex2 tanh", "f16 f32", ".approx"},
        {"neg abs min max setp slct", "f16 f32", FTZ},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (text_word_index(rules[i].names, name) >= 0 && text_word_index(rules[i].types, last_type) >= 0)
            return rules[i].modifiers;
    return "";
}

static const char *conversion_modifiers(Arena *arena, PtxType to, PtxType from) {
    char to_kind = ptx_type_kind(to), from_kind = ptx_type_kind(from);
    unsigned to_size = ptx_type_size(to), from_size = ptx_type_size(from);
    if (to_kind != 'f' && from_kind != 'f') {
        bool always_fits = to_kind == from_kind ? to_size >= from_size : to_kind == 's' && to_size > from_size;
        return always_fits ? "" : SAT;
    }
    const char *rounding = to_kind != 'f'                            ? "{.rni,.rzi,.rmi,.rpi}"
                           : from_kind != 'f' || to_size < from_size ? ROUNDED
                           : to == from                              ? "{,.rni,.rzi,.rmi,.rpi}"
                                                                     : "";
    return arena_format(arena, "%s%s" SAT, rounding, to == PTX_f32 || from == PTX_f32 ? FTZ : "");
}

// The tables spell .b32 as .u32, and leave the modifiers out. Those go before the types.
static const char *pattern_of(Arena *arena, char *opcode, const Row *row) {
    static const char untyped[] = "and or xor not cnot shl popc clz brev bfi shf prmt lop3 fns bmsk";
    const char *name = arena_copy(arena, opcode, strcspn(opcode, "."));
    char *last = strrchr(opcode, '.');
    if (text_word_index(untyped, name) >= 0 && last[1] == 'u')
        last[1] = 'b';
    const char *modifiers = text_is(name, "cvt") ? conversion_modifiers(arena, row->types[0], row->types[1])
                                                 : arithmetic_modifiers(name, last + 1);
    const char *types = text_is(name, "cvt") || text_is(name, "slct") ? strchr(opcode, '.') : last;
    return arena_format(arena, "%.*s%s%s", (int)(types - opcode), opcode, modifiers, types);
}

// The operand picks an address in one of the state spaces.
static const char ASK_FOR_SPACE[] = ".shared .b32 in_shared; .local .b32 in_local; .reg .b64 %at, %other;\n"
                                    "st.shared.b32 [in_shared], %a; st.local.b32 [in_local], %a;\n"
                                    "and.b32 %t, %a, 3; mov.b64 %at, %out;\n"
                                    "setp.eq.u32 %p, %t, 1; @%p cvta.shared.u64 %at, in_shared;\n"
                                    "setp.eq.u32 %p, %t, 2; @%p cvta.local.u64 %at, in_local;\n"
                                    "setp.eq.u32 %p, %t, 3; @%p cvta.const.u64 %at, in_const;\n"
                                    "OP %d, %at;";

static void add_opcode(Forms *forms, char *opcode, const Row *row) {
    static const char *const codes[] = {"OP %d, %a;", "OP %d, %a, %b;", "OP %d, %a, %b, %c;", "OP %d, %a, %b, %c, %e;"};
    static const int truth_tables[] = {0x00, 0x01, 0x1a, 0x80, 0x96, 0xca, 0xe8, 0xfe};
    Form form = {.name = pattern_of(&forms->arena, opcode, row)};
    memcpy(form.types, row->types, sizeof form.types);
    form.code = codes[form_operand_count(&form) - 1];
    if (text_starts(opcode, "isspacep")) {
        add(forms, (Form){form.name, ASK_FOR_SPACE, {PTX_pred, PTX_u32}});
    } else if (text_starts(opcode, "lop3")) {
        for (size_t i = 0; i < COUNT_OF(truth_tables); i++)
            add(forms, (Form){arena_format(&forms->arena, "%s:%02x", form.name, truth_tables[i]),
                              arena_format(&forms->arena, "OP %%d, %%a, %%b, %%c, %d;", truth_tables[i]),
                              {PTX_u32, PTX_u32, PTX_u32, PTX_u32}});
    } else {
        add(forms, form);
    }
}

// Those are in forms_since_ampere.
static bool is_newer(const char *opcode) {
    static const char *const signs[] = {"bf16", "tf32", "e4m3", "e5m2", "NaN", "xorsign", "min.f16", "max.f16"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(opcode, signs[i]))
            return true;
    return false;
}

static void add_rows(Forms *forms, const Row *rows) {
    for (const Row *row = rows; row->opcodes; row++) {
        char *rest = arena_string(&forms->arena, row->opcodes);
        for (char *opcode; (opcode = strsep(&rest, " "));)
            if (opcode[0] != '_' && !is_newer(opcode))
                add_opcode(forms, opcode, row);
    }
}

void forms_of_integer_rows(Forms *forms) {
    add_rows(forms, integer_rows);
}

void forms_of_float_rows(Forms *forms) {
    add_rows(forms, float_rows);
}

void forms_of_compare_rows(Forms *forms) {
    add_rows(forms, compare_rows);
}

void forms_of_convert_rows(Forms *forms) {
    add_rows(forms, convert_rows);
}

#define BOOLEAN "{.and,.or,.xor}"
#define BOTH_PREDICATES "selp.u32 %d, 1, 0, %p; @%q add.u32 %d, %d, 2;"
#define BYTES ".reg .b8 %w, %x, %y, %z; "
#define HALVES ".reg .b16 %w, %x, %y, %z; "

static void add_comparisons(Forms *forms, PtxType type, const char *how) {
    Arena *arena = &forms->arena;
    const char *name = ptx_type_name(type), *flush = type == PTX_f32 || type == PTX_f16x2 ? FTZ : "";
    const char *results = type == PTX_f16x2 ? "{.u32,.s32,.f16x2}" : "{.u32,.s32,.f32}";
    const Form all[] = {
        {arena_format(arena, "set%s%s.%s", how, results, name), "OP %d, %a, %b;", {PTX_u32, type, type}},
        {arena_format(arena, "set%s" BOOLEAN "%s.u32.%s", how, flush, name),
         "OP %d, %a, %b, %c;",
         {PTX_u32, type, type, PTX_pred}},
        {arena_format(arena, "setp%s%s.%s:both", how, flush, name),
         "OP %p|%q, %a, %b;" BOTH_PREDICATES,
         {PTX_u32, type, type}},
        {arena_format(arena, "setp%s" BOOLEAN ".%s", how, name),
         "OP %p|%q, %a, %b, !%c;" BOTH_PREDICATES,
         {PTX_u32, type, type, PTX_pred}},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        add(forms, all[i]);
}

// The last operand sets the carry flag. A form either yields the instruction's result or the flag after it.
static void add_carrying(Forms *forms, PtxType type) {
    static const struct {
        const char *pattern, *before, *operands, *after;
    } chains[] = {
        {"{add.cc,addc,addc.cc}", "add.cc.u32 %t, %t, -1;", "%a, %b", "addc"},
        {"{sub.cc,subc,subc.cc}", "sub.cc.u32 %t, 0, %t;", "%a, %b", "subc"},
        {"{mad.lo.cc,mad.hi.cc,madc.lo,madc.hi,madc.lo.cc,madc.hi.cc}", "add.cc.u32 %t, %t, -1;", "%a, %b, %c", "addc"},
    };
    Arena *arena = &forms->arena;
    const char *name = ptx_type_name(type);
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        bool multiplies = strstr(chains[i].pattern, "mad");
        Form form = {arena_format(arena, "%s.%s", chains[i].pattern, name),
                     arena_format(arena, "selp.u32 %%t, 1, 0, %s; %s OP %%d, %s;", multiplies ? "%e" : "%c",
                                  chains[i].before, chains[i].operands),
                     {type, type, type, multiplies ? type : PTX_pred, multiplies ? PTX_pred : PTX_none}};
        add(forms, form);
        form.name = arena_format(arena, "%s:carry", form.name);
        form.code = arena_format(arena, "%s %s.%s %%d, 0, 0;", form.code, chains[i].after, name);
        add(forms, form);
    }
}

void forms_composed(Forms *forms) {
    static const Form others[] = {
        {"mad" ROUNDED FTZ SAT ".f32", "OP %d, %a, %b, %c;", {PTX_f32, PTX_f32, PTX_f32, PTX_f32}},
        {"mad" ROUNDED ".f64", "OP %d, %a, %b, %c;", {PTX_f64, PTX_f64, PTX_f64, PTX_f64}},
        {"{add,sub,mul}{,.rn}" FTZ SAT ".f16x2", TWO, {PTX_f16x2, PTX_f16x2, PTX_f16x2}},
        {"fma.rn" FTZ SAT ".f16x2", THREE, {PTX_f16x2, PTX_f16x2, PTX_f16x2, PTX_f16x2}},
        {"{neg,neg.ftz,abs,abs.ftz,ex2.approx,tanh.approx}.f16x2", ONE, {PTX_f16x2, PTX_f16x2}},
        {"set{.lt,.neu}" FTZ ".f16.f16", "OP %d, %a, %b;", {PTX_u16, PTX_f16, PTX_f16}},
        {"set{.lt,.neu}" FTZ ".f16.f32", "OP %d, %a, %b;", {PTX_u16, PTX_f32, PTX_f32}},
        {"set{.lt,.neu}{.u16,.s16}.f16", "OP %d, %a, %b;", {PTX_u16, PTX_f16, PTX_f16}},
        {"set{.lt,.neu}{.u32,.s32}.f16", "OP %d, %a, %b;", {PTX_u32, PTX_f16, PTX_f16}},
        {"sub.cc.u32:addc", "OP %t, %a, %b; addc.u32 %d, 0, 0;", {PTX_u32, PTX_u32, PTX_u32}},
        {"add.cc.u32:subc", "OP %t, %a, %b; subc.u32 %d, 0, 0;", {PTX_u32, PTX_u32, PTX_u32}},
        {"mov.b32:pack", "OP %d, {%a, %b};", {PTX_u32, PTX_u16, PTX_u16}},
        {"mov.b64:pack", "OP %d, {%a, %b};", {PTX_u64, PTX_u32, PTX_u32}},
        {"mov.b64:pack4", "OP %d, {%a, %b, %c, %e};", {PTX_u64, PTX_u16, PTX_u16, PTX_u16, PTX_u16}},
        {"mov.b32:low", "OP {%d, _}, %a;", {PTX_u16, PTX_u32}},
        {"mov.b32:high", "OP {_, %d}, %a;", {PTX_u16, PTX_u32}},
        {"mov.b64:low", "OP {%d, _}, %a;", {PTX_u32, PTX_u64}},
        {"mov.b64:high", "OP {_, %d}, %a;", {PTX_u32, PTX_u64}},
        {"mov.b16:bytes", BYTES "OP {%w, %x}, %a; mov.b16 %d, {%x, %w};", {PTX_u16, PTX_u16}},
        {"mov.b32:bytes", BYTES "OP {%w, %x, %y, %z}, %a; mov.b32 %d, {%x, %z, %w, %y};", {PTX_u32, PTX_u32}},
        {"mov.b64:halves", HALVES "OP {%w, %x, %y, %z}, %a; mov.b64 %d, {%x, %z, %w, %y};", {PTX_u64, PTX_u64}},
        {"cvt{,.sat}{.s8,.u8,.s16,.u16}.s32:wider", "OP %d, %a;", {PTX_u64, PTX_s32}},
        {"cvt.s32{.s8,.u8,.s16,.u16}:narrower", "OP %d, %a;", {PTX_s32, PTX_u64}},
    };
    static const PtxType integers[] = {PTX_u32, PTX_s32, PTX_u64, PTX_s64}, reals[] = {PTX_f16x2, PTX_f32, PTX_f64};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        add(forms, others[i]);
    for (size_t i = 0; i < COUNT_OF(integers); i++) {
        add_carrying(forms, integers[i]);
        add_comparisons(forms, integers[i], ".lt");
    }
    for (size_t i = 0; i < COUNT_OF(reals); i++)
        add_comparisons(forms, reals[i], "{.lt,.geu}");
}

// Memory holds %a before. The answer is what it holds after, but corrupted if atom yields anything other than %a.
static void add_atomic(Forms *forms, const char *space, const char *operations, PtxType type) {
    static const char own_slot[] = ".shared .align 8 .b64 slots[128]; mov.u64 %at, slots; mov.u32 %t, %tid.x;"
                                   "mad.wide.u32 %at, %t, 8, %at;";
    Arena *arena = &forms->arena;
    bool swaps = text_is(operations, ".cas");
    unsigned bits = 8 * ptx_type_size(type);
    const char *name = ptx_type_name(type);
    const char *before = arena_format(arena, ".reg .b64 %%at; .reg .b%u %%old; %s st%s.b%u [%%at], %%a;", bits,
                                      text_is(space, ".shared") ? own_slot : "mov.b64 %at, %out;", space, bits);
    const char *after = arena_format(arena, "ld%s.b%u %%d, [%%at];", space, bits);
    add(forms, (Form){arena_format(arena, "atom%s%s.%s", space, operations, name),
                      arena_format(arena, "%s OP %%old, [%%at], %s; %s xor.b%u %%d, %%d, %%old; xor.b%u %%d, %%d, %%a;",
                                   before, swaps ? "%b, %c" : "%b", after, bits, bits),
                      {type, type, type, swaps ? type : PTX_none}});
    if (!swaps && !text_is(operations, ".exch"))
        add(forms, (Form){arena_format(arena, "red%s%s.%s", space, operations, name),
                          arena_format(arena, "%s OP [%%at], %%b; %s", before, after),
                          {type, type, type}});
}

void forms_atomic(Forms *forms) {
    static const struct {
        const char *operations;
        PtxType types[5];
    } all[] = {
        {".add", {PTX_u32, PTX_s32, PTX_u64, PTX_f32, PTX_f64}},
        {".add.noftz", {PTX_f16, PTX_f16x2}},
        {"{.min,.max}", {PTX_u32, PTX_s32, PTX_u64, PTX_s64}},
        {"{.inc,.dec}", {PTX_u32}},
        {BOOLEAN, {PTX_b32, PTX_b64}},
        {".exch", {PTX_b32, PTX_b64}},
        {".cas", {PTX_b16, PTX_b32, PTX_b64}},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        for (size_t t = 0; t < COUNT_OF(all[i].types) && all[i].types[t] != PTX_none; t++) {
            add_atomic(forms, ".global", all[i].operations, all[i].types[t]);
            add_atomic(forms, ".shared", all[i].operations, all[i].types[t]);
        }
    }
}

#define EXTREME "{,.NaN}{,.xorsign.abs}"
#define CLAMPED "{.rn,.rz}{,.relu}{,.satfinite}"
#define COMPARED "{.eq,.ne,.lt,.le,.gt,.ge,.equ,.neu,.ltu,.leu,.gtu,.geu,.num,.nan}"
#define WHOLE "{.rni,.rzi,.rmi,.rpi}"

static void add_narrow(Forms *forms, PtxType type, bool is_bfloat) {
    const Form all[] = {
        {is_bfloat ? "{min,max}" EXTREME : "{min,max}" FTZ EXTREME, TWO, {type, type, type}},
        {is_bfloat ? "fma.rn{,.relu}" : "fma.rn" FTZ ".relu", THREE, {type, type, type, type}},
        {"{add,sub,mul}", TWO, {type, type, type}},
        {"{neg,abs,ex2.approx.ftz,tanh.approx}", ONE, {type, type}},
    };
    for (size_t i = 0; i < (is_bfloat ? COUNT_OF(all) : 2); i++) {
        Form form = all[i];
        form.name = arena_format(&forms->arena, "%s.%s", form.name, ptx_type_name(type));
        add(forms, form);
    }
    for (int shared = 0; is_bfloat && shared < 2; shared++)
        add_atomic(forms, shared ? ".shared" : ".global", ".add.noftz", type);
}

void forms_since_ampere(Forms *forms) {
    static const Form all[] = {
        {"{min,max}" FTZ "{.NaN,.xorsign.abs,.NaN.xorsign.abs}.f32", TWO, {PTX_f32, PTX_f32, PTX_f32}},
        {"setp" COMPARED ".bf16", TWO, {PTX_pred, PTX_bf16, PTX_bf16}},
        {"set{.lt,.geu}{.bf16x2,.u32}.bf16x2", TWO, {PTX_u32, PTX_bf16x2, PTX_bf16x2}},
        {"setp.lt.bf16x2:both", "OP %p|%q, %a, %b;" BOTH_PREDICATES, {PTX_u32, PTX_bf16x2, PTX_bf16x2}},
        {"{add,min,max}{.u16x2,.s16x2}", TWO, {PTX_u32, PTX_u32, PTX_u32}},
        {"{min,max}.relu{.s16x2,.s32}", TWO, {PTX_u32, PTX_u32, PTX_u32}},
        {"cvt" CLAMPED "{.f16,.bf16}.f32", ONE, {PTX_u16, PTX_f32}},
        {"cvt" CLAMPED "{.f16x2,.bf16x2}.f32", TWO, {PTX_u32, PTX_f32, PTX_f32}},
        {"cvt{.rna,.rna.satfinite,.rn,.rz,.rn.relu}.tf32.f32", ONE, {PTX_u32, PTX_f32}},
        {"cvt.rn.satfinite{,.relu}{.e4m3x2,.e5m2x2}.f32", TWO, {PTX_u16, PTX_f32, PTX_f32}},
        {"cvt.rn.satfinite{,.relu}{.e4m3x2,.e5m2x2}.f16x2", ONE, {PTX_u16, PTX_f16x2}},
        {"cvt.rn{,.relu}.f16x2{.e4m3x2,.e5m2x2}", ONE, {PTX_u32, PTX_u16}},
        {"cvt.f32.bf16", ONE, {PTX_f32, PTX_bf16}},
        {"cvt.f64.bf16", ONE, {PTX_f64, PTX_bf16}},
        {"cvt{.rn,.rz}.f16.bf16", ONE, {PTX_f16, PTX_bf16}},
        {"cvt{.rn,.rz}.bf16.f16", ONE, {PTX_bf16, PTX_f16}},
        {"cvt" ROUNDED ".bf16.f64", ONE, {PTX_bf16, PTX_f64}},
        {"cvt" WHOLE ".bf16.bf16", ONE, {PTX_bf16, PTX_bf16}},
        {"cvt" ROUNDED ".bf16{.u16,.s16}", ONE, {PTX_bf16, PTX_u16}},
        {"cvt" ROUNDED ".bf16{.u32,.s32}", ONE, {PTX_bf16, PTX_u32}},
        {"cvt" ROUNDED ".bf16{.u64,.s64}", ONE, {PTX_bf16, PTX_u64}},
        {"cvt" WHOLE "{.u16,.s16}.bf16", ONE, {PTX_u16, PTX_bf16}},
        {"cvt" WHOLE "{.u32,.s32}.bf16", ONE, {PTX_u32, PTX_bf16}},
        {"cvt" WHOLE "{.u64,.s64}.bf16", ONE, {PTX_u64, PTX_bf16}},
        {"cvt.pack.sat{.u16,.s16}.s32", TWO, {PTX_u32, PTX_s32, PTX_s32}},
        {"cvt.pack.sat{.u8,.s8}.s32.b32", THREE, {PTX_u32, PTX_s32, PTX_s32, PTX_u32}},
        {"redux.sync{.add,.min,.max}{.u32,.s32}", "OP %d, %a, -1;", {PTX_u32, PTX_u32}},
        {"redux.sync" BOOLEAN ".b32", "OP %d, %a, -1;", {PTX_u32, PTX_u32}},
        {"elect.sync", "OP %t|%p, -1; selp.u32 %d, %a, %t, %p;", {PTX_u32, PTX_u32}},
    };
    forms->architecture = 90;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        add(forms, all[i]);
    add_narrow(forms, PTX_f16, false);
    add_narrow(forms, PTX_f16x2, false);
    add_narrow(forms, PTX_bf16, true);
    add_narrow(forms, PTX_bf16x2, true);
}
