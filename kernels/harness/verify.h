#pragma once

#include "workload.h"

namespace gpuci::harness {

/// What an integer `out` buffer holds before the timed code runs. The reference's holds another
/// pattern, so that elements which neither writes do not pass.
inline constexpr std::uint64_t subjectPoison = 0xa5a5a5a5a5a5a5a5;

/// Throws WrongOutput unless `actual` matches `expected`. Returns a warning, or "".
std::string compareOutput(const std::string& name, const HostArray& actual, const HostArray& expected, const Check& check);

/// Runs `subject` once on the inputs that `seed` gives and compares its outputs. Returns warnings.
std::vector<std::string> verify(Device& device, Workload& subject, const Check& check, std::uint64_t seed);

} // namespace gpuci::harness
