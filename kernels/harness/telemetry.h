#pragma once

#include "device.h"
#include "host.h"

namespace gpuci::harness {

/// A reading of the device's state. Whatever the driver does not offer stays empty.
struct Reading {
    std::optional<double> clockMhz;
    std::optional<double> maxClockMhz;
    std::optional<double> celsius;
    std::optional<double> powerLimitWatts;
    std::optional<int> processes; ///< Compute processes on the card, ours included.
    std::vector<std::string> throttling;
};

/// Reads, and never changes, the state of one device: NVIDIA's by UUID, AMD's by PCI address.
class Telemetry {
public:
    explicit Telemetry(const DeviceFacts& device);
    Reading read() const;
    std::string driverVersion() const;

private:
    Reading readNvml() const;
    Reading readSysfs() const;

    Library m_nvml;
    void* m_handle = nullptr;
    std::string m_sensors;
};

} // namespace gpuci::harness
