#include "core/kernels/ceilings.h"

#include "core/kernels/build/loader.h"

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

harness::Argument valueOf(int value)
{
    return {std::string(reinterpret_cast<const char*>(&value), sizeof value), {}, 0};
}

harness::Launch launchOf(const std::string& kernel, quint64 threads, std::vector<harness::Argument> arguments)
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

Stress arithmetic(const HostDevice& used, Element element)
{
    constexpr double operationsInRound = 2 * 128;
    const Device& device = used.device;
    const quint64 lanes = device.gpu ? 1 : std::max<quint64>(static_cast<quint64>(traitsOf(used.backend).vectorBytes) / sizeOf(element), 1);
    const auto threads = static_cast<quint64>(device.multiprocessors.value_or(1)) * ceilingBlock * (device.gpu ? 48 : 16);
    const int rounds = device.gpu ? 64 : 32;
    return {launchOf(std::string(element == Element::F64 ? "ceiling_fp64" : "ceiling_fp32") + (lanes > 1 ? "_vector" : ""), threads,
                {bufferOf("from", element, 2 * lanes), bufferOf("to", element, threads * lanes), valueOf(rounds)}),
        operationsInRound * rounds * static_cast<double>(threads * lanes)};
}

Stress tensorCores(const Device& device, const char* kernel, int elementBytes)
{
    constexpr int rounds = 128;
    constexpr double warpSize = 32;
    const auto threads = static_cast<quint64>(device.multiprocessors.value_or(1)) * ceilingBlock * 12;
    harness::Argument zero = bufferOf("from", Element::U32, 1);
    zero.buffer.value().fill.kind = harness::Fill::Kind::Constant;
    const double operationsInRound = 2.0 * 16 * 1024 * 32 / elementBytes; // as in tensor_ceiling_kernels.h
    return {launchOf(kernel, threads, {zero, bufferOf("to", Element::F32, threads), valueOf(rounds)}),
        operationsInRound * rounds * static_cast<double>(threads) / warpSize};
}

QString ceilingModule(const DeviceContext& context)
{
    Compiler compiler(context.host, true);
    Loader loader(compiler, context.device.toolchain());
    std::optional<QString> module;
    while (!(module = loader.builtIn("ceiling_kernels.h")))
        compiler.buildWanted();
    return *module;
}

/// Each one's work a second, or 0 where it failed or another process was on the device.
std::vector<double> ratesOf(const std::vector<Stress>& stresses, const HarnessCases& cases)
{
    const DeviceContext& context = cases.context;
    const std::string module = ceilingModule(context).toStdString();
    harness::Schedule schedule = cases.scheduleOf({});
    for (const Stress& stress : stresses) {
        harness::Case& each = schedule.cases.emplace_back();
        each.id = context.host.newCaseNumber();
        each.cold = false;
        each.limits.maxSeconds = 1;
        each.timeout = 60;
        each.launch = stress.launch;
        each.launch.module = module;
    }
    std::vector<double> rates(stresses.size());
    const auto measured = [&](int id, const SampleRecord& record) {
        const auto position = static_cast<size_t>(id - schedule.cases.front().id);
        // A ceiling is the best that was seen: noise only ever slows a run.
        if (!record.seconds.empty() && record.conditions.foreignProcesses == 0)
            rates.at(position) = stresses.at(position).work / std::ranges::min(record.seconds);
    };
    context.host.runHarness(context.device, {schedule}, 1, {measured}, context.device.device.gpu ? restSeconds : 0);
    return rates;
}

std::optional<Ceilings> measureCeilings(const HarnessCases& cases)
{
    const HostDevice& used = cases.context.device;
    cases.context.observer.progress("finding the device's ceilings, once for this host");
    std::vector<double> rates;
    std::vector<Stress> stresses{
        streaming(used.device, false), streaming(used.device, true), arithmetic(used, Element::F32), arithmetic(used, Element::F64)};
    if (traitsNamed(used.device.apiName()).usesNvcc)
        for (const auto& [kernel, bytes] : {std::pair{"ceiling_tf32", 4}, {"ceiling_fp16", 2}, {"ceiling_fp8", 1}})
            stresses.push_back(tensorCores(used.device, kernel, bytes));
    try {
        rates = ratesOf(stresses, cases);
    } catch (const BuildFailure& failure) {
        cases.context.observer.log(failure.message);
        return std::nullopt;
    }
    if (rates[0] == 0 || rates[1] == 0 || rates[2] == 0)
        return std::nullopt;
    const auto rate = [&](size_t i) { return i < rates.size() && rates[i] > 0 ? std::optional(rates[i]) : std::nullopt; };
    return Ceilings{std::max(rates[0], rates[1]), rates[2], rate(3), rate(4), rate(5), rate(6)};
}

} // namespace

void findCeilings(const HarnessCases& cases)
{
    const DeviceContext& context = cases.context;
    const auto placeable = [&](const HarnessCase* each) {
        const CaseResult& row = each->run.result;
        return each->run.active()
            && (row.bytes || row.flops || (context.settings.profile && traitsNamed(context.device.device.apiName()).usesNvcc));
    };
    const auto disturbed = [](const HarnessCase* each) { return std::ranges::any_of(each->run.rows, &CaseResult::disturbed); };
    const bool known = context.device.device.ceilings && !context.settings.renewCeilings;
    const bool runsKernels = context.device.device.api != "cpu";
    if (known || !runsKernels || std::ranges::none_of(cases.started, placeable) || std::ranges::any_of(cases.started, disturbed))
        return;
    if (const std::optional<Ceilings> ceilings = measureCeilings(cases)) {
        context.host.keepCeilings(context.device, *ceilings);
        context.observer.ceilingsMeasured(context.device, *ceilings);
    } else {
        context.observer.log("The device's ceilings could not be measured, so there is no roofline. It must be idle, with memory free.\n");
    }
}

} // namespace gpuci
