// The PTX parser, and the order that flow_order gives a function's blocks.
#include "base/demangle.h"
#include "base/text.h"
#include "ptx/flow.h"
#include "tests/support/english.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char sample[] =
    "// A comment\n"
    ".version 9.0\n"
    ".target sm_75\n"
    ".address_size 64\n"
    ".extern .func (.param .b32 result) vprintf(.param .b64 format, .param .b64 arguments);\n"
    ".const .align 4 .b8 table[8] = {1, 0, 0, 0, 255};\n"
    ".global .align 8 .u64 pointer = generic(table)+4;\n"
    ".extern .shared .align 16 .b8 dynamic[];\n"
    ".visible .entry kernel(.param .u64 .ptr .global .align 4 out, .param .align 8 .b8 pair[16]) .maxntid 16, 8, 1\n"
    "{\n"
    "    .reg .pred %p<2>; .reg .b32 %r<4>; .reg .b64 %rd<2>; /* another\n"
    "    comment */\n"
    "    .loc 1 7 3\n"
    "top:\n"
    "    ld.global.v2.u32 {%r1, %r2}, [%rd1+-8];\n"
    "    .loc 2 99 1, function_name $L__info_string0, inlined_at 1 8 5\n"
    "    { .reg .b32 %r1; add.f32 %r1, 0f3F800000, -1.5; }\n"
    "    @!%p1 bra top;\n"
    "    shfl.sync.up.b32 %r3|%p0, %tid.x, 0x1fU, 010, -1;\n"
    "    ret;\n"
    "}\n"
    ".file 1 \"caf\\303\\251.cu\"\n"
    ".file 2 \"/cuda/include/library.h\"\n"
    ".section .debug_str { $L__info_string0: .b8 95, 0 }\n";

// On failure nothing is left to free.
static bool parse_all(const char *text, PtxModule *module, Error *error) {
    if (!ptx_parse(text, module, error))
        return false;
    for (int i = 0; i < module->function_count; i++) {
        if (module->functions[i]->body && !ptx_parse_body(module, module->functions[i], error)) {
            ptx_free(module);
            return false;
        }
    }
    return true;
}

static PtxModule parsed(const char *text) {
    PtxModule module;
    Error error;
    if (!parse_all(text, &module, &error))
        fail_msg("%s", error.message);
    return module;
}

static void declarations_are_read(void **state) {
    (void)state;
    PtxModule module = parsed(sample);
    const PtxVariable *table = ptx_variable(&module, "table"), *pointer = ptx_variable(&module, "pointer");
    assert_int_equal(table->space, PTX_CONST);
    assert_int_equal(table->size, 8);
    assert_int_equal(table->initial_size, 5);
    assert_memory_equal(table->initial, "\1\0\0\0\377", 5);
    assert_string_equal(pointer->relocations->symbol, "table");
    assert_int_equal(pointer->relocations->addend, 4);
    assert_true(ptx_variable(&module, "dynamic")->external);
    assert_null(ptx_function(&module, "vprintf")->body);
    const PtxFunction *kernel = ptx_function(&module, "kernel");
    assert_true(kernel->is_kernel);
    assert_int_equal(kernel->max_threads, 128);
    assert_int_equal(kernel->parameter_count, 2);
    assert_int_equal(ptx_parameter(kernel, 0)->align, 8);
    assert_int_equal(ptx_parameter(kernel, 1)->size, 16);
    ptx_free(&module);
}

static void operands_are_resolved(void **state) {
    (void)state;
    PtxModule module = parsed(sample);
    const PtxStatement *load = ptx_function(&module, "kernel")->statements, *add = load + 1, *branch = load + 2,
                       *shuffle = load + 3;
    assert_string_equal(load->opcode, "ld.global.v2.u32");
    assert_int_equal(load->operands[0].item_count, 2);
    assert_true(load->operands[1].bracketed);
    assert_int_equal(load->operands[1].value, -8);
    assert_int_not_equal(add->operands[0].number, load->operands[0].items[0].number); // the inner %r1 is another
    assert_int_equal(add->operands[1].kind, PTX_SINGLE);
    assert_int_equal(add->operands[1].value, 0x3f800000);
    assert_int_equal(add->operands[2].value, 0xbff8000000000000);
    assert_true(branch->guard->negated);
    assert_int_equal(branch->operands[0].kind, PTX_LABEL);
    assert_int_equal(branch->operands[0].number, 0);
    assert_int_equal(shuffle->operands[0].items[1].variable->type, PTX_pred);
    assert_string_equal(shuffle->operands[1].name, "%tid.x");
    assert_int_equal(shuffle->operands[2].value, 31);
    assert_int_equal(shuffle->operands[3].value, 8);
    ptx_free(&module);
}

static void library_code_counts_as_its_callers_line(void **state) {
    (void)state;
    PtxModule module = parsed(sample);
    const PtxStatement *statements = ptx_function(&module, "kernel")->statements;
    assert_int_equal(statements[0].ptx_line, 15);
    assert_int_equal(statements[0].line, 7);
    assert_int_equal(statements[1].line, 8);
    assert_string_equal(statements[1].file, "café.cu");
    ptx_free(&module);
}

