#include "core/host/survey.h"

#include "core/host/host_api.h"
#include "core/host/program_gpus.h"
#include "core/plan/plan.h"
#include <QJsonDocument>

namespace gpuci {
namespace {

using State = BackendSurvey::State;

std::optional<double> positive(const QJsonValue& value)
{
    return value.toDouble() > 0 ? std::optional(value.toDouble()) : std::nullopt;
}

HostDevice deviceFrom(const QJsonObject& record, Backend backend)
{
    HostDevice each;
    each.backend = backend;
    Device& device = each.device;
    device.name = record["name"].toString();
    device.uuid = record["uuid"].toString();
    device.arch = record["arch"].toString();
    device.driver = record["driver"].toString();
    device.gpu = record["gpu"].toBool();
    if (traitsOf(backend).interpreted) {
        device.api = "cpu";
        for (const Backend api : deviceBackends())
            if (const QString& prefix = traitsOf(api).architecturePrefix; !prefix.isEmpty() && device.arch.startsWith(prefix))
                device.api = nameOf(api);
    }
    device.multiprocessors = positive(record["sm_count"]);
    device.memoryBytes = positive(record["memory"]);
    device.peakBandwidth = positive(record["peak_bandwidth"]);
    device.powerLimitWatts = positive(record["power_limit"]);
    for (const QString& name : deviceFactNames)
        each.facts.push_back({name, numberText(record[name.toLower()].toDouble())});
    each.leases << device.uuid;
    if (const QString setting = record["visible_as"].toString(); !setting.isEmpty())
        each.pin.push_back({setting.section('=', 0, 0), setting.section('=', 1)});
    each.sharable = record["sharable"].toBool();
    return each;
}

/// Gathers the answers of toolchain.sh and run.sh.
class Surveyor {
public:
    Survey found;
    std::set<Backend> lackingHarness;

    remote::Listener listener()
    {
        return {.fact = [this](const QString& key, const QString& value) { onMessage(key, value); },
            .file = [this](const QString& /*name*/, const QByteArray& log) { found[m_backend].problem += QString::fromUtf8(log); },
            .record = [this](const QJsonObject& record) { onRecord(record); }};
    }

    void complete()
    {
        for (auto& [backend, surveyed] : found) {
            if (backend == Backend::None && surveyed.devices.empty()) // a Mac's GPU comes as a record
                surveyed.devices = programDevices(m_gpus);
            if (lackingHarness.contains(backend))
                fail(surveyed, State::BrokenHarness,
                    text("cannot build the {} harness, which needs a C++17 compiler and the back end's libraries:\n{}",
                        traitsOf(backend).title, surveyed.problem.left(4000)));
            for (HostDevice& each : surveyed.devices) {
                each.device.backend = nameOf(backend);
                each.device.compiler = surveyed.compiler;
                each.device.machine = m_machine;
            }
        }
    }

private:
    static void fail(BackendSurvey& surveyed, State state, const QString& problem)
    {
        surveyed.state = state;
        surveyed.problem = problem.trimmed();
    }

    void onRecord(const QJsonObject& record)
    {
        std::vector<HostDevice>& devices = found[m_backend].devices;
        if (record["type"] != "ceilings")
            devices.push_back(deviceFrom(record, m_backend));
        for (HostDevice& each : devices)
            if (record["key"] == each.ceilingsKey())
                each.device.ceilings = Ceilings{record["bandwidth"].toDouble(), record["fp32"].toDouble(), positive(record["fp64"]),
                    positive(record["tf32"]), positive(record["fp16"]), positive(record["fp8"])};
    }

    void onMessage(const QString& key, const QString& value)
    {
        if (key == "machine") {
            m_machine = value;
            return;
        }
        if (key == "backend")
            m_backend = static_cast<Backend>(value.toInt());
        BackendSurvey& surveyed = found[m_backend];
        if (key == "compiler")
            surveyed.compiler = value.section(", ", 1).isEmpty() ? value : "nvcc " + value.section(", ", -1).remove('V');
        else if (key == "no-compiler")
            fail(surveyed, State::NoCompiler, value);
        else if (key == "no-driver")
            fail(surveyed, State::NoDriver, text("no {} driver. {}", traitsOf(m_backend).title, traitsOf(m_backend).driverFix));
        else if (key == "no-device" && value.contains("undefined symbol: cu"))
            fail(surveyed, State::NoDevice,
                text("the driver is older than {} ({}). Update it, or set NVCC to an older toolkit's.", surveyed.compiler, value));
        else if (key == "no-device")
            fail(surveyed, State::NoDevice, text("no {} device: {}", traitsOf(m_backend).title, value));
        else if (key == "no-harness")
            lackingHarness.insert(m_backend);
        else if (m_backend == Backend::None)
            m_gpus[key] << value;
    }

