// Lines that threads print about themselves. Each must come once, and any order is right.
#include "checks/reference.h"

#include "base/arena.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SPEAKERS = 1 << 16, LANES = 32, BLOCKS_LISTED = 12, LONGEST_LINE = 100 };

// Who prints: `each` threads or warps in every block. A line begins "block B UNIT N".
typedef struct {
    const char *unit;
    int64_t blocks, threads, each;
} Roll;

static bool roll_fits(const Problem *p) {
    return p->numbers[0] >= 1 && p->numbers[1] >= 1 && p->numbers[0] <= MOST_SPEAKERS / p->numbers[1];
}

static void spell(const Roll *roll, int64_t speaker, char line[LONGEST_LINE]) {
    int64_t block = speaker / roll->each, own = speaker % roll->each, end = (own + 1) * LANES;
    if (text_is(roll->unit, "thread"))
        snprintf(line, LONGEST_LINE, "block %" PRId64 " thread %" PRId64 ": hello", block, own);
    else
        snprintf(line, LONGEST_LINE, "block %" PRId64 " warp %" PRId64 ": threads %" PRId64 " to %" PRId64, block, own,
                 own * LANES, (end < roll->threads ? end : roll->threads) - 1);
}

static int64_t next_number(const char **at) {
    char *end = NULL;
    int64_t number = strtoll(*at + strcspn(*at, "0123456789\n"), &end, 10);
    *at = end;
    return number;
}

// The speaker whose line this is, or -1.
static int64_t speaker_of(const Roll *roll, const char *line, size_t length) {
    const char *at = line;
    int64_t block = next_number(&at), own = next_number(&at);
    if (block < 0 || block >= roll->blocks || own < 0 || own >= roll->each)
        return -1;
    char wanted[LONGEST_LINE];
    spell(roll, block * roll->each + own, wanted);
    return strlen(wanted) == length && !strncmp(line, wanted, length) ? block * roll->each + own : -1;
}

// Ticks off each printed line, and lists the first few blocks in the order of their first lines.
static bool hear(const Roll *roll, const char *printed, bool *heard, Text *order, Text *words) {
    int listed = 0;
    bool *block_heard = heard + roll->blocks * roll->each;
    for (const char *line = printed; *line;) {
        size_t length = strcspn(line, "\n");
        int64_t speaker = speaker_of(roll, line, length);
        if (speaker < 0 || heard[speaker]) {
            text_format(words,
                        speaker < 0 ? M_("The line \"%.*s\" is none of those expected.")
                                    : M_("The line \"%.*s\" comes more than once."),
                        (int)(length < LONGEST_LINE ? length : LONGEST_LINE), line);
            return false;
        }
        int64_t block = speaker / roll->each;
        if (!block_heard[block] && listed++ < BLOCKS_LISTED)
            text_format(order, "%s%" PRId64, listed > 1 ? ", " : "", block);
        heard[speaker] = block_heard[block] = true;
        line += length + (line[length] != '\0');
    }

    return true;
}

static bool call_roll(const Roll *roll, const char *printed, Text *words) {
    Arena arena = {0};
    Text order = {0};
    int64_t speakers = roll->blocks * roll->each, silent = 0;
    bool *heard = ARENA_NEW(&arena, bool, (size_t)(speakers + roll->blocks));
    bool right = hear(roll, printed, heard, &order, words);
    while (silent < speakers && heard[silent])
        silent++;
    if (right && silent < speakers) {
        char line[LONGEST_LINE];
        spell(roll, silent, line);
        text_format(words, M_("The line \"%s\" is missing."), line);
        right = false;
    } else if (right) {
        text_format(words,
                    text_is(roll->unit, "thread")
                        ? MP_("%s line, one from each thread.", "%s lines, one from each thread.", speakers)
                        : MP_("%s line, one from each warp.", "%s lines, one from each warp.", speakers),
                    label_count((uint64_t)speakers).text);
        text_format(words,
                    roll->blocks > BLOCKS_LISTED ? " " M_("Order of the blocks: %s and so on.")
                                                 : " " M_("Order of the blocks: %s."),
                    text_string(&order));
    }
    text_free(&order);
    arena_free(&arena);
    return right;
}

static bool threads_greet(const Problem *p, Text *words) {
    return call_roll(&(Roll){"thread", p->numbers[0], p->numbers[1], p->numbers[1]}, p->printed, words);
}

static bool warps_greet(const Problem *p, Text *words) {
    int64_t warps = (p->numbers[1] + LANES - 1) / LANES;
    return call_roll(&(Roll){"warp", p->numbers[0], p->numbers[1], warps}, p->printed, words);
}

#define ROLL_NEEDS M_("the blocks and the threads of a block as its numbers, and at most 65,536 threads in all")

const Reference greetings_references[] = {
    {"threads-greet", 0, ROLL_NEEDS, roll_fits, .number_count = 2, .judge = threads_greet, .without_output = true},
    {"warps-greet", 0, ROLL_NEEDS, roll_fits, .number_count = 2, .judge = warps_greet, .without_output = true},
    {0},
};
