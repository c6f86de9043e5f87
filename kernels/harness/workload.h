#pragma once

#include "array.h"

namespace gpuci::harness {

/// A kernel or a function, loaded, with its arguments in place.
class Workload {
public:
    Workload(Device& device, Launch launch, Guards guards = Guards::Bands);

    /// Generates the inputs and poisons the outputs.
    void fill(std::uint64_t seed, std::uint64_t integerPoison);
    /// Runs the `init` function, the first time only. The buffers it takes then stay as it left them.
    void initialise();
    /// From now on, restore() brings back the inputs as they are now.
    void remember();
    void restore();

    /// Queues one run.
    void launch();
    /// Runs once, waits, and checks the guard bands.
    void runOnce();
    void checkGuards();

    DeviceArray& array(std::size_t argument);
    const Geometry& geometry() const { return m_launch.geometry; }
    std::optional<double> occupancy() const { return m_occupancy; }

private:
    using Entry = const char*(void** arguments);

    void loadKernel();
    void loadLibrary();
    void call(Entry* entry, std::vector<Value>& values);
    void callOnHost();
    bool takenByInit(std::size_t argument) const;

    Device& m_device;
    Launch m_launch;
    std::map<std::size_t, DeviceArray> m_arrays;
    std::vector<Value> m_values;
    std::vector<std::unique_ptr<Memory>> m_symbols;
    std::unique_ptr<Kernel> m_kernel;
    std::optional<double> m_occupancy;
    Entry* m_call = nullptr;
    Entry* m_init = nullptr;
    bool m_initialised = false;
};

} // namespace gpuci::harness
