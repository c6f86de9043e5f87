#pragma once

#include "core/result/result.h"

namespace gpuci {

void printResultTable(const Run& run, bool verbose);

QString statusWords(const CaseResult& row);

} // namespace gpuci
