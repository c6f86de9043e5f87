#pragma once

#include "interpreter.h"

namespace gpuci::harness {

/// What a benchmark's `inputs` function has made for each seed, kept on the device. Subject and reference share it.
class Draws {
public:
    /// `first` are the subject's tensors, as they were made for the case's seed.
    Draws(const Interpreter& python, Device& device, std::uint64_t seed, const std::vector<Tensor>& first);

    static constexpr auto unchanging = "they do not change with the seed. Make them with random numbers";

    std::shared_ptr<Memory> of(std::size_t tensor, std::uint64_t seed);
    /// From now on, every seed gives the first draw.
    void fix(const std::string& reason);
    /// Why all draws are the same, or "".
    const std::string& whyFixed() const { return m_whyFixed; }

private:
    using Draw = std::vector<std::shared_ptr<Memory>>;

    Draw copyOf(const std::vector<Tensor>& tensors) const;
    bool equalsFirst(const std::vector<Tensor>& tensors) const;

    const Interpreter& m_python;
    Device& m_device;
    std::uint64_t m_seed;
    std::map<std::uint64_t, Draw> m_draws; ///< The two that timed runs take turns on, and the latest other one.
    std::string m_whyFixed;
};

} // namespace gpuci::harness
