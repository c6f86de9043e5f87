# A Metal program on a Mac: its tests, and then the GPU's speed-up over the CPU.
targets:
  - {name: mac, host: mac-mini.example, setup: export PATH=/opt/homebrew/bin:$PATH}

benchmarks:
  - name: tests
    files: [CMakeLists.txt, src]
    build: |
      cmake -B build -DCMAKE_BUILD_TYPE=Release
      cmake --build build --parallel
    run: cd build && ctest --output-on-failure --no-tests=error
    measure: false
    check: {contains: 100% tests passed}
    artifacts: build/Testing/Temporary/LastTest.log

  - name: logistic
    build_from: tests
    matrix: {POINTS: [65536, 1048576]}
    metrics:
      - {name: time, pattern: 'took (\S+ ms)', unit: s}
    check: {contains: PASSED}
    relative_to: cpu
    variants:
      cpu: {run: build/logistic cpu "$POINTS"}
      gpu: {run: build/logistic gpu "$POINTS"}
