#include "measurement.h"

#include "array.h"
#include "robust.h"

#include <set>
#include <utility>

namespace gpuci::harness {
namespace {

constexpr double clockRampSeconds = 0.35;
constexpr double readingInterval = 0.1;
constexpr std::size_t trialRuns = 3;

/// Waits for the whole device on both sides of the work. It misses nothing, but includes the
/// launch and the wait.
class WallTimer : public Timer {
public:
    explicit WallTimer(Device& device)
        : m_device(device)
    {
    }

    void begin() override
    {
        m_device.synchronize();
        m_start = now();
    }

    void end() override
    {
        m_device.synchronize();
        m_seconds.push_back(now() - m_start);
    }

    std::vector<double> collect() override { return std::exchange(m_seconds, {}); }
    bool gated() const override { return false; }

private:
    Device& m_device;
    double m_start = 0;
    std::vector<double> m_seconds;
};

double fastest(const std::vector<double>& seconds)
{
    double best = HUGE_VAL;
    for (const double sample : seconds)
        best = std::fmin(best, sample);
    return best;
}

} // namespace

Bench::Bench(std::unique_ptr<Device> device)
    : m_device(std::move(device))
    , m_telemetry(m_device->facts())
{
}

std::pair<TimerKind, std::unique_ptr<Timer>> Bench::timer(TimerKind wanted)
{
    for (const TimerKind kind : {TimerKind::Cupti, TimerKind::Events})
        if (auto timer = kind >= wanted ? m_device->timer(kind) : nullptr)
            return {kind, std::move(timer)};
    return {TimerKind::Wall, std::make_unique<WallTimer>(*m_device)};
}

double Bench::floor(TimerKind kind, Timer& timer)
{
    const auto [known, added] = m_floors.try_emplace(kind, std::nan(""));
    if (added) {
        for (int run = 0; run < 32; ++run) {
            timer.begin();
            runSupport(*m_device, "gpuci_empty", 1, {Value::of(0)});
            timer.end();
        }
        known->second = interquartileMean(withoutNan(timer.collect()));
    }
    return known->second;
}

void Bench::flushCache()
{
    constexpr std::size_t unit = 16;
    const std::uint64_t units = std::max<std::uint64_t>(2 * m_device->facts().cacheBytes / unit, 1);
    if (!m_zeros) {
        m_zeros = m_device->allocate(units * unit);
        zeroMemory(*m_device, *m_zeros, units * unit);
    }
    runSupport(*m_device, "gpuci_flush", units, {m_zeros->at(0), Value::of(units)});
}

double Bench::wakeSeconds()
{
    if (!m_firstWork) {
        const Reading reading = m_telemetry.read();
        const bool atTop = reading.clockMhz && reading.maxClockMhz && *reading.clockMhz >= *reading.maxClockMhz;
        m_firstWork = now() - (atTop ? clockRampSeconds : 0);
    }
    return *m_firstWork + clockRampSeconds - now();
}

Measurement::Measurement(Bench& bench, const Case& timed, std::function<void()> restore)
    : m_bench(bench)
    , m_case(timed)
    , m_restore(std::move(restore))
    , m_anyStream(timed.launch.kind != Launch::Kind::Kernel)
    , m_kind(timed.timer)
    , m_sampler(timed.limits, bench.wakeSeconds())
{
    startWith(timed.timer);
}

void Measurement::startWith(TimerKind kind)
{
    useTimer(kind);
    if (m_anyStream && m_kind == TimerKind::Events)
        useTimer(TimerKind::Wall);
    m_onTrial = m_anyStream && kind != TimerKind::Wall;
}

void Measurement::useTimer(TimerKind kind)
{
    m_timer.reset();
    std::tie(m_kind, m_timer) = m_bench.timer(kind);
    m_floor = m_bench.floor(m_kind, *m_timer);
    m_start = m_lastReading = now();
}

bool Measurement::next()
{
    if (std::exchange(m_running, false))
        finishRun();
    if (m_batchLeft == 0)
        m_batchLeft = m_onTrial ? 1 : m_sampler.nextBatch();
    if (m_batchLeft == 0)
        return false;
    beginRun();
    return true;
}

void Measurement::beginRun()
{
    m_restore();
    if (m_case.cold)
        m_bench.flushCache();
    if (m_anyStream)
        m_bench.device().synchronize();
    m_timer->begin();
    m_running = true;
}

void Measurement::finishRun()
{
    m_timer->end();
    if (--m_batchLeft > 0)
        return;
    const std::vector<double> seconds = m_timer->collect();
    if (m_timer->lostWork()) {
        m_sampler = Sampler(m_case.limits, m_bench.wakeSeconds());
        startWith(TimerKind::Events);
        return;
    }
    if (m_onTrial) {
        chooseTimer(fastest(seconds));
        return;
    }
    m_sampler.add(seconds, now() - m_start);
    if (now() - m_lastReading >= readingInterval || m_sampler.nextBatch() == 0)
        observe();
}

/// What host code launches is only known once it has run. CUPTI may slow it, and events see one
/// stream only, so a few runs beside the wall clock show whether work escapes them.
void Measurement::chooseTimer(double seconds)
{
    constexpr double launchAllowance = 250e-6;
    std::vector<double>& seen = m_trials[m_kind];
    seen.push_back(seconds);
    if (m_kind != TimerKind::Cupti && seen.size() < trialRuns)
        return;
    if (m_kind == TimerKind::Wall || m_timer->distorts()) {
        useTimer(m_kind == TimerKind::Wall ? TimerKind::Events : TimerKind::Wall);
        return;
    }
    if (m_kind == TimerKind::Events && fastest(m_trials[TimerKind::Wall]) > (1.1 * fastest(seen)) + launchAllowance)
        useTimer(TimerKind::Wall);
    m_onTrial = false;
    m_start = now();
}

void Measurement::observe()
{
    m_readings.push_back(m_bench.telemetry().read());
    m_lastReading = now();
}

Record Measurement::result()
{
    std::set<std::string> throttling;
    int processes = 0;
    for (const Reading& reading : m_readings) {
        throttling.insert(reading.throttling.begin(), reading.throttling.end());
        processes = std::max(processes, reading.processes.value_or(0));
    }
    std::vector<std::string> kernels;
    std::vector<double> kernelSeconds;
    for (const auto& [symbol, seconds] : m_timer->kernelSeconds()) {
        kernels.push_back(symbol);
        kernelSeconds.push_back(seconds);
    }
    const Reading last = m_readings.empty() ? Reading{} : m_readings.back();
    Record record("samples");
    record.number("case", m_case.id)
        .text("timer", timerNames.at(static_cast<std::size_t>(m_kind)))
        .flag("gated", m_timer->gated())
        .number("floor", m_floor)
        .number("warmup", m_sampler.warmupRuns())
        .number("invalid", m_sampler.invalidRuns())
        .flag("settled", m_sampler.settled())
        .number("clock_mhz", last.clockMhz)
        .number("celsius", last.celsius)
        .texts("throttling", {throttling.begin(), throttling.end()})
        .number("foreign", std::max(processes - m_bench.ownProcesses, 0))
        .texts("kernels", kernels)
        .numbers("kernel_seconds", kernelSeconds)
        .number("count", m_sampler.samples().size())
        .numbers("seconds", m_sampler.samples());
    return record;
}

} // namespace gpuci::harness
