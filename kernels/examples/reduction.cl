// Each work-group leaves the sum of its share in `partial`. Its size is a power of two.
__kernel void sum_groups(__global const float* x, __global float* partial, __local float* cells, int n)
{
    const int lane = get_local_id(0);
    float sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += x[i];
    cells[lane] = sum;
    for (int width = get_local_size(0) / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < width)
            cells[lane] += cells[lane + width];
    }
    if (lane == 0)
        partial[get_group_id(0)] = cells[0];
}

// The reference sums nothing: `reduce: sum` adds up both sides' outputs before it compares them.
__kernel void copy(__global const float* x, __global float* partial, int n)
{
    if (get_global_id(0) < n)
        partial[get_global_id(0)] = x[get_global_id(0)];
}
