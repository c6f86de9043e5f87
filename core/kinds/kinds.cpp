#include "core/kernels/kernel_kind.h"
#include "core/programs/program_kind.h"

namespace gpuci {

std::span<const BenchmarkKind* const> kinds()
{
    static const std::array all{&programKind(), &kernelKind()};
    return all;
}

} // namespace gpuci
