#include "core/host/host_api.h"

#include <cmath>

namespace gpuci {

HostApi::HostApi(remote::Host& host, const remote::Environment& environment, const std::stop_token& stop, remote::Notice progress)
    : m_job(host, environment, stop)
    , m_progress(std::move(progress))
{
}

QString HostApi::variables()
{
    return QString::fromUtf8(m_job.run("env | grep -v ^GPUCI_ | send_file variables").file("variables"));
}

void HostApi::startOver()
{
    queue("start_over");
    m_emptyFolders.clear();
    m_folders = 0;
}

std::vector<Built> HostApi::build(const std::vector<Unit>& units, double seconds, bool waits)
{
    QElapsedTimer clock;
    clock.start();
    std::vector<Built> built;
    std::vector<remote::File> files;
    QStringList names;
    for (const Unit& unit : units) {
        if (unit.sources != nullptr)
            deliver(unit.sources->bundle);
        names << built.emplace_back(unit.name(), unit).name;
        std::vector<remote::File> own = unit.files;
        own.push_back(unit.script());
        for (const remote::File& file : own)
            files.push_back({text("units/{}/{}", names.last(), file.path), file.content});
    }
    // A driver compiles through its device, which would disturb whoever measures there.
    const Toolchain& toolchain = units.front().toolchain;
    const QString& device = toolchain.deviceUuid;
    queue((device.isEmpty() ? QString() : text("{} {}\n", waits ? "lease" : "try_lease", remote::quote(device)))
            + text("{}\nbuild_units {} {:.0f} {} && {}", waits ? "hold_compiler" : "try_lease compiler", nameOf(toolchain.backend),
                std::ceil(seconds), names.join(' '), device.isEmpty() ? "release_compiler" : "release_leases"),
        std::move(files));

    // Each message and file is named WHAT.UNIT.
    const auto about = [&](const QString& key) -> Built& { return built.at(static_cast<size_t>(names.indexOf(key.section('.', 1)))); };
    std::map<Built*, QByteArray> logs;
    const auto onMessage = [&](const QString& key, const QString& value) {
        if (key.startsWith("inputs."))
            about(key).hostInputs = value;
        else if (key.startsWith("status.") && value != "cached")
            std::tie(about(key).exit, about(key).seconds) = std::pair(StepExit::parse(value), static_cast<double>(clock.elapsed()) / 1000);
    };
    const auto onFile = [&](const QString& name, const QByteArray& piece) {
        (name.startsWith("log.") ? logs[&about(name)] : about(name).product) += piece;
    };
    await({onMessage, onFile, {}});
    for (const auto& [each, log] : logs)
        each->log = QString::fromUtf8(log);
    return built;
}

QString HostApi::harnessSetup(const HostDevice& device)
{
    return remote::exports(device.pin) + text("use_toolchain {}\n", nameOf(device.backend));
}

QString HostApi::leasing(const HostDevice& device, bool quiet)
{
    QString script = device.sharable ? "dismiss_standby\n" : "";
    for (const QString& lease : device.leases)
        script += text("lease {}\n", remote::quote(lease));
    return quiet && !script.isEmpty() ? script + "hold_quiet\n" : script;
}

void HostApi::queue(const QString& script, std::vector<remote::File> files)
{
    m_job.queue(". ./harness.sh\n" + script, std::move(files));
}

void HostApi::await(remote::Listener listener, std::optional<double> seconds, const char* waiting)
{
    listener.fact = [&, next = listener.fact](const QString& key, const QString& value) {
        if (key == "waiting")
            m_progress(waiting + value);
        else if (next)
            next(key, value);
    };
    m_job.finish(listener, seconds ? std::optional(std::chrono::seconds(static_cast<qint64>(*seconds))) : std::nullopt);
}

} // namespace gpuci
