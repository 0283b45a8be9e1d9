#include "tui/cli/exec_progress.h"

#include "tui/command/say.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOOK_MS = 20 };

// The line goes when the kernels rest, since the program may then be waiting for the user to type.
static const double SILENCE_SECONDS = 0.7, REDRAW_SECONDS = 0.1, REST_SECONDS = 0.5;

static bool is_our_terminal(int descriptor) {
    struct stat own, other;
    return isatty(descriptor) && fstat(STDERR_FILENO, &own) == 0 && fstat(descriptor, &other) == 0 &&
           own.st_rdev == other.st_rdev;
}

static bool terminal_can_redraw(void) {
    const char *name = getenv("TERM");
    return name && !text_is(name, "dumb");
}

// What goes into a pipe may come out on the terminal, at a time that we cannot know.
static bool output_is_accounted_for(void) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 &&
           (isatty(STDOUT_FILENO) ? is_our_terminal(STDOUT_FILENO)
                                  : S_ISREG(output.st_mode) || S_ISCHR(output.st_mode));
}

ProgressLine progress_line_new(void) {
    double now = clock_seconds();
    return (ProgressLine){.is_enabled = isatty(STDERR_FILENO) && output_is_accounted_for() && terminal_can_redraw(),
                          .started = now,
                          .printed_at = now};
}

void progress_line_erase(ProgressLine *line) {
    if (line->is_drawn)
        fputs("\r\033[K", stderr);
    line->is_drawn = false;
}

void progress_line_show(ProgressLine *line, uint64_t launches, double fraction) {
    double now = clock_seconds();
    bool runs = fraction >= 0 && fraction < 1;
    if (runs || launches != line->launches)
        line->advanced_at = now;
    line->launches = launches;
    if (now - line->advanced_at > REST_SECONDS || tcgetpgrp(STDERR_FILENO) != getpgrp()) {
        progress_line_erase(line);
        return;
    }
    if (!line->is_enabled || line->is_in_line || now - line->printed_at < SILENCE_SECONDS ||
        now - line->drawn_at < REDRAW_SECONDS)
        return;
    // A line that wrapped could not be erased, so the terminal is told to cut it off.
    fputs("\r\033[?7l", stderr);
    if (runs)
        say(stderr, M_("running for %.0f s: launch %s is at %d%%"), now - line->started, label_count(launches + 1).text,
            (int)(100 * fraction));
    else
        say(stderr, MP_("running for %.0f s: %s launch so far", "running for %.0f s: %s launches so far", launches),
            now - line->started, label_count(launches).text);
    fputs("\033[K\033[?7h", stderr);
    line->is_drawn = true;
    line->drawn_at = now;
}

void progress_line_give_way(ProgressLine *line, int descriptor, const char *bytes, size_t length) {
    if (!length || !is_our_terminal(descriptor))
        return;
    progress_line_erase(line);
    line->is_in_line = bytes[length - 1] != '\n';
    line->printed_at = clock_seconds();
}

// A program that sets the terminal's modes through its stdout, as curses does, draws the screen itself.
static void keep_terminals_alike(ProgressRelay *relay) {
    struct winsize size;
    struct termios modes = relay->modes, real;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(relay->ours, TIOCSWINSZ, &size);
    if (tcgetattr(relay->theirs, &modes) != 0 ||
        (modes.c_iflag == relay->modes.c_iflag && modes.c_lflag == relay->modes.c_lflag &&
         !memcmp(modes.c_cc, relay->modes.c_cc, sizeof modes.c_cc)) ||
        tcgetattr(STDERR_FILENO, &real) != 0)
        return;
    relay->modes = modes;
    modes.c_oflag = real.c_oflag;
    tcsetattr(STDERR_FILENO, TCSANOW, &modes);
    progress_line_erase(&relay->line);
    relay->line.is_enabled = false;
}

// False if there was nothing.
static bool pass_on(ProgressRelay *relay) {
    char bytes[1 << 14];
    ssize_t got = read(relay->ours, bytes, sizeof bytes);
    if (got <= 0)
        return got < 0 && errno == EINTR;
    progress_line_give_way(&relay->line, STDERR_FILENO, bytes, (size_t)got);
    for (ssize_t done = 0; done < got;) {
        ssize_t written = write(STDERR_FILENO, bytes + done, (size_t)(got - done));
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            break;
        done += written > 0 ? written : 0;
    }
    return true;
}

static void *keep_relaying(void *state) {
    ProgressRelay *relay = state;
    const Control *control = relay->control;
    for (bool ends = false; !ends;) {
        poll(&(struct pollfd){relay->ours, POLLIN, 0}, 1, LOOK_MS);
        ends = relay->ends;
        do
            keep_terminals_alike(relay);
        while (pass_on(relay));
        uint64_t total = control->total;
        if (control->phase == PHASE_RUNNING)
            progress_line_show(&relay->line, control->launches, total ? (double)control->done / (double)total : -1);
        else
            progress_line_erase(&relay->line);
    }
    progress_line_erase(&relay->line);
    return NULL;
}

bool progress_relay_open(ProgressRelay *relay, const Control *control) {
    *relay = (ProgressRelay){.line = progress_line_new(), .control = control};
    if (!relay->line.is_enabled || tcgetattr(STDERR_FILENO, &relay->modes) != 0)
        return false;
    relay->modes.c_oflag &= ~(tcflag_t)OPOST; // the real terminal sees to that
    if (openpty(&relay->ours, &relay->theirs, NULL, &relay->modes, NULL) != 0)
        return false;
    tcgetattr(relay->theirs, &relay->modes);
    fcntl(relay->ours, F_SETFL, O_NONBLOCK);
    fcntl(relay->ours, F_SETFD, FD_CLOEXEC);
    fcntl(relay->theirs, F_SETFD, FD_CLOEXEC);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        relay->streams[stream] = stream != STDIN_FILENO && isatty(stream) ? relay->theirs : stream;
    keep_terminals_alike(relay);
    if (pthread_create(&relay->thread, NULL, keep_relaying, relay) == 0)
        return true;
    close(relay->ours);
    close(relay->theirs);
    return false;
}

void progress_relay_close(ProgressRelay *relay) {
    relay->ends = true;
    pthread_join(relay->thread, NULL);
    close(relay->ours);
    close(relay->theirs);
}
