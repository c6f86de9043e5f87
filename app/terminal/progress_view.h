#pragma once

#include "core/engine/request.h"

#include <QMap>

namespace gpuci {

/// A line for each target that redraws itself on a terminal; in a log, a plain line for each step.
class ProgressView : public Observer {
public:
    /// With `firstFigures`, a row is also shown after its first process.
    ProgressView(bool verbose, bool firstFigures);
    ~ProgressView() override;

    void progressed(const Progress& progress) override;
    void logged(const QString& target, const QString& words) override;
    void firstResult(const CaseResult& result) override;
    void finished(const CaseResult& result) override;

private:
    bool m_verbose;
    bool m_firstFigures;
    QMap<QString, QString> m_lines;
};

} // namespace gpuci
