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

    void gradientsAndStateAreCheckedAndRestored()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import torch
def inputs():
    model = torch.nn.Sequential(torch.nn.Linear(8, 4), torch.nn.BatchNorm1d(4))
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.randn(16, 8)).square().mul(torch.randn(4)).sum().backward()
    optimizer.step()
    return model, optimizer, torch.randn(16, 8, requires_grad=True), torch.Generator().manual_seed(3), torch.eye(2).to_sparse()
def plain(model, optimizer, x, generator, sparse, sign=1, backward=True, step=True):
    y = model(x)
    if backward: x.backward(sign * torch.randn(16, 8, generator=generator))
    if step: optimizer.step()
    return y.detach()
def same(*a): return plain(*a)
def wrong_sign(*a): return plain(*a, sign=-1)
def no_backward(*a): return plain(*a, backward=False)
def no_step(*a): return plain(*a, step=False)
def reshaped(*a): return plain(*a).view(4, 16)
)py");
        const QStringList wrong{"wrong_sign", "no_backward", "no_step", "reshaped"};
        project.define(benchmarkOf("inputs: inputs", wrong + QStringList{"same"}));
        const Finished done = project.test();
        QVERIFY2(done.row("f variant=same").check == CheckState::Passed && done.row("f variant=same").status == Status::Pass,
            qPrintable(done.text));
        for (const QString& name : wrong)
            QVERIFY2(done.row("f variant=" + name).status == Status::WrongOutput, qPrintable(name + done.text));

        project.write("ops.py", R"py(import torch
def inputs(): return torch.randn(8, requires_grad=True)
def plain(x): return torch.autograd.grad(x.sin().sum(), x)
def accumulates(x): x.sin().sum().backward(); return x.grad
)py");
        project.define(benchmarkOf("inputs: inputs", {"accumulates"}));
        COMPARE_EXIT(project.test(), 0);
    }

    void aCacheAmongTheInputsStartsEachRunAlike_data()
    {
        QTest::addColumn<QByteArray>("cache");
        QTest::newRow("a module's length") << QByteArray(R"py(class Cache(torch.nn.Module):
    def __init__(self, room=64):
        super().__init__()
        self.register_buffer("data", torch.zeros(room, 4))
        self.length = 1
    def add(self, x):
        self.data[self.length] = x
        self.length += 1
        return self.data[:self.length])py");
        QTest::newRow("no room for a second run") << QByteArray(R"py(class Cache:
    def __init__(self): self.free = [torch.zeros(2, 4)]
    def add(self, x): return self.free.pop() + x)py");
        QTest::newRow("a tensor that is replaced") << QByteArray(R"py(@dataclasses.dataclass
class Cache:
    keys: object = dataclasses.field(default_factory=lambda: torch.randn(1, 4))
    def add(self, x):
        self.keys = torch.cat([self.keys, x[None]])
        return self.keys)py");
        QTest::newRow("layers that the first run makes") << QByteArray(R"py(class Cache:
    def __init__(self): self.layers, self.ready = {}, False
    def add(self, x):
        if not self.ready: self.layers, self.ready = {0: [x + 1]}, True
        self.layers[0].append(x)
        return torch.stack(self.layers[0]))py");
    }

    void aCacheAmongTheInputsStartsEachRunAlike()
    {
        QFETCH(const QByteArray, cache);
        const PythonProject project;
        project.write("ops.py", "import dataclasses, torch\n" + cache + R"py(
def inputs(): return Cache(), torch.randn(4)
def plain(cache, x):
    keys = cache.add(x)
    assert len(keys) == 2
    return keys @ x
def same(cache, x): return plain(cache, x)
def forgets_x(cache, x): return plain(cache, x) * torch.tensor([1, 0])
)py");
        project.define(benchmarkOf("inputs: inputs", {"same", "forgets_x"}));
        const Finished done = project.test();
        QVERIFY2(done.row("f variant=same").status == Status::Pass, qPrintable(done.text));
        QVERIFY2(done.row("f variant=forgets_x").status == Status::WrongOutput, qPrintable(done.text));
    }

    void aTableThatAnInputMakesOnceIsLeftToIt()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np
class Rotary:
    def __init__(self): self.cached, self.table, self.position, self.built = 0, None, 0, np.zeros(1)
    def __call__(self, x):
        if self.cached < len(x):
            self.built += 1
            assert self.built == 1
            self.cached, self.table = len(x), np.arange(len(x))
        self.position += 1
        return x * self.table + self.position
def inputs(): return Rotary(), np.random.randn(8)
def plain(rotary, x): return x * np.arange(8) + 1
def lazy(rotary, x): return rotary(x)
)py");
        project.define(benchmarkOf("inputs: inputs", {"lazy"}));
        COMPARE_EXIT(project.test(), 0);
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
