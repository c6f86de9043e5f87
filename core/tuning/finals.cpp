#include "core/tuning/finals.h"

#include "core/compare/ranking.h"
#include "core/stats/inference.h"

namespace gpuci::tuning {
namespace {

constexpr size_t mostFinalists = 5;
constexpr double furthestFinalist = 1.15;
constexpr size_t mostExchanged = 16;
constexpr int mostRaces = 5;

void addOnce(std::vector<Parameters>& configurations, const Parameters& added)
{
    if (!added.empty() && std::ranges::count(configurations, identity(added), identity) == 0)
        configurations.push_back(added);
}

/// Each subject tries the others' best.
void exchangeLeaders(const std::vector<Family>& families, Trials& trials)
{
    std::vector<Trial> batch;
    for (const Family& family : families) {
        std::vector<Parameters> best;
        for (size_t place = 0; place < 3; ++place)
            for (const Subject* subject : family)
                if (const auto ranked = subject->ranked(); place < ranked.size() && best.size() < mostExchanged)
                    addOnce(best, ranked[place]->configuration);
        for (Subject* subject : family)
            for (const Parameters& configuration : best)
                if (subject->search.problem.isEmpty() && subject->known(configuration) == nullptr && subject->allows(configuration))
                    batch.push_back({subject, configuration});
    }
    trials.screen(batch);
    for (const Trial& trial : batch)
        if (trial.evaluation)
            trial.subject->note(*trial.evaluation);
}

/// Of those `offered` that passed everywhere, the `count` with the least geometric mean.
std::vector<Parameters> bestForAll(const Family& family, const std::vector<Parameters>& offered, size_t count)
{
    std::multimap<double, Parameters> ranked;
    for (const Parameters& configuration : family.size() > 1 ? offered : std::vector<Parameters>()) {
        double total = 0;
        for (const Subject* subject : family) {
            const Evaluation* known = subject->known(configuration);
            total += known != nullptr && known->value ? std::log(subject->search.cost(*known->value)) : HUGE_VAL;
        }
        if (std::isfinite(total))
            ranked.emplace(total, configuration);
    }
    std::vector<Parameters> best;
    for (auto next = ranked.begin(); next != ranked.end() && best.size() < count; ++next)
        best.push_back(next->second);
    return best;
}

Finalist finalistOf(const Trial& trial, const Trial& winner, size_t rivals)
{
    Finalist finalist{trial.configuration, Finish::Best, trial.evaluation.value().value, Estimate{1, 1, 1}};
    if (&trial == &winner)
        return finalist;
    const stats::Change change = stats::independentChange(winner.costs, trial.costs);
    const double ratio = 1 + change.estimate;
    const double factor = std::exp(change.margin(0.975) / ratio); // a ratio's error is a multiple, which tells for large ones
    finalist.ratio = {ratio, ratio / factor, ratio * factor};
    const Separation separation = separationOf(winner.costs, trial.costs, rivals);
    finalist.finish = separation == Separation::Close  ? Finish::Tie
        : separation == Separation::Clear && ratio > 1 ? Finish::Slower
                                                       : Finish::Undecided;
    return finalist;
}

/// One subject's way through the races.
class Final {
public:
    explicit Final(Subject& subject)
        : m_subject(subject)
    {
    }

    bool isOver() const { return m_subject.search.winner() != nullptr || !m_subject.search.problem.isEmpty(); }

    void enter(std::vector<Trial>& race, const std::vector<Parameters>& forAll)
    {
        const Search& search = m_subject.search;
        const std::vector<const Evaluation*> ranked = m_subject.ranked();
        const auto cost = [&](size_t place) { return search.cost(ranked[place]->value.value_or(0)); };
        std::vector<Parameters> entrants = m_contenders;
        for (size_t i = 0; m_contenders.empty() && i < std::min(ranked.size(), mostFinalists) && cost(i) <= furthestFinalist * cost(0); ++i)
            entrants.push_back(ranked[i]->configuration);
        for (const Parameters& configuration : forAll)
            addOnce(entrants, configuration);
        addOnce(entrants, search.present);
        for (const Parameters& configuration : entrants)
            if (const Evaluation* known = m_subject.known(configuration); known != nullptr && known->value)
                race.push_back({&m_subject, configuration});
    }

