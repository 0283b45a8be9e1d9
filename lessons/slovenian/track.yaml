title: Slovenian labs
about: Kernels that are right however they are launched, from a greeting to the distance between two vectors.
order: 2
times_of: [H100, H200]
