#pragma once

#include "core/text/parameters.h"
#include "remote/file_bundle.h"

#include <map>

namespace gpuci {

/// What a GPU MODE problem's task.yml says. Paths lead from the project's folder.
struct GpuModeTask {
    QString path;
    std::map<QString, QString> files; ///< By the names that they must have beside the submission.
    std::vector<Parameters> tests; ///< Each has the arguments of generate_input().
    std::vector<Parameters> benchmarks;
};

using FindFile = std::function<std::optional<remote::File>(const QString& path)>;

/// Nothing unless the source has a custom_kernel, and a task.yml beside it. Throws InputError if that cannot be run.
std::optional<GpuModeTask> readGpuModeTask(const QString& source, const FindFile& find);

} // namespace gpuci
