#pragma once

#include "core/summary/row.h"

namespace gpuci {

/// A parameter that takes several values in a benchmark.
struct Dimension {
    QString name;
    QStringList values; ///< Canonical. Numbers are in order of size, and words in the run's order.
    bool numeric = true;

    /// Where the row's value stands in `values`, or -1 if it has none.
    qsizetype placeOf(const Row& row) const;
};

enum class SweepQuantity { Value, Bandwidth, Compute, Speed };

/// With its 95% interval, if the figure has that quantity.
std::optional<Estimate> quantityOf(const Figure* figure, SweepQuantity quantity);

/// The rows of one benchmark, seen as a grid of parameters.
class Sweep {
public:
    explicit Sweep(std::vector<Entry> entries);

    const std::vector<Entry>& entries() const { return m_entries; }
    /// The best one to plot against comes first: a number that all rows have, with many values.
    const std::vector<Dimension>& dimensions() const { return m_dimensions; }
    const Dimension* dimension(const QString& name) const;
    bool has(SweepQuantity quantity) const;

    /// The row's values of all dimensions but the `free` ones.
    Parameters others(const Row& row, const QStringList& free) const;
    /// Values for all dimensions but the `free` ones: those of `anchor`, as far as a row with the free ones has them.
    Parameters heldAt(const Row& anchor, const QStringList& free) const;

private:
    std::vector<Entry> m_entries;
    std::vector<Dimension> m_dimensions;
};

} // namespace gpuci
