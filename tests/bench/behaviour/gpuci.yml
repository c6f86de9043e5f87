x-file: &file {source: behaviour.cu}
x-one: &one {<<: *file, grid: 1, block: 1, args: {y: {size: 1, role: out}}}
x-large: &large {a: 2, n: 2^26, x: {size: n}, y: {size: n}}

benchmarks:
  - {<<: *file, name: call-direct, call: direct}
  - {<<: *file, name: call-delayed, call: delayed}
  - {<<: *file, name: call-synchronising, call: synchronising}
  - {<<: *file, name: call-private, call: private_stream, init: make_stream}
  - {<<: *file, name: call-private-waits, call: private_stream_and_wait, init: make_stream}
  - {<<: *file, name: call-oversized, call: oversized_launch}
  - {<<: *file, name: call-many-blocks, call: many_blocks, args: {n: 2^26}}
  - {<<: *file, name: call-symbol, call: launch_gain, args: {y: {size: 1, role: out}}, symbols: {gain: 1}, check: {against: {kernel: one, grid: 1, block: 1}}}

  - {<<: *file, name: k-many-blocks, kernel: saxpy, args: *large}
  - &read {<<: *file, name: k-cold, kernel: read_all, args: {n: 2^20, never: null}, grid: SM_COUNT * 8, block: 256, bytes: 16 * n}
  - {<<: *read, name: k-warm, cache: warm}
  - {<<: *file, name: k-illegal, kernel: illegal}
  - {<<: *file, name: k-overrun, kernel: overrun}
  - {<<: *file, name: k-hang, kernel: wait_cycles, args: {cycles: 6e9}, grid: 1, block: 1, timeout: 1}
  - {<<: *one, name: k-oversized, kernel: one, block: 2048}
  - {<<: *one, name: k-works-once, kernel: works_once, check: {against: one}}
  - {<<: *file, name: k-in-place, kernel: increment, args: {x: {fill: 7}}}
  - {<<: *one, name: k-shared, kernel: large_shared, matrix: {KB: [100, 400]}, shared: KB * 1024, check: {against: one}}
  - {<<: *one, name: k-cooperative, kernel: cooperate, grid: SM_COUNT, cooperative: true, check: {against: one}}
  - {<<: *one, name: k-unfilled, kernel: read_gain}
  - <<: *file
    name: k-types
    kernel: types
    args: {h: {fill: {min: 2, max: 3}}, d: {fill: index}, none: null, scale: 0.5, pair: [3, -4], "on": true}

  - name: sweep
    source: sweep.cuh
    kernel: "wait<CYCLES, EXTRA>"
    matrix:
      CYCLES: [197000, 197100, 197200, 197300, 197400, 197500, 197600, 197700, 197800, 197900,
               198000, 198100, 198200, 198300, 198400, 198500, 198600, 198700, 198800, 198900]
      EXTRA: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    grid: 1
    block: 1
