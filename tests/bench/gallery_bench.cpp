// Saves a picture of the window on every result view, to be looked at: gallery_bench FOLDER [GPUS [light|dark [long|short [WIDTH
// HEIGHT]]]]. QT_SCALE_FACTOR=2 gives them at twice the resolution. The data is made up, but for the pictures named h100.

#include "core/result/result_json.h"
#include "tests/views/scripted_profiles.h"
#include "tests/views/scripted_runs.h"
#include "views/editor/editor_dock.h"
#include "views/results/results_pane.h"
#include "views/results/view.h"
#include "views/runs/runs_dock.h"
#include "views/window/main_window.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QSignalSpy>
#include <QTableView>
#include <QTemporaryDir>
#include <QTest>

using namespace gpuci;
using namespace gpuci::views;
using Tab = ResultsPane::Tab;

namespace {

Run recordedOnH100()
{
    QFile file(GPUCI_SOURCE_DIR "/tests/data/h100-samples.csv");
    file.open(QIODevice::ReadOnly);
    Run run;
    for (const QString& line : QString(file.readAll()).split('\n', Qt::SkipEmptyParts).mid(1)) {
        const QStringList fields = line.split(',');
        if (std::ranges::count(run.results, fields[1], &CaseResult::benchmark) == 0) {
            CaseResult& row = run.results.emplace_back();
            std::tie(row.benchmark, row.target, row.device.name) = std::tuple(fields[1], "h100", "NVIDIA H100");
            row.metrics.emplace_back();
        }
        Samples& samples = std::ranges::find(run.results, fields[1], &CaseResult::benchmark)->metrics.front().processes.emplace_back();
        for (const QString& field : fields.mid(2))
            samples.push_back(field.toDouble() * 1e-6);
    }
    return run;
}

struct Gallery {
    QString folder;
    MainWindow& window;
    ResultsPane& pane = *window.findChild<ResultsPane*>();

    void show(const Run& run)
    {
        QSignalSpy shown(&pane, &ResultsPane::shown);
        pane.showRun(std::make_shared<const Run>(run));
        shown.wait(60000);
    }

    void choose(const QString& chooser, const QString& choice)
    {
        auto* box = pane.findChild<QComboBox*>(chooser);
        box->setCurrentIndex(std::max(box->findText(choice, Qt::MatchContains), 0));
        Q_EMIT box->textActivated(box->currentText());
        Q_EMIT box->activated(box->currentIndex());
        QCoreApplication::processEvents();
    }

    void toggle(const QString& name) { pane.findChild<QAbstractButton*>(name)->click(); }

    void save(Tab tab, const QString& name)
    {
        pane.showTab(tab);
        for (int round = 0; round < 5; ++round) // nested layouts settle one by one
            QTest::qWait(tab == Tab::History || tab == Tab::Difference ? 200 : 5);
        window.grab().save(text("{}/{}.png", folder, name));
    }

    void saveDialog(const QString& action)
    {
        window.findChild<QAction*>(action)->trigger();
        QTest::qWait(400);
        QDialog* dialog = window.findChildren<QDialog*>().last();
        dialog->grab().save(text("{}/{}.png", folder, action));
        dialog->close();
    }
};

} // namespace

