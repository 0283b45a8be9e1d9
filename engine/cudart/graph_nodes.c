// The calls that add a node, or set what one does, in a graph or in an executable graph.
#include "cudart/graphs.h"

enum { ATTRIBUTE_COOPERATIVE = 2, ATTRIBUTE_CLUSTER = 4 };

Status cudaMemcpy3DAsync(const CopyParameters *parameters, void *stream) __attribute__((weak)); // in toolkit_types.c

// What a call has made of its parameters.
typedef struct {
    Status status;
    NodeAction action;
} Made;

static Made refused(Status status) {
    return (Made){.status = status};
}

static void *begin(void) {
    return task_begin(shim_context());
}

// `status` is that of a call in the stream that `begin` yielded.
static Made made(NodeType type, Status status) {
    Task *task = task_end();
    if (!status && !task->first)
        status = refuse(INVALID_VALUE, M_("its size is 0, and a node must do something"));
    if (status)
        task_release(task);
    return status ? refused(status) : (Made){.action = {.type = type, .task = task}};
}

static Made refuse_null(void) {
    return refused(refuse(INVALID_VALUE, M_("the pointer to its parameters is null")));
}

// `launch` brings the attributes.
static Made make_launch(const KernelParameters *p, SimulatedLaunch launch) {
    if (!p)
        return refuse_null();
    if (p->extra)
        context_lacks(shim_context(), M_("arguments of a kernel node that are packed into \"extra\""));
    memcpy(launch.grid, &p->grid, sizeof launch.grid);
    memcpy(launch.block, &p->block, sizeof launch.block);
    launch.shared = p->shared;
    launch.arguments = p->arguments;
    launch.stream = begin();
    return made(NODE_KERNEL, (Status)cudalab_launch(p->function, &launch));
}

static Made make_copy(const CopyParameters *p) {
    return p ? made(NODE_COPY, cudaMemcpy3DAsync(p, begin())) : refuse_null();
}

static Made make_copy_1d(void *to, const void *from, size_t size, int kind) {
    return made(NODE_COPY, cudaMemcpyAsync(to, from, size, kind, begin()));
}

static Made make_copy_to(const void *symbol, const void *from, size_t size, size_t offset, int kind) {
    return made(NODE_COPY, cudaMemcpyToSymbolAsync(symbol, from, size, offset, kind, begin()));
}

static Made make_copy_from(void *to, const void *symbol, size_t size, size_t offset, int kind) {
    return made(NODE_COPY, cudaMemcpyFromSymbolAsync(to, symbol, size, offset, kind, begin()));
}

static Made make_memset(const MemsetParameters *p) {
    if (!p)
        return refuse_null();
    Move move = {.to = {.pointer = p->to, .pitch = p->height > 1 ? p->pitch : 0},
                 .height = p->height,
                 .value = (int)p->value,
                 .value_size = (int)p->value_size};
    if ((p->value_size != 1 && p->value_size != 2 && p->value_size != 4) ||
        __builtin_mul_overflow(p->width, p->value_size, &move.width))
        return refused(refuse(INVALID_VALUE, M_("its elementSize must be 1, 2 or 4, and its width counts elements")));
    return made(NODE_MEMSET, stream_fill(begin(), move, true));
}

static Made make_host(const HostParameters *p) {
    return p ? made(NODE_HOST, cudaLaunchHostFunc(begin(), p->function, p->data)) : refuse_null();
}

static Made make_child(const Graph *child) {
    Status status = CALL(handle_check, child, HANDLE_GRAPH);
    if (!status && graph_has_memory_nodes(child))
        status = refuse(NOT_SUPPORTED, M_("a graph that allocates or frees memory cannot be copied"));
    return status ? refused(status) : (Made){.action = {.type = NODE_CHILD, .child = graph_copy(child)}};
}

static Made make_event(NodeType type, Event *event) {
    return (Made){CALL(event_check, event), {.type = type, .event = event}};
}

static Made make_allocation(AllocationParameters *p) {
    if (!p)
        return refuse_null();
    Status status = p->size ? check_pool_properties(&p->pool) : refuse_plainly(INVALID_VALUE);
    status = status ? status : CALL(pools_reserve, &p->pointer, p->size);
    return (Made){status,
                  {.type = NODE_ALLOCATE, .memory = p->pointer, .site = context_call_site(shim_context(), NULL)}};
}

