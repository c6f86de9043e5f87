#pragma once

#include <QStringList>

namespace gpuci {

/// Removes the reports that lie where this command line is to write its own, so that a run that stops early, for whatever
/// reason, leaves no older verdict to be read as its own. A file that the command also reads stays.
void removeOldReports(const QStringList& arguments);

} // namespace gpuci
