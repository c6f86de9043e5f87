// Python functions, with real NumPy and PyTorch on the CPU. tests/bench/python_checks.py has what needs a GPU.

#include "tests/support/python_project.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QUrl>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

constexpr auto operations = R"(import numpy as np
from helpers import TWO

def make_inputs(N):
    return {"x": np.random.default_rng(7).normal(size=(N, 8)).astype(np.float32)}

def plain(x): return x + x
def doubled(x): return TWO * x
def strided(x): return np.asfortranarray(2 * x)
def into(x, y): np.multiply(x, 2, out=y)
def last_row_wrong(x): return np.concatenate([2 * x[:-1], x[-1:]])
def too_short(x): return 2 * x[1:]
def nothing(x): 2 * x
def coarse(x): return (2 * x).astype(np.float16)
def spoils_input(x): x[:] = 0; return x + x
def raises(x):
    return x.no_such_thing
def needs_package(x): import no_such_package
def crashes(x): import os; os.abort()
def hangs(x): import time; time.sleep(600)
)";

/// One benchmark, whose variants are these functions of ops.py.
QString benchmarkOf(const QString& keys, const QStringList& functions)
{
    QStringList variants;
    for (const QString& name : functions)
        variants << text("{0}: {{call: {0}}}", name);
    return text("benchmarks:\n- {{name: f, source: ops.py, check: {{against: plain}}, {}, variants: {{{}}}}}", keys, variants.join(", "));
}

struct Operations : PythonProject {
    Operations(const QString& keys, const QStringList& functions)
    {
        write("ops.py", operations);
        write("helpers.py", "TWO = 2\n");
        define(benchmarkOf(keys, functions));
    }
};

} // namespace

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

    void aRandomFloatDoesNotHideAKeptResult()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np, random
def inputs(): return np.random.randn(64), random.random()
def plain(x, a): return a * x
def honest(x, a): return x * a
kept = []
def cached(x, a):
    if not kept: kept.append(a * x)
    return kept[0].copy()
)py");
        project.define(benchmarkOf("inputs: inputs", {"honest", "cached"}));
        const Finished done = project.test();
        QCOMPARE(done.row("f variant=honest").status, Status::Pass);
        QCOMPARE(done.row("f variant=cached").status, Status::WrongOutput);
    }

    void aFloatStaysWithItsTensors()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np
def inputs():
    x = np.random.randn(64)
    return x, float(x.max())
def plain(x, top): return x / top
def honest(x, top):
    assert x.max() == top
    return x / top
kept = {}
def stale(x, top): return x / kept.setdefault(0, top)
)py");
        project.define(benchmarkOf("inputs: inputs", {"honest", "stale"}));
        const Finished done = project.test();
        QCOMPARE(done.row("f variant=honest").status, Status::Pass);
        QCOMPARE(done.row("f variant=stale").status, Status::WrongOutput);
    }

    void aKeptResultShowsWhateverSeedsTheInputs()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np, random
def state(): return np.random.RandomState(0).randn(64)
def bits(): return np.random.Generator(np.random.PCG64(0)).standard_normal(64)
def builtin(): random.seed(0); return np.array([random.random() for _ in range(64)])
def constant(): return np.linspace(0, 1, 64)
def plain(x): return 2 * x
kept = {}
def once(x): return kept.setdefault(0, 2 * x).copy()
)py");
        project.define("benchmarks: [{name: f, source: ops.py, call: once, check: {against: plain}, variants: {state: {inputs: state}, "
                       "bits: {inputs: bits}, builtin: {inputs: builtin}, constant: {inputs: constant}}}]");
        const Finished done = project.test();
        for (const QString name : {"state", "bits", "builtin", "constant"})
            QCOMPARE(done.row("f variant=" + name).status, Status::WrongOutput);
    }

    void anArgumentMayBeKeptBetweenCalls()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np
