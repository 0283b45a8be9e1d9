#include "tui/text/markdown.h"

#include "tui/text/code.h"

#include <md4c.h>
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

static int enter_block(MD_BLOCKTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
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
    (void)detail;
    Renderer *renderer = context;
    end_paragraph(renderer);
    renderer->heading -= type == MD_BLOCK_H;
    renderer->indent -= type == MD_BLOCK_QUOTE ? QUOTE_INDENT : 0;
    renderer->emphasis -= type == MD_BLOCK_QUOTE;
    if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        renderer->indent = innermost(renderer)->outer_indent;
        renderer->list_depth--;
    } else if (type == MD_BLOCK_CODE) {
        code_render(renderer->page, text_string(&renderer->code_block), renderer->is_cuda, false);
        text_free(&renderer->code_block);
        renderer->in_code_block = false;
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
    if (!is_marked_result(type, detail))
        return count_span(renderer, type, 1);
    if (renderer->hides_results) {
        add_text(MD_TEXT_NORMAL, "?", 1, renderer);
        renderer->in_hidden_result = renderer->has_hidden_one = true;
    }
    return 0;
}

static int leave_span(MD_SPANTYPE type, void *detail, void *context) {
    Renderer *renderer = context;
    const MD_SPAN_A_DETAIL *link = detail;
    if (is_marked_result(type, link)) {
        renderer->in_hidden_result = false;
        return 0;
    }
    if (type == MD_SPAN_A)
        page_add(renderer->page, STYLE_FAINT, " (%.*s)", (int)link->href.size, link->href.size ? link->href.text : "");
    return count_span(renderer, type, -1);
}

static bool render(Page *page, const char *markdown, bool hides_results) {
    // With HTML on, the <float> of a template would vanish as a tag.
    const MD_PARSER parser = {.flags = MD_FLAG_NOHTML,
                              .enter_block = enter_block,
                              .leave_block = leave_block,
                              .enter_span = enter_span,
                              .leave_span = leave_span,
                              .text = add_text};
    Renderer renderer = {.page = page, .indent = page_column(page), .hides_results = hides_results};
    md_parse(markdown, (MD_SIZE)strlen(markdown), &parser, &renderer);
    return renderer.has_hidden_one;
}

void markdown_render(Page *page, const char *markdown) {
    render(page, markdown, false);
}

bool markdown_render_hiding(Page *page, const char *markdown) {
    return render(page, markdown, true);
}
