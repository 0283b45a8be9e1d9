// The calls of the simulated runtime whose types differ from toolkit to toolkit. `cudalab exec` compiles this file
// against the toolkit's own headers, together with the program.
#include "attributes.h"
#include "marks.h"
#include "simulated.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static cudaError_t answer(cudaError_t status) {
    return (cudaError_t)cudalab_answer((int)status);
}

static cudaError_t refuse(cudaError_t status) {
    return (cudaError_t)cudalab_refuse((int)status, NULL);
}

#define X(number, name, field, value) _Static_assert(cudaDevAttr##name == (number), #name " has another number");
DEVICE_ATTRIBUTES(X)
OLD_DEVICE_ATTRIBUTES(X)
#undef X

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    if (!prop || device != 0)
        return refuse(prop ? cudaErrorInvalidDevice : cudaErrorInvalidValue);
    SimulatedDevice gpu;
    cudalab_device(&gpu);
    *prop = (struct cudaDeviceProp){.totalGlobalMem = gpu.memory};
    snprintf(prop->name, sizeof prop->name, "%s (simulated)", gpu.name);
#define X(number, name, field, value) prop->field = cudalab_attribute(number);
    DEVICE_ATTRIBUTES(X)
#if CUDART_VERSION < 13000
    OLD_DEVICE_ATTRIBUTES(X)
#else
    NEW_DEVICE_ATTRIBUTES(X)
#endif
#undef X
    prop->unifiedFunctionPointers = prop->major >= 9;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    if (!value || attr < 1 || attr >= cudaDevAttrMax || device != 0)
        return refuse(device ? cudaErrorInvalidDevice : cudaErrorInvalidValue);
    *value = cudalab_attribute(attr);
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion) {
    if (runtimeVersion)
        *runtimeVersion = CUDART_VERSION;
    return runtimeVersion ? cudaSuccess : refuse(cudaErrorInvalidValue);
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
    return cudaRuntimeGetVersion(driverVersion);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
    SimulatedKernel kernel;
    if (!attr)
        return refuse(cudaErrorInvalidValue);
    cudaError_t status = (cudaError_t)cudalab_kernel(func, &kernel);
    int major = cudalab_attribute(cudaDevAttrComputeCapabilityMajor),
        minor = cudalab_attribute(cudaDevAttrComputeCapabilityMinor);
    if (status == cudaSuccess)
        *attr = (struct cudaFuncAttributes){.sharedSizeBytes = kernel.static_shared,
                                            .constSizeBytes = kernel.constant,
                                            .numRegs = kernel.registers,
                                            .maxThreadsPerBlock = kernel.max_threads,
                                            .ptxVersion = 10 * major + minor,
                                            .binaryVersion = 10 * major + minor,
                                            .maxDynamicSharedSizeBytes = (int)kernel.max_dynamic_shared,
                                            .preferredShmemCarveout = -1};
    return answer(status);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr) {
    static const enum cudaMemoryType types[] = {cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice,
                                                cudaMemoryTypeManaged};
    SimulatedPointer kind = POINTER_UNREGISTERED;
    if (!attributes)
        return refuse(cudaErrorInvalidValue);
    cudaError_t status = (cudaError_t)cudalab_pointer(ptr, &kind);
    if (status == cudaSuccess)
        *attributes = (struct cudaPointerAttributes){.type = types[kind],
                                                     .device = kind == POINTER_UNREGISTERED ? cudaInvalidDeviceId : 0,
                                                     .devicePointer = kind == POINTER_UNREGISTERED ? NULL : (void *)ptr,
                                                     .hostPointer = kind == POINTER_DEVICE ? NULL : (void *)ptr};
    return answer(status);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args) {
    if (!config)
        return refuse(cudaErrorInvalidValue);
    const dim3 grid = config->gridDim, block = config->blockDim;
    SimulatedLaunch launch = {{grid.x, grid.y, grid.z},
                              {block.x, block.y, block.z},
                              .shared = config->dynamicSmemBytes,
                              .stream = config->stream,
                              .arguments = args};
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributeClusterDimension)
            memcpy(launch.cluster, &attribute->val.clusterDim, sizeof launch.cluster);
        if (attribute->id == cudaLaunchAttributeProgrammaticEvent)
            cudalab_lacks(M_("events that a launch attribute records"));
        launch.cooperative |= attribute->id == cudaLaunchAttributeCooperative && attribute->val.cooperative;
    }
    return (cudaError_t)cudalab_launch(func, &launch);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, struct cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
    (void)count, (void)location, (void)flags, (void)stream;
    return (cudaError_t)cudalab_take_advice(devPtr);
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location) {
    (void)count, (void)advice, (void)location;
    return (cudaError_t)cudalab_take_advice(devPtr);
}
#else
cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, int dstDevice, cudaStream_t stream) {
    (void)count, (void)dstDevice, (void)stream;
    return (cudaError_t)cudalab_take_advice(devPtr);
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice, int device) {
    (void)count, (void)advice, (void)device;
    return (cudaError_t)cudalab_take_advice(devPtr);
}
#endif

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitchedDevPtr, struct cudaExtent extent) {
    if (!pitchedDevPtr)
        return refuse(cudaErrorInvalidValue);
    *pitchedDevPtr = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width, extent.height * extent.depth);
}

