#pragma once

#include <QDateTime>
#include <optional>

namespace gpuci::remote {

/// What makes a machine ours. It is the machine's name, since that is the one field that all providers have:
/// gpuci-RUN-STARTED-EXPIRES-RANDOM-CHECKSUM.
struct Marker {
    QString name;
    QString run; ///< A hash of the run's id.
    QDateTime started;
    QDateTime expires;

    static Marker make(const QString& runId, const QDateTime& expires);
    /// Nothing for anyone else's name, such as Python gpuci's.
    static std::optional<Marker> parse(const QString& name);

    bool isOfRun(const QString& runId) const;
    bool expired() const { return expires <= QDateTime::currentDateTimeUtc(); }
};

/// GPUCI_RUN_ID, with which a CI job's clean-up finds the machines of that job.
QString runIdFromEnvironment();

/// The first `digits` of a hash.
QString digest(const QString& value, int digits);

} // namespace gpuci::remote
