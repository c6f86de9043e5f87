#include "core/bisecting/bisect.h"

#include "core/bisecting/symptom.h"
#include "core/bisecting/versions.h"
#include "core/format/wording.h"
#include "core/store/git.h"

#include <cmath>
#include <list>

namespace gpuci {
namespace bisecting {
namespace {

constexpr size_t mostComparisons = 100;

using Result = Attempt::Result;

class Bisector {
public:
    Bisector(Versions& versions, RequestLoop& loop)
        : m_versions(versions)
        , m_loop(loop)
        , m_found{versions.commit(0), versions.commit(versions.last()), versions.last()}
    {
    }

    Run run()
    {
        m_ends = compare(0, m_versions.last()).value();
        findSymptoms();
        requireGoodPasses();
        for (Symptom& symptom : m_symptoms) {
            m_loop.show(soFar());
            while (mayGoOn() && (symptom.isFailure() ? narrowFailure(symptom) : narrowSlowdown(symptom)))
                m_loop.show(soFar());
        }
        if (m_found.comparisons >= mostComparisons)
            m_found.problem =
                text("It stopped at the limit of {} comparisons. Name fewer benchmarks, or a shorter range.", mostComparisons);
        Run run = m_ends;
        run.commit = m_found.bad;
        run.bisection = soFar().bisection;
        return m_loop.finish(run);
    }

private:
    bool mayGoOn() const { return !m_loop.stopped() && !m_found.broke && m_found.comparisons < mostComparisons; }

    /// Only the symptoms' cases run, once there are any. None if a commit cannot run, or the run was cut off.
    std::optional<Run> measure(std::optional<size_t> older, size_t newer)
    {
        std::optional<Request> request = m_versions.request(older, newer);
        if (!request)
            return std::nullopt;
        const bool first = m_found.comparisons == 0;
        // Another commit's own threshold may be wider than the step.
        for (const Symptom& each : m_symptoms)
            if (!each.isFailure())
                request->settings.threshold = std::min(request->settings.threshold.value_or(HUGE_VAL), each.threshold);
        request->admits = [&](const CaseRun& run) {
            return first || std::ranges::any_of(m_symptoms, [&](const Symptom& each) {
                const QString& name = run.result.benchmark;
                return (name == each.row.benchmark || name == each.row.source) && agree(run.result.params, each.row.params);
            });
        };
        const QString name = m_versions.commit(newer).label();
        const auto usual = static_cast<size_t>(std::ceil(std::log2(m_versions.last()))) + 2;
        m_loop.setStep(older ? text("comparing {} with {}", name, m_versions.commit(*older).label()) : "checking " + name,
            m_found.comparisons, std::max(usual, m_found.comparisons + 1));
        Run run = m_loop.measure(*request);
        if (const auto lost = std::ranges::find(run.results, Status::Unreachable, &CaseResult::status); lost != run.results.end())
            std::tie(m_found.broke, m_found.problem) = std::pair(true, "The machine cannot be reached: " + lost->error);
        return first || (!run.interrupted && !m_found.broke) ? std::optional(std::move(run)) : std::nullopt;
    }

    std::optional<Run> compare(size_t older, size_t newer)
    {
        std::optional<Run> run = measure(older, newer);
        if (run) {
            ++m_found.comparisons;
            m_compared[{older, newer}].push_back(*run);
        }
        return run;
    }

    void findSymptoms()
    {
        const Question ends{0, m_versions.last(), true};
        QString doubt;
        for (const CaseResult& row : mayGoOn() ? m_ends.results : std::vector<CaseResult>()) {
            if (row.failed() || row.regressed)
                m_symptoms.push_back({.row = row, .attempts = {{ends.newer, Result::Failed}}});
            for (const Metric& metric : row.metrics) {
                const Comparison comparison = metric.comparison.value_or(Comparison());
                if (const Reading reading = Reading::of(ends, &metric, comparison.tailMoved()); reading.slower)
                    m_symptoms.push_back({row, metric.name, comparison.tailMoved(), comparison.threshold, {reading}});
                else if (doubt.isEmpty() && !comparison.reason.isEmpty())
                    doubt = text("{} is {}: {}", row.label(), verdictWords(comparison), comparison.reason);
                else if (doubt.isEmpty() && metric.comparison && comparison.verdict == Verdict::New)
                    doubt = text("{} is newer than {}, so it was not searched. Bisect it by itself.", row.label(), m_found.good.label());
            }
        }
        m_symptoms.sort([](const Symptom& a, const Symptom& b) {
            return (a.isFailure() ? HUGE_VAL : a.readings.front().worsening) > (b.isFailure() ? HUGE_VAL : b.readings.front().worsening);
        });
        if (!mayGoOn())
            return;
        m_found.problem = doubt;
        if (!m_symptoms.empty())
            return;
        m_found.problem = text("Nothing is shown to be slower at {} than at {}. {}", m_found.bad.label(), m_found.good.label(),
            !doubt.isEmpty()             ? doubt
                : m_ends.commit.modified ? "Uncommitted changes are not looked at; test --against HEAD compares those."
                                         : "Name an older commit as good, or lower the threshold.");
    }

