// Text for people. A message is a gettext msgid and its values, packed into an ordinary string. So it can be stored,
// joined, sent over a pipe, or be a value of another message, and is put into words only where it is shown.
// docs/internals/messages.md says how to write one.
#pragma once
#include "assets/runtime/marks.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

#define REMARK "remark" // in the place of a finding's kind

// The ids of errors, results and findings. Logic asks for the id, and never reads the words.
// The constant, its name, and the kind of finding that it is, or NULL for an error. The names are public: see
// docs/reference/findings.md.
// clang-format off
#define MESSAGE_IDS(X) \
    X(COMPILE_ERROR, "compile-error", NULL) \
    X(NO_MAIN, "no-main", NULL) \
    X(NO_GPU, "no-gpu", NULL) \
    X(UNFENCED_READER, "unfenced-reader", REMARK) \
    X(TEST_BEFORE_ATOMIC, "test-before-atomic", REMARK) \
    X(UNUSED_GARBAGE, "unused-garbage", REMARK) \
    X(DYNAMIC_SHARED_OVERLAP, "dynamic-shared-overlap", REMARK) \
    X(SAME_STORES_IN_STREAMS, "same-stores-in-streams", REMARK) \
    X(UNREAD_RESULT, "unread-result", REMARK) \
    X(OVERWRITTEN_RESULT, "overwritten-result", REMARK) \
    X(SHORT_COPY, "short-copy", REMARK) \
    X(UNWRITTEN_COPY, "unwritten-copy", REMARK) \
    X(MEMORY_LEAK, "memory-leak", REMARK) \
    X(MEMSET_VALUE, "memset-value", REMARK) \
    X(LOST_PRINTF, "lost-printf", REMARK) \
    X(PRINTF_OVERFLOW, "printf-overflow", REMARK) \
    X(SHARED_WRITE_WRITE_RACE, "shared-write-write-race", "race") \
    X(SHARED_READ_WRITE_RACE, "shared-read-write-race", "race") \
    X(GLOBAL_WRITE_WRITE_RACE, "global-write-write-race", "race") \
    X(GLOBAL_READ_WRITE_RACE, "global-read-write-race", "race") \
    X(ATOMIC_PLAIN_RACE, "atomic-plain-race", "race") \
    X(BLOCK_ATOMIC_RACE, "block-atomic-race", "race") \
    X(ASYNC_RACE, "async-race", "race") \
    X(WGMMA_RESULT_RACE, "wgmma-result-race", "race") \
    X(STREAM_RACE, "stream-race", "race") \
    X(HOST_RACE, "host-race", "race") \
    X(FREE_RACE, "free-race", "race") \
    X(ALLOCATION_RACE, "allocation-race", "race") \
    X(MISSING_ACQUIRE, "missing-acquire", "race") \
    X(CHILD_GRID_RACE, "child-grid-race", "race") \
    X(RESTRICT_ALIASING, "restrict-aliasing", "aliasing") \
    X(UNINITIALIZED_VARIABLE, "uninitialized-variable", "uninitialized") \
    X(UNINITIALIZED_SHARED, "uninitialized-shared", "uninitialized") \
    X(UNINITIALIZED_GLOBAL, "uninitialized-global", "uninitialized") \
    X(UNINITIALIZED_LOCAL, "uninitialized-local", "uninitialized") \
    X(DIFFERENT_BARRIERS, "different-barriers", "barrier-divergence") \
    X(SKIPPED_BARRIER, "skipped-barrier", "barrier-divergence") \
    X(BARRIER_DEADLOCK, "barrier-deadlock", "barrier-divergence") \
    X(INVALID_BARRIER, "invalid-barrier", "barrier-divergence") \
    X(LANE_NOT_IN_MASK, "lane-not-in-mask", "warp-mask") \
    X(DIFFERENT_MASKS, "different-masks", "warp-mask") \
    X(DIFFERENT_SYNC_CALLS, "different-sync-calls", "warp-mask") \
    X(SKIPPED_SYNC_CALL, "skipped-sync-call", "warp-mask") \
    X(WARP_DEADLOCK, "warp-deadlock", "warp-mask") \
    X(UNDEFINED_SHUFFLE, "undefined-shuffle", "warp-mask") \
    X(OUT_OF_BOUNDS_READ, "out-of-bounds-read", "out-of-bounds") \
    X(OUT_OF_BOUNDS_WRITE, "out-of-bounds-write", "out-of-bounds") \
    X(READ_ONLY_WRITE, "read-only-write", "out-of-bounds") \
    X(NULL_POINTER, "null-pointer", "out-of-bounds") \
    X(HOST_POINTER, "host-pointer", "out-of-bounds") \
    X(HOST_ACCESS, "host-access", "out-of-bounds") \
    X(INVALID_ADDRESS, "invalid-address", "out-of-bounds") \
    X(USE_AFTER_FREE, "use-after-free", "out-of-bounds") \
    X(DOUBLE_FREE, "double-free", "out-of-bounds") \
    X(INVALID_FREE, "invalid-free", "out-of-bounds") \
    X(STACK_OVERFLOW, "stack-overflow", "out-of-bounds") \
    X(OUT_OF_BOUNDS_COPY, "out-of-bounds-copy", "out-of-bounds") \
    X(HOST_ARRAY_OVERRUN, "host-array-overrun", "out-of-bounds") \
    X(MISALIGNED_ACCESS, "misaligned-access", "misaligned") \
    X(INVALID_FUNCTION_POINTER, "invalid-function-pointer", "bad-call") \
    X(WRONG_SIGNATURE, "wrong-signature", "bad-call") \
    X(ILLEGAL_INSTRUCTION, "illegal-instruction", "bad-call") \
    X(FAILED_ASSERTION, "failed-assertion", "assert") \
    X(TRAP, "trap", "assert") \
    X(ENDLESS_LOOP, "endless-loop", "hang") \
    X(ENDLESS_WAIT, "endless-wait", "hang") \
    X(HOISTED_LOAD, "hoisted-load", "hang") \
    X(TIME_OUT, "time-out", "hang") \
    X(INVALID_DIMENSION, "invalid-dimension", "invalid-launch") \
    X(TOO_MANY_THREADS, "too-many-threads", "invalid-launch") \
    X(KERNEL_THREAD_LIMIT, "kernel-thread-limit", "invalid-launch") \
    X(TOO_MUCH_SHARED_MEMORY, "too-much-shared-memory", "invalid-launch") \
    X(TOO_MUCH_LOCAL_MEMORY, "too-much-local-memory", "invalid-launch") \
    X(REFUSED_LAUNCH, "refused-launch", "invalid-launch") \
    X(WRONG_FREE, "wrong-free", "invalid-api-call") \
    X(REFUSED_CALL, "refused-call", "invalid-api-call")
