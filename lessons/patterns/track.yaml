title: Parallel patterns
about: The roofline, convolution, stencils, scan, sorting, sparse matrices and graphs.
order: 6
times_of: [H100, H200]
