#pragma once

// C = A B for square, row-major matrices, from the plainest kernel to a register-tiled one.
// n is a multiple of each kernel's tile.

// With Coalesced, neighbouring threads take neighbouring columns, so their reads of B merge.
template <bool Coalesced> __global__ void sgemm_naive(int n, const float* A, const float* B, float* C)
{
    const int across = blockIdx.x * blockDim.x + threadIdx.x;
    const int down = blockIdx.y * blockDim.y + threadIdx.y;
    const int row = Coalesced ? down : across, column = Coalesced ? across : down;
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += A[row * n + k] * B[k * n + column];
    C[row * n + column] = sum;
}

// A block shares tiles of A and B, so each value is read from memory once for Tile uses.
template <int Tile, class T> __global__ void sgemm_tiled(int n, const T* A, const T* B, T* C)
{
    __shared__ T a[Tile][Tile], b[Tile][Tile];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = blockIdx.x * Tile + x, row = blockIdx.y * Tile + y;
    T sum = 0;
    for (int start = 0; start < n; start += Tile) {
        a[y][x] = A[row * n + start + x];
        b[y][x] = B[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < Tile; ++k)
            sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    C[row * n + column] = sum;
}

// Each thread keeps a TM x TN patch of C in registers, so each value is also read from shared
// memory once for several uses. A block has (BM / TM) * (BN / TN) threads.
template <int BM, int BN, int BK, int TM, int TN>
__global__ void __launch_bounds__(BM / TM * (BN / TN))
    sgemm_registers(int n, const float* __restrict__ A, const float* __restrict__ B, float* __restrict__ C)
{
    constexpr int Across = BN / TN, Threads = BM / TM * Across;
    __shared__ float a[BK][BM + 4], b[BK][BN]; // A's tile lies turned, so that a patch's rows are neighbours
    const int top = threadIdx.x / Across * TM, left = threadIdx.x % Across;
    A += blockIdx.y * BM * n;
    B += blockIdx.x * BN;
    C += blockIdx.y * BM * n + blockIdx.x * BN;

    float patch[TM][TN] = {};
    for (int start = 0; start < n; start += BK) {
        for (int i = threadIdx.x; i < BM * BK; i += Threads)
            a[i % BK][i / BK] = A[i / BK * n + start + i % BK];
        for (int i = threadIdx.x; i < BK * BN; i += Threads)
            b[i / BN][i % BN] = B[(start + i / BN) * n + i % BN];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < BK; ++k)
#pragma unroll
            for (int i = 0; i < TM; ++i)
#pragma unroll
                for (int j = 0; j < TN; ++j)
                    patch[i][j] += a[k][top + i] * b[k][left + j * Across];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TM; ++i)
#pragma unroll
        for (int j = 0; j < TN; ++j)
            C[(top + i) * n + left + j * Across] = patch[i][j];
}
