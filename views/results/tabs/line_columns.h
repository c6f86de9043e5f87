#pragma once

#include "views/results/table_model.h"

namespace gpuci::views {

/// For the hot lines of `row`, which must have a profile. `others` are the same case on other GPUs.
std::vector<Column> lineColumns(const Row& row, const std::vector<const Row*>& others, bool withBaseline, const Look& look);

} // namespace gpuci::views
