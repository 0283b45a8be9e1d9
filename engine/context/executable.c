#include "context/context.h"

#include <stdlib.h>

// A node goes on in the chain of a dependency that is still the last there, or else begins a new one.
static bool plan(Graph *graph) {
    bool ok = graph_sort(graph);
    const Node **last = (const Node **)must(calloc((size_t)graph->nodes.count + 1, sizeof(Node *)));
    graph->chain_count = 0;
    for (int i = 0; ok && i < graph->nodes.count; i++) {
        Node *node = graph->order[i];
        node->chain = graph->chain_count;
        for (int k = 0; k < node->before.count; k++) {
            const Node *before = node->before.items[k];
            if (last[before->chain] == before && before->chain < node->chain)
                node->chain = before->chain;
        }
        graph->chain_count += node->chain == graph->chain_count;
        last[node->chain] = node;
        ok = !node->action.child || plan(node->action.child);
    }
    free((void *)last);
    return ok;
}

static Status refuse_cycle(Context *context) {
    return context_refuse(context, INVALID_VALUE, M_("the graph's dependencies form a cycle. Remove one of them"));
}

static Status copy_and_plan(const Graph *graph, Graph **copy) {
    *copy = graph_copy(graph);
    (*copy)->is_owned = true;
    if (plan(*copy))
        return SUCCESS;
    graph_free(*copy);
    *copy = NULL;
    return refuse_cycle(graph->context);
}

static bool is_instantiated(const Graph *graph) {
    Graphs *graphs = &graph->context->graphs;
    pthread_mutex_lock(&graphs->lock);
    const Executable *executable = graphs->executables;
    while (executable && executable->source != graph->id)
        executable = executable->next;
    pthread_mutex_unlock(&graphs->lock);
    return executable;
}

Status executable_new(const Graph *graph, uint64_t flags, Executable **created) {
    Context *context = graph->context;
    Graph *copy = NULL;
    if (!created || flags & ~(uint64_t)INSTANTIATE_FLAGS)
        return context_refuse_plainly(context, INVALID_VALUE);
    if (flags & INSTANTIATE_FOR_DEVICE)
        context_lacks(context, M_("graphs that kernels launch"));
    if (graph_has_memory_nodes(graph) && is_instantiated(graph))
        return context_refuse(context, NOT_SUPPORTED,
                              M_("a graph that allocates or frees memory can have only one executable graph. Destroy "
                                 "the earlier one first"));
    Status status = copy_and_plan(graph, &copy);
    if (status)
        return status;
    Executable *executable = *created = must(malloc(sizeof *executable));
    pthread_mutex_lock(&context->graphs.lock);
    *executable = (Executable){.kind = HANDLE_EXECUTABLE,
                               .graph = copy,
                               .source = graph->id,
                               .flags = flags,
                               .last_end = must(calloc(1, sizeof(Nanoseconds))),
                               .next = context->graphs.executables};
    context->graphs.executables = executable;
    handle_add(context, executable);
    pthread_mutex_unlock(&context->graphs.lock);
    return SUCCESS;
}

