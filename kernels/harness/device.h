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

struct DeviceFacts {
    std::string name;
    std::string uuid;
    std::string arch; ///< As the compiler names it.
    std::string driver;
    std::string pciAddress;
    std::string visibleAs; ///< The variable setting, such as CUDA_VISIBLE_DEVICES=1, that leaves only this device.
    bool gpu = true;
    bool sharable = false; ///< Several of our processes may hold it open at once.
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
};

struct KernelFacts {
    int maxThreads = 0;
    std::optional<std::array<std::uint32_t, 3>> requiredBlock;
    std::uint64_t sharedBytes = 0;
};

struct Kernel : Pinned {
    virtual KernelFacts facts() = 0;
    /// Readies the kernel for this launch, and gives the share of thread slots it can fill, if known.
    virtual std::optional<double> prepare(const Geometry& geometry) = 0;
    /// Queues one run.
    virtual void launch(const Geometry& geometry, const std::vector<Value>& arguments) = 0;
    /// A `__constant__` or `__device__` variable of the kernel's module.
    virtual std::unique_ptr<Memory> symbol(const std::string& name) = 0;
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
    /// Whether timing this work slows it by more than the next timer would get wrong.
    virtual bool distorts() const { return false; }
    /// Whether it has lost track of some work, so that what it collected may be too short.
    virtual bool lostWork() const { return false; }
    /// Seconds spent in each kernel, by symbol, summed over the collected runs.
    virtual std::map<std::string, double> kernelSeconds() const { return {}; }
};

struct Device : Pinned {
    virtual const DeviceFacts& facts() const = 0;
    virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
    /// Memory that a loaded library owns.
    virtual std::unique_ptr<Memory> borrow(void* address) = 0;
    virtual std::unique_ptr<Kernel> load(const std::string& module, const std::string& entry) = 0;
    /// One of the kernels of support_kernels.h.
    virtual Kernel& support(const std::string& name) = 0;
    virtual void synchronize() = 0;
    /// Null if this device has no such timer.
    virtual std::unique_ptr<Timer> timer(TimerKind kind) = 0;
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
