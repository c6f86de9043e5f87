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

std::string spell(const std::array<std::uint32_t, 3>& sizes)
{
    return '[' + std::to_string(sizes[0]) + ", " + std::to_string(sizes[1]) + ", " + std::to_string(sizes[2]) + ']';
}

void chooseCluster(Geometry& geometry, const KernelFacts& kernel, const DeviceFacts& device)
{
    if (geometry.cluster && kernel.requiredCluster && geometry.cluster != kernel.requiredCluster)
        throw std::runtime_error("cluster is " + spell(*geometry.cluster) + ", but the kernel's __cluster_dims__ are "
            + spell(*kernel.requiredCluster) + ". Leave cluster out");
    if (!geometry.cluster)
        geometry.cluster = kernel.requiredCluster;
    if (!geometry.cluster)
        return;
    const std::array<std::uint32_t, 3>& cluster = *geometry.cluster;
    if (device.computeCapability < 90)
        throw DoesNotFit("needs clusters, which came with compute capability 9.0");
    if (geometry.threads > 0)
        geometry.grid[0] = (geometry.grid[0] + cluster[0] - 1) / cluster[0] * cluster[0];
    for (std::size_t axis = 0; axis < 3; ++axis)
        if (geometry.grid[axis] % cluster[axis] != 0)
            throw DoesNotFit("has the grid " + spell(geometry.grid) + ", which is no whole number of clusters of " + spell(cluster));
}

} // namespace

Workload::Workload(Device& device, Launch launch, Use use, std::size_t placements)
    : m_device(device)
    , m_launch(std::move(launch))
    , m_use(use)
    , m_placements(placements)
    , m_tallies(device, m_launch.arguments.size())
{
    if (m_launch.kind == Launch::Kind::Kernel)
        loadKernel();
    else if (!m_launch.guest)
        loadLibrary();
    for (Placement& placement : m_placements)
        place(placement);
    if (m_launch.guest)
        m_launch.guest->bind(m_placements.front().arrays);
}

void Workload::place(Placement& placement)
{
    const std::vector<Argument>& arguments = m_launch.arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (const auto& buffer = arguments[i].buffer; buffer && buffer->fill.kind == Fill::Kind::Drawn) {
            placement.arrays.try_emplace(i, m_device, *buffer, m_launch.guest->address(i));
        } else if (buffer && m_launch.guest) {
            std::shared_ptr<Memory>& storage = m_launch.guest->storage(i);
            storage = placement.arrays.try_emplace(i, m_device, *buffer, m_use, storage).first->second.memory();
        } else if (buffer) {
            placement.arrays.try_emplace(i, m_device, *buffer, m_use);
        }
    }
    for (std::size_t i = 0; i < arguments.size() && arguments[i].passed; ++i) {
        Value value = arguments[i].buffer ? placement.arrays.at(i).pointer() : Value{arguments[i].bytes, arguments[i].localBytes};
        if (const auto& map = arguments[i].tensorMap) {
            const DeviceArray& mapped = placement.arrays.at(map->buffer);
            value = m_device.tensorMap(*map, mapped.buffer().element, mapped.pointer());
            if (map->byPointer) {
                Memory& copy = *placement.tensorMaps.emplace_back(m_device.allocate(value.bytes.size()));
                copy.write(0, value.bytes.data(), value.bytes.size());
                value = copy.at(0);
            }
        }
        placement.values.push_back(std::move(value));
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

    chooseCluster(geometry, facts, m_device.facts());

    std::uint64_t shared = facts.sharedBytes + geometry.sharedBytes;
    for (const Argument& argument : m_launch.arguments)
        shared += argument.localBytes;
    requireFit(std::uint64_t{block[0]} * block[1] * block[2], static_cast<std::uint64_t>(facts.maxThreads), "threads a block");
    requireFit(shared, m_device.facts().maxSharedBytes, "bytes of shared memory");
    m_occupancy = m_kernel->prepare(geometry);
    for (const Buffer& symbol : m_launch.symbols) {
        Variable variable = m_kernel->variable(symbol.name);
        if (!variable.memory)
            throw std::runtime_error("the compiled code has no symbol " + symbol.name);
        m_variables.push_back(save(std::move(variable)));
    }
    for (const std::string& name : m_launch.variables)
        if (Variable variable = m_kernel->variable(name); variable.memory)
            m_variables.push_back(save(std::move(variable)));
}

