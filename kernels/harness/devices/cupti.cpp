// Times from CUPTI's activity records: the device's own timestamps of each kernel, on any stream.

#include "../array.h"
#include "activities.h"
#include "stream_device.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuci::harness {
namespace {

class CuptiTimer : public Timer {
public:
    CuptiTimer(Device& device, Gate gate)
        : m_device(device)
        , m_gate(gate)
    {
    }

    ~CuptiTimer() override { activities::stop(); }

    void begin() override { m_gate.hold(); }

    void end() override
    {
        runSupport(m_device, "gpuci_end", 1, {Value::of(0)});
        m_held.push_back(m_gate.release());
    }

    bool gated() const override { return m_gate.works(); }
    const Trace* trace() const override { return &m_trace; }

    /// A run is all that was queued between a gate and its end mark, from its first start to its last end.
    std::vector<double> collect() override
    {
        std::vector<Activity> records = activities::take();
        std::stable_sort(records.begin(), records.end(), [](const auto& a, const auto& b) { return a.order < b.order; });
        std::vector<double> seconds;
        std::size_t marks = 0;
        std::optional<Position> gate;
        for (auto activity = records.begin(); activity != records.end(); ++activity) {
            marks += activity->name == "gpuci_gate" || activity->name == "gpuci_end" ? 1 : 0;
            if (activity->name == "gpuci_gate") {
                gate = activity;
            } else if (activity->name == "gpuci_end" && gate) {
                seconds.push_back(span(*gate, activity));
                gate.reset();
            } else if (!gate && activity->blocks > 0 && activity->name.rfind("gpuci_", 0) != 0) {
                m_trace.lateKernel = activity->name;
            }
        }

        const std::vector<bool> held = std::exchange(m_held, {});
        if (activities::dropped() > 0 || seconds.size() != held.size() || marks != 2 * held.size())
            m_trace.lostWork = true;
        if (m_trace.lostWork) { // any run may lack a record, or its marks
            seconds.assign(held.size(), std::nan(""));
            m_trace.lateKernel.clear();
        }
        for (std::size_t run = 0; run < held.size(); ++run)
            if (!held[run])
                seconds[run] = std::nan("");
        return seconds;
    }

private:
    using Position = std::vector<Activity>::iterator;

    double span(Position gate, Position last)
    {
        std::uint64_t start = ~0ULL;
        std::uint64_t end = 0;
        double blocks = 0;
        for (auto activity = gate + 1; activity != last; ++activity) {
            if (activity->start == 0 || activity->end < activity->start)
                m_trace.lostWork = true;
            start = std::min(start, activity->start);
            end = std::max(end, activity->end);
            blocks += activity->blocks;
            m_trace.oneStream = m_trace.oneStream && activity->lane == gate->lane;
            m_trace.mostBlocksInLaunch = std::max(m_trace.mostBlocksInLaunch, activity->blocks);
            TracedKernel& kernel = m_trace.kernels[activity->name];
            kernel.seconds += static_cast<double>(activity->end - activity->start) / 1e9;
            kernel.registers = activity->registers;
            kernel.sharedBytes = std::max(kernel.sharedBytes, activity->sharedBytes);
        }
        m_trace.oneKernel = m_trace.oneKernel && last - gate == 2 && blocks > 0;
        m_trace.mostBlocksInRun = std::max(m_trace.mostBlocksInRun, blocks);
        return gate + 1 == last ? std::nan("") : static_cast<double>(end - start) / 1e9;
    }

    Device& m_device;
    Gate m_gate;
    Trace m_trace;
    std::vector<bool> m_held;
};

struct CuptiTracer : Tracer {
    ~CuptiTracer() override { activities::stop(); }
    std::string take() override { return activities::takeAsText(); }
};

} // namespace

std::unique_ptr<Timer> tracingTimer(Device& device, Gate gate, TimerKind kind)
{
    return activities::start(kind == TimerKind::Serial ? activities::Detail::SerialWork : activities::Detail::Work)
        ? std::make_unique<CuptiTimer>(device, gate)
        : nullptr;
}

std::unique_ptr<Tracer> timelineTracer()
{
    return activities::start(activities::Detail::WorkAndCalls) ? std::make_unique<CuptiTracer>() : nullptr;
}

} // namespace gpuci::harness
