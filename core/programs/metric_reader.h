#pragma once

#include "core/project/program.h"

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

    const MetricSpec& m_spec;
    QStringList m_parameters;
    int m_valueGroup = 0;
    QString m_unit;
    std::vector<std::pair<Parameters, Samples>> m_rows;
    QHash<QString, size_t> m_positions;
    size_t m_kept = 0;
    QString m_problem;
};

} // namespace gpuci
