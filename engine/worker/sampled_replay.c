#include "worker/sampled_replay.h"

#include "worker/replay.h"

int sampled_replay_output(const Job *job) {
    const Replay *replay = job->replay;
    if (!replay->is_checked || replay->is_own_launch || !replay->has_result || replay->result.faults ||
        replay->has_other_inputs || replay->capture.is_cooperative || replay->capture.depends_on_others)
        return -1;
    int output = -1, count = 0;
    for (int i = 0; i < job->buffer_count; i++) {
        output = replay_changes(replay, i) ? i : output;
        count += replay_changes(replay, i);
    }
    return count == 1 ? output : -1;
}

typedef struct {
    const Sparse *sparse;
    uint8_t *on_device;
    uint64_t first_written, last_written; // offsets into the output, as the next two are
    uint64_t first_left, last_left;       // of the elements that other blocks would have to change
    uint64_t left_bytes;
} Coverage;

// The program's result, but for the bytes that the sample has written.
static bool from_sample(void *context, uint64_t offset, void *bytes, uint64_t size, Error *error) {
    Coverage *coverage = context;
    const Sparse *sparse = coverage->sparse;
    const Job *job = sparse->job;
    const DeviceBuffer *output = &job->buffers[job->output].on_device;
    uint8_t *merged = bytes;
    if (!replay_read_result(job->replay, job->output, offset, merged, size, error) ||
        !replay_read(sparse->device, job, job->output, offset, coverage->on_device, size, error))
        return false;
    for (int i = 0; i < sparse->written.page_count; i++) {
        const TouchPage *page = sparse->written.pages[i];
        const uint64_t start = page->address - output->address - offset; // it wraps for a page before the piece
        for (uint64_t bit = 0; start + TOUCH_PAGE < size + TOUCH_PAGE && bit < TOUCH_PAGE; bit++) {
            const uint64_t at = start + bit;
            if (at >= size || !(page->kinds[ACCESS_WRITE]->bits[bit / 64] >> bit % 64 & 1))
                continue;
            merged[at] = coverage->on_device[at];
            coverage->first_written = offset + at < coverage->first_written ? offset + at : coverage->first_written;
            coverage->last_written = offset + at > coverage->last_written ? offset + at : coverage->last_written;
        }
    }
    for (uint64_t at = 0, each = output->element_size; at + each <= size; at += each) {
        if (!memcmp(merged + at, coverage->on_device + at, each))
            continue;
        coverage->first_left = coverage->left_bytes ? coverage->first_left : offset + at;
        coverage->last_left = offset + at;
        coverage->left_bytes += each;
    }
    return true;
}

// No two blocks write the same byte, the sample has both ends of what must change, and the grid writes just as much as
// the output has, or as must change.
static bool covers_output(const Coverage *coverage, uint64_t written) {
    const Sparse *sparse = coverage->sparse;
    uint64_t sum = 0;
    for (int i = 0; i < sparse->write_count; i++)
        sum += sparse->writes[i].bytes;
    return written && sum == written &&
           (!coverage->left_bytes ||
            (coverage->first_written < coverage->first_left && coverage->last_left < coverage->last_written)) &&
           (sparse->scaled_bytes == sparse->job->buffers[sparse->job->output].on_device.size ||
            sparse->scaled_bytes == written + coverage->left_bytes);
}

bool sampled_replay_judge(const Sparse *sparse, Outcome *outcome) {
    const Job *job = sparse->job;
    const DeviceBuffer *output = &job->buffers[job->output].on_device;
    const uint64_t written = touches_runs(&sparse->written, ACCESS_WRITE).bytes;
    Coverage coverage = {sparse, must(malloc(BLOB_PIECE)), .first_written = UINT64_MAX};
    Text differences = {0};
    bool stands = replay_check_buffer(job->replay, job->output, from_sample, &coverage, &differences) &&
                  (differences.length || covers_output(&coverage, written));
    if (stands) {
        outcome->correct = !differences.length;
        text_format(&outcome->message,
                    M_("Of the %s elements, %s were checked against what the program's own launch leaves.") "\n%s",
                    label_count(output->size / output->element_size).text,
                    label_count(written / output->element_size).text, text_string(&differences));
    }
    text_free(&differences);
    free(coverage.on_device);
    return stands;
}
