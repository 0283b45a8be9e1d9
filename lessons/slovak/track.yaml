title: Slovak labs
about: Atomics, reductions and warp shuffles at full size.
order: 4
times_of: [H100, H200]
