title: Matrix multiplication
about: One product in seven steps, from a thread for each element to Hopper's tensor cores.
order: 7
times_of: [H100, H200]
