#include "core/import/import.h"
#include "core/import/readers.h"
#include "core/stats/inference.h"
#include "core/text/input_error.h"

#include <QDir>
#include <QJsonArray>
#include <QtEndian>
#include <cmath>

namespace gpuci {
namespace {

/// NVBench writes most numbers as text.
std::optional<double> numberIn(const QJsonValue& value)
{
    return value.isDouble() ? value.toDouble() : toNumber(value.toString());
}

QJsonObject entryWith(const QJsonValue& list, const char* key, const QJsonValue& value)
{
    for (const auto& entry : list.toArray())
        if (entry.toObject().value(key) == value)
            return entry.toObject();
    return {};
}

QJsonValue summary(const QJsonObject& state, const QString& tag, const char* name = "value")
{
    return entryWith(entryWith(state["summaries"], "tag", tag).value("data"), "name", name).value("value");
}

Device deviceFrom(const QJsonObject& entry)
{
    Device device;
    device.gpu = !entry.isEmpty();
    device.name = entry["name"].toString(device.gpu ? unnamedDevice : "CPU");
    device.backend = device.gpu ? "cuda" : "nvbench";
    if (const auto version = numberIn(entry["sm_version"]))
        device.arch = text("sm_{:.0f}", *version / 10);
    device.multiprocessors = numberIn(entry["number_of_sms"]);
    device.memoryBytes = numberIn(entry["global_memory_size"]);
    device.peakBandwidth = numberIn(entry["global_memory_bus_bandwidth"]);
    return device;
}

/// Looks only beneath the JSON's own folder, whatever it names. Empty if the file is not there.
QString findSampleFile(const QString& named, const QString& path)
{
    const QDir folder = QFileInfo(path).canonicalPath();
    const QString name = QString(named).replace('\\', '/');
    // The two may have been renamed together, and older versions wrote a path from the working folder.
    for (const QString& candidate : {QFileInfo(path).fileName() + "-bin/" + name.section('/', -1), name, name.section('/', -2)}) {
        const QFileInfo file(folder, candidate);
        if (file.isFile() && !folder.relativeFilePath(file.canonicalFilePath()).startsWith("../"))
            return file.filePath();
    }
    return {};
}

Samples readSamples(const QString& file, std::optional<double> count, const QString& path)
{
    const QByteArray bytes = readInputFile(file, 512);
    if (bytes.isEmpty() || bytes.size() % 4 != 0 || static_cast<double>(bytes.size()) / 4 != count)
        throw InputError({file},
            text("it has {} bytes, but {} expects {} samples of 4 bytes. Are both from the same run?", bytes.size(), path,
                numberText(count.value_or(0))));
    Samples samples;
    for (qsizetype at = 0; at < bytes.size(); at += 4)
        samples.push_back(qFromLittleEndian<float>(bytes.constData() + at));
    return samples;
}

struct Measurement {
    const char* tag;
    const char* mean;
    const char* timer;
    const char* cache;
};

void addTime(CaseResult& row, const QJsonObject& state, const Measurement& measurement, double mean, const QString& path)
{
    const QString tag = text("nv/json/bin:{}/sample_times", measurement.tag);
    const QString named = summary(state, tag, "filename").toString();
    const QString file = named.isEmpty() ? named : findSampleFile(named, path);
    const Samples samples = file.isEmpty() ? Samples{mean} : readSamples(file, numberIn(summary(state, tag, "size")), path);
    if (file.isEmpty() && !named.isEmpty())
        row.warnings << "NVBench's sample files are not beside its JSON, so only the mean is used";
    if (std::abs(stats::mean(samples) - mean) > 0.01 * mean)
        row.warnings << "the samples do not give the mean that NVBench reported. Did a later run overwrite its sample files?";
    row.metrics.emplace_back().processes = {samples};
    // A plain mean lies above the interquartile mean of the same samples, so the two must not be compared.
    row.timer = text("NVBench's {}{}", measurement.timer, file.isEmpty() ? " (mean only)" : "");
    row.cache = measurement.cache;
}

CaseResult rowFrom(const QString& benchmark, const QJsonObject& state, const QJsonValue& devices, const QString& path)
{
    static constexpr std::array measurements{Measurement{"nv/cold", "time/gpu/mean", "events", "cold"},
        Measurement{"nv/cpu_only", "time/cpu/mean", "CPU clock", ""}, Measurement{"nv/batch", "time/gpu/mean", "batches", "warm"}};

    CaseResult row;
    row.benchmark = benchmark;
    for (const auto& value : state["axis_values"].toArray()) {
        const QJsonObject axis = value.toObject();
        row.params.push_back({axis["name"].toString(), canonical(axis["value"].toVariant().toString())});
    }
    row.device = deviceFrom(entryWith(devices, "id", state["device"]));
    row.target = row.device.gpu ? text("gpu{}", state["device"].toInt()) : "cpu";
    if (state["is_skipped"].toBool()) {
        row.error = state["skip_reason"].toString();
        // It also calls a state skipped when the state threw.
        row.status = row.error.startsWith("Unexpected error") ? Status::RuntimeError : Status::Skipped;
        return row;
    }
    for (const Measurement& measurement : measurements) {
        if (const auto mean = numberIn(summary(state, text("{}/{}", measurement.tag, measurement.mean)))) {
            addTime(row, state, measurement, *mean, path);
            if (const auto rate = numberIn(summary(state, "nv/cold/bw/global/bytes_per_second")))
                row.bytes = std::round(*rate * *mean);
            break;
        }
    }
    if (const auto hertz = numberIn(summary(state, "nv/cold/sm_clock_rate/mean")))
        row.conditions.emplace_back().clockMhz = *hertz / 1e6;
    return row;
}

} // namespace

std::vector<CaseResult> readNvbench(const QJsonObject& file, const QString& path)
{
    if (const int major = file["meta"]["version"]["json"]["major"].toInt(1); major != 1)
        throw InputError({path}, text("it has version {} of NVBench's format, and this reads version 1", major));
    std::vector<CaseResult> rows;
    for (const auto& value : file["benchmarks"].toArray()) {
        const QJsonObject benchmark = value.toObject();
        if (benchmark["name"].toString().isEmpty())
            throw InputError({path}, "one of its benchmarks has no name");
        for (const auto& state : benchmark["states"].toArray())
            rows.push_back(rowFrom(benchmark["name"].toString(), state.toObject(), file["devices"], path));
    }
    return rows;
}

} // namespace gpuci
