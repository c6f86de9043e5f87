// Both kernels need n to be a multiple of TILE.

__kernel void transpose_naive(__global const float* in, __global float* out, int n)
{
    out[get_global_id(0) * n + get_global_id(1)] = in[get_global_id(1) * n + get_global_id(0)];
}

// Turns each tile in local memory, so that both reads and writes follow rows.
__kernel void transpose_tiled(__global const float* in, __global float* out, int n)
{
    __local float tile[TILE][TILE + 1];
    const int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * n + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * TILE + y) * n + get_group_id(1) * TILE + x] = tile[x][y];
}
