#include "context/context.h"

#include "base/json.h"
#include "report/site_names.h"
#include "sim/fault.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

// The copy would crash the program.
static bool is_unmapped(uint64_t address, uint64_t size) {
    uint64_t lead = address % (uint64_t)sysconf(_SC_PAGESIZE);
    int saved = errno;
    bool unmapped =
        address + size < address || (msync(as_pointer(address - lead), lead + size, MS_ASYNC) && errno == ENOMEM);
    errno = saved;
    return unmapped;
}

static Status refuse_overrun(Context *context, const char *role, const SimRegion *region, uint64_t offset,
                             uint64_t size) {
    Label needed = label_count(size), held = label_count(region->size);
    json_t *reason =
        offset
            ? json_format(M_("it needs %s bytes of its %s from byte %s, but %s has only %s bytes. Sizes are in bytes "
                             "and pointer offsets in elements: allocate and copy the same count * sizeof(element)"),
                          needed.text, role, label_count(offset).text, region->name, held.text)
            : json_format(M_("it needs %s bytes of its %s, but %s has only %s bytes. Sizes are in bytes and pointer "
                             "offsets in elements: allocate and copy the same count * sizeof(element)"),
                          needed.text, role, region->name, held.text);
    return context_refuse_with(context, INVALID_VALUE,
                               json_pack("{so? ss?}", "reason", reason, "buffer", region->name));
}

// CUDA cannot know the array's size, and does not refuse the call.
static void report_host_overrun(Context *context, const HostArray *array, bool writes, uint64_t offset, uint64_t size) {
    Finding finding =
        finding_at_site(MESSAGE_HOST_ARRAY_OVERRUN, context_call_site(context, NULL), array->name ? array->name : "");
    const char *name = array->name ? array->name : M_("an array on the host's heap");
    Label needed = label_count(size), start = label_count(offset), held = label_count(array->size);
    if (offset)
        text_print(finding.message, sizeof finding.message,
                   writes ? M_("the copy writes %s bytes from byte %s of %s, which has only %s bytes.")
                          : M_("the copy reads %s bytes from byte %s of %s, which has only %s bytes."),
                   needed.text, start.text, name, held.text);
    else
        text_print(finding.message, sizeof finding.message,
                   writes ? M_("the copy writes %s bytes to %s, which has only %s bytes.")
                          : M_("the copy reads %s bytes of %s, which has only %s bytes."),
                   needed.text, name, held.text);
    FINDING_SAY(&finding, "%s %s",
                array->is_pointer ? M_("That is the pointer itself: pass it without &.")
                                  : M_("CUDA does not check that, and goes on into whatever lies behind it. Make the "
                                       "array as large as the copy, or copy less."));
    context_record_finding(context, &finding);
}

// A graph's copy is checked again at each launch, when its array may be on no stack that can be searched.
static void find_host_array(Context *context, Side *side, bool writes, uint64_t size) {
    HostArray array;
    if (side->held || side->overruns || !context->owner.host_array ||
        !context->owner.host_array(context->owner.data, side->pointer, &array))
        return;
    uint64_t offset = (uintptr_t)side->pointer - array.address;
    side->held = offset < array.size ? array.size - offset : 0;
    side->overruns = size > side->held;
    if (side->overruns)
        report_host_overrun(context, &array, writes, offset, size);
}

// The range must lie within one allocation, or else in the host's ordinary memory.
static Status find_side(Context *context, Side *side, const char *role, size_t width, size_t height) {
    SimRegion region;
    uint64_t address = (uintptr_t)side->pointer, size = 0;
    if (__builtin_mul_overflow(side->pitch, height - 1, &size) || __builtin_add_overflow(size, width, &size) ||
        size > INT64_MAX)
        return context_refuse(
            context, INVALID_VALUE,
            M_("its size is beyond all memory. Check whether an int has overflowed, or become negative"));
    side->pageable = !region_holding(context, side->pointer, &region);
    side->on_device = !side->pageable && !region.pinned;
    side->host = side->pageable ? as_pointer(address) : region.host + (address - region.address);
    if (!side->pageable)
        side->held = region.size - (address - region.address);
    if (!side->pageable)
        return range_holds(region.address, region.size, address, size)
                   ? SUCCESS
                   : refuse_overrun(context, role, &region, address - region.address, size);
    if (!address || pointer_is_devices(context, side->pointer)) {
        PointerWords words = pointer_words(context, side->pointer);
        return context_refuse(
            context, INVALID_VALUE, M_("its %s is %s. %s"), role, words.text,
            words.freed ? site_mark(SITE_USE_CURE, words.freed_at).text
            : address   ? M_("An offset to a pointer counts elements, not bytes")
                        : M_("Allocate it first, and check that cudaMalloc got the address of this very pointer"));
    }
    return SUCCESS;
}

