// y = a * x + y
__kernel void saxpy(float a, __global const float* restrict x, __global float* restrict y, int n)
{
    const int i = get_global_id(0);
    if (i < n)
        y[i] = fma(a, x[i], y[i]);
}

__kernel void saxpy_plain(float a, __global const float* x, __global float* y, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        y[i] += a * x[i];
}