    /// A comparison does not check its older side, which could be fast because it is wrong.
    void requireGoodPasses()
    {
        const std::optional<Run> good = m_symptoms.empty() ? std::nullopt : measure({}, 0);
        if (!good)
            return;
        m_symptoms.remove_if([&](Symptom& symptom) {
            const CaseResult* row = symptom.rowIn(*good);
            symptom.addAttempt(0, &*good);
            if (row != nullptr && row->status == Status::Pass)
                return false;
            m_found.problem = text("{} does not pass at {} either ({}). Bisect it by itself, from a commit at which it does.",
                symptom.label(), m_found.good.label(), row != nullptr ? failureWords(*row) : "it has no such case");
            return true;
        });
    }

    /// Returns whether there was a question.
    bool narrowSlowdown(const Symptom& symptom)
    {
        const std::optional<Question> question = symptom.slowdown().next();
        if (!question)
            return false;
        std::optional<Reading> proof;
        if (!question->confirms && m_versions.identical(question->newer, question->upper))
            proof = Reading::identical(question->newer, question->upper);
        else if (m_versions.identical(question->older, question->newer))
            (proof = Reading::identical(question->older, question->newer))->question = *question;
        const std::optional<Run> run = proof ? std::nullopt : compare(question->older, question->newer);
        if (m_loop.stopped() || m_found.broke)
            return false;
        for (Symptom& each : m_symptoms)
            if (!each.isFailure())
                each.readings.push_back(proof.value_or(Reading::of(*question, run ? each.metricIn(*run) : nullptr, each.ofTail)));
        return true;
    }

    bool narrowFailure(Symptom& symptom)
    {
        const std::optional<size_t> commit = nextAttempt(symptom.attempts);
        const std::optional<CommitSpan> span = firstFailure(symptom.attempts);
        if (!commit && span && span->blocked && symptom.failedOtherwise.contains(span->from + 1)) {
            symptom.attempts.push_back({span->from + 1, Result::Failed}); // it has not passed since
            return true;
        }
        if (!commit) {
            if (span && !m_compared.contains({span->from, span->to}))
                compare(span->from, span->to); // for the files that changed
            return false;
        }
        const std::optional<Run> run = measure({}, *commit);
        if (m_loop.stopped() || m_found.broke)
            return false;
        m_found.comparisons += run ? 1 : 0;
        for (Symptom& each : m_symptoms)
            each.addAttempt(*commit, run ? &*run : nullptr);
        return true;
    }

    /// The comparison of these two that showed the symptom, or else their last.
    const Run* evidence(const Symptom& symptom, const CommitSpan& span) const
    {
        const auto runs = m_compared.find({span.from, span.to});
        if (runs == m_compared.end())
            return nullptr;
        const auto shows = [&](const Run& run) { return Reading::of({}, symptom.metricIn(run), symptom.ofTail).slower; };
        const auto found = std::find_if(runs->second.rbegin(), runs->second.rend(), shows);
        return found != runs->second.rend() ? &*found : &runs->second.back();
    }

