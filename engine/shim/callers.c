// The program's side of a call. Only addresses are taken here: `cudalab exec` turns them into lines and names, and only
// if a finding needs them.
#include "assets/runtime/stack.h"
#include "base/json.h"
#include "report/site_names.h"
#include "shim/shim.h"

#include <dlfcn.h>

// A script tells its own line before each call, since the stack has only the interpreter's.
static _Thread_local json_t *script_place;
static atomic_bool is_script;

void cudalab_called_from(const char *file, int line, const char *variable) {
    json_decref(script_place);
    script_place = json_pack("[{ss si ss}]", "file", file, "line", line, "variable", variable);
    is_script = true;
    shim_context()->buffer_log.is_of_script = true;
}

bool caller_is_script(void) {
    return is_script;
}

static json_t *calls_json(const CallStack *stack) {
    if (is_script)
        return script_place ? json_deep_copy(script_place) : json_array();
    json_t *calls = json_array();
    for (int i = 0; i < stack->call_count; i++)
        json_array_append_new(calls, json_integer((json_int_t)stack->calls[i]));
    return calls;
}

// The others on a stack are return addresses, which are looked up one byte earlier. This one is the instruction itself.
json_t *caller_stack_at(uintptr_t interrupted) {
    CallStack stack = {0};
    stack.depth = backtrace(stack.returns, MOST_FRAMES);
    for (int i = 0; i < stack.depth; i++)
        if ((uintptr_t)stack.returns[i] == interrupted)
            stack.returns[i] = (char *)stack.returns[i] + 1;
    dl_iterate_phdr(stack_keep_own, &stack);
    return calls_json(&stack);
}

// One stack may fill several variables, and each gets a site. That stops before a loop over an array can use up all.
int caller_site(void *unused, void *const *pointer) {
    (void)unused;
    enum { SLOTS = 2 * MOST_SITES, MOST_WITH_PLACE = MOST_SITES / 4 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Hash hashes[SLOTS];
    static int sites[SLOTS], count;
    if (!shim_is_first_process())
        return 0;
    CallStack stack;
    stack.call_count = 0;
    if (!is_script)
        stack_take(&stack);
    Hash hash = is_script ? hash_json(HASH_START, script_place)
                          : hash_bytes(HASH_START, stack.calls, (size_t)stack.call_count * sizeof *stack.calls);
    StackPlace place = pointer && !is_script ? stack_place_of(pointer) : (StackPlace){0};
    pthread_mutex_lock(&lock);
    place = count < MOST_WITH_PLACE ? place : (StackPlace){0};
    hash = hash_bytes(hash, &place, sizeof place);
    size_t slot = (size_t)(hash % (SLOTS - 1));
    while (sites[slot] && hashes[slot] != hash)
        slot = (slot + 1) % SLOTS;
    if (!sites[slot] && count < MOST_SITES) {
        hashes[slot] = hash;
        sites[slot] = ++count;
        shim_record("site", calls_json(&stack));
        if (place.offset)
            shim_record("pointer", json_pack("[II]", (json_int_t)place.call, (json_int_t)place.offset));
    }
    int site = sites[slot];
    pthread_mutex_unlock(&lock);
    return site;
}

// Our functions call each other, and the program has called the outermost. The Makefile keeps tail calls from hiding
// it.
static const char *called_function(const CallStack *stack) {
    const char *name = NULL;
    Dl_info own, place;
    if (!dladdr((void *)called_function, &own))
        return NULL;
    for (int i = 0; i < stack->depth && dladdr(stack->returns[i], &place) && place.dli_fbase == own.dli_fbase; i++)
        name = place.dli_sname;
    return name;
}

void caller_refused(void *unused, Status status, json_t *details) {
    (void)unused;
    CallStack stack;
    stack_take(&stack);
    const char *call = called_function(&stack), *revision = call ? strstr(call, "_v") : NULL; // the headers add that
    json_t *name = call ? json_stringn(call, revision ? (size_t)(revision - call) : strlen(call)) : NULL;
    json_object_update_new(details,
                           json_pack("{si so? so}", "status", (int)status, "call", name, "stack", calls_json(&stack)));
    shim_record("refusal", details);
}
