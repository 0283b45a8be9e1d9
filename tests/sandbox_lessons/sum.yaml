format: 1
kind: program
title: A sum
theory: The host prints a sum.
source: sum.cu
block: 1
grid: {auto: 1}
variants:
  - {name: plain, args: 0}
check: {lines: {sum: 1}}
exercise:
  task: Print the sum.
  starter: sum.starter.cu
  solution: sum.cu
  fails: wrong
  args: 0
  cases: [{block: 1}]
