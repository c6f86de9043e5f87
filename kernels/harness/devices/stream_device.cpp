#include "stream_device.h"

#include "../array.h"
#include "../elements.h"
#include "../host.h"
#include "../robust.h"

#include <sstream>
#include <utility>

namespace gpuci::harness {
namespace {

class StreamMemory : public Memory {
public:
    StreamMemory(api::Pointer address, bool owned)
        : m_address(address)
        , m_owned(owned)
    {
    }

    ~StreamMemory() override
    {
        if (m_owned)
            (void)api::release(m_address);
    }

    Value at(std::size_t offset) override { return Value::of(moved(offset)); }

    void write(std::size_t offset, const void* data, std::size_t bytes) override
    {
        require(api::upload(moved(offset), const_cast<void*>(data), bytes), "writing to the device");
    }

    void read(std::size_t offset, void* data, std::size_t bytes) override
    {
        require(api::download(data, moved(offset), bytes), "reading from the device");
    }

    void copy(Memory& from, std::size_t offset, std::size_t bytes) override
    {
        require(api::copy(moved(offset), dynamic_cast<StreamMemory&>(from).moved(offset), bytes, nullptr), "copying on the device");
    }

private:
    api::Pointer moved(std::size_t offset) const
    {
        const std::uintptr_t address = gpuci::load<std::uintptr_t>(&m_address) + offset;
        return gpuci::load<api::Pointer>(&address);
    }

    api::Pointer m_address;
    bool m_owned;
};

using SharedModule = std::shared_ptr<std::remove_pointer_t<api::Module>>;

SharedModule loadModule(const std::string& path)
{
    api::Module module{};
    require(api::loadModule(&module, path.c_str()), "loading the compiled code");
    return {module, [](api::Module loaded) { (void)api::unloadModule(loaded); }};
}

class StreamKernel : public Kernel {
public:
    StreamKernel(SharedModule module, const std::string& entry, int threadSlots)
        : m_module(std::move(module))
        , m_threadSlots(threadSlots)
    {
        require(api::getFunction(&m_function, m_module.get(), entry.c_str()), "finding the kernel");
    }

    KernelFacts facts() override
    {
        KernelFacts facts;
        int shared = 0;
        require(api::getAttribute(&facts.maxThreads, api::maxThreadsAttribute, m_function), "reading the kernel's limits");
        require(api::getAttribute(&shared, api::sharedBytesAttribute, m_function), "reading the kernel's limits");
        facts.requiredCluster = api::requiredCluster(m_function);
        facts.sharedBytes = static_cast<std::uint64_t>(shared);
        return facts;
    }

    std::optional<double> prepare(const Geometry& geometry) override
    {
        if (geometry.sharedBytes > 0)
            require(api::allowSharedBytes(m_function, static_cast<int>(geometry.sharedBytes)), "asking for shared memory");
        const auto threads = static_cast<int>(geometry.block[0] * geometry.block[1] * geometry.block[2]);
        int blocks = 0;
        if (api::activeBlocks(&blocks, m_function, threads, geometry.sharedBytes) != api::success)
            return std::nullopt;
        return static_cast<double>(blocks) * threads / m_threadSlots;
    }

    void launch(const Geometry& geometry, const std::vector<Value>& arguments) override
    {
        std::vector<void*> addresses;
        addresses.reserve(arguments.size());
        for (const Value& argument : arguments)
            addresses.push_back(const_cast<char*>(argument.bytes.data()));
        if (geometry.cluster) {
            require(api::launchInClusters(m_function, geometry, addresses.data()), "launching the kernel");
            return;
        }
        const auto& [gx, gy, gz] = geometry.grid;
        const auto& [bx, by, bz] = geometry.block;
        const auto shared = static_cast<unsigned>(geometry.sharedBytes);
        require(geometry.cooperative ? api::launchCooperative(m_function, gx, gy, gz, bx, by, bz, shared, nullptr, addresses.data())
                                     : api::launch(m_function, gx, gy, gz, bx, by, bz, shared, nullptr, addresses.data(), nullptr),
            "launching the kernel");
    }

    Variable variable(const std::string& name) override
    {
        api::Pointer address{};
        std::size_t bytes = 0;
        if (api::getGlobal(&address, &bytes, m_module.get(), name.c_str()) != api::success || bytes == 0)
            return {};
        return {std::make_unique<StreamMemory>(address, false), bytes};
    }

private:
    SharedModule m_module;
    api::Function m_function{};
    int m_threadSlots;
};

/// Two events around the work, behind the gate, less what they read around nothing.
class EventTimer : public Timer {
public:
    EventTimer(Gate gate, std::optional<double>& overhead)
        : m_gate(gate)
    {
        require(api::createEvent(&m_start, api::timingEvent), "creating an event");
        require(api::createEvent(&m_stop, api::timingEvent), "creating an event");
        if (!overhead)
            overhead = measureOverhead();
        m_overhead = *overhead;
    }

    void begin() final
    {
        m_gate.hold();
        require(api::recordEvent(m_start, nullptr), "recording an event");
    }

    void end() final
    {
        require(api::recordEvent(m_stop, nullptr), "recording an event");
        const bool held = m_gate.release();
        float milliseconds = 0;
        require(api::elapsedMilliseconds(&milliseconds, m_start, m_stop), "reading the events");
        m_seconds.push_back(held ? (milliseconds / 1e3) - m_overhead : std::nan(""));
    }

    std::vector<double> collect() final { return std::exchange(m_seconds, {}); }
    bool gated() const override { return m_gate.works(); }

private:
    /// It shifts from process to process, so each measures its own.
    double measureOverhead()
    {
        for (int run = 0; run < 256; ++run) {
            begin();
            end();
        }
        return interquartileMean(withoutNan(collect()));
    }

