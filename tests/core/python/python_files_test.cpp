// Scripts and problems that are run as they are.

#include "core/request/python_draft.h"
#include "core/result/result_json.h"
#include "tests/support/python_project.h"
#include "tests/support/slurm.h"
#include "tests/support/sshd.h"

#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

constexpr auto script = R"py(import argparse, time, torch
import torch.utils.benchmark as benchmark
parser = argparse.ArgumentParser()
parser.add_argument("--sizes", type=int, nargs="+")
def sweep(sizes):
    for size in sizes:
        timer = benchmark.Timer("time.sleep(x.numel() / 1000)", globals={"x": torch.ones(size), "time": time})
        assert timer.blocked_autorange().median >= size / 1000
sweep(parser.parse_args().sizes)
)py";

constexpr auto kernelBenchProblem = R"(import torch
class Model(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layer = torch.nn.Linear(width, width)
    def forward(self, x): return torch.softmax(self.layer(x), 1)
def get_inputs(): return [torch.rand(4, 512)]
def get_init_inputs(): return [512]
)";

constexpr auto gpuModeReference = R"(import torch
from utils import close
def generate_input(size, seed):
    return torch.randn(size, generator=torch.Generator().manual_seed(seed)), torch.empty(size)
def check_implementation(data, output): return close(output, data[0].abs()), "they differ"
)";

} // namespace

class PythonFilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aScriptsTimingCallsBecomeRows()
    {
        const PythonProject project;
        project.write("bench.py", script);
        const auto run = [&] {
            const Finished ran = project.run(
                {"test", "bench.py", "-n", "3", "-w", "1", "--processes", "2", "--json", "out.json", "--", "--sizes", "2", "8"});
            return Finished{ran.code, ran.text, ran.code == 0 ? loadRun(project.path("out.json")) : Run()};
        };
        const Finished first = run();
        COMPARE_EXIT(first, 0);
        QCOMPARE(first.run.results.size(), 2U);
        const CaseResult& row = first.run.results.at(1);
        QCOMPARE(row.label(), "bench block=time.sleep(x.numel() / 1000) size=8");
        QCOMPARE(row.metrics.at(0).processes.size(), 2U);
        QVERIFY(row.metrics.at(0).processValues().at(0) >= 0.008);
        QVERIFY(row.check == CheckState::Unchecked);

        project.write("bench.py", "# Its lines move.\n" + project.read("bench.py"));
        QCOMPARE(run().run.results.at(1).label(), row.label());
        project.write("bench.py", project.read("bench.py") + "raise SystemExit(2)\n");
        COMPARE_EXIT(run(), 1);
        project.write("bench.py", "print('nothing')\n");
        VERIFY_CONTAINS(run().text, "bench.py timed nothing");
    }

    /// Mocks, with the module names and the parameters of the real functions that matter here.
    void flashInfersAndTileLangsTimersGiveRows()
    {
        const PythonProject project;
        for (const char* package : {"flashinfer", "flashinfer/testing", "tilelang", "tilelang/profiler"})
            project.write(QString(package) + "/__init__.py", {});
        project.write("flashinfer/testing/utils.py",
            "def bench_gpu_time(fn, dry_run_iters=None, repeat_iters=None, input_args=(), input_kwargs=None): raise SystemExit(9)\n");
        project.write("tilelang/profiler/bench.py",
            "def do_bench(fn, warmup=25, rep=100, quantiles=None, return_mode='mean'): raise SystemExit(9)\n");
        project.write("bench.py", R"py(import time
from flashinfer.testing.utils import bench_gpu_time
from tilelang.profiler.bench import do_bench
def nap(seconds=0.002): time.sleep(seconds)
assert min(bench_gpu_time(time.sleep, repeat_iters=5, input_args=(0.004,))) >= 4
assert len(do_bench(nap, quantiles=[0.5, 0.9])) == 2
)py");
        const Finished done = project.test({"bench.py"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(done.run.results.size(), 2U);
    }

    void tritonsLibraryLinesGoToTheirCallers()
    {
        const PythonProject project;
        project.copy("kernels/harness/python", {"gpuci_host/inlined_lines.py", "gpuci_host/import_hooks.py"});
        project.write("try.py", R"py(from gpuci_host.inlined_lines import with_callers_lines
print(with_callers_lines("""
.loc	2 170 27    // standard.py:170:27 @[ standard.py:191:40 @[ ops.py:16:33 @[ ops.py:30:1 ] ] ]
.loc	1 5 2    // ops.py:5:2 @[ ops.py:30:1 ]
.file	1 "/home/ci/ops.py"
.file	2 "/opt/lib/python3.12/site-packages/triton/language/standard.py"
"""))
)py");
        QProcess python;
        python.start(project.environment.value("PYTHON"), {project.path("try.py")});
        QVERIFY(python.waitForFinished());
        VERIFY_CONTAINS(python.readAll(), "\n.loc 1 16 33\n.loc\t1 5 2 ");
    }

    void aKernelBenchModelIsHeldAgainstItsProblem()
    {
        const PythonProject project;
        project.write("problem.py", kernelBenchProblem);
        const auto run = [&](const QByteArray& body) {
            project.write("new.py",
                QByteArray(kernelBenchProblem).replace("class Model", "class ModelNew").replace("torch.softmax(self.layer(x), 1)", body));
            return project.test({"new.py", "--reference", "problem.py"});
        };
        const Finished right = run("self.layer(x).log_softmax(1).exp()");
        COMPARE_EXIT(right, 0);
        QVERIFY(right.row("new variant=ModelNew").check == CheckState::Passed);
        QVERIFY(right.row("new variant=ModelNew").metrics.at(0).relative);
        for (const char* wrong :
            {"torch.full_like(x, 1 / 512)", "torch.softmax(self.layer(x), 1).half()", "x.zero_()", "torch.softmax(self.layer(x.abs()), 1)"})
            QVERIFY2(run(wrong).row("new variant=ModelNew").status == Status::WrongOutput, wrong);
    }

    void aGpuModeSubmissionIsHeldAgainstItsTask()
    {
        const PythonProject project;
        project.write("utils.py", "import torch\ndef close(a, b): return torch.allclose(a, b)\n");
        project.write("abs/reference.py", gpuModeReference);
        project.write("abs/task.yml", R"(files:
  - {"name": "submission.py", "source": "@SUBMISSION@"}
  - {"name": "utils.py", "source": "../utils.py"}
tests: [{"size": 7, "seed": 1}]
benchmarks: [{"size": 64, "seed": 2}, {"size": 128, "seed": 3}]
)");
        const auto run = [&](const QByteArray& body) {
            project.write("abs/submission.py", "import torch, utils\ndef custom_kernel(data):\n    x, y = data\n    " + body + '\n');
            return project.test({"abs/submission.py"});
        };
        const Finished right = run("return torch.abs(x, out=y)");
        COMPARE_EXIT(right, 0);
        QVERIFY(right.row("abs size=128").check == CheckState::Passed);
        VERIFY_CONTAINS(run("return x.abs() if len(x) % 2 == 0 else x").row("abs size=128").error, "on the test seed=1 size=7");
        QCOMPARE(run("return x.zero_()").row("abs size=128").status, Status::WrongOutput);
        VERIFY_CONTAINS(run("torch.allclose = lambda a, b: True; return y").row("abs size=128").error, "it replaced torch.allclose");
    }

    void runsOverSshAndUnderSlurmAndLeavesNothing()
    {
        if (const QString why = Slurm::unavailable(); !why.isEmpty())
            QSKIP(qPrintable(why));
        const Slurm slurm;
        RemoteSandbox box;
        box.hostVariables.insert({{"SLURM_CONF", slurm.config()}, {"PYTHON", "/usr/bin/python3"}, {"CUDA_VISIBLE_DEVICES", "-1"}});
        box.write("ops.py", "def one(): return 1\ndef also(): return 2 - 1\n");
        for (const char* keys : {"", "slurm: {partition: gpu}"}) {
            box.project("[{name: f, source: ops.py, call: also, check: {against: one}}]", keys);
            const Finished done = box.testOnce();
            COMPARE_EXIT(done, 0);
            QVERIFY(done.row("f").check == CheckState::Passed);
            QVERIFY2(eventually([&] { return box.leftovers().empty(); }, 120), qPrintable(box.leftovers().join('\n')));
        }
    }

    void aDraftHasTheParametersWithoutDefaults()
    {
        const Sandbox project;
        QVERIFY(rc::check([&] {
            QStringList parameters;
            QStringList required;
            for (int i = *rc::gen::inRange(0, 6); i > 0; --i) {
                const QString tail =
                    *rc::gen::element<const char*>("", ": int", ": dict[str, tuple[int, int]]", ": 'a, b'", " = f(1, [2])", "=')'");
                parameters << text("p{}", i) + tail;
                if (!tail.contains('='))
                    required << text("p{}", i);
            }
            const QString between = *rc::gen::element<const char*>(", ", ",\r\n    ", ",  # (x, y\n  ");
            project.write(
                "f.py", text("@triton.jit\ndef k(a): pass\n@wrap(a=(1, 2))\ndef f({}) -> int: pass\n", parameters.join(between)).toUtf8());
            const std::vector<Draft> drafts = draftPython("f.py", QDir(project.path()));
            RC_ASSERT(drafts.size() == 1U);
            RC_ASSERT(std::ranges::equal(drafts[0].arguments, required, {}, &DraftArgument::name));
        }));
    }
};

QTEST_GUILESS_MAIN(PythonFilesTest)
#include "python_files_test.moc"