    /// Adds the rows of the race that settles it.
    void judge(const std::vector<Trial>& race, bool last, std::vector<CaseResult>& rows)
    {
        std::vector<const Trial*> passed;
        for (const Trial& trial : race) {
            if (trial.subject != &m_subject || !trial.evaluation)
                continue;
            m_subject.note(*trial.evaluation);
            if (trial.passed())
                passed.push_back(&trial);
            else
                m_failed.push_back({trial.configuration, Finish::Failed, {}, {}, trial.evaluation->error});
        }
        std::ranges::stable_sort(passed, {}, [](const Trial* each) { return stats::mean(each->costs); });
        const auto isClear = [&](const Trial* a, const Trial* b) {
            return separationOf(a->costs, b->costs, passed.size() - 1) == Separation::Clear;
        };
        const QString favourite = m_contenders.empty() ? QString() : identity(m_contenders.front());
        const auto chosen = std::ranges::find(passed, favourite, [](const Trial* each) { return identity(each->configuration); });
        if (chosen != passed.end() && (last || chosen == passed.begin() || !isClear(passed.front(), *chosen))) {
            std::rotate(passed.begin(), chosen, chosen + 1);
            settle(passed, rows);
            return;
        }
        m_contenders.clear();
        if (!favourite.isEmpty() && chosen == passed.end())
            return; // those that it had left behind race again
        for (const Trial* trial : passed)
            if (trial == passed.front() || !isClear(passed.front(), trial))
                m_contenders.push_back(trial->configuration);
    }

private:
    void settle(const std::vector<const Trial*>& passed, std::vector<CaseResult>& rows)
    {
        Search& search = m_subject.search;
        for (const Trial* trial : passed) {
            search.finalists.push_back(finalistOf(*trial, *passed.front(), passed.size() - 1));
            std::ranges::copy(trial->rows, std::back_inserter(rows));
        }
        std::ranges::copy(m_failed, std::back_inserter(search.finalists));
        if (const Evaluation* present = m_subject.known(search.present); present != nullptr && search.finalist(search.present) == nullptr)
            search.finalists.push_back({search.present, Finish::Failed, {}, {}, present->error});
        if (search.check.isEmpty() && passed.front()->rows.front().check == CheckState::Passed)
            search.check = "its check";
    }

    Subject& m_subject;
    std::vector<Parameters> m_contenders; ///< The last race's best, and those that it did not leave behind.
    std::vector<Finalist> m_failed;
};

void nameCommon(const Family& family, const std::vector<Parameters>& offered)
{
    for (const Parameters& configuration : bestForAll(family, offered, 1))
        if (std::ranges::all_of(family, [&](const Subject* each) { return each->search.finalist(configuration) != nullptr; }))
            for (Subject* subject : family)
                subject->search.common = configuration;
}

} // namespace

std::vector<CaseResult> runFinals(const std::vector<Family>& families, Trials& trials, RequestLoop& loop)
{
    exchangeLeaders(families, trials);
    std::map<const Subject*, Final> finals;
    std::vector<std::vector<Parameters>> forAll;
    for (const Family& family : families) {
        std::vector<Parameters> offered;
        std::ranges::transform(family.front()->ranked(), std::back_inserter(offered), &Evaluation::configuration);
        forAll.push_back(bestForAll(family, offered, 2));
        for (Subject* subject : family)
            finals.try_emplace(subject, *subject);
    }

    std::vector<CaseResult> rows;
    for (int round = 1; round <= mostRaces && !loop.stopped(); ++round) {
        std::vector<Trial> race;
        for (size_t i = 0; i < families.size(); ++i)
            for (const Subject* subject : families[i])
                if (Final& own = finals.at(subject); !own.isOver())
                    own.enter(race, forAll[i]);
        trials.race(race);
        for (size_t i = 0; i < families.size(); ++i) {
            for (const Subject* subject : families[i])
                if (Final& own = finals.at(subject); !own.isOver())
                    own.judge(race, round == mostRaces, rows);
            forAll[i] = bestForAll(families[i], forAll[i], 1);
        }
    }
    for (size_t i = 0; i < families.size(); ++i)
        nameCommon(families[i], forAll[i]);
    return rows;
}

} // namespace gpuci::tuning
