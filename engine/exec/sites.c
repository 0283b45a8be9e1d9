// Finds the user's own lines in the call stacks of a program.
#include "exec/sites.h"

#include "base/file.h"
#include "base/json.h"
#include "base/typed.h"
#include "exec/debug_info.h"
#include "toolkit/toolkit.h"

#include <stdlib.h>

enum { LARGEST_SOURCE = 16 << 20 };

void sites_add(Sites *sites, json_t *stack) {
    if (sites->count == MOST_SITES)
        return;
    int first = 0;
    while (first < sites->count && !json_equal(sites->items[first].stack, stack))
        first++;
    *ARENA_PUSH(&sites->arena, sites->items, sites->count) =
        (HostSite){.stack = json_incref(stack), .first = first + 1};
}

void sites_add_pointer(Sites *sites, const json_t *place) {
    if (!sites->count)
        return;
    HostSite *site = &sites->items[sites->count - 1];
    site->pointer_call = (uint64_t)json_integer_value(json_array_get(place, 0));
    site->pointer_offset = json_integer_value(json_array_get(place, 1));
}

void sites_free(Sites *sites) {
    for (int i = 0; i < sites->count; i++)
        json_decref(sites->items[i].stack);
    debug_info_close(sites->debug_info);
    json_decref(sites->sources);
    arena_free(&sites->arena);
}

static bool is_installed(const char *file) {
    const Toolkit *toolkit = NULL;
    char *include = toolkit_find(&toolkit, &(Error){0}) && toolkit->include ? realpath(toolkit->include, NULL) : NULL;
    bool installed =
        text_starts(file, "/usr/include/") || text_starts(file, "/usr/lib/") || (include && text_starts(file, include));
    free(include);
    return installed;
}

// <<<>>> calls a host function that has the kernel's name and line, and that calls nvcc's stubs.
static void take_frame(Caller *caller, const HostFrame *frame, bool *after_stub) {
    const char *file = frame->file, *function = frame->function;
    int line = frame->line;
    bool is_stub = strstr(function, "__device_stub_") || text_ends(file, ".stub.c"), generated = is_stub || *after_stub;
    *after_stub = is_stub;
    if (generated || file[0] != '/' || strstr(file, "/tmpxft_") || !line)
        return;
    if (strstr(file, "/assets/runtime/"))
        caller->call = text_starts(function, "cuda") ? function : caller->call;
    else if (is_installed(file))
        caller->through_library |= !caller->count && file_is_of_cub_or_thrust(file);
    else if (caller->count < MOST_PLACES) {
        caller->frames[caller->count] = frame;
        caller->places[caller->count++] = (SourceLine){file, line};
    }
}

Caller sites_caller(Sites *sites, const json_t *stack) {
    const json_t *place = json_array_get(stack, 0);
    if (json_is_object(place))
        return (Caller){.places = {{json_text_at(place, "file"), json_int_at(place, "line")}},
                        .count = 1,
                        .variable = json_text_at(place, "variable")};
    if (!sites->debug_info)
        sites->debug_info = debug_info_open(sites->executable);
    Caller caller = {0};
    bool after_stub = false;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        HostFrames frames =
            debug_info_frames(sites->debug_info, (uint64_t)json_integer_value(json_array_get(stack, i)));
        for (int k = 0; k < frames.count; k++)
            take_frame(&caller, &frames.items[k], &after_stub);
    }
    return caller;
}

const char *sites_source(Sites *sites, SourceLine place) {
    if (!place.file)
        return "";
    if (!sites->sources)
        sites->sources = json_object();
    if (!json_object_get(sites->sources, place.file)) {
        Arena arena = {0};
        char *contents = NULL;
        bool read = typed_read(&arena, place.file, LARGEST_SOURCE, &contents, &(Error){0});
        const char *restart = read ? strstr(contents, "\n#line 1\n") : NULL; // after macros that were put in front
        json_object_set_new_nocheck(sites->sources, place.file,
                                    json_string_nocheck(restart ? strchr(restart + 1, '\n') + 1
                                                        : read  ? contents
                                                                : ""));
        arena_free(&arena);
    }
    return typed_line(json_text_at(sites->sources, place.file), place.line);
}
