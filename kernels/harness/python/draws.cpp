#include "draws.h"

namespace gpuci::harness {

Draws::Draws(const Interpreter& python, Device& device, std::uint64_t seed, const std::vector<Tensor>& first)
    : m_python(python)
    , m_device(device)
    , m_seed(seed)
    , m_draws{{seed, copyOf(first)}}
{
}

std::shared_ptr<Memory> Draws::of(std::size_t tensor, std::uint64_t seed)
{
    if (!m_fixed && m_draws.count(seed) == 0) {
        m_draws.erase(m_draws.upper_bound(m_seed + 1), m_draws.end());
        const Reply drawn = m_python.ask("draw", Use::Subject, {{}, {}, seed - m_seed});
        const bool fitsInPlace = drawn.number != 0;
        m_constant = fitsInPlace && m_draws.size() == 1 && equalsFirst(drawn.tensors);
        m_fixed = !fitsInPlace || m_constant;
        if (!m_fixed)
            m_draws[seed] = copyOf(drawn.tensors);
        m_python.ask("forget");
    }
    return m_draws.at(m_fixed ? m_seed : seed).at(tensor);
}

Draws::Draw Draws::copyOf(const std::vector<Tensor>& tensors) const
{
    Draw draw;
    m_device.synchronize();
    for (const Tensor& tensor : tensors)
        draw.emplace_back(m_device.allocate(tensor.spanBytes()))->copy(*m_device.borrow(tensor.begin()), 0, tensor.spanBytes());
    m_device.synchronize();
    return draw;
}

/// It reads all tensors a piece at a time, so a random one soon ends it.
bool Draws::equalsFirst(const std::vector<Tensor>& tensors) const
{
    constexpr std::size_t piece = 1 << 20;
    std::size_t largest = 0;
    for (const Tensor& tensor : tensors)
        largest = std::max(largest, tensor.spanBytes());
    m_device.synchronize();
    for (std::size_t start = 0; start < largest; start += piece) {
        for (std::size_t i = 0; i < tensors.size(); ++i) {
            if (start >= tensors[i].spanBytes())
                continue;
            std::string first(std::min(piece, tensors[i].spanBytes() - start), '\0');
            std::string drawn = first;
            m_draws.at(m_seed)[i]->read(start, first.data(), first.size());
            m_device.borrow(tensors[i].begin())->read(start, drawn.data(), drawn.size());
            if (first != drawn)
                return false;
        }
    }
    return largest > 0;
}

} // namespace gpuci::harness