static Status check_host_side(Context *context, Side *side, bool writes, const Move *t) {
    uint64_t size = side->pitch * (t->height - 1) + t->width;
    if (!side->pageable)
        return SUCCESS;
    find_host_array(context, side, writes, size);
    if (side->overruns || !is_unmapped((uintptr_t)side->pointer, size))
        return SUCCESS;
    return context_refuse(context, INVALID_VALUE,
                          M_("the %s bytes of its %s are not all in the host's memory, and on a GPU the program may "
                             "crash here. Check that the host's array is that large, and that the pointer was set"),
                          label_count(size).text, writes ? M_("destination") : M_("source"));
}

static Status check_direction(Context *context, const Move *t, int kind) {
    static const char *const names[] = {"HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice"};
    bool to_wrong = t->to.pageable && (kind == HOST_TO_DEVICE || kind == DEVICE_TO_DEVICE),
         from_wrong = t->from.pageable && (kind == DEVICE_TO_HOST || kind == DEVICE_TO_DEVICE);
    if (!to_wrong && !from_wrong)
        return SUCCESS;
    const char *cure = !t->to.on_device && !t->from.on_device
                           ? M_("The device's side must be a pointer from cudaMalloc, passed without &")
                       : t->to.on_device
                           ? M_("The destination comes first: swap the pointers, or write cudaMemcpyHostToDevice")
                           : M_("The destination comes first: swap the pointers, or write cudaMemcpyDeviceToHost");
    return context_refuse(
        context, INVALID_VALUE, M_("the direction is cudaMemcpy%s, but the destination is %s and the source is %s. %s"),
        names[kind], pointer_words(context, t->to.pointer).text, pointer_words(context, t->from.pointer).text, cure);
}

static Status refuse_pitch(Context *context, Status status, const char *role, size_t width, size_t pitch) {
    return context_refuse(
        context, status,
        M_("a row is %zu bytes wide, but the pitch of its %s is only %zu. Both are in bytes: pass the pitch from "
           "cudaMallocPitch for the device, and the length of a row for the host"),
        width, role, pitch);
}

// A single row needs no pitch.
static void supply_pitch(const Move *t, Side *side) {
    if (t->height == 1 && !side->pitch)
        side->pitch = t->width;
}

Status transfer_check_copy(Context *context, Move *t, int kind) {
    supply_pitch(t, &t->to);
    supply_pitch(t, &t->from);
    if (t->width > t->to.pitch || t->width > t->from.pitch)
        return t->width > t->to.pitch ? refuse_pitch(context, INVALID_PITCH, M_("destination"), t->width, t->to.pitch)
                                      : refuse_pitch(context, INVALID_PITCH, M_("source"), t->width, t->from.pitch);
    Status status = find_side(context, &t->to, M_("destination"), t->width, t->height);
    status = status ? status : find_side(context, &t->from, M_("source"), t->width, t->height);
    status = status ? status : check_direction(context, t, kind);
    status = status ? status : check_host_side(context, &t->to, true, t);
    return status ? status : check_host_side(context, &t->from, false, t);
}

Status transfer_check_set(Context *context, Move *t) {
    supply_pitch(t, &t->to);
    if (t->width > t->to.pitch)
        return refuse_pitch(context, INVALID_VALUE, M_("destination"), t->width, t->to.pitch);
    Status status = find_side(context, &t->to, M_("destination"), t->width, t->height);
    if (status || !t->to.pageable)
        return status;
    return context_refuse(
        context, INVALID_VALUE,
        M_("its destination is %s. Pass a pointer from cudaMalloc, without &, or use memset for the host's memory"),
        pointer_words(context, t->to.pointer).text);
}
