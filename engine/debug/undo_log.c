#include "debug/undo_log.h"

static void keep(UndoLog *log, Window window, uint64_t start) {
    LoggedPiece *piece = table_get(&log->pieces, window.address + start, sizeof *piece);
    if (piece->host)
        return;
    piece->address = window.address + start;
    piece->host = window.host + start;
    piece->size = window.size - start < LOGGED_BYTES ? window.size - start : LOGGED_BYTES;
    memcpy(piece->bytes, piece->host, piece->size);
    piece->next = log->first;
    log->first = piece;
}

void undo_log_note(UndoLog *log, const AccessEvent *event) {
    uint64_t last = UINT64_MAX;
    if (event->space != PTX_GLOBAL || event->access == ACCESS_READ || heap_claims(event->window.address))
        return;
    EACH_LANE_IN(lane, event->mask) {
        uint64_t start = event_offset(event, lane) / LOGGED_BYTES * LOGGED_BYTES;
        if (start != last)
            keep(log, event->window, start);
        last = start;
    }
}

void undo_log_swap(UndoLog *log) {
    for (LoggedPiece *piece = log->first; piece; piece = piece->next) {
        uint8_t left[LOGGED_BYTES];
        memcpy(left, piece->host, piece->size);
        memcpy(piece->host, piece->bytes, piece->size);
        memcpy(piece->bytes, left, piece->size);
    }
}

void undo_log_undo(UndoLog *log) {
    for (const LoggedPiece *piece = log->first; piece; piece = piece->next)
        memcpy(piece->host, piece->bytes, piece->size);
    undo_log_free(log);
}

void undo_log_free(UndoLog *log) {
    table_free(&log->pieces);
    *log = (UndoLog){0};
}
