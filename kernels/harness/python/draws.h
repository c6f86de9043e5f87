#pragma once

#include "interpreter.h"

namespace gpuci::harness {

/// What a benchmark's `inputs` function has made for each seed, kept on the device. Subject and reference share it.
class Draws {
public:
    /// `first` are the subject's tensors, as they were made for the case's seed.
    Draws(const Interpreter& python, Device& device, std::uint64_t seed, const std::vector<Tensor>& first);

    std::shared_ptr<Memory> of(std::size_t tensor, std::uint64_t seed);
    /// From now on, every seed gives the first draw.
    void fix() { m_fixed = true; }
    bool isFixed() const { return m_fixed; }
    /// Whether other seeds do give other inputs, which only cannot take the place of the first.
    bool hidesOthers() const { return m_fixed && !m_constant; }

private:
    using Draw = std::vector<std::shared_ptr<Memory>>;

    Draw copyOf(const std::vector<Tensor>& tensors) const;
    bool equalsFirst(const std::vector<Tensor>& tensors) const;

    const Interpreter& m_python;
    Device& m_device;
    std::uint64_t m_seed;
    std::map<std::uint64_t, Draw> m_draws; ///< The two that timed runs take turns on, and the latest other one.
    bool m_fixed = false;
    bool m_constant = false;
};

} // namespace gpuci::harness
