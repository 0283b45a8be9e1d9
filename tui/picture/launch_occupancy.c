// Blocks over SMs, wave by wave, and occupancy against the block's size.
#include "base/json.h"
#include "device/occupancy.h"
#include "tui/picture/launch.h"

#include <inttypes.h>
#include <math.h>

enum { MARGIN = 8, MOST_WAVES_SHOWN = 4, SIZES = MOST_BLOCK_THREADS / WARP_SIZE, TALLEST_BAR = 10, EIGHTHS = 8 };

typedef struct {
    int64_t blocks;
    int threads, registers;
    uint64_t shared;
    Occupancy occupancy;
} Residency;

static Residency residency_of(const DeviceFacts *facts, const json_t *launch) {
    Shape grid = {{1, 1, 1}}, block = grid;
    json_to_shape(json_object_get(launch, "grid"), &grid);
    json_to_shape(json_object_get(launch, "block"), &block);
    Residency residency = {.blocks = shape_volume(grid),
                           .threads = (int)shape_volume(block),
                           .registers = (int)json_number_at(launch, "registers"),
                           .shared = (uint64_t)json_number_at(launch, "shared_bytes")};
    residency.occupancy = occupancy_of(facts, residency.threads, residency.registers, residency.shared);
    residency.occupancy.blocks += !residency.occupancy.blocks;
    return residency;
}

static wchar_t bar_of(int eighths) {
    return L" ▁▂▃▄▅▆▇█"[picture_clamp(eighths, 0, EIGHTHS)];
}

// A column is an SM or a few, as high as the first of them is full.
static void wave_render(Page *page, int multiprocessors, int blocks_per_sm, int64_t wave, int64_t blocks) {
    int room = page->width - 2 * MARGIN, each = (multiprocessors + room - 1) / room;
    page_add(page, STYLE_PLAIN, M_("wave %" PRId64) " ", wave + 1);
    page_pad(page, MARGIN);
    for (int first = 0; first < multiprocessors; first += each) {
        int64_t held = blocks / multiprocessors + (first < blocks % multiprocessors);
        page_put(page, held ? STYLE_ACCENT : STYLE_WARNING,
                 held ? bar_of((int)((held * EIGHTHS - 1) / blocks_per_sm + 1)) : L'·');
    }
    page_add(page, STYLE_PLAIN, " %.*f%%", blocks * 100 < (int64_t)blocks_per_sm * multiprocessors ? 2 : 0,
             100.0 * (double)blocks / blocks_per_sm / multiprocessors);
    page_end(page);
}

static void multiprocessor_render(Page *page, int number, int multiprocessors, const Residency *residency) {
    int digits = snprintf(NULL, 0, "%" PRId64, residency->blocks - 1);
    page_add(page, STYLE_FAINT, M_("SM %d"), number);
    page_pad(page, MARGIN);
    if (number >= residency->blocks)
        page_add(page, STYLE_WARNING, M_("idle"));
    for (int64_t block = number, turn = 0; block < residency->blocks && page_column(page) <= page->width;
         block += multiprocessors, turn++) {
        if (turn && turn % residency->occupancy.blocks == 0)
            page_add(page, STYLE_FAINT, "│ ");
        for (const char *digit = arena_format(&page->arena, "%*" PRId64, digits, block); *digit; digit++)
            page_paint(page, (Cell){*digit, STYLE_PLAIN, paint_of_group(turn / residency->occupancy.blocks), *digit});
        page_put(page, STYLE_PLAIN, L' ');
    }
    int64_t held = (residency->blocks - number - 1) / multiprocessors + 1;
    for (; number < residency->blocks && held % residency->occupancy.blocks && page_column(page) + digits < page->width;
         held++)
        page_add(page, STYLE_FAINT, "%*s· ", digits - 1, "");
    page_end(page);
}

