#include "core/plan/lineage.h"

#include "core/plan/loosening.h"
#include "core/project/kind.h"

#include <span>

namespace gpuci {
namespace {

/// What tells a variant from others, whatever it is called.
struct Traits {
    const Variant* variant = nullptr;
    Outline outline;
    QStringList files;
    QString code;
    QSet<QString> words;

    Traits(const Variant& described, const SourceTree& tree)
        : variant(&described)
        , outline(described.kind->outline(described))
        , files(described.source.isEmpty() ? described.files : QStringList{described.source})
    {
        QStringList paths = files + outline.runFiles;
        for (QString& path : paths)
            path = QDir::cleanPath(path);
        paths.removeDuplicates();
        for (const QString& path : paths) {
            try {
                code += QString::fromUtf8(tree.find(path).value_or(remote::File()).content);
            } catch (const InputError&) {
                continue; // a result may only name it
            }
        }
        static const QRegularExpression separator(R"(\W+)");
        const QStringList all = code.split(separator, Qt::SkipEmptyParts);
        words = {all.begin(), all.end()};
    }
};

/// Higher is more alike, and 0 unrelated.
struct Likeness {
    int score = 0;
    bool certain = false;
};

Likeness likenessOf(const Traits& old, const Traits& now)
{
    const Variant& a = *old.variant;
    const Variant& b = *now.variant;
    const qsizetype common = (old.words & now.words).size();
    const bool similar = common > 0 && 2 * common >= (old.words | now.words).size();
    const bool sameFiles = old.files == now.files;
    const bool sameEntry = a.entry == b.entry && (!a.entry.isEmpty() || sameFiles);
    const bool sameDefinition = a.definition == b.definition;
    const bool related = sameEntry || (sameDefinition && a.source.isEmpty()) || (similar && old.outline.arguments == now.outline.arguments);
    if (a.backend != b.backend || !related)
        return {};
    const bool sameCode = !old.code.isEmpty() && old.code == now.code;
    const bool sameAxes = a.matrix.names() == b.matrix.names();
    const bool sameValues = std::ranges::equal(a.matrix.axes, b.matrix.axes, {}, &Matrix::Axis::values, &Matrix::Axis::values);
    int score = 1;
    for (const bool sign : {sameDefinition, sameEntry, sameFiles, sameCode, similar, sameAxes, sameValues})
        score = (2 * score) + (sign ? 1 : 0);
    return {score, sameDefinition && (sameFiles || similar)};
}

struct Pick {
    size_t old;
    size_t now;
    Likeness likeness;
    bool ambiguous = false;
};

/// The most alike first. Where two are equally alike, nothing is paired.
std::vector<Pick> pick(std::vector<Pick> offers)
{
    std::erase_if(offers, [](const Pick& offer) { return offer.likeness.score == 0; });
    std::ranges::stable_sort(offers, std::greater{}, [](const Pick& offer) { return offer.likeness.score; });
    std::vector<Pick> picks;
    while (!offers.empty()) {
        Pick best = offers.front();
        const auto rivals = [&](const Pick& other) { return other.old == best.old || other.now == best.now; };
        best.ambiguous = std::ranges::count_if(offers, [&](const Pick& other) {
            return rivals(other) && other.likeness.score == best.likeness.score;
        }) > 1;
        picks.push_back(best);
        std::erase_if(offers, [&](const Pick& other) { return other.now == best.now || (!best.ambiguous && other.old == best.old); });
    }
    return picks;
}

/// Pairs the items that have the same name, and the others by likeness.
template <class Item>
std::vector<Pick> pairByName(const std::vector<Item>& old, const std::vector<Item>& now, const auto& nameOf, const auto& likeness)
{
    std::map<QString, size_t> unpaired;
    for (size_t i = 0; i < old.size(); ++i)
        unpaired.emplace(std::invoke(nameOf, old[i]), i);
    std::vector<Pick> picks;
    std::vector<size_t> gained;
    for (size_t i = 0; i < now.size(); ++i) {
        if (const auto namesake = unpaired.extract(std::invoke(nameOf, now[i])))
            picks.push_back({namesake.mapped(), i, {1, true}});
        else
            gained.push_back(i);
    }
    std::vector<Pick> offers;
    for (const auto& [name, lost] : unpaired)
        for (const size_t i : gained)
            offers.push_back({lost, i, likeness(old[lost], now[i])});
    std::ranges::move(pick(std::move(offers)), std::back_inserter(picks));
    return picks;
}

std::map<QString, QString> renamedMetrics(const Variant& old, const Variant& now)
{
    std::map<QString, QString> renamed;
    using Reading = std::pair<QString, QString>;
    const auto readingsOf = [](const Variant& variant) {
        const std::map<QString, QString> metrics = variant.kind->outline(variant).metrics;
        return std::vector<Reading>(metrics.begin(), metrics.end());
    };
    const std::vector<Reading> before = readingsOf(old);
    const std::vector<Reading> after = readingsOf(now);
    const auto sameReading = [](const Reading& a, const Reading& b) { return Likeness{a.second == b.second ? 1 : 0, true}; };
    for (const Pick& each : pairByName(before, after, &Reading::first, sameReading))
        if (!each.ambiguous && before[each.old].first != after[each.now].first)
            renamed[before[each.old].first] = after[each.now].first;
    return renamed;
}

/// Its kernels' names are not known before it is built, so its rows are paired then.
bool isBareFile(const Benchmark& benchmark)
{
    return benchmark.name.isEmpty() && benchmark.variants.front().entry.isEmpty();
}

} // namespace

void keepVariants(Project& project, const std::function<bool(const VariantName&)>& keep)
{
    for (Benchmark& benchmark : project.benchmarks)
        std::erase_if(benchmark.variants, [&, name = benchmark.rowName()](const Variant& variant) { return !keep({name, variant.name}); });
    std::erase_if(project.benchmarks, [](const Benchmark& benchmark) { return benchmark.variants.empty(); });
}

Lineage::Lineage(const Version& baseline, const Version& candidate)
{
    std::map<const Variant*, Traits> traits;
    const auto ofVariants = [&](const Variant& old, const Variant& now) {
        return likenessOf(
            traits.try_emplace(&old, old, baseline.tree).first->second, traits.try_emplace(&now, now, candidate.tree).first->second);
    };
    const auto ofBenchmarks = [&](const Benchmark& old, const Benchmark& now) {
        Likeness best;
        for (const Variant& a : isBareFile(old) || isBareFile(now) ? std::span<const Variant>() : old.variants)
            for (const Variant& b : now.variants)
                best = std::ranges::max(best, ofVariants(a, b), {}, &Likeness::score);
        return best;
    };

    for (const Pick& benchmarks :
        pairByName(baseline.project.benchmarks, candidate.project.benchmarks, &Benchmark::rowName, ofBenchmarks)) {
        const Benchmark& before = baseline.project.benchmarks[benchmarks.old];
        const Benchmark& after = candidate.project.benchmarks[benchmarks.now];
        for (const Pick& variants : pairByName(before.variants, after.variants, &Variant::name, ofVariants)) {
            const Variant& old = before.variants[variants.old];
            const Variant& now = after.variants[variants.now];
            Ancestor& ancestor = ancestors[{after.rowName(), now.name}];
            ancestor.name = {before.rowName(), old.name};
            if (benchmarks.ambiguous || variants.ambiguous) {
                ancestor.problem =
                    text("it may be the baseline's {} under a new name, but another fits as well. Rename in a change of its own.",
                        (before.rowName() + ' ' + old.name).trimmed());
                continue;
            }
            m_descendants[ancestor.name] = {after.rowName(), now.name};
            ancestor.guessed = !benchmarks.likeness.certain || !variants.likeness.certain;
            ancestor.redefined = old.definition != now.definition;
            ancestor.axes = old.matrix.names() + now.matrix.names();
            ancestor.metrics = renamedMetrics(old, now);
            ancestor.loosened = Loosenings(old, baseline, now, candidate, ancestor.metrics).found;
        }
    }

    for (const Benchmark& after : candidate.project.benchmarks) {
        for (const Variant& now : isBareFile(after) ? std::span<const Variant>() : after.variants) {
            const VariantName name{after.rowName(), now.name};
            for (const Benchmark& before : ancestors.contains(name) ? std::span<const Benchmark>() : baseline.project.benchmarks) {
                for (const Variant& old : isBareFile(before) ? std::span<const Variant>() : before.variants) {
                    const VariantName former{before.rowName(), old.name};
                    if (ofVariants(old, now).score > 0)
                        relatives[name].insert(m_descendants.contains(former) ? m_descendants.at(former) : former);
                }
            }
        }
    }
}

const Ancestor* Lineage::of(const CaseResult& row) const
{
    auto found = ancestors.find({row.benchmark, row.variant()});
    if (found == ancestors.end())
        found = ancestors.find({row.source, row.variant()});
    return found == ancestors.end() ? nullptr : &found->second;
}

void Lineage::rename(Project& baseline) const
{
    for (Benchmark& benchmark : baseline.benchmarks) {
        const QString former = benchmark.rowName();
        for (Variant& variant : benchmark.variants) {
            const auto found = m_descendants.find({former, variant.name});
            if (found == m_descendants.end())
                continue;
            const VariantName& name = found->second;
            benchmark.name = name.first == former ? benchmark.name : name.first;
            variant.name = name.second;
            for (const auto& [old, now] : ancestors.at(name).metrics)
                variant.kind->renameMetric(variant, old, now);
        }
    }
}

void Lineage::rename(CaseResult& baselineRow) const
{
    const auto found = m_descendants.find({baselineRow.benchmark, baselineRow.variant()});
    if (found == m_descendants.end())
        return;
    const auto& [benchmark, variant] = found->second;
    baselineRow.benchmark = benchmark;
    if (variant.isEmpty())
        std::erase_if(baselineRow.params, [](const Parameter& parameter) { return parameter.name == "variant"; });
    else
        setParameter(baselineRow.params, {"variant", variant});
    const std::map<QString, QString>& renamed = ancestors.at(found->second).metrics;
    for (Metric& metric : baselineRow.metrics)
        metric.name = renamed.contains(metric.name) ? renamed.at(metric.name) : metric.name;
}

} // namespace gpuci
