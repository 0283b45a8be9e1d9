#include "remote/client.h"
#include "exec/program.h"

#include "base/file.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FAREWELL_MS = 200, BACKGROUND_NICENESS = 10 };

static bool start_child(Client *client, const WorkerOptions *options, bool quiet, Error *error) {
    int requests[2], replies[2];
    Scratch scratch = {0};
    if (options->sandbox && !scratch_open(&scratch, options->sandbox, ROLE_WORKER, error))
        return false;
    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0) {
        error_fill(error, ERROR_UNAVAILABLE, NULL, NULL, 0, "cannot make a pipe: %s", strerror(errno));
        scratch_close(&scratch);
        return false;
    }
    char device[16];
    snprintf(device, sizeof device, "%d", options->device);
    const char *arguments[] = {path_self(), "worker",
                               "--backend", backend_name(options->backend),
                               "--profile", options->profile,
                               "--device",  device,
                               NULL,        NULL,
                               NULL};
    const char **flags = arguments + COUNT_OF(arguments) - 3;
    if (options->no_analysis)
        *flags++ = "--no-analysis";
    if (options->lock_step)
        *flags = "--lock-step";
    scratch.sandbox.readable = (const char *[]){runtime_library(&scratch.arena), NULL};
    const char *const *command = sandbox_command(&scratch.arena, &scratch.sandbox, arguments);
    *client = (Client){.to_worker = requests[1], .inbox.descriptor = replies[0], .scratch = scratch};
    signal(SIGPIPE, SIG_IGN); // a worker that has died shows as the end of its output
    bool ok = process_start(command, requests[0], replies[1], quiet ? -1 : STDERR_FILENO, &client->process, error);
    close(requests[0]);
    close(replies[1]);
    if (!ok) {
        close(requests[1]);
        close(replies[0]);
        scratch_close(&client->scratch);
        *client = (Client){0};
    }
    return ok;
}

bool client_start(Client *client, const WorkerOptions *options, bool quiet, bool background, Error *error) {
    if (options->link) {
        *client = (Client){.channel = channel_open(options->link, options, background)};
        return true;
    }
    bool ok = start_child(client, options, quiet, error);
    if (ok && background)
        setpriority(PRIO_PROCESS, (id_t)client->process, BACKGROUND_NICENESS);
    return ok;
}

static Label end_child(Client *client) {
    // An idle worker leaves by itself when its input ends. One that is busy is told to stop first, so that it tidies
    // up.
    message_send(client->to_worker, json_pack("{ss}", "op", "cancel"));
    close(client->to_worker);
    poll(&(struct pollfd){.fd = client->inbox.descriptor}, 1, FAREWELL_MS);
    int status = process_end(client->process);
    close(client->inbox.descriptor);
    text_free(&client->inbox.pending);
    scratch_close(&client->scratch);
    return process_ending(status);
}

Label client_end(Client *client) {
    Label how = client->process ? end_child(client) : client->channel ? client->channel->how : (Label){""};
    if (client->channel)
        channel_close(client->channel);
    *client = (Client){0};
    return how;
}

bool client_is_open(const Client *client) {
    return client->process || client->channel;
}

int client_descriptor(const Client *client) {
    return client->channel ? client->channel->descriptor : client->process ? client->inbox.descriptor : -1;
}

void client_send(Client *client, json_t *message) {
    if (client->channel)
        channel_send(client->channel, message);
    else if (client->process)
        message_send(client->to_worker, message);
    else
        json_decref(message);
}

bool client_take(Client *client, json_t **message) {
    if (client->channel)
        return channel_take(client->channel, message);
    Inbox *inbox = &client->inbox;
    while (client->process && !inbox->closed && !inbox_line(inbox) &&
           poll(&(struct pollfd){inbox->descriptor, POLLIN, 0}, 1, 0) > 0)
        inbox_fill(inbox);
    return inbox_take(inbox, message);
}

ChannelState client_state(const Client *client) {
    return client->channel ? client->channel->state : client->inbox.closed ? CHANNEL_ENDED : CHANNEL_OPEN;
}
