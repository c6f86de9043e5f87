#include "core/import/import.h"

#include "core/import/readers.h"
#include "core/text/input_error.h"

#include <QCryptographicHash>
#include <QFileInfo>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QSet>
#include <QStringDecoder>
#include <cmath>

namespace gpuci {
namespace {

constexpr qint64 limitMebibytes = 512;

QJsonObject parse(const QString& path)
{
    // Google Benchmark writes these words bare, which JSON does not allow. The first branch steps over strings.
    static const QRegularExpression notFinite(R"("(?:[^"\\]++|\\.)*+"(*SKIP)(*FAIL)|-?\b(?:NaN|Infinity)\b)");
    const QByteArray bytes = readInputFile(path, limitMebibytes);
    QString words = QStringDecoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8))(bytes);
    const QByteArray json = words.replace(notFinite, "null").toUtf8();

    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(json, &error);
    if (error.error != QJsonParseError::NoError)
        throw InputError({path, static_cast<int>(json.left(error.offset).count('\n')) + 1},
            text("this is not valid JSON ({}). Did the benchmark finish? Write the file with Google Benchmark's --benchmark_out, "
                 "or NVBench's --jsonbin.",
                error.errorString()));
    return document.object();
}

/// A time that is no time fails its row, and is never averaged in.
void refuseInvalidTimes(CaseResult& row)
{
    const auto valid = [](double seconds) { return std::isfinite(seconds) && seconds > 0; };
    if (row.status == Status::Pass && (row.metrics.empty() || !std::ranges::all_of(row.metrics.front().processes.front(), valid))) {
        row.status = Status::RuntimeError;
        row.error = "the file holds no valid time for it";
    }
    if (row.status != Status::Pass)
        row.metrics.clear();
}

std::vector<CaseResult> rowsOf(const QJsonObject& file, const QString& path)
{
    if (file.contains("format") && file.contains("results"))
        throw InputError({path}, "it is a gpuci-app result already. Show it with: gpuci-app report FILE");
    if (!file["benchmarks"].isArray() || !(file.contains("context") || file.contains("devices")))
        throw InputError({path}, "it is neither NVBench's JSON nor Google Benchmark's: it needs benchmarks, and devices or context");
    std::vector<CaseResult> rows = file.contains("devices") ? readNvbench(file, path) : readGoogleBenchmark(file, path);
    if (rows.empty())
        throw InputError({path}, "it holds no benchmark. Did a filter match nothing?");

    // Both tools let two benchmarks have one name. They must not pass for two processes of one.
    QSet<RowId> taken;
    for (const CaseResult& row : rows)
        taken << row.id();
    QHash<RowId, int> seen;
    for (CaseResult& row : rows) {
        refuseInvalidTimes(row);
        const QString name = row.benchmark;
        const RowId key = row.id();
        // A third may really be called "copy (2)".
        for (int count = ++seen[key]; count > 1; count = ++seen[key]) {
            row.benchmark = text("{} ({})", name, count);
            if (!taken.contains(row.id()))
                break;
        }
    }
    return rows;
}

void addProcess(CaseResult& row, CaseResult more)
{
    if (const QString hosts = unlikeHosts(row.device, more.device); !hosts.isEmpty())
        throw InputError(text("the files hold {} from two hosts, {}. Import each host's files on their own; or, if only the GPU "
                              "counts and it is the same, name it with --device.",
            row.label(), hosts));
    if (row.device.arch.isEmpty() && row.device.machine.isEmpty())
        row.device = more.device; // so that the next file is held against a host
    if (row.failed() || more.status == Status::Skipped)
        return;
    if (more.failed() || row.status == Status::Skipped) {
        row = std::move(more);
        return;
    }
    if (row.timer != more.timer)
        throw InputError(text(
            "{} was timed by {} in one file, and by {} in another. Write all the files the same way.", row.label(), row.timer, more.timer));
    for (Metric& metric : more.metrics) {
        if (const auto known = std::ranges::find(row.metrics, metric.name, &Metric::name); known != row.metrics.end())
            known->processes.insert(known->processes.end(), metric.processes.begin(), metric.processes.end());
        else
            row.metrics.push_back(std::move(metric));
    }
    row.conditions.insert(row.conditions.end(), more.conditions.begin(), more.conditions.end());
    row.warnings << more.warnings;
    row.warnings.removeDuplicates();
}

void rename(std::vector<CaseResult>& rows, const ImportNames& names)
{
    const bool several = std::ranges::any_of(rows, [&](const CaseResult& row) { return row.target != rows.front().target; });
    for (CaseResult& row : rows) {
        if (!names.target.isEmpty())
            row.target = several ? names.target + ' ' + row.target : names.target;
        if (!names.device.isEmpty())
            row.device.name = names.device;
    }
}

} // namespace

QString unlikeHosts(const Device& a, const Device& b)
{
    if (a.name != unnamedDevice || b.name != unnamedDevice)
        return {};
    // A host's name changes with every CI runner, so it counts only where the hardware is not known.
    const bool described = !a.arch.isEmpty() && !b.arch.isEmpty();
    if (described ? a.arch == b.arch : a.machine == b.machine || a.machine.isEmpty() || b.machine.isEmpty())
        return {};
    const auto words = [](const Device& device) {
        return (device.machine.isEmpty() ? "an unnamed host" : device.machine) + (device.arch.isEmpty() ? "" : " (" + device.arch + ')');
    };
    return words(a) + " and " + words(b);
}

std::vector<CaseResult> importRows(const QString& path)
{
    return rowsOf(parse(path), path);
}

void addProcesses(std::vector<CaseResult>& rows, std::vector<CaseResult> more)
{
    QHash<RowId, size_t> positions;
    for (size_t i = 0; i < rows.size(); ++i)
        positions[rows[i].id()] = i;
    for (CaseResult& row : more) {
        if (const auto known = positions.constFind(row.id()); known != positions.constEnd())
            addProcess(rows[*known], std::move(row));
        else
            rows.push_back(std::move(row));
    }
}

Run importRun(const QStringList& paths, const ImportNames& names)
{
    Run run;
    QMap<QByteArray, QString> contents;
    for (const QString& path : paths) {
        const QJsonObject file = parse(path);
        std::vector<CaseResult> rows = rowsOf(file, path);
        rename(rows, names);
        addProcesses(run.results, std::move(rows));

        // A copy would count as a process that agrees perfectly, and make noise look like a change.
        const QByteArray hash = QCryptographicHash::hash(QJsonDocument(file).toJson(QJsonDocument::Compact), QCryptographicHash::Sha256);
        if (contents.contains(hash))
            throw InputError({path}, text("it is the same as {}. Each file must come from a process of its own.", contents[hash]));
        contents[hash] = path;

        const QDateTime stated = QDateTime::fromString(file["context"]["date"].toString(), Qt::ISODate);
        const QDateTime written = (stated.isValid() ? stated : QFileInfo(path).lastModified()).toUTC();
        run.started = run.started.isValid() ? std::min(run.started, written) : written;
    }
    const QByteArray all = contents.keys().join() + (names.target + '\n' + names.device).toUtf8();
    run.id = run.started.toString("yyyyMMdd-hhmmss-") + QCryptographicHash::hash(all, QCryptographicHash::Sha256).toHex().left(6);
    run.allowsSkipped = true; // the suite itself chose to skip them
    return run;
}

} // namespace gpuci
