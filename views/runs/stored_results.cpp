#include "views/runs/stored_results.h"

#include "core/format/wording.h"
#include "core/import/import.h"
#include "core/result/result_json.h"
#include "core/store/baselines.h"
#include "core/store/history.h"
#include "core/store/stored_runs.h"
#include "views/common/widgets.h"
#include "views/results/results_pane.h"

#include <QInputDialog>

namespace gpuci::views {
namespace {

const QString resultFiles = "Results (*.json)";

QString originOf(const QString& name, const QDir& project)
{
    if (QFileInfo(name).isFile())
        return QFileInfo(name).fileName();
    return Baselines(project).names().contains(name) ? "Baseline " + name : "The run " + titleOfRun(name, project);
}

} // namespace

StoredResults::StoredResults(ResultsPane* pane, QWidget* window)
    : QObject(window)
    , m_pane(pane)
    , m_window(window)
{
}

void StoredResults::setProject(const QDir& folder)
{
    m_folder = folder;
    m_loading.drop();
    m_pane->setProject(folder.absolutePath());
    m_pane->showRun(nullptr);
}

void StoredResults::load(const std::function<Shown()>& read)
{
    m_loading.start([read](const std::stop_token& /*stop*/) { return read(); },
        [this](const Shown& shown) {
            m_pane->showRun(shown.run, shown.origin);
            if (shown.keepsView)
                return;
            m_pane->showTab(ResultsPane::Tab::Summary);
            Q_EMIT opened();
        },
        [this](const QString& message) { Q_EMIT failed("Cannot open it: " + message); });
}

void StoredResults::open(const QString& name)
{
    // Whoever steps through the history's plot stays with it.
    load([name, folder = m_folder.absolutePath(),
             browsing = m_pane->currentTab() == ResultsPane::Tab::History && !QFileInfo(name).isFile()] {
        return Shown{std::make_shared<Run>(findRun(name, folder)), originOf(name, folder), browsing};
    });
}

StoredResults::Shown StoredResults::judged(const QString& oldName, const QString& newName, const QDir& folder)
{
    auto run = std::make_shared<Run>(compareStored(oldName, newName, folder, {}));
    run->comparison->baseline = titleOfRun(oldName, folder);
    return {run, titleOfRun(newName, folder) + ", compared by stored numbers"};
}

void StoredResults::compare(const QString& oldName, const QString& newName)
{
    load([oldName, newName, folder = m_folder.absolutePath()] { return judged(oldName, newName, folder); });
}

void StoredResults::judgeNewer(const QStringList& names)
{
    load([names, folder = m_folder.absolutePath()] {
        const auto age = [&](const QString& name) {
            return std::pair(!Baselines(folder).names().contains(name), findRun(name, folder).started);
        };
        const bool swapped = age(names[1]) < age(names[0]);
        return judged(names[swapped ? 1 : 0], names[swapped ? 0 : 1], folder);
    });
}

void StoredResults::setSideBySide(const QStringList& names)
{
    load([names, folder = m_folder.absolutePath()] { return Shown{std::make_shared<Run>(findSideBySide(names, folder)), {}}; });
}

void StoredResults::openLatest()
{
    HistoryFilter filter;
    filter.project = m_folder.absolutePath();
    load([filter] {
        History history;
        return history.runs(filter, 1).empty() ? Shown{{}, {}, true}
                                               : Shown{std::make_shared<Run>(history.load("latest", filter.project)), "The last run", true};
    });
}

void StoredResults::openRecorded(const QString& path)
{
    load([path] {
        auto run = std::make_shared<Run>(loadRun(path));
        QStringList targets;
        for (const CaseResult& row : run->results)
            if (row.status == Status::Pass)
                targets << row.target;
        targets.removeDuplicates();
        return Shown{run, text("Recorded on {}, not measured here", targets.join(" and "))};
    });
}

void StoredResults::chooseFilesToCompare()
{
    chooseFile(m_window, FileChoice::Existing, "Choose the Older Result", m_folder.path(), resultFiles, [this](const QString& old) {
        chooseFile(m_window, FileChoice::Existing, "Choose the Newer Result", QFileInfo(old).path(), resultFiles,
            [this, old](const QString& newer) { compare(old, newer); });
    });
}

void StoredResults::chooseFilesToImport()
{
    auto* dialog =
        new QFileDialog(m_window, "Import: Each File Counts as One Process", m_folder.path(), "NVBench or Google Benchmark (*.json)");
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& paths) {
        load([paths] { return Shown{std::make_shared<Run>(importRun(paths)), "Imported from " + QFileInfo(paths.first()).fileName()}; });
    });
    openDialog(dialog);
}

void StoredResults::askToSaveBaseline(const QString& suggested)
{
    if (const QString obstacle = Baselines::obstacleTo(*m_pane->run()); !obstacle.isEmpty()) {
        Q_EMIT failed(text("This run cannot be a baseline: {}.", obstacle));
        return;
    }
    auto* dialog = new QInputDialog(m_window);
    dialog->setWindowTitle("Save as Baseline");
    dialog->setLabelText("Name. It is saved with its sources in .gpuci/baselines, fit to commit.");
    dialog->setTextValue(suggested);
    dialog->setOkButtonText("Save");
    const auto named = [this, run = m_pane->run()](const QString& words) {
        const QString name = words.trimmed();
        const QString objection = Baselines::objectionTo(*run);
        const bool replaces = Baselines(m_folder).names().contains(name);
        if (replaces || !objection.isEmpty())
            confirm(m_window, text("{} the baseline {}?", replaces ? "Replace" : "Save", name),
                joined({objection.isEmpty() ? "" : text("Later runs will be compared with this one, but {}.", objection),
                           replaces ? "The old one stays in the history." : ""},
                    " "),
                replaces ? "Replace" : "Save", [this, name, run] { saveBaseline(name, run); });
        else
            saveBaseline(name, run);
    };
    connect(dialog, &QInputDialog::textValueSelected, this, named, Qt::QueuedConnection);
    openDialog(dialog);
}

void StoredResults::saveBaseline(const QString& name, const std::shared_ptr<const Run>& run)
{
    m_storing.start(
        [name, run, folder = m_folder.absolutePath()](const std::stop_token& /*stop*/) { return Baselines(folder).save(name, *run, true); },
        [this, name](const Baselines::Saved& saved) {
            if (saved.rows > 0)
                Q_EMIT baselineSaved(name, saved.rows, saved.leftOut);
            else
                Q_EMIT failed(text("The baseline {} was not saved: no case is fit to be a reference.\n{}", name, saved.leftOut.join('\n')));
        },
        [this](const QString& message) { Q_EMIT failed("Cannot save the baseline: " + message); });
}

void StoredResults::askToDeleteBaseline(const QString& name)
{
    confirm(m_window, text("Delete the baseline {}?", name), "It stays in the history.", "Delete", [this, name] {
        m_storing.start(
            [name, folder = m_folder.absolutePath()](const std::stop_token& /*stop*/) {
                Baselines(folder).remove(name);
                return name;
            },
            [this](const QString& deleted) { Q_EMIT baselineDeleted(deleted); },
            [this](const QString& message) { Q_EMIT failed("Cannot delete the baseline: " + message); });
    });
}

} // namespace gpuci::views
