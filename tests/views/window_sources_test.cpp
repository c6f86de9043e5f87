// The real window on the rarer kinds of machine and baseline: a password, Slurm, a container, a git commit and an import.

#include "remote/tool.h"
#include "tests/support/podman.h"
#include "tests/support/python_project.h"
#include "tests/support/slurm.h"
#include "tests/support/sshd.h"
#include "tests/views/driven_window.h"
#include "views/machines/machine_dialog.h"
#include "views/projects/benchmark_dialog.h"
#include "views/runs/baseline_box.h"

#include <QCheckBox>
#include <QInputDialog>
#include <QPlainTextEdit>
#include <QTableView>
#include <QUuid>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

/// Adds the sandbox's host through the dialog, with one of its further tabs switched on, and runs the project there alone.
Run runThrough(const RemoteSandbox& box, const QString& tab, const std::vector<std::pair<QString, QString>>& fields)
{
    becomeUserOf(box);
    const Window window(box.path());
    trigger(window, "addMachine");
    const auto& dialog = awaitDialog<MachineDialog>(window);
    fill(dialog, {{"name", "box"}, {"host", "box"}, {"ssh_config", box.path("ssh_config")}});
    for (const QString& name : box.hostVariables.keys())
        part<QPlainTextEdit>(dialog, "env").appendPlainText(name + '=' + box.hostVariables[name]);
    part<QCheckBox>(dialog, tab).setChecked(true);
    fill(dialog, fields);
    pressSave(dialog);
    window.machines().setTicked(QStringList{"box"});
    window.measureBriefly(1);
    return window.runToEnd();
}

QByteArray timed(int milliseconds)
{
    return text("echo took {}\n", milliseconds).toUtf8();
}

} // namespace

class WindowSourcesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void logsInWithAPassword()
    {
        const QString password = QUuid::createUuid().toString();
        const RemoteSandbox box({.config = "AuthenticationMethods password", .password = password});
        box.project("[{name: hello, run: echo hello}]");
        becomeUserOf(box);
        const Window window(box.path());
        window.measureBriefly(1);
        const Run run = window.resultOf([&] {
            trigger(window, "run");
            const QDialog& dialog = awaitDialog(window, "secretDialog");
            QTest::keyClicks(&part<QLineEdit>(dialog), password);
            click(dialog, "confirm");
        });
        QVERIFY2(run.results.at(0).status == Status::Pass, qPrintable(run.results.at(0).error));
        QVERIFY(!part<QPlainTextEdit>(window, "log").toPlainText().contains(password));
    }

    void runsUnderSlurm()
    {
        if (const QString why = Slurm::unavailable(); !why.isEmpty())
            QSKIP(qPrintable(why));
        const Slurm slurm;
        RemoteSandbox box;
        box.hostVariables["SLURM_CONF"] = slurm.config();
        box.write("gpuci.yml", "benchmarks: [{name: where, run: echo in $SLURM_JOB_PARTITION, check: {contains: in urgent}}]");
        const CaseResult row = runThrough(box, "slurm", {{"slurm.partition", "urgent"}}).results.at(0);
        QVERIFY2(row.status == Status::Pass, qPrintable(row.error));
    }

    void runsInAContainer()
    {
        if (const QString why = Podman::unavailable(); !why.isEmpty())
            QSKIP(qPrintable(why));
        const Podman podman;
        RemoteSandbox box;
        box.hostVariables.insert(podman.variables());
        box.write("gpuci.yml", "benchmarks: [{name: where, run: cat /etc/image, measure: false, check: {contains: busybox}}]");
        const CaseResult row = runThrough(box, "container", {{"container.image", Podman::image}}).results.at(0);
        QVERIFY2(row.status == Status::Pass, qPrintable(row.error));
    }

    void comparesWithACommit()
    {
        const Sandbox box;
        box.write("job.sh", timed(100));
        box.write("gpuci.yml",
            "benchmarks: [{name: job, files: [job.sh], run: sh job.sh, metrics: [{name: took, pattern: 'took ([0-9]+)', unit: ms}]}]");
        for (const QStringList& words : {QStringList{"init"}, {"add", "job.sh", "gpuci.yml"}, {"commit", "-m", "First"}})
            remote::runTool("git", QStringList{"-C", box.path(), "-c", "user.name=test", "-c", "user.email=test@localhost"} + words);
        box.write("job.sh", timed(150));
        becomeUserOf(box);
        const Window window(box.path());
        auto& baselines = part<BaselineBox>(window);
        const auto choose = [&](const QString& ref) {
            Q_EMIT baselines.activated(baselines.findText("A git commit…"));
            auto& dialog = awaitDialog<QInputDialog>(window);
            dialog.setTextValue(ref);
            dialog.accept();
        };
        choose("nowhere");
        trigger(window, "run");
        EVENTUALLY(window.notice().contains("cannot compare against nowhere"));

        choose("HEAD");
        const Run run = window.runToEnd();
        VERIFY_CONTAINS(run.command, "--against HEAD");
        QCOMPARE(run.results.at(0).metrics.at(0).comparison.value().verdict, Verdict::Slower);
        trigger(window, "showTab5");
        click(window, "showDifference");
        const QAbstractItemModel& lines = *part<QTableView>(window, "diffTable").model();
        EVENTUALLY(lines.index(0, 0).data() == "echo took 100" && lines.index(0, 1).data() == "echo took 150");
    }

    void importsAnotherToolsResult()
    {
        const Sandbox box;
        box.write("gpuci.yml", "benchmarks: [{name: hello, run: echo hello}]");
        box.write("suite.json",
            "{\"context\": {}, \"benchmarks\": [{\"name\": \"copy/64\", \"run_type\": \"iteration\", \"iterations\": 9, "
            "\"real_time\": 250, \"cpu_time\": 250, \"time_unit\": \"us\"}]}");
        becomeUserOf(box);
        const Window window(box.path());
        const Run run = window.resultOf([&] {
            trigger(window, "import");
            chooseFileIn(window, box.path("suite.json"));
        });
        QCOMPARE(run.results.at(0).metrics.at(0).value(), 250e-6);
        EVENTUALLY(part<QLabel>(window, "runFacts").text().startsWith("Imported from suite.json"));
        trigger(window, "profile");
        VERIFY_CONTAINS(window.notice(), "Cannot profile: copy is not a benchmark of this project");
    }

    void draftsAndRunsADroppedPythonFile()
    {
        const PythonProject box;
        box.copy("kernels/examples/python", {"distances.py"});
        becomeUserOf(box);
        Window window;
        window.drop(box.path("distances.py"));
        const auto& dialog = awaitDialog<BenchmarkDialog>(window);
        EVENTUALLY(dialog.findChild<QLineEdit*>("inputs"));
        QCOMPARE(part<QLineEdit>(dialog, "inputs").text(), "make_inputs");
        QVERIFY(dialog.findChild<QLineEdit*>("grid") == nullptr);
        fill(dialog, {{"matrix.N", "64"}, {"check.against", "by_product"}});
        click(dialog, "confirm");
        EVENTUALLY(window.benchmarks().rowCount() == 1);
        window.measureBriefly(1);
        const Run run = window.runToEnd();
        QCOMPARE(run.results.at(0).label(), "by_differences N=64");
        QVERIFY2(run.results.at(0).check == CheckState::Passed, qPrintable(run.results.at(0).error));
    }
};

QTEST_MAIN(WindowSourcesTest)
#include "window_sources_test.moc"
