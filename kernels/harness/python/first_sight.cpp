#include "first_sight.h"

namespace gpuci::harness {
namespace {

double busySeconds(const Trace& trace)
{
    double seconds = 0;
    for (const auto& [symbol, kernel] : trace.kernels)
        seconds += kernel.seconds;
    return seconds;
}

} // namespace

FirstSight::FirstSight(const Interpreter& python, Bench& bench, PythonFunction& function, std::uint64_t seed)
    : m_python(python)
    , m_bench(bench)
    , m_function(function)
    , m_seed(seed)
{
}

bool FirstSight::rehearse()
{
    Device& device = m_bench.device();
    bool changed = false;
    for (const Tensor& tensor : m_function.taken()) {
        const std::size_t half = tensor.spanBytes() / sizeOf(tensor.element) / 2 * sizeOf(tensor.element);
        if (isFloat(tensor.element) && half > 0) {
            device.borrow(tensor.begin())->copy(*device.borrow(tensor.end() - half), 0, half);
            changed = true;
        }
    }
    if (!changed)
        return false;
    device.synchronize();
    m_function.prepare();
    try {
        m_python.ask("call");
    } catch (const std::runtime_error&) {
        return false; // the values had a structure that it needs
    }
    return true;
}

bool FirstSight::isSlower()
{
    const CalibratedTimer timer = m_bench.timer(TimerKind::Concurrent, false);
    const double first = timeCall(*timer.timer);
    const double again = std::min(timeCall(*timer.timer), timeCall(*timer.timer));
    // A CPU learns its data's branches, and events include the time to launch.
    return timer.timer->trace() != nullptr ? first > (1.5 * again) + 2e-6 : first > (3 * again) + 100e-6;
}

void FirstSight::restore()
{
    Device& device = m_bench.device();
    device.synchronize();
    const std::vector<Tensor>& tensors = m_function.taken();
    for (std::size_t i = 0; i < tensors.size(); ++i)
        device.borrow(tensors[i].begin())->copy(*m_function.draw(i, {m_seed}), 0, tensors[i].spanBytes());
}

/// With a trace, only the device's own work counts.
double FirstSight::timeCall(Timer& timer)
{
    restore();
    m_function.prepare();
    m_bench.flushCache();
    m_bench.device().synchronize();
    const Trace* trace = timer.trace();
    const double before = trace != nullptr ? busySeconds(*trace) : 0;
    timer.begin();
    m_python.ask("call");
    timer.end();
    const double seconds = timer.collect().at(0);
    return trace != nullptr ? busySeconds(*trace) - before : seconds;
}

} // namespace gpuci::harness
