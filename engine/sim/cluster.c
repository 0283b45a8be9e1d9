#include "sim/cluster.h"
#include "sim/observer.h"

uint64_t cluster_block_index(const Launch *launch, uint64_t place) {
    if (launch->cluster_size == 1)
        return place;
    Shape clusters;
    for (int axis = 0; axis < 3; axis++)
        clusters.axis[axis] = launch->grid.axis[axis] / launch->cluster.axis[axis];
    Shape cluster = shape_coordinates(clusters, place / launch->cluster_size),
          within = shape_coordinates(launch->cluster, place % launch->cluster_size);
    int64_t index = 0;
    for (int axis = 2; axis >= 0; axis--)
        index = index * launch->grid.axis[axis] + cluster.axis[axis] * launch->cluster.axis[axis] + within.axis[axis];
    return (uint64_t)index;
}

int cluster_rank_beside(const Launch *launch, uint64_t block, uint64_t other) {
    Shape a = shape_coordinates(launch->grid, block), b = shape_coordinates(launch->grid, other);
    int64_t rank = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int64_t size = launch->cluster.axis[axis];
        if (a.axis[axis] / size != b.axis[axis] / size)
            return -1;
        rank = rank * size + a.axis[axis] % size;
    }
    return (int)rank;
}

const Insn *op_cluster_arrive(Warp *warp, const Insn *insn, uint32_t mask) {
    OBSERVE(warp->executor, released, warp, insn, mask, &(Mbarrier){.owner = warp->block->leader});
    warp->arrived[CLUSTER_BARRIER] |= mask;
    warp->block->leader->awaits_cluster = true;
    return insn + 1;
}

// Lanes that had to wait come here again.
const Insn *op_cluster_wait(Warp *warp, const Insn *insn, uint32_t mask) {
    uint32_t waiting = mask & warp->arrived[CLUSTER_BARRIER];
    if (waiting)
        return warp_divert(warp, insn, mask, (Path){.at = insn, .state = PATH_AT_BARRIER, .barrier = CLUSTER_BARRIER});
    OBSERVE(warp->executor, acquired, warp, insn, mask, &(Mbarrier){.owner = warp->block->leader});
    return insn + 1;
}

// Declares `warp`.
#define EACH_WARP_OF_CLUSTER(leader, launch)                                                                           \
    for (Block *member = (leader); member && member->leader == (leader); member = member->next)                        \
        for (Warp *warp = member->warps; warp < member->warps + (launch)->warps_per_block; warp++)

bool cluster_release(Block *leader, const Launch *launch) {
    EACH_WARP_OF_CLUSTER(leader, launch)
    if (warp->live & ~warp->arrived[CLUSTER_BARRIER])
        return false;
    EACH_WARP_OF_CLUSTER(leader, launch) {
        warp->arrived[CLUSTER_BARRIER] = 0;
        member->met = true;
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            if (path->state == PATH_AT_BARRIER && path->barrier == CLUSTER_BARRIER)
                path->state = PATH_READY;
    }
    leader->awaits_cluster = false;
    return true;
}
