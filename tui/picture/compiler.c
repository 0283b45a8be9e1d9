// How the row was compiled, and what the assembler says that its kernels need.
#include "tui/picture/code.h"

enum { FIGURES_WIDTH = 37, WIDEST_NAME = 40 };

static void add_figure(Page *page, int width, double value, const char *unit, bool costly) {
    page_add(page,
             value == 0 ? STYLE_FAINT
             : costly   ? STYLE_WARNING
                        : STYLE_STRONG,
             "%*s%s", width - (int)strlen(unit), label_count((uint64_t)value).text, unit);
}

static void table_render(Page *page, const json_t *kernels) {
    int column = text_width(M_("kernel"));
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        int width = text_width(code_function_name(&page->arena, json_array_get(kernels, i)));
        column = width > column && width <= WIDEST_NAME && width + FIGURES_WIDTH <= page->width ? width : column;
    }
    page_add_padded(page, STYLE_FAINT, -column, M_("kernel"));
    page_add_padded(page, STYLE_FAINT, 10, M_("registers"));
    page_add_padded(page, STYLE_FAINT, 9, M_("shared"));
    page_add_padded(page, STYLE_FAINT, 9, M_("stack"));
    page_add_padded(page, STYLE_FAINT, 9, M_("spills"));
    page_end(page);
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        page_add(page, STYLE_CODE, "%s", code_function_name(&page->arena, kernel));
        if (page_column(page) > column)
            page_end(page);
        page_pad(page, column);
        add_figure(page, 10, json_number_at(kernel, "registers"), "", false);
        add_figure(page, 9, json_number_at(kernel, "shared_bytes"), " B", false);
        add_figure(page, 9, json_number_at(kernel, "stack_bytes"), " B", true);
        add_figure(page, 9, json_number_at(kernel, "spill_store_bytes"), " B", true);
        page_end(page);
    }
}

static void lines_render(Page *page, Style style, const char *before, const char *lines) {
    for (char *rest = arena_string(&page->arena, lines); rest && *rest;) {
        page_add(page, style, "%s%s", before, strsep(&rest, "\n"));
        page_wrap(page, 4);
    }
}

static void draw(Page *page, const Scene *scene) {
    const json_t *answer = code_ask(page, scene, "compiler"), *kernels = json_object_get(answer, "functions");
    if (!answer)
        return;
    bool by_nvcc = text_is(json_text_at(answer, "compiler"), "nvcc");
    code_target_render(page, scene, "ptxas", answer);
    page_wrap(page, 2);
    if (json_array_size(kernels))
        table_render(page, kernels);
    else
        page_paragraph(page, STYLE_PLAIN, 0, M_("It reports on no kernel."));
    page_gap(page);
    page_add(page, STYLE_HEADING,
             by_nvcc ? M_("The row was compiled by %s %s") : M_("The row was compiled by %s %s, with the options"),
             json_text_at(answer, "compiler"), json_text_at(answer, "toolkit"));
    page_wrap(page, 2);
    lines_render(page, STYLE_CODE, by_nvcc ? "$ " : "  ", json_text_at(answer, "command"));
    page_gap(page);
    page_paragraph(page, STYLE_HEADING, 0,
                   by_nvcc ? M_("The assembler's own report") : M_("The assembler's own report, with the options"));
    lines_render(page, STYLE_CODE, by_nvcc ? "$ " : "  ", json_text_at(answer, "report_command"));
    for (size_t i = 0; i < json_array_size(kernels); i++)
        lines_render(page, STYLE_PLAIN, "", json_text_at(json_array_get(kernels, i), "report"));
    page_gap(page);
    page_paragraph(page, STYLE_FAINT, 0,
                   M_("Registers, stack and spills are for each thread. Shared memory is for each block, without what "
                      "the launch adds."));
}

const Painter compiler_painter = {.title = M_("Compiler"),
                                  .draw = draw,
                                  .steer = code_steer_architecture,
                                  .keys = HINT("J/K scroll") HINT("[ ] architecture")};
