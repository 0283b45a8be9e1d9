// Wraps each form in a kernel whose threads take one case each, and runs it.
#include "tests/support/instructions.h"

#include <stdio.h>

// PTX keeps bytes in wider registers.
static unsigned register_bits(PtxType type) {
    return ptx_type_size(type) == 1 ? 16 : 8 * ptx_type_size(type);
}

static void write_kernel(Text *ptx, const Form *form, int index) {
    static const char names[] = "dabce";
    text_format(ptx, "// %s\n.visible .entry form%d(.param .u64 operands, .param .u64 answers) {\n", form->name, index);
    text_format(ptx,
                ".reg .b64 %%in, %%out; .reg .b32 %%t, %%i; .reg .pred %%p, %%q;\n"
                "mov.u32 %%t, %%tid.x; mov.u32 %%i, %%ctaid.x; mad.lo.u32 %%i, %%i, %d, %%t;\n"
                "ld.param.u64 %%in, [operands]; mad.wide.u32 %%in, %%i, %d, %%in;\n"
                "ld.param.u64 %%out, [answers]; mad.wide.u32 %%out, %%i, 8, %%out;\n",
                FORM_BLOCK, 8 * FORM_OPERANDS);
    for (int i = 0; i <= form_operand_count(form); i++) {
        bool predicate = form->types[i] == PTX_pred;
        unsigned bits = register_bits(form->types[i]);
        if (predicate)
            text_format(ptx, ".reg .pred %%%c;\n", names[i]);
        else
            text_format(ptx, ".reg .b%u %%%c;\n", bits, names[i]);
        if (i && predicate)
            text_format(ptx, "ld.global.b32 %%t, [%%in+%d]; setp.ne.u32 %%%c, %%t, 0;\n", 8 * (i - 1), names[i]);
        else if (i)
            text_format(ptx, "ld.global.b%u %%%c, [%%in+%d];\n", bits, names[i], 8 * (i - 1));
    }
    text_format(ptx, "%s\n", form->code);
    if (form->types[0] == PTX_pred)
        text_add(ptx, "selp.u32 %t, 1, 0, %d; st.global.b32 [%out], %t;\n");
    else
        text_format(ptx, "st.global.b%u [%%out], %%d;\n", register_bits(form->types[0]));
    text_add(ptx, "ret;\n}\n");
}

void forms_load(const Forms *forms, Rig *rig) {
    Text ptx = {0};
    text_format(&ptx, ".version 8.1\n.target sm_%d\n.address_size 64\n.const .b32 in_const;\n", forms->architecture);
    for (int i = 0; i < forms->count; i++)
        write_kernel(&ptx, &forms->items[i], i);
    if (rig->module)
        rig->device.ops->unload(rig->device.state, rig->module);
    rig->module = NULL;
    // A GPU's driver takes PTX in place of machine code, and compiles it.
    Image image = {.ptx = ptx.data, .cubin = ptx.data, .cubin_size = ptx.length + 1};
    Error error;
    bool loads = rig->device.ops->load(rig->device.state, &image, &rig->module, &error);
    text_free(&ptx);
    if (!loads)
        fail_msg("%s", error_line(&error).text);
}

void form_run(Rig *rig, int index, Cases *cases, uint64_t *answers) {
    char kernel[16];
    snprintf(kernel, sizeof kernel, "form%d", index);
    size_t count = (size_t)cases->count;
    memset(answers, 0, count * sizeof *answers);
    rig_run(rig, (RigLaunch){.kernel = kernel,
                             .grid = {{cases->count / FORM_BLOCK}},
                             .block = {{FORM_BLOCK}},
                             .arguments = {{"operands", cases->operands, count * sizeof *cases->operands, 8},
                                           {"answers", answers, count * sizeof *answers, 8}}});
}
