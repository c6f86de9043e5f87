// The launches and inputs of peers.cu as NVBench benchmarks, for gpu.py's --nvbench.

#include "../../kernels/examples/sgemm_cublas.cu"
#include "../../kernels/reference/reference.cu"

#include <nvbench/nvbench.cuh>

#include <stdexcept>

__global__ void scatter(float* values)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned bits = i * 2654435761u;
    bits = (bits ^ bits >> 15) * 2246822519u;
    values[i] = (bits >> 8) / 16777216.0f;
}

struct Input {
    float* values = nullptr;

    Input()
    {
        NVBENCH_CUDA_CALL(cudaMalloc(&values, sizeof(float) << 26));
        scatter<<<1 << 18, 256>>>(values);
        NVBENCH_CUDA_CALL(cudaDeviceSynchronize());
    }
    Input(const Input&) = delete;
    ~Input() { cudaFree(values); }
};

template <class Launch> void measure(nvbench::state& state, Launch launch)
{
    // NVBench would time a launch that was refused, so one is checked first.
    launch(state.get_cuda_stream());
    NVBENCH_CUDA_CALL(cudaGetLastError());
    NVBENCH_CUDA_CALL(cudaDeviceSynchronize());
    state.exec([&](nvbench::launch& run) { launch(run.get_stream()); });
}

template <void (*Kernel)()> void one_thread(nvbench::state& state)
{
    measure(state, [](cudaStream_t stream) { Kernel<<<1, 1, 0, stream>>>(); });
}

template <int N> void saxpy_of(nvbench::state& state)
{
    Input x, y;
    measure(state, [&](cudaStream_t stream) { saxpy<<<N / 256, 256, 0, stream>>>(2, x.values, y.values, N); });
}

void time_sgemm(nvbench::state& state)
{
    Input x, y, z;
    measure(state, [&](cudaStream_t stream) { sgemm<<<dim3(64, 64), dim3(16, 16), 0, stream>>>(1024, x.values, y.values, z.values); });
}

void check(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        throw std::runtime_error(cublasGetStatusString(status));
}

void time_cublas(nvbench::state& state)
{
    Input x, y, z;
    cublasHandle_t handle;
    check(cublasCreate(&handle));
    check(cublasSetStream(handle, state.get_cuda_stream()));
    measure(state, [&](cudaStream_t) { check(run_cublas(handle, 4096, x.values, y.values, z.values)); });
    cublasDestroy(handle);
}

// NVBENCH_BENCH takes only a plain identifier.
constexpr auto time_empty = one_thread<empty>;
constexpr auto time_spin10 = one_thread<spin10>;
constexpr auto time_spin100 = one_thread<spin100>;
constexpr auto time_saxpy1M = saxpy_of<1 << 20>;
constexpr auto time_saxpy64M = saxpy_of<1 << 26>;

NVBENCH_BENCH(time_empty).set_name("empty");
NVBENCH_BENCH(time_spin10).set_name("spin10");
NVBENCH_BENCH(time_spin100).set_name("spin100");
NVBENCH_BENCH(time_saxpy1M).set_name("saxpy1M");
NVBENCH_BENCH(time_saxpy64M).set_name("saxpy64M");
NVBENCH_BENCH(time_sgemm).set_name("sgemm");
NVBENCH_BENCH(time_cublas).set_name("cublas");
