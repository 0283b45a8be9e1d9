// The figures of a result that a claim's expression may name. docs/exercises.md says what each is.
//
// Each has the words that tell a learner of it: # stands for the number, and [one|several] agrees with it.
#pragma once

// clang-format off
#define RUN_FIGURES(X) \
    X(launches, "It makes # [launch|launches]") \
    X(child_launches, "Its kernels make # [launch|launches]") \
    X(launch_depth, "Its launches are nested # deep") \
    X(launched_threads, "It launches # [thread|threads]") \
    X(launched_blocks, "It launches # [block|blocks]") \
    X(streams_used, "It uses # [stream|streams]") \
    X(registers, "A thread of it needs # [register|registers]") \
    X(shared_bytes, "A block of it has # [byte|bytes] of shared memory") \
    X(occupancy_percent, "Its occupancy is # percent") \
    X(copies, "It makes # [copy|copies]") \
    X(pageable_copies, "It makes # [copy|copies] to or from memory that is not pinned") \
    X(bytes_to_device, "It copies # [byte|bytes] to the device") \
    X(bytes_to_host, "It copies # [byte|bytes] to the host") \
    X(time_ns, "Its time is # ns") \
    X(kernel_ns, "Its kernels take # ns") \
    X(copy_ns, "Its copies take # ns") \
    X(span_ns, "From its first start to its last end it takes # ns") \
    X(findings, "It has # [finding|findings]")

#define COUNTER_FIGURES(X) \
    X(global_load_requests, "Its warps make # [load|loads] from global memory") \
    X(global_load_sectors, "Its loads from global memory touch # [sector|sectors]") \
    X(global_store_requests, "Its warps make # [store|stores] to global memory") \
    X(global_store_sectors, "Its stores to global memory touch # [sector|sectors]") \
    X(shared_requests, "Its warps go to shared memory # [time|times]") \
    X(shared_wavefronts, "Its accesses to shared memory take # [wavefront|wavefronts]") \
    X(global_load_ideal_sectors, "What it loads from global memory would fit in # [sector|sectors]") \
    X(global_store_ideal_sectors, "What it stores to global memory would fit in # [sector|sectors]") \
    X(shared_ideal_wavefronts, "With no bank conflict, its accesses to shared memory would take # [wavefront|wavefronts]") \
    X(global_atomic_requests, "Its warps make # atomic [request|requests] to global memory") \
    X(global_atomics, "Its threads make # [atomic|atomics] in global memory") \
    X(shared_atomics, "Its threads make # [atomic|atomics] in shared memory") \
    X(atomic_collisions, "Its atomics meet at one address # [time|times]") \
    X(local_requests, "Its warps go to local memory # [time|times]") \
    X(constant_requests, "Its warps go to constant memory # [time|times]") \
    X(host_sectors, "Its kernels reach # [sector|sectors] of the host's memory over the bus") \
    X(warp_instructions, "Its warps run # [instruction|instructions]") \
    X(active_lanes, "Its threads run # [instruction|instructions]") \
    X(branches, "Its warps come to # [branch|branches]") \
    X(divergent_branches, "Its warps diverge at # [branch|branches]") \
    X(barriers, "Its warps come to a barrier # [time|times] in all") \
    X(shuffles, "Its warps make # [shuffle|shuffles]") \
    X(votes, "Its warps hold # [vote|votes]") \
    X(fences, "Its threads pass # [fence|fences]")

// The rest are measured only for a grade, so only a requirement can name them.
#define THREAD_FIGURES(X) \
    X(thread_instructions, "One of its threads runs # [instruction|instructions]") \
    X(thread_loads, "One of its threads makes # [load|loads] from global memory") \
    X(thread_stores, "One of its threads makes # [store|stores] to global memory") \
    X(thread_shared_loads, "One of its threads makes # [load|loads] from shared memory") \
    X(all_loads, "Its threads make # [load|loads] from global memory in all") \
    X(thread_atomics, "One of its threads makes # [atomic|atomics] that can change memory")

#define USAGE_FIGURES(X) \
    X(device_bytes, "It holds # [byte|bytes] of device memory at once") \
    X(unfreed_bytes, "It ends with # [byte|bytes] of device memory not freed") \
    X(unfreed_pinned_bytes, "It ends with # [byte|bytes] of pinned memory not freed") \
    X(waits_between_launches, "Its host waits for one launch before making the next # [time|times]")
// clang-format on

// A requirement may also name NAME after each of these: the solution's figure, a function of the Runtime API, a word in
// a kernel's name, and a PTX opcode.
#define OF_SOLUTION "solution."
#define CALLS_OF "calls."
#define LAUNCHES_OF "launches."
#define RUNS_OF "runs."
