title: Russian notes on templates
about: "Work that the compiler can do before the kernel runs: unrolled trees, operators, small matrices and an FFT."
order: 5
times_of: [H100, H200]
