// Linked into a user's program on a real GPU: writes its launches, copies, refused calls, progress and first fault,
// one JSON object a line, to the descriptor in CUDALAB_RECORD_FD. It makes no CUDA call itself, so it cannot disturb
// the program's last error.
#include "capture.h"
#include "marks.h"
#include "pause.h"
#include "stack.h"

#include <cupti.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 256 * 1024, EXIT_POLLS = 200, EXIT_POLL_US = 5000, PROGRESS_MS = 100 };

#ifndef WATCHED_API
#define WATCHED_API CUPTI_CB_DOMAIN_RUNTIME_API
#endif

static int record_fd;
static pid_t recorder;
static uint64_t origin_ns;
static atomic_int buffers_lent;
static atomic_uint default_stream;
static atomic_bool faulted;
static _Atomic uint64_t calls_begun, calls_ended, launches_made;
static _Thread_local bool is_paused;
static struct {
    uint64_t start, end;
    uint32_t stream;
} pauses[MOST_CAPTURES];
static atomic_int pause_count;

void cudalab_pause_begins(void) {
    is_paused = true;
    pauses[pause_count].stream = UINT32_MAX;
    cuptiGetTimestamp(&pauses[pause_count].start);
    pause_count++;
}

void cudalab_pause_copies_in(CUcontext context, CUstream stream) {
    cuptiGetStreamIdEx(context, stream, 0, &pauses[pause_count - 1].stream);
}

void cudalab_pause_ends(void) {
    cuptiGetTimestamp(&pauses[pause_count - 1].end);
    is_paused = false;
}

__attribute__((format(printf, 1, 2))) static void emit(const char *format, ...) {
    // Thrust's symbols can outgrow what a pipe writes in one piece.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    char *line;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    pthread_mutex_lock(&lock);
    for (ssize_t done = 0; done < length;) {
        ssize_t written = write(record_fd, line + done, (size_t)(length - done));
        if (written > 0)
            done += written;
        else if (written == 0 || errno != EINTR)
            break;
    }
    pthread_mutex_unlock(&lock);
    free(line);
}

// CUPTI counts from 1970, which a reader's doubles cannot hold exactly, and leaves zeros where it has no time.
static void emit_timed(const char *head, uint32_t stream, uint64_t start, uint64_t end) {
    uint64_t paused = 0;
    for (int i = 0; i < pause_count; i++) {
        if (stream == pauses[i].stream)
            return;
        paused += pauses[i].end && pauses[i].end <= start ? pauses[i].end - pauses[i].start : 0;
    }
    emit("%s,\"stream\":%" PRIu32 ",\"start_ns\":%" PRIu64 ",\"time_ns\":%" PRIu64 "}}\n", head,
         stream == default_stream ? 0 : stream, start > origin_ns + paused ? start - origin_ns - paused : 0,
         start && end > start ? end - start : 0);
}

// Later versions of both records only add fields at the end, so CUDA 12.0's serve for every toolkit.
static void emit_launch(const CUpti_ActivityKernel9 *k) {
    char *head;
    if (asprintf(&head,
                 "{\"launch\":{\"kernel\":\"%s\",\"grid\":[%d,%d,%d],\"block\":[%d,%d,%d],\"shared_bytes\":%d,"
                 "\"registers\":%d,\"depth\":0",
                 k->name ? k->name : "", k->gridX, k->gridY, k->gridZ, k->blockX, k->blockY, k->blockZ,
                 k->staticSharedMemory + k->dynamicSharedMemory, k->registersPerThread) < 0)
        return;
    emit_timed(head, k->streamId, k->start, k->end);
    free(head);
}

