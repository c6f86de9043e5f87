#pragma once

#include "core/compare/ranking.h"
#include "core/stats/distribution.h"

namespace gpuci {

/// All that is shown of one metric, worked out once.
struct Figure {
    const Metric* metric = nullptr;
    Samples processValues;
    size_t samples = 0;
    Estimate value;
    std::optional<double> spread; ///< The relative standard deviation between processes.
    std::optional<double> bandwidth; ///< Bytes a second.
    std::optional<double> compute; ///< Operations a second.
    std::optional<Estimate> speed; ///< As a share of the yardstick's.

    // Only for a metric with so many samples that sorting them on demand would be felt.
    std::shared_ptr<const stats::Distribution> sorted;
    std::shared_ptr<const stats::Distribution> sortedBaseline;

    std::shared_ptr<const stats::Distribution> distribution() const;
    /// Empty without a baseline.
    std::shared_ptr<const stats::Distribution> baselineDistribution() const;
    void setRelative(const std::optional<Estimate>& relative);
};

/// A card as its user tells it from the others.
struct Gpu {
    QString target;
    QString model;

    QString key() const { return target + '\n' + model; }
    QString name() const { return target.isEmpty() ? model : target; }
    /// The model, where the name does not already give it.
    QString detail() const { return name() == model ? QString() : model; }
    QString fullName() const { return detail().isEmpty() ? name() : name() + " (" + model + ")"; }

    bool operator==(const Gpu&) const = default;
};

/// The same for a case on any GPU and back end.
QString caseOf(const CaseResult& result);

/// A result with its figures. Making one reads every sample; copying one reads none.
struct Row {
    explicit Row(std::shared_ptr<const CaseResult> source);

    std::shared_ptr<const CaseResult> result;
    std::shared_ptr<const CaseResult> brief; ///< With one value for each process, in place of its samples.
    QString label;
    QString caseId;
    QString key; ///< Tells it from the run's other rows, and finds it again in another run.
    Gpu gpu;
    std::vector<Figure> figures; ///< None unless it passed.
    QStringList doubts;
    Rank amongRivals;
    Rank amongGpus;

    const Figure* figure(const QString& metric) const;
};

/// One line of a table: a metric of a row, or a row that has none.
struct Entry {
    const Row* row = nullptr;
    const Figure* figure = nullptr;

    const Comparison* comparison() const { return figure && figure->metric->comparison ? &*figure->metric->comparison : nullptr; }
    QString metricName() const { return figure ? figure->metric->name : QString(); }
    /// The row's label, and the metric's name unless that is just its time.
    QString label() const;
    /// The change, signed so that more is worse.
    double worsening() const;
    /// It failed, is slower, could not be judged, or is doubtful.
    bool needsAttention() const;

    bool operator==(const Entry&) const = default;
};

} // namespace gpuci
