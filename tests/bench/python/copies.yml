benchmarks:
  - &add {name: add, source: kernels.py, call: add, inputs: pair, matrix: {COPY: [1, 2, 3, 4, 5]}}
  - {<<: *add, name: tuned, call: tuned}
  - {<<: *add, name: softmax, call: softmax, inputs: matrix}
  - {<<: *add, name: chain, call: chain}
