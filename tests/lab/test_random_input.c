// 10,000 seeded keys, mouse events and resizes, on a terminal of the test's own. CUDALAB_TEST_SEED gives others.
#include "base/control.h"
#include "tests/support/shell.h"
#include "tui/screen/keys.h"
#include "tui/terminal/terminal.h"

#include <errno.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EVENTS = 10000, LONGEST_BURST = 8, PATIENCE_SECONDS = 120, NUDGE_MS = 300, LAST_NAMED = BACKSPACE };

#define CLEAR "\033[H\033[2J"

static const char *const sessions[] = {
    "cudalab",
    "cudalab --present",
    "cudalab --ascii doubling",
    "NO_COLOR=1 cudalab tiles",
    "TERM=xterm cudalab --present luck",
    "cudalab --theme light --no-analysis strip",
    "LC_ALL=C cudalab --present tongues",
    "cudalab --lock-step total",
    "cudalab pipeline",
};

// As xterm sends them.
static const char *const named[LAST_NAMED - KEY_NAMED + 1] = {
    [UP - KEY_NAMED] = "\033OA",       [DOWN - KEY_NAMED] = "\033OB",          [LEFT - KEY_NAMED] = "\033OD",
    [RIGHT - KEY_NAMED] = "\033OC",    [SHIFT_LEFT - KEY_NAMED] = "\033[1;2D", [SHIFT_RIGHT - KEY_NAMED] = "\033[1;2C",
    [PAGE_UP - KEY_NAMED] = "\033[5~", [PAGE_DOWN - KEY_NAMED] = "\033[6~",    [HOME - KEY_NAMED] = "\033OH",
    [END - KEY_NAMED] = "\033OF",      [BACK_TAB - KEY_NAMED] = "\033[Z",      [BACKSPACE - KEY_NAMED] = "\177",
};

static const char *const other_keys[] = {"y",
                                         "ğ",
                                         "漢",
                                         "\u0301",
                                         "\xff",
                                         "\033OP",
                                         "\025",
                                         "\177",
                                         "\n100\n",
                                         "\n7x5\n",
                                         "\n0\n",
                                         "\n2^99\n",
                                         "\nauto\n",
                                         "\033[<0;;M",
                                         "\033[M !!",
                                         "\033[<0;999999999999;1M",
                                         "\033]11;rgb:ffff/ffff/ffff\a",
                                         "\033]11;rgb:/\a"};

static unsigned short seed[3] = {1, 2, 3};
static int keys[256], key_count, terminal, session;
static pid_t lab;
static struct winsize size;
static bool pressed[ACTION_NONE + 1];
static Text history; // of this session, for a failure

static int pick(size_t count) {
    return (int)((size_t)nrand48(seed) % count);
}

static void give_up(const char *what) {
    size_t tail = history.length > 600 ? history.length - 600 : 0;
    Text clean = {0};
    text_add_clean(&clean, history.data + tail, history.length - tail);
    if (lab)
        kill(lab, SIGKILL);
    fail_msg("the lab %s at %dx%d, after ...%s\n%s", what, size.ws_col, size.ws_row, clean.data, shell("cat log").out);
}

static void open_lab(void) {
    const char *line = arena_format(shell_arena(),
                                    "exec env TERM=xterm-256color VISUAL=true %s --backend sim --timeout 2 "
                                    "--lessons pack 2>log",
                                    sessions[session]);
    lab = forkpty(&terminal, NULL, NULL, &size);
    if (!lab)
        _exit(execl("/bin/sh", "sh", "-c", line, NULL));
    assert_true(lab > 0);
}

// The sanitizers write to the log.
static void close_lab(void) {
    int status = 0;
    waitpid(lab, &status, 0);
    close(terminal);
    lab = 0;
    if (status || shell("cat log").out[0])
        give_up("has ended badly");
}

// A lab that has ended shows when it is read from.
static void type(const char *bytes) {
    text_add(&history, bytes);
    assert_true(write(terminal, bytes, strlen(bytes)) > 0 || errno == EIO);
}

