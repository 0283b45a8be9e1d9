// The lab's end of a worker: starts it, talks to it without ever waiting, and ends it. The worker is a child of this
// process, or is at the far end of the options' link.
#pragma once
#include "remote/link.h"
#include "sandbox/scratch.h"

#include <sys/types.h>

// Zeroed, it has no worker.
typedef struct {
    pid_t process;
    int to_worker;
    Inbox inbox;
    Scratch scratch;  // of a worker in the sandbox
    Channel *channel; // in place of those
} Client;

// A `quiet` worker's stderr is dropped: it would be written across the screen. One in the `background` gives way to all
// other processes.
bool client_start(Client *client, const WorkerOptions *options, bool quiet, bool background, Error *error);
Label client_end(Client *client); // yields how it ended, in words

bool client_is_open(const Client *client);
int client_descriptor(const Client *client);       // -1 if there is none
void client_send(Client *client, json_t *message); // releases it

// False when nothing more has come. `message` is NULL for a line that is no JSON.
bool client_take(Client *client, json_t **message);
ChannelState client_state(const Client *client); // once all has been taken