    Gate m_gate;
    api::Event m_start{};
    api::Event m_stop{};
    double m_overhead = 0;
    std::vector<double> m_seconds;
};

class StreamDevice : public Device {
public:
    explicit StreamDevice(const Schedule& schedule)
        : m_facts(wakeDevice(schedule.device))
    {
        require(api::allocateHost(&m_gateFlags, 3 * sizeof(unsigned), api::mappedMemory), "mapping host memory");
        std::memset(m_gateFlags, 0, 3 * sizeof(unsigned));
        // Loading a kernel can wait for the device, so none is left to load behind the gate.
        const SharedModule module = loadModule(schedule.support);
        for (const char* name : {"gpuci_fill", "gpuci_tally", "gpuci_compare", "gpuci_read", "gpuci_empty", "gpuci_end", "gpuci_gate",
                 "gpuci_clock", "gpuci_gather", "gpuci_spoil"})
            m_support[name] = std::make_unique<StreamKernel>(module, name, m_facts.threadsPerMultiprocessor);
    }

    const DeviceFacts& facts() const override { return m_facts; }

    std::unique_ptr<Memory> allocate(std::size_t bytes) override
    {
        api::Pointer address{};
        require(api::allocate(&address, bytes), ("allocating " + std::to_string(bytes) + " bytes").c_str());
        return std::make_unique<StreamMemory>(address, true);
    }

    std::unique_ptr<Memory> borrow(void* address) override
    {
        return std::make_unique<StreamMemory>(gpuci::load<api::Pointer>(static_cast<const void*>(&address)), false);
    }

    std::unique_ptr<Kernel> load(const std::string& module, const std::string& entry) override
    {
        return std::make_unique<StreamKernel>(loadModule(module), entry, m_facts.threadsPerMultiprocessor);
    }

    Kernel& support(const std::string& name) override { return *m_support.at(name); }
    void synchronize() override { require(api::synchronize(), "running the kernel"); }

    Value tensorMap(const TensorMap& map, Element element, const Value& pointer) override
    {
        void* address = nullptr;
        std::memcpy(static_cast<void*>(&address), pointer.bytes.data(), sizeof address);
        return api::encodeTensorMap(map, element, address);
    }

    std::optional<double> measureClock() override
    {
        volatile unsigned* const kilohertz = static_cast<unsigned*>(m_gateFlags) + 2;
        runSupport(*this, "gpuci_clock", 1, {Value::of(kilohertz)});
        synchronize();
        return *kilohertz > 0 ? std::optional(*kilohertz / 1000.0) : std::nullopt;
    }

    void unpinCache() override { api::unpinCache(); }
    void resetCachePolicy() override { api::resetCachePolicy(); }

    std::unique_ptr<Timer> timer(TimerKind kind, bool gated) override
    {
        const Gate gate(*this, static_cast<unsigned*>(m_gateFlags), gated);
        return kind <= TimerKind::Concurrent ? tracingTimer(*this, gate, kind) : std::make_unique<EventTimer>(gate, m_eventOverhead);
    }

    std::unique_ptr<Tracer> tracer() override { return timelineTracer(); }

private:
    DeviceFacts m_facts;
    void* m_gateFlags = nullptr; ///< Two words for the gate, and one for the clock.
    std::map<std::string, std::unique_ptr<Kernel>> m_support;
    std::optional<double> m_eventOverhead;
};

} // namespace

void require(api::Status status, const char* doing)
{
    if (status == api::success)
        return;
    const std::string message = api::describe(status) + ", while " + doing;
    if (status == api::outOfMemory || status == api::outOfResources || status == api::cooperativeTooLarge)
        throw DoesNotFit(message);
    throw std::runtime_error(message);
}

std::string visibleAs(const char* variable, int index)
{
    std::istringstream list(environment(variable));
    std::string entry;
    for (int i = 0; i <= index; ++i)
        if (!std::getline(list, entry, ','))
            entry = std::to_string(index);
    return variable + ('=' + entry);
}

Gate::Gate(Device& device, volatile unsigned* flags, bool works)
    : m_device(device)
    , m_flags(flags)
    , m_expiries(works ? 0 : mostExpiries)
{
}

void Gate::hold()
{
    constexpr std::int64_t patience = 40'000'000; // cycles: about 20 ms
    m_ticket = m_flags[0] + 1;
    // A gate that does not work is still launched, open: it marks where a run begins.
    if (!works())
        m_flags[0] = m_ticket;
    runSupport(m_device, "gpuci_gate", 1, {Value::of(m_flags), Value::of(m_ticket), Value::of(patience)});
}

bool Gate::release()
{
    m_flags[0] = m_ticket;
    m_device.synchronize();
    const bool expired = m_flags[1] == m_ticket;
    if (works())
        m_expiries = expired ? m_expiries + 1 : 0;
    return !expired;
}

DeviceFacts wakeDevice(const std::string& uuid)
{
    int index = 0;
    for (const DeviceFacts& facts : listDevices()) {
        if (facts.uuid == uuid) {
            api::select(index);
            return facts;
        }
        ++index;
    }
    throw std::runtime_error("the device " + uuid + " is no longer there");
}

std::unique_ptr<Device> openDevice(const Schedule& schedule)
{
    return std::make_unique<StreamDevice>(schedule);
}

void buildModule(const std::string& /*uuid*/, const std::string& /*source*/, const std::string& /*options*/, const std::string& /*module*/)
{
    throw std::logic_error("this back end has a compiler of its own");
}

} // namespace gpuci::harness
