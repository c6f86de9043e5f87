#pragma once

#include "../bench.h"
#include "function.h"

namespace gpuci::harness {

/// A function's first calls on inputs that are new to it. Code that keeps its results does the work only in the first.
class FirstSight {
public:
    /// The function has taken its arguments, and has not run on them.
    FirstSight(const Interpreter& python, Bench& bench, PythonFunction& function, std::uint64_t seed);

    /// Calls it with other values in the same tensors, so that it compiles and plans for their shapes. False if there are no
    /// floats to change; integers may be indices.
    bool rehearse();
    /// Whether the first call takes far longer than the next.
    bool isSlower();

private:
    void restore();
    double timeCall(Timer& timer);

    const Interpreter& m_python;
    Bench& m_bench;
    PythonFunction& m_function;
    std::uint64_t m_seed;
};

} // namespace gpuci::harness
