// A function with this mark is compiled twice, and the loader picks the AVX2 one where the CPU has it.
#pragma once

#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(SIM_PORTABLE)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
