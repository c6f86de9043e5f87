#include "core/bisecting/strategy.h"

#include <cmath>
#include <set>

namespace gpuci::bisecting {
namespace {

using stats::Contrast;
using Result = Attempt::Result;

constexpr double smallestError = 1e-5;
constexpr size_t mostConfirmations = 2;
constexpr size_t mostRestarts = 2;
constexpr size_t leastAttempts = 4;

std::vector<Contrast> contrastsOf(const std::vector<Reading>& readings)
{
    std::vector<Contrast> contrasts;
    std::set<size_t> reached{0};
    // Only those that lead back to the good commit. A row may lack a level that another row's search has compared from.
    for (size_t before = 0; std::exchange(before, reached.size()) != reached.size();)
        for (const Reading& each : readings)
            if (each.worsening && (reached.contains(each.question.older) || reached.contains(each.question.newer)))
                reached.insert({each.question.older, each.question.newer});
    for (const Reading& each : readings)
        if (each.worsening && reached.contains(each.question.older))
            contrasts.push_back({each.question.older, each.question.newer, *each.worsening, std::max(each.error, smallestError)});
    return contrasts;
}

/// Whether a confirmation finds far less than the other readings had placed there.
bool refutes(const Reading& reading, const std::vector<Reading>& others)
{
    if (!reading.question.confirms || !reading.worsening || reading.slower || others.empty())
        return false;
    const stats::Levels levels(contrastsOf(others));
    if (!levels.knows(reading.question.older) || !levels.knows(reading.question.newer))
        return false;
    const Contrast expected = levels.between(reading.question.older, reading.question.newer);
    return expected.difference - *reading.worsening > 4 * std::hypot(expected.error, reading.error);
}

/// A refutation shows that one comparison misled, but not which. So only what is proven stays, and the search starts over.
std::pair<std::vector<Reading>, size_t> trusted(const std::vector<Reading>& readings)
{
    std::vector<Reading> kept;
    size_t refutations = 0;
    for (const Reading& reading : readings) {
        if (refutes(reading, kept) && ++refutations <= mostRestarts)
            std::erase_if(kept, [](const Reading& each) { return each.error > 0 && !(each.question.confirms && each.slower); });
        else
            kept.push_back(reading);
    }
    return {kept, refutations};
}

/// The middle of the longest run of commits between the two that have not been tried.
std::optional<size_t> middleOf(size_t from, size_t to, std::set<size_t> tried)
{
    tried.insert(to);
    std::pair<size_t, size_t> longest{from, from};
    for (auto next = tried.upper_bound(from); from < to; from = *next++)
        if (*next - from > longest.second - longest.first)
            longest = {from, *next};
    return longest.second - longest.first > 1 ? std::optional((longest.first + longest.second) / 2) : std::nullopt;
}

size_t countOf(const std::vector<Attempt>& attempts, size_t commit)
{
    return static_cast<size_t>(std::ranges::count(attempts, commit, &Attempt::commit));
}

size_t earliestFailure(const std::vector<Attempt>& attempts)
{
    return std::ranges::min(attempts, {}, [](const Attempt& each) { return std::pair(each.result != Result::Failed, each.commit); }).commit;
}

/// From the earliest failure on.
double failureRate(const std::vector<Attempt>& attempts)
{
    const auto count = [&, first = earliestFailure(attempts)](Result result) {
        return static_cast<double>(
            std::ranges::count_if(attempts, [&](const Attempt& each) { return each.commit >= first && each.result == result; }));
    };
    return count(Result::Failed) / (count(Result::Failed) + count(Result::Passed));
}

/// The earliest failure, and the last pass before it.
std::optional<CommitSpan> edgeOf(const std::vector<Attempt>& attempts)
{
    const size_t to = earliestFailure(attempts);
    std::optional<size_t> from;
    for (const Attempt& each : attempts)
        if (each.result == Result::Passed && each.commit < to)
            from = std::max(from.value_or(0), each.commit);
    if (!from)
        return std::nullopt;
    return CommitSpan{to - *from == 1 ? Harm::Failure : Harm::Range, *from, to, to - *from > 1};
}

} // namespace

Reading Reading::of(const Question& question, const Metric* metric, bool ofTail)
{
    if (metric == nullptr || !metric->comparison)
        return {question};
    const Comparison& comparison = *metric->comparison;
    const Estimate change = (ofTail && comparison.tail ? comparison.tail->change : comparison.change).value_or(Estimate());
    if (!change.low || !change.high || change.value <= -1)
        return {question};
    // A quarter of the 95% interval: with few processes, that is more than the standard error.
    return {question, std::log1p(change.value) * (metric->better == Better::Lower ? 1 : -1),
        (*change.high - *change.low) / 4 / (1 + change.value), comparison.verdict == Verdict::Slower};
}

Slowdown::Slowdown(const std::vector<Reading>& readings, double threshold)
    : m_readings(trusted(readings).first)
    , m_consistent(trusted(readings).second <= mostRestarts)
    , m_threshold(std::log1p(threshold))
    , m_levels(contrastsOf(m_readings))
{
    const std::vector<size_t>& known = m_levels.known();
    for (size_t i = 1; i < known.size(); ++i)
        m_gaps.push_back(m_levels.between(known[i - 1], known[i]));
}

std::optional<size_t> Slowdown::untriedIn(const Gap& gap) const
{
    std::set<size_t> tried;
    for (const Reading& each : m_readings)
        if (m_levels.knows(each.question.older))
            tried.insert(each.question.newer);
    return middleOf(gap.from, gap.to, tried);
}

size_t Slowdown::confirmations(const Gap& gap) const
{
    return static_cast<size_t>(std::ranges::count_if(m_readings,
        [&](const Reading& each) { return each.question.confirms && each.question.older == gap.from && each.question.newer == gap.to; }));
}

bool Slowdown::isConfirmed(const Gap& gap) const
{
    return mayHoldStep(gap) && std::ranges::any_of(m_readings, [&](const Reading& each) {
        return each.slower && each.worsening > m_threshold && each.question.confirms && each.question.older == gap.from
            && each.question.newer == gap.to;
    });
}

std::optional<Question> Slowdown::next() const
{
    std::vector<Gap> steepest = m_gaps;
    std::ranges::stable_sort(steepest, std::greater(), &Gap::difference);
    double unexplained = 0;
    for (const Gap& gap : m_gaps)
        unexplained += isSettled(gap) ? 0 : gap.difference;
    for (const Gap& gap : steepest) {
        // Once the culprits account for the whole, only a plain rise is worth a further look.
        const bool worthALook = unexplained > m_threshold || gap.difference > m_threshold;
        if (!mayHoldStep(gap) || isSettled(gap) || !worthALook)
            continue;
        const std::optional<size_t> middle = untriedIn(gap);
        const bool rises = gap.difference > 2 * gap.error || isConfirmed(gap);
        if (middle && rises)
            return Question{gap.from, *middle, false, gap.to};
        if (confirmations(gap) < (rises ? mostConfirmations : 1))
            return Question{gap.from, gap.to, true};
    }
    for (const Gap& rise : rises())
        if (confirmations(rise) == 0)
            return Question{rise.from, rise.to, true};
    return std::nullopt;
}

std::vector<Slowdown::Gap> Slowdown::rises() const
{
    std::vector<Gap> found;
    for (auto start = m_gaps.begin(); start != m_gaps.end();) {
        const auto end = std::find_if(start, m_gaps.end(), [this](const Gap& gap) { return isSettled(gap); });
        addRises({start, end}, found);
        start = end == m_gaps.end() ? end : end + 1;
    }
    return found;
}

/// The run with the greatest sum, and then those on either side of it. Each gap pays its error, so flat ends stay out.
void Slowdown::addRises(std::span<const Gap> gaps, std::vector<Gap>& found) const
{
    std::pair<size_t, size_t> best{0, 0};
    double greatest = 0;
    double sum = 0;
    for (size_t start = 0, i = 0; i < gaps.size(); ++i) {
        sum += gaps[i].difference - gaps[i].error;
        if (sum <= 0)
            std::tie(sum, start) = std::pair(0.0, i + 1);
        else if (sum > greatest)
            std::tie(greatest, best) = std::pair(sum, std::pair(start, i + 1));
    }
    if (best.first == best.second)
        return;
    const Gap whole = m_levels.between(gaps[best.first].from, gaps[best.second - 1].to);
    if (whole.difference <= m_threshold)
        return;
    addRises(gaps.first(best.first), found);
    found.push_back(whole);
    addRises(gaps.subspan(best.second), found);
}

std::vector<CommitSpan> Slowdown::spans() const
{
    std::vector<CommitSpan> found;
    for (const Gap& gap : m_gaps)
        if (isSettled(gap))
            found.push_back({gap.to - gap.from == 1 ? Harm::Slower : Harm::Range, gap.from, gap.to, gap.to - gap.from > 1});
    for (const Gap& rise : rises()) {
        const bool gradual =
            std::ranges::none_of(m_gaps, [&](const Gap& gap) { return gap.from >= rise.from && gap.to <= rise.to && mayHoldStep(gap); });
        if (isConfirmed(rise) || rise.difference > 3 * rise.error)
            found.push_back({gradual && m_consistent && isConfirmed(rise) ? Harm::Creep : Harm::Range, rise.from, rise.to});
    }
    if (found.empty())
        found.push_back({Harm::Range, 0, m_levels.known().back()});
    std::ranges::sort(found, {}, &CommitSpan::from);
    return found;
}

std::optional<CommitSpan> firstFailure(const std::vector<Attempt>& attempts)
{
    const std::optional<CommitSpan> edge = edgeOf(attempts);
    if (!edge || !nextAttempt(attempts))
        return edge;
    return CommitSpan{Harm::Range, isErratic(attempts) ? 0 : edge->from, edge->to};
}

bool isErratic(const std::vector<Attempt>& attempts)
{
    return failureRate(attempts) < 1;
}

std::optional<size_t> nextAttempt(const std::vector<Attempt>& attempts)
{
    const std::optional<CommitSpan> edge = edgeOf(attempts);
    if (!edge)
        return std::nullopt;
    std::set<size_t> tried;
    for (const Attempt& each : attempts)
        tried.insert(each.commit);
    if (const std::optional<size_t> middle = middleOf(edge->from, edge->to, tried))
        return middle;
    if (countOf(attempts, edge->to) < leastAttempts)
        return edge->to;
    // So many that a commit which fails half as often as the bad ones would pass them all once in a hundred times.
    const double passes = isErratic(attempts) ? std::log(0.01) / std::log1p(-failureRate(attempts) / 2) : leastAttempts;
    return static_cast<double>(countOf(attempts, edge->from)) < passes ? std::optional(edge->from) : std::nullopt;
}

} // namespace gpuci::bisecting
