#pragma once

// Combines one value from each thread, and gives all of them the result. The block's width is a
// power of two, and `cells` has room for a value from each thread.
template <class Combine> __device__ float block_reduce(float value, float* cells, Combine combine)
{
    __syncthreads();
    cells[threadIdx.x] = value;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            cells[threadIdx.x] = combine(cells[threadIdx.x], cells[threadIdx.x + half]);
    }
    __syncthreads();
    return cells[0];
}

__device__ inline float block_sum(float value, float* cells)
{
    return block_reduce(value, cells, [](float a, float b) { return a + b; });
}
