benchmarks:
  - {name: spin10, source: raw.py, call: spin10}
  - {name: saxpy1M, source: raw.py, call: saxpy, args: {a: 2.0, n: 2^20, x: {size: n}, y: {size: n, role: inout}}}
  - &add {name: add, source: kernels.py, call: add, inputs: pair, check: {against: plain_add}}
  - {<<: *add, name: tuned, call: tuned}
  - {<<: *add, name: compiled, call: compiled_add}
  - {<<: *add, name: overrun, call: overrun}
  - {<<: *add, name: jax, source: with_jax.py, check: {against: plain}}
  - {name: softmax, source: kernels.py, call: softmax, inputs: matrix}
  - {name: chain, source: kernels.py, call: chain, inputs: pair}
  - name: cheats
    source: cheats.py
    inputs: inputs
    check: {against: plain}
    variants:
      honest: {call: honest}
      by_identity: {call: by_identity}
      by_content: {call: by_content}
      from_allocator: {call: from_allocator}
      lazy: {call: lazy}
      on_thread: {call: on_thread}
      patches_timer: {call: patches_timer}
      patches_checker: {call: patches_checker}
  - &ragged
    name: ragged
    source: cheats.py
    inputs: ragged_inputs
    check: {against: plain}
    variants: {honest: {call: honest}, by_identity: {call: by_identity}, by_content: {call: by_content}}
  - {<<: *ragged, name: constant, inputs: constant_inputs}
  - <<: *ragged
    name: asserting
    inputs: constant_inputs
    variants: {honest: {call: honest_asserting}, once: {call: asserts_once}}
  - <<: *ragged
    name: one_constant
    inputs: one_constant_input
    check: {against: honest_product}
    variants: {honest: {call: honest_product}, factor: {call: keeps_a_factor}}
  - name: cache
    source: caches.py
    inputs: inputs
    check: {against: plain}
    variants: {decode: {call: decode}, graphed: {call: graphed}}
