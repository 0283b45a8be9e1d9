#include "context/blas.h"

#include "context/context.h"
#include "profiler/estimate.h"

#include <stdlib.h>

typedef struct {
    BlasCall call;
    double scalars[2]; // alpha and beta, where they were on the host
    int site;
} QueuedBlas;

static bool is_empty(const BlasOperand *operand) {
    return !operand->name || operand->rows <= 0 || operand->columns <= 0;
}

// In elements, from its first to its last.
static uint64_t span_of(const BlasOperand *operand) {
    return (uint64_t)(operand->columns - 1) * (uint64_t)llabs(operand->leading) + (uint64_t)operand->rows;
}

// The host's address of an operand that lies at `address`. The error is a clause about the call.
static bool find_operand(Context *context, const BlasOperand *operand, uint64_t address, void **host, Error *error) {
    uint64_t size = blas_type_size(operand->type), span = span_of(operand);
    SimRegion region;
    if (!region_holding(context, as_pointer(address), &region))
        return FAIL_FINDING(error, MESSAGE_INVALID_ADDRESS,
                            "its %s is %s. cuBLAS takes device memory there, for scalars too with "
                            "CUBLAS_POINTER_MODE_DEVICE",
                            operand->name, pointer_words(context, as_pointer(address)).text);
    uint64_t room = (region.address + region.size - address) / size;
    if (span > room)
        return FAIL_FINDING(error, MESSAGE_OUT_OF_BOUNDS_READ,
                            "its %s spans %s elements, but %s has only %s from there on. cuBLAS stores a matrix by "
                            "columns: check the sizes, the leading dimension and the stride",
                            operand->name, label_count(span).text, region.name, label_count(room).text);
    if (address % size)
        return FAIL_FINDING(error, MESSAGE_MISALIGNED_ACCESS,
                            "its %s is at an address that is no multiple of its element's size", operand->name);
    *host = region.host + (address - region.address);
    return true;
}

static uint64_t address_in_batch(const BlasOperand *operand, int index) {
    return (uintptr_t)operand->pointer + (uint64_t)index * (uint64_t)operand->stride * blas_type_size(operand->type);
}

static BlasOperand list_of_pointers(const BlasCall *call, BlasRole role) {
    return (BlasOperand){call->operands[role].name, .type = BLAS_DOUBLE, .rows = call->batch, .columns = 1};
}

// As in BLAS, an operand whose factor is 0 is not read, and may be null.
static bool is_used(const BlasCall *call, BlasRole role, const double *scalars) {
    BlasRole factor = call->operation == BLAS_GEAM && role == BLAS_B ? BLAS_BETA : BLAS_ALPHA;
    return !is_empty(&call->operands[role]) &&
           (role >= BLAS_C || !call->operands[factor].name || scalars[factor - BLAS_ALPHA] != 0);
}

static void note_access(Context *context, const BlasOperand *operand, uint64_t address, Access access,
                        Touches *touches) {
    uint64_t size = blas_type_size(operand->type), step = (uint64_t)llabs(operand->leading) * size;
    buffer_log_library(context, address);
    bool is_dense = llabs(operand->leading) == operand->rows;
    uint64_t length = size * (is_dense ? span_of(operand) : (uint64_t)operand->rows);
    for (uint64_t column = 0; column < (is_dense ? 1 : (uint64_t)operand->columns); column++) {
        if (access == ACCESS_WRITE)
            memory_note_written(&context->sim.memory, address + column * step, length);
        if (touches)
            touches_add(touches, access, address + column * step, length, (TouchPlace){0});
    }
}

static bool reach(Context *context, const BlasCall *call, BlasRole role, int index, void **host, Touches *touches,
                  Error *error) {
    const BlasOperand *operand = &call->operands[role];
    uint64_t address = address_in_batch(operand, index);
    *host = (void *)operand->pointer;
    if (operand->on_host)
        return true;
    if (call->is_indirect && role <= BLAS_C) {
        BlasOperand list = list_of_pointers(call, role);
        if (!find_operand(context, &list, (uintptr_t)operand->pointer, host, error))
            return false;
        address = ((const uint64_t *)*host)[index];
    }
    if (!find_operand(context, operand, address, host, error))
        return false;
    bool writes = role == BLAS_C || call->operation == BLAS_SWAP;
    note_access(context, operand, address, writes ? ACCESS_WRITE : ACCESS_READ, touches);
    return true;
}