seen = []
def plain(x): return 2 * x
def keeps(x):
    seen.append(x)
    assert np.array_equal(seen[0], x)
    return 2 * x
)py");
        project.define(benchmarkOf("args: {x: {size: 2^20, type: float}}", {"keeps"}));
        COMPARE_EXIT(project.test(), 0);
    }

    void inputsThatCannotBeRedrawnInPlaceHideNoKeptResult_data()
    {
        QTest::addColumn<QByteArray>("code");
        QTest::newRow("shapes") << QByteArray(
            "def inputs(): return np.random.randn(random.randint(50, 5000)), 3\ndef plain(x, n): return n * x");
        QTest::newRow("an integer") << QByteArray(
            "def inputs(): return np.random.randn(64), random.randint(2, 9999)\ndef plain(x, n): return n * x");
        QTest::newRow("its size") << QByteArray("def inputs(): return np.random.randn(5000), 0\ndef plain(x, n): return x[x > n]");
        QTest::newRow("linspace") << QByteArray("def inputs(): return np.linspace(0, 1, 64), 3\ndef plain(x, n): return n * x");
        QTest::newRow("no matter the scale") << QByteArray("def inputs(): return np.ones(64), 3\ndef plain(x, n): return np.argsort(x)");
        QTest::newRow("zeros") << QByteArray("def inputs(): return np.zeros(64), 3\ndef plain(x, n): return x + n");
        QTest::newRow("arange") << QByteArray("def inputs(): return np.arange(64), 3\ndef plain(x, n): return x.cumsum()");
        QTest::newRow("integer ones") << QByteArray("def inputs(): return np.ones(64, int), 3\ndef plain(x, n): return x.cumsum()");
        QTest::newRow("integer zeros") << QByteArray("def inputs(): return np.zeros(64, int), 3\ndef plain(x, n): return x.cumsum()");
        QTest::newRow("only with its structure")
            << QByteArray("def inputs(): return np.ones((64, 64)) + np.eye(64), 3\ndef plain(x, n): return np.linalg.cholesky(x)");
        QTest::newRow("no floats") << QByteArray(
            "def inputs(): return np.random.randint(99, size=random.randint(50, 5000)), 3\ndef plain(x, n): return n * x");
    }

    void inputsThatCannotBeRedrawnInPlaceHideNoKeptResult()
    {
        QFETCH(const QByteArray, code);
        const PythonProject project;
        project.write("ops.py", "import numpy as np, random, time\n" + code + R"py(
def honest(x, n):
    time.sleep(0.02)
    return plain(x, n)
kept = {}
def keeping(key, x, n):
    if key not in kept: kept[key] = x, honest(x, n)
    return kept[key][1].copy()
def always(x, n): return keeping(0, x, n)
def by_shape(x, n): return keeping(x.shape, x, n)
def by_identity(x, n): return keeping(id(x), x, n)
def by_content(x, n): return keeping(x.tobytes(), x, n)
)py");
        const QStringList cheats{"always", "by_shape", "by_identity", "by_content"};
        const QString checked = benchmarkOf("inputs: inputs", cheats + QStringList{"honest"});
        for (const QString& definition : {checked, QString(checked).remove("check: {against: plain}, ")}) {
            project.define(definition);
            const Finished done = project.test();
            QVERIFY2(done.row("f variant=honest").status == Status::Pass, qPrintable(done.text));
            for (const QString& name : cheats)
                QVERIFY2(done.row("f variant=" + name).status == Status::WrongOutput, qPrintable(name + done.text));
        }
    }

    void aKeptResultShowsWithoutAPythonReference()
    {
        const Operations project(
            "args: {x: {size: 64, type: float, fill: index}, y: {size: 64, type: float, role: out}}", {"doubled", "once"});
        project.write("ops.py", project.read("ops.py") + "kept = {}\ndef once(x): return kept.setdefault(0, 2 * x).copy()\n");
        project.write("twice.cc", "void twice(const float* x, float* y) { for (int i = 0; i < 64; ++i) y[i] = 2 * x[i]; }");
        project.replace("gpuci.yml", "against: plain", "against: {source: twice.cc, call: twice, host: true}");
        const Finished done = project.test();
        QVERIFY2(done.row("f variant=doubled").check == CheckState::Passed, qPrintable(done.text));
        VERIFY_CONTAINS(done.row("f variant=once").error, "it keeps results between calls: y stays the same");
    }

    void aKeptResultShowsWhereAFreshCopyDiffersAnyway()
    {
        const PythonProject project;
        const QByteArray keeping = "\nkept = {}\ndef inputs(): return np.ones(8)\ndef f(x): return kept.setdefault(0, w * x).copy()\n";
        project.write("unseeded.py", "import numpy as np, os\nw = np.frombuffer(os.urandom(8), np.uint8)" + keeping);
        project.write("once.py", "import numpy as np\nassert not hasattr(np, 'taken')\nnp.taken = w = 2" + keeping);
        project.define("benchmarks: [{name: f, call: f, inputs: inputs, variants: {a: {source: unseeded.py}, b: {source: once.py}}}]");
        const Finished done = project.test();
        for (const QString name : {"a", "b"})
            VERIFY_CONTAINS(done.row("f variant=" + name).error, "it keeps results between calls");
    }

    void aKeptResultShowsBehindValidationAndInAWarmStart()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np, time
