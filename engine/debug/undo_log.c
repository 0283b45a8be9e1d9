#include "debug/undo_log.h"

static void keep(UndoLog *log, uint64_t address, uint8_t *host, size_t size) {
    LoggedPiece *piece = table_get(&log->pieces, address, sizeof *piece);
    if (piece->host)
        return;
    piece->address = address;
    piece->host = host;
    piece->size = size < LOGGED_BYTES ? size : LOGGED_BYTES;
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
            keep(log, event->window.address + start, event->window.host + start, event->window.size - start);
        last = start;
    }
}

size_t undo_log_note_same(UndoLog *log, const UndoLog *other) {
    size_t bytes = 0;
    for (const LoggedPiece *piece = other->first; piece; piece = piece->next, bytes += sizeof *piece)
        keep(log, piece->address, piece->host, piece->size);
    return bytes;
}

void undo_log_put_back(const UndoLog *log) {
    for (const LoggedPiece *piece = log->first; piece; piece = piece->next)
        memcpy(piece->host, piece->bytes, piece->size);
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
    undo_log_put_back(log);
    undo_log_free(log);
}

void undo_log_free(UndoLog *log) {
    table_free(&log->pieces);
    *log = (UndoLog){0};
}
