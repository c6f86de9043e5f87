// The four examples of program benchmarks, as far as they can run without their hardware.

#include "core/project/project.h"
#include "tests/support/podman.h"
#include "tests/support/scripted_gpus.h"
#include "tests/support/slurm.h"
#include "tests/support/sshd.h"

#include <QStandardPaths>
#include <filesystem>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

const QString examples = GPUCI_SOURCE_DIR "/kernels/examples/";
const QString standIns = GPUCI_SOURCE_DIR "/tests/core/programs/stand-ins";

void copyExample(const Sandbox& user, const QString& name)
{
    using std::filesystem::copy_options;
    std::filesystem::copy(
        (examples + name).toStdString(), user.path().toStdString(), copy_options::recursive | copy_options::overwrite_existing);
}

} // namespace

class ExamplesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theyReadWithoutWarnings()
    {
        for (const QString name : {"cluster-suite", "rocm-library", "gpu-groups", "apple-silicon"})
            QCOMPARE(Project::load(examples + name + "/gpuci.yml").warnings, QStringList());
    }

    void clusterSuite()
    {
        if (const QString reason = Slurm::unavailable(); !reason.isEmpty())
            QSKIP(qPrintable(reason));
        const Slurm slurm;
        Sandbox user;
        user.environment.insert("SLURM_CONF", slurm.config());
        copyExample(user, "cluster-suite");
        user.replace("gpuci.yml", "host: login.cluster.example", "provider: local");
        user.replace("gpuci.yml", "partition: batch", "partition: gpu, max_jobs: 2");
        user.replace("golden/heat-1.txt", "0.80000", "0.80020");
        user.replace("golden/collatz-100.txt", "118", "119");

        const Finished done = user.test();
        COMPARE_EXIT(done, 1);
        VERIFY_CONTAINS(done.text, "65 passed, 4 failed");
        VERIFY_CONTAINS(done.row("heat STEPS=1 SCHEDULER=static").error, "at line 4");
        QCOMPARE(contentOf(done.row("collatz LIMIT=100 SCHEDULER=dynamic").artifacts.value(0)), "97 takes 118 steps\n");
        const CaseResult& extra = done.row("histogram SIZE=999983 BINS=7 SCHEDULER=dynamic");
        QCOMPARE(extra.check, CheckState::Passed);
        QCOMPARE(extra.metrics.at(1).value(), 3907);
        VERIFY_CONTAINS(done.text, "operations");
    }

    void rocmLibrary()
    {
        Sandbox user;
        user.environment.insert("PATH", standIns + ':' + user.environment.value("PATH"));
        copyExample(user, "rocm-library");
        // The CPU is no match for the gates, so it gets less to do, and one gate that it cannot pass.
        user.replace("gpuci.yml", "matvec 4096", "matvec 64");
        user.replace("gpuci.yml", "decode 2000", "decode 2");
        user.replace("gpuci.yml", "decode 200", "decode 2");
        user.replace("gpuci.yml", "reference: 1000,", "reference: 1e9,");
        const Finished done = user.results({"test", "-t", "local"});
        COMPARE_EXIT(done, 3);
        QVERIFY(done.row("unit-tests").passedAsTest());
        for (const char* gate : {"matvec", "start-to-finish", "decode"}) {
            const Comparison comparison = done.row(gate).metrics.at(0).comparison.value_or(Comparison());
            QVERIFY(comparison.fixed);
            QCOMPARE(comparison.threshold, 0.15);
        }

        user.replace("src/matvec.cc", "float sum = 0;", "float sum = zero;");
        const Finished broken = user.test({"-t", "local", "--fail-fast"});
        QCOMPARE(broken.row("unit-tests").status, Status::CompileError);
        VERIFY_CONTAINS(broken.row("unit-tests").error, "zero");
        VERIFY_CONTAINS(broken.row("unit-tests").artifacts.join(' '), "CMakeCache.txt");
    }

    void rocmKernelCompiles()
    {
        if (QStandardPaths::findExecutable("hipcc").isEmpty())
            QSKIP("there is no hipcc");
        const Sandbox user;
        copyExample(user, "rocm-library");
        user.write("gpuci.yml",
            "benchmarks: [{name: a, files: src, measure: false, timeout: 10m, env: {HIP_PLATFORM: amd}, "
            "run: hipcc -std=c++17 --offload-arch=gfx90a -c src/matvec.cc}]");
        COMPARE_EXIT(user.test(), 0);
    }

    void gpuGroups()
    {
        if (const QString reason = Podman::unavailable(); !reason.isEmpty())
            QSKIP(qPrintable(reason));
        const Podman podman;
        Sandbox user;
        podman.addTo(user);
        copyExample(user, "gpu-groups");
        user.replace("gpuci.yml", "\"nvidia/cuda:12.6.2-devel-ubuntu22.04\"",
            text("{}, runtime: podman, options: [-v, {}]", Podman::image, yaml(standIns + "/nvcc:/bin/nvcc:ro")).toUtf8());
        user.replace("gpuci.yml", "host: small-1.example", "provider: local");
        user.replace("gpuci.yml", "host: medium-1.example", "provider: local, env: {NO_CUDA_DEVICE: 1}");
        user.replace("gpuci.yml", "host: large-1.example", "provider: local");

        const Finished done = user.test({"-t", "l4", "-t", "h100"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(done.run.results.size(), 12);
        QCOMPARE(done.row("stream OPERATION=triad MEBIBYTES=256").metrics.at(0).value(), 0.256);
        const Finished skipped = user.test({"-t", "l4", "-t", "a10"});
        COMPARE_EXIT(skipped, 1);
        VERIFY_CONTAINS(skipped.text, "6 passed, 6 failed");
        COMPARE_EXIT(user.test({"-t", "l4", "-t", "b200"}), 2);
    }

    void cudaProgramCompiles()
    {
        const QFileInfo nvcc(GPUCI_NVCC);
        if (!nvcc.isExecutable())
            SKIP_OUTSIDE_CI("there is no nvcc");
        Sandbox user;
        user.environment.insert("PATH", nvcc.path() + ':' + user.environment.value("PATH"));
        user.environment.insert("CUDA_VISIBLE_DEVICES", "");
        copyExample(user, "gpu-groups");
        const Finished done = user.test({"-t", "local", "--timeout", "600"});
        VERIFY_CONTAINS(done.row("stream OPERATION=copy MEBIBYTES=256").error, "must_run, but was skipped");
        VERIFY_CONTAINS(done.text, "no CUDA device");
    }

    void appleSilicon()
    {
        RemoteSandbox user;
        user.hostVariables["PATH"] = standIns + ':' + qEnvironmentVariable("PATH");
        user.project("");
        const QByteArray targets = user.read("gpuci.yml");
        copyExample(user, "apple-silicon");
        const QByteArray example = user.read("gpuci.yml");
        user.write("gpuci.yml", targets.first(targets.indexOf("benchmarks:")) + example.sliced(example.indexOf("benchmarks:")));
        user.replace("gpuci.yml", ", 1048576", "");
        user.write("src/metal.cmake", "target_sources(logistic PRIVATE src/stand-in.cc)");
        user.write(
            "src/stand-in.cc", "#include \"logistic.h\"\ndouble iterateOnGpu(std::vector<float>& r) { iterateOnCpu(r); return 1e-4; }");

        const Finished done = user.results({"test", "--timeout", "600"});
        COMPARE_EXIT(done, 0);
        const CaseResult& gpu = done.row("logistic POINTS=65536 variant=gpu");
        QCOMPARE(gpu.metrics.at(0).relative.value_or(Estimate()).value,
            1e-4 / done.row("logistic POINTS=65536 variant=cpu").metrics.at(0).value());
        VERIFY_CONTAINS(done.text, "Speed-up over cpu");
        QCOMPARE(text("{}, {}, {}", gpu.device.name, gpu.device.arch, gpu.device.driver), "Stand-in GPU, Stand-in Chip, Metal 3");
        QCOMPARE(gpu.device.memoryBytes, 24.0 * (1 << 30));
        QCOMPARE(gpu.device.multiprocessors, 16);
        QVERIFY(done.run.results.at(0).passedAsTest());
    }
};

QTEST_GUILESS_MAIN(ExamplesTest)
#include "examples_test.moc"
