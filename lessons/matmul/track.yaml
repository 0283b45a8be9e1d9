title: Matrix multiplication
about: From a thread for each element to tiles, pipelines and tensor cores.
order: 7
times_of: [H100, H200]
