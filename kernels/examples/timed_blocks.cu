// A program with its own main(), as Python gpuci runs them. Each named block gives a row.

#include "saxpy.cu"

int main()
{
    const int n = 1 << 22;
    float *x, *y;
    cudaMalloc(&x, n * sizeof(float));
    cudaMalloc(&y, n * sizeof(float));
    cudaMemset(x, 0, n * sizeof(float));
    gpuci_print_device_info();

    GPUCI_WARMUP_START()
    saxpy<<<n / 256, 256>>>(2, x, y, n);
    GPUCI_WARMUP_END()

    GPUCI_BENCHMARK_START("clear")
    cudaMemsetAsync(y, 0, n * sizeof(float));
    GPUCI_BENCHMARK_END()

    GPUCI_BENCHMARK_START("saxpy")
    saxpy<<<n / 256, 256>>>(2, x, y, n);
    GPUCI_BENCHMARK_END()

    gpuci_check_error("saxpy");
    gpuci_print_results();
}
