#include "workload.h"

#include "host.h"

#include <algorithm>
#include <utility>

namespace gpuci::harness {
namespace {

constexpr int usualBlock = 256;

void requireFit(std::uint64_t wanted, std::uint64_t limit, const std::string& what)
{
    if (wanted > limit)
        throw DoesNotFit(
            "needs " + std::to_string(wanted) + ' ' + what + "; the limit for this kernel on this device is " + std::to_string(limit));
}

} // namespace

Workload::Workload(Device& device, Launch launch, Guards guards)
    : m_device(device)
    , m_launch(std::move(launch))
{
    if (m_launch.kind == Launch::Kind::Kernel)
        loadKernel();
    else
        loadLibrary();
    for (const Argument& argument : m_launch.arguments) {
        if (argument.buffer)
            m_values.push_back(m_arrays.try_emplace(m_values.size(), device, *argument.buffer, guards).first->second.pointer());
        else
            m_values.push_back({argument.bytes, argument.localBytes});
    }
}

void Workload::loadKernel()
{
    m_kernel = m_device.load(m_launch.module, m_launch.entry);
    const KernelFacts facts = m_kernel->facts();
    Geometry& geometry = m_launch.geometry;
    auto& block = geometry.block;
    if (block[0] == 0)
        block = facts.requiredBlock.value_or(
            std::array<std::uint32_t, 3>{static_cast<std::uint32_t>(std::min(usualBlock, facts.maxThreads)), 1, 1});
    if (geometry.threads > 0)
        geometry.grid[0] = static_cast<std::uint32_t>((geometry.threads + block[0] - 1) / block[0]);

    std::uint64_t shared = facts.sharedBytes + geometry.sharedBytes;
    for (const Argument& argument : m_launch.arguments)
        shared += argument.localBytes;
    requireFit(std::uint64_t{block[0]} * block[1] * block[2], static_cast<std::uint64_t>(facts.maxThreads), "threads a block");
    requireFit(shared, m_device.facts().maxSharedBytes, "bytes of shared memory");
    m_occupancy = m_kernel->prepare(geometry);
    for (const Buffer& symbol : m_launch.symbols)
        m_symbols.push_back(m_kernel->symbol(symbol.name));
}

void Workload::loadLibrary()
{
    const Library library(m_launch.module);
    if (!library)
        throw std::runtime_error(library.error() + "; list the libraries it needs under libs");
    m_call = library.find<Entry>("gpuci_call");
    m_init = library.find<Entry>("gpuci_init");
    for (std::size_t i = 0; i < m_launch.symbols.size(); ++i)
        m_symbols.push_back(m_device.borrow(library.find<void*(std::size_t)>("gpuci_symbol_address")(i)));
}

void Workload::fill(std::uint64_t seed, std::uint64_t integerPoison)
{
    for (auto& [index, array] : m_arrays) {
        if (array.buffer().role == Role::Out)
            array.poison(integerPoison);
        else if (m_initialised && takenByInit(index))
            array.restore();
        else
            array.fill(seed);
    }
    for (std::size_t i = 0; i < m_symbols.size(); ++i) {
        DeviceArray generated(m_device, m_launch.symbols[i]);
        generated.fill(seed);
        const HostArray values = generated.download();
        m_symbols[i]->write(0, values.bytes.data(), values.bytes.size());
    }
}

void Workload::initialise()
{
    if (m_init == nullptr || std::exchange(m_initialised, true))
        return;
    m_device.synchronize();
    call(m_init, m_values);
    m_device.synchronize();
    for (auto& [index, array] : m_arrays)
        if (takenByInit(index))
            array.remember();
}

bool Workload::takenByInit(std::size_t argument) const
{
    return std::count(m_launch.initArguments.begin(), m_launch.initArguments.end(), argument) > 0;
}

void Workload::remember()
{
    for (auto& [index, array] : m_arrays)
        if (array.buffer().role == Role::InOut)
            array.remember();
}

void Workload::restore()
{
    for (auto& [index, array] : m_arrays)
        if (array.buffer().role == Role::InOut)
            array.restore();
}

void Workload::launch()
{
    switch (m_launch.kind) {
    case Launch::Kind::Kernel: m_kernel->launch(m_launch.geometry, m_values); break;
    case Launch::Kind::Call: call(m_call, m_values); break;
    case Launch::Kind::HostCall: callOnHost(); break;
    }
}

void Workload::runOnce()
{
    initialise();
    m_device.synchronize(); // the work may go to a stream that does not wait for ours
    launch();
    checkGuards();
}

void Workload::checkGuards()
{
    m_device.synchronize();
    for (const auto& [index, array] : m_arrays)
        array.checkGuards();
}

DeviceArray& Workload::array(std::size_t argument)
{
    return m_arrays.at(argument);
}

void Workload::call(Entry* entry, std::vector<Value>& values)
{
    std::vector<void*> addresses;
    addresses.reserve(values.size() + 1);
    for (Value& value : values)
        addresses.push_back(value.bytes.data());
    addresses.push_back(nullptr); // where `init` looks for a handle that the timed function does not take
    if (const char* error = entry(addresses.data()))
        throw std::runtime_error(error);
}

void Workload::callOnHost()
{
    std::vector<Value> values = m_values;
    std::map<std::size_t, HostArray> copies;
    for (const auto& [index, array] : m_arrays)
        values[index] = Value::of((copies[index] = array.download()).bytes.data());
    call(m_call, values);
    for (auto& [index, array] : m_arrays)
        if (array.buffer().role != Role::In)
            array.upload(copies[index]);
}

} // namespace gpuci::harness
