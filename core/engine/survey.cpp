#include "core/engine/survey.h"

namespace gpuci {
namespace {

using State = BackendSurvey::State;

std::optional<double> positive(const QJsonValue& value)
{
    return value.toDouble() > 0 ? std::optional(value.toDouble()) : std::nullopt;
}

Station stationFrom(const QJsonObject& record, Backend backend)
{
    Station station;
    station.backend = backend;
    Device& device = station.device;
    device.name = record["name"].toString();
    device.uuid = record["uuid"].toString();
    device.arch = record["arch"].toString();
    device.driver = record["driver"].toString();
    device.gpu = record["gpu"].toBool();
    device.multiprocessors = positive(record["sm_count"]);
    device.memoryBytes = positive(record["memory"]);
    device.peakBandwidth = positive(record["peak_bandwidth"]);
    device.powerLimitWatts = positive(record["power_limit"]);
    for (const QString& name : deviceFactNames)
        station.facts.push_back({name, numberText(record[name.toLower()].toDouble())});
    station.leases << device.uuid;
    if (const QString setting = record["visible_as"].toString(); !setting.isEmpty())
        station.pin.push_back({setting.section('=', 0, 0), setting.section('=', 1)});
    station.sharable = record["sharable"].toBool();
    return station;
}

/// Gathers the answers of toolchain.sh and run.sh.
class Surveyor {
public:
    Survey found;
    std::set<Backend> lackingHarness;

    remote::Listener listener()
    {
        return {.fact = [this](const QString& key, const QString& value) { hear(key, value); },
            .file = [this](const QString& /*name*/, const QByteArray& log) { found[m_backend].problem += QString::fromUtf8(log); },
            .record = [this](const QJsonObject& record) { hear(record); }};
    }

    void complete()
    {
        for (auto& [backend, surveyed] : found) {
            if (lackingHarness.contains(backend))
                fail(surveyed, State::BrokenHarness,
                    text("cannot build the {} harness, which needs a C++17 compiler and the back end's libraries:\n{}", titleOf(backend),
                        surveyed.problem.left(4000)));
            for (Station& station : surveyed.stations) {
                station.device.backend = nameOf(backend);
                station.device.compiler = surveyed.compiler;
                station.device.machine = m_machine;
            }
        }
    }

private:
    static void fail(BackendSurvey& surveyed, State state, const QString& problem)
    {
        surveyed.state = state;
        surveyed.problem = problem.trimmed();
    }

    void hear(const QJsonObject& record)
    {
        std::vector<Station>& stations = found[m_backend].stations;
        if (record["type"] != "ceilings")
            stations.push_back(stationFrom(record, m_backend));
        for (Station& station : stations)
            if (record["key"] == station.ceilingsKey())
                station.device.ceilings = Ceilings{record["bandwidth"].toDouble(), record["fp32"].toDouble(), positive(record["fp64"])};
    }

    void hear(const QString& key, const QString& value)
    {
        if (key == "machine") {
            m_machine = value;
            return;
        }
        if (key == "backend")
            m_backend = static_cast<Backend>(backendNames.indexOf(value));
        BackendSurvey& surveyed = found[m_backend];
        if (key == "compiler")
            surveyed.compiler = value.section(", ", 1).isEmpty() ? value : "nvcc " + value.section(", ", -1).remove('V');
        else if (key == "no-compiler")
            fail(surveyed, State::NoCompiler, value);
        else if (key == "no-driver")
            fail(surveyed, State::NoDriver, text("no {} driver. {}", titleOf(m_backend), driverFix()));
        else if (key == "no-device")
            fail(surveyed, State::NoDevice, text("no {} device: {}", titleOf(m_backend), value));
        else if (key == "no-harness")
            lackingHarness.insert(m_backend);
        else if (m_backend == Backend::Program)
            hearOfGpus(key, value, surveyed.stations);
    }

    QString driverFix() const
    {
        return QStringList{"Use a machine with an NVIDIA GPU, on which nvidia-smi works.",
            "Use a machine with an AMD GPU, which has /dev/kfd.", "Install the GPU's OpenCL driver or, for the CPU, pocl-opencl-icd."}
            .value(static_cast<qsizetype>(m_backend));
    }

