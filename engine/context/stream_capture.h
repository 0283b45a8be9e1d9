// Stream capture: while a stream is captured, its work becomes nodes of a graph and does not run. Other streams join a
// capture by waiting for its events. A call that cannot be captured invalidates the capture.
#pragma once
#include "context/graph.h"

typedef enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED } CaptureMode;

// A point in a capture, such as where an event was recorded. The list lasts as long as the capture.
typedef struct {
    uint64_t id; // of the capture; 0 if there is none
    NodeList last;
} CapturePoint;

typedef struct {
    enum { NOT_CAPTURING, CAPTURING, CAPTURE_IS_INVALID } status;
    Graph *graph;
    CapturePoint point;
} CaptureState;

// `graph` is NULL for a new one. The first node will follow `before`.
Status capture_begin(Stream *stream, int mode, Graph *graph, Node *const *before, size_t count);
Status capture_end(Stream *stream, Graph **graph);
Status capture_state(Stream *stream, CaptureState *state);
Status capture_set_last(Stream *stream, Node *const *nodes, size_t count, bool replaces);
CaptureMode capture_exchange_mode(CaptureMode mode);           // of the calling thread
void captures_abandon(Context *context, const Stream *origin); // the one begun there, or with NULL all
bool capture_is_making(const Graph *graph);

void capture_add(Stream *stream, NodeAction action); // takes over the action
void capture_invalidate(Stream *stream);             // if it is captured
Status capture_await(Stream *stream, CapturePoint point);

// Each refuses a call where a capture forbids it.
Status capture_admit(Stream *stream);           // any use of the stream
Status capture_forbid_in(Stream *stream);       // what cannot be a node
Status capture_forbid_unsafe(Context *context); // a call that may wait for the device, as far as the modes say so
Status capture_forbid_always(Context *context); // a wait for all streams
Status capture_forbid_event(Context *context, CapturePoint point); // a question to an event that was recorded there
