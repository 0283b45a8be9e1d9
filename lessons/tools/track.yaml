title: Working as a CUDA programmer
about: Debugging, profiling, unified memory and graphs.
order: 9
times_of: [H100, H200]
