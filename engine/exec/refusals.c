// Decides whether a call that CUDA refused is a mistake, and puts it into words. It serves both back ends: the
// simulated runtime adds a reason with names and numbers, and a GPU gives little more than the code.
#include "base/file.h"
#include "base/json.h"
#include "base/respell.h"
#include "device/driver_errors.h"
#include "exec/report.h"
#include "report/finding.h"

#include <ctype.h>
#include <stdio.h>

enum { BLAS_NOT_INITIALIZED = 10001, BLAS_INVALID_VALUE = 10007, BLAS_NOT_SUPPORTED = 10015 }; // as in context/blas.h
enum { OUT_OF_MEMORY = 2, NOT_READY = 600, WATCHDOG = 702, LINES_TO_CHECK = 3 };

typedef struct {
    int status;
    bool probed; // correct programs provoke it to learn something
    const char *name, *reason;
} Refusal;

// Other codes tell of the machine, or of a kernel's fault. Only cudaEventElapsedTime reports NOT_READY here.
static const Refusal refusals[] = {
    {1, false, "cudaErrorInvalidValue",
     M_("an argument is null, out of range, or a pointer of the wrong kind. Compare each with the function's "
        "documentation")},
    {OUT_OF_MEMORY, true, "cudaErrorMemoryAllocation",
     M_("there is not that much memory, and the pointer is not set. Check the size, and free what is no longer "
        "needed")},
    {3, false, "cudaErrorInitializationError",
     M_("the driver is not initialized. Call cuInit(0) first, and fork only before that")},
    {9, false, "cudaErrorInvalidConfiguration", M_("the device cannot run this grid or block")},
    {12, false, "cudaErrorInvalidPitchValue",
     M_("a row is wider than its pitch. Both are in bytes, and the device's pitch is the one from cudaMallocPitch")},
    {13, false, "cudaErrorInvalidSymbol",
     M_("the symbol is no __device__ or __constant__ variable. Pass the variable itself, without & or quotes")},
    {17, false, "cudaErrorInvalidDevicePointer", M_("the pointer is not the device's. Pass one from cudaMalloc")},
    {20, false, "cudaErrorInvalidChannelDescriptor",
     M_("a texel has 1, 2 or 4 channels of one size: 8, 16 or 32 bits, and 16 or 32 for floats. Make the descriptor "
        "with cudaCreateChannelDesc<T>()")},
    {21, false, "cudaErrorInvalidMemcpyDirection",
     M_("this call cannot copy in that direction. Check the cudaMemcpyKind and the order of the arguments")},
    {26, false, "cudaErrorInvalidFilterSetting",
     M_("linear filtering needs a texture that gives floats. Use cudaFilterModePoint, or for integers of 8 or 16 bits "
        "cudaReadModeNormalizedFloat")},
    {27, false, "cudaErrorInvalidNormSetting",
     M_("only integers of 8 or 16 bits can be read as normalized floats. Use cudaReadModeElementType")},
    {52, false, "cudaErrorMissingConfiguration",
     M_("a kernel was called like a function. Launch it with <<<grid, block>>>")},
    {98, false, "cudaErrorInvalidDeviceFunction",
     M_("the function is no kernel. Pass one that is declared __global__")},
    {101, false, "cudaErrorInvalidDevice",
     M_("there is no device with that number. They count from 0, and cudaGetDeviceCount says how many there are")},
    {200, false, "cudaErrorInvalidKernelImage", M_("what it is given is no PTX, fat binary or cubin")},
    {201, false, "cudaErrorDeviceUninitialized",
     M_("its context is not valid, or this thread has no current one. Call cuCtxCreate first, or "
        "cuDevicePrimaryCtxRetain and cuCtxSetCurrent")},
    {218, false, "cudaErrorInvalidPtx", M_("the assembler refuses its PTX")},
    {222, false, "cudaErrorUnsupportedPtxVersion", M_("its PTX is from a newer toolkit")},
    {301, true, "cudaErrorFileNotFound", M_("its file cannot be read")},
    {500, true, "cudaErrorSymbolNotFound", M_("its module has nothing of that name")},
    {709, false, "cudaErrorContextIsDestroyed", M_("the current context of this thread is destroyed")},
    {215, true, "cudaErrorUnsupportedLimit", M_("this device has no such limit")},
    {400, false, "cudaErrorInvalidResourceHandle",
     M_("a stream or an event was never created, is destroyed, or has no recorded time. Create it before its first "
        "use, "
        "and destroy it after its last")},
    {401, false, "cudaErrorIllegalState", M_("the stream is being captured already, or is not being captured")},
    {NOT_READY, true, "cudaErrorNotReady",
     M_("it is called before its events have completed, so it gives no time. Call cudaEventSynchronize on the second "
        "event first")},
    {701, false, "cudaErrorLaunchOutOfResources",
     M_("the block needs more registers than an SM has. Use fewer threads a block, or __launch_bounds__")},
    {WATCHDOG, true, "cudaErrorLaunchTimeout",
     M_("this GPU drives a display, and its watchdog has ended a kernel that ran for a few seconds. The kernel may be "
        "only slow: take a smaller size, or ask the simulator (--backend sim) whether it ends")},
    {712, true, "cudaErrorHostMemoryAlreadyRegistered", M_("this memory is registered already. Register it only once")},
    {713, true, "cudaErrorHostMemoryNotRegistered",
     M_("this memory is not registered. Pass the pointer that cudaHostRegister was given, once")},
    {912, false, "cudaErrorInvalidClusterSize",
     M_("a cluster must divide the grid along each axis, and have at most 8 blocks")},
    {720, false, "cudaErrorCooperativeLaunchTooLarge",
     M_("not all blocks of the grid can be resident at once. Launch at most "
        "cudaOccupancyMaxActiveBlocksPerMultiprocessor times the number of SMs")},
    {800, false, "cudaErrorNotPermitted", M_("a host function in a stream may make no CUDA call")},
    {801, true, "cudaErrorNotSupported", M_("CUDA does not support this here")},
    {900, false, "cudaErrorStreamCaptureUnsupported",
     M_("this call is not allowed while a stream is being captured, and the capture fails. Allocate, wait and launch "
        "graphs before cudaStreamBeginCapture or after cudaStreamEndCapture")},
    {902, false, "cudaErrorStreamCaptureMerge",
     M_("the stream and the event belong to different captures. Begin the capture in only one of the streams")},
    {903, false, "cudaErrorStreamCaptureUnmatched", M_("the capture began in another stream. End it there")},
    {904, false, "cudaErrorStreamCaptureUnjoined",
     M_("another stream has captured work that this one does not wait for. Record an event there, and wait for it here "
        "with cudaStreamWaitEvent")},
    {905, false, "cudaErrorStreamCaptureIsolation",
     M_("the stream is being captured, and the event was recorded outside of the capture. Wait for it before the "
        "capture, or with cudaEventWaitExternal")},
    {906, false, "cudaErrorStreamCaptureImplicit",
     M_("it uses the default stream, which would have to wait for a stream that is being captured. Pass the captured "
        "stream, and use the Async form of a copy")},
    {907, false, "cudaErrorCapturedEvent",
     M_("the event was recorded in a capture, where nothing runs. Query the stream once the graph is launched")},
    {908, false, "cudaErrorStreamCaptureWrongThread",
     M_("another thread began the capture. End it there, or use cudaStreamCaptureModeRelaxed")},
    {BLAS_NOT_INITIALIZED, false, "CUBLAS_STATUS_NOT_INITIALIZED",
     M_("its handle was never created, or is destroyed. Call cublasCreate first")},
    {BLAS_INVALID_VALUE, false, "CUBLAS_STATUS_INVALID_VALUE", M_("an argument is null or out of range")},
    {BLAS_NOT_SUPPORTED, false, "CUBLAS_STATUS_NOT_SUPPORTED",
     M_("cuBLAS has no such combination of types. The inputs have one type, and the compute type must suit it")},
};

