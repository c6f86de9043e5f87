#pragma once

#include "core/compare/compare.h"

namespace gpuci {

/// How verdicts behave on one case and machine when nothing has changed.
struct Calibration {
    const CaseResult* row = nullptr;
    int comparisons = 0;
    int falseAlarms = 0;
    int undecided = 0;
    double spread = 0; ///< The relative standard deviation between processes.
    double smallestChange = 0; ///< That is significant four times in five, at the first look.
};

/// Both sides are the same code. Their processes are cut into reports of `processes` a side, and
/// each report is judged as a real one would be.
std::vector<Calibration> calibrate(
    const std::vector<CaseResult>& baseline, const std::vector<CaseResult>& rows, int processes, const Judging& judging);

} // namespace gpuci