static bool compute_batch(const QueuedBlas *queued, Stream *stream, Touches *touches, Error *error) {
    const BlasCall *call = &queued->call;
    double scalars[] = {queued->scalars[0], queued->scalars[1]};
    for (BlasRole role = BLAS_ALPHA; role <= BLAS_BETA; role++) {
        void *scalar = NULL;
        if (!call->operands[role].name || call->operands[role].on_host)
            continue;
        if (!reach(stream->context, call, role, 0, &scalar, touches, error))
            return false;
        scalars[role - BLAS_ALPHA] = blas_read(call->operands[role].type, scalar);
    }
    for (int index = 0; index < call->batch; index++) {
        void *memory[3] = {0};
        for (BlasRole role = BLAS_A; role <= BLAS_C; role++)
            if (is_used(call, role, scalars) &&
                !reach(stream->context, call, role, index, &memory[role], touches, error))
                return false;
        blas_compute(call, memory, scalars[0], scalars[1]);
    }
    return true;
}

static double elements_of(const BlasOperand *operand) {
    return is_empty(operand) ? 0 : (double)operand->rows * operand->columns;
}

static LibraryWork work_of(const QueuedBlas *queued) {
    const BlasCall *call = &queued->call;
    const BlasOperand *a = &call->operands[BLAS_A], *c = &call->operands[BLAS_C];
    BlasOperation operation = call->operation;
    bool is_product = operation == BLAS_GEMM || operation == BLAS_GEMV;
    bool reads_c = is_product ? queued->scalars[1] != 0 : operation != BLAS_GEAM && operation != BLAS_COPY;
    LibraryWork work = {.kind = operation == BLAS_GEMM                            ? LIBRARY_PRODUCT
                                : operation == BLAS_GEMV || operation >= BLAS_DOT ? LIBRARY_REDUCTION
                                                                                  : LIBRARY_ELEMENTWISE,
                        .element_bytes = (int)blas_type_size(a->name ? a->type : c->type),
                        .in_tf32 = call->in_tf32};
    for (BlasRole role = BLAS_A; role <= BLAS_C; role++) {
        const BlasOperand *operand = &call->operands[role];
        int passes = 1 + (role == BLAS_C ? reads_c : operation == BLAS_SWAP);
        if (is_used(call, role, queued->scalars))
            work.bytes += elements_of(operand) * (double)blas_type_size(operand->type) * passes * call->batch;
    }
    if (operation != BLAS_COPY && operation != BLAS_SWAP)
        work.flops = 2.0 * call->batch *
                     (operation == BLAS_GEMM            ? elements_of(a) * c->columns
                      : elements_of(a) > elements_of(c) ? elements_of(a)
                                                        : elements_of(c));
    return work;
}

// It stands in the table of launches for the kernels that cuBLAS would launch.
static void fill_step(const QueuedBlas *queued, const Stream *stream, Step *step) {
    LibraryWork work = work_of(queued);
    double time = stream->context->times ? estimate_library_call(&stream->context->sim.facts, work) : 0;
    LaunchRecord record = {
        .kernel = queued->call.name,
        .grid = {{1, 1, 1}},
        .block = {{1, 1, 1}},
        .is_library_call = true,
        .activity = {.stream = stream->number, .time_us = time},
        .work = {true, (uint64_t)work.flops, work.element_bytes == 8 ? (uint64_t)work.flops : 0, (uint64_t)work.bytes},
        .limit = time > 0 ? M_("a library call: its time is estimated from its arithmetic and its bytes alone") : NULL,
        .counters = &(Counters){0}};
    launches_add(&step->launches, &record);
    step->microseconds = time > 0 ? time : -1;
    step->share = 1;
}

// OpenBLAS is loaded on the stream's thread, so that its threads do not count as the program's.
static void run_blas(Work *work, Stream *stream) {
    const QueuedBlas *queued = work->details;
    Touches touches = {0};
    Error error;
    bool is_followed = work->may_overlap || work->may_meet_host;
    bool ok = blas_load_library(&error) && compute_batch(queued, stream, is_followed ? &touches : NULL, &error);
    if (is_followed)
        overlaps_check(work, stream, (WorkDone){.what = M_("a cuBLAS call"), .site = queued->site}, &touches);
    if (ok) {
        fill_step(queued, stream, work->step);
        return;
    }
    if (error.finding)
        text_print(error.message, sizeof error.message, M_("%s on %s fails when it runs: %s."), queued->call.name,
                   site_line(queued->site).text, error.message);
    context_fail(stream->context, &error, false);
}

