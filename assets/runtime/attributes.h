// The simulated GPU's attributes: the one table behind the host's and the kernels' calls. What is not listed is 0. The
// numbers that no profile gives are an H100's. A feature that the simulator lacks is reported all the same, so that a
// program goes on to the call, which names it.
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
    X(18, Integrated, integrated, 0) \
    X(19, CanMapHostMemory, canMapHostMemory, 1) \
    X(21, MaxTexture1DWidth, maxTexture1D, 131072) \
    X(22, MaxTexture2DWidth, maxTexture2D[0], 131072) \
    X(23, MaxTexture2DHeight, maxTexture2D[1], 65536) \
    X(24, MaxTexture3DWidth, maxTexture3D[0], 16384) \
    X(25, MaxTexture3DHeight, maxTexture3D[1], 16384) \
    X(26, MaxTexture3DDepth, maxTexture3D[2], 16384) \
    X(27, MaxTexture2DLayeredWidth, maxTexture2DLayered[0], 32768) \
    X(28, MaxTexture2DLayeredHeight, maxTexture2DLayered[1], 32768) \
    X(29, MaxTexture2DLayeredLayers, maxTexture2DLayered[2], 2048) \
    X(30, SurfaceAlignment, surfaceAlignment, 512) \
    X(31, ConcurrentKernels, concurrentKernels, 1) \
    X(32, EccEnabled, ECCEnabled, gpu->ecc) \
    X(33, PciBusId, pciBusID, 1) \
    X(34, PciDeviceId, pciDeviceID, 0) \
    X(35, TccDriver, tccDriver, 0) \
    X(37, GlobalMemoryBusWidth, memoryBusWidth, gpu->memory_bus_bits) \
    X(38, L2CacheSize, l2CacheSize, gpu->l2_cache) \
    X(39, MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, gpu->threads_per_multiprocessor) \
    X(40, AsyncEngineCount, asyncEngineCount, gpu->copy_engines) \
    X(41, UnifiedAddressing, unifiedAddressing, 1) \
    X(42, MaxTexture1DLayeredWidth, maxTexture1DLayered[0], 32768) \
    X(43, MaxTexture1DLayeredLayers, maxTexture1DLayered[1], 2048) \
    X(45, MaxTexture2DGatherWidth, maxTexture2DGather[0], 32768) \
    X(46, MaxTexture2DGatherHeight, maxTexture2DGather[1], 32768) \
    X(47, MaxTexture3DWidthAlt, maxTexture3DAlt[0], 8192) \
    X(48, MaxTexture3DHeightAlt, maxTexture3DAlt[1], 8192) \
    X(49, MaxTexture3DDepthAlt, maxTexture3DAlt[2], 32768) \
    X(50, PciDomainId, pciDomainID, 0) \
    X(51, TexturePitchAlignment, texturePitchAlignment, 32) \
    X(52, MaxTextureCubemapWidth, maxTextureCubemap, 32768) \
    X(53, MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0], 32768) \
    X(54, MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1], 2046) \
    X(55, MaxSurface1DWidth, maxSurface1D, 32768) \
    X(56, MaxSurface2DWidth, maxSurface2D[0], 131072) \
    X(57, MaxSurface2DHeight, maxSurface2D[1], 65536) \
    X(58, MaxSurface3DWidth, maxSurface3D[0], 16384) \
    X(59, MaxSurface3DHeight, maxSurface3D[1], 16384) \
    X(60, MaxSurface3DDepth, maxSurface3D[2], 16384) \
    X(61, MaxSurface1DLayeredWidth, maxSurface1DLayered[0], 32768) \
    X(62, MaxSurface1DLayeredLayers, maxSurface1DLayered[1], 2048) \
    X(63, MaxSurface2DLayeredWidth, maxSurface2DLayered[0], 32768) \
    X(64, MaxSurface2DLayeredHeight, maxSurface2DLayered[1], 32768) \
    X(65, MaxSurface2DLayeredLayers, maxSurface2DLayered[2], 2048) \
    X(66, MaxSurfaceCubemapWidth, maxSurfaceCubemap, 32768) \
    X(67, MaxSurfaceCubemapLayeredWidth, maxSurfaceCubemapLayered[0], 32768) \
    X(68, MaxSurfaceCubemapLayeredLayers, maxSurfaceCubemapLayered[1], 2046) \
    X(70, MaxTexture2DLinearWidth, maxTexture2DLinear[0], 131072) \
    X(71, MaxTexture2DLinearHeight, maxTexture2DLinear[1], 65000) \
    X(72, MaxTexture2DLinearPitch, maxTexture2DLinear[2], 2097120) \
    X(73, MaxTexture2DMipmappedWidth, maxTexture2DMipmap[0], 32768) \
    X(74, MaxTexture2DMipmappedHeight, maxTexture2DMipmap[1], 32768) \
    X(75, ComputeCapabilityMajor, major, gpu->major) \
    X(76, ComputeCapabilityMinor, minor, gpu->minor) \
    X(77, MaxTexture1DMipmappedWidth, maxTexture1DMipmap, 32768) \
    X(78, StreamPrioritiesSupported, streamPrioritiesSupported, 1) \
    X(79, GlobalL1CacheSupported, globalL1CacheSupported, 1) \
    X(80, LocalL1CacheSupported, localL1CacheSupported, 1) \
    X(81, MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, gpu->shared_per_multiprocessor) \
    X(82, MaxRegistersPerMultiprocessor, regsPerMultiprocessor, 65536) \
    X(83, ManagedMemory, managedMemory, 1) \
    X(84, IsMultiGpuBoard, isMultiGpuBoard, 0) \
    X(86, HostNativeAtomicSupported, hostNativeAtomicSupported, 0) \
    X(88, PageableMemoryAccess, pageableMemoryAccess, 0) \
    X(89, ConcurrentManagedAccess, concurrentManagedAccess, 1) \
    X(90, ComputePreemptionSupported, computePreemptionSupported, 1) \
    X(91, CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, 1) \
    X(95, CooperativeLaunch, cooperativeLaunch, 1) \
    X(97, MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, shared_most(gpu)) \
    X(99, HostRegisterSupported, hostRegisterSupported, 1) \
    X(106, MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, gpu->blocks_per_multiprocessor) \
    X(108, MaxPersistingL2CacheSize, persistingL2CacheMaxSize, persisting_l2_most(gpu)) \
    X(109, MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize, access_window_most(gpu)) \
    X(111, ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, shared_reserved(gpu)) \
    X(112, SparseCudaArraySupported, sparseCudaArraySupported, 1) \
    X(113, HostRegisterReadOnlySupported, hostRegisterReadOnlySupported, 1) \
    X(114, TimelineSemaphoreInteropSupported, timelineSemaphoreInteropSupported, 1) \
    X(115, MemoryPoolsSupported, memoryPoolsSupported, 1) \
    X(116, GPUDirectRDMASupported, gpuDirectRDMASupported, 1) \
    X(117, GPUDirectRDMAFlushWritesOptions, gpuDirectRDMAFlushWritesOptions, 1) \
    X(118, GPUDirectRDMAWritesOrdering, gpuDirectRDMAWritesOrdering, 100) \
    X(119, MemoryPoolSupportedHandleTypes, memoryPoolSupportedHandleTypes, 9) \
    X(120, ClusterLaunch, clusterLaunch, gpu->major >= 9) \
    X(121, DeferredMappingCudaArraySupported, deferredMappingCudaArraySupported, 1) \
    X(125, IpcEventSupport, ipcEventSupported, 1)

