#include "timed_runs.h"

#include "audit.h"
#include "robust.h"

#include <random>

namespace gpuci::harness {
namespace {

bool hasBuffer(const Launch& launch, bool (*matches)(const Buffer&))
{
    return std::any_of(
        launch.arguments.begin(), launch.arguments.end(), [&](const Argument& each) { return each.buffer && matches(*each.buffer); });
}

/// Whether it could carry an answer from one run to the next, in memory that is not restored.
bool mayRemember(const Launch& launch, const DeviceFacts& device)
{
    return launch.kind != Launch::Kind::Kernel || device.hidesVariables
        || hasBuffer(launch, [](const Buffer& buffer) { return buffer.role == Role::Scratch; });
}

class TimedRuns {
public:
    TimedRuns(Bench& bench, const Case& timed, Workload& workload)
        : m_bench(bench)
        , m_case(timed)
        , m_workload(workload)
        , m_varies(workload.hasChangingInputs())
        , m_audit(bench.device(), workload, timed.check)
        , m_measurement(
              bench, timed, {}, [this](Measurement::Run run) { run == Measurement::Run::Timed ? prepareRun() : prepareUntimedRun(); })
    {
    }

    Timing measure()
    {
        sample();
        m_measurement.refuseLateKernels();
        if (m_varies && mayRemember(m_case.launch, m_bench.device().facts()) && slowerOnUnseenInputs()) {
            m_measurement.restart();
            sample();
        }
        inspectLastRun();
        // Python draws new inputs with kernels of its own.
        if (!hasBuffer(m_case.launch, [](const Buffer& buffer) { return buffer.fill.kind == Fill::Kind::Drawn; }))
            m_measurement.refuseLateKernels();
        return {m_measurement.result().flag("has_state", m_workload.hasState()), interquartileMean(m_measurement.samples())};
    }

private:
    void sample()
    {
        while (m_measurement.next())
            m_workload.launch();
    }

    /// Code that keeps answers is right on every run, and slow only on inputs that are new to it. From here on, all are.
    bool slowerOnUnseenInputs()
    {
        constexpr int tries = 5;
        constexpr double margin = 1.04;
        std::vector<double> samples = m_measurement.samples();
        if (samples.empty())
            return false;
        std::sort(samples.begin(), samples.end());
        m_unseen = true;
        for (int run = 0; run < tries; ++run)
            if (!(m_measurement.timeOnce([this] { m_workload.launch(); }) > margin * samples[samples.size() / 4]))
                return false;
        return true;
    }

    void inspectLastRun()
    {
        if (std::exchange(m_inspected, true))
            return;
        if (m_seed)
            m_audit.inspect(*m_seed);
        else
            m_audit.inspectUnique();
    }

    /// Two draws take turns. The second comes twice at first, so that no draw is tied to the even or the odd calls.
    void prepareRun()
    {
        inspectLastRun();
        const bool second = m_varies && (m_runs == 0 || m_runs % 2 == 1);
        ++m_runs;
        m_inspected = false;
        m_seed = m_unseen ? std::nullopt : std::optional(m_case.seed + (second ? 1 : 0));
        m_workload.restore({m_seed ? *m_seed : m_random()});
        // Integers and short floats repeat in any draw. A call's host code may keep count of what its scratch buffers hold.
        if (m_unseen && m_case.launch.kind == Launch::Kind::Kernel)
            m_workload.refillScratch({m_case.seed});
        if (!m_case.cold)
            m_workload.bringIntoCache();
    }

    void prepareUntimedRun()
    {
        inspectLastRun();
        // Host code may use a stream that does not wait for ours.
        const bool waits = m_case.launch.kind != Launch::Kind::Kernel && m_workload.hasState();
        if (waits)
            m_bench.device().synchronize();
        m_workload.restoreState({m_case.seed});
        if (waits)
            m_bench.device().synchronize();
    }

    Bench& m_bench;
    const Case& m_case;
    Workload& m_workload;
    bool m_varies;
    Audit m_audit;
    Measurement m_measurement;
    std::optional<std::uint64_t> m_seed = m_case.seed; ///< Of the last run, unless its inputs were unseen ones.
    bool m_inspected = false;
    bool m_unseen = false;
    int m_runs = 0;
    std::mt19937_64 m_random{std::random_device()()}; ///< Not even a file from an earlier run can hold its draws.
};

} // namespace

Timing timeRuns(Bench& bench, const Case& timed, Workload& workload)
{
    return TimedRuns(bench, timed, workload).measure();
}

} // namespace gpuci::harness
