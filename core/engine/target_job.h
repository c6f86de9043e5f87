#pragma once

#include "core/engine/kept_links.h"
#include "core/engine/trial.h"
#include "core/plan/portion.h"

namespace gpuci {

/// What falls to one job of a target.
struct Share {
    Portion cases;
    size_t slot = 0; ///< With `device: all`, which of the devices.
    size_t task = 0; ///< Which task of a Slurm job array.
};

/// How a job reaches the engine. The functions are called on the job's own thread.
struct JobEvents {
    std::function<void(const Progress&)> progress;
    std::function<void(const QString& target, const QString& text)> log;
    std::function<void(const CaseResult&)> glimpse;
    std::function<void(const CaseResult&, bool ofBaseline)> row;
    /// For the target's rows on this device, which have come already.
    std::function<void(const QString& target, const Device&, const Ceilings&)> ceilings;
    /// Asks for another job on the same target.
    std::function<void(const Share&)> fork;
};

/// All that a request does on one device of one target: connect, survey, build, measure. Every
/// planned case yields a row, whatever goes wrong.
class TargetJob {
public:
    TargetJob(const Request& request, Site& site, Share share, Secrets secrets, JobEvents events);

    void run();

private:
    struct Group {
        Station station;
        std::vector<Trial> trials;
        QString support;
    };

    void spread();
    void attempt();
    Needs needs() const;
    std::vector<Group> build(Link& link);
    void runOn(Link& link);
    void runGroup(Group& group, Link& link);
    std::vector<Group> plan(const Survey& surveyed);
    std::vector<Station> stationsFor(Backend backend, const BackendSurvey& surveyed);
    std::vector<Trial> candidateTrials(const Station& station) const;
    std::vector<Trial> trialsFor(const Station& station) const;
    void expect(const std::vector<Group>& groups);
    /// The same, before the devices are known.
    void expectNominal();
    void skipUnwelcome();
    void glimpse(const Trial& trial) const;
    void report(CaseResult row, bool ofBaseline) const;
    void finish(Trial& trial);
    void progress(const QString& activity);
    std::set<Backend> backends() const;
    bool welcome(const Variant& variant) const;

    const Request& m_request;
    Site& m_site;
    const Target& m_target;
    Share m_share;
    Secrets m_secrets;
    JobEvents m_events;
    Outlet m_outlet;
    const remote::Job* m_job = nullptr; ///< During an attempt.
    QString m_name;
    size_t m_forks = 0;
    std::vector<CaseResult> m_expected; ///< As far as they are known.
    QSet<QString> m_finished;
    QString m_activity;
};

} // namespace gpuci
