# One CUDA suite on three kinds of GPU, in a container, with one final status.
x-cuda: &cuda
  container: {image: "nvidia/cuda:12.6.2-devel-ubuntu22.04"}

targets:
  - {<<: *cuda, name: small-1, host: small-1.example, tags: [l4]}
  - {<<: *cuda, name: medium-1, host: medium-1.example, tags: [a10]}
  - {<<: *cuda, name: large-1, host: large-1.example, tags: [h100]}

benchmarks:
  - name: stream
    files: stream.cu
    build: nvcc -O3 -arch=native stream.cu -o stream
    run: ./stream "$OPERATION" "$MEBIBYTES"
    matrix_from: sh list-cases.sh
    metrics:
      - {name: bandwidth, pattern: 'bandwidth: (\S+ \S+)', unit: GB/s, better: higher}
    check: {contains: PASSED, rejects: ^FAIL}
    skip_exit_code: 77 # the program found no GPU,
    must_run: true # which on these machines is a failure
