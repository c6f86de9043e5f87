// The engine's policy, against a scripted executor.

#include "core/engine/scheduler.h"
#include "remote/error.h"
#include "tests/core/compare/scripted_rows.h"

#include <QTest>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

/// Gives each process the time that `script` says, or fails the case where that is negative.
class ScriptedExecutor : public Executor {
public:
    void prepare(CaseRuns& /*runs*/) override { }
    std::optional<std::string> fingerprint(const CaseRun& run) const override
    {
        return run.entry.isEmpty() ? std::nullopt : std::optional(run.entry.toStdString());
    }
    Batching batching() const override { return batches; }
    void finish() override { ++finishes; }

    void run(std::span<const Process> processes, const Changed& /*changed*/) override
    {
        ++calls;
        for (const Process& process : processes) {
            ran.push_back(process);
            for (CaseRun* run : process)
                if (run->active() && !silent)
                    measure(*run);
        }
    }

    std::function<double(const CaseRun&)> script = [](const CaseRun& run) { return steady(1).at(static_cast<size_t>(run.processes % 5)); };
    Batching batches{16, true};
    bool silent = false;
    std::vector<Process> ran;
    int calls = 0;
    int finishes = 0;

private:
    void measure(CaseRun& run) const
    {
        const double time = script(run);
        if (time < 0) {
            run.end(Status::RuntimeError, "scripted");
            return;
        }
        run.rows.resize(1, run.result);
        run.rows.front().metrics.resize(1);
        run.rows.front().metrics.front().processes.push_back({time});
        ++run.processes;
    }
};

class ScriptedDevice : public CaseObserver {
public:
    ScriptedDevice() { settings.processes = processesForVerdict; }

    /// Cases with the same `work` have the same fingerprint.
    CaseRun& add(Role role, const QString& name, const QString& work = {})
    {
        CaseRun& run = m_runs.emplace_back();
        run.role = role;
        run.result = scriptedRow(name, {});
        run.result.metrics.clear();
        run.executor = &executor;
        run.entry = work;
        return run;
    }

    void measure()
    {
        std::vector<CaseRun*> runs;
        for (CaseRun& run : m_runs)
            runs.push_back(&run);
        measureCases(runs, {settings, {{}, true, settings.maxAnalyses}}, *this);
    }

    void finished(const CaseRun& run) override { reported.push_back(&run); }

    Settings settings;
    ScriptedExecutor executor;
    std::vector<const CaseRun*> reported;

private:
    CaseRuns m_runs;
};

/// So noisy that no number of these processes decides a change of 2%.
double undecidable(const CaseRun& run)
{
    return (run.isCandidate() ? 1.03 : 1.0) * ((run.processes % 2 == 0) == run.isCandidate() ? 0.8 : 1.2);
}

} // namespace

class SchedulerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void sidesAlternateAndNeverShareAProcess()
    {
        std::set<bool> firsts;
        for (quint32 seed = 0; seed < 20; ++seed) {
            ScriptedDevice device;
            device.settings.seed = seed;
            device.settings.processes = 4;
            for (const Role role : {Role::Candidate, Role::Baseline})
                for (const char* name : {"a", "b", "c"})
                    device.add(role, name);
            device.measure();

            const auto& ran = device.executor.ran;
            QCOMPARE(ran.size(), 8U);
            for (size_t i = 0; i < ran.size(); ++i) {
                QCOMPARE(std::ranges::count(ran[i], ran[i].front()->role, &CaseRun::role), 3);
                QVERIFY(ran[i].front()->role != ran[i ^ 1U].front()->role);
                QVERIFY(ran[i].front()->role != ran[i ^ 2U].front()->role); // so a steady drift favours neither
            }
            firsts.insert(ran.front().front()->isCandidate());
            QCOMPARE(device.reported.size(), 6U);
            QCOMPARE(device.executor.finishes, 1);
        }
        QCOMPARE(firsts.size(), 2U);
    }

    void batchesAreAsLargeAsTheExecutorAsks()
    {
        ScriptedDevice device;
        device.executor.batches = {2, false};
        for (const char* name : {"a", "b", "c"})
            device.add(Role::Candidate, name);
        device.measure();
        QCOMPARE(device.executor.calls, 2);
        QCOMPARE(device.executor.ran.size(), 15U);
        QVERIFY(std::ranges::all_of(device.executor.ran, [](const Executor::Process& process) { return process.size() == 1; }));
    }

    void theBaselineIsSkippedOnlyOnProofOfTheSameWork()
    {
        ScriptedDevice device;
        ScriptedExecutor other;
        std::map<QString, CaseRun*> baselines;
        for (const auto& [name, now, before] :
            {std::tuple{"same", "x", "x"}, {"changed", "x", "y"}, {"unproven", "", ""}, {"of another kind", "x", "x"}}) {
            device.add(Role::Candidate, name, now);
            baselines[name] = &device.add(Role::Baseline, name, before);
        }
        baselines["of another kind"]->executor = &other;
        device.measure();
        QCOMPARE(baselines["same"]->processes, 0);
        QVERIFY(baselines["same"]->rows.at(0).metrics.empty());
        for (const char* name : {"changed", "unproven", "of another kind"})
            QCOMPARE(baselines[name]->processes, 5);
        QCOMPARE(other.ran.size(), 5U);
    }

    void onlyAnUndecidedCaseGetsMoreProcesses()
    {
        ScriptedDevice device;
        device.executor.script = [steadily = device.executor.script](const CaseRun& run) {
            return run.result.benchmark == "noisy" ? undecidable(run) : steadily(run) * (run.isCandidate() ? 2 : 1);
        };
        const CaseRun& noisy = device.add(Role::Candidate, "noisy");
        const CaseRun& before = device.add(Role::Baseline, "noisy");
        const CaseRun& slower = device.add(Role::Candidate, "slower");
        device.add(Role::Baseline, "slower");
        device.measure();
        QCOMPARE(noisy.processes, 20);
        QCOMPARE(before.processes, 20);
        QCOMPARE(slower.processes, 5);
        QCOMPARE(std::ranges::count(device.reported, &noisy), 1);
    }

    void furtherProcessesKeepToTheBudget()
    {
        ScriptedDevice device;
        device.settings.extraSeconds = 0;
        device.executor.script = undecidable;
        const CaseRun& noisy = device.add(Role::Candidate, "noisy");
        device.add(Role::Baseline, "noisy");
        device.measure();
        QCOMPARE(noisy.processes, 5);
    }

    void aSkippedCaseRunsItsBaselineOnce()
    {
        ScriptedDevice device;
        device.add(Role::Candidate, "skipped").end(Status::Skipped, "it does not fit");
        const CaseRun& ofSkipped = device.add(Role::Baseline, "skipped");
        device.add(Role::Candidate, "broken").end(Status::CompileError, "no");
        const CaseRun& ofBroken = device.add(Role::Baseline, "broken");
        const CaseRun& removed = device.add(Role::Baseline, "removed");
        device.measure();
        QCOMPARE(ofSkipped.processes, 1);
        QCOMPARE(ofBroken.processes, 0);
        QCOMPARE(removed.result.status, Status::Skipped);
        QCOMPARE(device.reported.size(), 5U);
    }

    void aCaseWithACheckRunsUntilItIsChecked()
    {
        ScriptedDevice device;
        CaseRun& checked = device.add(Role::Candidate, "a");
        checked.hasCheck = true;
        device.executor.script = [&](const CaseRun& run) {
            checked.result.check = run.processes == 6 ? CheckState::Passed : CheckState::Unchecked;
            return 1;
        };
        device.measure();
        QCOMPARE(checked.processes, 7);
    }

    void anExecutorThatGivesNothingFailsItsCases()
    {
        ScriptedDevice device;
        device.executor.silent = true;
        const CaseRun& first = device.add(Role::Candidate, "a");
        const CaseRun& second = device.add(Role::Candidate, "b");
        device.measure();
        QCOMPARE(first.result.status, Status::RuntimeError);
        QCOMPARE(second.result.status, Status::RuntimeError);
    }

    void failFastStopsBeforeTheNextBatch()
    {
        ScriptedDevice device;
        device.settings.failFast = true;
        device.executor.batches = {1, true};
        device.executor.script = [](const CaseRun& run) { return run.result.benchmark == "a" ? -1 : 1; };
        device.add(Role::Candidate, "a");
        const CaseRun& next = device.add(Role::Candidate, "b");
        QVERIFY_THROWS_EXCEPTION(remote::Cancelled, device.measure());
        QCOMPARE(next.processes, 0);
        QCOMPARE(device.reported.size(), 1U);
    }
};

QTEST_GUILESS_MAIN(SchedulerTest)
#include "scheduler_test.moc"