    Backend m_backend = Backend::None;
    QString m_machine;
    GpuListing m_gpus;
};

} // namespace

HostDevice HostDevice::nominal(Backend backend, const QString& name)
{
    HostDevice nominal{backend, {}, nominalDeviceFacts()};
    nominal.device.name = name;
    nominal.device.backend = nameOf(backend);
    return nominal;
}

Toolchain HostDevice::toolchain() const
{
    if (traitsOf(backend).compiledByDriver)
        return {backend, device.arch, device.uuid, device.name + ' ' + device.driver};
    return {.backend = backend, .arch = device.arch, .compiler = device.compiler};
}

QString HostDevice::ceilingsKey() const
{
    return remote::contentHash(text(
        "{} {} {} {} {}", device.uuid, device.name, device.driver, device.multiprocessors.value_or(0), device.powerLimitWatts.value_or(0))
            .toUtf8());
}

std::vector<HostDevice> BackendSurvey::chosen(const QString& device) const
{
    std::vector<HostDevice> picked;
    QStringList offered;
    for (const HostDevice& each : devices) {
        const QString index = QString::number(offered.size());
        offered << text("{} ({} {})", index, each.device.name, each.device.uuid);
        const bool all = device == "all" && each.device.gpu == devices.front().device.gpu;
        if (all || index == (device.isEmpty() ? "0" : device)
            || (device.size() > 4 && each.device.uuid.contains(device, Qt::CaseInsensitive)))
            picked.push_back(each);
    }
    if (picked.empty())
        throw InputError(text("the host has no device {}. It has: {}.", device, offered.join(", ")));
    if (device.isEmpty() && picked.front().backend == Backend::None) {
        // A program that is not given a device may use any.
        picked.front().pin.clear();
        for (const HostDevice& each : devices)
            picked.front().leases << each.leases;
        picked.front().leases.removeDuplicates();
        picked.front().leases.sort(); // one order for everyone, so that no two wait on each other
    }
    return picked;
}

Survey HostApi::survey(const SurveyScope& scope)
{
    const auto about = [](Backend backend) { return text("send_message backend {}\n", static_cast<int>(backend)); };
    QString script = "ln -sfn \"$cache\" cache\nsend_message machine \"$(uname -nsm)\"\n";
    for (const Backend backend : scope.backends)
        script += about(backend)
            + (backend == Backend::None ? "list_gpus\n"
                                        : text("find_toolchain {0} {1} && {2} {0}\n", nameOf(backend), harnessBundle().name(),
                                              scope.compilerOnly.contains(backend) ? ":" : "list_devices"));
    std::vector<remote::File> scripts{{"harness.sh", {}}};
    for (const remote::File& file : harnessBundle().files()) {
        if (file.path.startsWith("scripts/backends/"))
            scripts.push_back({file.path.section('/', 1), file.content});
        else if (file.path.endsWith(".sh"))
            scripts.front().content += file.content;
    }
    const bool needsHarness = scope.backends != std::set{Backend::None};
    if (needsHarness)
        offer(harnessBundle());
    Surveyor surveyor;
    queue(script + "true", std::move(scripts));
    await(surveyor.listener());
    if (needsHarness)
        deliver(harnessBundle());

    for (const Backend backend : std::exchange(surveyor.lackingHarness, {})) {
        m_progress(text("building the {} harness, once for this host", traitsOf(backend).title));
        queue(about(backend)
            + text("{1}\nbuild_harness {0}\nrelease_leases\nlist_devices {0}", nameOf(backend),
                scope.waits ? "hold_compiler" : "try_lease compiler"));
        await(surveyor.listener(), {}, waitingToBuild);
    }
    surveyor.complete();
    for (auto& [backend, surveyed] : surveyor.found) {
        if (surveyed.state == State::Ready && surveyed.devices.empty() && !scope.compilerOnly.contains(backend)) {
            surveyed.state = State::NoDevice;
            surveyed.problem = text("no {} device. Check the driver, and any variable that hides devices.", traitsOf(backend).title);
        }
    }
    return std::move(surveyor.found);
}

void HostApi::keepCeilings(const HostDevice& device, const Ceilings& ceilings)
{
    const QJsonObject record{{"type", "ceilings"}, {"key", device.ceilingsKey()}, {"bandwidth", ceilings.bandwidth},
        {"fp32", ceilings.fp32}, {"fp64", ceilings.fp64.value_or(0)}, {"tf32", ceilings.tf32.value_or(0)},
        {"fp16", ceilings.fp16.value_or(0)}, {"fp8", ceilings.fp8.value_or(0)}};
    queue(harnessSetup(device) + text("mv ceilings \"$cache/$harness/ceilings.{}\"", device.ceilingsKey()),
        {{"ceilings", '\n' + QJsonDocument(record).toJson(QJsonDocument::Compact) + '\n'}});
    await();
}

} // namespace gpuci
