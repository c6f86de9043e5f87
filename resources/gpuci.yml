# The machines to run on. With none, gpuci-app uses your own machines.yml, or else this machine.
targets:
  # - {name: here, provider: local}
  # - name: h100
  #   host: gpu1              # whatever follows `ssh`; optional: user, port, key
  #   gpu: H100               # a label for --target
  #   setup: module load cuda

threshold: 2%                 # the smallest change that counts as slower or faster
timeout: 120                  # seconds, for each case in each process

# `gpuci-app test kernel.cu` needs no entry here. `gpuci-app init kernel.cu` drafts one.
benchmarks:
  # - name: saxpy
  #   source: saxpy.cu
  #   kernel: saxpy
  #   matrix: {N: [1048576, 67108864]}
  #   args: {a: 2.0, x: {size: N}, y: {size: N}, n: N}
  #   block: 256
  #   grid: ceil(N / 256)
  #   bytes: 12 * N
  #   check: {against: saxpy_plain}