static void bad_text_is_refused(void **state) {
    (void)state;
    static const char *const texts[][2] = {
        {"\n\nnonsense", "line 3 of the PTX: expected a function or a variable, found \"nonsense\""},
        {".address_size 32", "expected 64"},
        {".global .b7 x;", "a type"},
        {".global .align 3 .b8 x;", "a power of two"},
        {".global .b8 x[2] = {1, 2, 3};", "no more values than elements"},
        {".global .b64 x[4000000000][4000000000];", "a smaller array"},
        {".global .b32 x = 12q;", "a number"},
        {".file 1 2", "a file name"},
        {".entry k(.reg .b32 x) {}", ".param"},
        {".entry k() { ret;", "expected }"},
        {".entry k() { ret }", "a number"},
        {".entry k() { add.u32 a b; }", "expected ,"},
        {".entry k() { ld.u32 a, [b; }", "expected ]"},
        {".entry k() { .reg .b32 r<99999999>; }", "fewer registers"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        PtxModule module;
        Error error;
        assert_false(parse_all(texts[i][0], &module, &error));
        if (!strstr(english(error.message), texts[i][1]))
            fail_msg("\"%s\" lacks \"%s\"", english(error.message), texts[i][1]);
    }
}

static bool survives(const char *text) {
    PtxModule module;
    Error error = {0};
    bool ok = parse_all(text, &module, &error);
    assert_true(ok || text_starts(english(error.message), "cannot read line"));
    for (int i = 0; i < module.function_count; i++)
        flow_order(&module.arena, module.functions[i]);
    ptx_free(&module);
    return ok;
}

static void truncated_text_never_crashes(void **state) {
    (void)state;
    const size_t kernel = (size_t)(strstr(sample, ".visible") - sample),
                 end = (size_t)(strstr(sample, "}\n.file") - sample);
    for (size_t length = 0; length < sizeof sample; length++) {
        char text[sizeof sample] = {0};
        bool ok = survives(memcpy(text, sample, length));
        assert_false(ok && length > kernel && length <= end);
    }
}

static void damaged_text_never_crashes(void **state) {
    (void)state;
    for (size_t at = 0; at + 1 < sizeof sample; at++) {
        for (const char *damage = " {}[(<;:,.\"\\-0\377"; *damage; damage++) {
            char text[sizeof sample];
            memcpy(text, sample, sizeof sample);
            text[at] = *damage;
            survives(text);
        }
    }
}

static void mangled_names_become_plain(void **state) {
    (void)state;
    static const char *const names[][2] = {{"tile", "tile"},
                                           {"_ZZ9transposePfE4tile", "tile"},
                                           {"_ZZ6reduceILi16EEvPfS0_E4sums", "sums"},
                                           {"_ZZ1kvE4tile_0", "tile"},
                                           {"_ZN5maths5tableIN1a1bEEE", "table<a::b>"},
                                           {"_ZL7weights", "weights"},
                                           {"_Z5scale6Vector", "scale"},
                                           {"_Z99x", "_Z99x"}};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(demangle_unqualified(&arena, names[i][0]), names[i][1]);
    assert_string_equal(demangle(&arena, "_ZN2my4tileILi16ELi0EEEvPFvfE"), "my::tile<16, 0>");
    char *longest = arena_format(&arena, "_ZZ3000k%02999dvE12temp_storage", 0);
    assert_string_equal(demangle_unqualified(&arena, longest), "temp_storage");
    arena_free(&arena);
}

// Each block begins with a made-up instruction of one letter, and `order` lists those. A ^ is an added end of a loop.
static void assert_order(const char *body, const char *order) {
    Text text = {0}, found = {0};
    text_format(&text, ".entry k() { .reg .pred p; %s }", body);
    PtxModule module = parsed(text.data);
    const PtxFunction *function = module.functions[0];
    Flow flow = flow_order(&module.arena, function);
    for (const FlowBlock *block = flow.blocks; block < flow.blocks + flow.count; block++)
        if (block->first < function->statement_count)
            text_add(&found, block->first == block->end ? "^" : function->statements[block->first].opcode);
    assert_string_equal(text_string(&found), order);
    ptx_free(&module);
    text_free(&text);
    text_free(&found);
}

static void a_join_follows_both_branches(void **state) {
    (void)state;
    assert_order("a; @p bra C; b; bra D; C: c; D: d; ret;", "abcd");
    assert_order("a; @p bra C; b; D: d; ret; C: c; bra D;", "abcd");
}

static void unreachable_blocks_are_left_out(void **state) {
    (void)state;
    assert_order("a; bra C; b; C: c; ret; d;", "ac");
    assert_order("", "");
}

static void a_loop_stands_before_what_follows_it(void **state) {
    (void)state;
    assert_order("a; B: b; @p bra C; d; ret; C: c; bra B;", "abcd");
    assert_order("a; bra B; C: c; B: b; @p bra C; d; ret;", "abcd");
}

static void all_ways_back_go_through_the_loops_end(void **state) {
    (void)state;
    assert_order("A: a; @p bra A; b; @p bra A; c; ret;", "ab^c");
    // Lanes that leave the inner loop from its last block must not start the outer one's next round alone.
    assert_order("A: a; bra B; C: c; @p bra A; B: b; @p bra C; d; ret;", "abc^d");
}

static void a_loop_with_two_entries_keeps_every_block(void **state) {
    (void)state;
    assert_order("a; @p bra C; B: b; C: c; @p bra B; d; ret;", "acbd");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_are_read),
        cmocka_unit_test(operands_are_resolved),
        cmocka_unit_test(library_code_counts_as_its_callers_line),
        cmocka_unit_test(bad_text_is_refused),
        cmocka_unit_test(truncated_text_never_crashes),
        cmocka_unit_test(damaged_text_never_crashes),
        cmocka_unit_test(mangled_names_become_plain),
        cmocka_unit_test(a_join_follows_both_branches),
        cmocka_unit_test(unreachable_blocks_are_left_out),
        cmocka_unit_test(a_loop_stands_before_what_follows_it),
        cmocka_unit_test(all_ways_back_go_through_the_loops_end),
        cmocka_unit_test(a_loop_with_two_entries_keeps_every_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
