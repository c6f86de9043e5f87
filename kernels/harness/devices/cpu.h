#pragma once

// The host's own processor as a device, for Python where it has no GPU. It can be linked beside another layer.

#include "../device.h"

namespace gpuci::harness {

inline constexpr const char* cpuUuid = "cpu";

DeviceFacts cpuFacts();
std::unique_ptr<Device> openCpu();

} // namespace gpuci::harness
