#include "measurement.h"

#include <set>
#include <utility>

namespace gpuci::harness {
namespace {

constexpr double readingInterval = 0.1;

} // namespace

Measurement::Measurement(Bench& bench, const Case& timed, const std::string& block, std::function<void(Run)> restore)
    : m_bench(bench)
    , m_case(timed)
    , m_restore(std::move(restore))
    , m_hostCode(timed.launch.kind != Launch::Kind::Kernel)
    , m_wantedTimer(timed.timerFor(block))
    , m_timeline(bench, timed, [this] { m_restore(Run::Untimed); })
    , m_sampler(freshSampler())
{
}

void Measurement::startTiming()
{
    m_choice.emplace(m_bench, m_wantedTimer, m_hostCode);
    m_sampler = freshSampler();
    if (m_case.regime == Regime::Burst)
        m_pacer.emplace(m_bench.powerController(), m_case.restFile);
    else
        m_load.emplace(m_bench.device(), m_bench.telemetry(), m_case.limits.maxSeconds / 2);
    m_start = now();
}

Sampler Measurement::freshSampler()
{
    Limits limits = m_case.limits;
    limits.maxSeconds /= m_case.regime == Regime::Sustained ? 2 : 1; // the rest is for the clock to settle
    return {limits, m_bench.wakeSeconds(), m_case.regime};
}

bool Measurement::next()
{
    if (!m_choice) {
        if (m_timeline.next())
            return true;
        startTiming();
    }
    if (std::exchange(m_running, false))
        finishRun();
    if (m_batchLeft == 0)
        m_batchLeft = m_choice->onTrial() ? 1 : m_sampler.nextBatch();
    if (m_batchLeft == 0)
        return false;
    if (loading()) {
        m_restore(Run::Untimed);
        return true;
    }
    beginRun();
    m_running = true;
    return true;
}

bool Measurement::loading()
{
    if (!m_load || m_choice->onTrial())
        return false;
    const bool untimed = m_load->wantsLaunch();
    if (m_load->justSettled())
        m_start = now();
    return untimed;
}

void Measurement::restart()
{
    m_sampler = freshSampler();
    m_readings.clear();
    m_start = m_lastReading = now();
}

double Measurement::timeOnce(const std::function<void()>& launch)
{
    beginRun();
    launch();
    m_choice->timer().end();
    return m_choice->collect().at(0);
}

void Measurement::beginRun()
{
    if (m_pacer)
        m_pacer->rest();
    m_restore(Run::Timed);
    if (m_case.cold)
        m_bench.flushCache();
    if (m_hostCode)
        m_bench.device().synchronize();
    m_choice->timer().begin();
}

void Measurement::finishRun()
{
    m_choice->timer().end();
    if (--m_batchLeft > 0)
        return;
    const std::vector<double> seconds = m_choice->collect();
    const bool rested = !m_pacer || m_pacer->accept(seconds);
    if (!m_choice->accept(seconds) || !rested) {
        restart();
        return;
    }
    m_sampler.add(seconds, now() - m_start);
    if (now() - m_lastReading >= readingInterval || m_sampler.nextBatch() == 0)
        observe();
}

void Measurement::observe()
{
    m_readings.push_back(m_bench.telemetry().read());
    m_lastReading = now();
}

void Measurement::refuseLateKernels() const
{
    if (const std::string& late = m_choice->trace().lateKernel; !late.empty())
        throw WrongOutput("it launched " + late + " after it had returned, where no timer sees it. It must wait for its other threads");
}

Record Measurement::result()
{
    std::set<std::string> throttling;
    int processes = 0;
    for (const Reading& reading : m_readings) {
        throttling.insert(reading.throttling.begin(), reading.throttling.end());
        processes = std::max(processes, reading.processes.value_or(0));
    }
    if (m_load)
        throttling.erase("power cap"); // which is the point
    std::vector<std::string> kernels;
    std::vector<double> kernelSeconds;
    std::vector<double> registers;
    std::vector<double> sharedBytes;
    for (const auto& [symbol, kernel] : m_choice->trace().kernels) {
        kernels.push_back(symbol);
        kernelSeconds.push_back(kernel.seconds);
        registers.push_back(kernel.registers);
        sharedBytes.push_back(kernel.sharedBytes);
    }
    const Reading last = m_readings.empty() ? Reading{} : m_readings.back();
    Record record("samples");
    record.number("case", m_case.id)
        .number("timer", static_cast<int>(m_choice->kind()))
        .flag("gated", m_choice->timer().gated())
        .number("floor", m_choice->floor())
        .number("warmup", m_sampler.warmupRuns())
        .number("invalid", m_sampler.invalidRuns())
        .flag("settled", m_sampler.settled() && (!m_load || m_load->settled()))
        .number("clock_mhz", m_load ? m_load->clockMhz() : last.clockMhz)
        .number("celsius", last.celsius)
        .texts("throttling", {throttling.begin(), throttling.end()})
        .number("foreign", std::max(processes - m_bench.ownProcesses, 0))
        .texts("kernels", kernels)
        .numbers("kernel_seconds", kernelSeconds)
        .numbers("kernel_registers", registers)
        .numbers("kernel_shared", sharedBytes)
        .number("count", m_sampler.samples().size())
        .numbers("seconds", m_sampler.samples());
    if (m_load)
        record.number("watts", m_load->watts()).number("joules", m_load->joulesForLaunch());
    if (m_pacer)
        record.number("rest", m_pacer->restLengths()).flag("caps_alone", m_pacer->capsAlone());
    m_timeline.addTo(record);
    return record;
}

} // namespace gpuci::harness
