// C = A B for square, row-major matrices. n is a multiple of TILE.

__kernel void matmul_naive(int n, __global const float* A, __global const float* B, __global float* C)
{
    const int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += A[row * n + k] * B[k * n + column];
    C[row * n + column] = sum;
}

#ifdef TILE
__kernel void matmul_tiled(int n, __global const float* A, __global const float* B, __global float* C)
{
    __local float a[TILE][TILE], b[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a[y][x] = A[row * n + start + x];
        b[y][x] = B[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; ++k)
            sum += a[y][k] * b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    C[row * n + column] = sum;
}
#endif
