// The part of NVIDIA's driver API that is used, declared here so that building needs no toolkit.
// tests/api_check.c holds it to cuda.h.
#pragma once
#include "device/driver_errors.h"

#include <stddef.h>
#include <stdint.h>

typedef struct CUctx_st *DriverContext;
typedef struct CUmod_st *DriverModule;
typedef struct CUfunc_st *DriverFunction;
typedef struct CUstream_st *DriverStream;
typedef struct CUevent_st *DriverEvent;
typedef struct CUtensorMap_st *DriverTensorMap;
typedef unsigned long long DriverPointer;

// Each is the name in cuda.h without its CU_.
// clang-format off
#define DRIVER_ATTRIBUTES(X) \
    X(DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(DEVICE_ATTRIBUTE_COMPUTE_MODE, 20) \
    X(COMPUTEMODE_EXCLUSIVE_PROCESS, 3) \
    X(DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
    X(DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39) \
    X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81) \
    X(DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106) \
    X(FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
    X(FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
    X(FUNC_ATTRIBUTE_NUM_REGS, 4) \
    X(FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(TENSOR_MAP_DATA_TYPE_UINT8, 0) \
    X(TENSOR_MAP_DATA_TYPE_UINT16, 1) \
    X(TENSOR_MAP_DATA_TYPE_UINT32, 2) \
    X(TENSOR_MAP_DATA_TYPE_UINT64, 4) \
    X(TENSOR_MAP_SWIZZLE_32B, 1) \
    X(TENSOR_MAP_SWIZZLE_64B, 2) \
    X(TENSOR_MAP_SWIZZLE_128B, 3) \
    X(TENSOR_MAP_L2_PROMOTION_L2_128B, 2)
// clang-format on

#define X(name, value) DRIVER_##name = (value),
enum { DRIVER_ATTRIBUTES(X) };
#undef X

#define DRIVER_FUNCTIONS(X)                                                                                            \
    X(cuInit, unsigned)                                                                                                \
    X(cuDriverGetVersion, int *)                                                                                       \
    X(cuGetErrorString, unsigned, const char **)                                                                       \
    X(cuDeviceGetCount, int *)                                                                                         \
    X(cuDeviceGet, int *, int)                                                                                         \
    X(cuDeviceGetName, char *, int, int)                                                                               \
    X(cuDeviceGetAttribute, int *, unsigned, int)                                                                      \
    X(cuDeviceTotalMem_v2, size_t *, int)                                                                              \
    X(cuDevicePrimaryCtxRetain, DriverContext *, int)                                                                  \
    X(cuDevicePrimaryCtxRelease_v2, int)                                                                               \
    X(cuCtxSetCurrent, DriverContext)                                                                                  \
    X(cuCtxSynchronize, void)                                                                                          \
    X(cuModuleLoadData, DriverModule *, const void *)                                                                  \
    X(cuModuleUnload, DriverModule)                                                                                    \
    X(cuModuleGetGlobal_v2, DriverPointer *, size_t *, DriverModule, const char *)                                     \
    X(cuModuleGetFunction, DriverFunction *, DriverModule, const char *)                                               \
    X(cuFuncGetAttribute, int *, unsigned, DriverFunction)                                                             \
    X(cuFuncSetAttribute, DriverFunction, unsigned, int)                                                               \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *, DriverFunction, int, size_t)                                 \
    X(cuMemGetInfo_v2, size_t *, size_t *)                                                                             \
    X(cuMemAlloc_v2, DriverPointer *, size_t)                                                                          \
    X(cuMemFree_v2, DriverPointer)                                                                                     \
    X(cuMemcpyHtoD_v2, DriverPointer, const void *, size_t)                                                            \
    X(cuMemcpyDtoH_v2, void *, DriverPointer, size_t)                                                                  \
    X(cuMemsetD8Async, DriverPointer, unsigned char, size_t, DriverStream)                                             \
    X(cuMemsetD32Async, DriverPointer, unsigned, size_t, DriverStream)                                                 \
    X(cuLaunchKernel, DriverFunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,            \
      DriverStream, void **, void **)                                                                                  \
    X(cuLaunchCooperativeKernel, DriverFunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      DriverStream, void **)                                                                                           \
    X(cuEventCreate, DriverEvent *, unsigned)                                                                          \
    X(cuEventRecord, DriverEvent, DriverStream)                                                                        \
    X(cuEventSynchronize, DriverEvent)                                                                                 \
    X(cuEventElapsedTime, float *, DriverEvent, DriverEvent)

// A driver from before CUDA 12 lacks these, and must still be able to tell its version.
#define DRIVER_LATER_FUNCTIONS(X)                                                                                      \
    X(cuTensorMapEncodeTiled, DriverTensorMap, unsigned, uint32_t, void *, const uint64_t *, const uint64_t *,         \
      const uint32_t *, const uint32_t *, unsigned, unsigned, unsigned, unsigned)
