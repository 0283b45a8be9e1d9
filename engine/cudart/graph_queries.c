// The calls that ask what a node does. The answers are read from its work, so they are the same for a captured node.
#include "cudart/graphs.h"

#define ENTER_NODE_OF(node, type) REQUIRE(check_node_type(node, type))

static Dim3 dim3_of(Shape shape) {
    return (Dim3){(unsigned)shape.axis[0], (unsigned)shape.axis[1], (unsigned)shape.axis[2]};
}

Status cudaGraphKernelNodeGetParams(const Node *node, KernelParameters *parameters) {
    ENTER_NODE_OF(node, NODE_KERNEL);
    const QueuedLaunch *queued = node_launch(node);
    if (!queued)
        context_lacks(shim_context(), M_("the parameters of a node that a library has made"));
    const DeviceLaunch *launch = &queued->launch;
    return GIVE(parameters,
                ((KernelParameters){host_of_kernel(queued->kernel), dim3_of(launch->grid), dim3_of(launch->block),
                                    (unsigned)launch->shared, launch->arguments, NULL}));
}

// The offsets of a copy are part of its pointers, and its slices are as far apart as the first two.
static CopySide side_of(const Move *move, const Side *side, const Side *next) {
    size_t rows = next ? ((uintptr_t)next->pointer - (uintptr_t)side->pointer) / side->pitch : move->height;
    return (CopySide){.pointer = side->pointer, .pitch = side->pitch, .width = move->width, .height = rows};
}

Status cudaGraphMemcpyNodeGetParams(const Node *node, CopyParameters *parameters) {
    static const int kinds[2][2] = {{HOST_TO_HOST, HOST_TO_DEVICE}, {DEVICE_TO_HOST, DEVICE_TO_DEVICE}};
    ENTER_NODE_OF(node, NODE_COPY);
    const Work *first = node->action.task->first;
    const Move *move = first->details, *next = first->next ? first->next->details : NULL;
    CopyParameters found = {side_of(move, &move->from, next ? &next->from : NULL),
                            side_of(move, &move->to, next ? &next->to : NULL),
                            {move->width, move->height, 0},
                            kinds[move->from.on_device][move->to.on_device]};
    for (const Work *work = first; work; work = work->next)
        found.extent[2]++;
    return GIVE(parameters, found);
}

Status cudaGraphMemsetNodeGetParams(const Node *node, MemsetParameters *parameters) {
    ENTER_NODE_OF(node, NODE_MEMSET);
    const Move *move = node->action.task->first->details;
    unsigned size = move->value_size ? (unsigned)move->value_size : 1;
    return GIVE(parameters, ((MemsetParameters){(void *)move->to.pointer, move->to.pitch, (unsigned)move->value, size,
                                                move->width / size, move->height}));
}

Status cudaGraphHostNodeGetParams(const Node *node, HostParameters *parameters) {
    ENTER_NODE_OF(node, NODE_HOST);
    const Callback *callback = node->action.task->first->details;
    return GIVE(parameters, ((HostParameters){callback->plain, callback->data}));
}

Status cudaGraphChildGraphNodeGetGraph(const Node *node, Graph **child) {
    ENTER_NODE_OF(node, NODE_CHILD);
    return GIVE(child, node->action.child);
}

Status cudaGraphEventRecordNodeGetEvent(const Node *node, Event **event) {
    ENTER_NODE_OF(node, NODE_RECORD);
    return GIVE(event, node->action.event);
}

Status cudaGraphEventWaitNodeGetEvent(const Node *node, Event **event) {
    ENTER_NODE_OF(node, NODE_WAIT);
    return GIVE(event, node->action.event);
}

Status cudaGraphMemAllocNodeGetParams(const Node *node, AllocationParameters *parameters) {
    ENTER_NODE_OF(node, NODE_ALLOCATE);
    SimRegion region = {0};
    region_holding(shim_context(), node->action.memory, &region);
    return GIVE(parameters,
                ((AllocationParameters){.pool = {.type = ALLOCATION_PINNED, .location.type = LOCATION_DEVICE},
                                        .size = region.size,
                                        .pointer = node->action.memory}));
}

Status cudaGraphMemFreeNodeGetParams(const Node *node, void **pointer) {
    ENTER_NODE_OF(node, NODE_FREE);
    return GIVE(pointer, node->action.memory);
}
