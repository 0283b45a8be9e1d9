// One run of the user's command carries all of a lab's workers, each on a channel of its own. So there is one login
// and one place in a queue, and a worker that must be replaced costs neither. It is made when a channel is opened.
// Nothing here waits: poll a channel's descriptor, and then take its news.
#pragma once
#include "protocol/protocol.h"
#include "remote/command.h"

typedef enum {
    LINK_DOWN, // not needed yet, given back, or lost
    LINK_CONNECTING,
    LINK_QUEUED,
    LINK_PAUSING, // before another try
    LINK_UP,
} LinkState;

typedef enum {
    CHANNEL_OPEN,
    CHANNEL_ENDED,    // its worker has
    CHANNEL_RELEASED, // the link was idle
    CHANNEL_LOST,     // with the link
    CHANNEL_REFUSED,  // no link can be had
} ChannelState;

typedef struct Channel {
    Link *link;
    int number;
    json_t *opening;
    json_t *news;
    int descriptor, bell;
    ChannelState state;
    Label how; // its worker ended
    struct Channel *next;
} Channel;

struct Link {
    const char *line; // the command, for a shell
    double idle_seconds;
    void (*tell)(Link *link); // optional: called when there is something new to show or to ask
    bool tries_anew;          // after it was refused; without this, all later work is refused at once

    LinkState state;
    double since;
    Error trouble; // why it was last lost or refused
    int losses;    // counts those
    bool released, refused;

    RemoteCommand command;
    bool prepared, greeted, was_up, was_asked, writes;
    int tries;
    size_t noise;
    int events, timer;
    Channel *channels;
    int channel_count;
};

void link_close(Link *link);
void link_drop(Link *link, const char *format, ...) PRINTF_LIKE(2, 3); // as if it had been lost

// What the command asks, such as a password; NULL if nothing. A NULL answer gives up.
const char *link_question(const Link *link, bool *secret);
void link_answer(Link *link, const char *answer);
void link_advance(Link *link); // channel_take does it too

Channel *channel_open(Link *link, const WorkerOptions *options, bool background);
void channel_close(Channel *channel);
void channel_send(Channel *channel, json_t *message); // releases it
bool channel_take(Channel *channel, json_t **message);

// channel.c, for link.c
void channels_deliver(Link *link, const json_t *message);
void channels_end(Link *link, ChannelState state);
void link_connect(Link *link); // unless it is up or on its way
void link_send(Link *link, json_t *message);
