// The real window, from adding a machine to seeing a regression. SSH goes to a real sshd.

#include "core/result/result_json.h"
#include "tests/support/cloud_sandbox.h"
#include "tests/support/scripted_gpus.h"
#include "tests/views/driven_window.h"
#include "views/machines/machine_dialog.h"
#include "views/projects/benchmark_dialog.h"
#include "views/runs/baseline_box.h"
#include "views/runs/export_menu.h"

#include <QClipboard>
#include <QCryptographicHash>
#include <QDirIterator>
#include <QInputDialog>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPointer>
#include <QSignalSpy>
#include <QTextBrowser>
#include <QTreeWidget>

using namespace gpuci;
using namespace gpuci::testing;
using namespace gpuci::views;

namespace {

void addMachine(const Window& window, const RemoteSandbox& box)
{
    trigger(window, "addMachine");
    const auto& dialog = awaitDialog<MachineDialog>(window);
    fill(dialog, {{"name", "box"}, {"host", "box"}, {"tags", "lab, nightly"}, {"ssh_config", box.path("ssh_config")}});
    for (const QString& name : box.hostVariables.keys())
        part<QPlainTextEdit>(dialog, "env").appendPlainText(name + '=' + box.hostVariables[name]);
    pressSave(dialog);
}

void useScriptedDriver(RemoteSandbox& box)
{
    box.hostVariables.insert({{"GPUCI_WORK_DIR", sharedCache("host")}, {"NVCC", GPUCI_NVCC}, {"GPUCI_CUPTI", "off"},
        {"PATH", GPUCI_SOURCE_DIR "/tests/support/scripted-driver:/usr/bin:/bin"},
        {"LD_LIBRARY_PATH", GPUCI_BUILD_DIR "/tests/support/scripted-driver"}});
}

bool sleeps(const Sshd& server)
{
    return std::ranges::any_of(server.processes(), [](const auto& process) { return process.second.startsWith("sleep 900"); });
}

const CaseResult& rowOf(const Run& run, const QString& benchmark)
{
    return run.results.at(static_cast<size_t>(std::ranges::find(run.results, benchmark, &CaseResult::benchmark) - run.results.begin()));
}

const QByteArray scaling = "// Scales x.\n__kernel void scale(__global float* x, float a, int n)\n{\n    x[get_global_id(0)] *= a;\n}\n";

/// A run that measured nothing is only offered, so that it does not wipe out the last result.
Run stopAndShow(const Window& window)
{
    return window.resultOf([&] {
        trigger(window, "stop");
        if (QTest::qWaitFor([&] { return !window.running(); }, 400'000) && window.notice().startsWith("The run has ended"))
            click(window, "showFinished");
    });
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void fromANewMachineToARegressionAndBack()
    {
        if (QString(GPUCI_NVCC).isEmpty())
            SKIP_OUTSIDE_CI("there is no nvcc");
        RemoteSandbox box;
        useScriptedDriver(box);
        box.write("known_hosts", {});
        // On the scripted driver a kernel takes a microsecond for each block.
        box.write("k.cu", "__global__ void k(float* x, int n) { x[threadIdx.x] *= 2; }\n");
        box.write("gpuci.yml",
            "# Ours\nbenchmarks:\n- {name: k, source: k.cu, args: {n: 64}, grid: 100, block: 64}\n- {name: endless, run: sleep 900}\n");
        becomeUserOf(box);
        auto window = std::make_unique<Window>(box.path());
        QCOMPARE(window->windowTitle(), "my café — gpuci-app");

        addMachine(*window, box);
        const QDialog& hostKey = awaitDialog(*window, "hostKeyDialog");
        const QByteArray key = QByteArray::fromBase64(box.server.hostKey().section(' ', 1).toLatin1());
        QCOMPARE(part<QLabel>(hostKey, "fingerprint").text(),
            "SHA256:" + QCryptographicHash::hash(key, QCryptographicHash::Sha256).toBase64(QByteArray::OmitTrailingEquals));
        click(hostKey, "confirm");
        EVENTUALLY(window->stateOf("box") != "Checking…");
        QCOMPARE(window->stateOf("box"), "Ready");
        VERIFY_CONTAINS(part<QTextBrowser>(*window, "machineDetails").toPlainText(), "CUDA device");
        VERIFY_CONTAINS(box.read("known_hosts"), box.server.hostKey());

        window->machines().setData(window->machines().index(window->machines().rowOf("local")), Qt::Unchecked, Qt::CheckStateRole);
        window->tickOnly("k");
        window->measureBriefly(5);
        const Run first = window->runToEnd();
        QCOMPARE(first.results.size(), 1U);
        QCOMPARE(first.results[0].target, "box");
        QVERIFY(std::abs(first.results[0].metrics.at(0).value() - 100e-6) < 1e-9);
        VERIFY_CONTAINS(first.command, "test k -t box --processes 5 --runs 3");

        trigger(*window, "saveBaseline");
        awaitDialog<QInputDialog>(*window).accept();
        EVENTUALLY(part<BaselineBox>(*window).currentText() == "main");
        Window::alwaysSave();
        window->editText(box.path("gpuci.yml"), "grid: 100", "grid: 120");
        const Comparison slower = rowOf(window->runToEnd(), "k").metrics.at(0).comparison.value();
        QVERIFY(slower.verdict == Verdict::Slower && std::abs(slower.change.value().value - 0.2) < 1e-4);
        EVENTUALLY(window->headline().contains("Regression"));
        QCOMPARE(part<ResultsPane>(*window).currentTab(), ResultsPane::Tab::Summary);
        QVERIFY(box.read("gpuci.yml").startsWith("# Ours\n"));

        // A profile joins the run that shows, and is a run of its own in the history.
        const QString judged = window->shown()->id;
        const Run profiled = window->resultOf([&] { trigger(*window, "profile"); });
        QCOMPARE(profiled.id, judged);
        QVERIFY(rowOf(profiled, "k").profile && rowOf(profiled, "k").counterpart);
        EVENTUALLY(part<QLabel>(*window, "bound").isVisible());
        VERIFY_CONTAINS(part<QLabel>(*window, "bound").text(), rowOf(profiled, "k").profile.value().problem);

        window->benchmarks().tickAll(true);
        trigger(*window, "run");
        EVENTUALLY(sleeps(box.server));
        EVENTUALLY(part<QTreeWidget>(*window, "progress").topLevelItem(0)->text(2) != "preparing");
        const Run stopped = window->resultOf([&] { trigger(*window, "stop"); });
        QVERIFY(stopped.interrupted);
        QCOMPARE(rowOf(stopped, "k").status, Status::Pass);
        QCOMPARE(rowOf(stopped, "endless").status, Status::Cancelled);
        EVENTUALLY(!sleeps(box.server));

        trigger(*window, "run");
        EVENTUALLY(sleeps(box.server));
        part<EditorDock>(*window).hide();
        QVERIFY(!window->close());
        EVENTUALLY(!window->isVisible() && !sleeps(box.server));

        window.reset();
        window = std::make_unique<Window>();
        EVENTUALLY(window->shown() && window->runs().count() == 6);
        QVERIFY(window->shown()->interrupted && window->shown()->id != stopped.id);
        QCOMPARE(rowOf(*window->shown(), "k").status, Status::Pass);
        QCOMPARE(window->machines().ticked(), QStringList{"box"});
        QCOMPARE(window->machines().machine(0).target.tags, (QStringList{"lab", "nightly"}));
        QCOMPARE(part<BaselineBox>(*window).currentText(), "main");
        QVERIFY(part<EditorDock>(*window).isHidden());
        EVENTUALLY(window->stateOf("box") == "Ready");

        for (const int row : {4, 5})
            window->runs().item(row)->setCheckState(Qt::Checked);
        const Run compared = window->resultOf([&] { trigger(*window, "compareRuns"); });
        QCOMPARE(compared.comparison.value().baseline, first.started.toLocalTime().toString("yyyy-MM-dd hh:mm:ss"));
        QVERIFY(std::abs(rowOf(compared, "k").metrics.at(0).comparison.value().change.value().value - 0.2) < 1e-4);

        window->runs().setCurrentRow(0);
        trigger(*window, "deleteRun");
        click(awaitDialog<QMessageBox>(*window), "confirm");
        EVENTUALLY(part<BaselineBox>(*window).currentText() == "Nothing");
        QVERIFY(!QFile::exists(box.path(".gpuci/baselines/main.json")));
    }

    void aSanitizersFindingLandsOnItsLine()
    {
        if (QString(GPUCI_NVCC).isEmpty())
            SKIP_OUTSIDE_CI("there is no nvcc");
        RemoteSandbox box;
        useScriptedDriver(box);
        box.hostVariables["COMPUTE_SANITIZER"] = box.path("sanitizer");
        writeScript(box.path("sanitizer"),
            "printf '========= %s\\n' 'Invalid __global__ write of size 4 bytes' '    at k(float *, int)+0x70 in k.cu:3' >\"$2\"");
        box.write("k.cu", "__global__ void k(float* x, int n)\n{\n    x[n] = 1;\n}\n");
        box.project("[{name: k, source: k.cu, args: {n: 64}, grid: 1, block: 64}]");
        becomeUserOf(box);
        const Window window(box.path());
        window.measureBriefly(1);
        trigger(window, "runSettings");
        const QDialog& dialog = awaitDialog(window, "settingsDialog");
        part<QAbstractButton>(dialog, "sanitize").setChecked(true);
        pressSave(dialog);
        VERIFY_CONTAINS(window.runToEnd().command, "--sanitize");
        VERIFY_CONTAINS(window.notice(), "k.cu:3: memcheck");
        click(window, "showInEditor");
        VERIFY_CONTAINS(part<CodeEdit>(window).diagnosticOn(3).value().message, "Invalid __global__ write");

        writeScript(box.path("sanitizer"), "echo '========= ERROR SUMMARY: 0 errors' >\"$2\"");
        window.runToEnd();
        EVENTUALLY(part<QLabel>(window, "method").text().contains("sanitized"));
    }

    void asksOnlyWhenTheUserStartedIt()
    {
        RemoteSandbox box;
        box.hostVariables["GPUCI_WORK_DIR"] = sharedCache("host");
        QFile::remove(box.path("key"));
        box.server.authorize(makeKey(box.path("key"), "ed25519", "open sesame"));
        box.project("[{name: hello, run: echo hello}]", "setup: touch ~/visited");
        becomeUserOf(box);
        {
            // A project's target waits for Run.
            const Window window(box.path());
            EVENTUALLY(window.stateOf("local") != "Checking…");
            QCOMPARE(window.stateOf("box"), "Not checked");
            QVERIFY(!box.server.log().contains("tester") && !QFile::exists(box.server.home("visited")));
            window.measureBriefly(1);
            const Run run = window.resultOf([&] {
                trigger(window, "run");
                for (const QString attempt : {"wrong", "open sesame"}) {
                    const QDialog& dialog = awaitDialog(window, "secretDialog");
                    QCOMPARE(part<QLineEdit>(dialog).echoMode(), QLineEdit::Password);
                    QTest::keyClicks(&part<QLineEdit>(dialog), attempt);
                    click(dialog, "confirm");
                }
            });
            QCOMPARE(run.results.at(0).status, Status::Pass);
            QVERIFY(QFile::exists(box.server.home("visited")));
            QCOMPARE(window.runToEnd().results.at(0).status, Status::Pass);
        }
        // The user's own machine is probed at the start, but without a question.
        writeFile(inventoryPath(), text("targets: [{{name: own, host: box, ssh_config: {}}}]", yaml(box.path("ssh_config"))).toUtf8());
        const Window window(box.path());
        EVENTUALLY(window.stateOf("own") != "Checking…");
        QCOMPARE(window.stateOf("own"), "Needs you");
        QVERIFY(window.findChild<QDialog*>() == nullptr);
        for (QDirIterator files(box.path(".."), QDir::Files, QDirIterator::Subdirectories); files.hasNext();)
            QVERIFY2(!contentOf(files.next()).contains("sesame"), qPrintable(files.filePath()));

        // Stopping a run takes its question away.
        trigger(window, "run");
        const QPointer<QDialog> question = &awaitDialog(window, "secretDialog");
        QVERIFY(stopAndShow(window).interrupted);
        EVENTUALLY(!question || !question->isVisible());
    }

    void rentsOnlyAtAnAgreedPrice()
    {
        CloudSandbox user;
        user.fleet()->bootLooks = 0;
        user.project({"runpod"}, {}, "[{name: endless, run: sleep 900, timeout: 900}]");
        becomeUserOf(user);
        const Window window(user.path());
        QCOMPARE(window.machines().ticked(), QStringList{"local"});
        window.machines().setTicked(QStringList{"runpod"});
        const Run declined = window.resultOf([&] {
            trigger(window, "run");
            awaitDialog(window, "priceDialog").reject();
        });
        VERIFY_CONTAINS(declined.results.at(0).error, "declined");
        QVERIFY(user.fleet()->made().empty());

        trigger(window, "run");
        click(awaitDialog(window, "priceDialog"), "confirm");
        const auto& rentals = part<QTreeWidget>(window, "rentals");
        EVENTUALLY(sleeps(user.sshd) && rentals.isVisible());
        QCOMPARE(rentals.topLevelItem(0)->text(1), "$0.40");
        QCOMPARE(stopAndShow(window).rents.size(), 1U);
        QCOMPARE(user.fleet()->left(), 0);
        EVENTUALLY(!rentals.isVisible());

        trigger(window, "run");
        click(awaitDialog(window, "priceDialog"), "confirm");
        EVENTUALLY(sleeps(user.sshd) && rentals.isVisible());
        trigger(window, "terminateRental");
        click(awaitDialog<QMessageBox>(window), "confirm");
        EVENTUALLY(window.notice().startsWith("Terminated runpod") && !rentals.isVisible());
        QCOMPARE(user.fleet()->left(), 0);
        QCOMPARE(stopAndShow(window).rents.at(0).problem, "");
    }

    void firstStartIsOneClickFromAResult()
    {
        const Sandbox box;
        becomeUserOf(box);
        Run measured;
        {
            Window window;
            QCOMPARE(window.windowTitle(), "examples — gpuci-app");
            QCOMPARE(window.machines().ticked(), QStringList{"local"});
            QVERIFY(!part<QPushButton>(window, "seeRecorded").isVisible());
            // This machine has no GPU, so only what runs on its CPU is ticked.
            EVENTUALLY(!window.benchmarks().subjects(Qt::Checked).contains("saxpy-cuda"));
            QVERIFY(window.benchmarks().subjects(Qt::Checked).contains("sgemm-opencl"));
            window.tickOnly("saxpy-opencl");
            window.measureBriefly(1);
            measured = window.resultOf([&] { click(window, "firstRun"); });
            QCOMPARE(measured.results.at(0).check, CheckState::Passed);

            trigger(window, "copyMarkdown");
            EVENTUALLY(QApplication::clipboard()->text().contains("saxpy-opencl"));
            for (const FormatInfo& format : formats()) {
                trigger(window, QString("export") + format.flag);
                const QString path = box.path(text("out{}.{}", format.flag, format.suffix));
                chooseFileIn(window, path);
                EVENTUALLY(contentOf(path).contains(format.format == Format::Trace ? "traceEvents" : "saxpy-opencl"));
                QVERIFY(format.format != Format::Html || contentOf(path).contains("<svg"));
            }
        }
        box.write("recorded.json", toJson(measured));
        const Sandbox newcomer;
        becomeUserOf(newcomer);
        const Window window({}, box.path("recorded.json"));
        QCOMPARE(window.resultOf([&] { click(window, "seeRecorded"); }).id, measured.id);
        EVENTUALLY(std::ranges::any_of(window.findChildren<QLabel*>(),
            [](const QLabel* label) { return label->isVisible() && (label->text() + label->toolTip()).contains("Recorded on"); }));
    }

    void aDroppedKernelIsDraftedRunAndWatched()
    {
        const Sandbox box;
        box.write("scale.cl", scaling);
        box.write("other.cl", scaling);
        becomeUserOf(box);
        Window window;
        window.drop(box.path("scale.cl"));
        const auto& dialog = awaitDialog<BenchmarkDialog>(window);
        EVENTUALLY(dialog.findChild<QLineEdit*>("grid"));
        QCOMPARE(part<QLineEdit>(dialog, "args.x").text(), "n");
        QCOMPARE(part<QLineEdit>(dialog, "grid").text(), "ceil(n / 256)");
        click(dialog, "add.matrix");
        fill(dialog, {{"matrix.0.name", "N"}, {"matrix.0", "[256, 512"}, {"args.n", "N"}, {"args.a", "2"}, {"bytes", "8 * n"}});
        click(dialog, "confirm");
        QVERIFY(dialog.isVisible() && !QFile::exists(box.path("gpuci.yml")));
        fill(dialog, {{"matrix.0", "256, 512"}});
        click(dialog, "confirm");
        EVENTUALLY(window.benchmarks().rowCount() == 1);
        box.write("gpuci.yml", box.read("gpuci.yml") + "  - {name: other, source: other.cl, args: {n: 256}}\n");
        EVENTUALLY(window.benchmarks().rowCount() == 2);

        window.measureBriefly(2);
        const QSignalSpy glimpses(&part<Runner>(window), &Runner::firstResult);
        trigger(window, "watch");
        const Run all = window.runToEnd();
        QCOMPARE(all.results.size(), 3U);
        QCOMPARE(all.results[1].status, Status::Pass);
        QCOMPARE(all.results[1].bytes, 8.0 * 512);

        const CodeEdit& code = window.editText(box.path("scale.cl"), "*= a", "*= missing");
        const Run broken = window.resultOf([&] { trigger(window, "saveFile"); });
        QCOMPARE(broken.results.size(), 2U);
        QCOMPARE(broken.results[0].status, Status::CompileError);
        VERIFY_CONTAINS(code.diagnosticOn(4).value().message, "missing");
        VERIFY_CONTAINS(window.notice(), "scale.cl:4:");

        QCOMPARE(window.resultOf([&] { box.write("scale.cl", scaling); }).results.at(0).status, Status::Pass);
        QVERIFY(!code.diagnosticOn(4) && window.notice().isEmpty());
        QVERIFY(!glimpses.isEmpty());

        // Counters are never set beside the times of other code.
        trigger(window, "watch");
        EVENTUALLY(part<ResultsPane>(window).selected()->status == Status::Pass);
        const QString watched = window.shown()->id;
        QCOMPARE(window.resultOf([&] { trigger(window, "profile"); }).id, watched);
        box.replace("scale.cl", "*= a", "+= a");
        const Run changed = window.resultOf([&] { trigger(window, "profile"); });
        QVERIFY(changed.id != watched && changed.results.size() == 1);
        VERIFY_CONTAINS(window.notice(), "have changed");
    }

    void badFilesAreNamed()
    {
        const Sandbox box;
        box.write("gpuci.yml", "timeout: 5\nthreshold: much\n");
        box.write("bad.json", "{\"format\": 1, \"results\": 3}");
        becomeUserOf(box);
        Window window(box.path("gpuci.yml"));
        VERIFY_CONTAINS(window.notice(), "gpuci.yml:2:");
        click(window, "showInEditor");
        EVENTUALLY(part<CodeEdit>(window).diagnosticOn(2));
        window.editText(box.path("gpuci.yml"), "much", "3%");
        QVERIFY(!window.close());
        click(awaitDialog<QMessageBox>(window), "confirm");
        EVENTUALLY(!window.isVisible() && window.notice().isEmpty());
        QCOMPARE(box.read("gpuci.yml"), "timeout: 5\nthreshold: 3%\n");

        window.open(box.path("bad.json"));
        EVENTUALLY(window.notice().contains("bad.json"));
        QVERIFY(!window
                .resultOf([&] {
                    part<Notices>(window).clear();
                    window.open(GPUCI_SOURCE_DIR "/tests/data/format-1/result.json");
                })
                .results.empty());
    }

    void withoutADisplayItSaysWhatToDo()
    {
        Sandbox box;
        box.environment.remove("DISPLAY");
        box.environment.insert("QT_QPA_PLATFORM", "xcb");
        const Finished window = box.run({});
        COMPARE_EXIT(window, 2);
        VERIFY_CONTAINS(window.text, "cannot open the window");
        COMPARE_EXIT(box.run({"targets"}), 0);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
