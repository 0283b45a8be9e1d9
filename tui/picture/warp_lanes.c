// The 32 lanes of one step: their addresses over banks or sectors, and their values.
#include "tui/picture/drawing.h"
#include "tui/picture/warp.h"

#include <math.h>

enum { BANKS = 32, WORD = 4, SECTOR = 32, SECTOR_WORDS = SECTOR / WORD, MARGIN = 6, WIDEST_ACCESS = 32 };
enum { LANE_WIDTH = 3 };
enum { MOST_WORDS = WARP_SIZE * WIDEST_ACCESS / WORD, VALUE_WIDTH = 7, WIDE_VALUE_WIDTH = 11 };

// The different words that the lanes touch, by address, each with the first lane that does and how many do.
typedef struct {
    struct {
        uint64_t word;
        int lane, lanes;
    } items[MOST_WORDS];
    int count;
} Words;

static void add_word(Words *words, uint64_t word, int lane) {
    int at = 0;
    while (at < words->count && words->items[at].word < word)
        at++;
    if (at == words->count || words->items[at].word != word) {
        memmove(&words->items[at + 1], &words->items[at], (size_t)(words->count++ - at) * sizeof *words->items);
        words->items[at].word = word;
        words->items[at].lane = lane;
        words->items[at].lanes = 0;
    }
    words->items[at].lanes++;
}

static void words_of(const WarpStep *step, Words *words) {
    int size = (int)picture_clamp(step->size, 1, WIDEST_ACCESS);
    words->count = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        for (int byte = 0; lane_has_integer(step->addresses, lane) && byte < size; byte += WORD)
            add_word(words, ((uint64_t)step->addresses->items[lane].integer + (uint64_t)byte) / WORD, lane);
    }
}

// The lane's number where there is room for it, and a * for a word that several lanes share.
static void word_render(Page *page, const Words *words, int at, int width, uint8_t paint) {
    const char *label = words->items[at].lanes > 1 ? arena_format(&page->arena, "%*s", width, "*")
                        : width > 1                ? arena_format(&page->arena, "%*d", width, words->items[at].lane)
                                                   : "#";
    for (; *label; label++)
        page_paint(page, (Cell){*label == '#' ? L'█' : *label, STYLE_PLAIN, paint, *label == '#' ? L'▪' : *label});
}

// A bank serves one word at a time, so its words are a queue that hangs under it. Banks that no lane uses are drawn
// narrower where that saves a band.
typedef struct {
    int depth[BANKS];
    int band, unused_width; // banks in a band, and the columns of one that no lane uses
} Banks;

static int bank_width(const Banks *banks, int bank) {
    return banks->depth[bank] ? LANE_WIDTH : banks->unused_width;
}

static bool banks_fit(const Banks *banks, int room) {
    for (int bank = 0, width = 0; bank < BANKS; bank++) {
        width = (bank % banks->band ? width : 0) + bank_width(banks, bank);
        if (width > room)
            return false;
    }
    return true;
}

static Banks banks_of(const Words *words, int room) {
    Banks banks = {.band = BANKS, .unused_width = LANE_WIDTH};
    for (int i = 0; i < words->count; i++)
        banks.depth[words->items[i].word % BANKS]++;
    while (banks.band > 1 && !banks_fit(&banks, room))
        if (!--banks.unused_width) {
            banks.band /= 2;
            banks.unused_width = LANE_WIDTH;
        }
    return banks;
}

static int band_depth(const Banks *banks, int first) {
    int deepest = 0;
    for (int bank = first; bank < first + banks->band; bank++)
        deepest = banks->depth[bank] > deepest ? banks->depth[bank] : deepest;
    return deepest;
}

static int bank_margin(void) {
    const int wait = text_width(M_("wait")), lane = text_width(M_("lane")), bank = text_width(M_("bank"));
    return wait > lane && wait > bank ? wait : lane > bank ? lane : bank;
}

static void turn_render(Page *page, const Words *words, const Banks *banks, int first, int turn, bool waits) {
    page_add_padded(page, waits ? STYLE_BAD : STYLE_FAINT, -bank_margin(), waits ? M_("wait") : turn ? "" : M_("lane"));
    for (int bank = first; bank < first + banks->band; bank++) {
        int at = 0;
        for (int seen = 0; at < words->count && (words->items[at].word % BANKS != (uint64_t)bank || seen++ < turn);)
            at++;
        if (at < words->count)
            word_render(page, words, at, LANE_WIDTH, paint_of_group(waits ? 1 + bank % 2 * 3 : bank % 2 * 2));
        else
            page_add(page, STYLE_FAINT, "%*s%s", bank_width(banks, bank) - 1, "", turn ? " " : "·");
    }
    page_end(page);
}

