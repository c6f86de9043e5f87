#include "core/tuning/trials.h"

#include "core/format/units.h"
#include "core/format/wording.h"
#include "core/project/kind.h"
#include "core/stats/inference.h"

namespace gpuci::tuning {
namespace {

const Metric* judgedMetric(const CaseResult& row)
{
    const auto found = std::ranges::find(row.metrics, false, &Metric::counter);
    return found != row.metrics.end() ? &*found : nullptr;
}

bool isCutOff(const CaseResult& row)
{
    return row.status == Status::Cancelled || row.status == Status::Unreachable;
}

/// For each process, in the search's own unit. Empty unless every row has a figure above zero in each.
Samples valuesOf(const std::vector<CaseResult>& rows, const Search& search)
{
    Samples values;
    for (const CaseResult& row : rows) {
        const Metric* metric = judgedMetric(row);
        const auto convert = metric != nullptr ? conversion(metric->unit, search.unit) : std::nullopt;
        if (!convert)
            return {};
        const Samples own = metric->processValues();
        values.resize(&row == &rows.front() ? own.size() : std::min(values.size(), own.size()), 1);
        for (size_t i = 0; i < values.size(); ++i)
            values[i] *= std::pow(std::max((*convert)(own[i]), 0.0), 1 / static_cast<double>(rows.size()));
    }
    return std::ranges::all_of(values, [](double each) { return std::isnormal(each); }) ? values : Samples();
}

/// Each row's parameters that only running it gives, such as a timed block's name.
QStringList namesOf(const std::vector<CaseResult>& rows, const Matrix& matrix)
{
    QStringList names;
    for (const CaseResult& row : rows) {
        Parameters own = row.params;
        std::erase_if(own, [known = matrix.names()](const Parameter& each) { return known.contains(each.name); });
        names << identity(own);
    }
    names.sort();
    return names;
}

bool isOf(const Trial& trial, const CaseResult& row)
{
    return trial.subject->owns(row) && agree(row.params, trial.configuration);
}

/// Their variant, with each one's present configuration as a trial.
Variant presentOf(std::span<Subject* const> subjects)
{
    Variant variant = subjects.front()->variant();
    for (const Subject* subject : subjects)
        variant.matrix.trials.push_back(subject->combination(subject->search.present));
    variant.matrix.trials = variant.matrix.expand({}); // with what `include` adds
    return variant;
}

} // namespace

void evaluate(Trial& trial)
{
    Subject& subject = *trial.subject;
    Search& search = subject.search;
    if (const auto lost = std::ranges::find(trial.rows, Status::Unreachable, &CaseResult::status); lost != trial.rows.end())
        search.problem = lost->error;
    if (trial.rows.empty() || std::ranges::any_of(trial.rows, isCutOff))
        return;
    const auto failed = std::ranges::find_if(trial.rows, [](const CaseResult& row) { return row.status != Status::Pass; });
    if (failed != trial.rows.end()) {
        trial.evaluation = {
            trial.configuration, failed->status, {}, failed->needsInput ? failed->error.simplified() : gistOf(failed->error)};
        return;
    }
    const QStringList names = namesOf(trial.rows, subject.variant().matrix);
    if (const Metric* metric = judgedMetric(trial.rows.front()); metric != nullptr && subject.rows.isEmpty()) {
        std::tie(search.metric, search.unit, search.better) = std::tie(metric->name, metric->unit, metric->better);
        subject.rows = names;
    }
    const Samples values = names == subject.rows ? valuesOf(trial.rows, search) : Samples();
    if (values.empty()) {
        trial.evaluation = {trial.configuration, Status::RuntimeError, {}, "it gives no figure above zero, or other rows than the rest do"};
        return;
    }
    trial.evaluation = {trial.configuration, Status::Pass, stats::mean(values)};
    std::ranges::transform(values, std::back_inserter(trial.costs), [&](double value) { return search.cost(value); });
}

Trials::Trials(Request request, RequestLoop& loop)
    : m_request(std::move(request))
    , m_loop(loop)
    , m_project(m_request.candidate->project)
{
}

Variant& Trials::copyOf(const Subject& subject, Project& project) const
{
    Benchmark& benchmark = project.benchmarks[static_cast<size_t>(&subject.benchmark() - m_request.candidate->project.benchmarks.data())];
    return benchmark.variants[static_cast<size_t>(&subject.variant() - subject.benchmark().variants.data())];
}

bool Trials::checkAgainstPresent(std::span<Subject* const> subjects)
{
    const Variant present = presentOf(subjects);
    return present.kind->checkAgainst(copyOf(*subjects.front(), m_project), present);
}

void Trials::pinReference(std::span<Subject* const> subjects)
{
    const Variant present = presentOf(subjects);
    present.kind->pinReference(copyOf(*subjects.front(), m_project), present.matrix);
}

void Trials::dropCheck(const Subject& subject)
{
    copyOf(subject, m_project) = subject.variant();
}

void Trials::screen(std::span<Trial> trials)
{
    measure(trials, true);
    for (Trial& trial : trials)
        if (trial.evaluation && trial.evaluation->status == Status::Timeout && std::isfinite(m_patience))
            trial.evaluation->error = "it was given up as too slow";
}

void Trials::race(std::span<Trial> trials)
{
    measure(trials, false);
}

void Trials::measure(std::span<Trial> trials, bool screening)
{
    if (trials.empty() || m_loop.stopped())
        return;
    Project project = m_project;
    std::map<const Subject*, double> bounds;
    for (const Trial& trial : trials) {
        const Subject& subject = *trial.subject;
        copyOf(subject, project).matrix.trials.push_back(subject.combination(trial.configuration));
        if (const auto ranked = subject.ranked(); screening && !ranked.empty() && subject.rows.size() == 1)
            bounds[&subject] = ranked.front()->value.value_or(0);
    }
    Request request = m_request;
    request.candidate = std::make_shared<ProjectSnapshot>(project, m_request.candidate->payload);
    request.settings.processes = screening ? 1 : request.settings.processes;
    request.settings.interleaved = !screening;
    request.admits = [&](CaseRun& run) {
        const auto trial = std::ranges::find_if(trials, [&](const Trial& each) { return isOf(each, run.result); });
        if (trial == trials.end())
            return false;
        if (const auto bound = bounds.find(trial->subject); bound != bounds.end())
            run.timeToBeat = bound->second;
        run.timeout = screening ? std::min(run.timeout, m_patience) : run.timeout;
        return true;
    };
    for (const CaseResult& row : m_loop.measure(request).results)
        for (Trial& trial : trials)
            if (isOf(trial, row))
                trial.rows.push_back(row);
    std::ranges::for_each(trials, evaluate);
}

} // namespace gpuci::tuning
