#pragma once

#include "guest.h"

namespace gpuci::harness {

/// A kernel or a function, loaded afresh, with its arguments in place.
class Workload {
public:
    /// With several `placements`, it takes turns among that many copies of its buffers.
    Workload(Device& device, Launch launch, Use use, std::size_t placements = 1);

    /// Fills all buffers and symbols. The subject's scratch buffers are filled only once, as they are while it is timed.
    void fill(const Inputs& inputs);
    /// Runs `init`, the first time only. The buffers that it takes then stay as it left them.
    void initialise();
    /// Queues all that a further run needs to start from the same state, but on these inputs. Scratch buffers are left alone.
    void restore(const Inputs& inputs);
    /// The least that a run needs, if it is not audited: only what a run both reads and changes.
    void restoreState(const Inputs& inputs);
    void refillScratch(const Inputs& inputs);
    bool hasState() const;
    /// Whether another seed gives other inputs.
    bool hasChangingInputs() const;
    void bringIntoCache();

    /// Queues one run.
    void launch();
    /// Runs once, waits, and checks the guard bands.
    void runOnce();
    void checkGuards();
    /// What the last run changed in each `out` and `inout` argument. Throws WrongOutput if it changed an `in` one.
    std::map<std::size_t, Tally> changes();

    /// As in Guest.
    void judge(const Inputs& inputs) { m_launch.guest->judge(m_placements[m_turn].arrays, inputs); }

    bool hasInit() const { return m_init != nullptr; }

    DeviceArray& array(std::size_t argument) { return m_placements[m_turn].arrays.at(argument); }
    const Geometry& geometry() const { return m_launch.geometry; }
    std::optional<double> occupancy() const { return m_occupancy; }

private:
    using Entry = const char*(void** arguments);

    struct Placement {
        DeviceArrays arrays;
        std::vector<Value> values;
        std::vector<std::unique_ptr<Memory>> tensorMaps; ///< Those that are passed by pointer.
    };

    /// A variable of the module, and what it holds at the start of a run.
    struct SavedVariable {
        Variable variable;
        std::unique_ptr<Memory> saved;
    };

    void place(Placement& placement);
    void refill(std::size_t argument, DeviceArray& array, const Inputs& inputs) const;
    void prepareGuest() const;
    void collectFromGuest();
    void loadKernel();
    void loadLibrary();
    SavedVariable save(Variable variable);
    void restoreVariables();
    void call(Entry* entry, const std::vector<Value>& values);
    void callOnHost();

    Device& m_device;
    Launch m_launch;
    Use m_use;
    std::unique_ptr<Kernel> m_kernel;
    std::vector<Placement> m_placements;
    std::size_t m_turn = 0;
    std::vector<SavedVariable> m_variables; ///< The launch's symbols come first.
    Tallies m_tallies;
    std::optional<double> m_occupancy;
    Entry* m_call = nullptr;
    Entry* m_init = nullptr;
    bool m_filled = false;
    bool m_uncollected = false; ///< The guest has returned something since.
    bool m_initialised = false;
};

} // namespace gpuci::harness
