#include "core/result/result_json.h"

#include "core/result/outcome.h"
#include "core/result/profile_mappings.h"
#include "core/result/search_mappings.h"

#include <QJsonDocument>

namespace gpuci {
namespace json {

template <> struct Mapping<Difference> {
    template <class Visitor> static void visit(Visitor& field, Difference& difference)
    {
        field("field", difference.field);
        field("before", difference.before);
        field("after", difference.after);
    }
};

template <> struct Mapping<Tail> {
    template <class Visitor> static void visit(Visitor& field, Tail& tail)
    {
        visitEstimate(field, "change", tail.change);
        field("p99", tail.p99);
        field("baseline_p99", tail.baselineP99);
        field("moved", tail.moved);
    }
};

template <> struct Mapping<Comparison> {
    template <class Visitor> static void visit(Visitor& field, Comparison& comparison)
    {
        field.required("verdict", Named<Verdict>{comparison.verdict, verdictNames});
        visitEstimate(field, "change", comparison.change);
        field("threshold", comparison.threshold);
        field("identical", comparison.identical);
        field("fixed", comparison.fixed);
        field("reason", comparison.reason);
        field("baseline_value", comparison.baselineValue);
        field("baseline_processes", comparison.baselineProcesses);
        field("differences", comparison.differences);
        field("tail", comparison.tail);
    }
};

template <> struct Mapping<Metric> {
    template <class Visitor> static void visit(Visitor& field, Metric& metric)
    {
        field.required("name", metric.name);
        if constexpr (Visitor::reading) {
            metric.unit.clear();
            field("unit", metric.unit);
        } else {
            field.required("unit", metric.unit);
        }
        field("better", Named<Better>{metric.better, betterNames});
        field.required("processes", metric.processes);
        field("counter", metric.counter);
        field("reference", metric.reference);
        field("threshold", metric.threshold);
        field("comparison", metric.comparison);
        field("relative", metric.relative);
        if constexpr (!Visitor::reading) {
            if (const double value = metric.value(); std::isfinite(value))
                field("value", value);
        }
    }
};

template <> struct Mapping<Ceilings> {
    template <class Visitor> static void visit(Visitor& field, Ceilings& ceilings)
    {
        field.required("bandwidth", ceilings.bandwidth);
        field.required("fp32", ceilings.fp32);
        field("fp64", ceilings.fp64);
        field("tf32", ceilings.tf32);
        field("fp16", ceilings.fp16);
        field("fp8", ceilings.fp8);
    }
};

template <> struct Mapping<Device> {
    template <class Visitor> static void visit(Visitor& field, Device& device)
    {
        field.required("name", device.name);
        field("backend", device.backend);
        field("api", device.api);
        field("uuid", device.uuid);
        field("arch", device.arch);
        field("driver", device.driver);
        field("compiler", device.compiler);
        field("machine", device.machine);
        field("gpu", device.gpu);
        field("multiprocessors", device.multiprocessors);
        field("memory_bytes", device.memoryBytes);
        field("peak_bandwidth", device.peakBandwidth);
        field("power_limit_watts", device.powerLimitWatts);
        field("dollars_per_hour", device.dollarsPerHour);
        field("ceilings", device.ceilings);
    }
};

template <> struct Mapping<Conditions> {
    template <class Visitor> static void visit(Visitor& field, Conditions& conditions)
    {
        field("order", conditions.order);
        field("warmup_runs", conditions.warmupRuns);
        field("invalid_runs", conditions.invalidRuns);
        field("foreign_processes", conditions.foreignProcesses);
        field("settled", conditions.settled);
        field("throttling", conditions.throttling);
        field("clock_mhz", conditions.clockMhz);
        field("celsius", conditions.celsius);
        field("floor_seconds", conditions.floorSeconds);
        field("watts", conditions.watts);
        field("rest", conditions.rest);
        field("launch_seconds", conditions.launchSeconds);
    }
};

template <> struct Mapping<Code> {
    template <class Visitor> static void visit(Visitor& field, Code& code)
    {
        field("hash", code.hash);
        field("source_hash", code.sourceHash);
        field("flags", code.flags);
        field("arch", code.arch);
        if (Visitor::reading || code.units != Units::Scalar)
            field("units", Named<Units>{code.units, unitsNames});
        field("registers", code.registers);
        field("spill_bytes", code.spillBytes);
        field("shared_bytes", code.sharedBytes);
        field("occupancy", code.occupancy);
        field("listing", code.listing);
        field("language", code.language);
    }
};

template <> struct Mapping<Counterpart> {
    template <class Visitor> static void visit(Visitor& field, Counterpart& counterpart)
    {
        field("code", counterpart.code);
        field("launch", counterpart.launch);
        field("profile", counterpart.profile);
        field("bytes", counterpart.bytes);
        field("flops", counterpart.flops);
        visitIfSet(field, "double_precision", counterpart.doublePrecision);
    }
};

template <> struct Mapping<KernelShare> {
    template <class Visitor> static void visit(Visitor& field, KernelShare& share)
    {
        field("kernel", share.kernel);
        field("share", share.share);
    }
};

template <> struct Mapping<CaseResult> {
    template <class Visitor> static void visit(Visitor& field, CaseResult& result)
    {
        field.required("benchmark", result.benchmark);
        field.required("device", result.device);
        field.required("status", Named<Status>{result.status, statusNames});
        if constexpr (Visitor::reading) {
            field("params", result.params);
            field("metrics", result.metrics);
        } else {
            field.required("params", result.params);
            field.required("metrics", result.metrics);
        }
        field("target", result.target);
        field("error", result.error);
        visitIfSet(field, "needs_input", result.needsInput);
        field("check", Named<CheckState>{result.check, checkNames});
        field("conditions", result.conditions);
        field("source", result.source);
        field("code", result.code);
        field("launch", result.launch);
        field("autotuned", result.autotuned);
        field("unsent_packages", result.unsentPackages);
        field("inputs", result.inputs);
        field("timer", result.timer);
        field("timer_mode", result.timerMode);
        field("cache", result.cache);
        field("regime", result.regime);
        field("relative_to", result.relativeTo);
        field("threshold", result.threshold);
        field("bytes", result.bytes);
        field("flops", result.flops);
        visitIfSet(field, "double_precision", result.doublePrecision);
        field("compile_seconds", result.compileSeconds);
        field("kernels", result.shares);
        field("elapsed_seconds", result.elapsedSeconds);
        field("failure_allowed", result.failureAllowed);
        field("artifacts", result.artifacts);
        field("profile", result.profile);
        field("baseline", result.counterpart);
        visitIfSet(field, "sanitized", result.sanitized);
        visitIfSet(field, "regressed", result.regressed);
        visitIfSet(field, "snapshot", result.snapshot);
        field("version", result.version);
        field("assumptions", result.assumptions);
        field("warnings", result.warnings);
    }
};

template <> struct Mapping<StoredFile> {
    template <class Visitor> static void visit(Visitor& field, StoredFile& file)
    {
        field.required("path", file.path);
        field.required("hash", file.hash);
        visitIfSet(field, "executable", file.executable);
        visitIfSet(field, "order", file.order);
        visitIfSet(field, "private", file.isPrivate);
        if (file.isPrivate)
            return;
        std::optional<QString> plain;
        std::optional<QString> encoded;
        if (file.content && QString::fromUtf8(*file.content).toUtf8() == *file.content && !file.content->contains('\0'))
            plain = QString::fromUtf8(*file.content);
        else if (file.content)
            encoded = QString::fromLatin1(file.content->toBase64());
        field("text", plain);
        field("base64", encoded);
        if (Visitor::reading && (plain || encoded))
            file.content = plain ? plain->toUtf8() : QByteArray::fromBase64(encoded.value_or("").toLatin1());
    }
};

template <> struct Mapping<Snapshot> {
    template <class Visitor> static void visit(Visitor& field, Snapshot& snapshot)
    {
        field("commit", snapshot.commit);
        field("definition", snapshot.definition);
        field("files", snapshot.files);
    }
};

template <> struct Mapping<TargetFingerprint> {
    template <class Visitor> static void visit(Visitor& field, TargetFingerprint& target)
    {
        field.required("name", target.name);
        field("settings", target.settings);
    }
};

template <> struct Mapping<ComparisonSummary> {
    template <class Visitor> static void visit(Visitor& field, ComparisonSummary& summary)
    {
        field("baseline", summary.baseline);
        field("ran_again", summary.ranAgain);
        field("removed", summary.removed);
        field("changed_files", summary.changedFiles);
        field("changed_settings", summary.changedSettings);
    }
};

template <> struct Mapping<Rent> {
    template <class Visitor> static void visit(Visitor& field, Rent& rent)
    {
        field("target", rent.target);
        field("provider", rent.provider);
        field("instance", rent.instance);
        field("dollars_per_hour", rent.dollarsPerHour);
        field("seconds", rent.seconds);
        field("problem", rent.problem);
    }
};

template <> struct Mapping<Shard> {
    template <class Visitor> static void visit(Visitor& field, Shard& shard)
    {
        field.required("index", shard.index);
        field.required("count", shard.count);
        field("plan", shard.plan);
    }
};

/// toJson() adds the rows itself.
template <> struct Mapping<Run> {
    template <class Visitor> static void visit(Visitor& field, Run& run)
    {
        field("id", run.id);
        field("started", run.started);
        field("project", run.project);
        field("commit", run.commit);
        field("seed", run.seed);
        field("allow_skipped", run.allowsSkipped);
        field("allow_inconclusive", run.allowsInconclusive);
        field("interrupted", run.interrupted);
        field("comparison", run.comparison);
        field("shard", run.shard);
        field("rents", run.rents);
        field("command", run.command);
        field("definition", run.definition);
        field("files", run.files);
        field("targets", run.targets);
        field("earlier", run.earlier);
        field("reference_gpu", run.referenceGpu);
        field("side_by_side", run.sideBySide);
        visitTuning(field, run);
        visitBisection(field, run);
        if constexpr (Visitor::reading)
            field.required("results", run.results);
    }
};

} // namespace json

namespace {

constexpr qint64 resultLimitMebibytes = 512;

QJsonObject parseObject(const QByteArray& json, const QString& file)
{
    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(json, &error);
    if (error.error != QJsonParseError::NoError)
        throw InputError({file, static_cast<int>(json.left(error.offset).count('\n')) + 1},
            text("this is not valid JSON ({}). Is it a whole result file, saved as UTF-8?", error.errorString()));
    return document.object();
}

template <class T> T readObject(const QJsonObject& object, const QString& file)
{
    try {
        T value;
        json::Reader::read(object, value);
        return value;
    } catch (const json::Reader::Mistake& mistake) {
        throw InputError({file}, text("{} {}", mistake.path.mid(1), mistake.problem));
    }
}

} // namespace

QByteArray toJson(const CaseResult& result)
{
    return QJsonDocument(json::Writer::write(result).toObject()).toJson(QJsonDocument::Compact);
}

QByteArray toJson(const Run& run)
{
    return toJson(run, {});
}

QByteArray toJson(const Run& run, const QJsonObject& derived)
{
    QJsonObject header = json::Writer::write(run).toObject();
    for (const QString& key : derived.keys())
        header[key] = derived[key];
    header["format"] = resultFormat;
    const Outcome outcome(run);
    header["outcome"] = QJsonObject{
        {"exit_code", static_cast<int>(outcome.code)}, {"passed", outcome.code == ExitCode::Passed}, {"headline", outcome.headline}};
    QByteArray json = QJsonDocument(header).toJson().trimmed().chopped(1).trimmed() + ",\n    \"results\": [";
    for (const CaseResult& result : run.results)
        json += (&result == &run.results.front() ? "\n        " : ",\n        ") + toJson(result);
    return json + "\n    ]\n}\n";
}

Run runFromJson(const QByteArray& json, const QString& file)
{
    const QJsonObject object = parseObject(json, file);
    const int format = object["format"].toInt();
    if (format > resultFormat)
        throw InputError({file}, text("it has format {}, and this version reads up to {}. Upgrade gpuci-app.", format, resultFormat));
    if (format < 1)
        throw InputError({file}, "it is not a gpuci-app result: it has no \"format\": 1");
    return readObject<Run>(object, file);
}

CaseResult caseFromJson(const QByteArray& json, const QString& file)
{
    return readObject<CaseResult>(parseObject(json, file), file);
}

Run loadRun(const QString& path)
{
    return runFromJson(readInputFile(path, resultLimitMebibytes), path);
}

} // namespace gpuci
