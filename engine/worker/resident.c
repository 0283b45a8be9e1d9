// Spares a GPU's link from one job to the next: large inputs stay on the device, and a large output that is the same as
// one that has passed its check is not fetched. Any kernel may have written anywhere, so fingerprints decide both.
#include "worker/execute.h"

enum { SMALLEST_BYTES = 1 << 20 }; // below this a copy is as quick as a fingerprint
enum { MEMORY_SHARE = 8 };         // at most this part of the device's memory holds one job's inputs

static bool is_worth_it(const Device *device, const Job *job, const DeviceBuffer *buffer) {
    return device->ops->fingerprint && !job->bare && buffer->size >= SMALLEST_BYTES;
}

static bool inputs_may_stay(const Device *device, const Job *job) {
    uint64_t bytes = 0;
    for (const JobBuffer *buffer = job->buffers; buffer < job->buffers + job->buffer_count; buffer++)
        bytes += buffer->is_input ? buffer->on_device.size : 0;
    return bytes <= device->facts.memory / MEMORY_SHARE;
}

static bool is_intact(const Device *device, const Kept *kept, const DeviceBuffer *buffer) {
    uint64_t fingerprint = 0;
    return device->ops->check_bounds(device->state, buffer, &(Error){0}) &&
           device->ops->fingerprint(device->state, buffer, &fingerprint, &(Error){0}) &&
           fingerprint == kept->fingerprint;
}

bool resident_place_input(const Device *device, Store *store, Job *job, int position, Error *error) {
    JobBuffer *buffer = &job->buffers[position];
    DeviceBuffer *there = &buffer->on_device;
    Kept *kept = &store->data[position];
    there->address = kept->on_device.address;
    buffer->is_resident = there->address && !job->bare && is_intact(device, kept, there);
    if (buffer->is_resident)
        return true;
    store_evict(kept, device);
    there->address = 0;
    if (!device->ops->allocate(device->state, there, error) ||
        !device->ops->write(device->state, there->address, buffer->array.data, there->size, error))
        return false;
    if (!is_worth_it(device, job, there) || !inputs_may_stay(device, job))
        return true;
    if (!device->ops->fingerprint(device->state, there, &kept->fingerprint, error))
        return false;
    kept->on_device = (DeviceBuffer){.address = there->address, .size = there->size};
    return buffer->is_resident = true;
}

Hash resident_key(const Device *device, const Job *job, int position) {
    const DeviceBuffer *buffer = &job->buffers[position].on_device;
    uint64_t fingerprint = 0;
    if (!is_worth_it(device, job, buffer) ||
        !device->ops->fingerprint(device->state, buffer, &fingerprint, &(Error){0}))
        return 0;
    Hash key = hash_bytes(HASH_START, &fingerprint, sizeof fingerprint);
    return hash_number(hash_number(key, job->tolerance.absolute), job->tolerance.relative);
}
