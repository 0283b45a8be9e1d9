// Graphs: their nodes and dependencies. A handle is looked up, never trusted. As in CUDA, only one thread at a time may
// use a graph.
#pragma once
#include "context/events.h"
#include "context/hints.h"
#include "context/task.h"

typedef struct Graph Graph;

// The first member of all that a program holds a handle to.
typedef enum { HANDLE_GRAPH, HANDLE_NODE, HANDLE_EXECUTABLE } HandleKind;

// What a node does. Its type says which of the other members count.
typedef struct {
    NodeType type;
    Task *task; // of a kernel, a copy, a memset or a host function
    Graph *child;
    Event *event;
    void *memory; // that it allocates or frees
    int site;     // of the call that says so
} NodeAction;

struct Node {
    HandleKind kind;
    Graph *graph;
    int index;           // among the graph's nodes
    uint64_t id, source; // the second is the id of the node that it is a copy of
    NodeAction action;
    Hints hints;
    NodeList before, after; // its dependencies, and the nodes that depend on it
    // In an executable graph:
    int chain;
    bool disabled;
};

struct Graph {
    HandleKind kind;
    Context *context;
    Arena arena;
    uint64_t id;
    NodeList nodes; // in the order in which they were added
    bool is_owned;  // by a node, a capture or an executable graph, so the program cannot destroy it
    Node **order;   // from graph_sort: each node after its dependencies
    // In an executable graph:
    int chain_count;
    uint64_t first_lane; // that of its second chain, once it has been launched
};

typedef struct {
    pthread_mutex_t lock; // over what follows, and over captures and the streams' part in them. It is recursive
    void *handles;        // a tree of tsearch
    struct StreamCapture *captures;
    struct Executable *executables;
    atomic_int capture_count;
    _Atomic uint64_t last_id;
} Graphs;

void graphs_open(Context *context);
void graphs_close(Context *context); // destroys all graphs, executable or not, and ends all captures

void handle_add(Context *context, void *object);
void handle_remove(Context *context, void *object);
Status handle_check(Context *context, const void *handle, HandleKind kind);

// Each of these takes handles that have been checked, but for those in a list.
Graph *graph_new(Context *context);
Graph *graph_copy(const Graph *graph);
void graph_free(Graph *graph);
bool graph_has_memory_nodes(const Graph *graph);
bool graph_sort(Graph *graph);                                            // false if its dependencies form a cycle
Status graph_check_nodes(Graph *graph, Node *const *nodes, size_t count); // are they its own, and all different?
Status graph_link(Graph *graph, Node *from, Node *to);
Status graph_unlink(Graph *graph, Node *from, Node *to);
Node *graph_copy_of(const Graph *graph, const Node *original); // NULL if it has none

// These take over the action.
Node *graph_add(Graph *graph, Node *const *before, size_t count, NodeAction action);
void node_set_action(Node *node, NodeAction action);
void action_free(Context *context, NodeAction action);

void node_free(Node *node);
bool node_list_has(NodeList list, const Node *node);
