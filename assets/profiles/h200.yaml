# The GPU that the simulator stands in for.
name: NVIDIA H200
major: 9
minor: 0
multiprocessors: 132
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_kib_per_multiprocessor: 228
memory_mib: 143156
l2_cache_mib: 60
clock_mhz: 1980
memory_clock_mhz: 3201
memory_bus_bits: 6016
