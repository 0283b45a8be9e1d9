// Judges the special registers that threads report, by what PTX promises of them and no more.
#include "checks/reference.h"

enum { LANES = 32, MOST_SMS = 1024, BLOCKS_LISTED = 8 };
enum { LANE, WARP, SM, GRID, WARP_BOUND, SM_BOUND, COLUMNS };

static bool places_fit(const Problem *p) {
    return p->numbers[0] > 0 && p->output->columns == COLUMNS && p->output->type == ELEMENT_u64;
}

static uint64_t cell(const Array *places, uint64_t row, int column) {
    return ((const uint64_t *)places->data)[row * places->pitch + (uint64_t)column];
}

static bool is_written(const Array *places, uint64_t row) {
    for (uint64_t column = 0; column < COLUMNS; column++)
        if (array_is_poison(places, row * places->pitch + column))
            return false;
    return true;
}

// A warp may be moved between two reads, so nothing is asked of how one thread's slot or SM compares with another's.
// A format for the row and its block, or NULL.
static const char *broken_promise(const Array *places, uint64_t row, uint64_t threads) {
    if (!is_written(places, row))
        return M_("Row %s, of block %s, was never written.");
    if (cell(places, row, LANE) != row % threads % LANES)
        return M_("Row %s, of block %s, has a %%laneid other than threadIdx.x %% 32.");
    if (cell(places, row, WARP) >= cell(places, row, WARP_BOUND))
        return M_("Row %s, of block %s, has a %%warpid that is not below %%nwarpid.");
    if (cell(places, row, SM) >= cell(places, row, SM_BOUND))
        return M_("Row %s, of block %s, has an %%smid that is not below %%nsmid.");
    if (is_written(places, 0) && cell(places, row, GRID) != cell(places, 0, GRID))
        return M_("Row %s, of block %s, has another %%gridid than row 0.");
    return NULL;
}

static void describe_blocks(const Array *places, uint64_t threads, Text *words) {
    bool used[MOST_SMS] = {0};
    uint64_t blocks = (places->rows + threads - 1) / threads, sms = 0;
    for (uint64_t block = 0; block < blocks; block++) {
        bool *sm = &used[cell(places, block * threads, SM) % MOST_SMS];
        sms += !*sm;
        *sm = true;
    }
    Label used_sms;
    text_print(used_sms.text, sizeof used_sms.text, MP_("%s SM", "%s SMs", sms), label_count(sms).text);
    text_format(words, MP_("%s block ran on %s", "%s blocks ran on %s", blocks), label_count(blocks).text,
                used_sms.text);
    text_add(words, " (");
    for (uint64_t block = 0; block < blocks && block < BLOCKS_LISTED; block++)
        text_format(words, "%s%llu", block ? ", " : "", (unsigned long long)cell(places, block * threads, SM));
    text_add(words, blocks > BLOCKS_LISTED ? ", ...)." : ").");
}

static void describe_warps(const Array *places, uint64_t threads, Text *words) {
    uint64_t warps = 0, differing = 0;
    for (uint64_t row = 0; row < places->rows; row++)
        if (row % threads % LANES == 0) {
            warps++;
            differing += cell(places, row, WARP) != row % threads / LANES;
        }
    text_add(words, " ");
    text_format(words,
                differing ? MP_("%%warpid differs from threadIdx.x / 32 in %s of %s warp.",
                                "%%warpid differs from threadIdx.x / 32 in %s of %s warps.", warps)
                          : MP_("%%warpid equals threadIdx.x / 32 in %s of %s warp.",
                                "%%warpid equals threadIdx.x / 32 in %s of %s warps.", warps),
                label_count(differing ? differing : warps).text, label_count(warps).text);
}

static bool judge_places(const Problem *p, Text *words) {
    const Array *places = p->output;
    uint64_t threads = (uint64_t)p->numbers[0], wrong = 0, first = 0;
    for (uint64_t row = 0; row < places->rows; row++)
        if (broken_promise(places, row, threads) && !wrong++)
            first = row;
    if (wrong) {
        text_format(words, MP_("Wrong in %s of %s row.", "Wrong in %s of %s rows.", places->rows),
                    label_count(wrong).text, label_count(places->rows).text);
        text_add(words, " ");
        text_format(words, broken_promise(places, first, threads), label_count(first).text,
                    label_count(first / threads).text);
        return false;
    }
    text_add(words, M_("All that is promised holds.") " ");
    describe_blocks(places, threads, words);
    describe_warps(places, threads, words);
    return true;
}

const Reference places_references[] = {
    {"special-registers", 0, M_("a block's size, and an output of six u64 for each thread"), places_fit,
     .number_count = 1, .judge = judge_places},
    {0},
};
