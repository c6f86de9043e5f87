#include "telemetry.h"

#include <fstream>
#include <glob.h>

namespace gpuci::harness {
namespace {

// NVML's header is not part of every toolkit, so its few stable values are named here.
constexpr int nvmlSmClock = 1;
constexpr int nvmlGpuSensor = 0;
constexpr int nvmlInsufficientSize = 7;
constexpr std::array<std::pair<unsigned long long, const char*>, 4> nvmlThrottleReasons{
    {{0x4, "power cap"}, {0x8, "hardware slowdown"}, {0x20 | 0x40, "temperature"}, {0x80, "power brake"}}};

template <class Result, class... Arguments> std::optional<Result> ask(const Library& nvml, const char* name, Arguments... arguments)
{
    Result result{};
    auto* function = nvml.find<int(Arguments..., Result*)>(name);
    return function != nullptr && function(arguments..., &result) == 0 ? std::optional(result) : std::nullopt;
}

std::optional<double> sensor(const std::string& path, double scale)
{
    double value = 0;
    return std::ifstream(path) >> value ? std::optional(value / scale) : std::nullopt;
}

} // namespace

Telemetry::Telemetry(const DeviceFacts& device)
    : m_nvml("libnvidia-ml.so.1")
{
    if (auto* init = m_nvml.find<int()>("nvmlInit_v2"); device.gpu && init != nullptr && init() == 0)
        m_handle = ask<void*>(m_nvml, "nvmlDeviceGetHandleByUUID", device.uuid.c_str()).value_or(nullptr);
    glob_t found{};
    if (!device.pciAddress.empty()
        && glob(("/sys/bus/pci/devices/" + device.pciAddress + "/hwmon/hwmon*/").c_str(), 0, nullptr, &found) == 0)
        m_sensors = found.gl_pathv[0];
    globfree(&found);
}

Reading Telemetry::read() const
{
    if (m_handle != nullptr)
        return readNvml();
    return m_sensors.empty() ? Reading{} : readSysfs();
}

std::string Telemetry::driverVersion() const
{
    std::array<char, 96> version{};
    if (m_handle != nullptr)
        m_nvml.find<int(char*, unsigned)>("nvmlSystemGetDriverVersion")(version.data(), version.size());
    return version.data();
}

Reading Telemetry::readNvml() const
{
    Reading reading;
    reading.clockMhz = ask<unsigned>(m_nvml, "nvmlDeviceGetClockInfo", m_handle, nvmlSmClock);
    reading.maxClockMhz = ask<unsigned>(m_nvml, "nvmlDeviceGetMaxClockInfo", m_handle, nvmlSmClock);
    reading.celsius = ask<unsigned>(m_nvml, "nvmlDeviceGetTemperature", m_handle, nvmlGpuSensor);
    if (const auto milliwatts = ask<unsigned>(m_nvml, "nvmlDeviceGetEnforcedPowerLimit", m_handle))
        reading.powerLimitWatts = *milliwatts / 1000.0;
    const auto reasons = ask<unsigned long long>(m_nvml, "nvmlDeviceGetCurrentClocksThrottleReasons", m_handle).value_or(0);
    for (const auto& [bits, name] : nvmlThrottleReasons)
        if ((reasons & bits) != 0)
            reading.throttling.emplace_back(name);

    // Room for more processes than a card holds; each entry takes at most three words.
    std::vector<std::uint64_t> entries(768);
    unsigned count = 256;
    if (auto* list = m_nvml.find<int(void*, unsigned*, void*)>("nvmlDeviceGetComputeRunningProcesses_v2"))
        if (const int status = list(m_handle, &count, entries.data()); status == 0 || status == nvmlInsufficientSize)
            reading.processes = static_cast<int>(count);
    return reading;
}

Reading Telemetry::readSysfs() const
{
    Reading reading;
    reading.clockMhz = sensor(m_sensors + "freq1_input", 1e6);
    reading.celsius = sensor(m_sensors + "temp1_input", 1e3);
    reading.powerLimitWatts = sensor(m_sensors + "power1_cap", 1e6);
    return reading;
}

} // namespace gpuci::harness
