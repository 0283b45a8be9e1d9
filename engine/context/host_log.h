// What the host reads and writes of the memory that it shares with the device, while there is work that it has not
// waited for. context/overlaps.h holds that against the work.
#pragma once
#include "context/queue.h"
#include "sanitizer/touches.h"

enum { FILTER_PAGE_BITS = 12, FILTER_PAGES = 1 << 24 };

// Lets most of a program's accesses pass at the cost of a load or two.
typedef struct HostFilter {
    atomic_bool is_busy;
    atomic_bool pages[FILTER_PAGES]; // those that may be shared. Pages that lie far apart have one entry
} HostFilter;

static inline size_t host_filter_index(uint64_t address) {
    return (address >> FILTER_PAGE_BITS) % FILTER_PAGES;
}

// What one instruction has touched, between two calls that change the order.
typedef struct HostUse {
    Touches touches;
    VectorClock knew;
    uint64_t issued; // the serial number of the last work before it
    int site;
    const void *instruction;
    struct HostUse *next;
} HostUse;

enum { OPEN_HOST_USES = 256 };

typedef struct {
    pthread_mutex_t lock;
    HostUse *first, *last;
    HostUse *open[OPEN_HOST_USES]; // by a hash of the instruction
    bool has_open;
    VectorClock knows;
    uint64_t issued;
    atomic_int callbacks;   // that are running
    atomic_bool has_memory; // that is watched
} HostLog;

// Both do nothing unless the options have a filter.
void host_log_watch(Context *context, uint64_t address, uint64_t size);
void host_log_unwatch(Context *context, uint64_t address, uint64_t size);

// `kind` is as for touches_add, and `instruction` is any address that stands for it.
void host_log_access(Context *context, int kind, uint64_t address, uint64_t size, const void *instruction);
void host_log_note_order(Context *context); // with the context's lock held, when work is issued or the host has waited
HostUse *host_log_take(Context *context);   // the oldest first
void host_use_free(HostUse *use);

// A host function in a stream is work, and what it touches is that work's.
void host_log_begin_callback(Context *context);
void host_log_end_callback(const Work *work, const Stream *stream);

void host_log_note_blocking(void);         // this thread takes a lock, or may otherwise wait for another thread
void host_log_note_poll(uint64_t address); // by a volatile load or an atomic
bool host_log_has_waited(void);            // has the program blocked, or polled one address twice in a row?
