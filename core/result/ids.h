#pragma once

#include "core/text/parameters.h"

#include <QHashFunctions>
#include <QStringList>

namespace gpuci {

/// One case, on whichever device it runs: a benchmark, a back end and the values of its parameters.
class CaseId {
public:
    CaseId() = default;
    /// Systems differ in how they spell the accents in a file's name, so it is normalised.
    CaseId(const QString& benchmark, const Parameters& params, const QString& backend = {})
        : m_key(QString(benchmark + QChar(0) + backend + QChar(0) + identity(params)).normalized(QString::NormalizationForm_C))
    {
    }

    /// The history stores hashes of this, so it must not change.
    const QString& key() const { return m_key; }

    bool operator==(const CaseId&) const = default;
    bool operator<(const CaseId& other) const { return m_key < other.m_key; }
    friend size_t qHash(const CaseId& id, size_t seed = 0) { return qHash(id.m_key, seed); }

private:
    QString m_key;
};

/// One row of a run: a case on one target's device. It finds the same row in another run.
struct RowId {
    CaseId caseId;
    QString target;
    QString device; ///< Its model.

    /// For a place that takes only text, such as a point in a chart.
    QString key() const { return QStringList{caseId.key(), target, device}.join('\n'); }

    bool operator==(const RowId&) const = default;
    friend size_t qHash(const RowId& id, size_t seed = 0) { return qHashMulti(seed, id.caseId, id.target, id.device); }
};

} // namespace gpuci