static Made make_free(void *pointer) {
    return (Made){CALL(pools_name_in_node, pointer),
                  {.type = NODE_FREE, .memory = pointer, .site = context_call_site(shim_context(), NULL)}};
}

static Made make_any(NodeParameters *p, SimulatedLaunch attributes) {
    enum { SIGNAL = 8, AWAIT_SIGNAL = 9, CONDITIONAL = 13 };
    if (!p)
        return refuse_null();
    switch (p->type) {
    case NODE_KERNEL: return make_launch(&p->kernel, attributes);
    case NODE_COPY: return make_copy(&p->copy.parameters);
    case NODE_MEMSET: return make_memset(&p->memset);
    case NODE_HOST: return make_host(&p->host);
    case NODE_CHILD: return make_child(p->child);
    case NODE_EMPTY: return (Made){.action.type = NODE_EMPTY};
    case NODE_WAIT:
    case NODE_RECORD: return make_event((NodeType)p->type, p->event);
    case NODE_ALLOCATE: return make_allocation(&p->allocation);
    case NODE_FREE: return make_free(p->freed);
    case SIGNAL:
    case AWAIT_SIGNAL: context_lacks(shim_context(), M_("external memory and semaphores"));
    case CONDITIONAL: context_lacks(shim_context(), M_("conditional nodes of graphs"));
    default: return refused(refuse_plainly(INVALID_VALUE));
    }
}

static Status give_up(Made made, Status status) {
    action_free(shim_context(), made.action);
    return answer(status);
}

static Status add(Node **added, Graph *graph, Node *const *before, size_t count, Made made) {
    REQUIRE(made.status);
    Status status = added ? CALL(handle_check, graph, HANDLE_GRAPH) : refuse_plainly(INVALID_VALUE);
    status = status ? status : graph_check_nodes(graph, before, count);
    return status ? give_up(made, status) : GIVE(added, graph_add(graph, before, count, made.action));
}

Status check_node_type(const Node *node, NodeType type) {
    ENTER_NODE(node);
    return node->action.type == type
               ? SUCCESS
               : refuse(INVALID_VALUE, M_("its node is of another type. cudaGraphNodeGetType says which"));
}

static Status set(Node *node, Made made) {
    REQUIRE(made.status);
    Status status = check_node_type(node, made.action.type);
    if (status)
        return give_up(made, status);
    node_set_action(node, made.action);
    return SUCCESS;
}

static Status set_in(const Executable *executable, const Node *original, Made made) {
    Node *node = NULL;
    REQUIRE(made.status);
    Status status = CALL(handle_check, executable, HANDLE_EXECUTABLE);
    status = status ? status : check_node_type(original, made.action.type);
    status = status ? status : executable_node(executable, original, &node);
    return status ? give_up(made, status) : answer(executable_set_action(node, made.action));
}

// Each kind of node has three calls with the same parameters: to add one, to set it, and to set it in an executable
// graph.
#define NODE_CALLS(adding, setting, updating, making, ...)                                                             \
    Status adding(Node **added, Graph *graph, Node *const *before, size_t count, __VA_ARGS__) {                        \
        return add(added, graph, before, count, making);                                                               \
    }                                                                                                                  \
    Status setting(Node *node, __VA_ARGS__) {                                                                          \
        return set(node, making);                                                                                      \
    }                                                                                                                  \
    Status updating(const Executable *executable, const Node *node, __VA_ARGS__) {                                     \
        return set_in(executable, node, making);                                                                       \
    }

// clang-format off
NODE_CALLS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
           make_copy(parameters), const CopyParameters *parameters)
NODE_CALLS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
           make_copy_1d(to, from, size, kind), void *to, const void *from, size_t size, int kind)
NODE_CALLS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
           cudaGraphExecMemcpyNodeSetParamsToSymbol, make_copy_to(symbol, from, size, offset, kind),
           const void *symbol, const void *from, size_t size, size_t offset, int kind)
NODE_CALLS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
           cudaGraphExecMemcpyNodeSetParamsFromSymbol, make_copy_from(to, symbol, size, offset, kind),
           void *to, const void *symbol, size_t size, size_t offset, int kind)
NODE_CALLS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
           make_memset(parameters), const MemsetParameters *parameters)
NODE_CALLS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
           make_host(parameters), const HostParameters *parameters)
NODE_CALLS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent,
           make_event(NODE_RECORD, event), Event *event)
NODE_CALLS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
           make_event(NODE_WAIT, event), Event *event)
// clang-format on

