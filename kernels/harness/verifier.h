#pragma once

#include "known_answer.h"

namespace gpuci::harness {

/// Compares untimed runs of the subject with the check's reference. Each method throws WrongOutput if they differ.
class Verifier {
public:
    Verifier(Device& device, const Case& timed, const Check& check);

    /// Makes the subject's first run, on the case's own inputs.
    void checkFirstRun(Workload& subject);
    /// The same in a search. It uses the answer that an earlier case left, or leaves its own.
    void checkFirstRun(Workload& subject, std::optional<KnownAnswer>& known);
    /// Tries inputs that the subject has not seen: some like those that it was timed on, and then signed ones.
    void checkAfterTiming(std::optional<Workload>& subject);

    const std::vector<std::string>& warnings() const { return m_warnings; }

private:
    using Arrays = std::vector<HostArray>;

    void judge(Workload& subject, const Inputs& inputs);
    void checkSignedInputs(Workload& subject);
    /// Fills the subject's buffers, and gives those that the reference shares.
    Arrays prepare(Workload& subject, const Inputs& inputs) const;
    Arrays run(Workload& subject);
    void runInPlace(Workload& subject);
    Arrays outputsOf(Workload& subject) const;
    Arrays expect(const Inputs& inputs, const Arrays& values);
    std::vector<Output> pair(Arrays actual, Arrays expected) const;

    Device& m_device;
    const Case& m_case;
    const Check& m_check;
    Element m_coarsest;
    std::optional<Workload> m_reference; ///< It lives on, since it may keep its buffers' addresses.
    double m_referenceSeconds = 0;
    std::vector<std::size_t> m_nonFinite; ///< Among the first expected values.
    const KnownAnswer* m_known = nullptr; ///< If that gave them, they are yet to be counted.
    double m_mostChanged = 0; ///< The largest share of a checked buffer that a run has changed.
    std::vector<std::string> m_warnings;
};

} // namespace gpuci::harness
