#pragma once

#include "core/engine/survey.h"
#include "core/engine/trial.h"

namespace gpuci {

/// How a job reaches the engine. The functions are called on the job's own thread.
struct JobEvents {
    std::function<void(const Progress&)> progress;
    std::function<void(const QString& target, const QString& text)> log;
    std::function<void(const CaseResult&, bool ofBaseline)> row;
    /// Asks for a job on another of the host's devices.
    std::function<void(size_t slot)> fork;
};

/// All that a request does on one device of one target: connect, survey, build, measure. Every
/// planned case yields a row, whatever goes wrong.
class TargetJob {
public:
    /// With `device: all`, `slot` says which of the devices is this job's.
    TargetJob(const Request& request, const Target& target, size_t slot, JobEvents events, remote::Prompter& prompter);

    void run(const std::stop_token& stop);

private:
    struct Group {
        Station station;
        std::vector<Trial> trials;
        QString support;
    };

    void attempt(const std::stop_token& stop);
    std::vector<Group> plan(const Survey& surveyed);
    std::vector<Station> stationsFor(Backend backend, const BackendSurvey& surveyed);
    std::vector<Trial> trialsFor(const Station& station) const;
    Trial trialFor(const Side& side, PlannedCase planned, const Station& station) const;
    void expect(const std::vector<Group>& groups);
    void skipUnwelcome();
    void finish(Trial& trial);
    void progress(const QString& activity);
    std::set<Backend> backends() const;
    bool welcome(const Variant& variant) const;

    const Request& m_request;
    const Target& m_target;
    size_t m_slot;
    JobEvents m_events;
    remote::Prompter& m_prompter;
    Outlet m_outlet;
    QString m_name;
    size_t m_forks = 0;
    std::vector<CaseResult> m_expected; ///< As far as they are known.
    QSet<QString> m_finished;
    QString m_activity;
};

} // namespace gpuci
