#pragma once

#include <QStringList>

namespace gpuci {

/// `Program` is a command that needs no toolchain of ours.
enum class Backend { Cuda, Hip, OpenCl, Program };

inline const QStringList backendNames{"cuda", "hip", "opencl", "program"};

inline QString nameOf(Backend backend)
{
    return backendNames[static_cast<qsizetype>(backend)];
}

inline QString titleOf(Backend backend)
{
    return QStringList{"CUDA", "HIP", "OpenCL", "program"}[static_cast<qsizetype>(backend)];
}

} // namespace gpuci
