#include "block_reduce.cuh"

// A block of 256 threads for each row.
__global__ void softmax(const float* x, float* y, int rows, int columns)
{
    __shared__ float cells[256];
    x += blockIdx.x * columns;
    y += blockIdx.x * columns;
    float top = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        top = fmaxf(top, x[i]);
    top = block_reduce(top, cells, [](float a, float b) { return fmaxf(a, b); });
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        sum += expf(x[i] - top);
    sum = block_sum(sum, cells);
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        y[i] = expf(x[i] - top) / sum;
}
