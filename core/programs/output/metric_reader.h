#pragma once

#include "core/format/units.h"
#include "core/programs/settings/program_spec.h"
#include "core/programs/settings/quantity.h"

#include <QHash>

namespace gpuci {

/// What one process gave for one metric of one row.
struct Reading {
    Parameters params; ///< Besides the case's own.
    Metric metric;
};

/// Turns the matches of a metric's pattern into readings.
class MetricReader {
public:
    explicit MetricReader(const MetricSpec& spec);

    /// False once it has a problem.
    bool add(const QRegularExpressionMatch& match, const QString& line);

    /// Why there are no readings, or "".
    QString problem() const;
    std::vector<Reading> readings() const;

private:
    std::optional<double> valueIn(const QRegularExpressionMatch& match, const QString& line);
    std::optional<Quantity> quantityIn(const QRegularExpressionMatch& match, const QString& line, qsizetype start);
    QString unitOf(const QRegularExpressionMatch& match, const QString& captured, const UnitAfter& after) const;
    std::optional<Conversion> conversionFrom(const QString& printed) const;
    bool spells(const QString& unit) const;
    std::nullopt_t refuse(const QString& reason, const QString& line, qsizetype start);

    const MetricSpec& m_spec;
    QString m_pattern; ///< Its words, without escapes.
    bool m_readsUnits = true; ///< An empty group, (?<unit>), says that what follows the number is no unit.
    QStringList m_parameters;
    int m_valueGroup = 0;
    QString m_unit;
    QHash<QString, Conversion> m_conversions; ///< From each unit that was printed.
    std::vector<std::pair<Parameters, Samples>> m_rows;
    QHash<QString, size_t> m_positions;
    size_t m_kept = 0;
    QString m_problem;
};

} // namespace gpuci
