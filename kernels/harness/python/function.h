#pragma once

#include "../guest.h"
#include "draws.h"
#include "launch_times.h"

#include <functional>

namespace gpuci::harness {

class Workload;

/// A Python function: the subject, or its check's reference. Its launch's arguments are the buffers that it takes, and then one
/// for each tensor that it returns.
class PythonFunction : public Guest {
public:
    /// Python must have loaded it.
    PythonFunction(const Interpreter& python, Device& device, Use side);

    /// Makes its inputs, or else leaves out the buffers of `args` that it does not take. The subject makes the `draws`.
    void takeArguments(Launch& launch, std::shared_ptr<Draws>& draws, std::uint64_t seed);
    /// Runs it, to learn what it returns and which of its own inputs it changes.
    void findOutputs(Launch& launch, std::uint64_t seed);
    /// Whether it returns the memory of this argument.
    bool returns(std::size_t argument) const;
    std::optional<double> launchSeconds() const { return m_launches.seconds(); }
    const std::vector<Tensor>& taken() const { return m_taken; }
    std::size_t firstResult() const { return m_taken.size(); }

    void* address(std::size_t argument) override { return m_taken.at(argument).begin(); }
    std::shared_ptr<Memory> draw(std::size_t argument, const Inputs& inputs) override { return m_draws->of(argument, inputs.seed); }
    bool drawsAreFixed() const override { return m_draws->isFixed(); }
    std::shared_ptr<Memory>& storage(std::size_t argument) override { return m_storage[argument]; }
    void bind(DeviceArrays& arrays) override;
    void reload() override;
    void forgetSetUp() override { m_python.ask("forget_set_up", m_side); }
    void prepare() override { m_python.ask("prepare", m_side); }
    void launch(DeviceArrays& arrays) override;
    void collect(DeviceArrays& arrays) override;
    void judge(DeviceArrays& arrays, const Inputs& inputs) override;

private:
    bool findSetUp(Workload& workload, std::uint64_t seed, const std::map<std::size_t, std::uint64_t>& changed) const;
    void findConstants(const std::function<void()>& runAgain);
    void spoilResults(const std::vector<Tensor>& results) const;
    void addResults(Launch& launch, std::vector<Buffer> unchanged) const;

    const Interpreter& m_python;
    Device& m_device;
    Use m_side;
    std::shared_ptr<Draws> m_draws;
    LaunchTimes m_launches;
    std::vector<Tensor> m_taken;
    std::vector<Buffer> m_untaken; ///< The `out` buffers that it has no parameter for.
    std::vector<Tensor> m_results; ///< Of the last run.
    std::vector<Tensor> m_constants; ///< Results that it keeps, and never writes.
    bool m_spoils = true;
    std::map<std::size_t, std::shared_ptr<Memory>> m_storage;
    std::map<std::size_t, HostArray> m_hostCopies; ///< For a NumPy reference of what runs on a GPU.
};

} // namespace gpuci::harness
