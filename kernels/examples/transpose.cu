// Reads rows and writes columns, so each thread's write lands in a cache line of its own.
__global__ void transpose_naive(const float* in, float* out, int n)
{
    const int column = blockIdx.x * TILE + threadIdx.x;
    const int row = blockIdx.y * TILE + threadIdx.y;
    if (row < n && column < n)
        out[column * n + row] = in[row * n + column];
}

// Turns each tile in shared memory, so that both reads and writes follow rows.
__global__ void transpose_tiled(const float* in, float* out, int n)
{
    __shared__ float tile[TILE][TILE + 1]; // the extra column keeps a column's cells in different banks
    const int x = threadIdx.x, y = threadIdx.y;
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    if (top + y < n && left + x < n)
        tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    if (left + y < n && top + x < n)
        out[(left + y) * n + top + x] = tile[x][y];
}
