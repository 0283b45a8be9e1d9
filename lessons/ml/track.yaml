title: Machine-learning kernels
about: Fusion, softmax, layer norm, quantization and attention.
order: 8
