// What global memory held before a run wrote to it, in pieces. A zeroed log is empty.
#pragma once
#include "base/table.h"
#include "sim/observer.h"

enum { LOGGED_BYTES = 256 };

typedef struct LoggedPiece {
    struct LoggedPiece *next;
    uint64_t address;
    uint8_t *host;
    size_t size;
    _Alignas(uint64_t) uint8_t bytes[LOGGED_BYTES];
} LoggedPiece;

typedef struct {
    Table pieces; // by address
    LoggedPiece *first;
} UndoLog;

void undo_log_note(UndoLog *log, const AccessEvent *event);    // any event; a kernel's heap is left out
size_t undo_log_note_same(UndoLog *log, const UndoLog *other); // the other's pieces as they are now. Yields their bytes
void undo_log_put_back(const UndoLog *log);                    // memory is as it was before
void undo_log_swap(UndoLog *log); // memory is as it was before, and the log holds what the run has left
void undo_log_undo(UndoLog *log); // memory is as it was before, and the log is empty
void undo_log_free(UndoLog *log);
