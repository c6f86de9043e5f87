// The layer for a Python that cannot reach a GPU.

#include "../device.h"

namespace gpuci::harness {

std::vector<DeviceFacts> listDevices()
{
    throw std::runtime_error("the headers of the GPU's API were not found. Install Triton, which has them, or give the target CUDA_HOME "
                             "or ROCM_PATH in its env.");
}

DeviceFacts wakeDevice(const std::string& /*uuid*/)
{
    return listDevices().at(0);
}

std::unique_ptr<Device> openDevice(const Schedule& schedule)
{
    wakeDevice(schedule.device);
    return nullptr;
}

void buildModule(const std::string& /*uuid*/, const std::string& /*source*/, const std::string& /*options*/, const std::string& /*module*/)
{
    throw std::logic_error("there is no GPU to build for");
}

} // namespace gpuci::harness
