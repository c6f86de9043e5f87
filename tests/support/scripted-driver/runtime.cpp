// As much of the CUDA runtime as the tests' host code uses, on the scripted driver. NVIDIA's own
// needs the real driver's private interfaces, so the tests link this one in its place.

#include "device.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <map>
#include <utility>

namespace {

using scripted::Work;

struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t sharedBytes = 0;
    cudaStream_t stream = nullptr;
};

Configuration pushed;
cudaError_t lastError = cudaSuccess;
std::map<const void*, std::string> kernels;

cudaError_t transfer(Work::Kind kind, std::size_t bytes, cudaStream_t stream)
{
    scripted::queue({.kind = kind, .bytes = bytes, .defaultStream = stream == nullptr});
    return cudaSuccess;
}

} // namespace

// clang-format off
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }
const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "invalid configuration argument"; }
cudaError_t cudaDeviceSynchronize() { cuCtxSynchronize(); return cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { *stream = reinterpret_cast<cudaStream_t>(&pushed); return cudaSuccess; }
cudaError_t cudaMemsetAsync(void*, int, size_t bytes, cudaStream_t stream) { return transfer(Work::Kind::Memset, bytes, stream); }
cudaError_t cudaMemcpyAsync(void*, const void*, size_t bytes, cudaMemcpyKind, cudaStream_t stream) { return transfer(Work::Kind::Copy, bytes, stream); }

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void**, size_t, cudaStream_t stream)
{
    if (grid.x * grid.y * grid.z == 0 || block.x * block.y * block.z > 1024)
        return lastError = cudaErrorInvalidConfiguration;
    scripted::queue({.name = kernels.at(function), .x = grid.x, .y = grid.y, .z = grid.z, .defaultStream = stream == nullptr});
    return cudaSuccess;
}

// What nvcc writes for a file's kernels, and for <<<...>>>.
void** __cudaRegisterFatBinary(void*) { static void* handle = nullptr; return &handle; }
void __cudaRegisterFatBinaryEnd(void**) { }
void __cudaUnregisterFatBinary(void**) { }
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int) { }
void __cudaRegisterFunction(void**, const char* function, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*, int*) { kernels[function] = name; }
cudaError_t __cudaGetKernel(const void** kernel, const void* function) { *kernel = function; return cudaSuccess; }
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream) { return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream); }
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) { pushed = {grid, block, shared, stream}; return 0; }

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, cudaStream_t* stream)
{
    *grid = pushed.grid;
    *block = pushed.block;
    *shared = pushed.sharedBytes;
    *stream = pushed.stream;
    return cudaSuccess;
}

}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// clang-format on