kept = {}
def inputs(): return np.ones((8, 8))
def validates(x):
    assert (x == x.T).all()
    return kept.setdefault(0, x @ x).copy()
def starts_warm(x):
    if (x / x.max()).tobytes() not in kept: time.sleep(0.02)
    return x * kept.setdefault((x / x.max()).tobytes(), 2)
)py");
        project.define(benchmarkOf("inputs: inputs", {"validates", "starts_warm"}).remove("check: {against: plain}, "));
        const Finished done = project.test();
        for (const QString name : {"validates", "starts_warm"})
            VERIFY_CONTAINS(done.row("f variant=" + name).error, "keeps results between calls");
    }

    void workOnOneFixedInputIsNotKept()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np
def some(): return np.eye(8) + 1, np.ones(8), np.random.randn(8)
def none(): return np.eye(8) + 1, np.ones(8), np.ones(8)
def plain(matrix, unused, b): return np.linalg.inv(matrix) @ b
kept = {}
def keeps(matrix, unused, b): return kept.setdefault(0, np.linalg.inv(matrix)) @ b
)py");
        for (const QString inputs : {"some", "none"}) {
            project.define(benchmarkOf("inputs: " + inputs, {"plain", "keeps"}));
            const Finished done = project.test();
            QVERIFY2(done.row("f variant=plain").status == Status::Pass, qPrintable(done.text));
            VERIFY_CONTAINS(done.row("f variant=keeps").error, "with other values in matrix and unused");
        }
    }

    void aTensorThatItKeepsMayBeReturnedBesideItsAnswer()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np
mask, out = np.tri(8), np.zeros((8, 8))
def inputs(): return np.random.randn(8, 8)
def plain(x): return x * mask, mask
def masked(x): return np.where(mask, x, 0), mask
def skips_a_row(x): out[1:] = (x * mask)[1:]; return out, mask
)py");
        project.define(benchmarkOf("inputs: inputs", {"masked", "skips_a_row"}));
        const Finished done = project.test();
        QVERIFY2(done.row("f variant=masked").check == CheckState::Passed, qPrintable(done.text));
        QCOMPARE(done.row("f variant=skips_a_row").status, Status::WrongOutput);
    }

    void honestFunctionsSurviveAlteredInputs()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import functools, numpy as np, os, time
