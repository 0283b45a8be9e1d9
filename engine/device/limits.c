#include "device/limits.h"
#include "device/occupancy.h"

#include "base/arena.h"

#include <inttypes.h>
#include <stdlib.h>

enum { REGISTER_PARTS = 4, REGISTERS_PER_PART = 16384, REGISTER_UNIT = 256 };

static bool check_axes(bool of_grid, Shape shape, Shape most, Error *error) {
    for (int i = 0; i < 3; i++) {
        if (shape.axis[i] < 1)
            return FAIL_FINDING(error, MESSAGE_INVALID_DIMENSION,
                                of_grid ? M_("grid %s is refused: %c is %" PRId64 ", and the minimum is 1 block")
                                        : M_("block %s is refused: %c is %" PRId64 ", and the minimum is 1 thread"),
                                shape_label(shape).text, SHAPE_AXES[i], shape.axis[i]);
        if (shape.axis[i] > most.axis[i])
            return FAIL_FINDING(
                error, MESSAGE_INVALID_DIMENSION,
                of_grid ? M_("grid %s is refused: %c is %" PRId64 ", and the limit is %" PRId64 " blocks along %c")
                        : M_("block %s is refused: %c is %" PRId64 ", and the limit is %" PRId64 " threads along %c"),
                shape_label(shape).text, SHAPE_AXES[i], shape.axis[i], most.axis[i], SHAPE_AXES[i]);
    }
    return true;
}

bool limits_check_block(Shape block, Error *error) {
    if (!check_axes(false, block, (Shape){{MOST_BLOCK_THREADS, MOST_BLOCK_THREADS, 64}}, error))
        return false;
    return shape_volume(block) <= MOST_BLOCK_THREADS ||
           FAIL_FINDING(error, MESSAGE_TOO_MANY_THREADS,
                        "block %s is refused: that is %" PRId64 " threads, and the limit is %d threads a block",
                        shape_label(block).text, shape_volume(block), MOST_BLOCK_THREADS);
}

bool limits_check_grid(Shape grid, Error *error) {
    return check_axes(true, grid, (Shape){{INT32_MAX, 65535, 65535}}, error);
}

bool limits_check_cluster(Shape grid, Shape cluster, int most_blocks, Error *error) {
    for (int i = 0; i < 3; i++)
        if (cluster.axis[i] < 1 || cluster.axis[i] > most_blocks || shape_volume(cluster) > most_blocks ||
            grid.axis[i] % cluster.axis[i])
            return FAIL_FINDING(error, MESSAGE_INVALID_DIMENSION,
                                "grid %s is refused with clusters of %s: a cluster must divide the grid along each "
                                "axis, and have at most %d blocks",
                                shape_label(grid).text, shape_label(cluster).text, most_blocks);
    return true;
}

// An SM's registers are in four parts, and a warp takes its share of one in units of 256.
int threads_by_registers(int registers) {
    return REGISTERS_PER_PART / ROUND_UP(registers * WARP_SIZE, REGISTER_UNIT) * REGISTER_PARTS * WARP_SIZE;
}

// "Compiling entry function 'NAME' for 'sm_90'" comes some lines before "Used 16 registers".
int registers_in_report(const char *report, const char *kernel) {
    Arena arena = {0};
    const char *entry = strstr(report, arena_format(&arena, "entry function '%s'", kernel)),
               *used = entry ? strstr(entry, "Used ") : NULL;
    arena_free(&arena);
    return used ? (int)strtol(used + strlen("Used "), NULL, 10) : 0;
}

uint32_t frame_in_report(const char *report, const char *function) {
    Arena arena = {0};
    const char *heading = arena_format(&arena, "Function properties for %s\n", function), *at = strstr(report, heading);
    uint32_t bytes = at ? (uint32_t)strtoul(at + strlen(heading), NULL, 10) : 0;
    arena_free(&arena);
    return bytes;
}

bool limits_check_launch(Shape grid, Shape block, uint64_t dynamic_shared, const KernelNeeds *needs, Error *error) {
    if (!limits_check_block(block, error) || !limits_check_grid(grid, error))
        return false;
    if (shape_volume(block) > needs->max_threads)
        return FAIL_FINDING(error, MESSAGE_KERNEL_THREAD_LIMIT,
                            "block %s is refused: this kernel's registers or launch bounds set a limit of %" PRId64
                            " threads a block",
                            shape_label(block).text, needs->max_threads);
    uint64_t allowed = needs->max_shared ? needs->max_shared : usual_shared_limit(needs->static_shared);
    if (dynamic_shared > allowed || needs->static_shared + dynamic_shared > allowed)
        return FAIL_FINDING(error, MESSAGE_TOO_MUCH_SHARED_MEMORY,
                            "the launch is refused: it needs %" PRIu64
                            " bytes of shared memory, and the limit is %" PRIu64 " bytes (%s) a block",
                            needs->static_shared + dynamic_shared, allowed, label_bytes((double)allowed).text);
    return true;
}

bool architecture_meets(int architecture, const char *needs) {
    char *suffix = "";
    long least = needs ? strtol(needs + strlen("sm_"), &suffix, 10) : 0;
    return *suffix ? architecture == least : architecture >= least;
}

int resident_blocks(const DeviceFacts *facts, int warps, uint64_t shared_bytes) {
    int blocks = occupancy_of(facts, warps * WARP_SIZE, 0, shared_bytes).blocks;
    return blocks < 1 ? 1 : blocks;
}

json_t *json_of_facts(const DeviceFacts *facts) {
    json_t *bytes = json_array();
    for (size_t i = 0; i < sizeof *facts; i++)
        json_array_append_new(bytes, json_integer(((const uint8_t *)facts)[i]));
    return bytes;
}

bool facts_from_json(const json_t *json, DeviceFacts *facts) {
    for (size_t i = 0; i < sizeof *facts; i++)
        ((uint8_t *)facts)[i] = (uint8_t)json_integer_value(json_array_get(json, i));
    return json_array_size(json) == sizeof *facts;
}
