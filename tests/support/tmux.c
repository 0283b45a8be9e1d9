#include "tests/support/tmux.h"

#include "base/control.h"

#include <unistd.h>

enum { FRAME_SECONDS = 5, POLL_MICROSECONDS = 20000 };

// A frame comes in several pieces, and after the last the lab puts its hidden cursor in the top left corner.
const char *screen(void) {
    for (double start = clock_seconds();; usleep(POLL_MICROSECONDS)) {
        const char *out =
            shell(TMUX "display -p '#{alternate_on}#{cursor_flag} #{cursor_x},#{cursor_y}.' \\; capture-pane -p").out;
        if (!text_starts(out, "10") || text_starts(out, "10 0,0.") || clock_seconds() - start > FRAME_SECONDS)
            return strchr(out, '\n') ? strchr(out, '\n') + 1 : out;
    }
}

const char *wait_until(const char *words, bool present) {
    for (double start = clock_seconds();; usleep(POLL_MICROSECONDS)) {
        const char *now = screen();
        if ((strstr(now, words) != NULL) == present)
            return now;
        if (clock_seconds() - start > AWAIT_SECONDS) {
            fputs(now, stderr); // cmocka cuts a message of this length
            fail_msg("\"%s\" %s", words, present ? "never came" : "never went");
        }
    }
}

const char *see(const char *words) {
    return wait_until(words, true);
}

const char *see_idle(void) {
    see("q quit"); // a notice or a prompt would hide "Esc stop"
    return wait_until("Esc stop", false);
}

void press(const char *keys) {
    assert_int_equal(shell(TMUX "send-keys %s", keys).code, 0);
}

void mouse(int button, const char *words, int offset) {
    const char *shown = see(words), *line = shown, *at = strstr(shown, words);
    int row = 1;
    for (; strchr(line, '\n') < at; row++)
        line = strchr(line, '\n') + 1;
    int column = 1 + text_width(arena_copy(shell_arena(), line, (size_t)(at - line))) + offset;
    press(arena_format(shell_arena(), "-l '\033[<%d;%d;%dM\033[<%d;%d;%dm'", button, column, row, button, column, row));
}

// On a narrow screen the first v may only bring the picture into view, so each press waits for the tabs to change.
void show_picture(const char *title) {
    const char *wanted = arena_format(shell_arena(), "[%s]", title);
    for (const char *now = screen(); !strstr(now, wanted); now = screen()) {
        const char *frame = strstr(now, "├") ? strstr(now, "├") : strstr(now, "┣"),
                   *tab = frame ? strchr(frame, '[') : NULL;
        press("v");
        if (tab)
            wait_until(arena_copy(shell_arena(), tab, strcspn(tab, "]") + 1), false);
        else
            see("┣");
    }
}

void command(const char *line) {
    shell_write("line", line);
    press("-l \"$(cat line)\"");
    press("Enter");
}

void start_until(int columns, int rows, const char *arguments, const char *words) {
    assert_int_equal(
        shell(TMUX "new-session -d -x %d -y %d \"env PATH='$PATH' PS1='ready> ' HISTFILE= bash --norc --noediting\"",
              columns, rows)
            .code,
        0);
    see("ready>");
    command(arena_format(shell_arena(), "stty -g >modes; lab() { cudalab --backend %s \"$@\"; }; lab %s",
                         shell_backend(), arguments));
    see(words);
}

void start(int columns, int rows, const char *arguments) {
    start_until(columns, rows, arguments, "q quit");
}

// The lab may still write its state as it ends.
void close_terminal(void) {
    const char *lab = shell("printf %%s $(pgrep -d, -P $(" TMUX "display -p '#{pane_pid}'))").out;
    shell(TMUX "kill-server; rm -f tmux");
    if (lab[0])
        shell_await(arena_format(shell_arena(), "! ps -o stat= -p %s | grep -qv '^Z'", lab));
}

int stop(void **state) {
    (void)state;
    close_terminal();
    return shell("rm -rf cudalab").code;
}

// A line that is typed before the lab has put back the terminal's modes would have no end.
static void await_shell(void) {
    shell_await(TMUX "display -p '#{alternate_on} #{pane_current_command}' | grep -qx '0 bash'");
}

void quit_lab(void) {
    press("q");
    await_shell();
}

void assert_terminal_restored(const char *status) {
    await_shell();
    command("s=$?; stty -g | cmp - modes && echo restored-$s");
    see(status);
    assert_string_equal(
        shell(TMUX "display -p '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}#{mouse_any_flag}#{mouse_sgr_flag}'")
            .out,
        "01000\n");
}
