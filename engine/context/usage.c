#include "context/context.h"

uint64_t usage_bytes_from(Context *context, Origin origin) {
    SimMemory *memory = &context->sim.memory;
    uint64_t bytes = 0;
    pthread_rwlock_rdlock(&memory->lock);
    for (size_t i = 0; i < memory->count; i++)
        bytes += memory->regions[i].origin == (int)origin ? memory->regions[i].size : 0;
    pthread_rwlock_unlock(&memory->lock);
    return bytes;
}

void usage_note_memory(Context *context) {
    if (!context->options.graded)
        return;
    uint64_t bytes = usage_bytes_from(context, FROM_MODULE) + usage_bytes_from(context, FROM_MALLOC) +
                     usage_bytes_from(context, FROM_MANAGED);
    pthread_mutex_lock(&context->lock);
    if (bytes > context->usage.most_device_bytes)
        context->usage.most_device_bytes = bytes;
    pthread_mutex_unlock(&context->lock);
}

void usage_note_launch(Context *context, Mark launch) {
    Mark *last = &context->usage.last_launch;
    usage_note_memory(context);
    pthread_mutex_lock(&context->lock);
    int slot = last->stream ? last->stream->number % STREAM_SLOTS : 0;
    context->usage.waits_between_launches +=
        last->stream && context->host_knows.serial[slot] >= last->happened.serial[slot];
    *last = launch;
    pthread_mutex_unlock(&context->lock);
}

void usage_note_clock(Context *context) {
    Usage *usage = &context->usage;
    if (!context->options.graded)
        return;
    pthread_mutex_lock(&context->lock);
    usage->timed_waits += usage->has_read_clock && memcmp(&usage->knew, &context->host_knows, sizeof usage->knew) != 0;
    usage->knew = context->host_knows;
    usage->has_read_clock = true;
    pthread_mutex_unlock(&context->lock);
}
