#pragma once

#include "core/result/result.h"

#include <QDir>

namespace gpuci {

/// Adds to a new baseline those rows of the old one that it has nothing in place of, each with the sources that it was
/// measured on, and says how many. `attempted` are all the rows of the new run, fit or not.
/// Rows go only if they were measured anew, or if the whole project ran and no longer has them.
size_t keepOtherRows(Run& baseline, const std::vector<CaseResult>& attempted, const Run& old, const QDir& project);

} // namespace gpuci
