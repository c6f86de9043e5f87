#pragma once

#include "core/engine/request.h"

#include <QMap>

namespace gpuci {

/// A line for each target that redraws itself on a terminal; in a log, a plain line for each step.
class ProgressView : public Observer {
public:
    explicit ProgressView(bool verbose);
    ~ProgressView() override;

    void progressed(const Progress& progress) override;
    void logged(const QString& target, const QString& words) override;
    void finished(const CaseResult& result) override;

private:
    bool m_verbose;
    QMap<QString, QString> m_lines;
};

} // namespace gpuci