static void emit_copy(const CUpti_ActivityMemcpy5 *copy) {
    int kind = copy->copyKind;
    bool both = kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH;
    bool from_host = both || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
    bool to_host = both || kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
    bool pageable =
        copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    char head[128];
    snprintf(head, sizeof head, "{\"copy\":{\"kind\":\"%s-to-%s\",\"bytes\":%" PRIu64 ",\"pageable\":%s",
             from_host ? "host" : "device", to_host ? "host" : "device", copy->bytes, pageable ? "true" : "false");
    emit_timed(head, copy->streamId, copy->start, copy->end);
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = calloc(1, BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
    buffers_lent += *buffer != NULL;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    (void)context, (void)stream, (void)size;
    CUpti_Activity *record = NULL;
    while (getpid() == recorder && cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            emit_launch((const CUpti_ActivityKernel9 *)record);
        else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
            emit_copy((const CUpti_ActivityMemcpy5 *)record);
    }
    buffers_lent -= buffer != NULL;
    free(buffer);
}

// Gives running work a second to finish, where synchronising would hang on an endless kernel. A forked child has no
// CUPTI threads to ask. A fault wipes the times of all that is not yet flushed, but flushing at each of the program's
// own waits would add 40 to 300 microseconds to what it measures.
static void drain(void) {
    if (getpid() != recorder)
        return;
    for (int poll = 0; poll < EXIT_POLLS && !faulted; poll++) {
        if (cuptiActivityFlushAll(0) != CUPTI_SUCCESS || buffers_lent == 0)
            break;
        usleep(EXIT_POLL_US);
    }
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

static void check_result(cudaError_t result) {
    static const struct {
        cudaError_t code;
        const char *kind, *what;
    } faults[] = {
        {cudaErrorIllegalAddress, "out-of-bounds",
         M_OPEN("A kernel used an address outside its memory (CUDA error %d).")},
        {cudaErrorMisalignedAddress, "misaligned", M_OPEN("A kernel used a misaligned address (CUDA error %d).")},
        {cudaErrorAssert, "assert", M_OPEN("A kernel failed an assertion (CUDA error %d).")},
        {cudaErrorLaunchFailure, "assert", M_OPEN("A kernel trapped or was stopped by the GPU (CUDA error %d).")},
        {cudaErrorIllegalInstruction, "bad-call", M_OPEN("A kernel ran an illegal instruction (CUDA error %d).")},
        {cudaErrorInvalidPc, "bad-call", M_OPEN("A kernel jumped to an address that holds no code (CUDA error %d).")},
        {cudaErrorHardwareStackError, "bad-call",
         M_OPEN("A kernel overflowed or damaged its call stack (CUDA error %d).")},
        {cudaErrorInvalidAddressSpace, "out-of-bounds",
         M_OPEN("A kernel used an address in the wrong kind of memory (CUDA error %d).")},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        if (result != faults[i].code || atomic_exchange(&faulted, true))
            continue;
        drain(); // Now, because many programs answer an error with abort().
        emit("{\"finding\":{\"kind\":\"%s\",\"file\":null,\"line\":null,\"message\":\"%s%d" MARK_END " %s\"}}\n",
             faults[i].kind, faults[i].what, (int)result,
             M_("The simulator (--backend sim) names the line and thread."));
    }
}

// cuBLAS and its kin make calls of their own, and answer for them.
static bool comes_from_library(const CallStack *stack) {
    static const char *const libraries[] = {"libcublas",   "libcufft",    "libcurand",
                                            "libcusparse", "libcusolver", "libcudnn"};
    Dl_info place;
    for (int i = 0; i < stack->depth; i++)
        for (size_t k = 0; k < sizeof libraries / sizeof *libraries; k++)
            if (dladdr(stack->returns[i], &place) && strstr(place.dli_fname, libraries[k]))
                return true;
    return false;
}

// All forms of a launch but the extended one begin with the same arguments, and so do cudaMemcpy and cudaMemcpyAsync.
static void describe_arguments(FILE *out, const CUpti_CallbackData *call, cudaError_t result) {
    const char *name = call->functionName;
    if (strstr(name, "cudaLaunchKernel") && !strstr(name, "Ex")) {
        const cudaLaunchKernel_v7000_params *p = call->functionParams;
        fprintf(out, ",\"launch\":{\"symbol\":\"%s\",\"grid\":[%u,%u,%u],\"block\":[%u,%u,%u],\"shared\":%lld}",
                call->symbolName ? call->symbolName : "", p->gridDim.x, p->gridDim.y, p->gridDim.z, p->blockDim.x,
                p->blockDim.y, p->blockDim.z, (long long)p->sharedMem);
    } else if (result == cudaErrorInvalidValue && (!strcmp(name, "cudaMemcpy") || !strcmp(name, "cudaMemcpyAsync"))) {
        fprintf(
            out, ",\"reason\":\"%s%zu" MARK_END "\"",
            M_OPEN("its %zu bytes run past an allocation, or its pointers do not fit its direction. The "
                   "destination comes first, and sizes are in bytes. The simulator (--backend sim) says which it is"),
            ((const cudaMemcpy_v3020_params *)call->functionParams)->count);
    } else if (result == cudaErrorInvalidValue && !strncmp(name, "cudaFree", strlen("cudaFree"))) {
        fprintf(out, ",\"reason\":\"%s\"",
                M_("its pointer is freed already, or is not the start of an allocation of this kind. The "
                   "simulator (--backend sim) says which it is"));
    }
}

// Whether it is a mistake is decided by `cudalab exec`, which can read the line.
static void emit_refusal(const CUpti_CallbackData *call, cudaError_t result) {
    static int told_too_early; // once, since a program may poll with it
    if (result == cudaSuccess || faulted || strstr(call->functionName, "LastError"))
        return;
    if (result == cudaErrorNotReady &&
        (!strstr(call->functionName, "ElapsedTime") || __atomic_exchange_n(&told_too_early, 1, __ATOMIC_RELAXED)))
        return;
    CallStack stack;
    stack_take(&stack);
    char *text = NULL;
    size_t size = 0;
    FILE *out = comes_from_library(&stack) ? NULL : open_memstream(&text, &size);
    if (!out)
        return;
    for (int i = 0; i < stack.call_count; i++)
        fprintf(out, "%s%" PRIuPTR, i ? "," : "", stack.calls[i]);
    fputc(']', out);
    describe_arguments(out, call, result);
    if (fclose(out) == 0)
        emit("{\"refusal\":{\"status\":%d,\"call\":\"%s\",\"stack\":[%s}}\n", (int)result, call->functionName, text);
    free(text);
}

static void count_call(const CUpti_CallbackData *call) {
    if (call->callbackSite == CUPTI_API_ENTER) {
        calls_begun++;
        return;
    }
    calls_ended++;
    if (strstr(call->functionName, "Launch") && strstr(call->functionName, "Kernel"))
        launches_made++;
}

// For the words of a time-out. A thread of its own writes these, so that the program's calls only have to count.
static void *emit_progress(void *unused) {
    for (uint64_t ended_before = 0, waited_ms = 0;; usleep(1000 * PROGRESS_MS)) {
        uint64_t ended = calls_ended;
        waited_ms = calls_begun == ended ? 0 : ended == ended_before ? waited_ms + PROGRESS_MS : 1;
        ended_before = ended;
        // %f would follow the program's locale.
        emit("{\"progress\":{\"launches\":%" PRIu64 ",\"seconds\":%" PRIu64 "e-3}}\n", (uint64_t)launches_made,
             waited_ms);
    }
    return unused;
}

// The thread takes none of the program's signals.
static void start_progress(void) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, emit_progress, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void CUPTIAPI on_event(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    (void)unused;
    int saved_errno = errno;
    if (is_paused)
        return;
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
        const CUpti_CallbackData *call = data;
        count_call(call);
        // These three return something other than an error code.
        if (call->callbackSite == CUPTI_API_EXIT && call->functionReturnValue &&
            id != CUPTI_RUNTIME_TRACE_CBID_cudaGetErrorString_v3020 &&
            id != CUPTI_RUNTIME_TRACE_CBID_cudaGetErrorName_v6050 &&
            id != CUPTI_RUNTIME_TRACE_CBID_cudaCreateChannelDesc_v3020) {
            check_result(*(const cudaError_t *)call->functionReturnValue);
            emit_refusal(call, *(const cudaError_t *)call->functionReturnValue);
        }
    } else if (domain == CUPTI_CB_DOMAIN_DRIVER_API) { // Numba raises an exception for a call that is refused
        const CUpti_CallbackData *call = data;
        count_call(call);
        if (call->callbackSite == CUPTI_API_EXIT && call->functionReturnValue)
            check_result(*(const cudaError_t *)call->functionReturnValue);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        uint32_t stream;
        if (cuptiGetStreamIdEx(((const CUpti_ResourceData *)data)->context, NULL, 0, &stream) == CUPTI_SUCCESS)
            default_stream = stream;
        // Handlers run last to first, and by now the runtime and the driver have registered their teardown.
        atexit(drain);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        drain();
    }
    errno = saved_errno;
}

static CUptiResult subscribe(void) {
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, on_event, NULL);
    result = result ? result : cuptiEnableDomain(1, subscriber, WATCHED_API);
    result = result ? result : cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE);
    result = result ? result : cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
    // The plain kernel kind would run kernels one at a time, even those of different streams. Child launches count
    // towards their parent's time: an H100 refuses the kind that lists them.
    result = result ? result : cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    result = result ? result : cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);
    return result ? result : cuptiGetTimestamp(&origin_ns);
}

// The priority puts this before the program's global objects, whose constructors may already use the GPU.
__attribute__((constructor(101))) static void start_recording(void) {
    const char *text = getenv("CUDALAB_RECORD_FD");
    if (!text)
        return;
    int saved_errno = errno;
    char *end;
    long fd = strtol(text, &end, 10);
    if (!*end && fd > STDERR_FILENO && fd <= INT_MAX && fcntl((int)fd, F_SETFD, FD_CLOEXEC) == 0) {
        record_fd = (int)fd;
        recorder = getpid();
        const char *name = M_("unknown error");
        CUptiResult result = subscribe();
        if (result == CUPTI_SUCCESS) {
            atexit(drain); // For work started by the destructors of global objects.
            start_progress();
        } else {
            cuptiGetResultString(result, &name);
            emit("{\"note\":\"%s%s" MARK_END "\"}\n",
                 M_OPEN("Launches and copies are not listed, because CUPTI cannot record here (%s)."), name);
        }
    }
    unsetenv("CUDALAB_RECORD_FD");
    errno = saved_errno;
}
