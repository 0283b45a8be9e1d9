// The figures of a result that a claim's expression may name. docs/reference/exercises.md shows their use.
//
// Each has the words that tell a learner of it, as a clause whose plural agrees with `count`.
#pragma once

// clang-format off
#define RUN_FIGURES(X) \
    X(launches, MP_("It makes %s launch", "It makes %s launches", count)) \
    X(child_launches, MP_("Its kernels make %s launch", "Its kernels make %s launches", count)) \
    X(launch_depth, M_("Its launches are nested %s deep")) \
    X(launched_threads, MP_("It launches %s thread", "It launches %s threads", count)) \
    X(launched_blocks, MP_("It launches %s block", "It launches %s blocks", count)) \
    X(streams_used, MP_("It uses %s stream", "It uses %s streams", count)) \
    X(registers, MP_("A thread of it needs %s register", "A thread of it needs %s registers", count)) \
    X(shared_bytes, MP_("A block of it has %s byte of shared memory", \
        "A block of it has %s bytes of shared memory", count)) \
    X(occupancy_percent, M_("Its occupancy is %s percent")) \
    X(copies, MP_("It makes %s copy", "It makes %s copies", count)) \
    X(pageable_copies, MP_("It makes %s copy to or from memory that is not pinned", \
        "It makes %s copies to or from memory that is not pinned", count)) \
    X(bytes_to_device, MP_("It copies %s byte to the device", "It copies %s bytes to the device", count)) \
    X(bytes_to_host, MP_("It copies %s byte to the host", "It copies %s bytes to the host", count)) \
    X(time_ns, M_("Its time is %s ns")) \
    X(kernel_ns, M_("Its kernels take %s ns")) \
    X(copy_ns, M_("Its copies take %s ns")) \
    X(span_ns, M_("From its first start to its last end it takes %s ns")) \
    X(findings, MP_("It has %s finding", "It has %s findings", count))

#define COUNTER_FIGURES(X) \
    X(global_load_requests, MP_("Its warps make %s load from global memory", \
        "Its warps make %s loads from global memory", count)) \
    X(global_load_sectors, MP_("Its loads from global memory touch %s sector", \
        "Its loads from global memory touch %s sectors", count)) \
    X(global_store_requests, MP_("Its warps make %s store to global memory", \
        "Its warps make %s stores to global memory", count)) \
    X(global_store_sectors, MP_("Its stores to global memory touch %s sector", \
        "Its stores to global memory touch %s sectors", count)) \
    X(shared_requests, MP_("Its warps go to shared memory %s time", "Its warps go to shared memory %s times", count)) \
    X(shared_wavefronts, MP_("Its accesses to shared memory take %s wavefront", \
        "Its accesses to shared memory take %s wavefronts", count)) \
    X(global_load_ideal_sectors, MP_("What it loads from global memory would fit in %s sector", \
        "What it loads from global memory would fit in %s sectors", count)) \
    X(global_store_ideal_sectors, MP_("What it stores to global memory would fit in %s sector", \
        "What it stores to global memory would fit in %s sectors", count)) \
    X(shared_ideal_wavefronts, MP_("With no bank conflict, its accesses to shared memory would take %s wavefront", \
        "With no bank conflict, its accesses to shared memory would take %s wavefronts", count)) \
    X(global_atomic_requests, MP_("Its warps make %s atomic request to global memory", \
        "Its warps make %s atomic requests to global memory", count)) \
    X(global_atomics, MP_("Its threads make %s atomic in global memory", \
        "Its threads make %s atomics in global memory", count)) \
    X(shared_atomics, MP_("Its threads make %s atomic in shared memory", \
        "Its threads make %s atomics in shared memory", count)) \
    X(atomic_collisions, MP_("Its atomics meet at one address %s time", \
        "Its atomics meet at one address %s times", count)) \
    X(local_requests, MP_("Its warps go to local memory %s time", "Its warps go to local memory %s times", count)) \
    X(constant_requests, MP_("Its warps go to constant memory %s time", \
        "Its warps go to constant memory %s times", count)) \
    X(host_sectors, MP_("Its kernels reach %s sector of the host's memory over the bus", \
        "Its kernels reach %s sectors of the host's memory over the bus", count)) \
    X(async_bytes, MP_("Its asynchronous copies write %s byte", "Its asynchronous copies write %s bytes", count)) \
    X(matrix_instructions, MP_("Its warps run %s instruction on the tensor cores", \
        "Its warps run %s instructions on the tensor cores", count)) \
    X(warp_instructions, MP_("Its warps run %s instruction", "Its warps run %s instructions", count)) \
    X(active_lanes, MP_("Its threads run %s instruction", "Its threads run %s instructions", count)) \
    X(branches, MP_("Its warps come to %s branch", "Its warps come to %s branches", count)) \
    X(divergent_branches, MP_("Its warps diverge at %s branch", "Its warps diverge at %s branches", count)) \
    X(barriers, MP_("Its warps come to a barrier %s time in all", \
        "Its warps come to a barrier %s times in all", count)) \
    X(shuffles, MP_("Its warps make %s shuffle", "Its warps make %s shuffles", count)) \
    X(votes, MP_("Its warps hold %s vote", "Its warps hold %s votes", count)) \
    X(fences, MP_("Its threads pass %s fence", "Its threads pass %s fences", count))

