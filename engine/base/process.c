#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 20 };

bool process_start(const char *const *arguments, int in, int out, int err, pid_t *child, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int sources[] = {in, out, err};
    for (int target = 0; target < 3; target++) {
        if (sources[target] < 0)
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, sources[target], target);
    }
    // A Ctrl-Z that reaches the child before it has left our group would stop it short of exec, and us with it for
    // ever.
    sigset_t all, held;
    sigfillset(&all);
    sigemptyset(&held);
    sigaddset(&held, SIGTSTP);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &held);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int cause = posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause == 0 || FAIL(error, ERROR_UNAVAILABLE, "cannot start %s: %s", arguments[0], strerror(cause));
}

static int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

int process_end(pid_t child) {
    kill(-child, SIGKILL);
    return wait_for(child);
}

int process_end_within(pid_t child, int milliseconds) {
    siginfo_t ended = {0};
    for (; milliseconds > 0 && waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid;
         milliseconds--)
        poll(NULL, 0, 1);
    return process_end(child);
}

Label process_ending(int status) {
    Label how;
    if (WIFSIGNALED(status))
        snprintf(how.text, sizeof how.text, "%s", strsignal(WTERMSIG(status)));
    else
        text_print(how.text, sizeof how.text, M_("exit status %d"), WEXITSTATUS(status));
    return how;
}

typedef struct Running {
    pid_t group;
    struct Running *next;
} Running;

static struct {
    pthread_mutex_t lock;
    Running *first;
    bool held;
} running = {.lock = PTHREAD_MUTEX_INITIALIZER};

void process_hold(bool held) {
    pthread_mutex_lock(&running.lock);
    running.held = held;
    for (const Running *one = running.first; one; one = one->next)
        kill(-one->group, held ? SIGSTOP : SIGCONT);
    pthread_mutex_unlock(&running.lock);
}

static void enlist(Running *one) {
    pthread_mutex_lock(&running.lock);
    one->next = running.first;
    running.first = one;
    if (running.held)
        kill(-one->group, SIGSTOP);
    pthread_mutex_unlock(&running.lock);
}

static void strike_off(const Running *one) {
    pthread_mutex_lock(&running.lock);
    Running **link = &running.first;
    while (*link != one)
        link = &(*link)->next;
    *link = one->next;
    pthread_mutex_unlock(&running.lock);
}

bool process_filter(const char *const *arguments, int in, size_t limit, Control *control, Text *output, int *status,
                    Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, ERROR_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
    pid_t child = 0;
    bool ok = process_start(arguments, in, ends[1], ends[1], &child, error);
    close(ends[1]);
    Running one = {.group = child};
    if (child > 0)
        enlist(&one);
    while (ok) {
        if (control_stopped(control)) {
            process_end(child);
            ok = FAIL(error, ERROR_STOPPED, "stopped");
        } else if (poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, POLL_MS) > 0) {
            char chunk[4096];
            ssize_t got = read(ends[0], chunk, sizeof chunk);
            if (got <= 0) {
                *status = wait_for(child);
                break;
            }
            if (output->length < limit)
                text_append(output, chunk, (size_t)got);
        }
    }
    if (one.group > 0)
        strike_off(&one);
    close(ends[0]);
    return ok;
}
