// The keys, and how to read a result.
#include "tui/screen/app.h"
#include "tui/text/markdown.h"

// clang-format off
static const char mouse[] =
    "## " M_("The mouse") "\n"
    M_("The wheel scrolls the pane under it. A click chooses a pane, a value, an arrow, a result, a picture, an "
       "element or a lesson, or presses a key of the bottom line. Hold Shift to select text.") "\n\n";

static const char reading_results[] =
    "## " M_("Reading a result") "\n"
    M_("Every element of the output is compared with a reference from the CPU.") "\n\n"
    "- " M_("`✓ correct` is a right output with no finding. `✗` is a wrong output, or a finding such as a race, even "
            "if the output happens to be right. `! error` and `- not run` leave no output to compare.") "\n"
    "- " M_("On a GPU a time is the median of repeated runs, with the cache flushed. A time with `~` is the "
            "simulator's estimate, and no measurement.") "\n"
    "- " M_("Counters and findings always come from the simulator. Beside a GPU it runs afterwards, at a smaller "
            "size.") "\n"
    "- " M_("GB/s counts the bytes that any solution must read and write. The %% after it is of a large copy's.") "\n"
    "- " M_("`2.1x` is the speed-up over the first correct row, and `≈` means no clear difference.") "\n\n";

static const char reading_counters[] =
    "## " M_("Reading the counters") "\n"
    M_("A request is one load or store by one warp. In the source's margin, for the selected result:") "\n\n"
    "- " M_("`ld 4 sect` and `st 4 sect`: the 32-byte sectors of global memory that a load or a store touches.") "\n"
    "- " M_("`sh 8 wf`: the wavefronts (steps) that a request to shared memory takes. An 8-way bank conflict takes "
            "8.") "\n"
    "- " M_("`90%% collide`: atomics that meet another lane of their warp at one address.") "\n"
    "- " M_("`50%% diverge`: branches at which a warp's lanes go different ways. `3 lanes`: how many of the 32 are active.") "\n"
    "- " M_("`~40%% time`: the line's share of the estimated time of all lines.") "\n";

static const char own_program[] =
    "## " M_("Your own program") "\n"
    M_("The first row is the whole program. Each other row is the first launch of a kernel at one grid and block, "
       "captured with its memory.") "\n\n"
    "- " M_("Another block, grid or shared size runs only that launch again. It is `✓ correct` if it has no finding "
            "and leaves what the program's own launch leaves. Whether that is the right answer, only you know.") "\n"
    "- " M_("Another value of a macro builds and runs the program again, from a copy of its files. `? in doubt` "
            "means that it does not do what the file's own value does.") "\n"
    "- " M_("On a GPU a kernel's time is the median of repeated runs, with the cache flushed. A time with `~` is the "
            "simulator's estimate. Counters and findings always come from the simulator.") "\n\n";

static const char debugger[] =
    "## " M_("The debugger's keys") "\n"
    "- " M_("`n` goes to the next line, `s` also into a call, `c` to the next stop, and `b` to the next barrier. With "
            "Shift they go backwards.") "\n"
    "- " M_("`←` and `→` choose the thread, `[` and `]` the block, and `<` and `>` one of a variant's launches.") "\n"
    "- " M_("`w` goes to the first NaN, `W` to the first infinity, and `r` to each access of a race in turn.") "\n"
    "- " M_("`v` shows the Warp picture in place of the source, and back. Its keys then move the thread too.") "\n\n"
    "## " M_("Commands, after `:`") "\n"
    "- " M_("`print sum * 2`, `print in[i]@8` for eight elements, and `lanes i` for the whole warp.") "\n"
    "- " M_("`display tile` chooses the array on the screen.") "\n"
    "- " M_("`thread 3,1 block 2,0` and `line 12 round 3` go there.") "\n"
    "- " M_("`break 12 if i == 3` and `watch out[5]` make stops, and `delete` removes them.") "\n"
    "- " M_("`origin sum` goes back to the thread and line that made the value.") "\n";
// clang-format on

void help_open(App *app) {
    app->view_before_help = app->view;
    app->view = &help_view;
}

static void help_render(Page *page, const App *app) {
    if (app->view_before_help == &debug_view) {
        markdown_render(page, message_shown(&page->arena, debugger));
        return;
    }
    keys_render(page, app->own.program != NULL);
    markdown_render(page, message_shown(&page->arena, mouse));
    markdown_render(page, message_shown(&page->arena, app->own.program ? own_program : reading_results));
    markdown_render(page, message_shown(&page->arena, reading_counters));
}

static void draw(App *app) {
    Box box = layout_make(app->columns, app->rows, PANE_THEORY, 0, 0).whole;
    Page page = {.width = box_text_width(box)}, title = pane_title(box, M_("Help"));
    help_render(&page, app);
    pane_draw(box, true, &title, &page, &app->help_scroll);
    page_free(&page);
}

static void act(App *app, Action action, int key) {
    (void)key;
    if (action == ACTION_BACK || action == ACTION_ENTER)
        app->view = app->view_before_help;
    scroll_act(&app->help_scroll, action);
}

static void footer(App *app, Page *page) {
    (void)app;
    footer_keys(page, HINT("↑↓ scroll") HINT("Esc back") HINT("q back"));
}

const View help_view = {draw, act, NULL, footer};
