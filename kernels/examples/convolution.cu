constexpr int Radius = 3, Width = 2 * Radius + 1;

// `symbols` in gpuci.yml fills this.
__constant__ float filter[Width][Width];

// A 7 x 7 filter over a square image, with zeros beyond its edges, from a tile in shared memory.
template <int Tile> __global__ void convolve(const float* image, float* out, int n)
{
    constexpr int Padded = Tile + 2 * Radius;
    __shared__ float tile[Padded][Padded];
    const int left = blockIdx.x * Tile, top = blockIdx.y * Tile;
    for (int i = threadIdx.y * Tile + threadIdx.x; i < Padded * Padded; i += Tile * Tile) {
        const int x = left + i % Padded - Radius, y = top + i / Padded - Radius;
        tile[i / Padded][i % Padded] = x >= 0 && x < n && y >= 0 && y < n ? image[y * n + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int dy = 0; dy < Width; ++dy)
        for (int dx = 0; dx < Width; ++dx)
            sum += filter[dy][dx] * tile[threadIdx.y + dy][threadIdx.x + dx];
    out[(top + threadIdx.y) * n + left + threadIdx.x] = sum;
}

__global__ void convolve_plain(const float* image, float* out, int n)
{
    const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int y = max(row - Radius, 0); y <= min(row + Radius, n - 1); ++y)
        for (int x = max(column - Radius, 0); x <= min(column + Radius, n - 1); ++x)
            sum += filter[y - row + Radius][x - column + Radius] * image[y * n + x];
    out[row * n + column] = sum;
}
