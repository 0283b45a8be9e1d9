// The simulated GPU's attributes: the one table behind the host's and the kernels' calls. What is not listed is 0.
//
// A row has the number, which the runtime and the driver share; the name after cudaDevAttr; the field of
// cudaDeviceProp; and the value, which device/attributes.c computes from the DeviceFacts `gpu`.
#pragma once

// clang-format off
#define DEVICE_ATTRIBUTES(X) \
    X(1, MaxThreadsPerBlock, maxThreadsPerBlock, MOST_BLOCK_THREADS) \
    X(2, MaxBlockDimX, maxThreadsDim[0], MOST_BLOCK_THREADS) \
    X(3, MaxBlockDimY, maxThreadsDim[1], MOST_BLOCK_THREADS) \
    X(4, MaxBlockDimZ, maxThreadsDim[2], 64) \
    X(5, MaxGridDimX, maxGridSize[0], 2147483647) \
    X(6, MaxGridDimY, maxGridSize[1], 65535) \
    X(7, MaxGridDimZ, maxGridSize[2], 65535) \
    X(8, MaxSharedMemoryPerBlock, sharedMemPerBlock, MOST_SHARED_BYTES) \
    X(9, TotalConstantMemory, totalConstMem, 65536) \
    X(10, WarpSize, warpSize, WARP_SIZE) \
    X(11, MaxPitch, memPitch, 2147483647) \
    X(12, MaxRegistersPerBlock, regsPerBlock, 65536) \
    X(14, TextureAlignment, textureAlignment, 512) \
    X(16, MultiProcessorCount, multiProcessorCount, gpu->multiprocessors) \
    X(19, CanMapHostMemory, canMapHostMemory, 1) \
    X(30, SurfaceAlignment, surfaceAlignment, 512) \
    X(31, ConcurrentKernels, concurrentKernels, 1) \
    X(32, EccEnabled, ECCEnabled, 1) \
    X(37, GlobalMemoryBusWidth, memoryBusWidth, gpu->memory_bus_bits) \
    X(38, L2CacheSize, l2CacheSize, gpu->l2_cache) \
    X(39, MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, gpu->threads_per_multiprocessor) \
    X(40, AsyncEngineCount, asyncEngineCount, 3) \
    X(41, UnifiedAddressing, unifiedAddressing, 1) \
    X(51, TexturePitchAlignment, texturePitchAlignment, 32) \
    X(75, ComputeCapabilityMajor, major, gpu->major) \
    X(76, ComputeCapabilityMinor, minor, gpu->minor) \
    X(78, StreamPrioritiesSupported, streamPrioritiesSupported, 1) \
    X(79, GlobalL1CacheSupported, globalL1CacheSupported, 1) \
    X(80, LocalL1CacheSupported, localL1CacheSupported, 1) \
    X(81, MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, gpu->shared_per_multiprocessor) \
    X(82, MaxRegistersPerMultiprocessor, regsPerMultiprocessor, 65536) \
    X(83, ManagedMemory, managedMemory, 1) \
    X(89, ConcurrentManagedAccess, concurrentManagedAccess, 1) \
    X(90, ComputePreemptionSupported, computePreemptionSupported, 1) \
    X(91, CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, 1) \
    X(97, MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, shared_most(gpu)) \
    X(99, HostRegisterSupported, hostRegisterSupported, 1) \
    X(106, MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, gpu->blocks_per_multiprocessor) \
    X(111, ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, shared_reserved(gpu)) \
    X(115, MemoryPoolsSupported, memoryPoolsSupported, 1)

// Those whose fields CUDA 13 has removed.
#define OLD_DEVICE_ATTRIBUTES(X) \
    X(13, ClockRate, clockRate, gpu->clock_mhz * 1000) \
    X(15, GpuOverlap, deviceOverlap, 1) \
    X(36, MemoryClockRate, memoryClockRate, gpu->memory_clock_mhz * 1000)
// clang-format on
