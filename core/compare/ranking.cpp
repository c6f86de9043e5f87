#include "core/compare/ranking.h"

#include "core/stats/inference.h"
#include "core/words/units.h"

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
    return QStringList{row.benchmark, row.target, row.device.backend, row.device.uuid}.join(QChar(0));
}

/// For each row, the yardstick's row whose parameters agree with its own, if there is just one.
std::vector<const CaseResult*> yardsticks(const std::vector<CaseResult>& rows)
{
    QHash<QString, std::vector<std::pair<Parameters, const CaseResult*>>> sticks;
    for (const CaseResult& row : rows) {
        Parameters params = row.params;
        if (measured(row)
            && std::erase_if(params, [&](const Parameter& each) { return each.name == "variant" && each.value == row.yardstick; }) > 0)
            sticks[benchmarkOnDevice(row)].emplace_back(params, &row);
    }
    std::vector<const CaseResult*> found(rows.size());
    for (size_t i = 0; i < rows.size(); ++i)
        for (const auto& [params, stick] : sticks[benchmarkOnDevice(rows[i])])
            // Of a yardstick with parameters of its own, the best counts.
            if (measured(rows[i]) && agree(params, rows[i].params) && (found[i] == nullptr || cost(*stick) < cost(*found[i])))
                found[i] = stick;
    return found;
}

std::optional<Estimate> ratioOf(const Metric& metric, const Metric& yardstick)
{
    const auto factor = conversionFactor(yardstick.unit, metric.unit);
    if (!factor)
        return std::nullopt;
    const Samples ours = metric.processValues();
    Samples theirs = yardstick.processValues();
    for (double& value : theirs)
        value *= *factor;
    Estimate ratio{stats::mean(ours) / stats::mean(theirs)};
    if (&metric == &yardstick || std::min(ours.size(), theirs.size()) > 1) {
        const double margin = &metric == &yardstick ? 0 : stats::independentChange(theirs, ours).margin(0.975);
        ratio.low = std::max(ratio.value - margin, 0.0);
        ratio.high = ratio.value + margin;
    }
    return ratio;
}

bool clearlyApart(const Samples& a, const Samples& b, size_t rivals)
{
    if (std::min(a.size(), b.size()) < 2)
        return false;
    const stats::Change change = stats::independentChange(a, b);
    return std::abs(change.estimate) > smallestLead && change.p * static_cast<double>(rivals) < 0.05;
}

std::vector<Rank> rank(const std::vector<CaseResult>& rows, const std::function<QString(size_t)>& groupOf)
{
    QHash<QString, std::vector<size_t>> groups;
    std::vector<Samples> values(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
        if (const QString group = measured(rows[i]) ? groupOf(i) : QString(); !group.isEmpty()) {
            groups[group].push_back(i);
            values[i] = rows[i].metrics.front().processValues();
        }
    }
    std::vector<Rank> ranks(rows.size());
    for (std::vector<size_t>& group : groups) {
        if (group.size() < 2)
            continue;
        std::ranges::sort(
            group, {}, [&](size_t i) { return stats::mean(values[i]) * (rows[i].metrics.front().better == Better::Lower ? 1 : -1); });
        size_t leader = 0;
        for (size_t position = 0; position < group.size(); ++position) {
            if (position > 0 && clearlyApart(values[group[leader]], values[group[position]], group.size() - 1))
                leader = position;
            ranks[group[position]].place = static_cast<int>(leader) + 1;
            if (leader != position)
                ranks[group[position]].tied = ranks[group[leader]].tied = true;
        }
    }
    return ranks;
}

} // namespace

void addRelatives(std::vector<CaseResult>& rows)
{
    const std::vector<const CaseResult*> sticks = yardsticks(rows);
    for (size_t i = 0; i < rows.size(); ++i) {
        if (sticks[i] == nullptr)
            continue;
        for (Metric& metric : rows[i].metrics) {
            const auto other = std::ranges::find(sticks[i]->metrics, metric.name, &Metric::name);
            if (!metric.counter && metric.value() > 0 && other != sticks[i]->metrics.end() && other->value() > 0)
                metric.relative = ratioOf(metric, *other);
        }
    }
}

std::vector<Rank> rankRivals(const std::vector<CaseResult>& rows)
{
    const std::vector<const CaseResult*> sticks = yardsticks(rows);
    return rank(rows, [&](size_t i) {
        QStringList problem;
        for (const Parameter& input : sticks[i] != nullptr ? sticks[i]->params : rows[i].inputs)
            problem << input.value;
        // Rows whose only input is the seed, or that have no buffer, solve no problem that they could share.
        const bool hasData = sticks[i] != nullptr || !problem.filter("[").isEmpty();
        problem.sort();
        return hasData ? benchmarkOnDevice(rows[i]) + rows[i].cache + problem.join(QChar(0)) : QString();
    });
}

std::vector<Rank> rankDevices(const std::vector<CaseResult>& rows)
{
    return rank(rows, [&](size_t i) { return rows[i].caseKey(); });
}

} // namespace gpuci
