// What goes on the screen, without a screen: Markdown, code, result rows and the layout.
#include "report/finding.h"
#include "tests/support/shell.h"
#include "tui/terminal/layout.h"
#include "tui/text/analysis.h"
#include "tui/text/markdown.h"
#include "tui/text/pages.h"

static void assert_page(Page *page, const char *wanted) {
    Text text = {0};
    page_text(page, &text);
    assert_string_equal(text_string(&text), wanted);
    text_free(&text);
    page_free(page);
}

static void markdown_is_wrapped(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"# Title\nOne two three four\nfive six.", "Title\n\nOne two three\nfour five six.\n"},
        {"- one two three four\n  - inner\n- next\n\nAfter.", "• one two three\n  four\n  • inner\n• next\n\nAfter.\n"},
        {"3. a\n4. b", "3. a\n4. b\n"},
        {"abcdefghijklmnopqrstuvwxyz", "abcdefghijklmnop\nqrstuvwxyz\n"},
        {"漢字漢字漢字漢字漢字", "漢字漢字漢字漢字\n漢字\n"},
        {"f<int> &lt; &#27;[1m", "f<int> < ␛[1m\n"},
        {"```\n  a\n\n\tb\n```", "  a\n\n    b\n"},
        {"> one two three four", "  one two three\n  four\n"},
        {"|a|n|\n|---|--:|\n|one two three four|7|\n|`x`|[12](?)|\n\nEnd.",
         "a              n\n────────────  ──\none two        7\nthree four\nx             12\n\nEnd.\n"},
        {"|a|b|\n|---|---|\n|abcdefghi|jklmnopqr|\n|c||", "a: abcdefghi\nb: jklmnopqr\n\na: c\nb:\n"},
        {"[a tree](lesson:x/05-sum) [b](c.org)", "a tree (x/05) b\n(c.org)\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Page page = {.width = 16};
        markdown_render(&page, cases[i][0]);
        assert_page(&page, cases[i][1]);
    }
}

static void code_is_coloured(void **state) {
    (void)state;
    Page page = {.width = 80};
    markdown_render(&page, "```cuda\nint i = threadIdx.x + 1.5f; // if\n```");
    const Cell *cells = page.lines[0].cells;
    assert_int_equal(cells[0].style, STYLE_KEYWORD);
    assert_int_equal(cells[4].style, STYLE_PLAIN);
    assert_int_equal(cells[8].style, STYLE_BUILTIN);
    assert_int_equal(cells[25].style, STYLE_LITERAL);
    assert_int_equal(cells[31].style, STYLE_COMMENT);
    page_free(&page);
}

static Result timed(Verdict verdict, double time) {
    return (Result){.state = RESULT_DONE,
                    .verdict = verdict,
                    .time = time,
                    .time_low = time - 2,
                    .time_high = time + 2,
                    .plan.bytes = 6e8};
}

static void rows_show_time_bar_bandwidth_and_speed_up(void **state) {
    (void)state;
    Variant variants[] = {{.name = "lost"}, {.name = "naive"}, {.name = "same"}, {.name = "tile"}, {.name = "busy"}};
    Subject subject = {.variants = variants, .variant_count = COUNT_OF(variants), .bytes.text = "8 * n"};
    Lab lab = {.settings.subject = &subject,
               .results = {timed(VERDICT_WRONG, 1200),
                           timed(VERDICT_CORRECT, 600),
                           timed(VERDICT_CORRECT, 597),
                           timed(VERDICT_CORRECT, 250),
                           {.state = RESULT_RUNNING, .phase = PHASE_CHECKING, .fraction = 0.25}}};
    Page page = {.width = 51};
    result_rows_render(&page, &lab, 3);
    assert_page(&page, "  lost  ✗ wrong   1.20 ms ████████\n"
                       "  naive ✓ correct  600 µs ████     1000 GB/s\n"
                       "  same  ✓ correct  597 µs ████     1005 GB/s      ≈\n"
                       "▸ tile  ✓ correct  250 µs █▋       2400 GB/s   2.4x\n"
                       "  busy  checking  25% ███████▎\n");
}

static void an_estimate_is_not_set_against_a_measurement(void **state) {
    (void)state;
    Variant variants[] = {{.name = "old"}, {.name = "new"}};
    Subject subject = {.variants = variants, .variant_count = COUNT_OF(variants), .bytes.text = "8 * n"};
    Lab lab = {.settings.subject = &subject, .results = {timed(VERDICT_CORRECT, 9000), timed(VERDICT_CORRECT, 600)}};
    lab.results[0].simulated = lab.results[0].plan.lock_step = true;
    Page page = {.width = 51};
    result_rows_render(&page, &lab, -1);
    assert_page(&page, "old ✓ correct ~9.00 ms simulated, in lock-step\n"
                       "new ✓ correct  600 µs ████████████ 1000 GB/s\n");
}

static void a_finding_has_its_place_other_line_and_count(void **state) {
    (void)state;
    Finding finding = {.kind = "race",
                       .file = "a.cu",
                       .line = 9,
                       .other_file = "a.h",
                       .other_line = 8,
                       .count = 4096,
                       .cut_short = true,
                       .message = "two meet."};
    Page page = {.width = 80};
    finding_render(&page, &finding, 0);
    assert_page(&page, "a.cu:9: race: two meet.\n  The other line is a.h:8. It happened at least 4,096 times.\n");
}

static void panes_tile_every_screen(void **state) {
    (void)state;
    for (int columns = CRAMPED_COLUMNS; columns <= 300; columns++) {
        for (int rows = CRAMPED_ROWS; rows <= 80; rows++) {
            Pane focus = (Pane)((columns + rows) % PANE_COUNT);
            Layout layout = layout_make(columns, rows, focus, 2 + rows % 17, 1 + columns % 16);
            int area = 0;
            for (const Box *box = layout.panes; box < layout.panes + PANE_COUNT; box++) {
                area += box->width * box->height;
                assert_true(!box->height || (box_text_height(*box) > 0 && box->top + box->height < rows &&
                                             box->left + box->width <= columns));
            }
            assert_int_equal(area, columns * (rows - 2));
            assert_true(layout.panes[focus].height && layout.panes[PANE_RESULTS].height);
        }
    }
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markdown_is_wrapped),
        cmocka_unit_test(code_is_coloured),
        cmocka_unit_test(rows_show_time_bar_bandwidth_and_speed_up),
        cmocka_unit_test(an_estimate_is_not_set_against_a_measurement),
        cmocka_unit_test(a_finding_has_its_place_other_line_and_count),
        cmocka_unit_test(panes_tile_every_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
