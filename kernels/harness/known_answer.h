#pragma once

#include "comparison.h"
#include "workload.h"

namespace gpuci::harness {

/// A reference's outputs, kept on the device. A search checks many kernels against the same ones, and doing that on the
/// host takes longer than timing them.
class KnownAnswer {
public:
    /// All that decides the expected outputs and their tolerances, or "" if they cannot be kept.
    static std::string questionOf(const Case& timed, const Check& check);

    /// `reference` has just run on the case's own inputs.
    KnownAnswer(std::string question, const Check& check, Workload& reference);

    bool answers(const std::string& question) const { return question == m_question; }
    /// False also where only the host can tell.
    bool matches(Device& device, Workload& subject, const Check& check) const;
    const std::vector<HostArray>& values() const { return m_values; }

private:
    std::string m_question;
    std::vector<HostArray> m_values;
    std::vector<std::unique_ptr<Memory>> m_snapshots;
    std::vector<Tolerance> m_tolerances;
};

} // namespace gpuci::harness