// The rest are measured only for a grade, so only a requirement can name them. A round ends where the thread meets
// others: at a barrier, __syncwarp, a shuffle or a vote. profiler/own_inputs.h explains all_unvoted_writes, and
// profiler/prefetch.h the two after it, which are the most of any one block.
#define THREAD_FIGURES(X) \
    X(thread_instructions, MP_("One of its threads runs %s instruction", \
        "One of its threads runs %s instructions", count)) \
    X(thread_loads, MP_("One of its threads makes %s load from global memory", \
        "One of its threads makes %s loads from global memory", count)) \
    X(thread_stores, MP_("One of its threads makes %s store to global memory", \
        "One of its threads makes %s stores to global memory", count)) \
    X(thread_shared_bytes, MP_("One of its threads loads %s byte from shared memory", \
        "One of its threads loads %s bytes from shared memory", count)) \
    X(thread_round_bytes, MP_("One of its threads loads %s byte from shared memory in one round", \
        "One of its threads loads %s bytes from shared memory in one round", count)) \
    X(all_unvoted_writes, MP_( \
        "Its threads make %s write to shared memory that depends on their own input, with no vote between", \
        "Its threads make %s writes to shared memory that depend on their own input, with no vote between", count)) \
    X(prefetched_bytes, MP_("While it computes, %s byte is being copied", \
        "While it computes, %s bytes are being copied", count)) \
    X(copy_batches, MP_("It waits for its asynchronous copies in %s step", \
        "It waits for its asynchronous copies in %s steps", count)) \
    X(all_masks_in_branches, MP_("A part of a warp asks for the active mask %s time", \
        "A part of a warp asks for the active mask %s times", count)) \
    X(template_instances, MP_("Its kernel has code from %s instance of a template that calls itself", \
        "Its kernel has code from %s instances of a template that calls itself", count)) \
    X(all_loads, MP_("Its threads make %s load from global memory in all", \
        "Its threads make %s loads from global memory in all", count)) \
    X(thread_atomics, MP_("One of its threads makes %s atomic that can change memory", \
        "One of its threads makes %s atomics that can change memory", count))

// Of a program. device_bytes includes managed memory and __device__ variables. asked_bytes includes what was refused,
// and counts the same size twice in a row once.
#define USAGE_FIGURES(X) \
    X(device_bytes, MP_("It holds %s byte of device memory at once", \
        "It holds %s bytes of device memory at once", count)) \
    X(pinned_bytes, MP_("It holds %s byte of pinned memory at once", \
        "It holds %s bytes of pinned memory at once", count)) \
    X(asked_bytes, MP_("The sizes of device memory that it asks for add up to %s byte", \
        "The sizes of device memory that it asks for add up to %s bytes", count)) \
    X(unfreed_bytes, MP_("It ends with %s byte of device memory not freed", \
        "It ends with %s bytes of device memory not freed", count)) \
    X(unfreed_pinned_bytes, MP_("It ends with %s byte of pinned memory not freed", \
        "It ends with %s bytes of pinned memory not freed", count)) \
    X(waits_between_launches, MP_("Its host waits for one launch before making the next %s time", \
        "Its host waits for one launch before making the next %s times", count)) \
    X(timed_waits, MP_("Its host times a wait for the device by its own clock %s time", \
        "Its host times a wait for the device by its own clock %s times", count))
// clang-format on

// A requirement may also name NAME after each of these: the solution's figure, a function of the Runtime API, a word in
// a kernel's name for the next two, and a PTX opcode.
//
// <<<...>>> calls cudaLaunchKernel, and cudaMallocHost on a typed pointer calls cudaHostAlloc. A capital begins a word,
// so Sort fits DeviceRadixSortKernel. Inlined functions do not count. A program's opcodes are counted in each kernel's
// first four launches.
#define OF_SOLUTION "solution."
#define CALLS_OF "calls."
#define LAUNCHES_OF "launches."
#define FUNCTIONS_OF "functions."
#define RUNS_OF "runs."