    QString noteOn(const CommitSpan& span) const
    {
        if (span.harm == Harm::Creep)
            return "No part of it passes the threshold by itself. A lower threshold may tell its steps apart.";
        if (span.harm == Harm::Range && !span.blocked && (m_loop.stopped() || m_found.broke))
            return "The search ended before it could narrow this.";
        if (span.harm == Harm::Range)
            return span.blocked ? "The commits before its last do not build, or give no result to compare."
                                : "The measurements do not single out a commit. More processes, or a lower threshold, may.";
        const QStringList merged = mergedRange(m_versions.folder(), m_versions.commit(span.to).hash, m_versions.commit(span.from).hash);
        return merged.isEmpty()
            ? QString()
            : text("It is a merge. To search its branch, bisect with --good {} --bad {}.", merged[0].left(10), merged[1].left(10));
    }

    void addSuspect(Bisection& found, const Symptom& symptom, const CommitSpan& span) const
    {
        QString note;
        // The commit that added the check need not be the one that broke the output.
        if (span.harm == Harm::Failure && symptom.row.status == Status::WrongOutput && symptom.unchecked.contains(span.from))
            note = text("Its output is not checked at {}, so it may have been wrong before.", m_versions.commit(span.from).label());
        Suspect suspect{span.harm, m_versions.commit(span.from), m_versions.commit(span.to), span.to - span.from};
        std::vector<Suspect>& list = suspect.isCulprit() ? found.culprits : found.ranges;
        auto same = std::ranges::find_if(list, [&](const Suspect& each) {
            return each.harm == span.harm && each.before.hash == suspect.before.hash && each.commit.hash == suspect.commit.hash;
        });
        if (same == list.end()) {
            suspect.note =
                joined({symptom.isFailure() && isErratic(symptom.attempts) ? "The failure comes and goes." : "", note, noteOn(span)}, " ");
            if (const Run* run = evidence(symptom, span); run != nullptr && run->comparison && (suspect.isCulprit() || span.blocked))
                suspect.changedFiles = run->comparison->changedFiles;
            const auto later =
                std::ranges::find_if(list, [&](const Suspect& each) { return m_versions.positionOf(each.commit) > span.to; });
            same = list.insert(later, std::move(suspect));
        }
        same->rows.push_back(symptom.damage(span, evidence(symptom, span)));
    }

    void addLevels(Bisection& found, const Symptom& symptom) const
    {
        const Slowdown slowdown = symptom.slowdown();
        std::map<size_t, std::optional<double>> changes;
        for (const Reading& reading : symptom.readings)
            changes[reading.question.newer];
        for (const size_t position : slowdown.levels().known())
            changes[position] = std::expm1(slowdown.levels().between(0, position).difference * symptom.sign());
        found.row = symptom.label();
        for (const auto& [position, change] : changes)
            found.levels.push_back({m_versions.commit(position), position, change});
    }

    Run soFar() const
    {
        Bisection found = m_found;
        for (const Symptom& symptom : m_symptoms) {
            if (!symptom.isFailure()) {
                for (const CommitSpan& span : symptom.slowdown().spans())
                    addSuspect(found, symptom, span);
                if (found.levels.empty())
                    addLevels(found, symptom);
            } else if (const std::optional<CommitSpan> span = firstFailure(symptom.attempts)) {
                addSuspect(found, symptom, *span);
            } else if (mayGoOn()) {
                found.problem = text("{} fails at {} too, though not every time.", symptom.label(), found.good.label());
            }
        }
        Run run = m_loop.header();
        run.commit = found.bad;
        run.bisection = std::make_shared<const Bisection>(std::move(found));
        return run;
    }

    Versions& m_versions;
    RequestLoop& m_loop;
    Bisection m_found;
    Run m_ends;
    std::list<Symptom> m_symptoms; ///< The worst first.
    std::map<std::pair<size_t, size_t>, std::vector<Run>> m_compared;
};

} // namespace
} // namespace bisecting

Run bisect(const Request& request, const Selection& selection, const BisectRange& range, RequestLoop& loop)
{
    if (request.targets.size() > 1) {
        QStringList names;
        std::ranges::transform(request.targets, std::back_inserter(names), &Target::name);
        throw InputError(text("bisect runs on one machine. Choose it among {}.", names.join(", ")));
    }
    if (request.settings.processes < 2)
        throw InputError("a verdict needs at least two processes a side. Raise --processes.");
    bisecting::Versions versions(request, selection, commitsBetween(request.candidate->project.folder, range.good, range.bad));
    return bisecting::Bisector(versions, loop).run();
}

} // namespace gpuci
