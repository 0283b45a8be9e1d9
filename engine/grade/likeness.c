#include "grade/likeness.h"

#include "base/table.h"
#include "compile/outline.h"

#include <ctype.h>

static const char FIXED_WORDS[] =
    "auto bool break case char class const constexpr continue default do double else enum extern false float for "
    "goto if inline int long namespace nullptr operator return short signed size_t sizeof static struct switch "
    "template "
    "this true typedef typename unsigned using virtual void volatile while define include pragma unroll "
    "threadIdx blockIdx blockDim gridDim warpSize dim3 int2 int4 uint2 uint4 float2 float3 float4 double2 half";

// A name that the writer cannot choose: one of the language's, a vector's member, or a function that the source only
// calls.
static bool is_fixed(const Outline *outline, int at, const char *word, bool is_declared) {
    if (text_word_index(FIXED_WORDS, word) >= 0 || text_starts(word, "__") || text_starts(word, "cuda") ||
        isdigit((unsigned char)word[0]))
        return true;
    if (at && token_is(outline, at - 1, "."))
        return text_word_index("x y z w", word) >= 0;
    return !is_declared && token_is(outline, at + 1, "(");
}

// Any other name counts by its first place: in the whole source if it is declared at the top, and else in its item.
Hash likeness_of(const char *source) {
    Arena arena = {0};
    const Outline outline = outline_of(&arena, source);
    Table declared = {0}, numbers = {0};
    Hash hash = HASH_START;
    int count = 0;
    for (int i = 0; i < outline.item_count; i++)
        table_get(&declared, (uint64_t)hash_string(HASH_START, outline.items[i].name), 1);
    for (int i = 0; i < outline.item_count; i++) {
        for (int at = outline.items[i].first; at < outline.items[i].end; at++) {
            const char *word = token_text(&arena, &outline, at);
            const uint64_t key = (uint64_t)hash_string(HASH_START, word);
            const bool is_declared = table_find(&declared, key);
            if (!outline.tokens[at].is_word || is_fixed(&outline, at, word, is_declared)) {
                hash = strchr("{}", word[0]) ? hash : hash_string(hash, word);
                continue;
            }
            int *number = table_get(&numbers, key + (is_declared ? 0 : (uint64_t)i + 1), sizeof *number);
            *number = *number ? *number : ++count;
            hash = hash_number(hash, *number);
        }
    }
    table_free(&declared);
    table_free(&numbers);
    arena_free(&arena);
    return hash;
}
