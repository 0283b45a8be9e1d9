// The cache is flushed by reading. Writing would leave it full of dirty lines, and the timed kernel would pay for
// writing those back: about 10 µs on an H100.
#include "gpu/flush.h"

enum { TIMES_THE_CACHE = 4, THREADS = 256, BYTES_PER_BLOCK = 16 * THREADS };

// Each thread reads 16 bytes. They are 0, so the store never happens, but it keeps the load from being dropped.
static const char reader[] = ".version 6.0\n"
                             ".target sm_50\n"
                             ".address_size 64\n"
                             ".visible .entry read_all(.param .u64 buffer) {\n"
                             "    .reg .u32 %block, %size, %thread;\n"
                             "    .reg .u64 %at, %low, %high;\n"
                             "    .reg .pred %differ;\n"
                             "    mov.u32 %block, %ctaid.x;\n"
                             "    mov.u32 %size, %ntid.x;\n"
                             "    mov.u32 %thread, %tid.x;\n"
                             "    mad.lo.u32 %thread, %block, %size, %thread;\n"
                             "    ld.param.u64 %at, [buffer];\n"
                             "    mad.wide.u32 %at, %thread, 16, %at;\n"
                             "    ld.global.v2.u64 {%low, %high}, [%at];\n"
                             "    setp.ne.u64 %differ, %low, %high;\n"
                             "    @%differ st.global.u64 [%at], %high;\n"
                             "    ret;\n"
                             "}\n";

bool flusher_open(Flusher *flusher, uint64_t cache_bytes, Error *error) {
    DriverModule module = NULL;
    flusher->blocks = (unsigned)(TIMES_THE_CACHE * cache_bytes / BYTES_PER_BLOCK + 1);
    size_t size = (size_t)flusher->blocks * BYTES_PER_BLOCK;
    return driver_check(driver.cuModuleLoadData(&module, reader), error) &&
           driver_check(driver.cuModuleGetFunction(&flusher->kernel, module, "read_all"), error) &&
           driver_check(driver.cuMemAlloc_v2(&flusher->buffer, size), error) &&
           driver_check(driver.cuMemsetD8Async(flusher->buffer, 0, size, NULL), error);
}

bool flusher_run(Flusher *flusher, Error *error) {
    void *arguments[] = {&flusher->buffer};
    return driver_check(
        driver.cuLaunchKernel(flusher->kernel, flusher->blocks, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL), error);
}
