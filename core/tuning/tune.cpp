#include "core/tuning/tune.h"

#include "core/format/units.h"
#include "core/format/wording.h"
#include "core/tuning/finals.h"
#include "core/tuning/journal.h"

#include <deque>

namespace gpuci {
namespace tuning {
namespace {

constexpr int usualEvaluations = 200;

void requireTunable(const Project& project)
{
    const Variant* idle = nullptr;
    for (const Benchmark& benchmark : project.benchmarks) {
        for (const Variant& variant : benchmark.variants) {
            if (!axesToTune(variant).isEmpty())
                return;
            idle = variant.matrix.tune.isEmpty() ? idle : &variant;
        }
    }
    if (idle != nullptr)
        throw InputError(idle->where,
            text("nothing uses {0}, so tuning it would change nothing. Pass it on, as with defines: {{{0}: {0}}}.",
                idle->matrix.tune.first()));
    const Benchmark& first = project.benchmarks.front();
    throw InputError(
        first.variants.front().where, text("{} has nothing to tune. List the matrix axes to search, as in tune: [BLOCK].", first.label()));
}

/// All that an evaluation depends on, but for the device.
QString workOf(const Request& request, const Run& header)
{
    const Settings& settings = request.settings;
    QStringList parts{header.project, header.definition,
        text("{} {} {} {}", settings.runs.value_or(-1), settings.warmup.value_or(-1),
            settings.timer ? static_cast<int>(*settings.timer) : -1, settings.regime ? static_cast<int>(*settings.regime) : -1)};
    for (const StoredFile& file : header.files)
        parts << file.path + file.hash;
    for (const TargetFingerprint& target : header.targets)
        parts << target.name + identity(target.settings);
    for (const Benchmark& benchmark : request.candidate->project.benchmarks)
        for (const Variant& variant : benchmark.variants)
            parts << benchmark.name + variant.name;
    return parts.join('\n');
}

/// --param narrows the search on a tuned axis, and leaves the present configuration what it is.
Request inPresentConfiguration(Request request)
{
    Project project = request.candidate->project;
    for (Benchmark& benchmark : project.benchmarks)
        for (Variant& variant : benchmark.variants)
            std::erase_if(variant.matrix.only, [&](const Parameter& each) { return variant.matrix.tune.contains(each.name); });
    request.candidate = std::make_shared<ProjectSnapshot>(project, request.candidate->payload);
    return request;
}

bool isTunable(const PlannedCase& planned)
{
    return !axesToTune(*planned.variant).isEmpty() && planned.variant->matrix.isInProduct(planned.scope);
}

/// Whether another configuration could do better than this row did.
bool isSearchable(const CaseResult& row, const PlannedCase& planned)
{
    const Matrix& matrix = planned.variant->matrix;
    const auto neverMet = [&](const Expression& requirement) {
        const auto isTuned = [&](const QString& name) { return matrix.tune.contains(name); };
        return std::ranges::none_of(requirement.names(), isTuned) && requirement.evaluate(planned.scope) == 0;
    };
    return row.device.name != "none" && row.status != Status::Unreachable && row.status != Status::Cancelled
        && std::ranges::none_of(planned.variant->requirements, neverMet);
}

class Tuner {
public:
    Tuner(const Request& request, const TuningLimits& limits, RequestLoop& loop)
        : m_only(request.candidate->project.benchmarks.front().variants.front().matrix.only)
        , m_request(inPresentConfiguration(request))
        , m_limits(limits)
        , m_loop(loop)
        , m_trials(m_request, loop)
    {
        if (!limits.evaluations && !limits.seconds)
            m_limits.evaluations = usualEvaluations;
    }

    Run run()
    {
        std::vector<Trial> presents = measurePresent();
        m_clock.start();
        Journal journal(workOf(m_request, m_loop.header()) + identity(m_only));
        for (const Family& family : m_families)
            addCheck(family, presents);
        begin(presents, journal);
        while (searchOnce(journal)) { }

        m_loop.setStep("racing the finalists", evaluations(), evaluations());
        const std::vector<CaseResult> finalists = runFinals(m_families, m_trials, m_loop);
        m_rows.insert(m_rows.begin(), finalists.begin(), finalists.end());
        if (!m_loop.stopped() && std::ranges::all_of(m_subjects, [](const Subject& each) { return each.search.problem.isEmpty(); }))
            journal.remove();
        for (const Trial& present : presents)
            explainLack(present);
        Run run = soFar();
        run.results = m_rows;
        return m_loop.finish(run);
    }

private:
    /// This also finds the devices, and so the subjects.
    std::vector<Trial> measurePresent()
    {
        Request request = m_request;
        request.settings.processes = 1;
        request.admits = [](const CaseRun& run) { return isTunable(run.planned); };
        m_loop.setStep("measuring the present configuration", 0, 0);
        std::vector<Trial> presents;
        for (const CaseResult& row : m_loop.measure(request).results) {
            const auto known = std::ranges::find_if(presents, [&](const Trial& each) { return each.subject->owns(row); });
            if (known != presents.end())
                known->rows.push_back(row);
            else if (Subject* subject = subjectFor(row))
                presents.push_back({subject, subject->search.present, {row}});
            else if (row.status != Status::Pass)
                m_rows.push_back(row);
        }
        std::ranges::for_each(presents, evaluate);
        return presents;
    }

