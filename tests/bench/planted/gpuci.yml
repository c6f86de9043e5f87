benchmarks:
  - {name: uncoalesced, source: planted.cu, kernel: uncoalesced, grid: 2^16, block: 256, args: {n: 2^24, a: {size: n}, b: {size: n}, out: {size: n, role: out}}}
  - {name: conflicts, source: planted.cu, kernel: conflicts, grid: 2^13, block: 256, args: {in: {size: 2^23}, out: {size: 2^21, role: out}}}
  - &rounds {name: divergence, source: planted.cu, kernel: divergence, grid: 2^12, block: 256, args: {rounds: 512, in: {size: 2^20}, out: {size: 2^20, role: out}}}
  - {<<: *rounds, name: doubles, kernel: doubles}
  - {<<: *rounds, name: barrier, kernel: barrier, grid: 2^10, block: 1024}
  - {<<: *rounds, name: inlined, kernel: inlined}
  - {<<: *rounds, name: helper, kernel: helper}
  - {name: spills, source: planted.cu, kernel: spills, grid: 2^12, block: 128, args: {rounds: 32, in: {size: 2^19}, out: {size: 2^19, role: out}}}
  - {name: indexed, source: planted.cu, kernel: indexed, grid: 2^11, block: 256, args: {rounds: 64, keys: {size: 2^19, fill: {min: 0, max: 1000000}}, out: {size: 2^19, role: out}}}
  - {name: atomics, source: planted.cu, kernel: atomics, grid: 2^11, block: 256, args: {in: {size: 2^19}, out: {size: 2^19, role: out}, total: {size: 1, fill: 0, role: inout}}}
  - {name: starved, source: planted.cu, kernel: starved, grid: [32, 128], block: 128, args: {n: 2048, a: {size: n * n}, b: {size: n * n}, c: {size: n * n, role: out}}}
  - {name: chase, source: planted.cu, kernel: chase, grid: 2^13, block: 32, args: {rounds: 64, next: {size: 2^24, fill: 0}, out: {size: 2^18, role: out}}}
  - {name: histogram, source: planted.cu, kernel: histogram, grid: 2^11, block: 256, args: {n: 2^22, in: {size: n}, counts: {size: 2^13, role: out}}}

  - name: call
    source: planted.cu
    call: pipeline
    variants:
      tiny: {args: {blocks: 4, data: {size: 256 * blocks, role: inout}}}
      middling: {args: {blocks: 2^13, data: {size: 256 * blocks, role: inout}}}
      large: {args: {blocks: 2^16, data: {size: 256 * blocks, role: inout}}}
  - {name: middle, source: planted.cu, call: longInTheMiddle, args: {data: {size: 2^24, role: inout}}}
  - name: program
    files: [planted.cu]
    build: nvcc -O3 -arch=native -DWHOLE_PROGRAM planted.cu -o planted
    variants: {tiny: {run: ./planted 4}, middling: {run: ./planted 8192}, large: {run: ./planted 65536}}
  - {name: eager, source: eager.py, call: recur, inputs: inputs}
  - {name: eager-program, files: [eager.py], run: '"$PYTHON" eager.py'}
