#include "base/json.h"
#include "context/context.h"
#include "report/site_names.h"

#include <stdio.h>

enum { PITCH_UNIT = 512, HOST_ALLOC_FLAGS = 7, REGISTER_FLAGS = 15, ATTACH_GLOBAL = 1, ATTACH_HOST = 2 };

bool region_holding(Context *context, const void *pointer, SimRegion *region) {
    return memory_nearest(&context->sim.memory, (uintptr_t)pointer, region) &&
           range_holds(region->address, region->size, (uintptr_t)pointer, 1);
}

// A program may try how much it can get, but not with a negative number.
static Status refuse_size(Context *context, uint64_t size) {
    bool negative = size > INT64_MAX;
    json_t *reason =
        negative
            ? json_format(M_("its size is the negative number %lld. An int has overflowed: compute sizes as size_t"),
                          (long long)size)
            : json_format(size > context_free_bytes(context)
                              ? M_("it asks for %s, and the device has less left, so the pointer is not set. Check the "
                                   "size, and free what is no longer needed")
                              : M_("it asks for %s, and this computer cannot give the simulator that much, so the "
                                   "pointer is not set. Check the size, and free what is no longer needed"),
                          label_bytes((double)size).text);
    return context_refuse_with(context, MEMORY_ALLOCATION, json_pack("{so sb}", "reason", reason, "certain", negative));
}

uint64_t context_free_bytes(const Context *context) {
    return context->sim.memory.capacity - context->sim.memory.used;
}

bool context_place(Context *context, SimRegion *region, Error *error) {
    region->shared_with_host = region->origin != FROM_MALLOC;
    region->starts_unwritten = region->origin == FROM_MALLOC && context->options.analyses && !region->is_input;
    region->pinned = region->origin == FROM_HOST_ALLOC || region->origin == FROM_REGISTER;
    return memory_allocate(&context->sim.memory, region, error);
}

static Status place_named(Context *context, void **pointer, SimRegion region) {
    if (!pointer)
        return context_refuse(context, INVALID_VALUE,
                              M_("its first argument is null. Pass the address of the pointer, as in &data"));
    int site = context_call_site(context, pointer);
    snprintf(region.name, sizeof region.name, SITE_NAME "%d", site);
    if (region.size && !context_place(context, &region, &(Error){0}))
        return refuse_size(context, region.size);
    *pointer = as_pointer(region.address);
    usage_note_memory(context);
    if (region.size)
        buffer_log_allocated(context, &region, site, pointer);
    if (region.shared_with_host)
        host_log_watch(context, region.address, region.size);
    return SUCCESS;
}

Status context_allocate_at_once(Context *context, void **pointer, size_t size, Origin origin) {
    return place_named(context, pointer, (SimRegion){.size = size, .origin = (int)origin});
}

static Status allocate(Context *context, void **pointer, SimRegion region) {
    Status status = capture_forbid_unsafe(context);
    return status ? status : place_named(context, pointer, region);
}

Status context_allocate(Context *context, void **pointer, size_t size, Origin origin, unsigned flags) {
    if (origin == FROM_MANAGED ? flags != ATTACH_GLOBAL && flags != ATTACH_HOST : flags & ~HOST_ALLOC_FLAGS)
        return context_refuse_plainly(context, INVALID_VALUE);
    return allocate(context, pointer, (SimRegion){.size = size, .origin = (int)origin, .flags = flags});
}

Status context_allocate_rows(Context *context, void **pointer, size_t *pitch, size_t width, size_t height) {
    size_t size = 0;
    if (!pitch)
        return context_refuse_plainly(context, INVALID_VALUE);
    *pitch = ROUND_UP(width, PITCH_UNIT);
    return *pitch < width || __builtin_mul_overflow(*pitch, height, &size)
               ? context_refuse_plainly(context, MEMORY_ALLOCATION)
               : allocate(context, pointer,
                          (SimRegion){.size = size, .origin = FROM_MALLOC, .pitch = *pitch, .row_bytes = width});
}

static bool find_overlap(Context *context, uint64_t address, uint64_t size, SimRegion *found) {
    SimMemory *memory = &context->sim.memory;
    bool any = false;
    pthread_rwlock_rdlock(&memory->lock);
    for (size_t i = 0; i < memory->count && !any; i++) {
        *found = memory->regions[i];
        any = found->address - address < size || address - found->address < found->size;
    }
    pthread_rwlock_unlock(&memory->lock);
    return any;
}

Status context_register(Context *context, void *pointer, size_t size, unsigned flags) {
    SimRegion region;
    if (!pointer || !size || flags & ~REGISTER_FLAGS)
        return context_refuse_plainly(context, INVALID_VALUE);
    if (find_overlap(context, (uintptr_t)pointer, size, &region))
        return context_refuse_plainly(context, region.origin == FROM_REGISTER ? ALREADY_REGISTERED : INVALID_VALUE);
    return allocate(
        context, &pointer,
        (SimRegion){.size = size, .host = pointer, .borrowed = true, .origin = FROM_REGISTER, .flags = flags});
}

static const char *const cures[] = {[FROM_MODULE] = M_("A __device__ variable is never freed"),
                                    [FROM_MALLOC] = M_("Free it with cudaFree"),
                                    [FROM_MANAGED] = M_("Free it with cudaFree"),
                                    [FROM_HOST_ALLOC] = M_("Free it with cudaFreeHost"),
                                    [FROM_REGISTER] = M_("Give it to cudaHostUnregister, and then to free")};