    Subject* subjectFor(const CaseResult& row)
    {
        const ProjectSnapshot& candidate = *m_request.candidate;
        const auto benchmark = std::ranges::find(candidate.project.benchmarks, row.benchmark, &Benchmark::name);
        if (benchmark == candidate.project.benchmarks.end())
            return nullptr;
        for (const PlannedCase& planned : candidate.plan.casesOf(*benchmark, row.device.facts)) {
            if (!agree(planned.shown, row.params) || !isTunable(planned) || !isSearchable(row, planned))
                continue;
            Subject& subject =
                m_subjects.emplace_back(planned, row, m_only, m_request.settings.seed + static_cast<unsigned>(m_subjects.size()));
            const auto family = std::ranges::find(m_families, planned.variant, [](const Family& each) { return &each.front()->variant(); });
            (family != m_families.end() ? *family : m_families.emplace_back()).push_back(&subject);
            return &subject;
        }
        return nullptr;
    }

    /// Without a check, the configuration that skips the most work would win.
    void addCheck(const Family& family, const std::vector<Trial>& presents)
    {
        if (!m_trials.checkAgainstPresent(family)) {
            // A reference that inherits a tuned grid would leave out the same work as a wrong configuration does.
            const auto runs = [&](const Trial& each) { return std::ranges::count(family, each.subject) == 0 || each.passed(); };
            if (std::ranges::all_of(presents, runs))
                m_trials.pinReference(family);
            return;
        }
        std::vector<Trial> again;
        for (const Trial& present : presents) {
            if (std::ranges::count(family, present.subject) == 0)
                continue;
            if (present.passed())
                again.push_back({present.subject, present.configuration});
            else
                present.subject->search.problem = "its present configuration does not run, and no other reference tells a "
                                                  "right output from a wrong one. Add a check, or give tuned a configuration that works.";
        }
        m_trials.screen(again);
        for (const Trial& trial : again)
            if (trial.evaluation && trial.evaluation->status == Status::WrongOutput)
                trial.subject->search.problem = text("its present configuration fails a comparison with itself, so it cannot tell a right "
                                                     "output from a wrong one. Mend that, or add a check: {}",
                    trial.rows.front().error);
        const auto isSettled = [](const Trial& each) { return each.passed() || !each.subject->search.problem.isEmpty(); };
        if (!std::ranges::all_of(again, isSettled)) { // it has no output to compare, say
            m_trials.dropCheck(*family.front());
            return;
        }
        for (Subject* subject : family)
            subject->search.check = "the present configuration";
    }

    void begin(const std::vector<Trial>& presents, const Journal& journal)
    {
        QHash<QString, double> byTarget;
        double longest = 0;
        for (const Trial& present : presents) {
            Subject& subject = *present.subject;
            if (present.evaluation)
                subject.record(*present.evaluation);
            const size_t fresh = subject.search.evaluations.size();
            for (const Evaluation& earlier : journal.of(subject.key()))
                subject.record(earlier);
            subject.search.resumed = subject.search.evaluations.size() - fresh;
            const double seconds = present.passed() ? present.rows.front().elapsedSeconds.value_or(0) : 0;
            longest = std::max(longest, present.passed() ? seconds : HUGE_VAL);
            m_pace = std::max(m_pace, byTarget[subject.search.target] += seconds);
        }
        if (!m_request.settings.timeout)
            m_trials.setPatience(std::max(20 * longest, 15.0));
        m_loop.show(soFar());
    }

    /// The finals take about fifty processes for each subject.
    double searchSeconds() const
    {
        const std::optional<double>& budget = m_limits.seconds;
        return budget ? *budget - std::clamp(50 * m_pace, 0.15 * *budget, 0.5 * *budget) : HUGE_VAL;
    }

