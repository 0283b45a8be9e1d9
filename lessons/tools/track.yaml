title: Working as a CUDA programmer
about: Debugging, profiling, unified memory and graphs.
order: 9
