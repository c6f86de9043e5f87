benchmarks:
  # These two need a GPU, with PyTorch and Triton.
  - name: softmax
    source: ops.py
    call: fused
    inputs: make_inputs
    matrix: {ROWS: [1024, 16384]}
    bytes: 8 * ROWS * 1000
    check: {against: plain}

  - name: race
    args:
      x: {shape: [R, C], type: float}
      y: {shape: [R, C], type: float, role: out}
      rows: R
      columns: C
    matrix: {R: [4096], C: [1024]}
    bytes: 8 * R * C
    check: {against: torch}
    relative_to: torch
    variants:
      torch: {source: ops.py, call: plain}
      triton: {source: ops.py, call: fused}
      cuda: {source: ../softmax.cu, kernel: softmax, block: 256, grid: R}

  # This one needs only NumPy, on a target without a GPU.
  - name: distances
    source: distances.py
    inputs: make_inputs
    matrix: {N: [256]}
    check: {against: differences}
    relative_to: differences
    variants:
      differences: {call: by_differences}
      product: {call: by_product}
