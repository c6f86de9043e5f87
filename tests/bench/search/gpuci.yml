benchmarks:
  - name: sgemm
    source: ../examples/sgemm.cuh
    kernel: sgemm_registers<BM, BN, BK, TM, TN>
    matrix:
      N: [3072]
      BM: [32, 48, 64, 96, 128, 192, 256]
      BN: [32, 48, 64, 96, 128, 192, 256]
      BK: [4, 8, 16, 32]
      TM: [2, 4, 6, 8, 12, 16]
      TN: [2, 4, 6, 8, 12, 16]
      where:
        - floor(BM / TM) * TM == BM && floor(BN / TN) * TN == BN
        - BM / TM * BN / TN >= 32 && BM / TM * BN / TN <= 1024
        - 4 * BK * (BM + 4 + BN) <= 49152
    tune: [BM, BN, BK, TM, TN]
    tuned: {BM: 64, BN: 64, BK: 8, TM: 4, TN: 4}
    block: [BM / TM * BN / TN, 1]
    grid: [N / BN, N / BM]
    args: {n: N, A: {size: N * N}, B: {size: N * N}, C: {size: N * N, role: out}}
    check: {against: {kernel: sgemm_naive<true>, block: [32, 8], grid: [N / 32, N / 8]}}
