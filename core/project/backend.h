#pragma once

#include <QStringList>
#include <optional>
#include <set>

namespace gpuci {

/// The toolchain and the API that reach a device. Python has whichever API its host's frameworks use, as Device::api says.
/// None is for work that needs no toolchain of ours, and stays last.
enum class Backend { Cuda, Hip, OpenCl, Python, None };

/// All that differs between back ends, but for their scripts. Other code asks this, and never names a back end.
/// No field has a default, so a row that leaves one out does not compile.
struct BackendTraits {
    QString name; ///< In project files, results and its script's name.
    QString title;
    QStringList suffixes; ///< Of its source files. Our own files get the first.
    QString driverFix;
    QString runtimeInclude; ///< What a file of kernels must start with.
    QString architecturePrefix; ///< Empty if --arch does not apply.
    int capabilityDigits; ///< How many digits after that prefix give CC.
    QString anyArchitecture; ///< For the preprocessor, which needs one.
    int vectorBytes; ///< The width that its arithmetic needs to reach a CPU's peak; 0 for scalars.
    bool compiledByDriver; ///< So it builds on a device, and has no host code of its own.
    bool usesNvcc; ///< So it has `nvcc_flags`, CUPTI, Nsight Compute and compute-sanitizer.
    bool interpreted; ///< So the harness lives in its interpreter, and nothing of the user's is built.
};

const BackendTraits& traitsOf(Backend backend);

std::set<Backend> allBackends();
/// All but None.
std::set<Backend> deviceBackends();
/// For a result's `backend`, which an imported one may spell in any way. None if it is not one of ours.
const BackendTraits& traitsNamed(const QString& name);
/// The back end that a file's suffix stands for.
std::optional<Backend> backendOfFile(const QString& path);

inline bool isPythonFile(const QString& path)
{
    return traitsOf(backendOfFile(path).value_or(Backend::None)).interpreted;
}

inline QString nameOf(Backend backend)
{
    return traitsOf(backend).name;
}

} // namespace gpuci
