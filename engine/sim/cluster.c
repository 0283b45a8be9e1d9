#include "sim/cluster.h"
#include "sim/observer.h"

static Shape clusters_in(Shape grid, Shape cluster) {
    for (int axis = 0; axis < 3; axis++)
        grid.axis[axis] /= cluster.axis[axis];
    return grid;
}

uint64_t cluster_block_index(Shape grid, Shape cluster, uint64_t place) {
    const uint64_t size = (uint64_t)shape_volume(cluster);
    if (size == 1)
        return place;
    Shape block = shape_coordinates(clusters_in(grid, cluster), place / size),
          within = shape_coordinates(cluster, place % size);
    for (int axis = 0; axis < 3; axis++)
        block.axis[axis] = block.axis[axis] * cluster.axis[axis] + within.axis[axis];
    return shape_index(grid, block);
}

uint64_t cluster_of_block(Shape grid, Shape cluster, uint64_t block) {
    return shape_index(clusters_in(grid, cluster), clusters_in(shape_coordinates(grid, block), cluster));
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

bool cluster_lacks_only(const Warp *own, uint32_t lanes) {
    Block *leader = own->block->leader;
    EACH_WARP_OF_CLUSTER(leader, own->executor->launch)
    if (warp->live & ~warp->arrived[CLUSTER_BARRIER] & ~(warp == own ? lanes : 0))
        return false;
    return true;
}

bool cluster_release(Block *leader, const Launch *launch) {
    if (!cluster_lacks_only(leader->warps, 0))
        return false;
    EACH_WARP_OF_CLUSTER(leader, launch) {
        warp->arrived[CLUSTER_BARRIER] = 0;
        member->met = true;
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            if (path->state == PATH_AT_BARRIER && path->barrier == CLUSTER_BARRIER)
                path->state = PATH_READY;
    }
    leader->awaits_cluster = false;
    leader->cluster_phase = !leader->cluster_phase;
    return true;
}
