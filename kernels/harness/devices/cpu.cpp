#include "cpu.h"

#include <fstream>
#include <functional>
#include <new>
#include <sys/utsname.h>
#include <thread>
#include <unistd.h>

namespace gpuci::harness {
namespace {

/// The support kernels, each as one thread that does all the work.
namespace kernels {

using u64 = std::uint64_t;
using i64 = std::int64_t;
using std::fabs, std::fma, std::isfinite, std::log, std::sqrt;

struct uint4 { // NOLINT(readability-identifier-naming): CUDA's name
    unsigned x, y, z, w;
};

template <class To, class From> To bitsOf(From value)
{
    return load<To>(&value);
}

// NOLINTBEGIN
#define GPUCI_CPU
#define KERNEL void
#define FUNCTION inline
#define GLOBAL
#define FIRST u64{0}
#define STRIDE u64{1}
#define FLOAT_BITS(x) bitsOf<unsigned>(x)
#define FLOAT_OF(x) bitsOf<float>(x)
#define DOUBLE_BITS(x) bitsOf<u64>(x)
#define DOUBLE_OF(x) bitsOf<double>(x)
#define COSPI(x) static_cast<float>(std::cos(M_PI * (x)))
#define ADD(address, value) (*(address) += (value))
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "../support_kernels.h"
#pragma GCC diagnostic pop
// NOLINTEND

} // namespace kernels

class CpuMemory : public Memory {
public:
    /// As much as any framework asks of the memory that it is lent.
    static constexpr std::align_val_t alignment{256};

    CpuMemory(void* address, bool owned)
        : m_address(static_cast<char*>(address))
        , m_owned(owned)
    {
    }

    ~CpuMemory() override
    {
        if (m_owned)
            operator delete(m_address, alignment);
    }

    Value at(std::size_t offset) override { return Value::of(m_address + offset); }
    void write(std::size_t offset, const void* data, std::size_t bytes) override { std::memcpy(m_address + offset, data, bytes); }
    void read(std::size_t offset, void* data, std::size_t bytes) override { std::memcpy(data, m_address + offset, bytes); }
    void copy(Memory& from, std::size_t offset, std::size_t bytes) override { from.read(offset, m_address + offset, bytes); }

private:
    char* m_address;
    bool m_owned;
};

class CpuKernel : public Kernel {
public:
    template <class... Parameters>
    explicit CpuKernel(void (*kernel)(Parameters...))
        : m_run([kernel](const Value* values) { call(kernel, values, std::index_sequence_for<Parameters...>()); })
    {
    }

    KernelFacts facts() override { return {}; }
    std::optional<double> prepare(const Geometry& /*geometry*/) override { return std::nullopt; }
    void launch(const Geometry& /*geometry*/, const std::vector<Value>& arguments) override { m_run(arguments.data()); }
    Variable variable(const std::string& /*name*/) override { return {}; }

private:
    template <class... Parameters, std::size_t... place>
    static void call(void (*kernel)(Parameters...), const Value* values, std::index_sequence<place...> /*places*/)
    {
        kernel(static_cast<Parameters>(
            load<std::conditional_t<std::is_pointer_v<Parameters>, void*, Parameters>>(values[place].bytes.data()))...);
    }

    std::function<void(const Value*)> m_run;
};

class CpuDevice : public Device {
public:
    CpuDevice()
    {
        m_support.try_emplace("gpuci_fill", kernels::gpuci_fill);
        m_support.try_emplace("gpuci_tally", kernels::gpuci_tally);
        m_support.try_emplace("gpuci_compare", kernels::gpuci_compare);
        m_support.try_emplace("gpuci_read", kernels::gpuci_read);
        m_support.try_emplace("gpuci_empty", kernels::gpuci_empty);
        m_support.try_emplace("gpuci_gather", kernels::gpuci_gather);
        m_support.try_emplace("gpuci_spoil", kernels::gpuci_spoil);
    }

    const DeviceFacts& facts() const override { return m_facts; }

    std::unique_ptr<Memory> allocate(std::size_t bytes) override
    {
        void* const address = bytes < m_facts.memoryBytes ? operator new(bytes, CpuMemory::alignment, std::nothrow) : nullptr;
        if (address == nullptr)
            throw DoesNotFit("out of memory, while allocating " + std::to_string(bytes) + " bytes");
        return std::make_unique<CpuMemory>(address, true);
    }

    std::unique_ptr<Memory> borrow(void* address) override { return std::make_unique<CpuMemory>(address, false); }

    std::unique_ptr<Kernel> load(const std::string& /*module*/, const std::string& /*entry*/) override
    {
        throw std::logic_error("a CPU runs no GPU's kernels");
    }

    Kernel& support(const std::string& name) override { return m_support.at(name); }
    void synchronize() override { }
    std::unique_ptr<Timer> timer(TimerKind /*kind*/, bool /*gated*/) override { return nullptr; }

private:
    DeviceFacts m_facts = cpuFacts();
    std::map<std::string, CpuKernel> m_support;
};

std::uint64_t largestCache()
{
    std::uint64_t most = 0;
    for (int index = 0; index < 8; ++index) {
        std::uint64_t kibibytes = 0;
        std::ifstream("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) + "/size") >> kibibytes;
        most = std::max(most, kibibytes << 10);
    }
    return most > 0 ? most : 32 << 20;
}

} // namespace

DeviceFacts cpuFacts()
{
    utsname system{};
    uname(&system);
    DeviceFacts facts;
    facts.name = std::string(system.machine) + " CPU";
    std::ifstream processors("/proc/cpuinfo");
    for (std::string line; std::getline(processors, line);)
        if (const std::size_t colon = line.find(": "); line.rfind("model name", 0) == 0 && colon != std::string::npos)
            facts.name = line.substr(colon + 2);
    facts.uuid = cpuUuid;
    facts.arch = system.machine;
    facts.gpu = false;
    facts.multiprocessors = static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
    facts.threadsPerMultiprocessor = 1;
    facts.memoryBytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    facts.cacheBytes = largestCache();
    return facts;
}

std::unique_ptr<Device> openCpu()
{
    return std::make_unique<CpuDevice>();
}

} // namespace gpuci::harness