// The statement is the bare call, and the next lines ask neither for the error nor about the outcome.
static bool is_ignored(const char *source, const char *call) {
    const char *start = source + strspn(source, " \t"), *end = source;
    for (int i = 0; i < LINES_TO_CHECK && *end; i++)
        end += 1 + strcspn(end + 1, "\n");
    size_t length = (size_t)(end - source);
    return text_starts(start, call) && !memmem(source, length, "LastError", strlen("LastError")) &&
           !memmem(source, length, "if (", strlen("if (")) && !memmem(source, length, "if(", strlen("if("));
}

// A library asks about the device in ways that may fail, but it moves and launches only what the user told it to.
static bool is_for_the_user(const char *call) {
    return text_starts(call, "cudaMemcpy") || text_starts(call, "cudaMemset") || strstr(call, "Launch");
}

static const char *launch_cure(Shape grid, Shape block, const KernelNeeds *needs) {
    for (int i = 0; i < 3; i++)
        if (grid.axis[i] < 1 || block.axis[i] < 1)
            return M_("Division rounds down: write (n + threads - 1) / threads, and launch nothing when n is 0");
    if (!limits_check_block(block, &(Error){0}))
        return M_("Take a smaller block, such as 256 threads, and more blocks. The order is <<<blocks, threads>>>");
    if (!limits_check_grid(grid, &(Error){0}))
        return M_("Put the long side along x, or let each thread loop over several elements");
    if (shape_volume(block) > needs->max_threads)
        return M_("Take a smaller block, or name this size in the kernel's __launch_bounds__");
    return M_("Use smaller tiles, or raise the limit with cudaFuncSetAttribute and "
              "cudaFuncAttributeMaxDynamicSharedMemorySize");
}

