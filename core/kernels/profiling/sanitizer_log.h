#pragma once

#include <QStringList>

namespace gpuci {

/// The first distinct findings in compute-sanitizer's log, each led by "FILE:LINE: " where it names one
/// of `files`. The log knows those only by their last part.
QStringList readFindings(const QString& tool, const QString& log, const QStringList& files);

/// Whether the tool ran to its end and counted nothing. Silence is no pass.
bool isCleanReport(const QString& log);

} // namespace gpuci
