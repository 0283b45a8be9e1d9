// Clusters. One core starts all blocks of a cluster together, keeps them in a row in its list, and lets them go
// together. A launch that names no cluster has clusters of one block.
#pragma once
#include "sim/machine.h"

// The blocks are started cluster by cluster. This is the index in the grid of the one that comes at that place.
uint64_t cluster_block_index(Shape grid, Shape cluster, uint64_t place);
uint64_t cluster_of_block(Shape grid, Shape cluster, uint64_t block);          // how many clusters start before its own
int cluster_rank_beside(const Launch *launch, uint64_t block, uint64_t other); // -1 if it is not in the other's cluster

SimHandler op_cluster_arrive, op_cluster_wait;
bool cluster_lacks_only(const Warp *own, uint32_t lanes);  // all other threads have arrived at the cluster's barrier
bool cluster_release(Block *leader, const Launch *launch); // true if all threads that are left have arrived
