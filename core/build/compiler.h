#pragma once

#include "core/build/declarations.h"
#include "core/build/module.h"
#include "core/build/unit.h"
#include "remote/job.h"

namespace gpuci {

struct Built {
    enum class Outcome { Done, Failed, TimedOut };

    QString name;
    Unit unit;
    Outcome outcome = Outcome::Failed;
    QString log;
    QByteArray product;
    QString hostInputs; ///< Changes with the host's toolchain, and with the headers and libraries that came from there.
    double seconds = 0; ///< Of the round it was built in; 0 if it came from the cache.

    /// From the job's folder.
    QString modulePath() const { return "built/" + name + "/module"; }
};

/// Builds units on one host, as many at once as have been asked for.
class Compiler {
public:
    using Waiting = std::function<void(const QString& holder)>;

    /// `lease` names the device to hold while building, if building would disturb it.
    /// Without `waiting` it waits for nobody, and takes only the leases that are free.
    Compiler(remote::Job& job, Backend backend, QString lease, Waiting waiting = {});

    /// Null if it is not built yet; the next buildWanted() then builds it.
    const Built* want(const Unit& unit, double timeout);
    size_t wanted() const { return m_wanted.size(); }
    void buildWanted();

private:
    remote::Job& m_job;
    Backend m_backend;
    QString m_lease;
    Waiting m_waiting;
    std::map<QString, Unit> m_wanted;
    double m_timeout = 0;
    std::map<QString, Built> m_built;
};

} // namespace gpuci
