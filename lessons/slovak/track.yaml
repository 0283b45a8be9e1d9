title: Slovak labs
about: Atomics, reductions and warp shuffles at full size.
order: 4