static Status refuse_release(Context *context, const void *pointer, Status status) {
    SimRegion region;
    PointerWords words = pointer_words(context, pointer);
    bool held = region_holding(context, pointer, &region);
    return context_refuse(
        context, status, M_("it is given %s. %s"), words.text,
        words.freed                                    ? site_mark(SITE_FREE_CURE, words.freed_at).text
        : held && region.address == (uintptr_t)pointer ? cures[region.origin]
        : held || pointer_is_devices(context, pointer)
            ? M_("Keep the pointer that the allocation gave, and pass that")
            : M_("What came from malloc goes to free, and from new to delete. Pass CUDA's own pointers without &"));
}

// Checks that the pointer is the start of memory of either origin, and notes where it is freed. A graph's memory
// `stays`.
static Status begin_release(Context *context, void *pointer, Origin origin, Origin other_origin, bool *stays) {
    SimRegion region;
    bool is_such = region_holding(context, pointer, &region) &&
                   (region.origin == (int)origin || region.origin == (int)other_origin);
    if (!is_such || region.address != (uintptr_t)pointer)
        return refuse_release(context, pointer, origin == FROM_REGISTER && !is_such ? NOT_REGISTERED : INVALID_VALUE);
    pointer_note_freed(context, &region, context_call_site(context, NULL));
    buffer_log_freed(context, region.address);
    if (region.shared_with_host)
        host_log_unwatch(context, region.address, region.size);
    return pools_note_free(context, pointer, stays);
}

Status context_free(Context *context, void *pointer, Origin origin) {
    bool stays = false;
    Status status = capture_forbid_unsafe(context);
    if (status || !pointer)
        return !status && origin == FROM_REGISTER ? context_refuse_plainly(context, INVALID_VALUE) : status;
    status = begin_release(context, pointer, origin, origin == FROM_MALLOC ? FROM_MANAGED : origin, &stays);
    if (status)
        return status;
    status = queue_drain(context);
    if (!stays)
        memory_release(&context->sim.memory, (uintptr_t)pointer);
    return status;
}

bool context_forbids_free(Context *context, const void *pointer) {
    SimRegion region;
    bool is_devices = pointer_is_devices(context, pointer);
    if (!is_devices && (uintptr_t)pointer % HOST_ALIGN)
        return false;
    bool is_held = region_holding(context, pointer, &region);
    if (!is_devices && (!is_held || region.borrowed))
        return false;
    Finding finding = finding_at_site(MESSAGE_WRONG_FREE, context_call_site(context, NULL), is_held ? region.name : "");
    text_print(finding.message, sizeof finding.message,
               M_("free or delete is given %s, which is not theirs, and beside a GPU the program may crash here. %s."),
               pointer_words(context, pointer).text, is_held ? cures[region.origin] : M_("Leave this call out"));
    context_record_finding(context, &finding);
    if (is_held)
        buffer_log_freed(context, region.address);
    return true;
}

typedef struct {
    uint64_t address;
    int site;
} QueuedFree;

static void free_in_order(Work *work, Stream *stream) {
    const QueuedFree *queued = work->details;
    overlaps_free(work, stream, queued->address, queued->site);
}

static Status capture_free(Stream *stream, void *pointer) {
    Status status = pools_name_in_node(stream->context, pointer);
    if (!status)
        capture_add(
            stream,
            (NodeAction){.type = NODE_FREE, .memory = pointer, .site = context_call_site(stream->context, NULL)});
    return status;
}

Status stream_free(Stream *stream, void *pointer) {
    bool stays = false;
    if (!pointer || stream->capture)
        return pointer ? capture_free(stream, pointer) : SUCCESS;
    Origin other_origin = pools_is_allocated(stream->context, pointer) ? FROM_HOST_ALLOC : FROM_MALLOC;
    Status status = begin_release(stream->context, pointer, FROM_MALLOC, other_origin, &stays);
    if (!status && stays)
        overlaps_free_for_graph(stream, pointer, context_call_site(stream->context, NULL), false);
    if (status || stays)
        return status;
    Work *work = work_new(free_in_order, sizeof(QueuedFree));
    *(QueuedFree *)work->details = (QueuedFree){(uintptr_t)pointer, context_call_site(stream->context, NULL)};
    stream_enqueue(stream, work, NULL);
    return SUCCESS;
}

void context_free_all(Context *context) {
    SimMemory *memory = &context->sim.memory;
    int site = context_call_site(context, NULL);
    for (size_t i = memory->count; i > 0; i--) {
        if (memory->regions[i - 1].origin == FROM_MODULE)
            continue;
        pointer_note_freed(context, &memory->regions[i - 1], site);
        memory_release(memory, memory->regions[i - 1].address);
    }
}

Status context_check_mapped(Context *context, const void *pointer) {
    SimRegion region;
    if (region_holding(context, pointer, &region) && region.shared_with_host)
        return SUCCESS;
    return context_refuse(
        context, INVALID_VALUE,
        M_("it is given %s, and only pinned memory can be mapped. Allocate it with cudaHostAlloc, or pin "
           "it with cudaHostRegister"),
        pointer_words(context, pointer).text);
}
