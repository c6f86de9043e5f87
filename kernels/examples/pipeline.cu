// Part of a transformer layer in bfloat16, as three kernels: out = x + gelu(rmsnorm(x) * weight).

#include "block_reduce.cuh"

#include <cmath>
#include <cuda_bf16.h>

using bf16 = __nv_bfloat16;

struct Shape {
    int rows, columns;
};

__host__ __device__ inline float gelu(float x)
{
    return 0.5f * x * (1 + erff(x * 0.70710678f));
}

__global__ void normalise(const bf16* x, const bf16* weight, bf16* hidden, Shape shape)
{
    __shared__ float cells[256];
    const int start = blockIdx.x * shape.columns;
    float squares = 0;
    for (int i = threadIdx.x; i < shape.columns; i += blockDim.x)
        squares += float(x[start + i]) * float(x[start + i]);
    const float scale = rsqrtf(block_sum(squares, cells) / shape.columns + 1e-6f);
    for (int i = threadIdx.x; i < shape.columns; i += blockDim.x)
        hidden[start + i] = float(x[start + i]) * scale * float(weight[i]);
}

__global__ void activate(bf16* hidden)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    hidden[i] = gelu(hidden[i]);
}

__global__ void add_residual(const bf16* x, const bf16* hidden, bf16* out)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = float(x[i]) + float(hidden[i]);
}

// gpuci-app supplies the stream. `columns` is a multiple of 256.
void layer(const bf16* x, const bf16* weight, bf16* hidden, bf16* out, int rows, int columns, cudaStream_t stream)
{
    normalise<<<rows, 256, 0, stream>>>(x, weight, hidden, Shape{rows, columns});
    activate<<<rows * columns / 256, 256, 0, stream>>>(hidden);
    add_residual<<<rows * columns / 256, 256, 0, stream>>>(x, hidden, out);
}

// The reference gets the same inputs, converted to float.
void layer_on_cpu(const float* x, const float* weight, float* out, int rows, int columns)
{
    for (int row = 0; row < rows; ++row, x += columns, out += columns) {
        double squares = 0;
        for (int i = 0; i < columns; ++i)
            squares += x[i] * x[i];
        for (int i = 0; i < columns; ++i)
            out[i] = x[i] + gelu(x[i] / std::sqrt(squares / columns + 1e-6) * weight[i]);
    }
}
