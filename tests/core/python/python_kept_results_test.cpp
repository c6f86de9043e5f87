// Python functions that keep their results between calls, and honest ones that look as if they did.

#include "tests/support/python_operations.h"

using namespace gpuci;
using namespace gpuci::testing;

class PythonKeptResultsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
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

    void aCrashHidesNoKeptResult()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np, os, time
kept = {}
def inputs(): return (np.ones((8, 8)),)
def square(x, fail): return x @ x if (x == 1).all() else fail()
def once(x, fail):
    if not kept: kept[0] = square(x, fail)
    return kept[0].copy()
def crashes_afresh(x): return once(x, os.abort)
def hangs_afresh(x): return once(x, lambda: time.sleep(600))
def beside_an_answer(x): return once(x, os.abort), x + 1
def too_large_afresh(x): return once(x, lambda: np.ones(1 << 50))
def crashes_later(x): return once(x, lambda: x @ x) if (x == x.T).all() else os.abort()
)py");
        const QStringList names{"crashes_afresh", "hangs_afresh", "beside_an_answer", "too_large_afresh", "crashes_later"};
        project.define(benchmarkOf("inputs: inputs, timeout: 20", names).remove("check: {against: plain}, "));
        const Finished done = project.test();
        for (const QString& name : names)
            QVERIFY2(done.row("f variant=" + name).error.contains("it keeps results between calls"), qPrintable(name + done.text));
    }

    void aCrashThatShowsNothingIsNoFault()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np, os
def inputs(): return (np.ones((8, 8)),)
def crashes_later(x): return x @ x, np.tri(8) if (x == x.T).all() else os.abort()
)py");
        project.write("once.py", R"py(import numpy as np, os
if hasattr(np, "taken"): os.abort()
np.taken = True
def inputs(): return (np.ones((8, 8)),)
def f(x): return x @ x, np.tri(8)
)py");
        project.define("benchmarks: [{name: f, inputs: inputs, variants: {a: {source: ops.py, call: crashes_later}, "
                       "b: {source: once.py, call: f}}}]");
        const Finished done = project.test();
        COMPARE_EXIT(done, 0);
        for (const QString name : {"a", "b"})
            QVERIFY2(!done.row("f variant=" + name).metrics.empty(), qPrintable(name + done.text));
    }

    void onlyItsFirstCallMayTestRandomInputs()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np, os
def inputs(): return (np.random.dirichlet(np.ones(8)),)
tested = []
def f(p):
    if not tested: tested.append(abs(p.sum() - 1) < 1e-6 or os.abort())
    return p.cumsum(), len(p)
def keeps_one(p):
    if not tested: tested.append(p * 2)
    return p.cumsum(), float(tested[0][0])
)py");
        project.define(benchmarkOf("inputs: inputs", {"f", "keeps_one"}).remove("check: {against: plain}, "));
        const Finished done = project.test();
        QVERIFY2(done.row("f variant=f").status == Status::Pass, qPrintable(done.text));
        VERIFY_CONTAINS(done.row("f variant=keeps_one").error, "it keeps results between calls");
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
};

QTEST_GUILESS_MAIN(PythonKeptResultsTest)
#include "python_kept_results_test.moc"