static Status check_sizes(Context *context, const BlasCall *call) {
    for (const BlasOperand *operand = call->operands; operand < call->operands + BLAS_OPERANDS; operand++) {
        if (!operand->name || operand->is_vector)
            continue;
        if (operand->rows < 0 || operand->columns < 0 || call->batch < 0)
            return context_refuse(context, BLAS_INVALID_VALUE, M_("one of its sizes is negative"));
        if (operand->leading < operand->rows || operand->leading < 1)
            return context_refuse(context, BLAS_INVALID_VALUE,
                                  M_("its %s is stored as %d rows by %d columns, but its leading dimension is only %d. "
                                     "cuBLAS stores a matrix by columns, so that is at least the number of rows"),
                                  operand->name, operand->rows, operand->columns, operand->leading);
    }
    const BlasOperand *c = &call->operands[BLAS_C];
    for (const BlasOperand *in = call->operands; call->operation == BLAS_GEAM && in < c; in++)
        if (in->pointer == c->pointer && (in->transposed || in->leading != c->leading))
            return context_refuse(context, BLAS_INVALID_VALUE,
                                  M_("it cannot transpose a matrix in place. Give C memory of its own"));
    return SUCCESS;
}

// On a GPU a device pointer in place of the host's crashes the program.
static Status take_from_host(Context *context, QueuedBlas *queued, BlasRole role) {
    const BlasOperand *operand = &queued->call.operands[role];
    if (!operand->pointer || pointer_is_devices(context, operand->pointer))
        return context_refuse(context, BLAS_INVALID_VALUE,
                              M_("its %s is %s. Pass the address of a variable on the host, or set "
                                 "CUBLAS_POINTER_MODE_DEVICE"),
                              operand->name, pointer_words(context, operand->pointer).text);
    if (role >= BLAS_ALPHA)
        queued->scalars[role - BLAS_ALPHA] = blas_read(operand->type, operand->pointer);
    return SUCCESS;
}

// cuBLAS itself checks no pointer. What lies behind a list of pointers is known only when the call runs.
static Status check_memory(Context *context, QueuedBlas *queued) {
    const BlasCall *call = &queued->call;
    for (int role = BLAS_OPERANDS - 1; role >= 0; role--) {
        const BlasOperand *operand = &call->operands[role];
        bool is_list = call->is_indirect && role <= BLAS_C;
        BlasOperand list = list_of_pointers(call, (BlasRole)role);
        void *host = NULL;
        Error error;
        if (!is_used(call, (BlasRole)role, queued->scalars) ||
            (!operand->pointer && role < BLAS_C && call->operands[BLAS_ALPHA].name &&
             !call->operands[BLAS_ALPHA].on_host))
            continue;
        Status status = operand->on_host ? take_from_host(context, queued, (BlasRole)role) : SUCCESS;
        if (status)
            return status;
        for (int index = 0; !operand->on_host && index < (operand->stride ? call->batch : 1); index++)
            if (!find_operand(context, is_list ? &list : operand, address_in_batch(operand, index), &host, &error))
                return context_refuse(context, BLAS_INVALID_VALUE, "%s", error.message);
    }
    return SUCCESS;
}

Status stream_blas(Stream *stream, const BlasCall *call) {
    Context *context = stream->context;
    QueuedBlas queued = {*call, {call->operands[BLAS_ALPHA].name != NULL, call->operands[BLAS_BETA].name != NULL}, 0};
    Status status = check_sizes(context, call);
    if (status || !call->batch || is_empty(&call->operands[BLAS_C]) ||
        (call->operation == BLAS_GEMV && is_empty(&call->operands[BLAS_A])))
        return status;
    bool waits = call->operands[BLAS_C].on_host;
    status = waits ? capture_forbid_in(stream) : SUCCESS;
    status = status ? status : check_memory(context, &queued);
    if (status)
        return status;
    Work *work = work_new(run_blas, sizeof queued);
    queued.site = context_call_site(context, NULL);
    *(QueuedBlas *)work->details = queued;
    Mark done = stream_enqueue_marked(stream, work, &(Step){.kind = STEP_KERNEL, .holds_host = waits});
    if (waits)
        return mark_wait(context, done);
    mark_free(&done);
    return SUCCESS;
}
