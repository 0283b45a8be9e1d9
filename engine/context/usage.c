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
    uint64_t pinned = usage_bytes_from(context, FROM_HOST_ALLOC) + usage_bytes_from(context, FROM_REGISTER);
    pthread_mutex_lock(&context->lock);
    if (bytes > context->usage.most_device_bytes)
        context->usage.most_device_bytes = bytes;
    if (pinned > context->usage.most_pinned_bytes)
        context->usage.most_pinned_bytes = pinned;
    pthread_mutex_unlock(&context->lock);
}

void usage_note_launch(Context *context, VectorClock launch) {
    Usage *usage = &context->usage;
    usage_note_memory(context);
    pthread_mutex_lock(&context->lock);
    usage->waits_between_launches +=
        usage->last_launch.root && vector_clock_covers(context->host_knows, usage->last_launch);
    vector_clock_assign(&usage->last_launch, launch);
    pthread_mutex_unlock(&context->lock);
}

void usage_note_clock(Context *context) {
    Usage *usage = &context->usage;
    if (!context->options.graded)
        return;
    pthread_mutex_lock(&context->lock);
    usage->timed_waits += usage->has_read_clock && !vector_clock_covers(usage->knew, context->host_knows);
    vector_clock_assign(&usage->knew, context->host_knows);
    usage->has_read_clock = true;
    pthread_mutex_unlock(&context->lock);
}