static void banks_render(Page *page, const WarpStep *step, const Words *words, int lines) {
    Banks banks = banks_of(words, page->width - bank_margin());
    int bands = 0, deepest = 0;
    for (int first = 0; first < BANKS; first += banks.band) {
        bands += band_depth(&banks, first) > 0;
        deepest = band_depth(&banks, first) > deepest ? band_depth(&banks, first) : deepest;
    }
    int shown =
        !bands || bands * (deepest + 1) <= lines ? deepest : (int)picture_clamp((lines - 1) / bands - 1, 1, deepest);
    for (int first = 0; first < BANKS; first += banks.band) {
        if (!band_depth(&banks, first))
            continue;
        page_add_padded(page, STYLE_FAINT, -bank_margin(), M_("bank"));
        for (int bank = first; bank < first + banks.band; bank++)
            if (bank_width(&banks, bank) == LANE_WIDTH)
                page_add(page, banks.depth[bank] ? STYLE_PLAIN : STYLE_FAINT, "%*d", LANE_WIDTH, bank);
            else
                page_pad(page, page_column(page) + banks.unused_width);
        page_end(page);
        for (int turn = 0; turn < shown && turn < band_depth(&banks, first); turn++)
            turn_render(page, words, &banks, first, turn, step_is_wasteful(step) && turn >= step->ideal);
    }
    if (shown < deepest) {
        page_add(page, STYLE_BAD, "%*s↓ " M_("the conflict goes on: %d deep"), bank_margin(), "", deepest);
        page_end(page);
    }
}

// Every sector that is touched moves whole. Those that are not neighbours have a break between them.
static void sectors_render(Page *page, const WarpStep *step, const Words *words, int lines) {
    int sectors = 0, used = 0;
    for (int i = 0; i < words->count; i++)
        sectors += !i || words->items[i].word / SECTOR_WORDS != words->items[i - 1].word / SECTOR_WORDS;
    int wide = page->width / (LANE_WIDTH * SECTOR_WORDS + 1),
        width = wide && (sectors + wide - 1) / wide < (lines < 6 ? lines : 6) ? LANE_WIDTH : 1,
        end = page->count + lines;
    page_add(page, STYLE_FAINT,
             width > 1 ? M_("32-byte sectors of %s: a lane's number, · moved for nothing")
                       : M_("32-byte sectors of %s: ▪ used, · moved for nothing"),
             step->array);
    page_end(page);
    for (int at = 0; at < words->count; used++) {
        uint64_t sector = words->items[at].word / SECTOR_WORDS;
        if (page_column(page) + SECTOR_WORDS * width + 1 > page->width) {
            if (page->count + 1 >= end)
                break;
            page_end(page);
        }
        for (uint64_t word = sector * SECTOR_WORDS; word < (sector + 1) * SECTOR_WORDS; word++)
            if (at < words->count && words->items[at].word == word)
                word_render(page, words, at++, width, paint_of_group(used % 2 ? 2 : 0));
            else
                page_add(page, STYLE_BAD, "%*s·", width - 1, "");
        page_put(page, STYLE_FAINT,
                 at < words->count && words->items[at].word / SECTOR_WORDS > sector + 1 ? L'/' : L' ');
    }
    if (used < sectors)
        page_add(page, STYLE_BAD, "+%d", sectors - used);
    page_end(page);
}

void addresses_render(Page *page, const WarpStep *step, int lines) {
    Words words;
    words_of(step, &words);
    if (words.count)
        (step->shared ? banks_render : sectors_render)(page, step, &words, lines);
}

void lane_value_render(Page *page, Style style, const LaneValues *values, int lane, int width) {
    bool is_real = values && values->reals >> lane & 1;
    double real = is_real ? values->items[lane].real : 0;
    page_put(page, STYLE_PLAIN, L' ');
    if (lane_has_integer(values, lane))
        drawing_number(page, style, (double)values->items[lane].integer, width - 1);
    else if (!is_real)
        page_add(page, STYLE_FAINT, "%*s·", width - 2, "");
    else if (isfinite(real))
        drawing_number(page, style, real, width - 1);
    else
        page_add(page, STYLE_FAINT, "%*s", width - 1, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
}

static void values_line_render(Page *page, const char *label, Style style, const LaneValues *values, int first,
                               int count, int group_start) {
    if (!values)
        return;
    int width = (int)picture_clamp((page->width - MARGIN - 4) / count, VALUE_WIDTH, WIDE_VALUE_WIDTH);
    bool leads = page->count == group_start;
    page_add(page, STYLE_FAINT, "%5s ", leads ? arena_format(&page->arena, "%d-%d", first, first + count - 1) : "");
    page_add_padded(page, STYLE_FAINT, -4, label);
    for (int lane = first; lane < first + count; lane++)
        lane_value_render(page, style, values, lane, width);
    page_end(page);
}

// Groups of lanes in which none is active are left out.
void values_render(Page *page, const WarpStep *step) {
    const char *label = step->kind == WARP_LOAD    ? M_("gets")
                        : step->kind == WARP_STORE ? M_("puts")
                        : step->kind == WARP_VOTE  ? M_("says")
                                                   : M_("has");
    int count = WARP_SIZE / 2;
    while (count > 2 && MARGIN + 4 + count * VALUE_WIDTH > page->width)
        count /= 2;
    for (int first = 0; first < WARP_SIZE; first += count) {
        if (!(step->lanes >> first & ((1U << count) - 1)))
            continue;
        int start = page->count;
        values_line_render(page, M_("at"), STYLE_FAINT, step->elements, first, count, start);
        values_line_render(page, label, STYLE_PLAIN, step->values, first, count, start);
        values_line_render(page, M_("from"), STYLE_FAINT, step->sources, first, count, start);
        values_line_render(page, M_("then"), STYLE_STRONG, step->results, first, count, start);
    }
}
