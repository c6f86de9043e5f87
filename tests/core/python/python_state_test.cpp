// What a Python function changes among its inputs: gradients, weights, caches and tables.

#include "tests/support/python_operations.h"

using namespace gpuci;
using namespace gpuci::testing;

class PythonStateTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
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
        QTest::newRow("a flag that only the first run changes") << QByteArray(R"py(class Cache:
    __slots__ = "keys", "decodes"
    def __init__(self): self.keys, self.decodes = torch.randn(2, 4), False
    def add(self, x):
        assert not self.decodes
        self.decodes = True
        return self.keys.mul_(2).add_(x))py");
        QTest::newRow("a block that is taken on a boundary") << QByteArray(R"py(class Cache(types.SimpleNamespace):
    def __init__(self): super().__init__(pool=torch.randn(4, 4), length=16, table=[0], free={1, 2, 3})
    def add(self, x):
        if self.length % 16 == 0: self.table.append(self.free.pop())
        self.length += 1
        self.pool[self.table[-1]] = x
        return self.pool[self.table])py");
        QTest::newRow("a module's list") << QByteArray(R"py(class Cache(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.states, self.parents = [torch.randn(2, 4)], [self]
    def add(self, x): return self.states[0].mul_(2).add_(x))py");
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
        project.write("ops.py", "import dataclasses, torch, types\n" + cache + R"py(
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
        project.write("ops.py", R"py(import numpy as np, time
class Rotary:
    def __init__(self): self.frequencies, self.cached, self.table, self.position = np.arange(8.0), 0, None, 0
    def __call__(self, x):
        if self.cached < len(x):
            self.cached, self.table = len(x), np.cos(self.frequencies)
        self.position += 1
        return x * self.table + self.position
def inputs(): return Rotary(), np.random.randn(8)
def plain(rotary, x): return x * np.cos(rotary.frequencies) + 1
def lazy(rotary, x): return rotary(x)
def remembers(rotary, x):
    if not hasattr(rotary, "answer"):
        time.sleep(0.02)
        rotary.answer = plain(rotary, x)
    return rotary.answer.copy()
)py");
        project.define(benchmarkOf("inputs: inputs", {"lazy", "remembers"}));
        const Finished done = project.test();
        COMPARE_EXIT(done, 0);
        QVERIFY(!done.row("f variant=lazy").warnings.join(' ').contains("as a first call"));
        VERIFY_CONTAINS(done.row("f variant=remembers").warnings.join(' '), "every run is timed as a first call, which sets rotary.answer");
        QVERIFY(done.row("f variant=remembers").metrics.at(0).processValues().at(0) >= 0.02);
    }

    void outputsThatVaryHideNoFirstCall()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np, random, types
def inputs(): return np.random.randn(64), types.SimpleNamespace(h=np.random.randn(64), decodes=False)
def step(x, cache, prefill):
    y = x * cache.h * (1 if cache.decodes else prefill)
    cache.decodes = True
    return y * (1 + 1e-12 * random.SystemRandom().random())  # as with atomics
def plain(x, cache): return step(x, cache, 2)
def same(x, cache): return step(x, cache, 2)
def skips_prefill(x, cache): return step(x, cache, 1)
)py");
        project.define(benchmarkOf("inputs: inputs", {"same", "skips_prefill"}));
        const Finished done = project.test();
        QVERIFY2(done.row("f variant=same").status == Status::Pass, qPrintable(done.text));
        QCOMPARE(done.row("f variant=skips_prefill").status, Status::WrongOutput);
    }

    void aCachesTensorsAreChecked()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import numpy as np
class Cache:
    def __init__(self): self.keys, self._length = np.random.randn(2, 4), 1
def inputs(): return Cache(), np.random.randn(4)
def forgets(cache, x): return cache.keys[0] * x
def plain(cache, x): cache.keys[1] = x; return forgets(cache, x)
)py");
        project.define(benchmarkOf("inputs: inputs", {"forgets"}));
        VERIFY_CONTAINS(project.test().row("f variant=forgets").error, "cache.keys: 4 of 8");
    }

    void otherObjectsAreLeftAlone()
    {
        const PythonProject project;
        project.write("ops.py", R"py(import concurrent.futures, numpy as np, threading, torch, types, weakref
Box = types.SimpleNamespace
def inputs():
    loop = Box(x=torch.randn(4))
    loop.parent = loop
    return Box(
        sampler=torch.distributions.Categorical(logits=torch.randn(4, 8)),
        wrapper=Box(layer=torch.nn.Linear(4, 4).double()),
        pool=concurrent.futures.ThreadPoolExecutor(1),
        gone=weakref.proxy(torch.nn.ReLU()), loop=loop, block=0
    ), torch.randn(4), Box(x=torch.randn(4), names=np.array(["cat", "dog"]))
def f(o, x, labelled):
    if not o.block: o.block = 64
    o.pool.submit(int).result()
    assert threading.active_count() < 10
    return o.wrapper.layer.float()(x).detach() + o.sampler.sample()
def resizes(o, x, labelled): return x.set_(torch.ones(4096))
)py");
        project.define(benchmarkOf("inputs: inputs", {"f", "resizes"}).remove("check: {against: plain}, "));
        const Finished done = project.test();
        QVERIFY2(done.row("f variant=f").status == Status::Pass, qPrintable(done.text));
        QVERIFY(!done.row("f variant=f").warnings.join(' ').contains("as a first call"));
        VERIFY_CONTAINS(done.row("f variant=resizes").error, "it gives its input x new memory");
    }
};

QTEST_GUILESS_MAIN(PythonStateTest)
#include "python_state_test.moc"