// Adds what the lab writes, or types the `nudge` if that is nothing. False once it has ended.
static bool read_lab(Text *output, double start, const char *nudge) {
    char bytes[65536];
    if (clock_seconds() - start > PATIENCE_SECONDS)
        give_up("hangs");
    if (poll(&(struct pollfd){terminal, POLLIN, 0}, 1, NUDGE_MS) <= 0) {
        type(nudge);
        return true;
    }
    ssize_t count = read(terminal, bytes, sizeof bytes);
    if (count > 0)
        text_append(output, bytes, (size_t)count);
    return count > 0;
}

// The lab answers Ctrl-L by clearing the screen. Yields whether what came until then tells of work under way.
// A question or a broken sequence may swallow the key, so it is sent again.
static bool await_repaint(void) {
    Text output = {0};
    type("\f");
    for (double start = clock_seconds(); !strstr(text_string(&output), CLEAR);) {
        if (!read_lab(&output, start, "\f")) { // a click may hit "q quit"
            close_lab();
            open_lab();
        }
    }
    bool busy = strstr(text_string(&output), "Drawing") || strstr(text_string(&output), "Waiting for the result");
    text_free(&output);
    return busy;
}

// Keys would otherwise cancel every run before its picture is there to steer.
static void await_picture(void) {
    await_repaint();
    for (double start = clock_seconds(); await_repaint(); usleep(20000))
        if (clock_seconds() - start > PATIENCE_SECONDS)
            give_up("never draws its picture");
}

static void resize(void) {
    bool tiny = pick(8) == 0;
    size.ws_col = (unsigned short)(tiny ? 1 + pick(45) : 40 + pick(160));
    size.ws_row = (unsigned short)(tiny ? 1 + pick(16) : 14 + pick(40));
    ioctl(terminal, TIOCSWINSZ, &size);
}

static void point(void) {
    static const int buttons[] = {0, 0, 0, 0, 64, 65, 65, 2};
    char report[64];
    int button = buttons[pick(COUNT_OF(buttons))], column = 1 + pick(size.ws_col + 2U),
        row = 1 + pick(size.ws_row + 2U);

    snprintf(report, sizeof report, "\033[<%d;%d;%dM\033[<%d;%d;%dm", button, column, row, button, column, row);
    type(report);
}

static void press_key(void) {
    int key = keys[pick((size_t)key_count)];
    pressed[action_of(key)] = true;
    type(key > KEY_NAMED ? named[key - KEY_NAMED] : (char[]){(char)key, '\0'});
}

static void send_event(void) {
    int kind = pick(100);
    if (kind < 4) {
        await_repaint();
        resize();
    } else if (kind < 20) {
        point();
    } else if (kind < 25) {
        type(other_keys[pick(COUNT_OF(other_keys))]);
    } else if (kind < 30) {
        type("\033");
    } else {
        press_key();
    }
}

static void quit_lab(void) {
    Text output = {0};
    pressed[ACTION_QUIT] = true;
    type("\033q");
    for (double start = clock_seconds(); read_lab(&output, start, "\033q");)
        continue;
    close_lab();
    text_free(&output);
    text_free(&history);
}

static void the_lab_neither_crashes_nor_hangs(void **state) {
    (void)state;
    const char *given = getenv("CUDALAB_TEST_SEED");
    seed[2] = given ? (unsigned short)strtol(given, NULL, 10) : 0;
    shell("mkdir pack; for p in picture exercise analysed talk code; do cp \"$ROOT\"/tests/fixtures/${p}_lessons/* "
          "pack; done");
    for (int key = 1; key <= LAST_NAMED; key = key == 0x7f ? KEY_NAMED + 1 : key + 1)
        if (action_of(key) != ACTION_NONE && action_of(key) != ACTION_QUIT)
            keys[key_count++] = key;
    int sent = 0;
    for (session = 0; session < (int)COUNT_OF(sessions); session++) {
        size = (struct winsize){.ws_row = 40, .ws_col = 140};
        open_lab();
        await_picture();
        while (sent < EVENTS * (session + 1) / (int)COUNT_OF(sessions)) {
            for (int burst = 1 + pick(LONGEST_BURST); burst; burst--, sent++)
                send_event();
            if (pick(5))
                await_repaint();
            else
                await_picture();
        }
        quit_lab();
    }
    for (int action = 0; action < ACTION_NONE; action++)
        if (!pressed[action])
            fail_msg("no key of action %d was sent", action);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_lab_neither_crashes_nor_hangs)};
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
