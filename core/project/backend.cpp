#include "core/project/backend.h"

#include <QFileInfo>

namespace gpuci {

const BackendTraits& traitsOf(Backend backend)
{
    static const BackendTraits cuda{"cuda", "CUDA", {"cu", "cuh"}, "Use a machine with an NVIDIA GPU, on which nvidia-smi works.", {},
        "sm_", 3, "sm_80", 0, false, true, false};
    static const BackendTraits hip{"hip", "HIP", {"hip"}, "Use a machine with an AMD GPU, which has /dev/kfd.",
        "#include <hip/hip_runtime.h>\n", "gfx", 2, "gfx90a", 0, false, false, false};
    static const BackendTraits openCl{"opencl", "OpenCL", {"cl"}, "Install the GPU's OpenCL driver or, for the CPU, pocl-opencl-icd.", {},
        {}, 0, {}, 64, true, false, false};
    static const BackendTraits python{"python", "Python", {"py"}, {}, {}, {}, 0, {}, 0, false, false, true};
    static const BackendTraits none{"program", "program", {}, {}, {}, {}, 0, {}, 0, false, false, false};
    switch (backend) {
    case Backend::Cuda: return cuda;
    case Backend::Hip: return hip;
    case Backend::OpenCl: return openCl;
    case Backend::Python: return python;
    case Backend::None: break;
    }
    return none;
}

std::set<Backend> allBackends()
{
    std::set<Backend> all;
    for (int each = 0; each <= static_cast<int>(Backend::None); ++each)
        all.insert(static_cast<Backend>(each));
    return all;
}

std::set<Backend> deviceBackends()
{
    std::set<Backend> all = allBackends();
    all.erase(Backend::None);
    return all;
}

const BackendTraits& traitsNamed(const QString& name)
{
    for (const Backend backend : deviceBackends())
        if (nameOf(backend) == name)
            return traitsOf(backend);
    return traitsOf(Backend::None);
}

std::optional<Backend> backendOfFile(const QString& path)
{
    for (const Backend backend : deviceBackends())
        if (traitsOf(backend).suffixes.contains(QFileInfo(path).suffix().toLower()))
            return backend;
    return std::nullopt;
}

} // namespace gpuci
