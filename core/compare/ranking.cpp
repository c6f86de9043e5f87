#include "core/compare/ranking.h"

#include "core/compare/compare.h"
#include "core/compare/problems.h"
#include "core/format/units.h"
#include "core/stats/inference.h"

#include <QHash>

namespace gpuci {
namespace {

/// Closer than this, two times are a tie however steady they are: another build or day would swap them.
constexpr double smallestLead = 0.005;

bool measured(const CaseResult& row)
{
    return row.status == Status::Pass && !row.metrics.empty() && !row.metrics.front().counter && row.metrics.front().value() > 0;
}

double cost(const CaseResult& row)
{
    return row.metrics.front().value() * (row.metrics.front().better == Better::Lower ? 1 : -1);
}

QString benchmarkOnDevice(const CaseResult& row)
{
    return QStringList{row.benchmark, row.target, row.device.apiName(), row.device.uuid}.join(QChar(0));
}

/// For each row, the `relative_to` variant's row whose parameters agree with its own, if there is just one.
std::vector<const CaseResult*> relativeToRows(const std::vector<CaseResult>& rows)
{
    QHash<QString, std::vector<std::pair<Parameters, const CaseResult*>>> bases;
    for (const CaseResult& row : rows) {
        Parameters params = row.params;
        if (measured(row)
            && std::erase_if(params, [&](const Parameter& each) { return each.name == "variant" && each.value == row.relativeTo; }) > 0)
            bases[benchmarkOnDevice(row)].emplace_back(params, &row);
    }
    std::vector<const CaseResult*> found(rows.size());
    for (size_t i = 0; i < rows.size(); ++i)
        for (const auto& [params, stick] : bases[benchmarkOnDevice(rows[i])])
            // Of such a variant with parameters of its own, the best counts.
            if (measured(rows[i]) && agree(params, rows[i].params) && (found[i] == nullptr || cost(*stick) < cost(*found[i])))
                found[i] = stick;
    return found;
}

std::optional<Estimate> ratioOf(const Metric& metric, const Metric& other)
{
    const auto factor = conversionFactor(other.unit, metric.unit);
    if (!factor)
        return std::nullopt;
    const Samples ours = metric.processValues();
    Samples theirs = other.processValues();
    for (double& value : theirs)
        value *= *factor;
    Estimate ratio{stats::mean(ours) / stats::mean(theirs)};
    if (&metric == &other || std::min(ours.size(), theirs.size()) > 1) {
        const double margin = &metric == &other ? 0 : stats::independentChange(theirs, ours).margin(0.975);
        ratio.low = std::max(ratio.value - margin, 0.0);
        ratio.high = ratio.value + margin;
    }
    return ratio;
}

struct Rival {
    size_t row;
    Samples values;
};

/// The rivals come best first. Each is held against the last one that stood clear of those before it.
void givePlaces(const std::vector<Rival>& rivals, std::vector<Rank>& ranks)
{
    const auto gap = [&](size_t a, size_t b) { return separationOf(rivals[a].values, rivals[b].values, rivals.size() - 1); };
    std::vector<bool> unsure(rivals.size());
    size_t leader = 0;
    ranks[rivals.front().row].place = 1;
    for (size_t position = 1; position < rivals.size(); ++position) {
        const Separation toLeader = gap(leader, position);
        // A noisy row far down the list may still be the best.
        const bool mayBeBest = leader > 0 && gap(0, position) == Separation::Unknown;
        unsure[0] = unsure[0] || mayBeBest;
        if (toLeader == Separation::Unknown || mayBeBest) {
            unsure[leader] = true;
            continue;
        }
        if (toLeader == Separation::Clear)
            leader = position;
        else
            ranks[rivals[position].row].tied = ranks[rivals[leader].row].tied = true;
        ranks[rivals[position].row].place = static_cast<int>(leader) + 1;
    }
    for (size_t position = 0; position < rivals.size(); ++position)
        if (Rank& rank = ranks[rivals[position].row]; unsure[position] && !rank.tied)
            rank.place = 0;
}

std::vector<Rank> rank(const std::vector<CaseResult>& rows, const std::function<QString(size_t)>& groupOf)
{
    QHash<QString, std::vector<size_t>> groups;
    for (size_t i = 0; i < rows.size(); ++i)
        if (const QString group = measured(rows[i]) ? groupOf(i) : QString(); !group.isEmpty())
            groups[group].push_back(i);
    std::vector<Rank> ranks(rows.size());
    for (const std::vector<size_t>& group : groups) {
        // A program's rows are in whichever unit each printed.
        const Metric& first = rows[group.front()].metrics.front();
        std::vector<Rival> rivals;
        for (const size_t i : group) {
            if (const auto convert = conversion(rows[i].metrics.front().unit, first.unit)) {
                Samples& values = rivals.emplace_back(i, rows[i].metrics.front().processValues()).values;
                std::ranges::transform(values, values.begin(), *convert);
            }
        }
        if (rivals.size() < std::max<size_t>(group.size(), 2))
            continue;
        std::ranges::sort(
            rivals, {}, [&](const Rival& rival) { return stats::mean(rival.values) * (first.better == Better::Lower ? 1 : -1); });
        givePlaces(rivals, ranks);
        for (size_t order = 0; order < rivals.size(); ++order)
            std::tie(ranks[rivals[order].row].group, ranks[rivals[order].row].order) = std::pair(group.front() + 1, order);
    }
    return ranks;
}

} // namespace

void addRelatives(std::vector<CaseResult>& rows)
{
    const std::vector<const CaseResult*> bases = relativeToRows(rows);
    for (size_t i = 0; i < rows.size(); ++i) {
        if (bases[i] == nullptr)
            continue;
        for (Metric& metric : rows[i].metrics) {
            const auto other = std::ranges::find(bases[i]->metrics, metric.name, &Metric::name);
            if (!metric.counter && metric.value() > 0 && other != bases[i]->metrics.end() && other->value() > 0)
                metric.relative = ratioOf(metric, *other);
        }
    }
}

Separation separationOf(const Samples& a, const Samples& b, size_t rivals)
{
    if (std::min(a.size(), b.size()) < 2)
        return Separation::Unknown;
    const stats::Change change = stats::independentChange(a, b);
    if (std::abs(change.estimate) > smallestLead && change.p * static_cast<double>(rivals) < 0.05)
        return Separation::Clear;
    return std::abs(change.estimate) + change.margin(0.95) <= defaultThreshold ? Separation::Close : Separation::Unknown;
}

bool isTie(const Estimate& ratio)
{
    return ratio.low >= 1 - defaultThreshold && ratio.low <= 1 && ratio.high >= 1 && ratio.high <= 1 + defaultThreshold;
}

std::vector<Rank> rankRivals(const std::vector<CaseResult>& rows)
{
    const std::vector<const CaseResult*> bases = relativeToRows(rows);
    std::vector<const CaseResult*> all;
    std::ranges::transform(rows, std::back_inserter(all), [](const CaseResult& row) { return &row; });
    const Problems problems(all);
    return rank(rows, [&](size_t i) {
        const QString problem = bases[i] != nullptr ? identity(bases[i]->params) : problems.byInputs(rows[i]);
        return problem.isEmpty() ? QString() : benchmarkOnDevice(rows[i]) + rows[i].cache + rows[i].regime + problem;
    });
}

std::vector<Rank> rankDevices(const std::vector<CaseResult>& rows)
{
    return rank(rows, [&](size_t i) {
        const CaseResult& row = rows[i];
        return QStringList{
            row.caseId().key(), row.version.section('/', 0, 0), row.cache, row.sustained() ? row.regime : "", identity(row.inputs)}
            .join(QChar(0));
    });
}

} // namespace gpuci