static void describe_launch(Text *text, const json_t *launch, const Refusal *refusal) {
    Shape grid, block;
    json_to_shape(json_object_get(launch, "grid"), &grid);
    json_to_shape(json_object_get(launch, "block"), &block);
    bool known = json_object_get(launch, "max_threads") != NULL;
    uint64_t shared = (uint64_t)json_integer_value(json_object_get(launch, "shared"));
    KernelNeeds needs = {.max_threads = known ? (int64_t)json_number_at(launch, "max_threads") : MOST_BLOCK_THREADS,
                         .static_shared = (uint64_t)json_number_at(launch, "static_shared"),
                         .registers = (int)json_number_at(launch, "registers"),
                         .max_shared = known ? (uint64_t)json_number_at(launch, "max_shared") : UINT64_MAX};
    json_t *name = kernel_name_of(json_text_at(launch, "symbol"));
    text_format(text, M_("%s never runs (%s):") " ",
                json_string_length(name) ? json_string_value(name) : M_("the kernel"), refusal->name);
    json_decref(name);
    Error error;
    if (needs.registers)
        text_format(
            text,
            M_("block %s is refused: each thread needs %d registers, so an SM's registers are enough for a limit of "
               "%d threads a block. Take a smaller block, or name this size in the kernel's __launch_bounds__"),
            shape_label(block).text, needs.registers, (int)needs.max_threads);
    else if (!limits_check_launch(grid, block, shared, &needs, &error))
        text_format(text, "%s. %s", error.message, launch_cure(grid, block, &needs));
    else if (refusal->status == 1)
        text_format(text,
                    M_("block %s with %s bytes of dynamic shared memory is more than this kernel may have. Check its "
                       "__launch_bounds__, and use cudaFuncSetAttribute for more than 48 KiB"),
                    shape_label(block).text, label_count(shared).text);
    else
        text_add(text, refusal->reason);
}

static bool is_no_mistake(const Refusal *refusal) {
    return refusal->status == NOT_READY || refusal->status == WATCHDOG;
}

// Running out of memory, a missing time and the watchdog explain a wrong output too. The rest matter if the program
// fails.
static void note_refusal(Reporter *reporter, const Refusal *refusal, const char *call, SourceLine place,
                         const char *reason) {
    bool always = refusal->status == OUT_OF_MEMORY || is_no_mistake(refusal);
    char *note = always ? reporter->report->note : reporter->last_refusal;
    size_t size = always ? sizeof reporter->report->note : sizeof reporter->last_refusal;
    if (refusal->status == OUT_OF_MEMORY)
        text_print(note, size, M_("%s on line %d of %s ran out of memory") "%s%s", call, place.line,
                   file_name(place.file), reason[0] ? ": " : "", reason);
    else
        text_print(note, size, M_("%s on line %d of %s fails with %s: %s"), call, place.line, file_name(place.file),
                   refusal->name, reason[0] ? reason : refusal->reason);
    message_respell_for(note, size, place.file);
}

bool refusal_finding(Reporter *reporter, const json_t *record, Finding *finding) {
    Sites *sites = &reporter->sites;
    const Refusal *refusal = refusals;
    while (refusal->status != (int)json_number_at(record, "status"))
        if (++refusal == refusals + COUNT_OF(refusals))
            return false;
    Caller caller = sites_caller(sites, json_object_get(record, "stack"));
    SourceLine place = caller.places[0];
    const json_t *launch = json_object_get(record, "launch");
    const char *call = caller.call ? caller.call : json_text_at(record, "call"),
               *reason = json_text_at(record, "reason");
    bool is_drivers = text_starts(call, "cu") && isupper((unsigned char)call[2]);
    Refusal renamed = *refusal;
    renamed.name = driver_error_name(driver_error_for(refusal->status));
    refusal = is_drivers && renamed.name ? &renamed : refusal;
    if (caller.through_library && !is_for_the_user(call))
        return false;
    if (caller.variable && !launch) { // Numba raises an exception, which the script may expect
        note_refusal(reporter, refusal, call, place, reason);
        return false;
    }
    if (refusal->probed && !json_is_true(json_object_get(record, "certain")) &&
        (is_no_mistake(refusal) || !is_ignored(sites_source(sites, place), call))) {
        if (place.file)
            note_refusal(reporter, refusal, call, place, reason);
        return false;
    }
    Text message = {0};
    if (launch) {
        describe_launch(&message, launch, refusal);
        text_add(&message, is_drivers ? "" : ". " M_("A launch reports this only through cudaGetLastError()"));
    } else
        text_format(&message, M_("%s fails with %s: %s"),
                    strstr(call, "LaunchKernel") ? M_("the launch")
                    : call[0]                    ? call
                                                 : M_("the call"),
                    refusal->name, reason[0] ? reason : refusal->reason);
    MessageId id = launch || strstr(call, "LaunchKernel") ? MESSAGE_REFUSED_LAUNCH : MESSAGE_REFUSED_CALL;
    *finding = (Finding){.kind = finding_kind(id), .id = id, .line = place.line, .count = 1};
    snprintf(finding->file, sizeof finding->file, "%s", place.file ? place.file : "");
    snprintf(finding->buffer, sizeof finding->buffer, "%s", json_text_at(record, "buffer"));
    text_print(finding->message, sizeof finding->message, "%s.", message.data);
    if (is_drivers && !caller.variable)
        message_respell(finding->message, sizeof finding->message, SPELLING_DRIVER);
    text_free(&message);
    return true;
}
