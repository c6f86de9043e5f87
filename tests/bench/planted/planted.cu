// Kernels with one fault each. The line that holds it ends in "planted".

#include <cub/warp/warp_reduce.cuh>
#include <cuda_fp16.h>
#include <mma.h>

__device__ int threadNumber()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void uncoalesced(const float* a, const float* b, float* out, int n)
{
    const int i = threadNumber();
    float sum = 2 * a[i];
    sum += b[i % 4096 * (n / 4096) + i / 4096]; // planted
    out[i] = sum;
}

__global__ void conflicts(const float* in, float* out)
{
    __shared__ float tile[32][32];
    const int lane = threadIdx.x % 32;
    for (int row = threadIdx.x / 32; row < 32; row += 8)
        tile[row][lane] = in[blockIdx.x * 1024 + row * 32 + lane];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 32; ++k)
        sum = sum * 0.5f + tile[lane][(k + threadIdx.x / 32) % 32]; // planted
    out[threadNumber()] = sum;
}

__global__ void __launch_bounds__(128, 16) spills(const float* in, float* out, int rounds)
{
    float state[80];
#pragma unroll
    for (int i = 0; i < 80; ++i)
        state[i] = in[threadNumber()] * i;
    for (int round = 0; round < rounds; ++round)
#pragma unroll
        for (int i = 0; i < 80; ++i)
            state[i] = 0.25f * state[i] + state[(i + 29) % 80]; // planted
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 80; ++i)
        sum += state[i];
    out[threadNumber()] = sum;
}

__global__ void indexed(const int* keys, float* out, int rounds)
{
    float counts[64] = {};
    unsigned key = keys[threadNumber()];
    for (int round = 0; round < rounds; ++round) {
        key = key * 1664525u + 1013904223u;
        counts[key >> 26] += 1; // planted
    }
    out[threadNumber()] = counts[0] + counts[63];
}

__global__ void divergence(const float* in, float* out, int rounds)
{
    float value = in[threadNumber()];
    for (int k = 0; k < rounds / 8; ++k)
        value = value * 0.75f + 0.125f;
    if (threadIdx.x % 32 == 0)
        for (int k = 0; k < rounds; ++k)
            value = value * value * 0.5f + 0.25f; // planted
    out[threadNumber()] = value;
}

__global__ void atomics(const float* in, float* out, float* total)
{
    const float value = in[threadNumber()];
    out[threadNumber()] = 2 * value;
    atomicAdd(total, value); // planted
}

__global__ void histogram(const float* in, unsigned* counts, int n)
{
    __shared__ float bins[4];
    if (threadIdx.x < 4)
        bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = threadNumber(); i < n; i += gridDim.x * blockDim.x) {
        const int bin = int(4 * in[i]) % 4;
        atomicAdd(&bins[bin], 1.0f); // planted
    }
    __syncthreads();
    if (threadIdx.x < 4)
        counts[4 * blockIdx.x + threadIdx.x] = bins[threadIdx.x];
}

__global__ void starved(const half* a, const half* b, float* c, int n)
{
    using namespace nvcuda::wmma;
    const int row = blockIdx.y * 16;
    const int column = (blockIdx.x * 4 + threadIdx.x / 32) * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(left, a + row * n + k, n); // planted
        load_matrix_sync(right, b + column * n + k, n); // planted
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
}

__global__ void doubles(const float* in, float* out, int rounds)
{
    float value = in[threadNumber()];
    for (int k = 0; k < rounds; ++k) {
        value = value * value + 0.125f;
        value = value * 0.3 + 0.1; // planted
    }
    out[threadNumber()] = value;
}

__global__ void barrier(const float* in, float* out, int rounds)
{
    __shared__ float scale;
    float value = in[threadNumber()];
    if (threadIdx.x < 32) {
        for (int k = 0; k < rounds; ++k)
            value = value * value * 0.5f + 0.25f;
        scale = value;
    }
    __syncthreads(); // planted
    out[threadNumber()] = value * scale;
}

__global__ void chase(const int* next, int* out, int rounds)
{
    int place = threadNumber() / 32;
    for (int k = 0; k < rounds; ++k)
        place = (next[place * 32 + threadIdx.x % 32] + place * 7919u + k) % (1 << 19); // planted
    out[threadNumber()] = place;
}

__global__ void inlined(const float* in, float* out, int rounds)
{
    __shared__ cub::WarpReduce<float>::TempStorage storage[8];
    float value = in[threadNumber()];
    for (int k = 0; k < rounds; ++k)
        value = cub::WarpReduce<float>(storage[threadIdx.x / 32]).Sum(value * 0.03f); // planted
    out[threadNumber()] = value;
}

__device__ float wave(float x)
{
    return __sinf(x) * __expf(x); // planted
}

__global__ void helper(const float* in, float* out, int rounds)
{
    float value = in[threadNumber()];
    for (int k = 0; k < rounds; ++k)
        value = wave(value);
    out[threadNumber()] = value;
}

__global__ void step(float* data)
{
    data[threadNumber()] += 1;
}

void pipeline(float* data, int blocks)
{
    for (int k = 0; k < 200; ++k)
        step<<<blocks, 256>>>(data);
}

void longInTheMiddle(float* data)
{
    pipeline(data, 4);
    step<<<1 << 16, 256>>>(data);
    pipeline(data, 4);
}

#ifdef WHOLE_PROGRAM
int main(int, char** words)
{
    const int blocks = atoi(words[1]);
    float* data = nullptr;
    cudaMalloc(&data, blocks * 1024);
    for (int k = 0; k < 10; ++k)
        pipeline(data, blocks);
    return cudaDeviceSynchronize();
}
#endif
