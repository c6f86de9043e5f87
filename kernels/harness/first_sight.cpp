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

bool isSlowerAtFirst(Bench& bench, const std::function<void()>& restore, const std::function<void()>& call)
{
    const std::unique_ptr<Timer> timer = bench.timer(TimerKind::Concurrent, false).timer;
    const Trace* trace = timer->trace();
    // With a trace, only the device's own work counts.
    const auto timeCall = [&] {
        restore();
        bench.flushCache();
        bench.device().synchronize();
        const double before = trace != nullptr ? busySeconds(*trace) : 0;
        timer->begin();
        call();
        timer->end();
        const double seconds = timer->collect().at(0);
        return trace != nullptr ? busySeconds(*trace) - before : seconds;
    };
    const double first = timeCall();
    const double again = std::min(timeCall(), timeCall());
    // A CPU learns its data's branches, and events include the time to launch.
    return trace != nullptr ? first > (1.5 * again) + 2e-6 : first > (3 * again) + 100e-6;
}

} // namespace gpuci::harness
