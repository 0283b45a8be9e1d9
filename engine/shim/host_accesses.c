// The host code of a program that shares memory with the device is compiled as for ThreadSanitizer, and so calls one of
// these before each load and store. They are here in the place of that sanitizer's library. The linker sends the
// program's calls of memcpy and the like here too: see exec/watching.c.
//
// Protecting pages would not be exact to the byte, could not tell a volatile flag from data, and would keep system
// calls from using the memory.
#include "shim/shim.h"

#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static HostFilter filter;
static bool is_compiled_in;

HostFilter *host_accesses_filter(void) {
    return is_compiled_in ? &filter : NULL;
}

ALWAYS_INLINE bool is_busy(void) {
    return __builtin_expect(atomic_load_explicit(&filter.is_busy, memory_order_relaxed), 0);
}

ALWAYS_INLINE bool is_watched(uintptr_t address) {
    return atomic_load_explicit(&filter.pages[host_filter_index(address)], memory_order_relaxed);
}

// A signal's handler may interrupt this thread while it holds the log's lock.
static __attribute__((noinline)) void log_access(int kind, uintptr_t address, size_t size, const void *instruction) {
    static _Thread_local bool is_logging;
    if (is_logging)
        return;
    is_logging = true;
    host_log_access(shim_context_if_open(), kind, address, size, instruction);
    is_logging = false;
}

#define NOTE(kind, address, size)                                                                                      \
    do {                                                                                                               \
        if (is_busy() && is_watched((uintptr_t)(address)))                                                             \
            log_access(kind, (uintptr_t)(address), size, __builtin_return_address(0));                                 \
    } while (0)

// A host function that polls, wherever that is, may be waiting for the host.
#define NOTE_POLL(address, size)                                                                                       \
    do {                                                                                                               \
        if (is_busy())                                                                                                 \
            host_log_note_poll((uintptr_t)(address));                                                                  \
        NOTE(TOUCH_POLL, address, size);                                                                               \
    } while (0)

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-non-const-parameter)
void __tsan_init(void) {
    is_compiled_in = true;
}

#define ACCESSES(size)                                                                                                 \
    void __tsan_read##size(const void *address) {                                                                      \
        NOTE(ACCESS_READ, address, size);                                                                              \
    }                                                                                                                  \
    void __tsan_write##size(const void *address) {                                                                     \
        NOTE(ACCESS_WRITE, address, size);                                                                             \
    }                                                                                                                  \
    void __tsan_volatile_read##size(const void *address) {                                                             \
        NOTE_POLL(address, size);                                                                                      \
    }                                                                                                                  \
    void __tsan_volatile_write##size(const void *address) {                                                            \
        NOTE(TOUCH_FLAG, address, size);                                                                               \
    }
ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

void __tsan_read_range(const void *address, size_t size) {
    NOTE(ACCESS_READ, address, size);
}

void __tsan_write_range(const void *address, size_t size) {
    NOTE(ACCESS_WRITE, address, size);
}

void __tsan_vptr_update(const void *address, const void *table) {
    (void)table;
    NOTE(ACCESS_WRITE, address, sizeof(void *));
}

// These do the atomic operation too, always in the strongest order.
#define UPDATE(bits, name, builtin)                                                                                    \
    uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t *address, uint##bits##_t value) {              \
        NOTE_POLL(address, bits / 8);                                                                                  \
        NOTE(ACCESS_ATOMIC, address, bits / 8);                                                                        \
        return builtin(address, value, __ATOMIC_SEQ_CST);                                                              \
    }
#define COMPARE(bits, name)                                                                                            \
    bool __tsan_atomic##bits##_##name(volatile uint##bits##_t *address, uint##bits##_t *old, uint##bits##_t value) {   \
        NOTE_POLL(address, bits / 8);                                                                                  \
        NOTE(ACCESS_ATOMIC, address, bits / 8);                                                                        \
        return __atomic_compare_exchange_n(address, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);            \
    }
#define ATOMICS(bits)                                                                                                  \
    uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t *address) {                                \
        NOTE_POLL(address, bits / 8);                                                                                  \
        return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                             \
    }                                                                                                                  \
    void __tsan_atomic##bits##_store(volatile uint##bits##_t *address, uint##bits##_t value) {                         \
        NOTE(TOUCH_FLAG, address, bits / 8);                                                                           \
        __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                            \
    }                                                                                                                  \
    UPDATE(bits, exchange, __atomic_exchange_n)                                                                        \
    UPDATE(bits, fetch_add, __atomic_fetch_add)                                                                        \
    UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                                        \
    UPDATE(bits, fetch_and, __atomic_fetch_and)                                                                        \
    UPDATE(bits, fetch_or, __atomic_fetch_or)                                                                          \
    UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                                                        \
    UPDATE(bits, fetch_nand, __atomic_fetch_nand)                                                                      \
    COMPARE(bits, compare_exchange_strong)                                                                             \
    COMPARE(bits, compare_exchange_weak)
ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

void __tsan_atomic_thread_fence(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void __tsan_atomic_signal_fence(void) {
}

void *__wrap_memcpy(void *to, const void *from, size_t size) {
    NOTE(ACCESS_READ, from, size);
    NOTE(ACCESS_WRITE, to, size);
    return memcpy(to, from, size);
}

void *__wrap_memmove(void *to, const void *from, size_t size) {
    NOTE(ACCESS_READ, from, size);
    NOTE(ACCESS_WRITE, to, size);
    return memmove(to, from, size);
}

void *__wrap_memset(void *to, int value, size_t size) {
    NOTE(ACCESS_WRITE, to, size);
    return memset(to, value, size);
}

int __wrap_memcmp(const void *a, const void *b, size_t size) {
    NOTE(ACCESS_READ, a, size);
    NOTE(ACCESS_READ, b, size);
    return memcmp(a, b, size);
}

size_t __wrap_fread(void *to, size_t size, size_t count, FILE *file) {
    size_t done = fread(to, size, count, file);
    NOTE(ACCESS_WRITE, to, done * size);
    return done;
}

size_t __wrap_fwrite(const void *from, size_t size, size_t count, FILE *file) {
    NOTE(ACCESS_READ, from, size * count);
    return fwrite(from, size, count, file);
}

ssize_t __wrap_read(int descriptor, void *to, size_t size) {
    ssize_t done = read(descriptor, to, size);
    NOTE(ACCESS_WRITE, to, done > 0 ? (size_t)done : 0);
    return done;
}

ssize_t __wrap_write(int descriptor, const void *from, size_t size) {
    ssize_t done = write(descriptor, from, size);
    NOTE(ACCESS_READ, from, done > 0 ? (size_t)done : 0);
    return done;
}

int __wrap_puts(const char *string) {
    NOTE(ACCESS_READ, string, strlen(string) + 1);
    return puts(string);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
    host_log_note_blocking();
    return pthread_mutex_lock(mutex);
}

int __wrap_sem_wait(sem_t *semaphore) {
    host_log_note_blocking();
    return sem_wait(semaphore);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-non-const-parameter)
