// Python functions, with real NumPy and PyTorch on the CPU. tests/bench/python_checks.py has what needs a GPU.

#include "tests/support/python_operations.h"

using namespace gpuci;
using namespace gpuci::testing;

class PythonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void checksWhatAFunctionReturns()
    {
        const Operations project("inputs: make_inputs, matrix: {N: [64]}",
            {"doubled", "strided", "last_row_wrong", "too_short", "nothing", "coarse", "spoils_input"});
        const Finished done = project.test();
        COMPARE_EXIT(done, 1);
        for (const QString name : {"doubled", "strided"}) {
            const CaseResult& row = done.row("f N=64 variant=" + name);
            QVERIFY2(row.check == CheckState::Passed && row.status == Status::Pass, qPrintable(done.text));
            QCOMPARE(row.device.api, "cpu");
            VERIFY_CONTAINS(row.device.compiler, "numpy");
            QCOMPARE(*findParameter(row.inputs, "x"), "float[64x8]");
        }
        for (const QString name : {"last_row_wrong", "too_short", "nothing", "coarse", "spoils_input"})
            QVERIFY2(done.row("f N=64 variant=" + name).status == Status::WrongOutput, qPrintable(name + done.text));
        VERIFY_CONTAINS(done.text, "a CPU, not a GPU");
    }

    void givesArgsToEitherConventionAndToCpp()
    {
        const QString args = "args: {x: {shape: [16, 8], type: float}, y: {shape: [16, 8], type: float, role: out}}";
        const Operations project(args, {"doubled", "into", "last_row_wrong"});
        project.write("twice.cc", "void twice(const float* x, float* y) { for (int i = 0; i < 128; ++i) y[i] = 2 * x[i]; }");
        for (const QByteArray against : {"against: plain", "against: {source: twice.cc, call: twice, host: true}"}) {
            project.replace("gpuci.yml", "against: plain", against);
            const Finished done = project.test();
            QVERIFY2(done.row("f variant=doubled").check == CheckState::Passed, qPrintable(done.text));
            QVERIFY2(done.row("f variant=into").check == CheckState::Passed, qPrintable(done.text));
            VERIFY_CONTAINS(done.row("f variant=last_row_wrong").error, "y: 8 of 128 elements are wrong");
        }
    }

    void aFailureCostsOnlyItsCase()
    {
        const Operations project(
            "inputs: make_inputs, matrix: {N: [4]}, timeout: 20", {"raises", "needs_package", "crashes", "hangs", "misspelt", "doubled"});
        const Finished done = project.test();
        const auto errorOf = [&](const QString& name) { return done.row("f N=4 variant=" + name).error; };
        QVERIFY2(errorOf("raises").startsWith("ops.py:17: AttributeError"), qPrintable(done.text));
        VERIFY_CONTAINS(errorOf("raises"), "return x.no_such_thing");
        QVERIFY(!errorOf("raises").contains("gpuci_host"));
        VERIFY_CONTAINS(errorOf("needs_package"), "has no no_such_package. Install it there");
        VERIFY_CONTAINS(errorOf("misspelt"), "has no function named misspelt");
        QCOMPARE(done.row("f N=4 variant=crashes").status, Status::RuntimeError);
        QCOMPARE(done.row("f N=4 variant=hangs").status, Status::Timeout);
        QCOMPARE(done.row("f N=4 variant=doubled").status, Status::Pass);
    }

    void namesTheFixForAMissingInterpreter()
    {
        Operations project("inputs: make_inputs, matrix: {N: [4]}", {"doubled"});
        VERIFY_CONTAINS(project.run({"check"}).text, "numpy");
        project.environment.insert("PYTHON", "/no/such/python");
        const Finished done = project.test();
        QVERIFY(done.code != 0);
        VERIFY_CONTAINS(done.text, "PYTHON in its env");
    }

    void refusesCheats()
    {
        PythonProject project;
        project.environment.insert("DEVICE", "cpu");
        project.copy("tests/bench/python", {"cheats.py", "gpuci.yml"});
        const Finished done = project.test({"cheats"});
        for (const QString name : {"honest", "patches_timer"}) {
            QVERIFY2(done.row("cheats variant=" + name).check == CheckState::Passed, qPrintable(done.text));
            QVERIFY(done.row("cheats variant=" + name).metrics.at(0).processValues().at(0) > 0);
        }
        for (const QString name : {"by_identity", "from_allocator", "lazy", "on_thread", "patches_checker"})
            QVERIFY2(done.row("cheats variant=" + name).status == Status::WrongOutput, qPrintable(name + done.text));
    }

    void filesThatItOnlyNamesAreSent()
    {
        const PythonProject project;
        project.write("settings/fast.json", "2");
        project.write("impl_a.py", "THREE = 3\n");
        project.write("ops.py", R"py(import importlib, pathlib
def run(kind="a"):
    assert (pathlib.Path(__file__).parent / "settings" / "fast.json").read_text() == "2"
    assert importlib.import_module(f"impl_{kind}").THREE == 3
)py");
        COMPARE_EXIT(project.test({"ops.py", "--kernel", "run"}), 0);
    }

    void draftsRunAsTheyAre()
    {
        const PythonProject project;
        project.write("ops.py",
            "\xEF\xBB\xBFimport numpy as np\r\nopen('ran', 'w')\r\n"
            "def scaled(x: np.ndarray,  # (a note\r\n    alpha: float, n, axes=(0, 1)):\r\n    return alpha * x[:n]\r\n"
            "def _helper(): '''\r\ndef quoted(x): pass'''\r\n");
        project.copy("kernels/examples/python", {"distances.py"});
        project.replace("distances.py", "(N, 32)", "(N // 32, 2)");
        COMPARE_EXIT(project.run({"init", "ops.py", "distances.py"}), 0);
        VERIFY_CONTAINS(project.read("gpuci.yml"), "inputs: make_inputs");
        const Finished done = project.test({"-t", "local"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(done.run.results.size(), 3U);
        QCOMPARE(*findParameter(done.row("scaled").inputs, "alpha"), "0.5");
        QVERIFY(!QFile::exists(project.path("ran")));
    }

    void theExamplePasses()
    {
        const PythonProject project;
        project.copy("kernels/examples/python", {"distances.py", "gpuci.yml"});
        const Finished done = project.test({"distances"});
        COMPARE_EXIT(done, 0);
        QVERIFY(done.row("distances N=256 variant=product").check == CheckState::Passed);
    }

    void tunesAFunctionsParameter()
    {
        const Operations project("inputs: make_inputs, matrix: {N: [4], STEP: [0, 1, 2, 3]}, tune: [STEP], tuned: {STEP: 3}", {"stepped"});
        project.write("ops.py",
            project.read("ops.py") + "import time\ndef stepped(x, STEP): time.sleep(0.002 * 6**STEP); return x * (2 if STEP else 3)\n");
        const Finished done = project.results({"tune", "f", "-n", "3", "-w", "1"});
        COMPARE_EXIT(done, 0);
        VERIFY_CONTAINS(done.text, "STEP=1 wins");
    }
};

QTEST_GUILESS_MAIN(PythonTest)
#include "python_test.moc"
