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

private:
    api::Pointer moved(std::size_t offset) const
    {
        const std::uintptr_t address = gpuci::load<std::uintptr_t>(&m_address) + offset;
        return gpuci::load<api::Pointer>(&address);
    }

    api::Pointer m_address;
    bool m_owned;
};

class StreamKernel : public Kernel {
public:
    StreamKernel(api::Module module, const std::string& entry, int threadSlots)
        : m_module(module)
        , m_threadSlots(threadSlots)
    {
        require(api::getFunction(&m_function, module, entry.c_str()), "finding the kernel");
    }

    KernelFacts facts() override
    {
        KernelFacts facts;
        int shared = 0;
        require(api::getAttribute(&facts.maxThreads, api::maxThreadsAttribute, m_function), "reading the kernel's limits");
        require(api::getAttribute(&shared, api::sharedBytesAttribute, m_function), "reading the kernel's limits");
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
        const auto& [gx, gy, gz] = geometry.grid;
        const auto& [bx, by, bz] = geometry.block;
        const auto shared = static_cast<unsigned>(geometry.sharedBytes);
        require(geometry.cooperative ? api::launchCooperative(m_function, gx, gy, gz, bx, by, bz, shared, nullptr, addresses.data())
                                     : api::launch(m_function, gx, gy, gz, bx, by, bz, shared, nullptr, addresses.data(), nullptr),
            "launching the kernel");
    }

    std::unique_ptr<Memory> symbol(const std::string& name) override
    {
        api::Pointer address{};
        std::size_t bytes = 0;
        require(api::getGlobal(&address, &bytes, m_module, name.c_str()), "finding a symbol");
        return std::make_unique<StreamMemory>(address, false);
    }

private:
    api::Module m_module;
    api::Function m_function{};
    int m_threadSlots;
};

/// Two events around the work, behind the gate, less what they read around nothing.
class EventTimer : public Timer {
public:
    EventTimer(Gate gate, std::optional<double>& overhead)
        : m_gate(gate)
    {
        require(api::createEvent(&m_start, 0), "creating an event");
        require(api::createEvent(&m_stop, 0), "creating an event");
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
        require(api::allocateHost(&m_gateFlags, 2 * sizeof(unsigned), api::mappedMemory), "mapping host memory");
        std::memset(m_gateFlags, 0, 2 * sizeof(unsigned));
        // Loading a kernel can wait for the device, so none is left to load behind the gate.
        for (const char* name : {"gpuci_fill", "gpuci_copy", "gpuci_flush", "gpuci_empty", "gpuci_gate"})
            m_support[name] = load(schedule.support, name);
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

    std::unique_ptr<Kernel> load(const std::string& module, const std::string& entry) final
    {
        api::Module& loaded = m_modules[module];
        if (loaded == nullptr)
            require(api::loadModule(&loaded, module.c_str()), "loading the compiled code");
        return std::make_unique<StreamKernel>(loaded, entry, m_facts.threadsPerMultiprocessor);
    }

    Kernel& support(const std::string& name) override { return *m_support.at(name); }
    void synchronize() override { require(api::synchronize(), "running the kernel"); }

    std::unique_ptr<Timer> timer(TimerKind kind) override
    {
        const Gate gate(*this, static_cast<unsigned*>(m_gateFlags));
        return kind == TimerKind::Cupti ? tracingTimer(gate) : std::make_unique<EventTimer>(gate, m_eventOverhead);
    }

private:
    DeviceFacts m_facts;
    void* m_gateFlags = nullptr;
    std::map<std::string, api::Module> m_modules;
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

Gate::Gate(Device& device, volatile unsigned* flags)
    : m_device(device)
    , m_flags(flags)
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
