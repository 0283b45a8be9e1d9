#include "ptx/flow.h"

#include "base/text.h"

typedef struct {
    FlowBlock block; // `taken` and `next` name nodes until the order is known
    int region;      // only edges within one region are followed
    int visit, low;  // of Tarjan's algorithm
    bool on_stack, placed;
    int position;
} Node;

typedef struct {
    Arena *arena;
    Node *nodes;
    int node_count, region_count, visit_count;
    int *stack, stack_size;
    int *order, order_count;
} Graph;

typedef struct {
    int *members; // the one that was entered first is last
    int count;
} Component;

typedef struct {
    Component *items;
    int count;
} Components;

static bool has_opcode(const PtxStatement *statement, const char *name) {
    return text_starts(statement->opcode, name) && strchr(".", statement->opcode[strlen(name)]);
}

static int branch_target(const PtxStatement *statement) {
    bool branches = has_opcode(statement, "bra") && statement->operand_count && statement->operands->kind == PTX_LABEL;
    return branches ? statement->operands->number : FLOW_NONE;
}

static bool leaves(const PtxStatement *statement) {
    return has_opcode(statement, "ret") || has_opcode(statement, "exit") || has_opcode(statement, "trap");
}

static void split_into_blocks(Graph *graph, const PtxFunction *function) {
    int count = function->statement_count;
    bool *starts = ARENA_NEW(graph->arena, bool, count + 2);
    int *node_at = ARENA_NEW(graph->arena, int, count + 1);
    starts[0] = starts[count] = starts[count + 1] = true;
    for (int i = 0; i < count; i++) {
        int target = branch_target(&function->statements[i]);
        if (target != FLOW_NONE)
            starts[target] = true;
        starts[i + 1] |= target != FLOW_NONE || leaves(&function->statements[i]);
    }
    for (int i = 0; i <= count; i++)
        node_at[i] = starts[i] ? graph->node_count++ : FLOW_NONE;
    // Each node can head one loop, and each loop can add one node.
    graph->nodes = ARENA_NEW(graph->arena, Node, 2 * graph->node_count);
    graph->nodes[node_at[count]].block = (FlowBlock){count, count, FLOW_NONE, FLOW_NONE};
    for (int first = 0, end = 1; first < count; first = end++) {
        while (!starts[end])
            end++;
        const PtxStatement *last = &function->statements[end - 1];
        int target = branch_target(last);
        bool goes_on = last->guard || (target == FLOW_NONE && !leaves(last));
        graph->nodes[node_at[first]].block = (FlowBlock){first, end, target == FLOW_NONE ? FLOW_NONE : node_at[target],
                                                         goes_on ? node_at[end] : FLOW_NONE};
    }
}

// Tarjan's strongly connected components, which come out last first.
static void connect(Graph *graph, int index, int region, Components *found) {
    Node *node = &graph->nodes[index];
    node->visit = node->low = ++graph->visit_count;
    node->on_stack = true;
    int base = graph->stack_size;
    graph->stack[graph->stack_size++] = index;
    int a = node->block.taken, b = node->block.next;
    const int successors[] = {a > b ? a : b, a > b ? b : a}; // so that ties keep the order of the text
    for (int i = 0; i < 2; i++) {
        if (successors[i] == FLOW_NONE || graph->nodes[successors[i]].region != region)
            continue;
        const Node *successor = &graph->nodes[successors[i]];
        if (!successor->visit)
            connect(graph, successors[i], region, found);
        if (successor->on_stack && successor->low < node->low)
            node->low = successor->low;
    }
    if (node->low != node->visit)
        return;
    Component *component = ARENA_PUSH(graph->arena, found->items, found->count);
    component->members = ARENA_NEW(graph->arena, int, graph->stack_size - base);
    while (graph->stack_size > base) {
        int member = component->members[component->count++] = graph->stack[--graph->stack_size];
        graph->nodes[member].on_stack = false;
    }
}

static void place(Graph *graph, int index) {
    graph->nodes[index].placed = true;
    graph->nodes[index].position = graph->order_count;
    graph->order[graph->order_count++] = index;
}

// Lanes must not start the next round while others are still in this one, so all ways back go through the loop's end.
static void close_loop(Graph *graph, int head) {
    int last = graph->order_count - 1, early = 0;
    for (int position = graph->nodes[head].position; position < last; position++) {
        const FlowBlock *block = &graph->nodes[graph->order[position]].block;
        early += block->taken == head || block->next == head;
    }
    // The last block's branch is early too if the other lanes go on in an inner loop.
    const FlowBlock *end = &graph->nodes[graph->order[last]].block;
    early += end->taken == head && end->next != head && end->next != FLOW_NONE && graph->nodes[end->next].placed;
    if (!early)
        return;
    int latch = graph->node_count++;
    for (int position = graph->nodes[head].position; position <= last; position++) {
        FlowBlock *block = &graph->nodes[graph->order[position]].block;
        block->taken = block->taken == head ? latch : block->taken;
        block->next = block->next == head ? latch : block->next;
    }
    int at = graph->nodes[head].block.first;
    graph->nodes[latch] = (Node){.block = {at, at, FLOW_NONE, head}, .region = FLOW_NONE};
    place(graph, latch);
}

// Places the component's head, then the rest of it with the edges back to the head taken away.
static void order_component(Graph *graph, const Component *component) {
    int head = component->members[component->count - 1], region = ++graph->region_count;
    for (int member = 0; member < component->count; member++) {
        graph->nodes[component->members[member]].region = region;
        graph->nodes[component->members[member]].visit = 0;
    }
    Components found = {0};
    graph->nodes[head].region = FLOW_NONE;
    connect(graph, head, region, &found);
    place(graph, head);
    for (int i = found.count - 2; i >= 0; i--)
        order_component(graph, &found.items[i]);
    close_loop(graph, head);
}

Flow flow_order(Arena *arena, const PtxFunction *function) {
    Graph graph = {.arena = arena};
    split_into_blocks(&graph, function);
    graph.stack = ARENA_NEW(arena, int, graph.node_count);
    graph.order = ARENA_NEW(arena, int, 2 * graph.node_count);
    Components found = {0};
    connect(&graph, 0, 0, &found);
    for (int i = found.count - 1; i >= 0; i--)
        order_component(&graph, &found.items[i]);
    Flow flow = {ARENA_NEW(arena, FlowBlock, graph.order_count), graph.order_count};
    for (int position = 0; position < flow.count; position++) {
        FlowBlock block = graph.nodes[graph.order[position]].block;
        block.taken = block.taken == FLOW_NONE ? FLOW_NONE : graph.nodes[block.taken].position;
        block.next = block.next == FLOW_NONE ? FLOW_NONE : graph.nodes[block.next].position;
        flow.blocks[position] = block;
    }
    return flow;
}
