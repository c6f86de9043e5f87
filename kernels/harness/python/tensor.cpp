#include "tensor.h"

#include "../devices/cpu.h"

namespace gpuci::harness {
namespace {

/// Runs gpuci_gather or gpuci_spoil where the tensor lies.
void visit(Device& device, const char* kernel, const Value& first, const Tensor& tensor)
{
    static const std::unique_ptr<Device> host = openCpu();
    runSupport(tensor.isOn(device) ? device : *host, kernel, tensor.count(),
        {first, Value::of(tensor.data), Value::of(tensor.count()), Value::of(static_cast<int>(sizeOf(tensor.element))),
            Value::of(tensor.axes), Value::of(std::array{tensor.shape, tensor.strides})});
}

/// How many bytes its furthest element in one direction lies from `data`.
std::int64_t reach(const Tensor& tensor, bool forwards)
{
    std::int64_t elements = 0;
    for (std::size_t axis = 0; axis < static_cast<std::size_t>(tensor.axes); ++axis)
        if ((tensor.strides[axis] > 0) == forwards)
            elements += (tensor.shape[axis] - 1) * tensor.strides[axis];
    return elements * static_cast<std::int64_t>(sizeOf(tensor.element));
}

} // namespace

Tensor Tensor::flat(const Buffer& buffer, void* data, bool onHost)
{
    Tensor tensor{{}, data, buffer.element, onHost ? 1 : 0, 0, 1, {static_cast<std::int64_t>(buffer.count)}, {1}};
    buffer.name.copy(tensor.name.data(), tensor.name.size() - 1);
    return tensor;
}

std::uint64_t Tensor::count() const
{
    std::uint64_t product = 1;
    for (std::size_t axis = 0; axis < static_cast<std::size_t>(axes); ++axis)
        product *= static_cast<std::uint64_t>(shape[axis]);
    return product;
}

char* Tensor::begin() const
{
    return static_cast<char*>(data) + reach(*this, false);
}

char* Tensor::end() const
{
    return static_cast<char*>(data) + reach(*this, true) + sizeOf(element);
}

void* addressOf(const DeviceArray& array)
{
    return load<void*>(array.pointer().bytes.data());
}

void gather(Device& device, const Tensor& from, DeviceArray& to)
{
    if (from.isOn(device)) {
        visit(device, "gpuci_gather", to.pointer(), from);
        return;
    }
    if (from.onHost == 0)
        throw std::runtime_error("it returns a tensor on a GPU, where only the CPU is timed. Does the host have that GPU's driver?");
    HostArray values{from.element, std::vector<unsigned char>(from.count() * sizeOf(from.element))};
    visit(device, "gpuci_gather", Value::of(values.bytes.data()), from);
    to.upload(values);
}

std::uint64_t hashOf(Device& device, const Tensor& tensor)
{
    DeviceArray copy(device, {{}, tensor.element, tensor.count(), Role::Out, {}}, Use::Subject);
    copy.fill({});
    gather(device, tensor, copy);
    Tallies tallies(device, 1);
    copy.tally(tallies);
    return tallies.take().at(0).hash;
}

void spoil(Device& device, const Tensor& tensor, Use use)
{
    if (tensor.readOnly == 0 && (tensor.isOn(device) || tensor.onHost != 0))
        visit(device, "gpuci_spoil", Value::of(poisonFor(tensor.element, use)), tensor);
}

} // namespace gpuci::harness
