// The reference kernels in a plain event loop: 3 warm-up runs, then the median of 10. With an
// argument it only launches them and cuBLAS, for Nsight Compute to time.

#include "../../kernels/examples/sgemm_cublas.cu"
#include "../../kernels/reference/reference.cu"

#include <algorithm>
#include <cstdio>

__global__ void scatter(float* values)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned bits = i * 2654435761u;
    bits = (bits ^ bits >> 15) * 2246822519u;
    values[i] = (bits >> 8) / 16777216.0f;
}

template <class Launch> void time(const char* name, int runs, Launch launch)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    float times[13] = {};
    for (int run = 0; run < runs; ++run) {
        cudaEventRecord(start);
        launch();
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&times[run], start, stop);
    }
    std::sort(times + 3, times + 13);
    std::printf("%s %f\n", name, 1000 * times[8]);
}

int main(int argc, char**)
{
    const int runs = argc > 1 ? 5 : 13;
    float *x, *y, *z;
    for (float** buffer : {&x, &y, &z}) {
        cudaMalloc(buffer, sizeof(float) << 26);
        scatter<<<1 << 18, 256>>>(*buffer);
    }
    time("empty", runs, [&] { empty<<<1, 1>>>(); });
    time("spin10", runs, [&] { spin10<<<1, 1>>>(); });
    time("spin100", runs, [&] { spin100<<<1, 1>>>(); });
    time("saxpy1M", runs, [&] { saxpy<<<1 << 12, 256>>>(2, x, y, 1 << 20); });
    time("saxpy64M", runs, [&] { saxpy<<<1 << 18, 256>>>(2, x, y, 1 << 26); });
    time("sgemm", runs, [&] { sgemm<<<dim3(64, 64), dim3(16, 16)>>>(1024, x, y, z); });
    cublasHandle_t handle;
    cublasCreate(&handle);
    time("cublas", runs, [&] { run_cublas(handle, 4096, x, y, z); });
}
