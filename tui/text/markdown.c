#include "tui/text/markdown.h"

#include "base/hash.h"
#include "lesson/links.h"
#include "tui/text/code.h"
#include "tui/text/table.h"

#include <stdlib.h>

enum { DEEPEST = 16, QUOTE_INDENT = 2 };

typedef struct {
    unsigned next_number; // 0 in a list with bullets
    bool tight;
    int outer_indent;
} List;

typedef struct {
    Page *page;
    int indent;
    bool has_text; // the open line holds more than a marker
    List lists[DEEPEST];
    int list_depth;
    int strong, emphasis, code, heading; // how many of each are open
    bool in_code_block, is_cuda;
    Text code_block;
    bool hides_results, in_hidden_result, has_hidden_one;
    TextTable table; // that is being read
    Names links;     // to lessons
    int link_start;  // of the last, in the open line
} Renderer;

static void end_paragraph(Renderer *renderer) {
    if (renderer->page->open.count)
        page_wrap(renderer->page, renderer->indent);
    renderer->has_text = false;
}

static void start_block(Renderer *renderer) {
    if (renderer->has_text)
        end_paragraph(renderer);
    if (!renderer->page->open.count)
        page_gap(renderer->page);
}

static List *innermost(Renderer *renderer) {
    return &renderer->lists[renderer->list_depth < DEEPEST ? renderer->list_depth : DEEPEST - 1];
}

static void start_list(Renderer *renderer, List list) {
    end_paragraph(renderer);
    if (!renderer->list_depth++)
        page_gap(renderer->page);
    list.outer_indent = renderer->indent;
    *innermost(renderer) = list;
}

static void start_item(Renderer *renderer) {
    List *list = innermost(renderer);
    Page *page = renderer->page;
    if (!list->tight)
        page_gap(page);
    page_pad(page, list->outer_indent);
    if (list->next_number)
        page_add(page, STYLE_ACCENT, "%u. ", list->next_number++);
    else
        page_add(page, STYLE_ACCENT, "• ");
    renderer->indent = page_column(page) < page->width / 2 ? page_column(page) : page->width / 2;
}

static bool is_part_of_table(MD_BLOCKTYPE type) {
    return type == MD_BLOCK_THEAD || type == MD_BLOCK_TBODY || type == MD_BLOCK_TR || type == MD_BLOCK_TH ||
           type == MD_BLOCK_TD;
}

// A cell's text is gathered in the open line, and taken from there.
static void leave_part_of_table(Renderer *renderer, MD_BLOCKTYPE type, const MD_BLOCK_TD_DETAIL *cell) {
    Page *page = renderer->page;
    TextTable *table = &renderer->table;
    if (type != MD_BLOCK_TH && type != MD_BLOCK_TD)
        return;
    *ARENA_PUSH(&page->arena, table->cells, table->cell_count) = (TextCell){page->open, cell->align == MD_ALIGN_RIGHT};
    page->open = (Line){0};
    table->columns += type == MD_BLOCK_TH;
    renderer->strong -= type == MD_BLOCK_TH;
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
    if (is_part_of_table(type)) {
        end_paragraph(renderer);
        renderer->has_text = true; // so that the cell gets no indent
        renderer->strong += type == MD_BLOCK_TH;
        return 0;
    }
    if (type == MD_BLOCK_UL) {
        start_list(renderer, (List){.tight = ((MD_BLOCK_UL_DETAIL *)detail)->is_tight});
    } else if (type == MD_BLOCK_OL) {
        const MD_BLOCK_OL_DETAIL *list = detail;
        start_list(renderer, (List){.next_number = list->start ? list->start : 1, .tight = list->is_tight});
    } else if (type == MD_BLOCK_LI) {
        start_item(renderer);
    } else if (type != MD_BLOCK_DOC) {
        start_block(renderer);
    }
    renderer->heading += type == MD_BLOCK_H;
    renderer->indent += type == MD_BLOCK_QUOTE ? QUOTE_INDENT : 0;
    renderer->emphasis += type == MD_BLOCK_QUOTE;
    if (type == MD_BLOCK_CODE) {
        const MD_ATTRIBUTE *language = &((MD_BLOCK_CODE_DETAIL *)detail)->lang;
        renderer->in_code_block = true;
        renderer->is_cuda = language->size && language->text[0] == 'c'; // c, cpp, c++, cu, cuda
        end_paragraph(renderer);
    }
    if (type != MD_BLOCK_DOC)
        renderer->page->open.begins = type == MD_BLOCK_H && !renderer->indent         ? BEGINS_SECTION
                                      : type == MD_BLOCK_CODE || renderer->list_depth ? BEGINS_INSET
                                                                                      : BEGINS_PARAGRAPH;
    for (int i = 0; type == MD_BLOCK_HR && i < renderer->page->width; i++)
        page_put(renderer->page, STYLE_FAINT, L'─');
    return 0;
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
    if (is_part_of_table(type)) {
        leave_part_of_table(renderer, type, detail);
        return 0;
    }
    end_paragraph(renderer);
    renderer->heading -= type == MD_BLOCK_H;
    renderer->indent -= type == MD_BLOCK_QUOTE ? QUOTE_INDENT : 0;
    renderer->emphasis -= type == MD_BLOCK_QUOTE;
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        renderer->indent = innermost(renderer)->outer_indent;
        renderer->list_depth--;
    } else if (type == MD_BLOCK_CODE) {
        code_render(renderer->page, text_string(&renderer->code_block), renderer->is_cuda ? CODE_CUDA : CODE_PLAIN,
                    false);
        text_free(&renderer->code_block);
        renderer->in_code_block = false;
    } else if (type == MD_BLOCK_TABLE) {
        renderer->page->open.begins = BEGINS_INSET;
        text_table_render(renderer->page, &renderer->table, renderer->indent);
        renderer->table = (TextTable){0};
    }
    return 0;
}