void executable_free(Executable *executable) {
    Context *context = executable->graph->context;
    pthread_mutex_lock(&context->graphs.lock);
    Executable **link = &context->graphs.executables;
    while (*link != executable)
        link = &(*link)->next;
    *link = executable->next;
    handle_remove(context, executable);
    pthread_mutex_unlock(&context->graphs.lock);
    queue_note(context, (Step){.kind = STEP_FORGET, .stamp = executable->last_end});
    graph_free(executable->graph);
    mark_free(&executable->last_launch);
    free(executable);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the modelled clock writes the stamp
static Mark note_end(Stream *stream, Nanoseconds *stamp) {
    return stream_enqueue_marked(stream, work_new(NULL, 0),
                                 &(Step){.kind = STEP_RECORD, .stamp = stamp, .in_graph = true});
}

static bool is_awaited_elsewhere(const Node *node) {
    for (int i = 0; i < node->after.count; i++)
        if (node->after.items[i]->chain != node->chain)
            return true;
    return false;
}

static Status issue_graph(Graph *graph, Stream *stream);

// `since` is the serial number of the last work before the launch.
static Status issue_node(const Node *node, Stream *stream, uint64_t since) {
    const NodeAction *action = &node->action;
    if (node->disabled)
        return SUCCESS;
    switch (action->type) {
    case NODE_CHILD: return issue_graph(action->child, stream);
    case NODE_RECORD: return event_record(action->event, stream, false);
    case NODE_WAIT: return event_await_in(action->event, stream, false);
    case NODE_ALLOCATE:
    case NODE_FREE: return pools_run_node(stream, action->memory, action->type == NODE_ALLOCATE, action->site, since);
    default: return action->task ? task_issue(action->task, stream) : SUCCESS;
    }
}

// One launch of a graph. Its first chain is the work of the stream itself, or of the chain that the graph is a node in.
// The others have lanes of their own, so that they are no more ordered where they share a branch.
typedef struct {
    Stream *branches[MOST_BRANCHES];
    Lane *own, *lanes;   // the second by chain
    Mark *marks;         // by node
    Nanoseconds *stamps; // by node, and then one for forks and joins
} GraphLaunch;

static Stream *enter_chain(const GraphLaunch *launch, int chain) {
    queue_use_lane(chain ? &launch->lanes[chain] : launch->own);
    return launch->branches[chain % MOST_BRANCHES];
}

static void fork_chains(Graph *graph, GraphLaunch *launch) {
    Stream *stream = enter_chain(launch, 0);
    Nanoseconds *stamp = &launch->stamps[graph->nodes.count];
    if (!graph->first_lane)
        graph->first_lane = atomic_fetch_add(&stream->context->last_lane, graph->chain_count - 1) + 1;
    Mark start = note_end(stream, stamp);
    for (int i = 1; i < graph->chain_count; i++) {
        launch->lanes[i] = (Lane){graph->first_lane + (uint64_t)i - 1, vector_clock_share(start.happened)};
        if (i >= MOST_BRANCHES)
            continue;
        launch->branches[i] = stream_branch(stream, i);
        stream_await(enter_chain(launch, i), mark_share(start), stamp, true);
    }
    mark_free(&start);
}

static void join_chains(const Graph *graph, const GraphLaunch *launch) {
    Nanoseconds *stamp = &launch->stamps[graph->nodes.count];
    VectorClock sharing = {0}; // the chains that have had no branch of their own
    for (int i = MOST_BRANCHES; i < graph->chain_count; i++)
        vector_clock_join(&sharing, launch->lanes[i].happened);
    for (int i = 1; i < graph->chain_count && i < MOST_BRANCHES; i++) {
        Mark end = note_end(enter_chain(launch, i), stamp);
        if (i == MOST_BRANCHES - 1) // by then all branches have ended
            vector_clock_join(&end.happened, sharing);
        stream_await(enter_chain(launch, 0), end, stamp, true);
    }
    vector_clock_free(&sharing);
    for (int i = 1; i < graph->chain_count; i++)
        vector_clock_free(&launch->lanes[i].happened);
}

static Status issue_graph(Graph *graph, Stream *stream) {
    size_t count = (size_t)graph->nodes.count;
    uint64_t since = stream->context->work_count;
    GraphLaunch launch = {.branches = {stream},
                          .own = queue_use_lane(NULL),
                          .lanes = must(calloc((size_t)graph->chain_count + 1, sizeof(Lane))),
                          .marks = must(calloc(count + 1, sizeof(Mark))),
                          .stamps = must(calloc(count + 1, sizeof(Nanoseconds)))};
    if (graph->chain_count > 1)
        fork_chains(graph, &launch);
    Status status = SUCCESS;
    for (size_t i = 0; i < count && !status; i++) {
        const Node *node = graph->order[i];
        Stream *branch = enter_chain(&launch, node->chain);
        for (int k = 0; k < node->before.count; k++) {
            const Node *before = node->before.items[k];
            if (before->chain != node->chain)
                stream_await(branch, mark_share(launch.marks[before->index]), &launch.stamps[before->index], true);
        }
        status = issue_node(node, branch, since);
        if (is_awaited_elsewhere(node))
            launch.marks[node->index] = note_end(branch, &launch.stamps[node->index]);
    }
    join_chains(graph, &launch);
    queue_use_lane(launch.own);
    queue_note(stream->context, (Step){.kind = STEP_FORGET, .stamp = launch.stamps});
    for (size_t i = 0; i < count; i++)
        mark_free(&launch.marks[i]);
    free(launch.marks);
    free(launch.lanes);
    return status;
}

// What the last launch has left allocated must be freed before the next.
static Status check_memory(const Executable *executable) {
    const Graph *graph = executable->graph;
    for (int i = 0; i < graph->nodes.count && !(executable->flags & INSTANTIATE_AUTO_FREE); i++) {
        const NodeAction *action = &graph->nodes.items[i]->action;
        if (action->type == NODE_ALLOCATE && pools_is_allocated(graph->context, action->memory))
            return context_refuse(graph->context, INVALID_VALUE,
                                  M_("the graph allocates %s, and its last launch did so too. Free that memory first, "
                                     "or instantiate with cudaGraphInstantiateFlagAutoFreeOnLaunch"),
                                  pointer_words(graph->context, action->memory).text);
    }
    return SUCCESS;
}

// Launches of one executable graph follow one another, whatever their streams. The host pays for one call.
Status executable_launch(Executable *executable, Stream *stream) {
    Status status = capture_forbid_in(stream);
    status = status ? status : check_memory(executable);
    if (status)
        return status;
    stream_await(stream, executable->last_launch, executable->last_end, false);
    status = issue_graph(executable->graph, stream);
    executable->last_launch = note_end(stream, executable->last_end);
    return status;
}

// Nodes are paired in the order in which they were added.
static UpdateOutcome compare(const Graph *old, const Graph *new) {
    if (old->nodes.count != new->nodes.count)
        return (UpdateOutcome){.result = UPDATE_TOPOLOGY_CHANGED};
    for (int i = 0; i < old->nodes.count; i++) {
        Node *was = old->nodes.items[i], *is = new->nodes.items[i];
        if (was->before.count != is->before.count)
            return (UpdateOutcome){.result = UPDATE_TOPOLOGY_CHANGED, .node = is};
        for (int k = 0; k < is->before.count; k++)
            if (was->before.items[k]->index != is->before.items[k]->index)
                return (UpdateOutcome){UPDATE_TOPOLOGY_CHANGED, is, is->before.items[k]};
        if (was->action.type != is->action.type)
            return (UpdateOutcome){.result = UPDATE_TYPE_CHANGED, .node = is};
        UpdateOutcome inner = is->action.child ? compare(was->action.child, is->action.child) : (UpdateOutcome){0};
        if (inner.result)
            return inner;
    }
    return (UpdateOutcome){0};
}

// The program goes on naming nodes by those of the graph that it instantiated.
static void inherit(const Graph *old, Graph *new) {
    new->first_lane = old->chain_count == new->chain_count ? old->first_lane : 0;
    for (int i = 0; i < old->nodes.count; i++) {
        Node *was = old->nodes.items[i], *is = new->nodes.items[i];
        is->source = was->source;
        is->disabled = was->disabled;
        if (is->action.child)
            inherit(was->action.child, is->action.child);
    }
}

Status executable_update(Executable *executable, const Graph *graph, UpdateOutcome *outcome) {
    Graph *copy = NULL;
    *outcome = compare(executable->graph, graph);
    Status status = outcome->result ? UPDATE_FAILURE : copy_and_plan(graph, &copy);
    if (!copy)
        return status;
    inherit(executable->graph, copy);
    graph_free(executable->graph);
    executable->graph = copy;
    return SUCCESS;
}

Status executable_node(const Executable *executable, const Node *original, Node **node) {
    *node = graph_copy_of(executable->graph, original);
    return *node ? SUCCESS
                 : context_refuse(executable->graph->context, INVALID_VALUE,
                                  M_("its node was not in the graph when that was instantiated"));
}

Status executable_set_action(Node *node, NodeAction action) {
    Context *context = node->graph->context;
    if (action.child && (compare(node->action.child, action.child).result || !plan(action.child))) {
        action_free(context, action);
        return context_refuse(context, INVALID_VALUE,
                              M_("the new child graph has other nodes or dependencies than the old one"));
    }
    node_set_action(node, action);
    return SUCCESS;
}
