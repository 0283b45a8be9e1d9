#include "lesson/links.h"

#define SCHEME "lesson:"

typedef struct {
    Arena *arena;
    Names found;
} Search;

const char *link_target(Arena *arena, const MD_SPAN_A_DETAIL *link) {
    const char *address = link->href.size ? arena_copy(arena, link->href.text, link->href.size) : "";
    return text_starts(address, SCHEME) ? address + strlen(SCHEME) : NULL;
}

static int note_link(MD_SPANTYPE type, void *detail, void *context) {
    Search *search = context;
    const char *id = type == MD_SPAN_A ? link_target(search->arena, detail) : NULL;
    if (id)
        *ARENA_PUSH(search->arena, search->found.items, search->found.count) = id;
    return 0;
}

// md4c calls every one of its callbacks.
static int pass_block(MD_BLOCKTYPE type, void *detail, void *context) {
    (void)type, (void)detail, (void)context;
    return 0;
}

static int pass_span(MD_SPANTYPE type, void *detail, void *context) {
    (void)type, (void)detail, (void)context;
    return 0;
}

static int pass_text(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *context) {
    (void)type, (void)text, (void)size, (void)context;
    return 0;
}

static void search_in(Search *search, const char *markdown) {
    const MD_PARSER parser = {.flags = MARKDOWN_DIALECT,
                              .enter_block = pass_block,
                              .leave_block = pass_block,
                              .enter_span = note_link,
                              .leave_span = pass_span,
                              .text = pass_text};
    if (markdown)
        md_parse(markdown, (MD_SIZE)strlen(markdown), &parser, search);
}

Names lesson_links(Arena *arena, const Lesson *lesson) {
    Search search = {.arena = arena};
    search_in(&search, lesson->theory);
    search_in(&search, lesson->question);
    search_in(&search, lesson->answer);
    for (int i = 0; i < lesson->experiment_count; i++)
        search_in(&search, lesson->experiments[i].text);
    for (int i = 0; i < lesson->exercise_count; i++) {
        search_in(&search, lesson->exercises[i].task);
        for (int k = 0; k < lesson->exercises[i].hint_count; k++)
            search_in(&search, lesson->exercises[i].hints[k]);
    }
    return search.found;
}
