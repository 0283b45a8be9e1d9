#include "base/respell.h"

#include "base/arena.h"

#include <ctype.h>

typedef struct {
    const char *usual, *other;
} Respelling;

static const Respelling for_numba[] = {
    {"__syncthreads", "cuda.syncthreads"},
    {"__syncwarp", "cuda.syncwarp"},
    {"__threadfence", "cuda.threadfence"},
    {"__ballot_sync", "cuda.ballot_sync"},
    {"__shfl_sync", "cuda.shfl_sync"},
    {"__shfl_up_sync", "cuda.shfl_up_sync"},
    {"__shfl_down_sync", "cuda.shfl_down_sync"},
    {"__shfl_xor_sync", "cuda.shfl_xor_sync"},
    {"atomicAdd", "cuda.atomic.add"},
    {"threadIdx", "cuda.threadIdx"},
    {"blockIdx", "cuda.blockIdx"},
    {"blockDim", "cuda.blockDim"},
    {"gridDim", "cuda.gridDim"},
    {"An extern __shared__ array", "A cuda.shared.array(0, …)"},
    {"extern __shared__", "cuda.shared.array(0, …)"},
    {"__launch_bounds__", "launch_bounds"},
    {"third value in <<<grid, block, bytes>>>", "fourth value in [grid, block, stream, bytes]"},
    {"<<<grid, block, bytes>>>", "[grid, block, stream, bytes]"},
    {"<<<blocks, threads>>>", "[blocks, threads]"},
    {"(n + threads - 1) / threads", "(n + threads - 1) // threads"},
    {"if (i < n)", "if i < n"},
    {"sizeof", "itemsize"},
    {"printf", "print"},
    {"cudaMalloc", "cuda.device_array"},
    {"cudaMemset", "a kernel"},
    {"cudaMemcpyAsync", "cuda.to_device"},
    {"cudaMemcpy", "cuda.to_device"},
    {"cudaDeviceSynchronize", "cuda.synchronize()"},
    {"cudaStreamWaitEvent", "event.wait(stream)"},
    {"cudaEventRecord", "event.record()"},
    {"cudaEventSynchronize", "event.synchronize()"},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", "get_active_blocks_per_multiprocessor"},
    {0},
};

static const Respelling for_driver[] = {
    {"cudaMallocManaged", "cuMemAllocManaged"},
    {"cudaMallocPitch", "cuMemAllocPitch"},
    {"cudaMalloc", "cuMemAlloc"},
    {"cudaFreeHost", "cuMemFreeHost"},
    {"cudaFree", "cuMemFree"},
    {"cudaHostAlloc", "cuMemHostAlloc"},
    {"cudaHostRegister", "cuMemHostRegister"},
    {"cudaHostUnregister", "cuMemHostUnregister"},
    {"cudaMemcpyHostToDevice", "cuMemcpyHtoD"},
    {"cudaMemcpyDeviceToHost", "cuMemcpyDtoH"},
    {"cudaMemcpyDeviceToDevice", "cuMemcpyDtoD"},
    {"cudaGetDeviceCount", "cuDeviceGetCount"},
    {"cudaStreamCreate", "cuStreamCreate"},
    {"cudaStreamWaitEvent", "cuStreamWaitEvent"},
    {"cudaEventCreate", "cuEventCreate"},
    {"cudaEventDestroy", "cuEventDestroy"},
    {"cudaEventRecord", "cuEventRecord"},
    {"cudaEventSynchronize", "cuEventSynchronize"},
    {"cudaEventDisableTiming", "CU_EVENT_DISABLE_TIMING"},
    {"cudaFuncSetAttribute", "cuFuncSetAttribute"},
    {"cudaFuncAttributeMaxDynamicSharedMemorySize", "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"},
    {"<<<blocks, threads>>>", "(grid, block)"},
    {0},
};

void message_respell(char *array, size_t size, const char *spelling) {
    Text wrapped = {0};
    text_add(&wrapped, MARK_BEGIN);
    text_add(&wrapped, spelling);
    if (!text_starts(array, wrapped.data)) {
        text_add(&wrapped, MARK_VALUE);
        text_add(&wrapped, array);
        text_add(&wrapped, MARK_END);
        message_store(array, size, wrapped.data);
    }
    text_free(&wrapped);
}

void message_respell_for(char *array, size_t size, const char *file) {
    if (text_ends(file, ".py") && message_is_in(array))
        message_respell(array, size, SPELLING_NUMBA);
}

static bool joins(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

bool respell_add(Text *words, const char *msgid, const char *value) {
    const Respelling *table = text_is(msgid, SPELLING_NUMBA)    ? for_numba
                              : text_is(msgid, SPELLING_DRIVER) ? for_driver
                                                                : NULL;
    for (const char *at = value; table && *at;) {
        const Respelling *row = at > value && (joins(at[-1]) || at[-1] == '.') ? NULL : table;
        while (row && row->usual && !(text_starts(at, row->usual) && !joins(at[strlen(row->usual)])))
            row++;
        bool is_found = row && row->usual;
        text_append(words, is_found ? row->other : at, is_found ? strlen(row->other) : 1);
        at += is_found ? strlen(row->usual) : 1;
    }
    return table;
}
