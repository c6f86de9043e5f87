#include "core/build/compiler.h"

#include <cmath>

namespace gpuci {

Compiler::Compiler(remote::Job& job, Backend backend, QString lease, Waiting waiting)
    : m_job(job)
    , m_backend(backend)
    , m_lease(std::move(lease))
    , m_waiting(std::move(waiting))
{
}

const Built* Compiler::want(const Unit& unit, double timeout)
{
    const QString name = unit.name();
    if (const auto found = m_built.find(name); found != m_built.end())
        return &found->second;
    m_wanted.try_emplace(name, unit);
    m_timeout = std::max(m_timeout, timeout);
    return nullptr;
}

void Compiler::buildWanted()
{
    QElapsedTimer clock;
    clock.start();
    std::vector<remote::File> files;
    QStringList names;
    for (auto& [name, unit] : std::exchange(m_wanted, {})) {
        if (unit.sources != nullptr)
            m_job.deliver(unit.sources->parcel);
        for (const remote::File& file : unit.files)
            files.push_back({text("units/{}/{}", name, file.path), file.content});
        names << name;
        m_built[name].name = name;
        m_built[name].unit = std::move(unit);
    }
    QString leasing = m_lease.isEmpty() ? QString() : text("{} {}\n", m_waiting ? "lease" : "try_lease", remote::quote(m_lease));
    leasing += m_waiting ? "hold_compiler" : "try_lease compiler";
    m_job.queue(text(". ./harness.sh\n{}\nbuild_units {} {:.0f} {} && {}", leasing, nameOf(m_backend), std::ceil(m_timeout),
                    names.join(' '), m_lease.isEmpty() ? "release_compiler" : "release_leases"),
        std::move(files));

    std::map<QString, QByteArray> logs;
    m_job.finish({.fact =
                      [&](const QString& key, const QString& value) {
                          if (key == "waiting" && m_waiting)
                              m_waiting(value);
                          if (key.startsWith("inputs."))
                              m_built.at(key.section('.', 1)).hostInputs = value;
                          if (!key.startsWith("status."))
                              return;
                          Built& built = m_built.at(key.section('.', 1));
                          built.seconds = value == "cached" ? 0 : static_cast<double>(clock.elapsed()) / 1000;
                          if (value == "cached" || value == "0")
                              built.outcome = Built::Outcome::Done;
                          else if (value == "124")
                              built.outcome = Built::Outcome::TimedOut;
                      },
        .file =
            [&](const QString& name, const QByteArray& piece) {
                (name.startsWith("log.") ? logs[name.section('.', 1)] : m_built.at(name.section('.', 1)).product) += piece;
            },
        .record = {}});
    for (const auto& [name, log] : logs)
        m_built.at(name).log = QString::fromUtf8(log);
}

} // namespace gpuci
