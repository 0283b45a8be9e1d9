// The array of the host that a pointer points into: a block of the heap, or a variable that the program's debug
// information knows. The size is needed before a copy runs, so the program reads that information itself.
#include "assets/runtime/stack.h"
#include "exec/variables.h"
#include "shim/shim.h"

#include <errno.h>

static struct {
    pthread_mutex_t lock;
    Arena arena;
    DebugInfo *info;
    HostVariables statics;
    bool has_statics;
    Table locals; // of HostVariables, by the call that their function is making
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const HostVariables *variables_at(StackPlace place) {
    if (!known.info)
        known.info = debug_info_open("/proc/self/exe");
    if (!place.call) {
        known.statics = known.has_statics ? known.statics : variables_static(&known.arena, known.info);
        known.has_statics = true;
        return &known.statics;
    }
    HostVariables *locals = table_find(&known.locals, place.call);
    if (!locals) {
        locals = table_get(&known.locals, place.call, sizeof *locals);
        *locals = variables_local(&known.arena, debug_info_frames(known.info, place.call));
    }
    return locals;
}

// Where variables share a place, the one that reaches farthest counts.
bool host_array_at(void *unused, const void *pointer, HostArray *array) {
    (void)unused;
    if (caller_is_script())
        return false;
    if (host_heap_find((uintptr_t)pointer, array))
        return true;
    StackPlace place = stack_place_of(pointer);
    if (!place.offset)
        return false;
    int saved = errno;
    const HostVariable *found = NULL;
    pthread_mutex_lock(&known.lock);
    const HostVariables *variables = variables_at(place);
    for (int i = 0; i < variables->count; i++) {
        const HostVariable *variable = &variables->items[i];
        if (place.offset >= variable->start && place.offset < variable->end && (!found || variable->end > found->end))
            found = variable;
    }
    pthread_mutex_unlock(&known.lock);
    errno = saved;
    if (found)
        *array = (HostArray){(uintptr_t)pointer - (uint64_t)(place.offset - found->start),
                             (uint64_t)(found->end - found->start), found->name, found->is_pointer};
    return found;
}
