title: Turkish basics
about: "A first kernel, the tools, threads and blocks, memory, errors, timing and streams."
order: 1
times_of: [H100, H200]