// Those whose fields CUDA 13 has removed.
#define OLD_DEVICE_ATTRIBUTES(X) \
    X(13, ClockRate, clockRate, gpu->clock_mhz * 1000) \
    X(15, GpuOverlap, deviceOverlap, 1) \
    X(17, KernelExecTimeout, kernelExecTimeoutEnabled, 0) \
    X(20, ComputeMode, computeMode, 0) \
    X(36, MemoryClockRate, memoryClockRate, gpu->memory_clock_mhz * 1000) \
    X(69, MaxTexture1DLinearWidth, maxTexture1DLinear, 268435456) \
    X(87, SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio, \
      gpu->speeds.fp32_lanes / gpu->speeds.fp64_lanes + 0.5)

// Those whose fields CUDA 13 has added.
#define NEW_DEVICE_ATTRIBUTES(X) \
    X(131, NumaId, deviceNumaId, -1)

// Those that have no field, or no name in some toolkit: the number and the value.
#define OTHER_DEVICE_ATTRIBUTES(X) \
    X(96, 1) /* cooperative launches on several devices */ \
    X(122, 1) X(123, 1) /* stream memory operations */ \
    X(124, 1) /* dma-buf */ \
    X(126, gpu->major >= 9 ? 4 : 1) /* memory synchronization domains */ \
    X(127, gpu->major >= 9) /* tensor maps */ \
    X(129, gpu->major >= 9) /* unified function pointers */ \
    X(142, 1) X(144, 1) /* pools of host memory */
// clang-format on