// clang-format on

#define X(id, name, kind) MESSAGE_##id,
typedef enum { MESSAGE_NONE, MESSAGE_IDS(X) } MessageId;
#undef X

const char *finding_kind(MessageId id); // NULL for an error that is no finding

enum { MESSAGE_SIZE = 2048 }; // of an array that holds one

// As M_, with ngettext's plurals. It is only a format, and lasts to the end of the block.
#define MP_(one, many, count) message_plural((char[sizeof(one) + sizeof(many) + 32]){0}, one, many, (uint64_t)(count))
const char *message_plural(char *room, const char *one, const char *many, uint64_t count)
    __attribute__((format_arg(2), format_arg(3), returns_nonnull));

// For a number that may be shown with a point, as "2.5" or "1,024". gettext's plurals know only whole numbers, and a
// fraction has a form of its own in several languages, so there `many` is a msgid by itself.
#define MF_(one, many, shown) (strchr(shown, '.') ? M_(many) : MP_(one, many, message_count(shown)))
uint64_t message_count(const char *shown);

struct Arena;
struct Text;

// Like printf, but a conversion inside a message becomes one of its values. With `whole`, a format that has no message
// in it is one.
void message_pack(struct Text *text, bool whole, const char *format, va_list arguments) PRINTF_LIKE(3, 0);

// Copies into an array. What is too long for it is put into English and cut.
void message_store(char *array, size_t size, const char *string);

bool message_is_in(const char *string);
void message_add_clean(struct Text *text, const char *string); // as text_add_clean, but messages stay whole

// The string with its messages in words: for scripts and claims, or for the reader.
char *message_english(struct Arena *arena, const char *string) __attribute__((returns_nonnull));
char *message_shown(struct Arena *arena, const char *string) __attribute__((returns_nonnull));
