#pragma once

#include "array.h"

namespace gpuci::harness {

/// A workload's buffers, by their places among the launch's arguments.
using DeviceArrays = std::map<std::size_t, DeviceArray>;

/// A function of another language, which a workload runs in place of a kernel. Unlike a kernel, it may make its own inputs
/// and return its outputs.
struct Guest : Pinned {
    /// The memory of a buffer whose fill is Drawn.
    virtual void* address(std::size_t argument) = 0;
    /// What such a buffer holds in this draw.
    virtual std::shared_ptr<Memory> draw(std::size_t argument, const Inputs& inputs) = 0;
    /// Whether every seed gives the same draw.
    virtual bool drawsAreFixed() const = 0;
    /// The memory of any other buffer, once it has some. Every workload uses it, since the function may still hold the last one's.
    virtual std::shared_ptr<Memory>& storage(std::size_t argument) = 0;
    /// Gives it those buffers.
    virtual void bind(DeviceArrays& arrays) = 0;

    /// Loads it again, without what it has kept. Workloads that were made before are void.
    virtual void reload() = 0;
    /// From now on, each run makes anew what the first one set up in its arguments, such as a table.
    virtual void forgetSetUp() = 0;

    /// Whatever comes before a run, and is not timed.
    virtual void prepare() = 0;
    virtual void launch(DeviceArrays& arrays) = 0;
    /// Moves what the last run returned into the buffers that stand for it. The device must be idle.
    virtual void collect(DeviceArrays& arrays) = 0;
    /// For a check that is `judged`. Throws WrongOutput unless what was collected is right for these inputs.
    virtual void judge(DeviceArrays& arrays, const Inputs& inputs) = 0;
};

} // namespace gpuci::harness
