#pragma once

// What the measuring code needs from a back end. A harness is linked with exactly one of the
// layers in devices/.

#include "schedule.h"

#include <map>
#include <memory>
#include <stdexcept>

namespace gpuci::harness {

/// The device cannot hold this configuration. A sweep skips it; elsewhere it is a failure.
struct DoesNotFit : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct WrongOutput : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The timed code has replaced something that its check relies on.
struct Tampering : WrongOutput {
    using WrongOutput::WrongOutput;
};

/// The reference's result has another shape than the subject's, whichever of them was running.
struct OtherShape : WrongOutput {
    using WrongOutput::WrongOutput;
};

struct DeviceFacts {
    std::string name;
    std::string uuid;
    std::string arch; ///< As the compiler names it.
    std::string driver;
    std::string pciAddress;
    std::string visibleAs; ///< The variable setting, such as CUDA_VISIBLE_DEVICES=1, that leaves only this device.
    bool gpu = true;
    bool sharable = false; ///< Several of our processes may hold it open at once.
    bool hidesVariables = false; ///< A module's own data cannot be reached, and so cannot be restored.
    int computeCapability = 0;
    int multiprocessors = 0;
    int threadsPerMultiprocessor = 0;
    int warpSize = 1;
    std::uint64_t maxSharedBytes = 0;
    std::uint64_t memoryBytes = 0;
    std::uint64_t cacheBytes = 0;
    double peakBandwidth = 0; ///< Bytes a second; 0 if the driver does not say.
};

/// One argument as the driver takes it.
struct Value {
    std::string bytes;
    std::uint64_t localBytes = 0;

    template <class T> static Value of(const T& value)
    {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are passed by value
        return {std::string(reinterpret_cast<const char*>(&value), sizeof value)};
    }
};

/// Devices, and all that they own, stay where they were made.
struct Pinned {
    Pinned() = default;
    Pinned(const Pinned&) = delete;
    Pinned& operator=(const Pinned&) = delete;
    virtual ~Pinned() = default;
};

struct Memory : Pinned {
    /// A pointer argument that starts `offset` bytes in.
    virtual Value at(std::size_t offset) = 0;
    virtual void write(std::size_t offset, const void* data, std::size_t bytes) = 0;
    virtual void read(std::size_t offset, void* data, std::size_t bytes) = 0;
    /// Queues a copy from the same place in other memory of this device.
    virtual void copy(Memory& from, std::size_t offset, std::size_t bytes) = 0;
};

/// A `__constant__` or `__device__` variable.
struct Variable {
    std::unique_ptr<Memory> memory;
    std::size_t bytes = 0;
};

struct KernelFacts {
    int maxThreads = 0;
    std::optional<std::array<std::uint32_t, 3>> requiredBlock;
    std::optional<std::array<std::uint32_t, 3>> requiredCluster;
    std::uint64_t sharedBytes = 0;
};

struct Kernel : Pinned {
    virtual KernelFacts facts() = 0;
    /// Readies the kernel for this launch, and gives the share of thread slots it can fill, if known.
    virtual std::optional<double> prepare(const Geometry& geometry) = 0;
    /// Queues one run.
    virtual void launch(const Geometry& geometry, const std::vector<Value>& arguments) = 0;
    /// It has no memory if the kernel's module does not show it.
    virtual Variable variable(const std::string& name) = 0;
};

struct TracedKernel {
    double seconds = 0; ///< Summed over all runs.
    int registers = 0;
    int sharedBytes = 0; ///< Static and dynamic.
};

/// What a tracing timer has seen of the runs that it collected.
struct Trace {
    std::map<std::string, TracedKernel> kernels; ///< By symbol.
    bool oneKernel = true; ///< Each run was a single launch.
    bool oneStream = true; ///< All work went to the default stream.
    double mostBlocksInLaunch = 0;
    double mostBlocksInRun = 0;
    bool lostWork = false; ///< Records are missing, so its times may be too short.
    std::string lateKernel; ///< One that was launched between two runs.
};

/// Times the work that is queued between begin() and end().
struct Timer : Pinned {
    virtual void begin() = 0;
    /// Returns once that work is done.
    virtual void end() = 0;
    /// Seconds for each run since the last call, in order. A run that could not be timed gives NaN.
    virtual std::vector<double> collect() = 0;
    /// False once launch overhead could not be hidden, because the timed code waits for the device.
    virtual bool gated() const { return true; }
    /// Null unless it sees each launch.
    virtual const Trace* trace() const { return nullptr; }
};

/// Records the device's work and the calls that queued it, for as long as it lives.
struct Tracer : Pinned {
    /// All since the last call, as core/host/spans.h reads it. The device must be idle.
    virtual std::string take() = 0;
};

struct Device : Pinned {
    virtual const DeviceFacts& facts() const = 0;
    virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
    /// Memory that a loaded library owns.
    virtual std::unique_ptr<Memory> borrow(void* address) = 0;
    /// Each kernel gets a module of its own, with its data as compiled.
    virtual std::unique_ptr<Kernel> load(const std::string& module, const std::string& entry) = 0;
    /// One of the kernels of support_kernels.h.
    virtual Kernel& support(const std::string& name) = 0;
    virtual void synchronize() = 0;
    /// The bytes of a descriptor for the data that `pointer` leads to.
    virtual Value tensorMap(const TensorMap& /*map*/, Element /*element*/, const Value& /*pointer*/)
    {
        throw std::logic_error("this back end has no tensor maps");
    }
    /// Its clock at this moment, in MHz, if it can count cycles. It waits for the device.
    virtual std::optional<double> measureClock() { return std::nullopt; }
    /// Lets lines that were pinned in the cache be evicted again. The device must be idle.
    virtual void unpinCache() { }
    /// Undoes what host code has asked of the cache, for the sake of the next case.
    virtual void resetCachePolicy() { }
    /// Null if this device has no such timer. Only one may exist at a time.
    virtual std::unique_ptr<Timer> timer(TimerKind kind, bool gated) = 0;
    /// Null if it has none. No timer may exist meanwhile.
    virtual std::unique_ptr<Tracer> tracer() { return nullptr; }
};

/// GPUs come first.
std::vector<DeviceFacts> listDevices();
std::unique_ptr<Device> openDevice(const Schedule& schedule);
/// Does the slow part of openDevice() ahead of time. Only for a device that is `sharable`.
DeviceFacts wakeDevice(const std::string& uuid);

/// For back ends whose compiler lives in the driver: builds `source` into `module`, and writes
/// a record for each of its kernels.
void buildModule(const std::string& uuid, const std::string& source, const std::string& options, const std::string& module);

} // namespace gpuci::harness
