#pragma once

#include "core/engine/trial.h"

#include <QJsonObject>

namespace gpuci {

/// Files what one process measured: the harness's record, or one for each of a program's timed blocks.
/// If the process had to use a later timer than was asked for, the trial starts again with that one.
void addProcess(Trial& trial, const std::vector<QJsonObject>& records, int order);

/// Drops the trial's samples, if they came from an earlier timer than this one.
void fallBack(Trial& trial, harness::TimerKind timer);

} // namespace gpuci
