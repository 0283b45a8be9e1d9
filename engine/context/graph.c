#include "context/context.h"

#include <search.h>
#include <stdlib.h>

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void handle_add(Context *context, void *object) {
    pthread_mutex_lock(&context->graphs.lock);
    must(tsearch(object, &context->graphs.handles, compare_addresses));
    pthread_mutex_unlock(&context->graphs.lock);
}

void handle_remove(Context *context, void *object) {
    pthread_mutex_lock(&context->graphs.lock);
    tdelete(object, &context->graphs.handles, compare_addresses);
    pthread_mutex_unlock(&context->graphs.lock);
}

Status handle_check(Context *context, const void *handle, HandleKind kind) {
    static const char *const reasons[] = {
        [HANDLE_GRAPH] = M_("its graph was never created, or is destroyed. Check that cudaGraphCreate or "
                            "cudaStreamEndCapture succeeded"),
        [HANDLE_NODE] = M_("its node was never added, or is destroyed. A node lasts only as long as its graph"),
        [HANDLE_EXECUTABLE] = M_("its executable graph was never created, or is destroyed. Check that "
                                 "cudaGraphInstantiate succeeded")};
    pthread_mutex_lock(&context->graphs.lock);
    bool known = tfind(handle, &context->graphs.handles, compare_addresses) && *(const HandleKind *)handle == kind;
    pthread_mutex_unlock(&context->graphs.lock);
    return known ? SUCCESS : context_refuse(context, INVALID_VALUE, "%s", reasons[kind]);
}

void graphs_open(Context *context) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&context->graphs.lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

typedef struct {
    Arena arena;
    Graph **graphs;
    int count;
} Unowned;

static void note_unowned(const void *entry, VISIT visit, void *state) {
    Unowned *found = state;
    Graph *graph = *(Graph *const *)entry;
    if ((visit == postorder || visit == leaf) && graph->kind == HANDLE_GRAPH && !graph->is_owned)
        *ARENA_PUSH(&found->arena, found->graphs, found->count) = graph;
}

void graphs_close(Context *context) {
    Unowned found = {0};
    captures_abandon(context, NULL);
    while (context->graphs.executables)
        executable_free(context->graphs.executables);
    twalk_r(context->graphs.handles, note_unowned, &found);
    for (int i = 0; i < found.count; i++)
        graph_free(found.graphs[i]);
    arena_free(&found.arena);
}

Graph *graph_new(Context *context) {
    Graph *graph = must(malloc(sizeof *graph));
    *graph = (Graph){.kind = HANDLE_GRAPH, .context = context, .id = ++context->graphs.last_id};
    handle_add(context, graph);
    return graph;
}

void action_free(Context *context, NodeAction action) {
    task_release(action.task);
    if (action.child)
        graph_free(action.child);
    if (action.memory)
        pools_count_node(context, action.memory, -1);
}

static NodeAction action_copy(Context *context, NodeAction action) {
    task_share(action.task);
    if (action.child)
        action.child = graph_copy(action.child);
    if (action.memory)
        pools_count_node(context, action.memory, 1);
    return action;
}

void node_set_action(Node *node, NodeAction action) {
    action_free(node->graph->context, node->action);
    node->action = action;
    if (action.child)
        action.child->is_owned = true;
}

void graph_free(Graph *graph) {
    for (int i = 0; i < graph->nodes.count; i++) {
        action_free(graph->context, graph->nodes.items[i]->action);
        handle_remove(graph->context, graph->nodes.items[i]);
    }
    handle_remove(graph->context, graph);
    arena_free(&graph->arena);
    free(graph);
}

bool node_list_has(NodeList list, const Node *node) {
    for (int i = 0; i < list.count; i++)
        if (list.items[i] == node)
            return true;
    return false;
}

