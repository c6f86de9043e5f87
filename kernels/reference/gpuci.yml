benchmarks:
  - &one-thread {name: empty, source: reference.cu, kernel: empty, grid: 1, block: 1}
  - {<<: *one-thread, name: spin10, kernel: spin10}
  - {<<: *one-thread, name: spin100, kernel: spin100}
  - &saxpy
    name: saxpy1M
    source: reference.cu
    kernel: saxpy
    args: {a: 2.0, n: 2^20, x: {size: n}, y: {size: n}}
    block: 256
    grid: n / 256
    bytes: 12 * n
  - {<<: *saxpy, name: saxpy64M, args: {a: 2.0, n: 2^26, x: {size: n}, y: {size: n}}}
  - name: sgemm
    source: reference.cu
    kernel: sgemm
    args: {n: 1024, A: {size: n * n}, B: {size: n * n}, C: {size: n * n, role: out}}
    block: [16, 16]
    grid: [n / 16, n / 16]
    flops: 2 * n^3