void waves_render(Page *page, const DeviceFacts *facts, const json_t *launch, int first_multiprocessor, int lines) {
    Residency residency = residency_of(facts, launch);
    int count = facts->multiprocessors, blocks_per_sm = residency.occupancy.blocks, end = page->count + lines;
    int64_t at_once = (int64_t)count * blocks_per_sm, waves = (residency.blocks - 1) / at_once + 1;
    page_add(page, STYLE_PLAIN,
             MP_("%s block on %d SMs that hold %d each:", "%s blocks on %d SMs that hold %d each:", residency.blocks),
             label_count((uint64_t)residency.blocks).text, count, blocks_per_sm);
    page_add(page, STYLE_PLAIN, " ");
    page_add(page, STYLE_STRONG, MP_("%s wave", "%s waves", waves), label_count((uint64_t)waves).text);
    if (residency.blocks < count)
        page_add(page, STYLE_WARNING, ", %s",
                 arena_format(&page->arena,
                              MP_("%" PRId64 " SM idle", "%" PRId64 " SMs idle", count - residency.blocks),
                              count - residency.blocks));
    page_wrap(page, 0);
    for (int64_t wave = 0; wave < waves; wave++) {
        if (wave == MOST_WAVES_SHOWN - 2 && waves > MOST_WAVES_SHOWN) {
            page_paragraph(page, STYLE_FAINT, MARGIN, "…");
            wave = waves - 1;
        }
        wave_render(page, count, blocks_per_sm, wave, picture_clamp(residency.blocks - wave * at_once, 0, at_once));
    }
    page_add(page, STYLE_FAINT, M_("In order here; a GPU gives a block to any SM with room:"));
    page_end(page);
    for (int number = first_multiprocessor; number < count && page->count < end; number++)
        multiprocessor_render(page, number, count, &residency);
}

// With the registers and the shared memory that it has now. No blocks if the kernel cannot have so many threads.
static Occupancy occupancy_at(const DeviceFacts *facts, const Residency *residency, int size) {
    return occupancy_of(facts, (size + 1) * WARP_SIZE, residency->registers, residency->shared);
}

static void axis_render(Page *page, const DeviceFacts *facts, const Residency *residency, int width, int own) {
    page_add(page, STYLE_FAINT, M_("limit"));
    for (int size = 0; size < SIZES; size++) {
        Occupancy occupancy = occupancy_at(facts, residency, size);
        page_pad(page, MARGIN + size * width);
        page_put(page, size == own ? STYLE_SELECTED : STYLE_FAINT,
                 size == own               ? L'▲'
                 : occupancy.percent < 100 ? L"wbrs"[occupancy.limit]
                                           : L' ');
    }
    page_end(page);
    page_add(page, STYLE_FAINT, M_("block"));
    for (int size = 0; size < SIZES; size++) {
        if (size && (size + 1) % (width > 1 ? 4 : 8))
            continue;
        page_pad(page, MARGIN + size * width);
        page_add(page, STYLE_FAINT, "%d", (size + 1) * WARP_SIZE);
    }
    page_end(page);
    page_add(page, STYLE_FAINT, M_("Limits: w whole blocks, b blocks an SM, r registers, s shared"));
    page_end(page);
}

void occupancy_render(Page *page, const DeviceFacts *facts, const json_t *launch, int lines) {
    Residency residency = residency_of(facts, launch);
    int width = (int)picture_clamp((page->width - MARGIN - 3) / SIZES, 1, 3), own = (residency.threads - 1) / WARP_SIZE,
        end = page->count + lines;
    Text limit = {0};
    occupancy_explain(facts, residency.threads, residency.registers, residency.shared, &limit);
    page_add(page, STYLE_STRONG, "▲ ");
    page_add(page, STYLE_STRONG,
             MP_("%.0f%% theoretical at %d thread", "%.0f%% theoretical at %d threads", residency.threads),
             residency.occupancy.percent, residency.threads);
    page_add(page, STYLE_PLAIN, ", " M_("limited by %s."), text_string(&limit));
    page_wrap(page, 0);
    text_free(&limit);
    int height = (int)picture_clamp(end - page->count - 3, 2, TALLEST_BAR);
    for (int line = height - 1; line >= 0; line--) {
        page_add(page, STYLE_FAINT, "%*s%s", MARGIN - 1, line == height - 1 ? "100%" : line ? "" : "0%", "│");
        for (int column = 0; column < SIZES * width; column++) {
            double percent = occupancy_at(facts, &residency, column / width).percent;
            page_put(page, column / width == own ? STYLE_WARNING : STYLE_ACCENT,
                     bar_of((int)round(percent / 100 * height * EIGHTHS) - line * EIGHTHS));
        }
        page_end(page);
    }
    axis_render(page, facts, &residency, width, own);
}
