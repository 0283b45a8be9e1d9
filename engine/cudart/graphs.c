// The calls on whole graphs and their dependencies, and on executable graphs.
#include "cudart/graphs.h"

#include <stdio.h>

typedef struct {
    unsigned long long flags;
    void *upload_stream;
    Node *node;
    enum { INSTANTIATED, NOT_INSTANTIATED } result;
} Instantiation;

Status cudaGraphCreate(Graph **graph, unsigned flags) {
    ENTER();
    return flags ? refuse(INVALID_VALUE, M_("its flags must be 0")) : GIVE(graph, graph_new(shim_context()));
}

Status cudaGraphDestroy(Graph *graph) {
    ENTER_GRAPH(graph);
    if (graph->is_owned)
        return refuse(INVALID_VALUE, M_("its graph belongs to a node or to a capture"));
    graph_free(graph);
    return SUCCESS;
}

Status cudaGraphClone(Graph **clone, const Graph *graph) {
    ENTER_GRAPH(graph);
    if (graph_has_memory_nodes(graph))
        return refuse(NOT_SUPPORTED, M_("a graph that allocates or frees memory cannot be copied"));
    return GIVE(clone, graph_copy(graph));
}

Status cudaGraphNodeFindInClone(Node **found, const Node *original, const Graph *clone) {
    ENTER_NODE(original);
    ENTER_GRAPH(clone);
    Node *node = graph_copy_of(clone, original);
    return node ? GIVE(found, node) : refuse(INVALID_VALUE, M_("the clone has no copy of its node"));
}

Status cudaGraphDestroyNode(Node *node) {
    ENTER_NODE(node);
    if (capture_is_making(node->graph))
        return refuse(INVALID_VALUE, M_("its graph belongs to a node or to a capture"));
    node_free(node);
    return SUCCESS;
}

Status cudaGraphNodeGetType(const Node *node, int *type) {
    ENTER_NODE(node);
    return GIVE(type, (int)node->action.type);
}

// With no array a program asks for the number. Else `count` is the array's length, and takes how many were given.
static Status give_nodes(NodeList list, Node **nodes, EdgeData *data, size_t *count) {
    size_t known = (size_t)list.count;
    for (size_t i = 0; nodes && count && i < *count; i++) {
        nodes[i] = i < known ? list.items[i] : NULL;
        if (data)
            data[i] = (EdgeData){0};
    }
    return GIVE(count, nodes && *count < known ? *count : known);
}

Status cudaGraphGetNodes(const Graph *graph, Node **nodes, size_t *count) {
    ENTER_GRAPH(graph);
    return give_nodes(graph->nodes, nodes, NULL, count);
}

Status cudaGraphGetRootNodes(const Graph *graph, Node **nodes, size_t *count) {
    ENTER_GRAPH(graph);
    Arena arena = {0};
    NodeList roots = {0};
    for (int i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.items[i]->before.count)
            *ARENA_PUSH(&arena, roots.items, roots.count) = graph->nodes.items[i];
    Status status = give_nodes(roots, nodes, NULL, count);
    arena_free(&arena);
    return status;
}

Status cudaGraphGetEdges_v2(const Graph *graph, Node **from, Node **to, EdgeData *data, size_t *count) {
    ENTER_GRAPH(graph);
    if (!count || !from != !to)
        return refuse_plainly(INVALID_VALUE);
    Arena arena = {0};
    NodeList starts = {0}, ends = {0};
    for (int i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        for (int k = 0; k < node->before.count; k++) {
            *ARENA_PUSH(&arena, starts.items, starts.count) = node->before.items[k];
            *ARENA_PUSH(&arena, ends.items, ends.count) = node;
        }
    }
    give_nodes(starts, from, NULL, &(size_t){*count});
    Status status = give_nodes(ends, to, data, count);
    arena_free(&arena);
    return status;
}

Status cudaGraphNodeGetDependencies_v2(const Node *node, Node **nodes, EdgeData *data, size_t *count) {
    ENTER_NODE(node);
    return give_nodes(node->before, nodes, data, count);
}

Status cudaGraphNodeGetDependentNodes_v2(const Node *node, Node **nodes, EdgeData *data, size_t *count) {
    ENTER_NODE(node);
    return give_nodes(node->after, nodes, data, count);
}

static Status change_edges(Graph *graph, Node *const *from, Node *const *to, size_t count,
                           Status (*change)(Graph *, Node *, Node *)) {
    ENTER_GRAPH(graph);
    for (size_t i = 0; i < count; i++)
        REQUIRE(from && to ? change(graph, from[i], to[i]) : refuse_plainly(INVALID_VALUE));
    return SUCCESS;
}

