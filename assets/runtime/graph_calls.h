// A part of toolkit_types.c: the calls on graphs to which CUDA 13 has added an argument for the edges' data. The
// runtime has the longer form, under the name that CUDA 12.3 gave it.
#pragma once
#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 13000
#define DATA_PARAMETER(...) __VA_ARGS__,
#define DATA_ARGUMENT(name) name
#else
#define DATA_PARAMETER(...)
#define DATA_ARGUMENT(name) NULL
#endif

#if CUDART_VERSION >= 13000 || CUDART_VERSION < 12030
cudaError_t cudaGraphGetEdges_v2(cudaGraph_t, cudaGraphNode_t *, cudaGraphNode_t *, void *, size_t *);
cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t, cudaGraphNode_t *, void *, size_t *);
cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t, cudaGraphNode_t *, void *, size_t *);
cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, const void *,
                                        size_t);
cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, const void *,
                                           size_t);
cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t, cudaGraphNode_t *, const void *, size_t, unsigned);
cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t, enum cudaStreamCaptureStatus *, unsigned long long *,
                                        cudaGraph_t *, const cudaGraphNode_t **, void *, size_t *);
cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t *, cudaGraph_t, const cudaGraphNode_t *, const void *, size_t, void *);
#endif

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              DATA_PARAMETER(cudaGraphEdgeData *edgeData) size_t *numEdges) {
    return cudaGraphGetEdges_v2(graph, from, to, DATA_ARGUMENT(edgeData), numEdges);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *pDependencies,
                                         DATA_PARAMETER(cudaGraphEdgeData *edgeData) size_t *pNumDependencies) {
    return cudaGraphNodeGetDependencies_v2(node, pDependencies, DATA_ARGUMENT(edgeData), pNumDependencies);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *pDependentNodes,
                                           DATA_PARAMETER(cudaGraphEdgeData *edgeData) size_t *pNumDependentNodes) {
    return cudaGraphNodeGetDependentNodes_v2(node, pDependentNodes, DATA_ARGUMENT(edgeData), pNumDependentNodes);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                     DATA_PARAMETER(const cudaGraphEdgeData *edgeData) size_t numDependencies) {
    return cudaGraphAddDependencies_v2(graph, from, to, DATA_ARGUMENT(edgeData), numDependencies);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                        DATA_PARAMETER(const cudaGraphEdgeData *edgeData) size_t numDependencies) {
    return cudaGraphRemoveDependencies_v2(graph, from, to, DATA_ARGUMENT(edgeData), numDependencies);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                DATA_PARAMETER(const cudaGraphEdgeData *dependencyData)
                                                    size_t numDependencies,
                                                unsigned flags) {
    return cudaStreamUpdateCaptureDependencies_v2(stream, dependencies, DATA_ARGUMENT(dependencyData), numDependencies,
                                                  flags);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *captureStatus_out,
                                     unsigned long long *id_out, cudaGraph_t *graph_out,
                                     const cudaGraphNode_t **dependencies_out,
                                     DATA_PARAMETER(const cudaGraphEdgeData **edgeData_out)
                                         size_t *numDependencies_out) {
    return cudaStreamGetCaptureInfo_v3(stream, captureStatus_out, id_out, graph_out, dependencies_out,
                                       (void *)DATA_ARGUMENT(edgeData_out), numDependencies_out);
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphAddNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph, const cudaGraphNode_t *pDependencies,
                             DATA_PARAMETER(const cudaGraphEdgeData *dependencyData) size_t numDependencies,
                             struct cudaGraphNodeParams *nodeParams) {
    return cudaGraphAddNode_v2(pGraphNode, graph, pDependencies, DATA_ARGUMENT(dependencyData), numDependencies,
                               nodeParams);
}
#endif
