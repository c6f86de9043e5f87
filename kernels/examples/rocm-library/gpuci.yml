# A small ROCm library: CMake with hipcc, unit tests, and then three gates.
targets:
  - {name: radeon, host: rocm-box.example, device: 0, setup: export PATH=/opt/rocm/bin:$PATH}

timeout: 4m # for the build, and for each run

benchmarks:
  - name: unit-tests
    files: [CMakeLists.txt, src]
    build: |
      cmake -B build -DCMAKE_CXX_COMPILER=hipcc -DCMAKE_BUILD_TYPE=Release
      cmake --build build --parallel
    run: cd build && ctest --output-on-failure --no-tests=error
    measure: false
    check: {contains: 100% tests passed}
    artifacts: &logs [build/CMakeCache.txt, build/CMakeFiles/*.log, build/CMakeFiles/*.yaml, build/Testing/Temporary/*.log]

  # The three references are placeholders, not measurements. Put in what your GPU gives.
  - name: matvec
    build_from: unit-tests
    run: build/tinyblas matvec 4096
    metrics:
      - {name: time, pattern: 'matvec: ([0-9,]+ns)', unit: ns, reference: "1,000,000", threshold: 15%}
    artifacts: *logs

  - name: start-to-finish
    build_from: unit-tests
    run: build/tinyblas decode 2000
    metrics:
      - {name: time, kind: wall, reference: 1s, threshold: 15%}
    artifacts: *logs

  - name: decode
    build_from: unit-tests
    run: build/tinyblas decode 200
    metrics:
      - {name: speed, pattern: '([0-9.,]+) tok/s', unit: tok/s, better: higher, reference: 1000, threshold: 15%}
    artifacts: *logs
