// A work-item for each row, with the running maximum and sum in one pass.
__kernel void softmax(__global const float* x, __global float* y, int rows, int columns)
{
    const int start = get_global_id(0) * columns;
    float top = -INFINITY, sum = 0;
    for (int i = start; i < start + columns; ++i) {
        const float higher = fmax(top, x[i]);
        sum = sum * exp(top - higher) + exp(x[i] - higher);
        top = higher;
    }
    for (int i = start; i < start + columns; ++i)
        y[i] = exp(x[i] - top) / sum;
}
