// Reads the executable's line table with addr2line, which comes with the linker. Each address is looked up once.
#include "exec/sites.h"

#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "base/typed.h"
#include "toolkit/toolkit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Thrust's names are long, and a process's output is cut off at a megabyte.
enum { LARGEST_SOURCE = 16 << 20, ADDRESSES_AT_ONCE = 48 };

static void prepare(Sites *sites) {
    if (sites->stacks)
        return;
    sites->stacks = json_array();
    sites->frames = json_object();
    sites->sources = json_object();
}

void sites_add(Sites *sites, json_t *stack) {
    prepare(sites);
    if (json_array_size(sites->stacks) < MOST_SITES)
        json_array_append(sites->stacks, stack);
}

void sites_free(Sites *sites) {
    json_decref(sites->stacks);
    json_decref(sites->frames);
    json_decref(sites->sources);
    arena_free(&sites->arena);
}

static Label key_of(uint64_t address) {
    Label key;
    snprintf(key.text, sizeof key.text, "%" PRIx64, address);
    return key;
}

// Each address is followed by two lines, "function" and "file:line", for itself and for all that it is inlined into.
static void take_answers(Sites *sites, char *answers) {
    json_t *frames = NULL;
    for (const char *function; (function = strsep(&answers, "\n")) && answers;) {
        if (text_starts(function, "0x")) {
            frames = json_object_get(sites->frames, key_of(strtoull(function, NULL, 16)).text);
            continue;
        }
        char *file = strsep(&answers, "\n"), *colon = strrchr(file, ':');
        if (!colon)
            continue;
        *colon = '\0';
        char *whole = realpath(file, NULL);
        json_array_append_new(frames, json_pack("{so so si}", "function", json_string_nocheck(function), "file",
                                                json_string_nocheck(whole ? whole : file), "line",
                                                (int)strtol(colon + 1, NULL, 10)));
        free(whole);
    }
}

static void ask(Sites *sites, const Label *keys, int count) {
    const char *command[ADDRESSES_AT_ONCE + 4] = {"addr2line", "-aife", sites->executable};
    for (int i = 0; i < count; i++)
        command[3 + i] = keys[i].text;
    Text answers = {0};
    if (count && process_run(command, &(Control){0}, &answers, &(int){0}, &(Error){0}))
        take_answers(sites, answers.data);
    text_free(&answers);
}

void sites_look_up(Sites *sites, const json_t *stacks) {
    Label keys[ADDRESSES_AT_ONCE];
    int count = 0;
    prepare(sites);
    for (size_t i = 0; i < json_array_size(stacks); i++) {
        const json_t *stack = json_array_get(stacks, i);
        for (size_t k = 0; k < json_array_size(stack); k++) {
            keys[count] = key_of((uint64_t)json_integer_value(json_array_get(stack, k)));
            if (!json_object_get(sites->frames, keys[count].text))
                json_object_set_new(sites->frames, keys[count++].text, json_array());
            if (count == ADDRESSES_AT_ONCE) {
                ask(sites, keys, count);
                count = 0;
            }
        }
    }
    ask(sites, keys, count);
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
static void take_frame(Caller *caller, const json_t *frame, bool *after_stub) {
    const char *file = json_text_at(frame, "file"), *function = json_text_at(frame, "function");
    int line = (int)json_number_at(frame, "line");
    bool is_stub = strstr(function, "__device_stub_") || text_ends(file, ".stub.c"), generated = is_stub || *after_stub;
    *after_stub = is_stub;
    if (generated || file[0] != '/' || strstr(file, "/tmpxft_") || !line)
        return;
    if (strstr(file, "/assets/runtime/"))
        caller->call = text_starts(function, "cuda") ? function : caller->call;
    else if (is_installed(file))
        caller->through_library |= !caller->count && (strstr(file, "/thrust/") || strstr(file, "/cub/"));
    else if (caller->count < MOST_PLACES)
        caller->places[caller->count++] = (SourceLine){file, line};
}

Caller sites_caller(Sites *sites, const json_t *stack) {
    json_t *alone = json_pack("[O]", stack);
    sites_look_up(sites, alone);
    json_decref(alone);
    Caller caller = {0};
    bool after_stub = false;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frames =
            json_object_get(sites->frames, key_of((uint64_t)json_integer_value(json_array_get(stack, i))).text);
        for (size_t k = 0; k < json_array_size(frames); k++)
            take_frame(&caller, json_array_get(frames, k), &after_stub);
    }
    return caller;
}

const char *sites_source(Sites *sites, SourceLine place) {
    if (!place.file)
        return "";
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
