#include "context/context.h"

#include <stdlib.h>

typedef struct StreamCapture {
    Arena arena;
    uint64_t id;
    Graph *graph;
    bool owns_graph, is_invalid;
    CaptureMode mode;
    pthread_t thread;
    Stream *origin, **streams;
    int stream_count;
    struct StreamCapture *next;
} StreamCapture;

static _Thread_local CaptureMode thread_mode;

static void lock(Context *context) {
    pthread_mutex_lock(&context->graphs.lock);
}

// Unlocks, and reports the call if it has failed. These codes say all that there is to say.
static Status conclude(Context *context, Status status) {
    pthread_mutex_unlock(&context->graphs.lock);
    return status ? context_refuse_plainly(context, status) : SUCCESS;
}

// Lists are never changed, since events and the program hold on to them.
static NodeList united(StreamCapture *capture, NodeList list, Node *const *nodes, size_t count) {
    NodeList all = {ARENA_NEW(&capture->arena, Node *, (size_t)list.count + count), 0};
    for (int i = 0; i < list.count; i++)
        all.items[all.count++] = list.items[i];
    for (size_t i = 0; i < count; i++)
        if (!node_list_has(all, nodes[i]))
            all.items[all.count++] = nodes[i];
    return all;
}

static void take_in(StreamCapture *capture, Stream *stream) {
    *ARENA_PUSH(&capture->arena, capture->streams, capture->stream_count) = stream;
    stream->capture = capture;
    stream->last_nodes = (NodeList){0};
}

static StreamCapture *capture_numbered(Context *context, uint64_t id) {
    StreamCapture *capture = context->graphs.captures;
    while (capture && capture->id != id)
        capture = capture->next;
    return capture;
}

Status capture_begin(Stream *stream, int mode, Graph *graph, Node *const *before, size_t count) {
    Context *context = stream->context;
    if (stream == &context->default_stream)
        return context_refuse(context, CAPTURE_UNSUPPORTED,
                              M_("the default stream cannot be captured. Pass one from cudaStreamCreate"));
    if (mode < CAPTURE_GLOBAL || mode > CAPTURE_RELAXED)
        return context_refuse_plainly(context, INVALID_VALUE);
    if (stream->capture)
        return context_refuse(context, ILLEGAL_STATE,
                              M_("its stream is being captured already. Call cudaStreamEndCapture first"));
    StreamCapture *capture = must(malloc(sizeof *capture));
    lock(context);
    *capture = (StreamCapture){.id = ++context->graphs.last_id,
                               .graph = graph ? graph : graph_new(context),
                               .owns_graph = !graph,
                               .mode = (CaptureMode)mode,
                               .thread = pthread_self(),
                               .origin = stream,
                               .next = context->graphs.captures};
    capture->graph->is_owned = true;
    context->graphs.captures = capture;
    context->graphs.capture_count++;
    take_in(capture, stream);
    stream->last_nodes = united(capture, (NodeList){0}, before, count);
    return conclude(context, SUCCESS);
}

// Does the origin's end come after the end of every other stream?
static bool is_joined(StreamCapture *capture) {
    int total = capture->graph->nodes.count, count = 0;
    bool *reached = ARENA_NEW(&capture->arena, bool, total);
    Node **found = ARENA_NEW(&capture->arena, Node *, total);
    for (int i = -1; i < count; i++) {
        NodeList before = i < 0 ? capture->origin->last_nodes : found[i]->before;
        for (int k = 0; k < before.count; k++) {
            if (!reached[before.items[k]->index])
                found[count++] = before.items[k];
            reached[before.items[k]->index] = true;
        }
    }
    for (int i = 0; i < capture->stream_count; i++)
        for (int k = 0; k < capture->streams[i]->last_nodes.count; k++)
            if (!reached[capture->streams[i]->last_nodes.items[k]->index])
                return false;
    return true;
}

static void close_capture(Context *context, StreamCapture *capture, bool keeps_graph) {
    StreamCapture **link = &context->graphs.captures;
    while (*link != capture)
        link = &(*link)->next;
    *link = capture->next;
    context->graphs.capture_count--;
    for (int i = 0; i < capture->stream_count; i++)
        capture->streams[i]->capture = NULL;
    capture->graph->is_owned = false;
    if (!keeps_graph && capture->owns_graph)
        graph_free(capture->graph);
    arena_free(&capture->arena);
    free(capture);
}

Status capture_end(Stream *stream, Graph **graph) {
    Context *context = stream->context;
    if (graph)
        *graph = NULL;
    if (!stream->capture)
        return context_refuse(context, ILLEGAL_STATE,
                              M_("its stream is not being captured. Check that cudaStreamBeginCapture succeeded"));
    lock(context);
    StreamCapture *capture = stream->capture;
    if (capture->origin != stream) {
        capture->is_invalid = true;
        return conclude(context, CAPTURE_UNMATCHED);
    }
    bool is_stranger = capture->mode != CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self());
    Status status = is_stranger           ? CAPTURE_WRONG_THREAD
                    : capture->is_invalid ? CAPTURE_INVALIDATED
                    : !is_joined(capture) ? CAPTURE_UNJOINED
                                          : SUCCESS;
    if (!status && graph)
        *graph = capture->graph;
    close_capture(context, capture, !status && graph);
    return conclude(context, status);
}

void captures_abandon(Context *context, const Stream *origin) {
    lock(context);
    for (StreamCapture *capture = context->graphs.captures, *next = NULL; capture; capture = next) {
        next = capture->next;
        if (!origin || capture->origin == origin)
            close_capture(context, capture, false);
    }
    conclude(context, SUCCESS);
}