    /// Returns whether there was anything to measure.
    bool searchOnce(Journal& journal)
    {
        const double started = seconds();
        const double fitting = std::clamp((searchSeconds() - started) / std::max(m_pace, 1e-3), 0.0, 1e6);
        std::vector<Trial> batch;
        size_t widest = 0;
        for (Subject& subject : m_subjects) {
            const size_t done = subject.search.evaluations.size();
            size_t count =
                std::min(m_limits.evaluations ? Strategy::batchAfter(done) : Strategy::largestBatch, static_cast<size_t>(fitting));
            if (m_limits.seconds) // the pace of a few says little of many
                count = std::min(count, done + 1);
            if (m_limits.evaluations)
                count = std::min(count, std::max(static_cast<size_t>(*m_limits.evaluations), done) - done);
            if (count == 0 || !subject.search.problem.isEmpty() || m_loop.stopped())
                continue;
            const std::vector<Parameters> proposed = subject.propose(count);
            widest = std::max(widest, proposed.size());
            for (const Parameters& configuration : proposed)
                batch.push_back({&subject, configuration});
        }
        if (batch.empty())
            return false;
        m_loop.setStep(activity(), evaluations(), expectedEvaluations());
        m_trials.screen(batch);
        for (const Trial& trial : batch) {
            if (!trial.evaluation)
                continue;
            trial.subject->record(*trial.evaluation);
            if (trial.passed()) // the host may be mended before the search goes on
                journal.add(trial.subject->key(), *trial.evaluation);
        }
        m_screened += widest;
        m_screeningSeconds += seconds() - started;
        m_pace = m_screeningSeconds / static_cast<double>(m_screened);
        m_loop.show(soFar());
        return true;
    }

    void explainLack(const Trial& present)
    {
        Search& search = present.subject->search;
        if (search.winner() != nullptr)
            return;
        if (!present.passed())
            std::ranges::copy(present.rows, std::back_inserter(m_rows));
        if (m_loop.stopped())
            search.problem = "it was stopped. The same command goes on from here.";
        else if (search.problem.isEmpty())
            search.problem = search.ranked().empty() ? "no configuration passed" : "no configuration passed two races in a row";
    }

    double seconds() const { return static_cast<double>(m_clock.elapsed()) / 1000; }

    size_t evaluations() const
    {
        size_t count = 0;
        for (const Subject& subject : m_subjects)
            count += subject.search.evaluations.size();
        return count;
    }

    size_t expectedEvaluations() const
    {
        const double inTime = std::max(searchSeconds() - seconds(), 0.0) / std::max(m_pace, 1e-3);
        double count = 0;
        for (const Subject& subject : m_subjects)
            count += std::min({static_cast<double>(subject.search.evaluations.size()) + inTime,
                subject.search.configurations.value_or(HUGE_VAL), m_limits.evaluations ? *m_limits.evaluations : HUGE_VAL});
        return std::max(static_cast<size_t>(count), evaluations());
    }

    QString activity() const
    {
        const Subject& first = m_subjects.front();
        const std::vector<const Evaluation*> ranked = first.ranked();
        QString count = "searching, after " + counted(static_cast<qsizetype>(evaluations()), "evaluation");
        if (m_subjects.size() > 1 || ranked.empty())
            return count;
        return text("{}: {} with {}", count, formatValue(ranked.front()->value.value_or(0), first.search.unit),
            describe(ranked.front()->configuration));
    }

    Run soFar() const
    {
        Tuning tuning;
        std::ranges::transform(m_subjects, std::back_inserter(tuning.searches), &Subject::search);
        Run run = m_loop.header();
        run.tuning = std::make_shared<const Tuning>(std::move(tuning));
        return run;
    }

    Parameters m_only;
    Request m_request;
    TuningLimits m_limits;
    RequestLoop& m_loop;
    Trials m_trials;
    std::deque<Subject> m_subjects;
    std::vector<Family> m_families;
    std::vector<CaseResult> m_rows;
    QElapsedTimer m_clock;
    size_t m_screened = 0;
    double m_screeningSeconds = 0;
    double m_pace = 0; ///< The seconds that one more evaluation for every subject takes.
};

} // namespace
} // namespace tuning

Run tune(const Request& request, const TuningLimits& limits, RequestLoop& loop)
{
    tuning::requireTunable(request.candidate->project);
    if (request.settings.processes < 2)
        throw InputError("confirming a winner takes at least two processes. Raise --processes.");
    return tuning::Tuner(request, limits, loop).run();
}

} // namespace gpuci
