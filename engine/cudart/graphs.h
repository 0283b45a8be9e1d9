// What the calls on graphs share.
#pragma once
#include "cudart/runtime.h"

#define ENTER_GRAPH(graph) REQUIRE(CALL(handle_check, graph, HANDLE_GRAPH))
#define ENTER_NODE(node) REQUIRE(CALL(handle_check, node, HANDLE_NODE))
#define ENTER_EXECUTABLE(executable) REQUIRE(CALL(handle_check, executable, HANDLE_EXECUTABLE))

// As cudaGraphEdgeData. It lets a kernel start early, which it need not do, so every edge is a full dependency here.
typedef struct {
    unsigned char bytes[8];
} EdgeData;

// The parameters of nodes. CUDA keeps their layouts from toolkit to toolkit.
typedef struct {
    const void *function;
    Dim3 grid, block;
    unsigned shared;
    void **arguments, **extra;
} KernelParameters;

typedef struct {
    void *array;
    size_t position[3];
    const void *pointer;
    size_t pitch, width, height;
} CopySide;

typedef struct {
    CopySide from, to;
    size_t extent[3];
    int kind;
} CopyParameters;

typedef struct {
    void *to;
    size_t pitch;
    unsigned value, value_size;
    size_t width, height;
} MemsetParameters;

typedef struct {
    void (*function)(void *data);
    void *data;
} HostParameters;

typedef struct {
    PoolProperties pool;
    const void *access;
    size_t access_count, size;
    void *pointer;
} AllocationParameters;

// As cudaGraphNodeParams.
typedef struct {
    int type, reserved[3];
    union {
        KernelParameters kernel;
        struct {
            int flags, reserved[3];
            CopyParameters parameters;
        } copy;
        MemsetParameters memset;
        HostParameters host;
        const Graph *child;
        Event *event;
        AllocationParameters allocation;
        void *freed;
    };
} NodeParameters;

// NULL unless the node launches one of the program's kernels.
static inline const QueuedLaunch *node_launch(const Node *node) {
    const Work *work = node->action.task ? node->action.task->first : NULL;
    return work && work->run == kernel_run ? work->details : NULL;
}

Status check_node_type(const Node *node, NodeType type);
Status cudaGraphKernelNodeGetParams(const Node *node, KernelParameters *parameters);
