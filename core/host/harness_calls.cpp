// The calls of HostApi that run the harness. Their sh functions are in run.sh and tools.sh.

#include "core/host/host_api.h"
#include "core/host/spans.h"
#include "kernels/harness/schedule_format.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <cmath>

namespace gpuci {
namespace {

/// How much longer than its cases' limit a host may be silent.
constexpr double graceSeconds = 120;

SampleRecord samplesIn(const QJsonObject& json)
{
    const auto number = [&](const QString& key) { return json[key].isDouble() ? std::optional(json[key].toDouble()) : std::nullopt; };
    SampleRecord record;
    for (const auto& sample : json["seconds"].toArray())
        record.seconds.push_back(sample.toDouble());
    record.complete = std::ssize(record.seconds) == json["count"].toInteger();
    record.timer = static_cast<harness::TimerKind>(std::clamp(json["timer"].toInt(), 0, static_cast<int>(harness::TimerKind::Reported)));
    record.timedBlock = json["timed_block"].toString();
    record.checked = json["checked"].toBool();
    record.gated = json["gated"].toBool(true);
    record.warnings = json["warnings"].toVariant().toStringList();
    record.occupancy = number("occupancy");
    record.joules = number("joules");
    record.hasState = json["has_state"].toBool();
    record.capsAlone = json["caps_alone"].toBool();
    const auto sizes = [&](const QString& key) {
        const auto size = [&](int axis) { return static_cast<quint32>(json[key][axis].toInteger()); };
        return std::array{size(0), size(1), size(2)};
    };
    if (json.contains("grid")) {
        harness::Geometry& launch = record.launch.emplace();
        launch.grid = sizes("grid");
        launch.block = sizes("block");
        if (json.contains("cluster"))
            launch.cluster = sizes("cluster");
    }
    for (qsizetype i = 0; i < json["kernels"].toArray().size(); ++i)
        record.traced.push_back({json["kernels"][i].toString(), json["kernel_seconds"][i].toDouble(), json["kernel_registers"][i].toInt(),
            json["kernel_shared"][i].toInt()});
    record.conditions = {0, json["warmup"].toInt(), json["invalid"].toInt(), json["foreign"].toInt(), json["settled"].toBool(true),
        json["throttling"].toVariant().toStringList(), number("clock_mhz"), number("celsius"), number("floor"), number("watts"),
        number("rest"), record.gated ? number("launch_seconds") : std::nullopt}; // which would include waiting for the device
    if (json.contains("timeline")) {
        record.timeline = readSpans({json["timeline"].toString()});
        record.timeline->hostSeconds = number("host_seconds");
    }
    const QJsonDocument notes = QJsonDocument::fromJson(json["python"].toString().toUtf8());
    for (const auto& [key, pairs] : {std::pair{"params", &record.params}, {"inputs", &record.inputs}})
        for (const auto& pair : notes[key].toArray())
            pairs->push_back({pair[0].toString(), pair[1].toString()});
    record.warnings << notes["warnings"].toVariant().toStringList();
    record.autotuned = notes["autotuned"].toString();
    record.unsentPackages = notes["unsent"].toVariant().toStringList();
    return record;
}

Status failureOfKind(const QString& kind)
{
    static const QHash<QString, Status> known{
        {"timeout", Status::Timeout}, {"does_not_fit", Status::Skipped}, {"wrong_output", Status::WrongOutput}};
    return known.value(kind, Status::RuntimeError);
}

Stage stageNamed(const QString& name)
{
    static const QHash<QString, Stage> known{{"signed reference", Stage::SignedReference}, {"signed subject", Stage::SignedSubject},
        {"other inputs", Stage::OtherInputs}, {"trial", Stage::Trial}, {"fresh copy", Stage::FreshCopy}};
    return known.value(name, Stage::None);
}

bool needsPython(const harness::Schedule& schedule)
{
    return std::ranges::any_of(schedule.cases, [](const harness::Case& each) {
        return each.launch.isPython() || (each.runsReference && each.check && each.check->reference && each.check->reference->isPython());
    });
}

/// The same device, reached through the interpreter.
HostDevice asPython(HostDevice device)
{
    for (const Backend backend : deviceBackends())
        device.backend = traitsOf(backend).interpreted ? backend : device.backend;
    return device;
}

/// The schedules of one task.
struct ScheduleFiles {
    std::vector<remote::File> files;
    QStringList names;
    double longestTimeout = 0;

