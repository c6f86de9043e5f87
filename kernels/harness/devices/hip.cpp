#include "../host.h"
#include "stream_device.h"

#include <algorithm>
#include <cstdio>

namespace gpuci::harness {

std::string api::describe(Status status)
{
    return hipGetErrorName(status);
}

void api::select(int index)
{
    require(hipSetDevice(index), "opening the device");
}

void api::unpinCache() { }

void api::resetCachePolicy() { }

Value api::encodeTensorMap(const TensorMap& /*map*/, Element /*element*/, void* /*address*/)
{
    throw std::logic_error("HIP has no tensor maps");
}

std::optional<std::array<std::uint32_t, 3>> api::requiredCluster(Function /*function*/)
{
    return std::nullopt;
}

api::Status api::launchInClusters(Function /*function*/, const Geometry& /*geometry*/, void** /*arguments*/)
{
    throw std::logic_error("HIP has no clusters");
}

std::unique_ptr<Timer> tracingTimer(Device& /*device*/, Gate /*gate*/, TimerKind /*kind*/)
{
    return nullptr;
}

std::unique_ptr<Tracer> timelineTracer()
{
    return nullptr;
}

std::vector<DeviceFacts> listDevices()
{
    // The driver reports L2 alone, though many cards have up to this much cache behind it.
    constexpr std::uint64_t lastLevelCache = 256 << 20;
    int count = 0;
    int driver = 0;
    require(hipGetDeviceCount(&count), "starting the HIP runtime");
    require(hipDriverGetVersion(&driver), "listing devices");
    std::vector<DeviceFacts> devices;
    for (int index = 0; index < count; ++index) {
        hipDeviceProp_t device{};
        hipUUID uuid{};
        require(hipGetDeviceProperties(&device, index), "listing devices");
        require(hipDeviceGetUuid(&uuid, index), "listing devices");
        std::array<char, 32> pci{};
        std::snprintf(pci.data(), pci.size(), "%04x:%02x:%02x.0", device.pciDomainID, device.pciBusID, device.pciDeviceID);
        const std::string target = device.gcnArchName; // such as gfx90a:sramecc+:xnack-

        DeviceFacts& facts = devices.emplace_back();
        facts.name = device.name;
        facts.pciAddress = pci.data();
        facts.uuid = deviceIdentity(&uuid, facts.pciAddress);
        facts.arch = target.substr(0, target.find(':'));
        facts.computeCapability = (10 * device.major) + device.minor;
        facts.driver = "HIP " + std::to_string(driver);
        // HIP reads CUDA's variable where its own is empty.
        const bool byCuda = environment("HIP_VISIBLE_DEVICES").empty() && !environment("CUDA_VISIBLE_DEVICES").empty();
        facts.visibleAs = visibleAs(byCuda ? "CUDA_VISIBLE_DEVICES" : "HIP_VISIBLE_DEVICES", index);
        facts.multiprocessors = device.multiProcessorCount;
        facts.threadsPerMultiprocessor = device.maxThreadsPerMultiProcessor;
        facts.warpSize = device.warpSize;
        facts.maxSharedBytes = device.sharedMemPerBlock;
        facts.memoryBytes = device.totalGlobalMem;
        facts.cacheBytes = std::max(static_cast<std::uint64_t>(device.l2CacheSize), lastLevelCache);
        // Its clock and bus width do not give the bandwidth: the transfers a clock vary by memory type.
    }
    return devices;
}

} // namespace gpuci::harness
