#pragma once

#include "../array.h"

namespace gpuci::harness {

inline constexpr int mostAxes = 12;

/// Where an array of any framework lies. gpuci_host/tensors.py has the same fields.
struct Tensor {
    std::array<char, 96> name{};
    void* data = nullptr;
    Element element = Element::Opaque;
    int onHost = 0;
    int readOnly = 0;
    int axes = 0; ///< At least one. The last axis comes first.
    std::array<std::int64_t, mostAxes> shape{};
    std::array<std::int64_t, mostAxes> strides{}; ///< In elements.

    /// The elements that lie in a row from `data`.
    static Tensor flat(const Buffer& buffer, void* data, bool onHost);

    std::uint64_t count() const;
    /// The memory from its first byte to its last, which may hold gaps.
    char* begin() const;
    char* end() const;
    std::size_t spanBytes() const { return static_cast<std::size_t>(end() - begin()); }
    bool overlaps(const Tensor& other) const { return begin() < other.end() && other.begin() < end(); }
    bool isOn(const Device& device) const { return (onHost != 0) != device.facts().gpu; }
};

void* addressOf(const DeviceArray& array);

/// Queues a copy of its elements, in their order.
void gather(Device& device, const Tensor& from, DeviceArray& to);
std::uint64_t hashOf(Device& device, const Tensor& tensor);
/// Queues poison for all its elements.
void spoil(Device& device, const Tensor& tensor, Use use);

} // namespace gpuci::harness
