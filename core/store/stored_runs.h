#pragma once

#include "core/result/result.h"

#include <QDir>

namespace gpuci {

/// A result file, one of the project's baselines, or a run from the history.
Run findRun(const QString& name, const QDir& project);

/// The run `newName`, judged against the run `oldName`. Throws InputError if both are the same run.
Run compareStored(const QString& oldName, const QString& newName, const QDir& project, std::optional<double> threshold);

} // namespace gpuci