static char *slice(struct cudaPitchedPtr memory, struct cudaPos position, size_t z) {
    return (char *)memory.ptr + ((position.z + z) * memory.ysize + position.y) * memory.pitch + position.x;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent) {
    cudaError_t status = cudaSuccess;
    for (size_t z = 0; z < extent.depth && status == cudaSuccess; z++)
        status = cudaMemset2D(slice(pitchedDevPtr, (struct cudaPos){0, 0, 0}, z), pitchedDevPtr.pitch, value,
                              extent.width, extent.height);
    return status;
}

// Puts an array's memory in its place. `unit` becomes the bytes of its texels, which a position and a width count.
static cudaError_t open_array(cudaArray_t array, struct cudaExtent extent, struct cudaPitchedPtr *memory,
                              struct cudaPos *at, size_t *unit) {
    SimulatedArray inside = {0};
    if (!array)
        return cudaSuccess;
    size_t box[] = {at->x, at->y, at->z, extent.width, extent.height, extent.depth};
    cudaError_t status = (cudaError_t)cudalab_array(array, box, &inside);
    if (status == cudaSuccess && (memory->ptr || (*unit && *unit != inside.texel_bytes)))
        return refuse(cudaErrorInvalidValue);
    *memory = (struct cudaPitchedPtr){inside.start, inside.pitch, inside.pitch, inside.rows};
    *unit = inside.texel_bytes;
    at->x *= inside.texel_bytes;
    return status;
}

// The same copy between plain memory.
static cudaError_t without_arrays(const struct cudaMemcpy3DParms *given, struct cudaMemcpy3DParms *p) {
    size_t unit = 0;
    if (!given)
        return refuse(cudaErrorInvalidValue);
    *p = *given;
    if (!p->extent.width || !p->extent.height || !p->extent.depth)
        return cudaSuccess;
    cudaError_t status = open_array(p->srcArray, p->extent, &p->srcPtr, &p->srcPos, &unit);
    status = status == cudaSuccess ? open_array(p->dstArray, p->extent, &p->dstPtr, &p->dstPos, &unit) : status;
    p->extent.width *= unit ? unit : 1;
    p->srcArray = p->dstArray = NULL;
    bool overlaps = p->extent.depth > 1 && (p->extent.height > p->srcPtr.ysize || p->extent.height > p->dstPtr.ysize);
    if (status != cudaSuccess || !overlaps)
        return status;
    return (cudaError_t)cudalab_refuse(
        cudaErrorInvalidPitchValue, M_("it copies more rows than a slice has. Check the height in its cudaPitchedPtr"));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream) {
    struct cudaMemcpy3DParms plain = {0};
    cudaError_t status = without_arrays(p, &plain);
    for (size_t z = 0; z < plain.extent.depth && status == cudaSuccess; z++)
        status = cudaMemcpy2DAsync(slice(plain.dstPtr, plain.dstPos, z), plain.dstPtr.pitch,
                                   slice(plain.srcPtr, plain.srcPos, z), plain.srcPtr.pitch, plain.extent.width,
                                   plain.extent.height, plain.kind, stream);
    return status;
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *p) {
    cudaError_t status = cudaMemcpy3DAsync(p, NULL);
    return status == cudaSuccess ? cudaStreamSynchronize(NULL) : status;
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
    cudaError_t status = cudaSuccess;
    for (size_t z = 0; z < extent.depth && status == cudaSuccess; z++)
        status = cudaMemset2DAsync(slice(pitchedDevPtr, (struct cudaPos){0, 0, 0}, z), pitchedDevPtr.pitch, value,
                                   extent.width, extent.height, stream);
    return status;
}

#include "graph_calls.h"

// With -rdc each file registers through a function of its own name. The linker makes them all this one.
void cudalab_linked_binary(void (*register_symbols)(void *), const void *wrapper) {
    cudalab_register_linked(register_symbols, wrapper);
}
