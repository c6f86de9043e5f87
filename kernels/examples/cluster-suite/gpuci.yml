# A suite of 35 small programs, each under two schedulers, through Slurm.
targets:
  - name: cluster
    host: login.cluster.example # on the login node itself, use provider: local
    slurm: {partition: batch, time: "00:30:00"}

x-suite: &suite
  files: [Makefile, src]
  build: make -j 3
  metrics:
    - {name: time, pattern: 'elapsed: ([0-9,]+ns)', unit: s}
    - {name: chunks, pattern: 'chunks: ([0-9,]+)', kind: counter}
    - {name: operations, pattern: 'operations: ([0-9,]+)', kind: counter}

x-stages: &stages ["[stage] set-up", "[stage] compute", "[stage] finish"]

benchmarks:
  - name: histogram # checks itself
    <<: *suite
    run: ./histogram "$SCHEDULER" "$SIZE" "$BINS"
    matrix:
      SIZE: [1000, 10000, 100000, 1000000, 4000000]
      BINS: [2, 16, 256, 4096, 65536]
      SCHEDULER: [static, dynamic]
      exclude:
        - {SIZE: 1000, BINS: 65536}
      include:
        - {SIZE: 999983, BINS: 7, SCHEDULER: dynamic}
    check: {contains: *stages, matches: ^PASSED$, rejects: FAIL}

  - name: heat # within 1e-4 of a golden file
    <<: *suite
    run: ./heat "$SCHEDULER" "$STEPS" profile.txt
    matrix: {STEPS: [1, 10, 50, 100, 200], SCHEDULER: [static, dynamic]}
    check: {contains: *stages, output: profile.txt, golden: golden/heat-$STEPS.txt, tolerance: 1.0e-4}
    artifacts: profile.txt

  - name: collatz # exactly as in a golden file
    <<: *suite
    run: ./collatz "$SCHEDULER" "$LIMIT" longest.txt
    matrix: {LIMIT: [100, 1000, 10000, 50000, 100000], SCHEDULER: [static, dynamic]}
    check: {contains: *stages, output: longest.txt, golden: golden/collatz-$LIMIT.txt}
    artifacts: longest.txt
