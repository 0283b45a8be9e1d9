// The translations as pages, with no terminal and no kernel.
#include "base/language.h"
#include "lesson/catalog.h"
#include "lesson/prose.h"
#include "tests/support/shell.h"
#include "tui/terminal/layout.h"
#include "tui/text/analysis.h"
#include "tui/text/counters.h"
#include "tui/text/exercise.h"
#include "tui/text/leaves.h"
#include "tui/text/pages.h"
#include "tui/text/spoilers.h"

#include <stdlib.h>

// What the lab puts beside a title in its top line, and beside the note of a parameter.
enum { BESIDE_TITLE = 32, BESIDE_NOTE = 27 };

static const struct {
    const char *code, *track;
} languages[] = {{"tr", "turkish"}, {"it", "italian"}, {"sk", "slovak"}, {"sl", "slovenian"}, {"ru", "russian"}};

static int open_catalogues(void **state) {
    text_use_utf8();
    prose_use_translations(true);
    return shell_open(state) ||
           setenv("CUDALAB_LOCALE_DIR", shell("printf %%s \"$(dirname \"$(command -v cudalab)\")/locale\"").out, 1);
}

static const char *text_of(const Page *page) {
    Text text = {0};
    page_text(page, &text);
    const char *kept = arena_string(shell_arena(), text_string(&text));
    text_free(&text);
    return kept;
}

static Box whole_pane(void) {
    return layout_make(LEAST_COLUMNS, LEAST_ROWS, PANE_THEORY, 0, 0).whole;
}

static void assert_fits(const char *id, const char *text, int width) {
    for (char *rest = arena_string(shell_arena(), text), *line; (line = strsep(&rest, "\n"));)
        if (text_width(line) > width)
            fail_msg("%s, in %s: this is wider than %d columns:\n%s", id, language_now(), width, line);
}

// No line is cut, and the slides have every line that is not empty.
static void assert_shown_whole(const char *id, Page page) {
    Leaf *leaves = NULL;
    const int height = box_text_height(whole_pane()), count = leaves_cut(&page, height, &leaves);
    int missing = 0;
    assert_fits(id, text_of(&page), page.width);
    for (const Line *line = page.lines; line < page.lines + page.count; line++) {
        const Cell *last = line->count ? &line->cells[line->count - 1] : NULL;
        if (last && last->character == L'…' && last->style == STYLE_FAINT)
            fail_msg("%s, in %s: line %td is cut in\n%s", id, language_now(), line - page.lines + 1, text_of(&page));
        missing += last != NULL;
    }
    for (const Leaf *leaf = leaves; leaf < leaves + count; leaf++) {
        assert_in_range(leaf->count, 1, height);
        for (int i = leaf->first; i < leaf->first + leaf->count; i++)
            missing -= page.lines[i].count > 0;
    }
    assert_int_equal(missing, 0);
    page_free(&page);
}

static void assert_lesson_fits(const char *id, const Lesson *lesson) {
    Page page = {.width = box_text_width(whole_pane())};
    theory_render(&page, lesson, ANSWER_SHOWN);
    for (int i = 0; i < lesson->exercise_count; i++)
        hints_render(&page, &lesson->exercises[i], 0, lesson->exercises[i].hint_count);
    assert_fits(id, lesson->subject.title, LEAST_COLUMNS - BESIDE_TITLE - lesson_short_id_length(id));
    for (int i = 0; i < lesson->subject.parameter_count; i++)
        assert_fits(id, lesson->subject.parameters[i].about, page.width - BESIDE_NOTE);
    assert_shown_whole(id, spoilers_page(lesson->theory, page.width));
    assert_shown_whole(id, page);
}

static void every_translated_lesson_fits_the_screen_and_its_slides(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        Catalog catalog;
        int count = 0;
        language_use(languages[i].code);
        assert_true(catalog_load(NULL, &catalog, &(Error){0}));
        for (const CatalogEntry *entry = catalog.entries; entry < catalog.entries + catalog.count; entry++) {
            if (!text_is(entry->track.id, languages[i].track))
                continue;
            assert_lesson_fits(entry->id, entry->lesson);
            count++;
        }
        assert_true(count >= 3);
        catalog_free(&catalog);
    }
}

