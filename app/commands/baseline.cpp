#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/console.h"
#include "app/terminal/result_view.h"
#include "core/store/baselines.h"

namespace gpuci::commands {
namespace {

Baselines baselinesOf(const Options& options)
{
    return Baselines(openProject(options.selection.config).folder);
}

} // namespace

ExitCode saveBaseline(const Options& options)
{
    if (options.operands.size() > 2)
        throw InputError("baseline save takes a name and one result");
    const Run run = findResult(options.operands.value(1, "latest"), options);
    const QDir project = openProject(options.selection.config).folder;
    return saveAsBaseline(options.operands.first(), run, project, options) ? ExitCode::Passed : ExitCode::Failed;
}

ExitCode listBaselines(const Options& options)
{
    const Baselines baselines = baselinesOf(options);
    console::Table table({"Name", "Measured", "Commit", ">Rows", "Devices"});
    for (const QString& name : baselines.names()) {
        try {
            const Run run = baselines.load(name);
            QStringList devices;
            for (const CaseResult& row : run.results)
                devices << row.device.name;
            devices.removeDuplicates();
            table.add({{name}, {run.started.toLocalTime().toString("yyyy-MM-dd hh:mm")}, {run.commit.label()},
                {QString::number(run.results.size())}, {devices.join(", ")}});
        } catch (const InputError& error) {
            console::warn({error.what()});
        }
    }
    table.print();
    if (baselines.names().isEmpty())
        console::note("There are no baselines yet. Save one with: gpuci-app test --save-baseline NAME");
    return ExitCode::Passed;
}

ExitCode showBaseline(const Options& options)
{
    prepareOutputs(options);
    const Run run = findResult(options.operands.first(), options);
    QStringList files;
    for (const StoredFile& file : run.files)
        files << file.path;
    console::say(
        text("Measured {}{}; {}\n", run.started.isValid() ? run.started.toLocalTime().toString("yyyy-MM-dd hh:mm") : "on an unknown day",
            run.commit.hash.isEmpty() ? "" : " at " + run.commit.label(),
            run.definition.isEmpty() ? "it holds no sources" : "it can run again" + (files.isEmpty() ? "" : " from " + files.join(", "))));
    present(run, options);
    return ExitCode::Passed;
}

ExitCode deleteBaseline(const Options& options)
{
    for (const QString& name : options.operands) {
        baselinesOf(options).remove(name);
        console::say(text("Deleted the baseline {}; it stays in the history.", name));
    }
    return ExitCode::Passed;
}

} // namespace gpuci::commands
