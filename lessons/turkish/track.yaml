title: Turkish basics
about: "The host's side of CUDA: memory, copies and libraries, in whole programs."
order: 1