static int count_span(Renderer *renderer, MD_SPANTYPE type, int change) {
    renderer->strong += type == MD_SPAN_STRONG ? change : 0;
    renderer->emphasis += type == MD_SPAN_EM || type == MD_SPAN_A ? change : 0;
    renderer->code += type == MD_SPAN_CODE ? change : 0;
    return 0;
}

// md4c leaves entities to its user. Those by number and the few that Markdown needs are known, and others stay as
// written.
static wchar_t entity(const char *text, size_t size) {
    static const struct {
        const char *name;
        wchar_t character;
    } names[] = {{"&lt;", L'<'}, {"&gt;", L'>'}, {"&amp;", L'&'}, {"&quot;", L'"'}, {"&nbsp;", 0xa0}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i].name) == size && text_starts(text, names[i].name))
            return names[i].character;
    bool hexadecimal = text[2] == 'x' || text[2] == 'X';
    return text[1] == '#' ? (wchar_t)strtol(text + 2 + hexadecimal, NULL, hexadecimal ? 16 : 10) : 0;
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *context) {
    Renderer *renderer = context;
    Page *page = renderer->page;
    if (renderer->in_hidden_result)
        return 0;
    if (renderer->in_code_block) {
        text_append(&renderer->code_block, text, size);
        return 0;
    }
    Style style = renderer->heading    ? STYLE_HEADING
                  : renderer->code     ? STYLE_CODE
                  : renderer->strong   ? STYLE_STRONG
                  : renderer->emphasis ? STYLE_EMPHASIS
                                       : STYLE_PLAIN;
    if (!renderer->has_text)
        page_pad(page, renderer->indent < page->width / 2 ? renderer->indent : page->width / 2);
    renderer->has_text = true;
    if (type == MD_TEXT_SOFTBR || type == MD_TEXT_BR)
        page_put(page, style, type == MD_TEXT_BR ? L'\n' : L' ');
    else if (type == MD_TEXT_ENTITY && entity(text, size))
        page_put(page, style, entity(text, size));
    else
        page_append(page, style, text, size);
    return 0;
}

// The mark is a link, so that it is CommonMark, and so that no older text has one by accident.
static bool is_marked_result(MD_SPANTYPE type, const MD_SPAN_A_DETAIL *link) {
    return type == MD_SPAN_A && link->href.size == 1 && link->href.text[0] == '?';
}

static int enter_span(MD_SPANTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
    renderer->link_start = type == MD_SPAN_A ? renderer->page->open.count : renderer->link_start;
    if (!is_marked_result(type, detail))
        return count_span(renderer, type, 1);
    if (renderer->hides_results) {
        add_text(MD_TEXT_NORMAL, "?", 1, renderer);
        renderer->in_hidden_result = renderer->has_hidden_one = true;
    }
    return 0;
}

// A lesson is named as the title bar has it, which is also enough to search for it.
static void end_link(Renderer *renderer, const MD_SPAN_A_DETAIL *link) {
    Page *page = renderer->page;
    const char *id = link_target(&page->arena, link);
    if (!id) {
        page_add(page, STYLE_FAINT, " (%.*s)", (int)link->href.size, link->href.size ? link->href.text : "");
        return;
    }
    page_add(page, STYLE_ACCENT, " (%.*s)", lesson_short_id_length(id), id);
    *ARENA_PUSH(&page->arena, renderer->links.items, renderer->links.count) = id;
    for (int i = renderer->link_start; i < page->open.count; i++)
        page->open.cells[i].painted = renderer->links.count;
}

// Where a link lies is known only once its lines are wrapped.
static void add_link_spots(Page *page, int first_line, Names links) {
    for (int line = first_line; links.count && line < page->count; line++) {
        const Cell *cells = page->lines[line].cells;
        for (int i = 0, column = 0; i < page->lines[line].count; column += abs(wcwidth(cells[i++].character))) {
            if (!cells[i].painted || cells[i].painted > links.count)
                continue;
            Spot spot = {.kind = SPOT_LINK, .value = (int64_t)hash_lasting_seed(links.items[cells[i].painted - 1])};
            *ARENA_PUSH(&page->arena, page->spots, page->spot_count) =
                (PageSpot){line, column, column + abs(wcwidth(cells[i].character)), spot};
        }
    }
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
    const MD_SPAN_A_DETAIL *link = detail;
    if (is_marked_result(type, link)) {
        renderer->in_hidden_result = false;
        return 0;
    }
    if (type == MD_SPAN_A)
        end_link(renderer, link);
    return count_span(renderer, type, -1);
}

static bool render(Page *page, const char *markdown, bool hides_results) {
    const MD_PARSER parser = {.flags = MARKDOWN_DIALECT,
                              .enter_block = enter_block,
                              .leave_block = leave_block,
                              .enter_span = enter_span,
                              .leave_span = leave_span,
                              .text = add_text};
    Renderer renderer = {.page = page, .indent = page_column(page), .hides_results = hides_results};
    int first_line = page->count;
    md_parse(markdown, (MD_SIZE)strlen(markdown), &parser, &renderer);
    add_link_spots(page, first_line, renderer.links);
    return renderer.has_hidden_one;
}

void markdown_render(Page *page, const char *markdown) {
    render(page, markdown, false);
}

bool markdown_render_hiding(Page *page, const char *markdown) {
    return render(page, markdown, true);
}
