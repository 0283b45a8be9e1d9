format: 1
kind: program
title: A slow program
theory: The host does not end.
source: slow-program.cu
block: 32
grid: {auto: 1}
variants:
  - {name: host, args: 0}
check: {lines: {sum: 1}}