    QString add(const harness::Schedule& schedule)
    {
        for (const harness::Case& each : schedule.cases)
            longestTimeout = std::max(longestTimeout, each.timeout);
        names << text("schedule.{}", files.size());
        files.push_back({names.last(), QByteArray::fromStdString(harness::writeSchedule(schedule))});
        return names.last();
    }
};

} // namespace

void HostApi::standBy(const HostDevice& device, size_t processes)
{
    queue(harnessSetup(device) + text("stand_by {} {}", remote::quote(device.device.uuid), processes));
}

void HostApi::preloadPython(const HostDevice& device, const QStringList& modules)
{
    queue(harnessSetup(asPython(device)) + "preload_python " + remote::quote(modules));
}

void HostApi::runHarness(const HostDevice& device, const std::vector<harness::Schedule>& schedules, size_t together,
    const HarnessListener& listener, int restSeconds)
{
    ScheduleFiles task;
    for (const harness::Schedule& schedule : schedules)
        task.add(schedule);
    const QString words = text("{} {}", together, task.names.join(' '));
    const QString lease = leasing(device, !device.device.gpu);
    queue((std::ranges::any_of(schedules, needsPython)
                  ? text("{}{}ask_python measure {}", harnessSetup(asPython(device)), lease, words)
                  : text("{0}measure_by_standby {2}\n{1}\"$cache/$harness/harness\" measure {2}", harnessSetup(device), lease, words))
            + text(" || exit\n{}release_leases", restSeconds > 0 ? text("sleep {}\n", restSeconds) : ""),
        std::move(task.files));

    size_t cleanExits = 0;
    bool finished = false;
    const auto onRecord = [&](const QJsonObject& record) {
        const QString type = record["type"].toString();
        const int id = record["case"].toInt(-1);
        if (type == "samples")
            listener.measured(id, samplesIn(record));
        else if (type == "failure" && listener.failed)
            listener.failed(id, failureOfKind(record["kind"].toString()), record["message"].toString());
        else if (type == "begin" && listener.caseStarted)
            listener.caseStarted(id);
        else if (type == "stage" && listener.stageReached)
            listener.stageReached(stageNamed(record["name"].toString()));
        else if (type == "process" && listener.processStarted)
            listener.processStarted(static_cast<size_t>(task.names.indexOf(record["schedule"].toString())));
        else if (type == "exit" && listener.processEnded)
            listener.processEnded({record["ending"].toString(), record["output"].toString(), std::exchange(finished, false)});
        finished = finished || type == "end";
        cleanExits += type == "exit" && record["ending"].toString().isEmpty() ? 1 : 0;
    };
    // Closing the device takes as long as measuring, and adds nothing to the answer.
    await({{}, {}, onRecord, [&] { return restSeconds == 0 && cleanExits == schedules.size(); }}, task.longestTimeout + graceSeconds);
}

void HostApi::runTimedBlocks(const HostDevice& device, const std::vector<TimedBlocksRun>& runs, const std::function<void(int)>& started,
    const std::function<void(const TimedBlocksReply&)>& ended)
{
    ScheduleFiles task;
    QString script = harnessSetup(device) + leasing(device, !device.device.gpu);
    for (const auto& [schedule, program] : runs)
        script += text("run_timed_blocks {} {} {:.0f} {}\n", task.add(schedule), program, std::ceil(schedule.cases.front().timeout),
            schedule.cases.front().id);
    queue(script + "release_leases", std::move(task.files));

    TimedBlocksReply reply;
    KeptLog output;
    const auto onMessage = [&](const QString& key, const QString& value) {
        if (key == "starting") {
            started(value.toInt());
        } else if (key == "exit") {
            reply.exit = StepExit::parse(value);
            reply.output = std::exchange(output, {}).lastLines();
            ended(std::exchange(reply, {}));
        }
    };
    const auto onRecord = [&](const QJsonObject& record) {
        reply.finished = reply.finished || record["type"] == "end";
        if (record["type"] == "samples")
            reply.blocks.push_back(samplesIn(record));
    };
    await({onMessage, [&](const QString& /*name*/, const QByteArray& piece) { output.add(piece); }, onRecord},
        task.longestTimeout + graceSeconds);
}

ToolReply HostApi::runTool(const HostDevice& device, const ToolRun& run)
{
    ScheduleFiles task;
    const QString schedule = task.add(run.schedule);
    const QString sources = run.sources != nullptr ? text(R"( --import-source yes --source-folders "$cache/{}")", run.sources->name()) : "";
    queue(harnessSetup(device)
            + leasing(device, false)
            // PyTorch's own pool of memory would hide a stray write.
            + (run.tool == ToolRun::Tool::Sanitizer ? "export PYTORCH_NO_CUDA_MEMORY_CACHING=1\n" : "")
            + text("export GPUCI_SCHEDULE=\"$job/{}\"\n{} {:.0f} {} {}{} {}\nrelease_leases", schedule,
                run.tool == ToolRun::Tool::Sanitizer ? "sanitize" : "profile", run.seconds, run.program.isEmpty() ? "env" : "start_in_home",
                remote::quote(run.options), sources,
                run.program.isEmpty() ? R"("$cache/$harness/harness" once )" + schedule : text(R"("$job/{}")", run.program)),
        std::move(task.files));

    ToolReply reply;
    std::map<QString, QByteArray> files;
    const auto onMessage = [&](const QString& key, const QString& value) {
        reply.found = reply.found && key != "no-tool";
        if (key == "exit")
            reply.exit = StepExit::parse(value);
    };
    await({onMessage, [&](const QString& name, const QByteArray& piece) { files[name] += piece; }, {}}, run.seconds + 300);
    for (const auto& [name, words] : {std::pair{"log", &reply.log}, {"output", &reply.output}, {"counters", &reply.counters}})
        *words = QString::fromUtf8(files[name]).trimmed();
    reply.report = files["report"];
    return reply;
}

QString HostApi::sourcePage(const HostDevice& device, size_t launch)
{
    queue(harnessSetup(device) + text("send_source_page {}", launch));
    QByteArray page;
    await({{}, [&](const QString& /*name*/, const QByteArray& piece) { page += piece; }, {}}, 300);
    return QString::fromUtf8(page);
}

} // namespace gpuci
