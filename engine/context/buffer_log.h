// What a program does with each allocation, from which context/remarks.c tells likely mistakes when it ends.
#pragma once
#include "base/table.h"
#include "context/queue.h"
#include "context/transfer.h"
#include "sanitizer/reach.h"
#include "sim/memory.h"

// A copy to the host.
typedef struct {
    int site; // 0 if there is none
    uint64_t offset, bytes;
} CopyNote;

typedef struct Buffer {
    uint64_t size;
    int site;
    void *const *variable; // that took its address
    bool is_shared, is_freed;
    // Serial numbers of work: the last that used it, and the last before its site made the next allocation.
    uint64_t last_use, next_at;
    bool is_replaced; // that one went to the same variable

    // What kernels have written.
    const char *file;
    int line; // 0 if they have not
    uint64_t written_to;
    unsigned write_widths;
    bool may_be_partial; // as a list that is appended to
    bool has_siblings;   // its kernel writes other memory too
    bool is_kernels_input;

    bool is_unread;                 // since the last kernel wrote it
    bool is_consumed;               // a copy, or a kernel that does not write it, has read what a kernel wrote
    int overwritten_at, overwrites; // by copies from the host, while it was unread; the site lasts until its next use
    CopyNote short_copy;            // `offset` is 0
    bool has_other_copies;
    CopyNote unwritten;          // the first gap that a copy to the host took
    int memset_at, memset_value; // a doubtful one that nothing has read yet, or 0
    bool is_written_since_memset;
} Buffer;

enum { COUNTS_KEPT = 16 };

typedef struct {
    pthread_mutex_t lock;
    Table by_address, last_by_site; // of pointers to buffers
    Buffer **buffers;
    int count;
    uint32_t counts[COUNTS_KEPT]; // the last single numbers that were copied to the host, in a ring
    unsigned count_total;
    bool has_output;    // some result has reached the host
    bool fetches_input; // a kernel's input was copied to the host as it was
    atomic_bool reads_clock;
    atomic_bool has_refusal; // of some call, which may be the one that was to read a result
    bool is_of_script;       // whose clocks are not seen, and whose memory is freed for it
} BufferLog;

void buffer_log_allocated(Context *context, const SimRegion *region, int site, void *const *variable);
void buffer_log_freed(Context *context, uint64_t address);
void buffer_log_kernel(Context *context, const Work *work, const Reach *reach);
void buffer_log_transfer(Context *context, const Work *work, const Move *move); // when it has run
void buffer_log_library(Context *context, uint64_t address);                    // it may do anything with the memory
void buffer_log_close(BufferLog *log);

// remarks.c
void remarks_on_memset(Context *context, const Buffer *buffer);
void remarks_finish(Context *context); // when the program ends
