// The link to `cudalab exec`. The report is of the program's first process. Any other has a simulated GPU of its own,
// and tells only what must not be missed.
#include "base/json.h"
#include "base/json_lines.h"
#include "shim/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_PROCESS "CUDALAB_FIRST_PROCESS" // Python loads this library late, so sitecustomize.py sets it too

static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
static int descriptor = -1;
static bool is_first;

__attribute__((constructor)) static void name_first_process(void) {
    Label number;
    snprintf(number.text, sizeof number.text, "%d", getpid());
    setenv(FIRST_PROCESS, number.text, false);
}

static bool is_the_pipe(const json_t *inode) {
    struct stat pipe;
    return !inode || (!fstat(descriptor, &pipe) && (json_int_t)pipe.st_ino == json_integer_value(inode));
}

bool records_open(int inherited, const json_t *settings) {
    const char *first = getenv(FIRST_PROCESS);
    const json_t *inode = json_object_get(settings, "pipe");
    is_first = !first || strtol(first, NULL, 10) == getpid();
    descriptor = inherited;
    if (!is_first && !is_the_pipe(inode))
        descriptor = open(json_text_at(settings, "pipe_path"), O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return is_the_pipe(inode) && fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0;
}

void records_after_fork(void) {
    pthread_mutex_init(&writing, NULL);
    is_first = false;
}

bool shim_is_first_process(void) {
    return is_first;
}

// A pipe keeps only short writes in one piece.
static void lock_pipe(short type) {
    while (fcntl(descriptor, F_SETLKW, &(struct flock){.l_type = type}) && errno == EINTR) {
    }
}

void shim_record(const char *kind, json_t *details) {
    if (!is_first && text_word_index("finding lacking stopped ended progress timed_events", kind) < 0) {
        json_decref(details);
        if (!text_is(kind, "launch"))
            return;
        kind = "launch_elsewhere";
        details = json_true();
    }
    pthread_mutex_lock(&writing);
    lock_pipe(F_WRLCK);
    message_send(descriptor, json_pack("{so}", kind, details));
    lock_pipe(F_UNLCK);
    pthread_mutex_unlock(&writing);
}
