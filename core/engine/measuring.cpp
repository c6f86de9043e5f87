#include "core/engine/measuring.h"

#include "core/engine/samples.h"
#include "core/programs/program_runner.h"
#include "kernels/harness/schedule_format.h"

namespace gpuci {
namespace {

using harness::TimerKind;

constexpr size_t casesInBatch = 16;
constexpr qint64 quickRoundMilliseconds = 1000;

struct Pair {
    Trial* candidate;
    Trial* baseline;
    bool identical = false;
    int looks = 1;
    bool reported = false;

    bool comparing() const { return baseline != nullptr && baseline->alive() && !identical; }

    /// Whether a skip or an allowed timeout is the change's doing depends on what the baseline does.
    bool needsBaselineAlone() const
    {
        const CaseResult& row = candidate->result;
        return comparing() && baseline->processes == 0
            && (row.status == Status::Skipped || (row.status == Status::Timeout && row.failureAllowed));
    }
    int missing() const
    {
        if (!candidate->alive())
            return needsBaselineAlone() ? 1 : 0;
        // The process that was to check it may have crashed on another case.
        const bool unchecked = candidate->scheduled.check && candidate->result.check != CheckState::Passed;
        return std::max(
            {unchecked ? 1 : 0, candidate->wanted - candidate->processes, comparing() ? candidate->wanted - baseline->processes : 0});
    }
};

double blocksOf(const harness::Geometry& geometry)
{
    if (geometry.threads > 0)
        return static_cast<double>(geometry.threads) / (geometry.block[0] > 0 ? geometry.block[0] : 256);
    return 1.0 * geometry.grid[0] * geometry.grid[1] * geometry.grid[2];
}

/// Whether the two would put exactly the same work on the device.
bool sameWork(const Trial& a, const Trial& b)
{
    const auto work = [](const Trial& trial) {
        harness::Case timed;
        timed.cold = trial.scheduled.cold;
        timed.launch = trial.scheduled.launch;
        timed.launch.module = trial.result.code.hash.toStdString();
        timed.launch.entry.clear();
        return harness::writeSchedule({{}, {}, {timed}});
    };
    // A command can depend on anything on the host.
    return a.runner == b.runner && a.runner != Trial::Runner::Command && work(a) == work(b);
}

class Measuring {
public:
    Measuring(Bench& bench, const std::vector<Trial*>& trials, const Request& request)
        : m_bench(bench)
        , m_request(request)
        , m_trials(trials)
        , m_programs(bench, request)
        , m_random(request.settings.seed)
        , m_rows(std::max(countCases(request.candidate->project), trials.size() / 2) * request.targets.size())
    {
        QHash<QString, Trial*> baseline;
        for (Trial* trial : trials) {
            if (trial->side != request.candidate.get()) {
                baseline[trial->result.caseKey()] = trial;
                if (!trial->result.pairing.added) // it is only there to be timed, but may be wrong on a case that it never had
                    trial->scheduled.check.reset();
            }
        }
        for (Trial* trial : trials) {
            if (trial->side != request.candidate.get())
                continue;
            Pair& pair = m_pairs.emplace_back(trial, baseline.take(trial->result.caseKey()));
            pair.identical = request.settings.shortcut && trial->alive() && pair.comparing() && sameWork(*trial, *pair.baseline);
            trial->wanted = request.settings.processes;
            if (trial->runner == Trial::Runner::Command)
                m_programs.enlist(*trial, pair.baseline);
        }
        for (Trial* removed : baseline) {
            removed->end(Status::Skipped, {});
            bench.outlet.finished(*removed);
        }
        chooseTimers();
    }