    void hearOfGpus(const QString& key, const QString& value, std::vector<Station>& stations)
    {
        if (key == "nvidia" || key == "amd") {
            m_gpus[key] << value;
        } else if (key.startsWith("visible.")) {
            const QStringList gpus = m_gpus[key.section('.', 1)];
            const QStringList visible = value.split(',');
            for (qsizetype index = 0; index < gpus.size(); ++index) {
                const QString uuid = gpus[index].section(", ", 0, 0);
                if (value != "all" && !visible.contains(QString::number(index)) && !visible.contains(uuid))
                    continue;
                Station& station = stations.emplace_back();
                station.device.uuid = uuid;
                station.device.name = gpus[index].section(", ", 1, -2);
                station.device.driver = gpus[index].section(", ", -1);
                station.facts = {{"CC", "0"}};
                station.leases << uuid;
                station.pin = {key == "visible.amd" ? remote::Variable{"HIP_VISIBLE_DEVICES", QString::number(index)}
                                                    : remote::Variable{"CUDA_VISIBLE_DEVICES", uuid}};
                // HIP counts within ROCR_VISIBLE_DEVICES, which Slurm sets, so a second pin would hide the one GPU.
                if (key == "visible.amd" && value != "all" && visible.size() == 1)
                    station.pin.clear();
            }
        } else if (key == "capability") {
            for (Station& station : stations)
                if (station.device.uuid == value.section(", ", 0, 0))
                    station.facts = {{"CC", QString::number(value.section(", ", 1).remove('.').toInt())}};
        } else if (key == "cpu" && stations.empty()) {
            stations.emplace_back().facts = {{"CC", "0"}};
            Device& device = stations.back().device;
            device.name = value.isEmpty() ? "CPU" : value;
            device.gpu = false;
        }
    }

    Backend m_backend = Backend::Program;
    QString m_machine;
    std::map<QString, QStringList> m_gpus;
};

} // namespace

Toolchain Station::toolchain() const
{
    if (backend == Backend::OpenCl)
        return {backend, device.arch, device.uuid, device.name + ' ' + device.driver};
    return {backend, device.arch, {}, {}};
}

QString Station::ceilingsKey() const
{
    return remote::contentHash(text(
        "{} {} {} {} {}", device.uuid, device.name, device.driver, device.multiprocessors.value_or(0), device.powerLimitWatts.value_or(0))
            .toUtf8());
}

std::vector<Station> BackendSurvey::chosen(const QString& device) const
{
    std::vector<Station> picked;
    QStringList offered;
    for (const Station& station : stations) {
        const QString index = QString::number(offered.size());
        offered << text("{} ({} {})", index, station.device.name, station.device.uuid);
        const bool all = device == "all" && station.device.gpu == stations.front().device.gpu;
        if (all || index == (device.isEmpty() ? "0" : device)
            || (device.size() > 4 && station.device.uuid.contains(device, Qt::CaseInsensitive)))
            picked.push_back(station);
    }
    if (picked.empty())
        throw InputError(text("the host has no device {}. It has: {}.", device, offered.join(", ")));
    if (device.isEmpty() && picked.front().backend == Backend::Program) {
        // A program that is not given a device may use any.
        picked.front().pin.clear();
        for (const Station& station : stations)
            picked.front().leases << station.leases;
        picked.front().leases.removeDuplicates();
        picked.front().leases.sort(); // one order for everyone, so that no two wait on each other
    }
    return picked;
}

Survey survey(remote::Job& job, const std::set<Backend>& backends, const std::set<Backend>& compilerOnly,
    const std::function<void(const QString&)>& progress, Devices devices, bool waits)
{
    QString script = ". ./harness.sh\nln -sfn \"$cache\" cache\ntell machine \"$(uname -nsm)\"\n";
    for (const Backend backend : backends) {
        if (backend == Backend::Program)
            script += "tell backend program\nlist_gpus\n";
        else
            script += text("find_toolchain {0} {1} && {2} {0} {3}\n", nameOf(backend), harnessParcel().name(),
                compilerOnly.contains(backend) ? ":" : "list_devices", devices == Devices::Recalled ? "recall" : "");
    }
    const bool needsHarness = backends != std::set{Backend::Program};
    if (needsHarness)
        job.offer(harnessParcel());
    Surveyor surveyor;
    job.queue(script + "true", {harnessScripts()});
    job.finish(surveyor.listener());
    if (needsHarness)
        job.deliver(harnessParcel());

    for (const Backend backend : std::exchange(surveyor.lackingHarness, {})) {
        progress(text("building the {} harness, once for this host", titleOf(backend)));
        job.queue(text(". ./harness.sh\n{1}\nbuild_harness {0}\nrelease_leases\nlist_devices {0}", nameOf(backend),
            waits ? "hold_compiler" : "try_lease compiler"));
        job.finish(surveyor.listener());
    }
    surveyor.complete();
    for (auto& [backend, surveyed] : surveyor.found) {
        if (surveyed.state == State::Ready && surveyed.stations.empty() && !compilerOnly.contains(backend)) {
            surveyed.state = State::NoDevice;
            surveyed.problem = text("no {} device. Check the driver, and any variable that hides devices.", titleOf(backend));
        }
    }
    return std::move(surveyor.found);
}

bool confirmSurvey(remote::Job& job)
{
    return job.run(". ./harness.sh\nconfirm_devices").fact("devices").isEmpty();
}

} // namespace gpuci
