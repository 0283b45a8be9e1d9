#include "tui/screen/slides.h"

#include "tui/screen/launch.h"
#include "tui/text/digits.h"
#include "tui/text/leaves.h"
#include "tui/text/markdown.h"
#include "tui/text/pages.h"
#include "tui/text/spoilers.h"

#include <stdio.h>

enum { WIDEST_TEXT = 84, ROOMY_HEIGHT = 26 };

Box slide_box(const App *app) {
    return layout_make(app->columns, app->rows, PANE_THEORY, 0, 0).whole;
}

// Prose is kept to lines that read well, in the middle of the screen.
Box slide_area(const App *app, bool prose) {
    Box box = slide_box(app);
    int width = prose && box_text_width(box) > WIDEST_TEXT ? WIDEST_TEXT : box_text_width(box),
        margin = prose && box.height >= ROOMY_HEIGHT;
    return (Box){box.top + 1 + margin, (box.width - width) / 2, box_text_height(box) - 2 * margin, width};
}

void slide_show(App *app, Page *title, const char *footnote, const Page *page, int first, Box area) {
    page_end(title);
    terminal_frame(slide_box(app), true, title, footnote);
    mouse_note_page(title, 0, (Box){slide_box(app).top, 1, 1, title->width});
    terminal_draw(page, first, area);
    mouse_note_page(page, first, area);
    page_free(title);
}

static const char *assignments_words(Arena *arena, const Experiment *experiment) {
    const char *words = NULL;
    for (int i = 0; i < experiment->assignment_count; i++)
        words = arena_list(arena, words, experiment->assignments[i], false);
    return words ? words : M_("the defaults");
}

// An experiment's text tells how it ends, so until then only its settings are shown.
static void experiments_render(Page *page, const App *app) {
    for (int i = 0; i < app->opened->experiment_count; i++) {
        page_gap(page);
        int first = page->count;
        page_add(page, STYLE_ACCENT, "%s %d. ", i == app->present.last_experiment ? "▸" : " ", i + 1);
        page_add(page, STYLE_PLAIN, M_("What happens with %s?"),
                 assignments_words(&page->arena, &app->opened->experiments[i]));
        page_wrap(page, 5);
        page_spot_lines(page, first, page->count, (Spot){.kind = SPOT_KEY, .value = '1' + i});
    }
}

static void question_render(Page *page, const App *app) {
    if (app->present.experiment) {
        page_add(page, STYLE_PLAIN, M_("Experiment %d: what happens with %s?"), app->present.experiment,
                 assignments_words(&page->arena, &app->opened->experiments[app->present.experiment - 1]));
        page_wrap(page, 0);
    } else if (app->opened->question) {
        markdown_render(page, app->opened->question);
    }
    page_gap(page);
}

static void answer_render(Page *page, const App *app) {
    int experiment = app->present.experiment;
    question_render(page, app);
    page_add(page, STYLE_ACCENT, "→ ");
    markdown_render(page, experiment ? app->opened->experiments[experiment - 1].text : app->opened->answer);
    page_gap(page);
    if (!experiment && app->opened->supposed)
        supposed_render(page, app->opened);
    else
        result_rows_render(page, &app->lab, -1);
}

typedef struct {
    Page page;
    Leaf *leaves;
    int count, shown;
} Reader;

// The place is kept as a section and a leaf of it, which a new size of the window disturbs least.
static Reader open_text(const App *app) {
    Box area = slide_area(app, true);
    Reader reader = {.page = {.width = area.width}};
    if (app->present.slide == SLIDE_THEORY && !app->opened->theory[0])
        plain_sources_render(&reader.page, app->opened);
    else if (app->present.slide == SLIDE_THEORY && present_hides_theory(app))
        reader.page = spoilers_page(app->opened->theory, area.width);
    else if (app->present.slide == SLIDE_THEORY)
        markdown_render(&reader.page, app->opened->theory);
    else if (app->present.slide == SLIDE_ANSWER)
        answer_render(&reader.page, app);
    else
        experiments_render(&reader.page, app);
    reader.count = leaves_cut(&reader.page, area.height, &reader.leaves);
    for (int i = 1, leaf = 0; i < reader.count && reader.leaves[i].section <= app->present.section; i++) {
        leaf = reader.leaves[i].section == reader.leaves[i - 1].section ? leaf + 1 : 0;
        reader.shown = reader.leaves[i].section < app->present.section || leaf <= app->present.leaf ? i : reader.shown;
    }
    return reader;
}

