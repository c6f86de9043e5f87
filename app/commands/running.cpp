#include "app/commands/running.h"

#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "app/terminal/progress_view.h"
#include "app/terminal/terminal_prompter.h"
#include "core/store/baselines.h"
#include "core/store/history.h"

#include <QRegularExpression>

namespace gpuci::commands {
namespace {

/// A history that cannot be written costs a warning, never the run.
class Recorder : public ProgressView {
public:
    Recorder(bool verbose, bool record)
        : ProgressView(verbose)
        , m_recording(record)
    {
    }

    void started(const Run& header) override
    {
        m_header = header;
        write([&] { m_history.begin(header); });
    }

    void finished(const CaseResult& result) override
    {
        write([&] { m_history.add(m_header, result); });
        ProgressView::finished(result);
    }

    void complete(const Run& run)
    {
        write([&] { m_history.complete(run); });
    }

private:
    void write(const std::function<void()>& action)
    {
        try {
            if (m_recording)
                action();
        } catch (const InputError& error) {
            m_recording = false;
            console::warn({text("{} This run is not recorded.", error.what())});
        }
    }

    bool m_recording;
    History m_history;
    Run m_header;
};

} // namespace

Request requestFor(const Options& options)
{
    Project project = select(openProject(options.selection.config), options.selection);
    Request request;
    request.targets = selectTargets(project, options.selection.targets);
    console::warn(project.warnings);
    const DiskTree tree(project.folder);
    request.candidate = std::make_shared<Side>(std::move(project), tree);
    request.settings = options.settings;
    return request;
}

Measured runOnTerminal(const Request& request, const Options& options, bool record)
{
    static TerminalPrompter prompter; // --watch asks for a passphrase once
    Recorder recorder(options.verbose, record);
    Measured measured = runRequest(request, recorder, prompter, interruption());
    recorder.complete(measured.run);
    return measured;
}

Run findResult(const QString& name, const Options& options)
{
    static const QRegularExpression runId(R"(^(latest|\d{8}[\da-f-]*|baseline-[\da-f]+)$)");
    const QDir folder = openProject(options.selection.config).folder;
    const Baselines baselines(folder);
    if (QFileInfo(name).isFile() || baselines.names().contains(name))
        return baselines.load(name);
    if (name.contains(runId))
        return History().load(name, folder.absolutePath());
    throw InputError(text("there is no result file, baseline or run named {}.{}", name, suggestion(name, baselines.names())));
}

bool saveAsBaseline(const QString& name, const Run& run, const QDir& project, bool replace)
{
    const Baselines baselines(project);
    const Baselines::Saved saved = baselines.save(name, run, replace);
    for (const QString& row : saved.leftOut)
        console::warn({"left out of the baseline: " + row});
    if (saved.rows == 0)
        console::error(text("the baseline {} was not saved: no case is fit to be a reference", name));
    else
        console::say(text("Saved {} {} as the baseline {} ({})", saved.rows, saved.rows == 1 ? "row" : "rows", name, baselines.path(name)));
    return saved.rows > 0;
}

} // namespace gpuci::commands