int main(int argc, char** argv)
{
    const QTemporaryDir home;
    for (const char* name : {"XDG_DATA_HOME", "XDG_CONFIG_HOME"})
        qputenv(name, home.path().toUtf8());
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("QT_QPA_PLATFORM", "offscreen").toUtf8());
    const QApplication application(argc, argv);
    const QStringList words = QApplication::arguments();
    applyTheme(words.value(3) == "dark" ? Theme::Dark : Theme::Light);
    testing::RunScript script(words.value(2, "2").toInt());
    script.suffix = words.value(4) == "long" ? "_with_a_name_that_goes_on_and_on<float, 128>" : "";
    MainWindow window;
    Gallery gallery{words.value(1, "."), window};
    QDir().mkpath(gallery.folder);
    window.resize(words.value(5, "1280").toInt(), words.value(6, "800").toInt());
    window.start();
    window.show();
    QTest::qWait(500);
    gallery.save(Tab::Summary, "empty");
    gallery.show(loadRun(recordedExamples));
    gallery.save(Tab::Summary, "recorded");
    for (const QString action : {"editBenchmark", "addMachine", "commands", "manual", "runSettings"})
        gallery.saveDialog(action);

    script.record(18);
    gallery.pane.setProject(testing::scriptedProject);
    window.findChild<RunsDock*>()->setProject(testing::scriptedProject);
    window.findChild<RunsDock*>()->raise();
    Run run = testing::explained(script.regression());
    for (CaseResult& row : run.results)
        row.device.dollarsPerHour = 4.0 / row.target.mid(3, 1).toInt();
    gallery.show(run);
    gallery.save(Tab::Summary, "summary");
    window.findChild<EditorDock*>()->open({QFileInfo(examplesProject()).dir().filePath("sgemm.cuh")});
    gallery.save(Tab::Summary, "summary-editor");
    gallery.save(Tab::Overview, "overview-editor");
    gallery.save(Tab::Roofline, "roofline-editor");
    gallery.save(Tab::Regressions, "regressions-editor");
    window.findChild<QAction*>("closeFile")->trigger();
    gallery.save(Tab::Overview, "overview");
    gallery.toggle("GPUs side by side");
    gallery.choose("caseChooser", "N=1024 TILE=32");
    gallery.save(Tab::Overview, "side-by-side");
    gallery.toggle("GPUs side by side");
    for (const QString form : {"Histogram", "Box", "Violin", "Cumulative"}) {
        gallery.choose("Form", form);
        gallery.save(Tab::Distribution, form.toLower());
    }
    gallery.choose("Form", "Box");
    gallery.toggle("Each process");
    gallery.save(Tab::Distribution, "processes");
    gallery.toggle("Each process");
    gallery.choose("Form", "Histogram");
    gallery.save(Tab::Regressions, "regressions");
    gallery.save(Tab::History, "history");
    gallery.save(Tab::Roofline, "roofline");
    gallery.save(Tab::Profile, "profile");
    gallery.toggle("Variants");
    gallery.save(Tab::Profile, "profile-case");
    gallery.save(Tab::Difference, "source");
    gallery.toggle("Generated code");
    gallery.save(Tab::Difference, "generated-code");
    gallery.save(Tab::Sweep, "sweep-times");
    gallery.choose("Value to plot", "Relative");
    gallery.save(Tab::Sweep, "sweep-relative");
    gallery.choose("Value to plot", "Compute");
    gallery.choose("Second parameter, for a heat map", "TILE");
    gallery.save(Tab::Sweep, "heat-map");
    gallery.choose("caseChooser", "N=16777216");
    gallery.choose("gpuChooser", "gpu1");
    gallery.choose("Value to plot", "Bandwidth");
    gallery.save(Tab::Sweep, "sweep-gpus");
    gallery.save(Tab::Samples, "samples");
    for (const QString ending : {"svg", "pdf"})
        gallery.pane.savePlot(text("{}/samples.{}", gallery.folder, ending));
    gallery.save(Tab::Profile, "not-profiled");

    gallery.show(recordedOnH100());
    gallery.choose("caseChooser", "saxpy1M");
    gallery.save(Tab::Overview, "h100");
    gallery.pane.findChild<QTableView*>("overviewTable")->selectAll();
    gallery.save(Tab::Distribution, "h100-overlaid");
    run = script.program();
    run.results.push_back(
        script.failure("scan", Status::CompileError, "scan.cu(12): error: identifier \"lane\" is undefined\n1 error detected."));
    run.results.push_back(script.failure("gather", Status::Skipped, "it needs hip, which gpu1 lacks"));
    gallery.show(run);
    gallery.save(Tab::Overview, "program");
    gallery.choose("caseChooser", "scan");
    gallery.save(Tab::Overview, "failure");
}