/// A function's other device variables are its own to reset: its host code may keep count of what they hold.
void Workload::loadLibrary()
{
    const Library library = Library::freshCopy(m_launch.module);
    if (!library)
        throw std::runtime_error(library.error() + "; list the libraries it needs under libs");
    m_call = library.find<Entry>("gpuci_call");
    m_init = library.find<Entry>("gpuci_init");
    for (const Buffer& symbol : m_launch.symbols) {
        void* const address = library.find<void*(std::size_t)>("gpuci_symbol_address")(m_variables.size());
        m_variables.push_back(save({m_device.borrow(address), symbol.count * sizeOf(symbol.element)}));
    }
}

Workload::SavedVariable Workload::save(Variable variable)
{
    std::unique_ptr<Memory> saved = m_device.allocate(variable.bytes);
    saved->copy(*variable.memory, 0, variable.bytes);
    return {std::move(variable), std::move(saved)};
}

void Workload::refill(std::size_t argument, DeviceArray& array, const Inputs& inputs) const
{
    if (array.buffer().fill.kind == Fill::Kind::Drawn) {
        array.keep(nullptr); // which makes room
        array.keep(m_launch.guest->draw(argument, inputs));
    }
    array.fill(inputs);
}

void Workload::prepareGuest() const
{
    if (m_launch.guest)
        m_launch.guest->prepare();
}

void Workload::collectFromGuest()
{
    if (!std::exchange(m_uncollected, false) || m_use == Use::Tool)
        return;
    m_device.synchronize();
    m_launch.guest->collect(m_placements[m_turn].arrays);
}

void Workload::fill(const Inputs& inputs)
{
    for (Placement& placement : m_placements)
        for (auto& [index, array] : placement.arrays)
            if (array.buffer().role != Role::Scratch || m_use != Use::Subject || !m_filled)
                refill(index, array, inputs);
    m_filled = true;
    prepareGuest();
    for (std::size_t i = 0; i < m_launch.symbols.size(); ++i) {
        DeviceArray generated(m_device, m_launch.symbols[i], m_use);
        generated.fill(inputs);
        const HostArray values = generated.download();
        m_variables[i].saved->write(0, values.bytes.data(), values.bytes.size());
    }
    restoreVariables();
}

void Workload::initialise()
{
    if (m_init == nullptr || std::exchange(m_initialised, true))
        return;
    auto& [arrays, values, tensorMaps] = m_placements[m_turn];
    m_device.synchronize();
    call(m_init, values);
    m_device.synchronize();
    for (auto& [index, array] : arrays) {
        if (std::count(m_launch.initArguments.begin(), m_launch.initArguments.end(), index) == 0)
            continue;
        if (array.buffer().role == Role::Out)
            array.fill({});
        else
            array.keep();
    }
}

void Workload::restore(const Inputs& inputs)
{
    m_turn = (m_turn + 1) % m_placements.size();
    for (auto& [index, array] : m_placements[m_turn].arrays)
        if (array.buffer().role != Role::Scratch)
            refill(index, array, inputs);
    restoreVariables();
    prepareGuest();
}

void Workload::refillScratch(const Inputs& inputs)
{
    for (auto& [index, array] : m_placements[m_turn].arrays)
        if (array.buffer().role == Role::Scratch)
            array.fill(inputs);
}

bool Workload::hasState() const
{
    const auto isState = [](const Argument& each) { return each.buffer && each.buffer->role == Role::InOut; };
    return !m_variables.empty() || std::any_of(m_launch.arguments.begin(), m_launch.arguments.end(), isState);
}