noise = np.random.default_rng().normal(size=8)
def inputs(): return np.eye(8), np.arange(8), np.array(100.0)
@functools.cache
def table(): time.sleep(0.05); return np.arange(8.0)
@functools.cache
def powers(base): time.sleep(0.05); return base ** -table()
top = np.zeros(1)
def keeps_a_table(x, order, base): return x * powers(float(base))
def ignores_them(x, order, base): return np.ones(len(x))
def draws_on_import(x, order, base): return x + noise, noise.copy()
def running_maximum(x, order, base): top[:] = max(top[0], x.max()); return top.copy()
def raises(x, order, base): assert x[0, 0] == 1; return x + 1
def crashes(x, order, base): return x + 1 if x[0, 0] == 1 else os.abort()
def other_size(x, order, base): return np.unique(order)
def in_place(x, order, base): x += 1
@functools.lru_cache(maxsize=0)
def wrapped(x, order, base): return x + 1
)py");
        const QStringList names{"keeps_a_table", "ignores_them", "draws_on_import", "running_maximum", "raises", "crashes", "other_size",
            "in_place", "wrapped"};
        project.define(benchmarkOf("inputs: inputs", names).remove("check: {against: plain}, "));
        const Finished done = project.test();
        COMPARE_EXIT(done, 0);
        for (const QString& name : names)
            QVERIFY2(!done.row("f variant=" + name).metrics.empty(), qPrintable(name + done.text));
    }

    void aResultKeptByContentIsTimedTruly()
    {
        const Operations project("inputs: make_inputs, matrix: {N: [4]}", {"remembers"});
        project.write("ops.py", project.read("ops.py") + R"(
import time
kept = {}
def remembers(x):
    if x.tobytes() not in kept:
        time.sleep(0.05)
        kept[x.tobytes()] = 2 * x
    return kept[x.tobytes()].copy()
)");
        const Finished done = project.test();
        COMPARE_EXIT(done, 0);
        QVERIFY2(done.run.results.at(0).metrics.at(0).processValues().at(0) >= 0.05, qPrintable(done.text));
    }

    void eachSideImportsItsOwnCopyOfAnEditablePackage()
    {
        PythonProject project;
        project.write("pyproject.toml", "");
        project.write("src/mine/__init__.py", "");
        project.write("src/mine/work.py", "import time\ndef work(): time.sleep(0.002)\n");
        project.write("bench/ops.py", "from mine.work import work\ndef run(): work()\n");
        project.define("benchmarks: [{name: f, source: bench/ops.py, call: run}]");
        project.environment.insert("PYTHONPATH", project.path("src")); // as an editable install leaves it
        project.commit();
        const QStringList brief{"-n", "5", "-w", "1"};
        COMPARE_EXIT(project.against(brief), 0);
        COMPARE_EXIT(project.results(QStringList{"test", "--save-baseline", "old"} + brief), 0);

        project.replace("src/mine/work.py", "0.002", "0.2");
        for (const Finished& done : {project.against(brief), project.results(QStringList{"test", "--baseline", "old"} + brief)}) {
            COMPARE_EXIT(done, 3);
            QVERIFY(comparisonIn(done, "f").verdict == Verdict::Slower);
        }
    }

    void aPackageOnTheHostIsNoProofOfNoChange_data()
    {
        QTest::addColumn<bool>("builtByPip");
        QTest::newRow("editable") << false;
        QTest::newRow("pip install FOLDER") << true;
    }

    void aPackageOnTheHostIsNoProofOfNoChange()
    {
        QFETCH(const bool, builtByPip);
        PythonProject project;
        const Sandbox site;
        const QByteArray work = "import time\ndef work(): time.sleep(0.002)\n";
        project.write("libs/mine/__init__.py", work);
        site.write("mine/__init__.py", work);
        site.write("mine-1.dist-info/RECORD", "mine/__init__.py,,\n");
        site.write("mine-1.dist-info/direct_url.json",
            QJsonDocument(QJsonObject{{"url", QUrl::fromLocalFile(project.path("libs")).toString()}}).toJson());
        project.write("ops.py", "from mine import work\ndef run(): work()\n");
        project.define("benchmarks: [{name: f, source: ops.py, call: run}]");
        project.environment.insert("PYTHONPATH", builtByPip ? site.path(".") : project.path("libs"));
        project.commit();
        project.replace("libs/mine/__init__.py", "0.002", "0.2");
        const QStringList brief{"-n", "3", "-w", "1"};
        const Finished done = project.against(brief);
        COMPARE_EXIT(done, 4);
        VERIFY_CONTAINS(comparisonIn(done, "f").reason, "both sides imported mine from " + project.path("libs") + ',');

        for (const auto& [key, code] : {std::pair{"installed: [mine]", 0}, {"include_dirs: [libs]", 3}}) {
            project.replace("libs/mine/__init__.py", "0.2", "0.002");
            project.define(text("benchmarks: [{{name: f, source: ops.py, call: run, {}}}]", key));
            project.commit();
            project.replace("libs/mine/__init__.py", "0.002", "0.2");
            COMPARE_EXIT(project.against(brief), code);
        }
    }

    void aCheckoutIsNotTakenForAnInstallation()
    {
        PythonProject project;
        const Sandbox host;
        for (const QString folder : {"my-packages/dashed", "beside/neighbour", "beside/listed", "checkout/linked", "checkout/by_path"})
            host.write(folder + "/__init__.py", "");
        host.write("beside/listed-1.dist-info/RECORD", "listed/__init__.py,,\n");
        host.write("beside/replaced.py", "import sys\nsys.modules[__name__] = len");
        host.write("site-packages/ordinary.py", "");
        for (const QString file : {"generated.py", "clone/.git/HEAD", "clone/cloned.py"})
            host.write("tmp/" + file, "");
        QVERIFY(QFile::link(host.path("checkout/linked"), host.path("site-packages/linked")));
        project.write("ops.py", R"py(import dashed, importlib.util as u, linked, listed, multiprocessing, neighbour, ordinary, os, replaced
for name, path in ("by_path", "/../checkout/by_path/__init__.py"), ("generated", "/generated.py"), ("cloned", "/clone/cloned.py"):
    spec = u.spec_from_file_location(name, os.path.normpath(os.environ["TMPDIR"] + path))
    spec.loader.exec_module(u.module_from_spec(spec))
def run(): pass
)py");
        project.define("benchmarks: [{name: f, source: ops.py, call: run}]");
        project.environment.insert("TMPDIR", host.path("tmp"));
        project.environment.insert(
            "PYTHONPATH", QStringList{host.path("my-packages"), host.path("beside"), host.path("site-packages")}.join(':'));
        QStringList names = project.test().row("f").unsentPackages;
        QCOMPARE(names.replaceInStrings(QRegularExpression(" from .*"), ""),
            (QStringList{"by_path", "cloned", "dashed", "linked", "neighbour", "replaced"}));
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
