// The lab's end of a worker: starts it, talks to it without ever waiting, and ends it.
#pragma once
#include "worker/protocol.h"
#include "worker/worker.h"

#include <sys/types.h>

typedef struct {
    pid_t process; // 0 while there is none
    int to_worker;
    Inbox inbox;
} Client;

// A `quiet` worker's stderr is dropped: it would be written across the screen.
bool client_start(Client *client, const WorkerOptions *options, bool quiet, Error *error);

// Yields how it ended, in words.
Label client_end(Client *client);
