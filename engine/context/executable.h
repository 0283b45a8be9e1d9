// Executable graphs: instantiating, updating and launching them.
//
// A launch issues the nodes' work into streams. Nodes that no dependency orders are in different chains, and their
// races are found like those of any two streams. The chains run in up to MOST_BRANCHES streams, and so overlap on the
// modelled clock.
#pragma once
#include "context/graph.h"

enum { INSTANTIATE_AUTO_FREE = 1, INSTANTIATE_FOR_DEVICE = 4, INSTANTIATE_FLAGS = 15 };

typedef struct Executable {
    HandleKind kind;
    Graph *graph; // its own copy
    uint64_t source, flags;
    Mark last_launch;
    Nanoseconds *last_end;
    struct Executable *next;
} Executable;

// As cudaGraphExecUpdateResultInfo.
typedef struct {
    enum { UPDATE_DONE, UPDATE_TOPOLOGY_CHANGED = 2, UPDATE_TYPE_CHANGED } result;
    Node *node, *dependency;
} UpdateOutcome;

// Each takes handles that have been checked.
Status executable_new(const Graph *graph, uint64_t flags, Executable **created);
void executable_free(Executable *executable); // its launches still run
Status executable_launch(Executable *executable, Stream *stream);
Status executable_update(Executable *executable, const Graph *graph, UpdateOutcome *outcome);
Status executable_node(const Executable *executable, const Node *original, Node **node);
Status executable_set_action(Node *node, NodeAction action); // of one of its nodes; takes over the action
