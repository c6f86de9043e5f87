#pragma once

#include "core/plan/lineage.h"

namespace gpuci {

/// The ways in which a variant now passes more easily than the baseline's did.
class Loosenings {
public:
    /// `metrics` gives the present names of those that were renamed.
    Loosenings(
        const Variant& old, const Version& baseline, const Variant& now, const Version& candidate, std::map<QString, QString> metrics);

    QStringList found;

    // For BenchmarkKind::addLoosenings():
    void add(bool loosened, const QString& words);
    /// A side without one of its own has the variant's.
    void addThreshold(const QString& what, std::optional<double> before, std::optional<double> after);
    /// One that is left out has a default, which may lie on either side.
    void addTolerance(const char* key, std::optional<double> before, std::optional<double> after);
    /// A file that a version cannot give is not known to differ.
    bool contentDiffers(const QString& before, const QString& after) const;
    QString presentName(const QString& metric) const { return m_metrics.contains(metric) ? m_metrics.at(metric) : metric; }

private:
    const Version& m_baseline;
    const Version& m_candidate;
    std::map<QString, QString> m_metrics;
    double m_oldThreshold;
    double m_newThreshold;
};

/// Whether all of `some` are among `others`.
template <class List, class Key = std::identity> bool keepsAll(const List& some, const List& others, Key key = {})
{
    return std::ranges::all_of(some, [&](const auto& each) { return std::ranges::count(others, std::invoke(key, each), key) > 0; });
}

/// A sentence for each target whose `env`, `setup` or `container` is not the baseline's.
QStringList targetChanges(const std::vector<TargetFingerprint>& baseline, const std::vector<TargetFingerprint>& candidate);

} // namespace gpuci
