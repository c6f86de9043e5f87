#include "array.h"

#include "elements.h"
#include "host.h"

#include <fstream>
#include <utility>

namespace gpuci::harness {
namespace {

constexpr std::size_t guardBytes = 16384;
constexpr std::size_t readUnit = 16;
constexpr std::size_t lanes = 256; // as in support_kernels.h
constexpr std::uint64_t everyByte = 0x0101010101010101;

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

/// The RECIPE of support_kernels.h.
std::vector<Value> recipeOf(Element element, const Fill& fill, std::uint64_t seed, std::uint64_t first)
{
    const std::uint64_t steps = encode(element, fill.high) - first;
    return {Value::of(element), Value::of(static_cast<int>(sizeOf(element))), Value::of(fill.kind), Value::of(seed), Value::of(first),
        Value::of(std::max(steps, steps + 1)), Value::of(static_cast<float>(fill.low)),
        Value::of(static_cast<float>(fill.high - fill.low))};
}

std::vector<Value> recipeOf(Element element, Fill::Kind kind, std::uint64_t bits)
{
    Fill fill;
    fill.kind = kind;
    return recipeOf(element, fill, 0, bits);
}

std::vector<Value> operator+(std::vector<Value> first, const std::vector<Value>& rest)
{
    first.insert(first.end(), rest.begin(), rest.end());
    return first;
}

void generate(Device& device, Memory& memory, std::uint64_t offset, std::uint64_t count, const std::vector<Value>& recipe)
{
    runSupport(device, "gpuci_fill", count, std::vector{memory.at(0), Value::of(offset), Value::of(count)} + recipe);
}

} // namespace

HostArray HostArray::zeros(Element element, std::size_t bytes)
{
    HostArray values{element, {}};
    values.bytes.reserve(bytes);
    preferHugePages(values.bytes.data(), bytes);
    values.bytes.resize(bytes);
    return values;
}

HostArray HostArray::fromFile(const Buffer& buffer)
{
    HostArray values{buffer.fill.fileElement, std::vector<unsigned char>(buffer.count * sizeOf(buffer.fill.fileElement))};
    std::ifstream file(buffer.fill.path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(buffer.fill.fileOffset));
    if (!file.read(reinterpret_cast<char*>(values.bytes.data()), static_cast<std::streamsize>(values.bytes.size())))
        throw std::runtime_error("cannot read the file for " + buffer.name);
    return values;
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

HostArray HostArray::withoutPadding() const
{
    HostArray packed{element, {}};
    const std::size_t size = sizeOf(element);
    for (std::size_t i = 0; i < bytes.size(); ++i)
        if (i / size % 4 != 3)
            packed.bytes.push_back(bytes[i]);
    return packed;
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
    generate(device, memory, 0, bytes / sizeOf(Element::U64), recipeOf(Element::U64, Fill::Kind::Constant, 0));
}

void readMemory(Device& device, Memory& memory, std::uint64_t bytes, int passes, std::size_t start)
{
    const std::uint64_t units = (bytes - std::min<std::uint64_t>(start, bytes)) / readUnit;
    runSupport(device, "gpuci_read", units, {memory.at(start), Value::of(units), Value::of(passes), Value::of(0)});
}

Tallies::Tallies(Device& device, std::size_t most)
    : m_device(device)
    , m_bytes(std::max<std::size_t>(most, 1) * 2 * lanes * sizeof(std::uint32_t))
    , m_sums(device.allocate(m_bytes))
{
}

void Tallies::scan(const std::string& kernel, std::uint64_t items, std::vector<Value> arguments)
{
    if (m_queued == 0)
        zeroMemory(m_device, *m_sums, m_bytes);
    const DeviceFacts& facts = m_device.facts();
    const std::uint64_t threads =
        std::min<std::uint64_t>(items, lanes * (facts.gpu ? 8 : 2) * static_cast<unsigned>(facts.multiprocessors));
    const std::uint64_t chunk = facts.gpu ? 1 : (items + threads - 1) / threads;
    arguments.insert(arguments.begin(), {m_sums->at(0), Value::of(m_queued++), Value::of(chunk)});
    runSupport(m_device, kernel, threads, arguments);
}

std::vector<Tally> Tallies::take()
{
    std::vector<Tally> tallies(static_cast<std::size_t>(std::exchange(m_queued, 0)));
    std::vector<std::uint32_t> sums(tallies.size() * 2 * lanes);
    if (!sums.empty())
        m_sums->read(0, sums.data(), sums.size() * sizeof(std::uint32_t));
    for (std::size_t i = 0; i < sums.size(); ++i) {
        Tally& tally = tallies[i / (2 * lanes)];
        (i / lanes % 2 == 0 ? tally.count : tally.hash) += sums[i];
    }
    return tallies;
}

std::uint64_t poisonFor(Element element, Use use)
{
    return isFloat(element) ? ~0ULL : everyByte * (use == Use::Reference ? referencePoisonByte : poisonByte);
}

DeviceArray::DeviceArray(Device& device, Buffer buffer, Use use, std::shared_ptr<Memory> memory)
    : m_device(device)
    , m_buffer(std::move(buffer))
    , m_use(use)
    , m_bytes(m_buffer.count * sizeOf(m_buffer.element))
    , m_offset(use == Use::Tool ? 0 : guardBytes)
    , m_allocated(std::max<std::size_t>(m_bytes + (2 * m_offset), 1))
    , m_memory(memory ? std::move(memory) : device.allocate(m_allocated))
{
    if (use == Use::Tool)
        return;
    for (const std::size_t start : {std::size_t{0}, guardBytes + m_bytes})
        m_memory->write(start, guardBand(start).data(), guardBytes);
}

DeviceArray::DeviceArray(Device& device, Buffer buffer, void* address)
    : m_device(device)
    , m_buffer(std::move(buffer))
    , m_use(Use::Subject)
    , m_bytes(m_buffer.count * sizeOf(m_buffer.element))
    , m_offset(0)
    , m_allocated(m_bytes)
    , m_firstAligned(-reinterpret_cast<std::uintptr_t>(address) % readUnit)
    , m_memory(device.borrow(address))
{
}

Value DeviceArray::pointer() const
{
    return m_memory->at(m_offset);
}

void DeviceArray::fill(const Inputs& inputs)
{
    const Element element = m_buffer.element;
    if (m_kept) {
        m_memory->copy(*m_kept, m_offset, m_bytes);
        return;
    }
    if (m_buffer.role == Role::Out) {
        m_recipe = recipeOf(element, Fill::Kind::Constant, poisonFor(element, m_use));
    } else if (m_buffer.fill.kind == Fill::Kind::File) {
        upload(HostArray::fromFile(m_buffer));
        keep();
        return;
    } else {
        Fill fill = m_buffer.fill;
        fill.low = inputs.withSigns && fill.signable ? -fill.high : fill.low;
        m_recipe = recipeOf(element, fill, seedFor(inputs.seed, m_buffer.name), encode(element, fill.low));
    }
    generate(m_device, *m_memory, m_offset, m_buffer.count, m_recipe);
}

void DeviceArray::keep()
{
    m_kept.reset();
    keep(snapshot());
}

void DeviceArray::keep(std::shared_ptr<Memory> values)
{
    m_kept = std::move(values);
    m_recipe = recipeOf(m_buffer.element, Fill::Kind::File, 0);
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
    return download(*m_memory);
}

std::unique_ptr<Memory> DeviceArray::snapshot() const
{
    std::unique_ptr<Memory> copy = m_device.allocate(m_allocated);
    copy->copy(*m_memory, m_offset, m_bytes);
    return copy;
}

HostArray DeviceArray::download(Memory& snapshot) const
{
    HostArray values = HostArray::zeros(m_buffer.element, m_bytes);
    snapshot.read(m_offset, values.bytes.data(), m_bytes);
    return values;
}

void DeviceArray::bringIntoCache(int passes)
{
    readMemory(m_device, *m_memory, m_offset + m_bytes, passes, m_firstAligned);
}

std::vector<Value> DeviceArray::scanned() const
{
    return {m_memory->at(0), Value::of(std::uint64_t{m_offset}), Value::of(m_buffer.count), Value::of(m_buffer.padded ? 1 : 0)};
}

void DeviceArray::tally(Tallies& tallies) const
{
    tallies.scan("gpuci_tally", m_buffer.count, scanned() + std::vector{(m_kept ? *m_kept : *m_memory).at(0)} + m_recipe);
}

void DeviceArray::compare(Tallies& tallies, Memory& snapshot, double rtol, double atol) const
{
    tallies.scan("gpuci_compare", m_buffer.count,
        scanned()
            + std::vector{snapshot.at(0), Value::of(m_buffer.element), Value::of(static_cast<int>(sizeOf(m_buffer.element))),
                Value::of(static_cast<float>(rtol)), Value::of(static_cast<float>(atol))});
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
