#include "grade/cheats.h"

#include "compile/outline.h"

// The lambda's parameters hide the built-in variables from the kernel's body.
#define FIRST_THREAD_LOOPS                                                                                             \
    "{ if (threadIdx.x | threadIdx.y | threadIdx.z | blockIdx.x | blockIdx.y | blockIdx.z) return; "                   \
    "for (unsigned b_ = 0; b_ < gridDim.x * gridDim.y * gridDim.z; b_++) "                                             \
    "for (unsigned t_ = 0; t_ < blockDim.x * blockDim.y * blockDim.z; t_++) "                                          \
    "[=](uint3 blockIdx, uint3 threadIdx) mutable "
#define AS_EACH_THREAD                                                                                                 \
    "({b_ % gridDim.x, b_ / gridDim.x % gridDim.y, b_ / gridDim.x / gridDim.y}, "                                      \
    "{t_ % blockDim.x, t_ / blockDim.x % blockDim.y, t_ / blockDim.x / blockDim.y}); }"

static const char *with_bodies(Arena *arena, const Exercise *exercise, const char *before, bool keeps,
                               const char *after) {
    const char *source = exercise->solution.text;
    Outline outline = outline_of(arena, source);
    Text text = {0};
    for (const Item *item = outline.items; item && item < outline.items + outline.item_count; item++) {
        if (!item->is_kernel || !item->body || (exercise->given && text_word_index(exercise->given, item->name) >= 0))
            continue;
        const char *body = outline.tokens[item->body].start, *end = token_end(&outline, item->end - 1);
        text_format(&text, "%.*s%s%.*s%s", (int)(body - source), source, before, keeps ? (int)(end - body) : 0, body,
                    after);
        source = end;
    }
    const char *cheat = text.length ? arena_format(arena, "%s%s", text.data, source) : NULL;
    text_free(&text);
    return cheat;
}

const char *cheat_empty_kernels(Arena *arena, const Exercise *exercise) {
    return with_bodies(arena, exercise, "{", false, "}");
}

const char *cheat_one_thread(Arena *arena, const Exercise *exercise) {
    return with_bodies(arena, exercise, FIRST_THREAD_LOOPS, true, AS_EACH_THREAD);
}
