// Kernels of known cost, for testing the timers.

__global__ void empty() { }

template <int Cycles> __device__ void spin()
{
    const long long start = clock64();
    while (clock64() - start < Cycles) { }
}

// At 1980 MHz, these wait 10.00 and 100.00 microseconds.
__global__ void spin10()
{
    spin<19800>();
}

__global__ void spin100()
{
    spin<198000>();
}

__global__ void saxpy(float a, const float* x, float* y, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i] / 2;
}

__global__ void sgemm(int n, const float* A, const float* B, float* C)
{
    __shared__ float left[16][16], right[16][16];
    const int column = blockIdx.x * 16 + threadIdx.x;
    const int row = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int tile = 0; tile < n; tile += 16) {
        left[threadIdx.y][threadIdx.x] = A[row * n + tile + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = B[(tile + threadIdx.y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    C[row * n + column] = sum;
}
