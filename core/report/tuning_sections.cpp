#include "core/format/units.h"
#include "core/format/wording.h"
#include "core/report/search_sections.h"
#include "core/store/yaml_list.h"
#include "core/summary/effects.h"
#include "remote/text.h"

namespace gpuci::report {
namespace {

using Searches = std::vector<const Search*>;

QString variantOf(const Search& search)
{
    const QString* name = findParameter(search.params, "variant");
    return name != nullptr ? *name : QString();
}

QString lossWords(const Estimate& ratio)
{
    const Estimate loss{ratio.value - 1, ratio.low.value_or(0) - 1, ratio.high.value_or(0) - 1};
    return text("{} ({})", formatChange(loss.value), intervalWords(loss));
}

QString gainWords(const Estimate& ratio)
{
    const int digits = ratio.value < 1.1 ? 3 : 2;
    return text("{1:.{0}f}x ({2:.{0}f} to {3:.{0}f})", digits, ratio.value, ratio.low.value_or(0), ratio.high.value_or(0));
}

QString finishWords(const Finalist& finalist)
{
    static const QStringList words{"winner", "a tie", "too noisy to tell", "slower", "failed"};
    return joined({words[static_cast<qsizetype>(finalist.finish)], finalist.error}, ": ");
}

/// Where nothing is shown to beat it, the present configuration stays.
const Parameters& adviceOf(const Search& search)
{
    const Finalist* present = search.finalist(search.present);
    const bool beaten = present == nullptr || present->finish == Finish::Slower || present->finish == Finish::Failed;
    return beaten ? search.winner()->configuration : search.present;
}

QString answerOf(const Search& search)
{
    const Finalist* winner = search.winner();
    if (winner == nullptr) {
        const std::vector<const Evaluation*> ranked = search.ranked();
        const QString leader = ranked.empty() ? QString()
                                              : text("The best so far, unconfirmed, is {} at {}.", describe(ranked.front()->configuration),
                                                    formatValue(ranked.front()->value.value_or(0), search.unit));
        const QString problem =
            search.problem.isEmpty() ? QString() : "No winner: " + search.problem + (search.problem.endsWith('.') ? "" : ".");
        return joined({problem, leader}, " ");
    }
    const QString lead = text("{} wins at {}", describe(winner->configuration), formatValue(winner->value.value_or(0), search.unit));
    const Finalist* present = search.finalist(search.present);
    switch (present != nullptr ? present->finish : Finish::Failed) {
    case Finish::Best: return lead + ". It is the present configuration.";
    case Finish::Tie: return lead + ", in a tie with the present configuration.";
    case Finish::Undecided: return lead + ", but noise hides whether it beats the present configuration. More processes would tell.";
    case Finish::Slower: return text("{}: {} as fast as the present configuration.", lead, gainWords(present->ratio.value_or(Estimate())));
    case Finish::Failed: break;
    }
    return lead + ". The present configuration fails.";
}

Table finalistTable(const Search& search)
{
    Table table{"Finalists",
        {{"Configuration", Column::Kind::Name}, {"Role"}, {search.metric == "time" ? "Time" : search.metric, Column::Kind::Figure},
            {"Beside the winner (95% interval)", Column::Kind::Figure}, {"Result"}}};
    for (const Finalist& each : search.finalists) {
        const QString name = identity(each.configuration);
        const bool loses = each.ratio && each.finish != Finish::Best;
        table.rows.push_back({{describe(each.configuration)},
            {joined({name == identity(search.present) ? "present" : "", name == identity(search.common) ? "best for all" : ""}, ", ")},
            {each.value ? formatValue(*each.value, search.unit) : "", Tone::Plain, each.value},
            {loses ? lossWords(*each.ratio) : "", Tone::Plain, each.ratio.value_or(Estimate()).value},
            {finishWords(each),
                each.finish == Finish::Best         ? Tone::Good
                    : each.finish == Finish::Failed ? Tone::Bad
                                                    : Tone::Plain}});
    }
    return withoutEmptyColumns(std::move(table));
}

Table effectTable(const Search& search)
{
    Table table{"What changing one parameter does",
        {{"Parameter", Column::Kind::Name}, {"Typically", Column::Kind::Figure}, {"At most", Column::Kind::Figure}, {"Measured on"}}};
    for (const Effect& each : search.ranked().size() > 1 ? effectsOf(search) : std::vector<Effect>())
        table.rows.push_back({{each.parameter}, {each.pairs > 0 ? formatShare(each.typical) : "unknown", Tone::Plain, each.typical},
            {each.pairs > 0 ? formatShare(each.greatest) : "", Tone::Plain, each.greatest},
            {counted(static_cast<qsizetype>(each.pairs), "pair"), Tone::Plain, static_cast<double>(each.pairs)}});
    return table;
}

QStringList notesOn(const Search& search)
{
    const qsizetype count = std::ssize(search.evaluations);
    QStringList notes{text("It tried {}{}{}.", search.configurations ? text("{} of ", count) : "",
        counted(static_cast<qsizetype>(search.configurations.value_or(static_cast<double>(count))), "configuration"),
        search.resumed > 0 ? text(", {} of them before it was resumed", search.resumed) : "")};
    std::map<Status, std::vector<const Evaluation*>> failures;
    for (const Evaluation& each : search.evaluations)
        if (each.status != Status::Pass)
            failures[each.status].push_back(&each);
    for (const auto& [status, all] : failures)
        notes << text("{}: {}, such as {} ({})", status == Status::Skipped ? QString("unfit") : nameOf(status).replace('_', ' '),
            all.size(), describe(all.front()->configuration), all.front()->error);
    if (search.winner() != nullptr && !search.check.isEmpty() && search.check != "its check")
        notes << "For want of another reference, each output was compared with the present configuration's.";
    return notes;
}

QString entryFor(const Parameters& values)
{
    Node entry{.kind = Node::Kind::Map};
    for (const auto& [name, value] : values)
        if (name != "variant")
            entry.children.push_back({.kind = Node::Kind::Scalar, .key = name, .value = value});
    return "  - " + asInlineYaml(entry) + '\n';
}

QString ownerWords(const Search& search)
{
    return search.benchmark + (variantOf(search).isEmpty() ? "" : ", variant " + variantOf(search));
}

SearchSection overviewOf(const Searches& searches)
{
    Table table{"Winners",
        {{"Case", Column::Kind::Name}, {"Winner", Column::Kind::Name}, {"Result", Column::Kind::Figure},
            {"Gain over the present", Column::Kind::Figure}, {"The best for all loses", Column::Kind::Figure}}};
    const Search* worst = nullptr;
    bool loses = false;
    const auto loss = [](const Search* each) { return each->finalist(each->common)->ratio.value_or(Estimate()); };
    for (const Search* search : searches) {
        const Finalist* winner = search->winner();
        const Finalist* present = search->finalist(search->present);
        const Finalist* common = search->finalist(search->common);
        if (common != nullptr && (worst == nullptr || loss(search).value > loss(worst).value))
            worst = search;
        loses = loses || (common != nullptr && common->finish == Finish::Slower);
        table.rows.push_back({{search->title()}, winner != nullptr ? Cell{describe(winner->configuration)} : Cell{"none", Tone::Bad},
            {winner != nullptr ? formatValue(winner->value.value_or(0), search->unit) : ""},
            {present == nullptr                         ? ""
                    : present->finish == Finish::Slower ? gainWords(present->ratio.value_or(Estimate()))
                    : present == winner                 ? "it is the present"
                    : present->finish == Finish::Failed ? "the present fails"
                                                        : finishWords(*present)},
            {common == nullptr                      ? ""
                    : common == winner              ? "nothing"
                    : common->finish == Finish::Tie ? "a tie"
                                                    : lossWords(loss(search))}});
    }
    const QString answer = worst == nullptr ? "No single configuration was confirmed for all of them."
        : !loses                            ? text("{} is the best for all, and is not shown to lose anything.", describe(worst->common))
                 : text("{} is the best single configuration. It loses most, {}, for {}.", describe(worst->common),
                       formatShare(loss(worst).value - 1), worst->title());
    return {ownerWords(*searches.front()), answer, Tone::Plain, {withoutEmptyColumns(std::move(table))}, {}, linesToPaste(searches)};
}

std::vector<Searches> byVariant(const Tuning& tuning)
{
    std::vector<Searches> groups;
    for (const Search& search : tuning.searches) {
        const auto group = std::ranges::find(groups, ownerWords(search), [](const Searches& each) { return ownerWords(*each.front()); });
        (group != groups.end() ? *group : groups.emplace_back()).push_back(&search);
    }
    return groups;
}

} // namespace

QString linesToPaste(const Searches& searches)
{
    QStringList targets;
    bool changes = false;
    for (const Search* search : searches) {
        if (search->winner() != nullptr)
            targets << search->target;
        changes = changes || (search->winner() != nullptr && identity(adviceOf(*search)) != identity(search->present));
    }
    targets.removeDuplicates();
    QString lines;
    for (const QString& target : changes ? targets : QStringList()) {
        lines += text("# {}{}\ntuned:\n", ownerWords(*searches.front()).simplified(),
            targets.size() < 2 ? "" : (lines.isEmpty() ? ", either for " : ", or for ") + target.simplified());
        for (const Search* search : searches) {
            if (search->target != target || search->winner() == nullptr)
                continue;
            Parameters values = search->params;
            std::ranges::copy(adviceOf(*search), std::back_inserter(values));
            lines += entryFor(values);
        }
    }
    if (changes && !searches.front()->common.empty())
        lines += "# or one for all\n# tuned:\n# " + entryFor(searches.front()->common);
    return lines;
}

SearchSection sectionOf(const Search& search)
{
    const Tone tone = !search.problem.isEmpty() ? Tone::Bad
        : search.winner() == nullptr            ? Tone::Plain
        : search.check.isEmpty()                ? Tone::Doubtful
                                                : Tone::Good;
    const QString doubt = tone == Tone::Doubtful ? " No output was checked, so it may be wrong. Add a check." : "";
    return {search.title(), answerOf(search) + doubt, tone, {finalistTable(search), effectTable(search)}, notesOn(search)};
}

std::vector<SearchSection> overviewsOf(const Tuning& tuning)
{
    std::vector<SearchSection> sections;
    for (const Searches& group : byVariant(tuning))
        if (group.size() > 1)
            sections.push_back(overviewOf(group));
    return sections;
}

std::vector<SearchSection> searchSections(const Run& run)
{
    if (!run.tuning)
        return run.bisection ? sectionsOf(*run.bisection) : std::vector<SearchSection>();
    std::vector<SearchSection> sections = overviewsOf(*run.tuning);
    for (const Searches& group : byVariant(*run.tuning))
        for (const Search* search : group)
            sections.emplace_back(sectionOf(*search)).yaml = group.size() == 1 ? linesToPaste(group) : QString();
    return sections;
}

} // namespace gpuci::report
