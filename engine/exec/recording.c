#include "exec/recording.h"

#include "base/demangle.h"
#include "base/json.h"
#include "capture/describe.h"

#include <stdio.h>

static bool is_taken(const Capture *capture, const CapturedBuffer *buffer) {
    for (const CapturedBuffer *other = capture->buffers; other < buffer; other++)
        if (text_is(other->name, buffer->name))
            return true;
    return false;
}

// One line may allocate many, as in a loop.
static void name_buffer(Sites *sites, const Capture *capture, CapturedBuffer *buffer) {
    long site = text_starts(buffer->name, SITE_NAME) ? strtol(buffer->name + strlen(SITE_NAME), NULL, 10) : 0;
    SiteType type = site > 0 && site <= MOST_SITES ? sites_element_type(sites, (int)site) : (SiteType){0};
    if (type.name)
        captured_buffer_type(buffer, type.name);
    if (type.fields)
        captured_buffer_fields(buffer, type.fields);
    json_t *name = sites_fill_in(sites, buffer->name);
    snprintf(buffer->name, sizeof buffer->name, "%.56s", json_string_value(name));
    for (int number = 2; is_taken(capture, buffer); number++)
        snprintf(buffer->name, sizeof buffer->name, "%.56s (%d)", json_string_value(name), number);
    json_decref(name);
}

static int by_number(const void *a, const void *b) {
    uint64_t first = (*(Capture *const *)a)->number, second = (*(Capture *const *)b)->number;
    return (first > second) - (first < second);
}

bool recording_keep(Receiver *receiver, Sites *sites, ProgramReport *report, Error *error) {
    Recording *recording = &report->recording;
    RecordingPlace place = receiver->order.place;
    Arena arena = {0};
    bool ok = true;
    *recording = (Recording){.memory = receiver->memory};
    for (size_t i = 0; i < json_array_size(receiver->sites); i++) {
        sites_add(sites, json_array_get(json_array_get(receiver->sites, i), 0));
        sites_add_pointer(sites, json_array_get(json_array_get(receiver->sites, i), 1));
    }
    // Streams run in any order.
    qsort((void *)receiver->captures, (size_t)receiver->count, sizeof(Capture *), by_number);
    for (; ok && recording->count < receiver->count; recording->count++) {
        Capture *capture = receiver->captures[recording->count];
        capture_describe(place.folder, capture);
        for (int i = 0; i < capture->buffer_count; i++)
            name_buffer(sites, capture, &capture->buffers[i]);
        recording->captures[recording->count].number = capture->number;
        recording->captures[recording->count].kernel = capture_kernel_key(demangle(&arena, capture->symbol));
        ok = capture_write(place, capture, error);
    }
    arena_free(&arena);
    return ok && recording_write(place, recording, error);
}
