#pragma once

#include "device.h"

namespace gpuci::harness {

/// Values in host memory.
struct HostArray {
    Element element = Element::Opaque;
    std::vector<unsigned char> bytes;

    static HostArray fromFile(const Buffer& buffer);
    std::size_t count() const;
    double at(std::size_t index) const;
    HostArray convertedTo(Element other) const;
};

/// Runs one of the support kernels over `items` items.
void runSupport(Device& device, const std::string& kernel, std::uint64_t items, const std::vector<Value>& arguments);

void zeroMemory(Device& device, Memory& memory, std::uint64_t bytes);

/// Guard bands show a stray write, but would hide it from a sanitizer.
enum class Guards { Bands, None };

/// A buffer on the device.
class DeviceArray {
public:
    DeviceArray(Device& device, Buffer buffer, Guards guards = Guards::Bands);

    const Buffer& buffer() const { return m_buffer; }
    Value pointer() const;

    /// Follows the buffer's recipe. The same seed and name give the same values on every back end.
    void fill(std::uint64_t seed);
    /// Fills with NaN, or with `integerPattern`, so that an element which is never written shows.
    void poison(std::uint64_t integerPattern);
    void upload(const HostArray& values);
    HostArray download() const;

    /// Keeps a copy that restore() queues back.
    void remember();
    void restore();

    /// Throws WrongOutput if anything was written outside the buffer.
    void checkGuards() const;

private:
    void copy(Memory& to, Memory& from);

    Device& m_device;
    Buffer m_buffer;
    std::size_t m_bytes;
    std::size_t m_offset; ///< Of the data in the allocation.
    std::size_t m_allocated;
    std::unique_ptr<Memory> m_memory;
    std::unique_ptr<Memory> m_remembered;
};

} // namespace gpuci::harness
