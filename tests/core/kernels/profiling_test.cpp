// tests/data/h100-tools holds what ncu and compute-sanitizer printed for the examples on an H100.
// Neither runs without a GPU, so scripts replay that; tests/bench/gpu_checks.py runs the real ones.

#include "core/kernels/build/listing.h"
#include "core/kernels/profiling/counters.h"
#include "core/kernels/profiling/sanitizer_log.h"
#include "core/result/result_json.h"
#include "core/text/input_error.h"
#include "tests/support/scripted_gpus.h"
#include "tests/support/sshd.h"

#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

QString recorded(const QString& name)
{
    return contentOf(GPUCI_SOURCE_DIR "/tests/data/h100-tools/" + name);
}

/// The recorded table, with these kernels' rows.
QString launchesOf(const QStringList& kernels)
{
    const QStringList lines = recorded("counters.csv").split('\n');
    QStringList kept = lines.first(2);
    for (const QString& kernel : kernels)
        kept << (kernel == "gpuci_empty" ? lines.filter("saxpy").first().replace("saxpy", kernel) : lines.filter(kernel).first());
    return kept.join('\n');
}

/// Logs its words, runs the program that ends them, and then plays its part.
void standIn(Sandbox& box, const char* variable, const QString& script)
{
    writeScript(box.path(variable),
        "here=$(dirname \"$0\"); echo \"$*\" >>\"$here/words\"\n"
        "for word; do case $last in --log-file) log=$word ;; --export) report=$word.ncu-rep ;; --tool) tool=$word ;; esac; last=$word; "
        "done\n"
        "case $* in *'--page source'*) exec cat \"$here/page.csv\" ;; esac\n"
        "if [ \"$1\" = --import ]; then exec cat \"$here/counters.csv\"; fi\n"
        "while [ $# -gt 3 ]; do shift; done; \"$@\" || exit\n"
            + script);
    box.environment.insert(variable, box.path(variable));
}

} // namespace

class ProfilingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        if (QString(GPUCI_NVCC).isEmpty() && QByteArray(QTest::currentTestFunction()).endsWith("OnAHost"))
            SKIP_OUTSIDE_CI("there is no nvcc");
    }

    void namesWhatBoundsAKernel_data()
    {
        QTest::addColumn<QString>("bound");
        QTest::newRow("transpose_naive") << "uncoalesced stores: they use 25%";
        QTest::newRow("transpose_tiled") << "latency: memory runs at 53%";
        QTest::newRow("sgemm_naive<0>") << "uncoalesced loads";
        QTest::newRow("sgemm_naive<1>") << "L1 and shared memory"; // its broadcasts waste nothing
        QTest::newRow("sgemm_tiled") << "L1 and shared memory, at 91%";
        QTest::newRow("sgemm_registers") << "the size of its grid";
        QTest::newRow("convolve") << "bank conflicts, which make 49%";
        QTest::newRow("sum_atomic") << "latency and by DRAM bandwidth, at 61%";
        QTest::newRow("xmma_gemm") << "latency and by compute";
    }

    void namesWhatBoundsAKernel()
    {
        QFETCH(const QString, bound);
        VERIFY_CONTAINS(readCounters(launchesOf({QTest::currentDataTag()})).at(0).bound, "Bound by " + bound);
    }

    void addsUpALaunchersKernels()
    {
        const Profile both = readCounters(launchesOf({"saxpy", "sgemm_tiled"})).at(0);
        QCOMPARE(both.kernel, "sgemm_tiled<16, float>");
        QCOMPARE(both.flops, (2.0 * 1024 * 1024 * 1024) + *readCounters(launchesOf({"saxpy"})).at(0).flops);
        QCOMPARE(readCounters(launchesOf({"transpose_naive"})).at(0).flops, std::nullopt);
        QCOMPARE(readCounters(launchesOf({"transpose_naive"})).at(0).stalls.at(0).reason, "long_scoreboard");
        QCOMPARE(readCounters(launchesOf(QStringList(mostProfiledLaunches, "saxpy"))).at(0).bytes, std::nullopt);

        const std::vector<Profile> blocks = readCounters(launchesOf({"gpuci_empty", "saxpy", "gpuci_empty"}));
        QCOMPARE(blocks.size(), 2U);
        VERIFY_CONTAINS(blocks[0].problem, "no kernel");
        QCOMPARE(blocks[1].kernel, "saxpy");
    }

    void readsCutOffOutput()
    {
        const QString table = launchesOf({"saxpy", "convolve"});
        const QString log = recorded("memcheck.txt");
        QVERIFY(rc::check([&] {
            for (const Profile& profile : readCounters(table.left(*rc::gen::inRange<qsizetype>(0, table.size()))))
                RC_ASSERT(profile.launches > 0 && !profile.bound.contains("nan"));
            RC_ASSERT(!isCleanReport(log.left(*rc::gen::inRange<qsizetype>(0, log.size()))));
        }));
    }

    void findingsLeadWithTheUsersLine()
    {
        const QStringList files{"src/other.cu", "my café/transpose.cu"};
        const QStringList races = readFindings("racecheck", recorded("racecheck.txt").repeated(2), files);
        QCOMPARE(races.size(), 1);
        QVERIFY(races[0].startsWith("my café/transpose.cu:17: racecheck: Race reported"));
        VERIFY_CONTAINS(races[0], "transpose.cu:20");
        QVERIFY(readFindings("memcheck", recorded("memcheck.txt"), {}).at(0).startsWith("memcheck: Invalid __global__ read"));
        QVERIFY(readFindings("memcheck", recorded("clean.txt"), files).isEmpty());
        QVERIFY(isCleanReport(recorded("clean.txt")) && !isCleanReport(recorded("racecheck.txt")) && !isCleanReport({}));
    }

    void aListingHoldsOneKernelWithoutAddresses()
    {
        const QString sass =
            "\n.text.first:\n  /*0000*/ EXIT ;\n.L_x_0:\n//------ .text.k\n  .align 128\n.text.k:\n  /*0000*/  LDC R1, c[0x0][0x28] ;\n"
            ".L_x_8:\n  /*0070*/ @!P0 BRA `(.L_x_8) ;\n  /*00a0*/ NOP;\n.L_x_14:\n";
        QCOMPARE(readListing(sass, "k").instructions, "LDC R1, c[0x0][0x28]\nL0:\n@!P0 BRA (L0)\n");
        QVERIFY(readListing(sass, "gpuci_call").instructions.startsWith("first:\nEXIT\nk:\n"));
        QCOMPARE(readListing({}, "k").language, "");
    }

    void ceilingsAreMeasuredOnce()
    {
        const Sandbox box;
        box.write("k.cl", "__kernel void k(__global double* x) { x[get_global_id(0)] *= 2; }");
        box.write("gpuci.yml", "benchmarks: [{name: k, source: k.cl, args: {x: {size: 64}}, grid: 1, block: 64, bytes: 1024, flops: 64}]");
        const Finished renewed = box.results({"calibrate", "--rounds", "1", "--processes", "2", "-n", "1", "-w", "0"});
        VERIFY_CONTAINS(renewed.text, "ceilings");
        const Finished again = box.test();
        QVERIFY(!again.text.contains("finding the device's ceilings"));
        const Ceilings ceilings = again.row("k").device.ceilings.value();
        QVERIFY(ceilings.bandwidth > 0 && ceilings.fp32 > 0 && ceilings.fp64 > 0 && again.row("k").doublePrecision);
    }

    void profilesOnAHost()
    {
        ScriptedGpus box;
        const auto profile = [&] { return box.results({"profile", "k", "-n", "3", "-w", "1", "--processes", "1"}); };
        box.write("counters.csv", launchesOf({"transpose_naive"}).toUtf8());
        standIn(box, "NCU", "echo report >\"$report\"");
        const Finished done = profile();
        COMPARE_EXIT(done, 0);
        VERIFY_CONTAINS(done.text, "Bound by uncoalesced stores");
        QCOMPARE(contentOf(done.row("k").profile.value().report), "report\n");
        VERIFY_CONTAINS(box.read("words"), "--clock-control none");
        box.write("counters.csv", launchesOf({"transpose_naive"}).replace("dram__bytes_", "dram__bytes_op_").toUtf8()); // as on sm_120
        QCOMPARE(profile().row("k").profile.value().bytes.value(), done.row("k").profile.value().bytes.value());

        standIn(box, "NCU", "echo '==ERROR== ERR_NVGPUCTRPERM - The user does not have permission' >\"$log\"; exit 1");
        VERIFY_CONTAINS(profile().text, "NVreg_RestrictProfilingToAdminUsers=0");
        box.environment.insert("NCU", box.path("none"));
        const Finished without = profile();
        COMPARE_EXIT(without, 0);
        for (const char* words : {"has no Nsight Compute", "Registers", "100.0 µs"})
            VERIFY_CONTAINS(without.text, words);
    }

    void profilesOnlyTheLongestOfManyLaunchesOnAHost()
    {
        TracedGpus box;
        box.write("c.cu", "__global__ void step(float* x) { }\nvoid many(float* x) { for (int i = 0; i < 40; ++i) step<<<1, 32>>>(x); }");
        box.writeHostBenchmark("name: c, source: c.cu, call: many, args: {x: {size: 32}}");
        QStringList launches(40, "saxpy");
        launches[35] = "sgemm_tiled";
        box.write("all.csv", launchesOf(launches).toUtf8());
        box.write("one.csv", launchesOf({"sgemm_tiled"}).toUtf8());
        standIn(box, "NCU",
            "echo report >\"$report\"; case $(tail -1 \"$here/words\") in *'--set full'*'--launch-skip 35 --launch-count 1 '*) table=one "
            ";; "
            "*'--set full'*) exit 1 ;; *) table=all ;; esac; cp \"$here/$table.csv\" \"$here/counters.csv\"");
        const Finished done = box.results({"profile", "c", "-n", "3", "-w", "1", "--processes", "1"});
        const Profile profile = done.row("c").profile.value();
        QVERIFY2(
            profile.kernel.startsWith("sgemm_tiled") && profile.launches == 40 && !profile.bytes && !profile.flops, qPrintable(done.text));
    }

    void quotesHotLinesButNoPrivateOnesOnAHost()
    {
        ScriptedGpus box;
        box.write("counters.csv", launchesOf({"saxpy", "transpose_naive"}).toUtf8());
        box.write("page.csv",
            contentOf(GPUCI_SOURCE_DIR "/tests/data/h200-tools/uncoalesced.csv")
                .replace("planted.cu", "scale.h")
                .replace("\n\"16\"", "\n\"1\"")
                .toUtf8());
        standIn(box, "NCU", "echo report >\"$report\"");
        const auto profile = [&] { return box.results({"profile", "k", "-n", "3", "-w", "1", "--processes", "1", "--markdown", "r.md"}); };
        QCOMPARE(profile().row("k").profile.value().lines.at(0).source, "#define SCALE 2");
        VERIFY_CONTAINS(box.read("r.md"), "| `scale.h:1` | `#define SCALE 2` |");
        box.write(".gitignore", "scale.h\n");
        const Finished hidden = profile();
        QCOMPARE(hidden.row("k").profile.value().lines.at(0).line, 1);
        QVERIFY(!(hidden.text + box.read("r.md") + toJson(hidden.run)).contains("SCALE 2"));
    }

    void profilesTheFirstCaseThatFitsOnAHost()
    {
        ScriptedGpus box;
        box.environment.insert("NCU", box.path("none"));
        box.replace("gpuci.yml", "grid: 100", "matrix: {G: [300, 100, 200], where: [G < 300 || SM_COUNT > 7]}, bytes: 1000, grid: G");
        COMPARE_EXIT(box.test({"--save-baseline", "main"}), 0);
        box.replace("gpuci.yml", "100, 200", "200, 100");
        box.replace("gpuci.yml", "bytes: 1000", "bytes: 500");
        const Finished done = box.results({"profile", "k", "--baseline", "main", "-n", "3", "-w", "1", "--processes", "2"});
        QCOMPARE(done.run.results.size(), 1U);
        QCOMPARE(done.row("k G=200").counterpart.value().bytes, 1000.0);
        QVERIFY(done.run.comparison.value().removed.empty());
    }

    void sanitizesOnAHost()
    {
        ScriptedGpus box;
        standIn(box, "COMPUTE_SANITIZER", "cp \"$here/$tool.txt\" \"$log\"");
        box.write("memcheck.txt", recorded("clean.txt").toUtf8());
        box.write("racecheck.txt", recorded("racecheck.txt").replace("transpose.cu", "k.cu").toUtf8());
        const Finished raced = box.test({"--sanitize"});
        COMPARE_EXIT(raced, 1);
        QVERIFY(raced.row("k").error.startsWith("k.cu:17: racecheck") && raced.row("k").metrics.empty());

        box.write("racecheck.txt", {});
        VERIFY_CONTAINS(box.test({"--sanitize"}).row("k").error, "racecheck could not check it");
        box.write("racecheck.txt", "========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)\n");
        QVERIFY(box.test({"--sanitize"}).row("k").sanitized);
        QVERIFY(!box.test().row("k").sanitized);

        box.environment.insert("COMPUTE_SANITIZER", box.path("none"));
        COMPARE_EXIT(box.test({"--sanitize"}), 1);
        box.write("k.cl", "__kernel void k(__global float* x) { }");
        COMPARE_EXIT(box.test({"k.cl", "--sanitize"}), 2);
    }
};

QTEST_GUILESS_MAIN(ProfilingTest)
#include "profiling_test.moc"
