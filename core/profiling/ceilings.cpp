#include "core/profiling/ceilings.h"

#include "core/build/loader.h"
#include "core/engine/preparation.h"
#include "kernels/harness/schedule_format.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace gpuci {
namespace {

constexpr quint64 ceilingBlock = 256;
/// For a moment after such a load, an H100 runs up to 0.8% fast. Nobody gets the card until that has passed.
constexpr int restSeconds = 3;

/// A kernel of ceiling_kernels.h, and the bytes or operations of one run.
struct Stress {
    harness::Launch launch;
    double work = 0;
};

harness::Argument bufferOf(const char* name, Element element, quint64 count)
{
    return {{}, harness::Buffer{name, element, count, harness::Role::Scratch, {}}, 0};
}

harness::Launch launchOf(const char* kernel, quint64 threads, std::vector<harness::Argument> arguments)
{
    harness::Launch launch;
    launch.entry = kernel;
    launch.geometry.block[0] = ceilingBlock;
    launch.geometry.threads = threads;
    launch.arguments = std::move(arguments);
    return launch;
}

/// Far more data than any cache holds.
Stress streaming(const Device& device, bool writes)
{
    constexpr quint64 bytesForThread = 16;
    const auto room = static_cast<quint64>(device.memoryBytes.value_or(0) / 16);
    const quint64 threads = std::min<quint64>(room, device.gpu ? 2ULL << 30 : 256 << 20) / bytesForThread / ceilingBlock * ceilingBlock;
    const quint64 words = threads * bytesForThread / sizeof(quint32);
    return {launchOf(writes ? "ceiling_copy" : "ceiling_read", threads,
                {bufferOf("from", Element::F32, words), bufferOf("to", Element::F32, writes ? words : bytesForThread)}),
        static_cast<double>(threads * bytesForThread * (writes ? 2 : 1))};
}

Stress arithmetic(const Station& station, Element element)
{
    constexpr double operationsInRound = 2 * 128;
    const Device& device = station.device;
    const quint64 lanes = station.backend == Backend::OpenCl ? 64 / sizeOf(element) : 1;
    const auto threads = static_cast<quint64>(device.multiprocessors.value_or(1)) * ceilingBlock * (device.gpu ? 48 : 16);
    const auto rounds = static_cast<int>(device.gpu ? 64 / lanes : 32);
    return {launchOf(element == Element::F64 ? "ceiling_fp64" : "ceiling_fp32", threads,
                {bufferOf("from", element, 2 * lanes), bufferOf("to", element, threads * lanes),
                    {std::string(reinterpret_cast<const char*>(&rounds), sizeof rounds), {}, 0}}),
        operationsInRound * rounds * static_cast<double>(threads * lanes)};
}

QString ceilingModule(Bench& bench)
{
    Compiler compiler = compilerFor(bench.job, bench.station, bench.outlet);
    Loader loader(compiler, bench.station.toolchain());
    std::optional<QString> module;
    while (!(module = loader.builtIn("ceiling_kernels.h")))
        compiler.buildWanted();
    return *module;
}

/// Each one's work a second, or 0 where it failed or another process was on the device.
std::vector<double> ratesOf(const std::vector<Stress>& stresses, Bench& bench)
{
    const Station& station = bench.station;
    const std::string module = ceilingModule(bench).toStdString();
    harness::Schedule schedule{station.device.uuid.toStdString(), bench.support.toStdString(), {}};
    for (const Stress& stress : stresses) {
        harness::Case& each = schedule.cases.emplace_back();
        each.id = -static_cast<int>(schedule.cases.size()); // no trial's
        each.cold = false;
        each.limits.maxSeconds = 1;
        each.timeout = 60;
        each.launch = stress.launch;
        each.launch.module = module;
    }
    bench.job.queue(harnessSetup(station) + leasing(station, !station.device.gpu)
            + text("\"$cache/$harness/harness\" measure 1 schedule.ceilings || exit\nsleep {}\nrelease_leases",
                station.device.gpu ? restSeconds : 0),
        {{"schedule.ceilings", QByteArray::fromStdString(harness::writeSchedule(schedule))}});

    std::vector<double> rates(stresses.size());
    const auto hear = [&](const QJsonObject& record) {
        Samples seconds;
        for (const auto& sample : record["seconds"].toArray())
            seconds.push_back(sample.toDouble());
        const auto position = static_cast<size_t>(-1 - record["case"].toInt());
        // A ceiling is the best that was seen: noise only ever slows a run.
        if (!seconds.empty() && record["foreign"].toInt() == 0)
            rates.at(position) = stresses.at(position).work / std::ranges::min(seconds);
    };
    const auto wait = [&](const QString& key, const QString& holder) {
        if (key == "waiting")
            bench.outlet.waiting(holder);
    };
    bench.job.finish({.fact = wait, .file = {}, .record = hear}, std::chrono::minutes(5));
    return rates;
}

std::optional<Ceilings> measureCeilings(Bench& bench)
{
    const Station& station = bench.station;
    bench.outlet.progress("finding the device's ceilings, once for this host");
    std::vector<double> rates;
    try {
        rates = ratesOf({streaming(station.device, false), streaming(station.device, true), arithmetic(station, Element::F32),
                            arithmetic(station, Element::F64)},
            bench);
    } catch (const BuildFailure& failure) {
        bench.outlet.log(failure.message);
        return std::nullopt;
    }
    if (rates[0] == 0 || rates[1] == 0 || rates[2] == 0)
        return std::nullopt;
    return Ceilings{std::max(rates[0], rates[1]), rates[2], rates[3] > 0 ? std::optional(rates[3]) : std::nullopt};
}

/// The survey sends these records back. They go when the harness does, or when the key no longer fits.
void keepOnHost(const Ceilings& ceilings, Bench& bench)
{
    const QString key = bench.station.ceilingsKey();
    const QJsonObject record{{"type", "ceilings"}, {"key", key}, {"bandwidth", ceilings.bandwidth}, {"fp32", ceilings.fp32},
        {"fp64", ceilings.fp64.value_or(0)}};
    bench.job.run(harnessSetup(bench.station) + text("mv ceilings \"$cache/$harness/ceilings.{}\"", key),
        {{"ceilings", '\n' + QJsonDocument(record).toJson(QJsonDocument::Compact) + '\n'}});
}

} // namespace

std::optional<Ceilings> findCeilings(Bench& bench, const std::vector<Trial*>& trials, const Settings& settings)
{
    const auto placeable = [&](const Trial* trial) {
        return trial->alive()
            && (trial->result.bytes || trial->result.flops || (settings.profile && bench.station.backend == Backend::Cuda));
    };
    const auto disturbed = [](const Trial* trial) { return std::ranges::any_of(trial->rows, &CaseResult::disturbed); };
    const bool known = bench.station.device.ceilings && !settings.renewCeilings;
    if (bench.station.backend == Backend::Program || known || std::ranges::none_of(trials, placeable)
        || std::ranges::any_of(trials, disturbed))
        return std::nullopt;
    const std::optional<Ceilings> ceilings = measureCeilings(bench);
    if (ceilings)
        keepOnHost(*ceilings, bench);
    else
        bench.outlet.log("The device's ceilings could not be measured, so there is no roofline. It must be idle, with memory free.\n");
    return ceilings;
}

} // namespace gpuci