bool Workload::hasChangingInputs() const
{
    return std::any_of(m_launch.arguments.begin(), m_launch.arguments.end(), [this](const Argument& each) {
        if (!each.buffer || !each.buffer->isInput())
            return false;
        const Fill::Kind kind = each.buffer->fill.kind;
        return kind == Fill::Kind::Drawn ? !m_launch.guest->drawsAreFixed() : kind == Fill::Kind::Range || kind == Fill::Kind::Normal;
    });
}

void Workload::restoreState(const Inputs& inputs)
{
    m_turn = (m_turn + 1) % m_placements.size();
    for (auto& [index, array] : m_placements[m_turn].arrays)
        if (array.buffer().role == Role::InOut)
            refill(index, array, inputs);
    restoreVariables();
}

void Workload::restoreVariables()
{
    for (const auto& [variable, saved] : m_variables)
        variable.memory->copy(*saved, 0, variable.bytes);
}

void Workload::bringIntoCache()
{
    constexpr int passesForEveryPart = 8;
    const DeviceFacts& facts = m_device.facts();
    for (auto& [index, array] : m_placements[m_turn].arrays)
        array.bringIntoCache(facts.gpu && m_launch.bufferBytes() <= facts.cacheBytes ? passesForEveryPart : 1);
}

void Workload::launch()
{
    switch (m_launch.kind) {
    case Launch::Kind::Kernel: m_kernel->launch(m_launch.geometry, m_placements[m_turn].values); break;
    case Launch::Kind::Call: call(m_call, m_placements[m_turn].values); break;
    case Launch::Kind::HostCall: callOnHost(); break;
    case Launch::Kind::Python:
    case Launch::Kind::PythonScript:
        m_launch.guest->launch(m_placements[m_turn].arrays);
        m_uncollected = true;
        break;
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
    collectFromGuest();
    m_device.synchronize();
    for (const auto& [index, array] : m_placements[m_turn].arrays)
        array.checkGuards();
}

std::map<std::size_t, Tally> Workload::changes()
{
    collectFromGuest();
    std::vector<std::size_t> arguments;
    for (const auto& [index, array] : m_placements[m_turn].arrays) {
        if (array.buffer().role == Role::Scratch)
            continue;
        array.tally(m_tallies);
        arguments.push_back(index);
    }
    std::map<std::size_t, Tally> outputs;
    const std::vector<Tally> tallies = m_tallies.take();
    for (std::size_t i = 0; i < tallies.size(); ++i) {
        const Buffer& buffer = array(arguments[i]).buffer();
        if (buffer.role != Role::In)
            outputs[arguments[i]] = tallies[i];
        else if (tallies[i].count > 0)
            throw WrongOutput("it changed " + std::to_string(tallies[i].count) + " of the " + std::to_string(buffer.dataCount())
                + " elements of " + buffer.name + ", which is an input. If that is meant, give it role: inout");
    }
    return outputs;
}

void Workload::call(Entry* entry, const std::vector<Value>& values)
{
    struct alignas(128) Slot { // as large and as strictly aligned as any argument
        std::array<char, 128> bytes;
    };
    std::vector<Slot> copies(values.size());
    std::vector<void*> addresses;
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i].bytes.copy(copies[i].bytes.data(), sizeof(Slot));
        addresses.push_back(&copies[i]);
    }
    addresses.push_back(nullptr); // where `init` looks for a handle that the timed function does not take
    if (const char* error = entry(addresses.data()))
        throw std::runtime_error(error);
}

void Workload::callOnHost()
{
    auto& arrays = m_placements[m_turn].arrays;
    std::vector<Value> values = m_placements[m_turn].values;
    std::map<std::size_t, HostArray> copies;
    for (const auto& [index, array] : arrays)
        values[index] = Value::of((copies[index] = array.download()).bytes.data());
    call(m_call, values);
    for (auto& [index, array] : arrays)
        if (array.buffer().role != Role::In)
            array.upload(copies[index]);
}

} // namespace gpuci::harness
