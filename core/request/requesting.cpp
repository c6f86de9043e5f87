#include "core/request/requesting.h"

#include "core/request/baseline_sources.h"
#include "core/store/baselines.h"
#include "core/store/history.h"

namespace gpuci {
namespace {

class Recorder : public Observer {
public:
    Recorder(Observer& next, Warn warn)
        : m_next(next)
        , m_warn(std::move(warn))
    {
    }

    void started(const Run& header) override
    {
        m_header = header;
        write([&] { m_history.begin(header); });
        m_next.started(header);
    }

    void progressed(const Progress& progress) override { m_next.progressed(progress); }
    void logged(const QString& target, const QString& words) override { m_next.logged(target, words); }
    void firstResult(const CaseResult& result) override { m_next.firstResult(result); }

    void finished(const CaseResult& result) override
    {
        write([&] { m_history.add(m_header, result); });
        m_next.finished(result);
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
            m_warn({text("{} This run is not recorded.", error.what())});
        }
    }

    Observer& m_next;
    Warn m_warn;
    bool m_recording = true;
    History m_history;
    Run m_header;
};

} // namespace

Request makeRequest(const Selection& selection, const Settings& settings, const Warn& warn, const std::stop_token& stop)
{
    Project project = select(openProject(selection.config), selection, stop);
    const auto usesNvcc = [](const Benchmark& each) {
        return std::ranges::any_of(each.variants,
            [](const Variant& variant) { return traitsOf(variant.backend).usesNvcc || traitsOf(variant.backend).interpreted; });
    };
    if (settings.sanitize && std::ranges::none_of(project.benchmarks, usesNvcc))
        throw InputError("compute-sanitizer checks only CUDA kernels, and none was chosen. Choose one, or run without sanitizing.");
    Request request;
    request.targets = selectTargets(project, selection.targets);
    warn(project.warnings);
    request.candidate = std::make_shared<ProjectSnapshot>(project, DiskTree(project.folder));
    if (request.candidate->plan.size() == 0)
        throw InputError(selection.params.isEmpty()
                ? QString("the matrix leaves no case to run. Loosen its where or exclude.")
                : text("--param {} matches no case. Use a name and a value from the matrix.", selection.params.join(" --param ")));
    request.settings = settings;
    return request;
}

void useBaseline(Request& request, const BaselineChoice& choice, const Selection& selection, const Warn& warn)
{
    if (!choice.commit.isEmpty()) {
        useGitBaseline(request, choice.commit, selection);
    } else if (!choice.saved.isEmpty()) {
        useSavedBaseline(request, choice.saved, Baselines(request.candidate->project.folder).load(choice.saved), !choice.stored, selection);
        if (!choice.stored && !request.reruns())
            warn({text("the baseline {} holds no sources, so its stored numbers are used", choice.saved)});
    }
}

Measured measureAndRecord(
    Engine& engine, const Request& request, Observer& observer, remote::Prompter& prompter, const std::stop_token& stop, const Warn& warn)
{
    Recorder recorder(observer, warn);
    Measured measured = engine.measure(request, recorder, prompter, stop);
    recorder.complete(measured.run);
    return measured;
}

void record(const Run& run, const Warn& warn)
{
    Observer nobody;
    Recorder(nobody, warn).complete(run);
}

} // namespace gpuci