Status cudaGraphAddDependencies_v2(Graph *graph, Node *const *from, Node *const *to, const EdgeData *data,
                                   size_t count) {
    (void)data;
    return change_edges(graph, from, to, count, graph_link);
}

Status cudaGraphRemoveDependencies_v2(Graph *graph, Node *const *from, Node *const *to, const EdgeData *data,
                                      size_t count) {
    (void)data;
    return change_edges(graph, from, to, count, graph_unlink);
}

// It names each node's type or kernel, whatever details the flags ask for.
Status cudaGraphDebugDotPrint(const Graph *graph, const char *path, unsigned flags) {
    static const char *const types[] = {
        [NODE_COPY] = "MEMCPY",     [NODE_MEMSET] = "MEMSET",       [NODE_HOST] = "HOST",
        [NODE_CHILD] = "GRAPH",     [NODE_EMPTY] = "EMPTY",         [NODE_KERNEL] = "KERNEL",
        [NODE_WAIT] = "EVENT_WAIT", [NODE_RECORD] = "EVENT_RECORD", [NODE_ALLOCATE] = "MEM_ALLOC",
        [NODE_FREE] = "MEM_FREE"};
    (void)flags;
    ENTER_GRAPH(graph);
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return refuse_plainly(path ? OPERATING_SYSTEM : INVALID_VALUE);
    fputs("digraph dot {\n", file);
    for (int i = 0; i < graph->nodes.count; i++) {
        const Node *node = graph->nodes.items[i];
        const QueuedLaunch *launch = node_launch(node);
        fprintf(file, "%d [label=\"%d\\n%s\"];\n", i, i, launch ? launch->kernel->name : types[node->action.type]);
        for (int k = 0; k < node->before.count; k++)
            fprintf(file, "%d -> %d;\n", node->before.items[k]->index, i);
    }
    fputs("}\n", file);
    return fclose(file) ? refuse_plainly(OPERATING_SYSTEM) : SUCCESS;
}

Status cudaGraphInstantiateWithFlags(Executable **executable, const Graph *graph, unsigned long long flags) {
    ENTER_GRAPH(graph);
    return answer(executable_new(graph, flags, executable));
}

Status cudaGraphInstantiate(Executable **executable, const Graph *graph, unsigned long long flags) {
    return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

Status cudaGraphInstantiateWithParams(Executable **executable, const Graph *graph, Instantiation *details) {
    if (!details)
        return refuse_plainly(INVALID_VALUE);
    Status status = cudaGraphInstantiateWithFlags(executable, graph, details->flags);
    details->node = NULL;
    details->result = status ? NOT_INSTANTIATED : INSTANTIATED;
    return status;
}

Status cudaGraphExecGetFlags(const Executable *executable, unsigned long long *flags) {
    ENTER_EXECUTABLE(executable);
    return GIVE(flags, executable->flags);
}

Status cudaGraphExecDestroy(Executable *executable) {
    ENTER_EXECUTABLE(executable);
    executable_free(executable);
    return SUCCESS;
}

// A first launch takes no longer than any other here.
Status cudaGraphUpload(const Executable *executable, void *handle) {
    ENTER_EXECUTABLE(executable);
    ENTER_STREAM(stream, handle);
    return answer(capture_forbid_in(stream));
}

Status cudaGraphLaunch(Executable *executable, void *handle) {
    ENTER_EXECUTABLE(executable);
    ENTER_STREAM(stream, handle);
    return answer(executable_launch(executable, stream));
}

Status cudaGraphExecUpdate(Executable *executable, const Graph *graph, UpdateOutcome *outcome) {
    ENTER_EXECUTABLE(executable);
    ENTER_GRAPH(graph);
    return outcome ? answer(executable_update(executable, graph, outcome)) : refuse_plainly(INVALID_VALUE);
}

static Status find_switchable(const Executable *executable, const Node *original, Node **node) {
    ENTER_EXECUTABLE(executable);
    ENTER_NODE(original);
    if (original->action.type > NODE_MEMSET) {
        refuse(INVALID_VALUE, M_("only a kernel, a copy or a memset can be disabled"));
        return INVALID_VALUE;
    }
    return executable_node(executable, original, node);
}

Status cudaGraphNodeSetEnabled(const Executable *executable, const Node *original, unsigned enabled) {
    Node *node = NULL;
    REQUIRE(find_switchable(executable, original, &node));
    node->disabled = !enabled;
    return SUCCESS;
}

Status cudaGraphNodeGetEnabled(const Executable *executable, const Node *original, unsigned *enabled) {
    Node *node = NULL;
    REQUIRE(find_switchable(executable, original, &node));
    return GIVE(enabled, !node->disabled);
}
