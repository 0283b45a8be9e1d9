#include "base/arena.h"
#include "remote/link.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

// Its descriptor wakes for the link's news, and by its bell for those that another channel's user has brought in.
Channel *channel_open(Link *link, const WorkerOptions *options, bool background) {
    Channel *channel = must(malloc(sizeof *channel));
    *channel = (Channel){.link = link,
                         .number = ++link->channel_count,
                         .news = json_array(),
                         .descriptor = epoll_create1(EPOLL_CLOEXEC),
                         .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                         .next = link->channels};
    channel->opening = json_pack("{ss si ss ss si sb sb sb ss}", "op", "open", "channel", channel->number, "backend",
                                 backend_name(options->backend), "profile", options->profile, "device", options->device,
                                 "no_analysis", options->no_analysis, "lock_step", options->lock_step, "background",
                                 background, "sandbox", sandbox_mode_name(options->sandbox));
    link->channels = channel;
    if (link->state == LINK_UP)
        link_send(link, json_incref(channel->opening));
    link_connect(link);
    epoll_ctl(channel->descriptor, EPOLL_CTL_ADD, link->events, &(struct epoll_event){.events = EPOLLIN});
    epoll_ctl(channel->descriptor, EPOLL_CTL_ADD, channel->bell, &(struct epoll_event){.events = EPOLLIN});
    return channel;
}

void channel_close(Channel *channel) {
    Channel **place = &channel->link->channels;
    while (*place != channel)
        place = &(*place)->next;
    *place = channel->next;
    if (channel->state == CHANNEL_OPEN && channel->link->state == LINK_UP)
        link_send(channel->link, json_pack("{ss si}", "op", "close", "channel", channel->number));
    json_decref(channel->opening);
    json_decref(channel->news);
    close(channel->descriptor);
    close(channel->bell);
    free(channel);
}

void channel_send(Channel *channel, json_t *message) {
    if (channel->state == CHANNEL_OPEN && channel->link->state == LINK_UP)
        link_send(channel->link, json_pack("{ss si sO}", "op", "send", "channel", channel->number, "message", message));
    json_decref(message);
}

bool channel_take(Channel *channel, json_t **message) {
    if (!json_array_size(channel->news))
        link_advance(channel->link);
    eventfd_read(channel->bell, &(eventfd_t){0});
    *message = json_incref(json_array_get(channel->news, 0));
    json_array_remove(channel->news, 0);
    return *message != NULL;
}

static void end(Channel *channel, ChannelState state) {
    if (channel->state != CHANNEL_OPEN)
        return;
    channel->state = state;
    eventfd_write(channel->bell, 1);
}

void channels_deliver(Link *link, const json_t *message) {
    Channel *channel = link->channels;
    while (channel && channel->number != json_number_at(message, "channel"))
        channel = channel->next;
    if (!channel || channel->state != CHANNEL_OPEN)
        return;
    if (text_is(json_text_at(message, "event"), "ended")) {
        message_store(channel->how.text, sizeof channel->how.text, json_text_at(message, "how"));
        end(channel, CHANNEL_ENDED);
    } else if (json_array_append(channel->news, json_object_get(message, "message")) == 0) {
        eventfd_write(channel->bell, 1);
    }
}

void channels_end(Link *link, ChannelState state) {
    for (Channel *channel = link->channels; channel; channel = channel->next)
        end(channel, state);
}
