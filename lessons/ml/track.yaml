title: Machine-learning kernels
about: Fusion, softmax, layer norm, quantization and attention.
order: 8
times_of: [H100, H200]
