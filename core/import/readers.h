#pragma once

#include "core/result/result.h"

#include <QJsonObject>

namespace gpuci {

// `path` is where the JSON came from.

std::vector<CaseResult> readGoogleBenchmark(const QJsonObject& file, const QString& path);
std::vector<CaseResult> readNvbench(const QJsonObject& file, const QString& path);

} // namespace gpuci
