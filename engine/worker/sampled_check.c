#include "worker/sampled_check.h"

#include "base/bulk.h"
#include "base/pages.h"
#include "worker/execute.h"
#include "worker/own_reference.h"

#include <stdlib.h>

enum { MOST_READS = 4 << 20, MOST_REFERENCE_BLOCKS = 256 }; // the first: of inputs, by a reference on the host
static const double REFERENCE_NANOSECONDS = 0.3e9;          // as Sparse counts them. With no analysis it takes far less

bool sampled_check_is_possible(const Job *job) {
    return job->unchecked || own_reference_request(job) || (job->reference->compute && !job->reference->whole);
}

// The indices in memory of all that the sample has written.
static uint64_t *written_elements(const Sparse *sparse, Arena *arena, size_t *count) {
    const DeviceBuffer *output = &sparse->job->buffers[sparse->job->output].on_device;
    uint64_t *indices = NULL;
    for (int i = 0; i < sparse->written.page_count; i++) {
        const TouchPage *page = sparse->written.pages[i];
        for (uint64_t at = 0; at < TOUCH_PAGE; at += output->element_size)
            if (page->kinds[ACCESS_WRITE]->bits[at / 64] >> at % 64 & 1)
                *ARENA_PUSH(arena, indices, *count) = (page->address + at - output->address) / output->element_size;
    }
    return indices;
}

static void tally(SampledComparison *comparison, const Sparse *sparse, uint64_t index, double expected) {
    const Array got = sparse_output(sparse);
    bool is_padding = index % got.pitch >= got.columns;
    comparison->checked += !is_padding;
    if (!is_padding && element_is_right(array_get(&got, index), expected, got.type, sparse->job->tolerance))
        return;
    if (!comparison->wrong++ || index < comparison->first_wrong) {
        comparison->first_wrong = index;
        comparison->expected = is_padding ? NAN : expected;
    }
}

static uint64_t number_of(const Array *array, uint64_t index) {
    return index / array->pitch * array->columns + index % array->pitch;
}

// Where the reference is too slow for all elements, a hash of the index chooses among them.
static void check_on_host(const Sparse *sparse, const uint64_t *indices, size_t count, SampledComparison *comparison) {
    const Job *job = sparse->job;
    const Array got = sparse_output(sparse);
    Arena arena = {0};
    Array inputs[MOST_REFERENCE_INPUTS];
    Problem problem = job_problem(job, inputs);
    for (int i = 0; i < job->reference->input_count; i++) {
        inputs[i].data = NULL;
        inputs[i].source = array_source(&arena, &inputs[i], job->buffers[job->inputs[i]].fill);
    }
    const size_t bytes = array_count(&got) * sizeof(double);
    pages_prefer_small(problem.expected = must(bulk_new(bytes)), bytes);
    uint64_t reads = 0;
    job->reference->compute(&problem, array_count(&got) / 2, array_count(&got) / 2 + 1);
    for (int i = 0; i < job->reference->input_count; i++)
        reads += inputs[i].source->reads;
    const uint64_t one_in = reads * count / MOST_READS + 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t number = number_of(&got, indices[i]);
        if (indices[i] % got.pitch >= got.columns) {
            tally(comparison, sparse, indices[i], NAN);
        } else if (number == 0 || number == array_count(&got) - 1 ||
                   (number * 0x9e3779b97f4a7c15U >> 32) % one_in == 0) {
            job->reference->compute(&problem, number, number + 1);
            tally(comparison, sparse, indices[i], problem.expected[number]);
        }
    }
    bulk_free(problem.expected, bytes);
    arena_free(&arena);
}

// Which elements the blocks of a reference write: where the first begins, and how far its neighbour along each axis is.
typedef struct {
    Shape grid;
    BlockWrites first;
    uint64_t steps[3];
} Layout;

static const BlockWrites *run_block(Sparse *reference, uint64_t index) {
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < reference->write_count; i++)
            if (reference->writes[i].block == index)
                return &reference->writes[i];
        if (round || !sparse_run(reference, (BlockSample){&(SampledBlock){index, 1}, 1, NULL, NULL}, &(Error){0}))
            break;
    }
    return NULL;
}

static bool find_layout(Sparse *reference, Layout *layout) {
    const BlockWrites *first = run_block(reference, 0);
    if (!first)
        return false;
    *layout = (Layout){sparse_launch(reference->job)->grid, *first, {0}};
    for (uint64_t axis = 0, index = 1; axis < 3; index *= (uint64_t)layout->grid.axis[axis++]) {
        const BlockWrites *next = layout->grid.axis[axis] > 1 ? run_block(reference, index) : NULL;
        layout->steps[axis] = next ? next->first - layout->first.first : 0;
    }
    return true;
}