    void run()
    {
        while (true) {
            for (Pair& pair : m_pairs)
                reportIfFinished(pair);
            const std::vector<Pair*> batch = nextBatch();
            if (batch.empty())
                break;
            QElapsedTimer clock;
            clock.start();
            const auto before = standing();
            if (batch.front()->candidate->runner == Trial::Runner::Command)
                runPrograms(batch);
            else
                runRound(m_bench, processesFor(batch));
            if (standing() == before)
                (batch.front()->candidate->alive() ? batch.front()->candidate : batch.front()->baseline)
                    ->end(Status::RuntimeError, "its processes ended without a result");
            if (std::ranges::any_of(batch, [](const Pair* pair) { return pair->looks > 1; }))
                m_extraSeconds += static_cast<double>(clock.elapsed()) / 1000;
            // Quick programs share the cost of the lease; a slow one gives it up after each case.
            m_programsInBatch = clock.hasExpired(quickRoundMilliseconds) ? 1 : std::min(4 * m_programsInBatch, casesInBatch);
            shareTimers();
            for (Pair* pair : batch)
                lookAgainIfUndecided(*pair);
        }
        for (Trial* warned : m_programs.cleanUp())
            m_bench.outlet.finished(*warned);
    }

private:
    void chooseTimers()
    {
        QHash<QString, TimerKind> stored;
        if (m_request.baseline && m_request.baseline->stored && !m_request.reruns())
            for (const CaseResult& row : *m_request.baseline->stored)
                if (row.timer == "events")
                    stored[row.benchmark] = TimerKind::Events;
        for (Trial* trial : m_trials) {
            const bool traceable =
                m_bench.station.backend == Backend::Cuda && blocksOf(trial->scheduled.launch.geometry) <= harness::mostBlocksForCupti;
            const TimerKind best = stored.value(trial->result.benchmark, traceable ? TimerKind::Cupti : TimerKind::Events);
            trial->scheduled.timer = m_request.settings.timer.value_or(trial->planned.benchmark->timer.value_or(best));
        }
        shareTimers();
    }

    /// One timer serves a benchmark's whole matrix, all its variants and both sides.
    void shareTimers()
    {
        QHash<QString, TimerKind> latest;
        for (const Trial* trial : m_trials)
            if (trial->alive())
                latest[trial->result.benchmark] = std::max(latest.value(trial->result.benchmark), trial->scheduled.timer);
        for (Trial* trial : m_trials)
            fallBack(*trial, latest.value(trial->result.benchmark));
    }

    std::vector<std::tuple<int, Status, TimerKind>> standing() const
    {
        std::vector<std::tuple<int, Status, TimerKind>> all;
        all.reserve(m_trials.size());
        for (const Trial* trial : m_trials)
            all.emplace_back(trial->processes, trial->result.status, trial->scheduled.timer);
        return all;
    }

    std::vector<Pair*> nextBatch()
    {
        std::vector<Pair*> batch;
        for (Pair& pair : m_pairs) {
            if (pair.missing() == 0 || (!batch.empty() && pair.candidate->runner != batch.front()->candidate->runner))
                continue;
            batch.push_back(&pair);
            // A program is a process by itself, so it gains little by waiting for others.
            const Trial::Runner runner = pair.candidate->runner;
            if (batch.size() >= (runner == Trial::Runner::Harness ? casesInBatch
                        : runner == Trial::Runner::Command        ? m_programsInBatch
                                                                  : 1))
                break;
        }
        return batch;
    }

    std::vector<Process> processesFor(std::vector<Pair*> batch)
    {
        int most = 0;
        for (const Pair* pair : batch)
            most = std::max(most, pair->missing());
        std::vector<Process> processes;
        int turn = 0;
        for (const bool baselineFirst : alternation(static_cast<size_t>(most), m_random)) {
            std::ranges::shuffle(batch, m_random);
            // CUPTI starts only once the cases that are timed without it are done.
            std::ranges::stable_partition(batch, [](const Pair* pair) { return pair->candidate->scheduled.timer != TimerKind::Cupti; });
            std::array<Process, 2> sides;
            for (const Pair* pair : batch) {
                if (pair->missing() > turn && pair->candidate->alive())
                    sides[baselineFirst ? 1 : 0].push_back(pair->candidate);
                if (pair->missing() > turn && pair->comparing())
                    sides[baselineFirst ? 0 : 1].push_back(pair->baseline);
            }
            std::ranges::copy_if(sides, std::back_inserter(processes), [](const Process& process) { return !process.empty(); });
            ++turn;
        }
        return processes;
    }

