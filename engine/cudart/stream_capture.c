// The calls that capture a stream's work into a graph.
#include "cudart/graphs.h"

enum { REPLACES_DEPENDENCIES = 1, MOST_EDGE_DATA = 4096 };

Status cudaStreamBeginCapture(void *handle, int mode) {
    ENTER_STREAM_TO_ASK(stream, handle);
    return answer(capture_begin(stream, mode, NULL, NULL, 0));
}

Status cudaStreamBeginCaptureToGraph(void *handle, Graph *graph, Node *const *before, const EdgeData *data,
                                     size_t count, int mode) {
    (void)data;
    ENTER_STREAM_TO_ASK(stream, handle);
    ENTER_GRAPH(graph);
    if (graph->is_owned)
        return refuse(INVALID_VALUE, M_("its graph belongs to a node or to a capture"));
    REQUIRE(graph_check_nodes(graph, before, count));
    return answer(capture_begin(stream, mode, graph, before, count));
}

Status cudaStreamEndCapture(void *handle, Graph **graph) {
    ENTER_STREAM_TO_ASK(stream, handle);
    return answer(capture_end(stream, graph));
}

Status cudaStreamGetCaptureInfo_v3(void *handle, int *status, unsigned long long *id, Graph **graph, Node ***last,
                                   const EdgeData **data, size_t *count) {
    static const EdgeData plain_edges[MOST_EDGE_DATA];
    ENTER_STREAM_TO_ASK(stream, handle);
    CaptureState state;
    REQUIRE(capture_state(stream, &state));
    if (data && state.point.last.count > MOST_EDGE_DATA)
        context_lacks(shim_context(), M_("room for the data of so many edges"));
    if (id)
        *id = state.point.id;
    if (graph)
        *graph = state.graph;
    if (last)
        *last = state.point.last.items;
    if (data)
        *data = plain_edges;
    if (count)
        *count = (size_t)state.point.last.count;
    return GIVE(status, (int)state.status);
}

Status cudaStreamIsCapturing(void *handle, int *status) {
    return cudaStreamGetCaptureInfo_v3(handle, status, NULL, NULL, NULL, NULL, NULL);
}

Status cudaStreamUpdateCaptureDependencies_v2(void *handle, Node *const *nodes, const EdgeData *data, size_t count,
                                              unsigned flags) {
    (void)data;
    ENTER_STREAM(stream, handle);
    return flags > REPLACES_DEPENDENCIES ? refuse_plainly(INVALID_VALUE)
                                         : answer(capture_set_last(stream, nodes, count, flags));
}

Status cudaThreadExchangeStreamCaptureMode(int *mode) {
    if (!mode || *mode < CAPTURE_GLOBAL || *mode > CAPTURE_RELAXED)
        return refuse_plainly(INVALID_VALUE);
    *mode = (int)capture_exchange_mode((CaptureMode)*mode);
    return SUCCESS;
}
