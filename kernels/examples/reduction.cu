#include "block_reduce.cuh"

// Each block sums its share, and adds that to the total with one atomic.
__global__ void sum_atomic(const float* __restrict__ x, float* total, int n)
{
    extern __shared__ float cells[];
    float sum = 0;
#pragma unroll 8
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += x[i];
    sum = block_sum(sum, cells);
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
}

// The reference runs on the CPU.
void sum_on_cpu(const float* x, float* total, int n)
{
    double sum = 0;
    for (int i = 0; i < n; ++i)
        sum += x[i];
    *total += sum;
}
