#pragma once

// Reads what NVBench and Google Benchmark write. Each function throws InputError.

#include "core/result/result.h"

namespace gpuci {

/// The rows of one JSON file, with one process each. NVBench's sample files are read from beside it.
std::vector<CaseResult> importRows(const QString& path);

/// Adds the rows of a further process to those of the earlier ones. A row that failed in any has failed.
void addProcesses(std::vector<CaseResult>& rows, std::vector<CaseResult> more);

/// Whether the row came from one of these tools' files.
inline bool isImported(const CaseResult& row)
{
    return row.device.backend == "google-benchmark" || row.timer.startsWith("NVBench");
}

/// The device of a file that names none.
inline constexpr auto unnamedDevice = "unnamed device";

/// Where no device is named, the host is all there is to go by. Says which the two are, as
/// "laptop (2 CPUs) and server (64 CPUs)", unless they may pass for one.
QString unlikeHosts(const Device& a, const Device& b);

/// What to call a machine that the files name badly or not at all.
struct ImportNames {
    QString target;
    QString device;
};

/// One run, in which each file is a process. The same files give the same id again.
Run importRun(const QStringList& paths, const ImportNames& names = {});

} // namespace gpuci
