# The GPU that the simulator stands in for.
name: NVIDIA H100 80GB HBM3
major: 9
minor: 0
multiprocessors: 132
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_kib_per_multiprocessor: 228
memory_mib: 81079
l2_cache_mib: 50
clock_mhz: 1980
memory_clock_mhz: 2619
memory_bus_bits: 5120
