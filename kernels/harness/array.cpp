#include "array.h"

#include "elements.h"

#include <fstream>

namespace gpuci::harness {
namespace {

constexpr std::size_t guardBytes = 16384;
constexpr std::size_t copyUnit = 16;

/// Read as any float type this is NaN, so reading past a buffer spoils the output too. It differs
/// from the NaN that devices produce, so writing such a result back still shows.
std::string guardBand(std::size_t start)
{
    std::string band(guardBytes, '\0');
    for (std::size_t i = 0; i < band.size(); ++i)
        band[i] = (start + i) % 2 == 0 ? '\xf9' : '\xff';
    return band;
}

/// FNV-1a.
std::uint64_t seedFor(std::uint64_t seed, const std::string& name)
{
    for (const char c : name)
        seed = (seed ^ static_cast<unsigned char>(c)) * 0x100000001b3ULL;
    return seed;
}

void generate(Device& device, Memory& memory, std::uint64_t offset, const Buffer& buffer, std::uint64_t seed, std::uint64_t first)
{
    const Fill& fill = buffer.fill;
    const std::uint64_t steps = encode(buffer.element, fill.high) - first;
    runSupport(device, "gpuci_fill", buffer.count,
        {memory.at(0), Value::of(offset), Value::of(buffer.count), Value::of(buffer.element),
            Value::of(static_cast<int>(sizeOf(buffer.element))), Value::of(fill.kind), Value::of(seed), Value::of(first),
            Value::of(std::max(steps, steps + 1)), Value::of(static_cast<float>(fill.low)),
            Value::of(static_cast<float>(fill.high - fill.low))});
}

void fillWithBits(Device& device, Memory& memory, std::uint64_t offset, Element element, std::uint64_t count, std::uint64_t bits)
{
    Buffer buffer;
    buffer.element = element;
    buffer.count = count;
    buffer.fill.kind = Fill::Kind::Constant;
    generate(device, memory, offset, buffer, 0, bits);
}

} // namespace

HostArray HostArray::fromFile(const Buffer& buffer)
{
    HostArray values{buffer.fill.fileElement, std::vector<unsigned char>(buffer.count * sizeOf(buffer.fill.fileElement))};
    std::ifstream file(buffer.fill.path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(buffer.fill.fileOffset));
    if (!file.read(reinterpret_cast<char*>(values.bytes.data()), static_cast<std::streamsize>(values.bytes.size())))
        throw std::runtime_error("cannot read the file for " + buffer.name);
    return values;
}

std::size_t HostArray::count() const
{
    return bytes.size() / sizeOf(element);
}

double HostArray::at(std::size_t index) const
{
    return decode(element, &bytes[index * sizeOf(element)]);
}

HostArray HostArray::convertedTo(Element other) const
{
    HostArray converted{other, std::vector<unsigned char>(count() * sizeOf(other))};
    for (std::size_t i = 0; i < count(); ++i) {
        const std::uint64_t bits = encode(other, at(i));
        std::memcpy(&converted.bytes[i * sizeOf(other)], &bits, sizeOf(other));
    }
    return converted;
}

void runSupport(Device& device, const std::string& kernel, std::uint64_t items, const std::vector<Value>& arguments)
{
    constexpr std::uint32_t block = 256;
    // A GPU wants a grid that strides; a CPU wants each work-item to stay in one place.
    const std::uint64_t mostBlocks = device.facts().gpu ? 32ULL * static_cast<unsigned>(device.facts().multiprocessors) : 1U << 22;
    Geometry geometry;
    geometry.block[0] = items > 1 ? block : 1;
    geometry.grid[0] = static_cast<std::uint32_t>(std::clamp<std::uint64_t>((items + block - 1) / block, 1, mostBlocks));
    device.support(kernel).launch(geometry, arguments);
}

void zeroMemory(Device& device, Memory& memory, std::uint64_t bytes)
{
    fillWithBits(device, memory, 0, Element::U64, bytes / sizeOf(Element::U64), 0);
}

DeviceArray::DeviceArray(Device& device, Buffer buffer, Guards guards)
    : m_device(device)
    , m_buffer(std::move(buffer))
    , m_bytes(m_buffer.count * sizeOf(m_buffer.element))
    , m_offset(guards == Guards::Bands ? guardBytes : 0)
    , m_allocated(
          guards == Guards::Bands ? ((m_bytes + copyUnit - 1) / copyUnit * copyUnit) + (2 * guardBytes) : std::max<std::size_t>(m_bytes, 1))
    , m_memory(device.allocate(m_allocated))
{
    if (guards == Guards::None)
        return;
    for (const std::size_t start : {std::size_t{0}, guardBytes + m_bytes})
        m_memory->write(start, guardBand(start).data(), guardBytes);
}

Value DeviceArray::pointer() const
{
    return m_memory->at(m_offset);
}

void DeviceArray::fill(std::uint64_t seed)
{
    if (m_buffer.fill.kind == Fill::Kind::File)
        upload(HostArray::fromFile(m_buffer));
    else
        generate(m_device, *m_memory, m_offset, m_buffer, seedFor(seed, m_buffer.name), encode(m_buffer.element, m_buffer.fill.low));
}

void DeviceArray::poison(std::uint64_t integerPattern)
{
    fillWithBits(m_device, *m_memory, m_offset, m_buffer.element, m_buffer.count, isFloat(m_buffer.element) ? ~0ULL : integerPattern);
}

void DeviceArray::upload(const HostArray& values)
{
    if (values.element == m_buffer.element)
        m_memory->write(m_offset, values.bytes.data(), m_bytes);
    else
        m_memory->write(m_offset, values.convertedTo(m_buffer.element).bytes.data(), m_bytes);
}

HostArray DeviceArray::download() const
{
    HostArray values{m_buffer.element, std::vector<unsigned char>(m_bytes)};
    m_memory->read(m_offset, values.bytes.data(), m_bytes);
    return values;
}

void DeviceArray::remember()
{
    if (!m_remembered)
        m_remembered = m_device.allocate(m_allocated);
    copy(*m_remembered, *m_memory);
}

void DeviceArray::restore()
{
    if (m_remembered)
        copy(*m_memory, *m_remembered);
}

void DeviceArray::copy(Memory& to, Memory& from)
{
    const std::uint64_t units = m_allocated / copyUnit;
    runSupport(m_device, "gpuci_copy", units, {to.at(0), from.at(0), Value::of(units)});
    // Only a buffer without guards has such a tail.
    if (std::string tail(m_allocated % copyUnit, '\0'); !tail.empty()) {
        from.read(units * copyUnit, tail.data(), tail.size());
        to.write(units * copyUnit, tail.data(), tail.size());
    }
}

void DeviceArray::checkGuards() const
{
    if (m_offset == 0)
        return;
    for (const std::size_t start : {guardBytes + m_bytes, std::size_t{0}}) {
        std::string found(guardBytes, '\0');
        m_memory->read(start, found.data(), guardBytes);
        const std::string expected = guardBand(start);
        const auto offset = std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin();
        if (static_cast<std::size_t>(offset) == guardBytes)
            continue;
        const auto size = static_cast<double>(sizeOf(m_buffer.element));
        const double index = std::floor((static_cast<double>(start) + static_cast<double>(offset) - guardBytes) / size);
        throw WrongOutput("wrote " + std::string(start == 0 ? "before the start" : "past the end") + " of " + m_buffer.name + ": element "
            + std::to_string(static_cast<long long>(index)) + " of " + std::to_string(m_buffer.count));
    }
}

} // namespace gpuci::harness