Status cudaGraphAddKernelNode(Node **added, Graph *graph, Node *const *before, size_t count,
                              const KernelParameters *parameters) {
    return add(added, graph, before, count, make_launch(parameters, (SimulatedLaunch){0}));
}

// New parameters leave them as they are.
static SimulatedLaunch attributes_of(const Node *node) {
    const QueuedLaunch *queued = node_launch(node);
    SimulatedLaunch launch = {.cooperative = queued && queued->launch.cooperative};
    for (int axis = 0; queued && axis < 3; axis++)
        launch.cluster[axis] = (unsigned)queued->launch.cluster.axis[axis];
    return launch;
}

Status cudaGraphKernelNodeSetParams(Node *node, const KernelParameters *parameters) {
    ENTER_NODE(node);
    return set(node, make_launch(parameters, attributes_of(node)));
}

Status cudaGraphExecKernelNodeSetParams(const Executable *executable, const Node *node,
                                        const KernelParameters *parameters) {
    ENTER_NODE(node);
    return set_in(executable, node, make_launch(parameters, attributes_of(node)));
}

Status cudaGraphAddNode_v2(Node **added, Graph *graph, Node *const *before, const EdgeData *data, size_t count,
                           NodeParameters *parameters) {
    (void)data;
    return add(added, graph, before, count, make_any(parameters, (SimulatedLaunch){0}));
}

Status cudaGraphNodeSetParams(Node *node, NodeParameters *parameters) {
    ENTER_NODE(node);
    return set(node, make_any(parameters, attributes_of(node)));
}

Status cudaGraphExecNodeSetParams(const Executable *executable, const Node *node, NodeParameters *parameters) {
    ENTER_NODE(node);
    return set_in(executable, node, make_any(parameters, attributes_of(node)));
}

Status cudaGraphAddChildGraphNode(Node **added, Graph *graph, Node *const *before, size_t count, const Graph *child) {
    return add(added, graph, before, count, make_child(child));
}

Status cudaGraphExecChildGraphNodeSetParams(const Executable *executable, const Node *node, const Graph *child) {
    return set_in(executable, node, make_child(child));
}

Status cudaGraphAddEmptyNode(Node **added, Graph *graph, Node *const *before, size_t count) {
    return add(added, graph, before, count, (Made){.action.type = NODE_EMPTY});
}

Status cudaGraphAddMemAllocNode(Node **added, Graph *graph, Node *const *before, size_t count,
                                AllocationParameters *parameters) {
    return add(added, graph, before, count, make_allocation(parameters));
}

Status cudaGraphAddMemFreeNode(Node **added, Graph *graph, Node *const *before, size_t count, void *pointer) {
    return add(added, graph, before, count, make_free(pointer));
}

Status cudaGraphKernelNodeSetAttribute(Node *node, int attribute, const void *value) {
    KernelParameters parameters;
    REQUIRE(cudaGraphKernelNodeGetParams(node, &parameters));
    if (!value || (attribute != ATTRIBUTE_COOPERATIVE && attribute != ATTRIBUTE_CLUSTER))
        return CALL(hints_set, &node->hints, attribute, value);
    SimulatedLaunch launch = attributes_of(node);
    if (attribute == ATTRIBUTE_CLUSTER)
        memcpy(launch.cluster, value, sizeof launch.cluster);
    else
        launch.cooperative = *(const int *)value;
    return set(node, make_launch(&parameters, launch));
}

Status cudaGraphKernelNodeGetAttribute(Node *node, int attribute, void *value) {
    REQUIRE(check_node_type(node, NODE_KERNEL));
    const SimulatedLaunch launch = attributes_of(node);
    if (attribute == ATTRIBUTE_COOPERATIVE)
        return GIVE((int *)value, launch.cooperative);
    if (attribute == ATTRIBUTE_CLUSTER)
        return GIVE((Dim3 *)value, ((Dim3){launch.cluster[0], launch.cluster[1], launch.cluster[2]}));
    return CALL(hints_get, &node->hints, attribute, value);
}

Status cudaGraphKernelNodeCopyAttributes(Node *to, const Node *from) {
    REQUIRE(check_node_type(from, NODE_KERNEL));
    KernelParameters parameters;
    REQUIRE(cudaGraphKernelNodeGetParams(to, &parameters));
    REQUIRE(set(to, make_launch(&parameters, attributes_of(from))));
    to->hints = from->hints;
    return SUCCESS;
}