bool capture_is_making(const Graph *graph) {
    lock(graph->context);
    const StreamCapture *capture = graph->context->graphs.captures;
    while (capture && capture->graph != graph)
        capture = capture->next;
    conclude(graph->context, SUCCESS);
    return capture;
}

// The default stream would wait for it.
static bool has_blocking_stream(const StreamCapture *capture) {
    for (int i = 0; i < capture->stream_count; i++)
        if (!(capture->streams[i]->flags & STREAM_NON_BLOCKING))
            return true;
    return false;
}

// Libraries ask this of any stream, so a refusal is not reported.
Status capture_state(Stream *stream, CaptureState *state) {
    Context *context = stream->context;
    Status status = SUCCESS;
    lock(context);
    const StreamCapture *capture = stream->capture;
    *state = (CaptureState){0};
    if (capture)
        *state = (CaptureState){
            capture->is_invalid ? CAPTURE_IS_INVALID : CAPTURING, capture->graph, {capture->id, stream->last_nodes}};
    for (capture = context->graphs.captures; capture && stream == &context->default_stream; capture = capture->next)
        status = has_blocking_stream(capture) ? CAPTURE_IMPLICIT : status;
    conclude(context, SUCCESS);
    return status;
}

Status capture_set_last(Stream *stream, Node *const *nodes, size_t count, bool replaces) {
    Context *context = stream->context;
    lock(context);
    StreamCapture *capture = stream->capture;
    if (!capture)
        return conclude(context, ILLEGAL_STATE);
    Status status = graph_check_nodes(capture->graph, nodes, count);
    if (!status)
        stream->last_nodes = united(capture, replaces ? (NodeList){0} : stream->last_nodes, nodes, count);
    conclude(context, SUCCESS);
    return status;
}

CaptureMode capture_exchange_mode(CaptureMode mode) {
    CaptureMode before = thread_mode;
    thread_mode = mode;
    return before;
}

void capture_add(Stream *stream, NodeAction action) {
    lock(stream->context);
    StreamCapture *capture = stream->capture;
    if (capture) {
        Node *node = graph_add(capture->graph, stream->last_nodes.items, (size_t)stream->last_nodes.count, action);
        node->hints = stream->hints;
        stream->last_nodes = united(capture, (NodeList){0}, &node, 1);
    } else { // another thread has ended it
        action_free(stream->context, action);
    }
    conclude(stream->context, SUCCESS);
}

void capture_invalidate(Stream *stream) {
    lock(stream->context);
    StreamCapture *capture = stream->capture;
    if (capture)
        capture->is_invalid = true;
    conclude(stream->context, SUCCESS);
}

static Status refuse_ended(Context *context) {
    conclude(context, SUCCESS);
    return context_refuse(context, INVALID_VALUE,
                          M_("its event was last recorded in a capture, where it only orders the nodes. Record it "
                             "around cudaGraphLaunch, or in the capture with cudaEventRecordExternal"));
}

Status capture_await(Stream *stream, CapturePoint point) {
    Context *context = stream->context;
    lock(context);
    StreamCapture *own = stream->capture, *other = capture_numbered(context, point.id);
    if (point.id && !other)
        return refuse_ended(context);
    Status status = !other                               ? CAPTURE_ISOLATION
                    : stream == &context->default_stream ? CAPTURE_IMPLICIT
                    : own && own != other                ? CAPTURE_MERGE
                                                         : SUCCESS;
    if (status) {
        capture_invalidate(stream);
        if (other)
            other->is_invalid = true;
        return conclude(context, status);
    }
    if (!own)
        take_in(other, stream);
    stream->last_nodes = united(other, stream->last_nodes, point.last.items, (size_t)point.last.count);
    return conclude(context, SUCCESS);
}

// Invalidates the captures that are in the way, and refuses the call if there is one.
static Status forbid(Context *context, bool (*is_in_the_way)(const StreamCapture *), Status refusal) {
    Status status = SUCCESS;
    if (!context->graphs.capture_count)
        return SUCCESS;
    lock(context);
    for (StreamCapture *capture = context->graphs.captures; capture; capture = capture->next) {
        if (!is_in_the_way || is_in_the_way(capture)) {
            capture->is_invalid = true;
            status = refusal;
        }
    }
    return conclude(context, status);
}

Status capture_admit(Stream *stream) {
    Context *context = stream->context;
    if (stream == &context->default_stream)
        return forbid(context, has_blocking_stream, CAPTURE_IMPLICIT);
    if (!stream->capture)
        return SUCCESS;
    lock(context);
    const StreamCapture *capture = stream->capture;
    return conclude(context, capture && capture->is_invalid ? CAPTURE_INVALIDATED : SUCCESS);
}

Status capture_forbid_in(Stream *stream) {
    if (!stream->capture)
        return SUCCESS;
    capture_invalidate(stream);
    return context_refuse_plainly(stream->context, CAPTURE_UNSUPPORTED);
}

static bool binds_this_thread(const StreamCapture *capture) {
    if (thread_mode == CAPTURE_RELAXED || capture->mode == CAPTURE_RELAXED)
        return false;
    return pthread_equal(capture->thread, pthread_self()) ||
           (thread_mode == CAPTURE_GLOBAL && capture->mode == CAPTURE_GLOBAL);
}

Status capture_forbid_unsafe(Context *context) {
    return forbid(context, binds_this_thread, CAPTURE_UNSUPPORTED);
}

Status capture_forbid_always(Context *context) {
    return forbid(context, NULL, CAPTURE_UNSUPPORTED);
}

Status capture_forbid_event(Context *context, CapturePoint point) {
    if (!point.id)
        return capture_forbid_unsafe(context);
    lock(context);
    StreamCapture *capture = capture_numbered(context, point.id);
    if (!capture)
        return refuse_ended(context);
    capture->is_invalid = true;
    return conclude(context, CAPTURED_EVENT);
}