    /// Case by case, in the project's order, and each is reported as soon as it is done.
    void runPrograms(const std::vector<Pair*>& batch)
    {
        std::vector<Trial*> runs;
        for (Pair* pair : batch) {
            for (const Process& process : processesFor({pair}))
                runs.push_back(process.front());
            if (pair->baseline != nullptr)
                pair->baseline->wanted = pair->candidate->wanted;
        }
        m_programs.run(runs, [&](const Trial& changed) {
            Pair& pair =
                **std::ranges::find_if(batch, [&](const Pair* each) { return each->candidate == &changed || each->baseline == &changed; });
            if (pair.baseline != nullptr && !pair.candidate->alive())
                pair.baseline->wanted = pair.missing();
            lookAgainIfUndecided(pair);
            reportIfFinished(pair);
        });
    }

    void lookAgainIfUndecided(Pair& pair) const
    {
        const Settings& settings = m_request.settings;
        const Trial& candidate = *pair.candidate;
        const int looks = pair.comparing() ? settings.looks : candidate.runner == Trial::Runner::Command ? looksAtReference : 1;
        if (pair.missing() > 0 || pair.reported || candidate.rows.empty() || candidate.processes < 2 || pair.looks >= looks
            || m_extraSeconds >= settings.extraSeconds)
            return;
        const auto judged = static_cast<size_t>(std::ranges::count(candidate.rows.front().metrics, false, &Metric::counter));
        if (moreProcessesCouldDecide(
                pair.comparing() ? pair.baseline->rows : std::vector<CaseResult>(), candidate.rows, m_request.judging(), m_rows * judged)) {
            ++pair.looks;
            pair.candidate->wanted *= 2;
        }
    }

    void reportIfFinished(Pair& pair)
    {
        if (std::exchange(pair.reported, pair.missing() == 0) || !pair.reported)
            return;
        Trial& candidate = *pair.candidate;
        if (pair.identical) {
            // It stands for the baseline, with no samples of its own.
            pair.baseline->rows = candidate.rows;
            for (CaseResult& row : pair.baseline->rows) {
                row.code.sourceHash = pair.baseline->result.code.sourceHash;
                row.code.flags = pair.baseline->result.code.flags;
                row.bytes = pair.baseline->result.bytes;
                row.flops = pair.baseline->result.flops;
                row.pairing = pair.baseline->result.pairing;
                row.metrics.clear();
            }
        }
        for (Trial* trial : {pair.baseline, &candidate}) {
            if (trial == nullptr)
                continue;
            for (CaseResult& row : trial->rows) // one row carries it, so that it counts once
                row.elapsedSeconds = &row == &trial->rows.front() ? trial->result.elapsedSeconds : std::nullopt;
            m_bench.outlet.finished(*trial);
        }
        if (m_request.settings.failFast && candidate.result.failsRun())
            throw remote::Cancelled();
    }

    Bench& m_bench;
    const Request& m_request;
    const std::vector<Trial*>& m_trials;
    ProgramRunner m_programs;
    std::mt19937 m_random;
    size_t m_rows; ///< About how many the whole report will have.
    std::vector<Pair> m_pairs;
    size_t m_programsInBatch = 1;
    double m_extraSeconds = 0;
};

} // namespace

void measure(Bench& bench, const std::vector<Trial*>& trials, const Request& request)
{
    Measuring(bench, trials, request).run();
}

std::vector<bool> alternation(size_t pairs, std::mt19937& random)
{
    std::vector<bool> baselineFirst;
    baselineFirst.reserve(pairs);
    for (size_t pair = 0; pair < pairs; ++pair)
        baselineFirst.push_back(pair % 2 == 0 ? random() % 2 == 0 : !baselineFirst.back());
    return baselineFirst;
}

} // namespace gpuci
