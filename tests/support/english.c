#include "tests/support/english.h"

#include "base/arena.h"

const char *english(const char *message) {
    static Arena arena;
    return message_english(&arena, message);
}