bool slide_turn_leaf(App *app, int direction) {
    Reader reader = open_text(app);
    int next = reader.shown + direction;
    bool turns = next >= 0 && next < reader.count;
    if (turns) {
        app->present.section = reader.leaves[next].section;
        for (app->present.leaf = 0; next && reader.leaves[--next].section == app->present.section;)
            app->present.leaf++;
    }
    page_free(&reader.page);
    return turns;
}

static void draw_text(App *app) {
    Reader reader = open_text(app);
    Leaf leaf = reader.leaves[reader.shown];
    Slide slide = app->present.slide;
    Page title = pane_title(slide_box(app), slide == SLIDE_THEORY ? M_("Theory")
                                            : slide == SLIDE_TRY  ? M_("Try it")
                                                                  : M_("Answer"));
    if (leaf.heading >= 0 && leaf.heading != leaf.first) {
        page_add(&title, STYLE_PLAIN, "· ");
        page_copy_line(&title, &reader.page, leaf.heading);
        page_add(&title, STYLE_PLAIN, " ");
    }
    Box area = slide_area(app, true);
    area.height = leaf.count;
    slide_show(app, &title,
               reader.count > 1
                   ? arena_format(&reader.page.arena, " " M_("%d of %d") " ", reader.shown + 1, reader.count)
                   : "",
               &reader.page, leaf.first, area);
    page_free(&reader.page);
}

static void draw_launch(App *app) {
    Box area = slide_area(app, true);
    Page page = {.width = area.width},
         title = pane_title(slide_box(app), present_hides(app) ? M_("Predict") : M_("Launch"));
    question_render(&page, app);
    int selected = launch_render(&page, &app->lab, app->variant, app->field, present_hides(app));
    page_gap(&page);
    Label value = field_value(&app->lab.settings, app->field);
    int size = digits_size(value.text, area.width, (area.height - page.count) / 2);
    if (size) {
        page_end(&page);
        digits_render(&page, STYLE_ACCENT, (area.width - digits_width(value.text, size)) / 2, value.text, size);
    }
    slide_show(app, &title, "", &page, selected < area.height ? 0 : selected - area.height + 1, area);
    page_free(&page);
}

static void draw_curtain(App *app, const char *name, const char *words) {
    Box area = slide_area(app, true);
    Page page = {.width = area.width}, title = pane_title(slide_box(app), name);
    int size = digits_size("?", area.width, area.height - 2);
    while (page.count < (area.height - digits_height(size) - 2) / 2)
        page_end(&page);
    digits_render(&page, STYLE_ACCENT, (area.width - digits_width("?", size)) / 2, "?", size);
    page_gap(&page);
    page_pad(&page, (area.width - text_width(words)) / 2);
    page_add(&page, STYLE_STRONG, "%s", words);
    page_end(&page);
    slide_show(app, &title, SLIDE_HIDDEN_NOTE, &page, 0, area);
    page_free(&page);
}

bool slide_draw(App *app) {
    Slide slide = app->present.slide;
    if (app->view == &list_view || app->view == &help_view || (app->view != &lesson_view && !present_hides(app)))
        return false;
    if (app->view != &lesson_view) {
        char question[256] = M_("Which settings do best?");
        if (app->present.sweeps)
            text_print(question, sizeof question, M_("Which %s is best for %s?"),
                       field_name(&app->lab.settings, app->field), lab_variant(&app->lab, app->variant)->name);
        draw_curtain(app, M_("Tuning"), question);
        return true;
    }
    if (app->shown != READING_THEORY) {
        lesson_reading_draw(app, slide_box(app));
        return true;
    }
    app->picture.fills_screen = slide == SLIDE_PICTURE;
    if (slide == SLIDE_RESULTS || (slide == SLIDE_PICTURE && present_hides(app)))
        picture_screen_prepare(app);
    if (slide == SLIDE_PICTURE && present_hides(app))
        draw_curtain(app, M_("Picture"), M_("What will it look like?"));
    else if (slide == SLIDE_PICTURE)
        picture_screen_draw(app);
    else if (slide == SLIDE_RESULTS)
        slide_draw_results(app);
    else if (slide == SLIDE_LAUNCH)
        draw_launch(app);
    else
        draw_text(app);
    return true;
}
