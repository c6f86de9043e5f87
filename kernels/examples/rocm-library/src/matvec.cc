#include "matvec.h"

#include <hip/hip_runtime.h>
#include <stdexcept>
#include <utility>

static void check(hipError_t error)
{
    if (error != hipSuccess)
        throw std::runtime_error(hipGetErrorString(error));
}

__global__ void multiply(const float* matrix, const float* x, float* y, int size)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= size)
        return;
    float sum = 0;
    for (int column = 0; column < size; ++column)
        sum += matrix[static_cast<size_t>(column) * size + row] * x[column];
    y[row] = sum;
}

MatVec::MatVec(const std::vector<float>& matrix, const std::vector<float>& vector)
    : m_size(static_cast<int>(vector.size()))
{
    check(hipMalloc(&m_memory, (matrix.size() + 2 * vector.size()) * sizeof(float)));
    m_vector = m_memory + matrix.size();
    m_spare = m_vector + m_size;
    check(hipMemcpy(m_memory, matrix.data(), matrix.size() * sizeof(float), hipMemcpyHostToDevice));
    check(hipMemcpy(m_vector, vector.data(), vector.size() * sizeof(float), hipMemcpyHostToDevice));
}

MatVec::~MatVec()
{
    static_cast<void>(hipFree(m_memory));
}

void MatVec::apply()
{
    hipLaunchKernelGGL(multiply, dim3((m_size + 63) / 64), dim3(64), 0, 0, m_memory, m_vector, m_spare, m_size);
    check(hipGetLastError());
    check(hipDeviceSynchronize());
    std::swap(m_vector, m_spare);
}

std::vector<float> MatVec::vector() const
{
    std::vector<float> copy(m_size);
    check(hipMemcpy(copy.data(), m_vector, copy.size() * sizeof(float), hipMemcpyDeviceToHost));
    return copy;
}
