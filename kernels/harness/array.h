#pragma once

#include "device.h"

namespace gpuci::harness {

/// Values in host memory.
struct HostArray {
    Element element = Element::Opaque;
    std::vector<unsigned char> bytes;

    static HostArray zeros(Element element, std::size_t bytes);
    static HostArray fromFile(const Buffer& buffer);
    std::size_t count() const { return bytes.size() / sizeOf(element); }
    double at(std::size_t index) const { return decode(element, &bytes[index * sizeOf(element)]); }
    HostArray convertedTo(Element other) const;
    /// Without every fourth element.
    HostArray withoutPadding() const;
};

/// Runs one of the support kernels over `items` items.
void runSupport(Device& device, const std::string& kernel, std::uint64_t items, const std::vector<Value>& arguments);

void zeroMemory(Device& device, Memory& memory, std::uint64_t bytes);
/// Queues reads that bring it into the cache.
void readMemory(Device& device, Memory& memory, std::uint64_t bytes, int passes, std::size_t start = 0);

/// One draw of the random inputs. The same draw and name give the same values on every back end.
struct Inputs {
    std::uint64_t seed = 0;
    bool withSigns = false; ///< What is `signable` lies in [-1, 1).
};

/// What a scan on the device found in one buffer.
struct Tally {
    std::uint64_t count = 0;
    std::uint64_t hash = 0;
};

/// Where scans leave their sums, so that one read fetches those of all buffers.
class Tallies {
public:
    Tallies(Device& device, std::size_t most);

    /// Queues one of the scanning kernels of support_kernels.h.
    void scan(const std::string& kernel, std::uint64_t items, std::vector<Value> arguments);
    /// Waits for the scans since the last call.
    std::vector<Tally> take();

private:
    Device& m_device;
    std::size_t m_bytes;
    std::unique_ptr<Memory> m_sums;
    int m_queued = 0;
};

/// Whom a buffer serves. The subject's and the reference's integer outputs get different poison, so that elements which
/// neither writes do not pass. Under a tool there are no guard bands, since they would hide a stray write from a sanitizer.
enum class Use { Subject, Reference, Tool };

inline constexpr unsigned char poisonByte = 0xa5;
inline constexpr unsigned char referencePoisonByte = 0x5a;

/// The bits of an element that was never written.
std::uint64_t poisonFor(Element element, Use use);

/// A buffer on the device.
class DeviceArray {
public:
    /// `memory` is that of an earlier array of the same size, or null.
    DeviceArray(Device& device, Buffer buffer, Use use, std::shared_ptr<Memory> memory = {});
    /// In memory that is not ours, and so has no guard bands.
    DeviceArray(Device& device, Buffer buffer, void* address);

    const Buffer& buffer() const { return m_buffer; }
    Value pointer() const;
    const std::shared_ptr<Memory>& memory() const { return m_memory; }

    /// Follows the buffer's recipe. An `out` buffer gets NaN or a pattern, so that an element which is never written shows.
    void fill(const Inputs& inputs);
    /// From now on, fill() brings back what it holds now.
    void keep();
    /// The same for other values. They must lie as in a snapshot.
    void keep(std::shared_ptr<Memory> values);
    void upload(const HostArray& values);
    HostArray download() const;
    /// A copy of what it holds, on the device.
    std::unique_ptr<Memory> snapshot() const;
    HostArray download(Memory& snapshot) const;
    void bringIntoCache(int passes);

    /// Counts the elements that have changed since fill(), and hashes all.
    void tally(Tallies& tallies) const;
    /// Counts the elements that are not close to a snapshot's.
    void compare(Tallies& tallies, Memory& snapshot, double rtol, double atol) const;
    /// Throws WrongOutput if anything was written outside the buffer.
    void checkGuards() const;

private:
    std::vector<Value> scanned() const;

    Device& m_device;
    Buffer m_buffer;
    Use m_use;
    std::size_t m_bytes;
    std::size_t m_offset; ///< Of the data in the allocation.
    std::size_t m_allocated;
    std::size_t m_firstAligned = 0; ///< Where wide reads can start.
    std::shared_ptr<Memory> m_memory;
    std::shared_ptr<Memory> m_kept;
    std::vector<Value> m_recipe; ///< Of the last fill().
};

} // namespace gpuci::harness