// A line that wraps would ruin a diagram, and the theory is narrowest where the other panes are beside it.
static void diagrams_keep_their_lines(void **state) {
    (void)state;
    const int width =
        box_text_width(layout_make(SIDE_BY_SIDE_COLUMNS, LEAST_ROWS, PANE_THEORY, 0, 0).panes[PANE_THEORY]);
    Catalog catalog;
    int count = 0;
    language_use("en");
    assert_true(catalog_load(NULL, &catalog, &(Error){0}));
    for (const CatalogEntry *entry = catalog.entries; entry < catalog.entries + catalog.count; entry++) {
        Paragraphs paragraphs = {0};
        paragraphs_add(&paragraphs, entry->lesson->theory, 0);
        for (size_t i = 0; i < COUNT_OF(languages); i++) {
            language_use(languages[i].code);
            for (const Paragraph *own = paragraphs.items; own < paragraphs.items + paragraphs.count; own++) {
                const char *words = language_translate(COURSE_DOMAIN, own->text, NULL, 0);
                if (!own->is_diagram || text_is(words, own->text))
                    continue;
                assert_fits(entry->id, words, width);
                count++;
            }
        }
        arena_free(&paragraphs.arena);
    }
    assert_true(count > 30);
    catalog_free(&catalog);
}

static void a_diagram_is_one_entry_and_code_is_none(void **state) {
    (void)state;
    Paragraphs found = {0};
    paragraphs_add(&found,
                   "One\nline.\n```text\n a\n\n b\n```\n```cuda\nx = 1;\n```\n```text\n```\nEnd.\n```text\nopen", 0);
    assert_int_equal(found.count, 3);
    assert_string_equal(found.items[0].text, "One line.");
    assert_string_equal(found.items[1].text, " a\n\n b");
    assert_true(found.items[1].is_diagram && !found.items[2].is_diagram);
    assert_string_equal(found.items[2].text, "End.");
    arena_free(&found.arena);
}

static void a_fraction_has_its_own_plural(void **state) {
    (void)state;
    static const struct {
        const char *code;
        uint64_t sectors; // of 10 requests
        const char *words;
    } cases[] = {{"en", 10, "1 sector a"},   {"en", 12, "1.2 sectors a"}, {"ru", 55, "5.5 сектора "},
                 {"ru", 50, "5 секторов "},  {"ru", 210, "21 сектор "},   {"ru", 1016, "101 сектор "},
                 {"sk", 25, "2.5 sektora "}, {"sl", 35, "3.5 sektorja "}, {"sl", 30, "3 sektorji "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Page page = {.width = LEAST_COLUMNS};
        language_use(cases[i].code);
        counters_render(&page, &(Counters){.global_load_requests = 10, .global_load_sectors = cases[i].sectors}, 0);
        assert_has(text_of(&page), cases[i].words);
        page_free(&page);
    }
}

static void kinds_and_reasons_are_translated_for_people_only(void **state) {
    (void)state;
    language_use("ru");
    for (char *rest = arena_string(shell_arena(), "compile " REMARK " " FAILURE_NAMES), *kind;
         (kind = strsep(&rest, " "));) {
        assert_true(message_is_in(kind_name(kind)));
        assert_string_equal(english(kind_name(kind)), kind);
    }
    Page page = {.width = LEAST_COLUMNS};
    finding_render(&page, &(Finding){.kind = "race", .line = 5}, 0);
    assert_has(text_of(&page), "строка 5: гонка:");
    page_free(&page);
}

static void topics_are_translated_for_people_only(void **state) {
    (void)state;
    const char *list = shell("cudalab list --path --lang sk").out;
    assert_has(list, "Násobenie matíc\n");
    assert_has(list, "tenzorové jadrá");
    assert_string_equal(shell("cudalab list --path --json --lang sk").out, shell("cudalab list --path --json").out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_translated_lesson_fits_the_screen_and_its_slides),
        cmocka_unit_test(diagrams_keep_their_lines),
        cmocka_unit_test(a_diagram_is_one_entry_and_code_is_none),
        cmocka_unit_test(a_fraction_has_its_own_plural),
        cmocka_unit_test(kinds_and_reasons_are_translated_for_people_only),
        cmocka_unit_test(topics_are_translated_for_people_only),
    };
    return cmocka_run_group_tests(tests, open_catalogues, shell_close);
}
