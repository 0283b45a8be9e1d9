#include "tui/terminal/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

// From term.h, whose other macros take such names as `lines` and `columns`.
struct term;
int setupterm(const char *name, int descriptor, int *status);
struct term *set_curterm(struct term *terminal);
int del_curterm(struct term *terminal);

// xterm's: report buttons and the wheel, in decimal; and tell the colour of the background.
#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1000l"
#define ASK_BACKGROUND "\033]11;?\a"

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

static SCREEN *screen;
static bool uses_mouse;
static sigset_t while_waiting, own_mask;
static struct sigaction own_suspension;
static volatile sig_atomic_t ending_signal, must_suspend;

// For a crash, where curses must not be called.
static struct termios modes_before;
static Text leave_sequence;

static bool load_description(Error *error) {
    int status = 0;
    const char *name = getenv("TERM");
    return (setupterm(NULL, STDOUT_FILENO, &status) == OK && tigetstr("cup")) ||
           FAIL(error, ERROR_UNAVAILABLE, "the terminal type \"%s\" is unknown, or cannot move its cursor",
                name ? name : "");
}

bool terminal_facts(TerminalFacts *facts, Error *error) {
    bool ok = load_description(error);
    if (ok)
        *facts = (TerminalFacts){tigetnum("cols"), tigetnum("lines"), tigetnum("colors") > 0 ? tigetnum("colors") : 0};
    del_curterm(set_curterm(NULL));
    return ok;
}

static void note_ending(int number) {
    ending_signal = number;
}

static void note_suspension(int number) {
    must_suspend = number;
}

static void restore_and_die(int number) {
    if (write(STDOUT_FILENO, leave_sequence.data, leave_sequence.length) >= 0)
        tcsetattr(STDIN_FILENO, TCSANOW, &modes_before);
    raise(number);
}

// Signals are let in only during the wait, so none can slip between a look at its flag and the sleep.
static void take_signals(void) {
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        text_add(&leave_sequence, tigetstr(capabilities[i]) ? tigetstr(capabilities[i]) : "");
    text_add(&leave_sequence, uses_mouse ? MOUSE_OFF : "");
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND},
                  NULL);
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGWINCH);
    sigaddset(&held, SIGTSTP);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        sigaction(ending_signals[i], &(struct sigaction){.sa_handler = note_ending}, NULL);
        sigaddset(&held, ending_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &held, &while_waiting);
}

static void send_if(bool wanted, const char *sequence) {
    fputs(wanted ? sequence : "", stdout);
    fflush(stdout);
}

// Resizing is left to the handler that curses installs.
bool terminal_open(bool mouse, Error *error) {
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return FAIL(error, ERROR_INPUT,
                    "the lab needs a terminal. For a script or a pipe there are `cudalab list`, `show` and `run`");
    if (!terminal_facts(&(TerminalFacts){0}, error))
        return false;
    tcgetattr(STDIN_FILENO, &modes_before);
    // Unless curses finds a handler here, it ignores the signal during each refresh, which discards one that waits.
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = note_suspension}, NULL);
    screen = must(newterm(NULL, stdout, stdin));
    bool like_xterm = tigetstr("kmous") != NULL;
    uses_mouse = mouse && like_xterm;
    take_signals();
    curs_set(0);
    terminal_start_input();
    send_if(uses_mouse, MOUSE_ON);
    // The Linux console would print the question.
    send_if(like_xterm && !text_starts(termname(), "linux"), ASK_BACKGROUND);
    return true;
}

static void give_back(void) {
    send_if(uses_mouse, MOUSE_OFF);
    endwin();
}

void terminal_close(void) {
    give_back();
    delscreen(screen);
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
    sigprocmask(SIG_SETMASK, &while_waiting, NULL);
}

// The other program shares this process group, so Ctrl-Z must stop both.
void terminal_lend(void) {
    give_back();
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &own_suspension);
    sigprocmask(SIG_SETMASK, &while_waiting, &own_mask);
}

void terminal_take_back(void) {
    sigprocmask(SIG_SETMASK, &own_mask, NULL);
    sigaction(SIGTSTP, &own_suspension, NULL);
    terminal_repaint();
    refresh();
    send_if(uses_mouse, MOUSE_ON);
}

static void suspend(void) {
    must_suspend = 0;
    terminal_lend();
    raise(SIGTSTP);
    terminal_take_back();
}

bool terminal_wait(const int *others, int count, int milliseconds) {
    struct pollfd watched[1 + MOST_WATCHED] = {{STDIN_FILENO, POLLIN, 0}};
    for (int i = 0; i < count; i++)
        watched[1 + i] = (struct pollfd){others[i], POLLIN, 0};
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    int ready = ppoll(watched, 1 + (nfds_t)count, milliseconds < 0 ? NULL : &limit, &while_waiting);
    if (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        ending_signal = SIGHUP;
    if (must_suspend)
        suspend();
    return ready != 0;
}

bool terminal_must_end(void) {
    return ending_signal;
}

void terminal_copy(const char *text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strlen(text);
    fputs("\033]52;c;", stdout);
    for (size_t at = 0; at < length; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++)
            bits = bits << 8 | (i < length ? (unsigned char)text[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            putchar(at + i <= length ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    putchar('\a');
    fflush(stdout);
}
