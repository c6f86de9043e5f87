// stream OPERATION MEBIBYTES: the memory bandwidth of a simple kernel over arrays of that size.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__device__ size_t element()
{
    return static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

__global__ void copy(float* out, const float* x, const float*)
{
    out[element()] = x[element()];
}

__global__ void scale(float* out, const float* x, const float*)
{
    out[element()] = 3 * x[element()];
}

__global__ void triad(float* out, const float* x, const float* y)
{
    out[element()] = 3 * x[element()] + y[element()];
}

struct Operation {
    std::string name;
    void (*kernel)(float*, const float*, const float*);
    int arrays; // that it reads or writes
    float ofX, ofY; // the result is ofX * x + ofY * y
};

static void check(cudaError_t error)
{
    if (error == cudaSuccess)
        return;
    std::printf("FAIL: %s\n", cudaGetErrorString(error));
    std::exit(1);
}

static int measure(const Operation& operation, size_t bytes)
{
    constexpr int block = 256, warmups = 10, runs = 50;
    const size_t count = bytes / sizeof(float);
    std::vector<float> host(2 * count);
    for (size_t i = 0; i < host.size(); ++i)
        host[i] = static_cast<float>(i % 1021); // small whole numbers, so that the results are exact
    float* in = nullptr;
    float* out = nullptr;
    check(cudaMalloc(&in, 2 * bytes));
    check(cudaMalloc(&out, bytes));
    check(cudaMemcpy(in, host.data(), 2 * bytes, cudaMemcpyHostToDevice));
    check(cudaMemset(out, 0xff, bytes));

    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    for (int run = -warmups; run < runs; ++run) {
        if (run == 0)
            check(cudaEventRecord(start));
        operation.kernel<<<static_cast<unsigned>(count / block), block>>>(out, in, in + count);
    }
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));

    std::vector<float> result(count);
    check(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < count; ++i) {
        if (result[i] != operation.ofX * host[i] + operation.ofY * host[count + i]) {
            std::printf("FAIL: element %zu is %g\n", i, result[i]);
            return 1;
        }
    }
    std::printf("bandwidth: %.1f GB/s\nPASSED\n", 1e-6 * operation.arrays * bytes * runs / milliseconds);
    return 0;
}

int main(int argc, char** argv)
{
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        std::puts("no CUDA device");
        return 77;
    }
    const Operation operations[] = {{"copy", copy, 2, 1, 0}, {"scale", scale, 2, 3, 0}, {"triad", triad, 3, 3, 1}};
    for (const Operation& operation : operations)
        if (argc == 3 && operation.name == argv[1])
            return measure(operation, std::stoull(argv[2]) << 20);
    std::fprintf(stderr, "usage: stream copy|scale|triad MEBIBYTES\n");
    return 2;
}