// It is a guess: only what the block then writes is compared.
static uint64_t block_writing(const Layout *layout, uint64_t offset) {
    uint64_t index = 0, outer = 0;
    offset -= layout->first.first;
    for (int axis = 2; axis >= 0; axis--) {
        uint64_t step = layout->steps[axis];
        outer = layout->first.pitch > step ? layout->first.pitch : 0;
        for (int other = 0; other < 3; other++)
            outer =
                layout->steps[other] > step && (!outer || layout->steps[other] < outer) ? layout->steps[other] : outer;
        uint64_t place = step ? (outer ? offset % outer : offset) / step : 0,
                 length = (uint64_t)layout->grid.axis[axis];
        index = index * length + place % length;
    }
    return index;
}

static int by_block(const void *a, const void *b) {
    return (((const BlockWrites *)a)->block > ((const BlockWrites *)b)->block) -
           (((const BlockWrites *)a)->block < ((const BlockWrites *)b)->block);
}

static uint64_t index_in(const Array *to, const Array *from, uint64_t index) {
    return index / from->pitch * to->pitch + index % from->pitch;
}

// The two ends of the sample come first, and then blocks from all over it.
static void run_reference(const Sparse *sparse, Sparse *reference, const Layout *layout) {
    const Array got = sparse_output(sparse), expected = sparse_output(reference);
    const uint64_t count = (uint64_t)sparse->write_count;
    qsort(sparse->writes, count, sizeof *sparse->writes, by_block);
    for (uint64_t i = 0;
         i < count && i < MOST_REFERENCE_BLOCKS && (i < 2 || reference->nanoseconds < REFERENCE_NANOSECONDS); i++) {
        const BlockWrites *writes = &sparse->writes[i == 1 ? count - 1 : i * 7919 % count];
        uint64_t index = index_in(&expected, &got, writes->first / element_size(got.type));
        run_block(reference, block_writing(layout, index * element_size(expected.type)));
    }
}

// The lesson's own reference, loaded so that single blocks of it can run.
typedef struct {
    Job job;
    void *module;
    Sparse sparse;
    bool fits;
} OwnReference;

static bool open_reference(OwnReference *own, const Device *device, Store *store, const Job *job, Control *control) {
    const Array *judged = &job->buffers[job->output].array;
    Text log = {0};
    *own = (OwnReference){0};
    own->fits = job_read(own_reference_request(job), &own->job, &(Error){0}) && own->job.output >= 0 &&
                array_has_shape(&own->job.buffers[own->job.output].array, judged->rows, judged->columns) &&
                launches_prepare(device, store, &own->job, control, &own->module, &log, &(Error){0}) &&
                sparse_fits(&own->job);
    text_free(&log);
    return own->fits && sparse_open(&own->sparse, device, &own->job, &(Error){0});
}

static void close_reference(OwnReference *own, const Device *device) {
    if (own->fits)
        sparse_close(&own->sparse);
    if (own->module)
        device->ops->unload(device->state, own->module);
    job_free(&own->job);
}

double sampled_check_reference_cost(const Device *device, Store *store, const Job *job, Control *control) {
    if (!own_reference_request(job))
        return 0;
    OwnReference own;
    double cost = 0;
    if (open_reference(&own, device, store, job, control)) {
        const Shape grid = sparse_launch(&own.job)->grid;
        control_begin(control, PHASE_RUNNING, 0);
        control->kernels_since = clock_seconds();
        run_block(&own.sparse, shape_index(grid, (Shape){{grid.axis[0] / 2, grid.axis[1] / 2, grid.axis[2] / 2}}));
        control->kernels_since = 0;
        cost = own.sparse.nanoseconds * (double)shape_volume(grid);
    }
    close_reference(&own, device);
    return cost;
}

static bool check_by_kernels(const Sparse *sparse, Store *store, Control *control, const uint64_t *indices,
                             size_t count, SampledComparison *comparison) {
    const Array got = sparse_output(sparse);
    OwnReference own;
    Layout layout;
    if (open_reference(&own, sparse->device, store, sparse->job, control) && find_layout(&own.sparse, &layout)) {
        run_reference(sparse, &own.sparse, &layout);
        const Array expected = sparse_output(&own.sparse);
        for (size_t i = 0; i < count; i++) {
            uint64_t index = index_in(&expected, &got, indices[i]);
            if (indices[i] % got.pitch >= got.columns)
                tally(comparison, sparse, indices[i], NAN);
            else if (sparse_has_written(&own.sparse, index))
                tally(comparison, sparse, indices[i], array_get(&expected, index));
        }
    }
    close_reference(&own, sparse->device);
    return comparison->checked > 0;
}

bool sampled_check(const Sparse *sparse, Store *store, Control *control, SampledComparison *comparison) {
    Arena arena = {0};
    size_t count = 0;
    const uint64_t *indices = written_elements(sparse, &arena, &count);
    bool ok = true;
    *comparison = (SampledComparison){0};
    if (own_reference_request(sparse->job))
        ok = !count || check_by_kernels(sparse, store, control, indices, count, comparison);
    else
        check_on_host(sparse, indices, count, comparison);
    arena_free(&arena);
    return ok;
}
