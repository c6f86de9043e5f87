#pragma once

#include "core/engine/device_work.h"
#include "core/engine/job_pool.h"

namespace gpuci {

/// All that a request does on one device of one target: connect, survey, build, measure. Every
/// planned case yields a row, whatever goes wrong.
class TargetJob : private CaseObserver {
public:
    TargetJob(const Request& request, TargetResources& resources, JobAssignment assignment, Secrets secrets, JobPool& pool);

    void run();

private:
    void finished(const CaseRun& run) override;
    void firstResult(const CaseRun& run) override;
    void progress(const QString& activity) override;
    void log(const QString& printed) override;
    void ceilingsMeasured(const HostDevice& device, const Ceilings& ceilings) override;

    void spread();
    void attempt();
    bool sharesQueue() const;
    void failUnfinished(Status status, const QString& reason);
    const Survey& survey();
    std::list<DeviceWork> plan(const Survey& surveyed);
    void measure(CaseRuns& runs);
    std::vector<HostDevice> devicesFor(Backend backend, const BackendSurvey& surveyed);
    CaseRuns candidateCases(const HostDevice& device) const;
    CaseRuns casesOn(const HostDevice& device) const;
    void expect(const CaseRuns& runs);
    void expectNominal();
    void skipOtherTargets();
    void report(CaseResult row, Role role);
    std::set<Backend> backends() const;
    bool runsOnTarget(const Variant& variant) const;

    const Request& m_request;
    TargetResources& m_resources;
    const Target& m_target;
    JobAssignment m_assignment;
    Secrets m_secrets;
    JobPool& m_pool;
    QString m_name;
    size_t m_forks = 0; ///< Jobs started for further devices.
    bool m_spread = false; ///< It has handed cases to further tasks of an array.
    std::vector<CaseResult> m_expected; ///< The rows that must come, so that a failure of the whole job can account for each.
    QSet<RowId> m_finished;
    QString m_activity;
    bool m_surveyed = false; ///< So the host has answered during this request.
    std::unique_ptr<HostConnection> m_connection; ///< During an attempt.
};

} // namespace gpuci