static void remove_from(NodeList *list, const Node *node) {
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (list->items[i] != node)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void add_edge(Graph *graph, Node *from, Node *to) {
    *ARENA_PUSH(&graph->arena, from->after.items, from->after.count) = to;
    *ARENA_PUSH(&graph->arena, to->before.items, to->before.count) = from;
}

Node *graph_add(Graph *graph, Node *const *before, size_t count, NodeAction action) {
    Node *node = ARENA_NEW(&graph->arena, Node, 1);
    *node = (Node){
        .kind = HANDLE_NODE, .graph = graph, .index = graph->nodes.count, .id = ++graph->context->graphs.last_id};
    node_set_action(node, action);
    *ARENA_PUSH(&graph->arena, graph->nodes.items, graph->nodes.count) = node;
    for (size_t i = 0; i < count; i++)
        add_edge(graph, before[i], node);
    handle_add(graph->context, node);
    return node;
}

void node_free(Node *node) {
    Graph *graph = node->graph;
    for (int i = 0; i < node->before.count; i++)
        remove_from(&node->before.items[i]->after, node);
    for (int i = 0; i < node->after.count; i++)
        remove_from(&node->after.items[i]->before, node);
    remove_from(&graph->nodes, node);
    for (int i = node->index; i < graph->nodes.count; i++)
        graph->nodes.items[i]->index = i;
    action_free(graph->context, node->action);
    handle_remove(graph->context, node);
}

Graph *graph_copy(const Graph *graph) {
    Graph *copy = graph_new(graph->context);
    for (int i = 0; i < graph->nodes.count; i++) {
        const Node *original = graph->nodes.items[i];
        Node *node = graph_add(copy, NULL, 0, action_copy(graph->context, original->action));
        node->source = original->id;
        node->hints = original->hints;
    }
    for (int i = 0; i < graph->nodes.count; i++) {
        NodeList before = graph->nodes.items[i]->before;
        for (int k = 0; k < before.count; k++)
            add_edge(copy, copy->nodes.items[before.items[k]->index], copy->nodes.items[i]);
    }
    return copy;
}

Node *graph_copy_of(const Graph *graph, const Node *original) {
    for (int i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        if (node->source != original->id)
            node = node->action.child ? graph_copy_of(node->action.child, original) : NULL;
        if (node)
            return node;
    }
    return NULL;
}

bool graph_has_memory_nodes(const Graph *graph) {
    for (int i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i]->action.type == NODE_ALLOCATE || graph->nodes.items[i]->action.type == NODE_FREE)
            return true;
    return false;
}

bool graph_sort(Graph *graph) {
    int *waiting = ARENA_NEW(&graph->arena, int, graph->nodes.count), count = 0;
    graph->order = ARENA_NEW(&graph->arena, Node *, graph->nodes.count);
    for (int i = 0; i < graph->nodes.count; i++) {
        waiting[i] = graph->nodes.items[i]->before.count;
        if (!waiting[i])
            graph->order[count++] = graph->nodes.items[i];
    }
    for (int i = 0; i < count; i++) {
        NodeList after = graph->order[i]->after;
        for (int k = 0; k < after.count; k++)
            if (--waiting[after.items[k]->index] == 0)
                graph->order[count++] = after.items[k];
    }
    return count == graph->nodes.count;
}

Status graph_check_nodes(Graph *graph, Node *const *nodes, size_t count) {
    Context *context = graph->context;
    if (count && !nodes)
        return context_refuse(context, INVALID_VALUE, M_("its list of nodes is null, but their number is not 0"));
    for (size_t i = 0; i < count; i++) {
        Status status = handle_check(context, nodes[i], HANDLE_NODE);
        if (status)
            return status;
        if (nodes[i]->graph != graph)
            return context_refuse(context, INVALID_VALUE, M_("one of its nodes belongs to another graph"));
        if (node_list_has((NodeList){(Node **)nodes, (int)i}, nodes[i]))
            return context_refuse(context, INVALID_VALUE, M_("it names the same node twice"));
    }
    return SUCCESS;
}

Status graph_link(Graph *graph, Node *from, Node *to) {
    Status status = graph_check_nodes(graph, (Node *[]){from, to}, 2);
    if (status)
        return status;
    if (node_list_has(to->before, from))
        return context_refuse(graph->context, INVALID_VALUE, M_("the graph has this dependency already"));
    add_edge(graph, from, to);
    return SUCCESS;
}

Status graph_unlink(Graph *graph, Node *from, Node *to) {
    Status status = graph_check_nodes(graph, (Node *[]){from, to}, 2);
    if (status)
        return status;
    if (!node_list_has(to->before, from))
        return context_refuse(graph->context, INVALID_VALUE, M_("the graph has no such dependency"));
    remove_from(&to->before, from);
    remove_from(&from->after, to);
    return SUCCESS;
}
