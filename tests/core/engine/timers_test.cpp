// The CUDA timers, calls and timed blocks, in the real harness on a scripted driver, runtime and CUPTI.

#include "core/result/tuning.h"
#include "tests/support/scripted_gpus.h"

#include <QRegularExpression>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

// One function serves every test, so that it is compiled once.
constexpr auto launcher = R"(
enum { Kernels, Transfers, TwoStreams, Waits, Nothing, BadLaunch, One, EscapesLater, Cached };
__global__ void hungry(float* x) { __shared__ float cells[999]; cells[int(*x)] = 1; __syncthreads(); *x = cells[5]; }
__global__ void first(float* x) { }
__global__ void second(float* x) { }
void launch(float* x, int mode, int blocks, cudaStream_t stream)
{
    static cudaStream_t other = nullptr;
    if (other == nullptr)
        cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    static int calls = 0;
    static const int firstBlocks = blocks;
    if (mode == Nothing)
        return;
    if (mode < 0)
        hungry<<<1, 1>>>(x);
    if (mode == One || mode == Cached)
        return second<<<mode == One ? blocks : firstBlocks, 32, 0, other>>>(x);
    first<<<100, mode == BadLaunch ? 2048 : 32, 0, stream>>>(x);
    if (mode == Transfers) {
        cudaMemsetAsync(x, 0, 60000, stream);
        cudaMemcpyAsync(x, x + 15000, 40000, cudaMemcpyDeviceToDevice, stream);
        return;
    }
    if (mode == Waits)
        cudaDeviceSynchronize();
    second<<<blocks, 32, 0, mode == TwoStreams || (mode == EscapesLater && ++calls > 5) ? other : stream>>>(x);
    first<<<100, 32, 0, stream>>>(x);
}
)";

// Host code keeps events only if the host's clock reads no more than they do. Its launches are
// of some 30 ms, which take no real time, so that a busy machine cannot tip that choice.
constexpr auto program = R"(
#include <signal.h>
#include <string>
__global__ void k() { }
int main()
{
    const std::string mode = getenv("MODE") ? getenv("MODE") : "";
    int warmups = 0;
    GPUCI_WARMUP_START()
        k<<<5000, 32>>>();
        ++warmups;
    GPUCI_WARMUP_END()
    GPUCI_BENCHMARK_START("load")
        k<<<30000, 32>>>();
    GPUCI_BENCHMARK_END()
    if (mode == "crash")
        raise(SIGKILL);
    if (mode == "exit")
        return 3;
    k<<<7000, 32>>>();
    GPUCI_BENCHMARK_START("solve") // solve
        if (mode == "leave") break; // solve
        k<<<20000, mode == "bad launch" ? 2048 : 32>>>(); // solve
        k<<<11000, 32>>>(); // solve
    GPUCI_BENCHMARK_END() // solve
    if (mode == "record") {
        gpuci_record_time(warmups);
        gpuci_record_time(-1);
    }
}
)";

class Calls : public TracedGpus {
public:
    enum Mode { Kernels, Transfers, TwoStreams, Waits, Nothing, BadLaunch, One, EscapesLater, Cached };

    explicit Calls(Mode mode, int blocks = 600)
    {
        write("c.cu", launcher);
        writeHostBenchmark(
            QString("name: c, source: c.cu, call: launch, args: {x: {size: 25000}, mode: %1, blocks: %2}").arg(mode).arg(blocks).toUtf8());
    }
};

class Blocks : public TracedGpus {
public:
    Blocks()
    {
        write("p.cu", program);
        writeHostBenchmark("name: p, source: p.cu");
    }
};

/// The distinct samples, in microseconds. Events answer in single precision, so they are rounded to 10 ns.
QString microseconds(const std::vector<Samples>& processes)
{
    QStringList all;
    for (const Samples& process : processes)
        for (const double seconds : process)
            all << QString::number(std::round(seconds * 1e8) / 100, 'g', 10);
    all.removeDuplicates();
    return all.join(' ');
}

/// Such as "cupti (serial) 100", or else what went wrong.
QString timing(const CaseResult& row)
{
    return row.metrics.empty() ? row.error : row.timerWithMode() + ' ' + microseconds(row.metrics.front().processes);
}

Comparison comparisonOf(const CaseResult& row)
{
    return row.metrics.at(0).comparison.value();
}

QString shares(const CaseResult& row)
{
    QStringList all;
    for (const KernelShare& each : row.shares)
        all << each.kernel + ' ' + QString::number(each.share);
    return all.join(", ");
}

} // namespace

class TimersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        if (QString(GPUCI_NVCC).isEmpty())
            SKIP_OUTSIDE_CI("there is no nvcc");
        if (!QFile::exists(TracedGpus::cupti))
            SKIP_OUTSIDE_CI("the CUDA toolkit has no cupti.h");
    }

    void aKernelTakesItsRecordsSpan()
    {
        // Neither restoring x, the flush, the gate, the gaps between them nor what serial records add count.
        const TracedGpus box;
        const Finished done = box.results({"test", "-n", "200", "-w", "5", "--processes", "2"});
        COMPARE_EXIT(done, 0);
        const CaseResult& row = done.row("k");
        QCOMPARE(row.cache, "cold");
        QCOMPARE(timing(row), "cupti (serial) 100");
        QCOMPARE(row.metrics.at(0).processes.at(1).size(), 200U);
        QCOMPARE(row.conditions.at(0).warmupRuns, 5);
        QCOMPARE(row.conditions.at(0).floorSeconds.value(), 1e-6);

        QCOMPARE(timing(box.test({"--timer", "events"}).row("k")), "events (aligned) 100");
        QCOMPARE(box.test({"--timer", "wall"}).row("k").timer, "wall");
    }

    void allLaunchesShareOneScale()
    {
        TracedGpus box;
        box.environment.insert("SCRIPTED_CUPTI_BLOCK", "10");
        box.replace("gpuci.yml", "grid: 100", "matrix: {G: [100, 262144]}, grid: G");
        const Finished done = box.test();
        QCOMPARE(timing(done.row("k G=100")), "cupti (serial) 100");
        QCOMPARE(timing(done.row("k G=262144")), "cupti (serial) 262144");
    }

    void storedRowsKeepTheirTimer()
    {
        // As the first release wrote them.
        TracedGpus box;
        box.environment.insert("SCRIPTED_CUPTI_BLOCK", "10");
        COMPARE_EXIT(box.judge({"--save-baseline", "main"}), 0);
        box.write("old.json", QString(box.read(".gpuci/baselines/main.json")).remove("serial").toUtf8());
        const Finished done = box.judge({"--baseline", "old.json", "--stored"});
        QCOMPARE(timing(done.row("k")), "cupti 100.99");
        QVERIFY(comparisonOf(done.row("k")).verdict != Verdict::NotComparable);
    }

    void everyRunStartsFromTheSameState()
    {
        TracedGpus box;
        box.environment.insert("SCRIPTED_LOG", box.path("log"));
        box.write("k.cu", "__device__ int next;\n__global__ void k(float* x, int n) { x[atomicAdd(&next, 1)] = 0; }");
        COMPARE_EXIT(box.test(), 0);
        QString events;
        for (const QString& line : QString(box.read("log")).split('\n'))
            events += line.startsWith("reading") ? "" : line.section(" GPU", 0, 0) + ',';
        VERIFY_CONTAINS(events, "variable next,");
        VERIFY_CONTAINS(events, QString("copy,unpin,launch,").repeated(4));
    }

    void aLaunchFromTheDeviceIsLinkedAndTimedByEvents()
    {
        const TracedGpus box;
        box.write("k.cu", "__global__ void child(float* x) { *x = 1; }\n__global__ void k(float* x, int n) { child<<<1, 1>>>(x); }");
        box.replace("gpuci.yml", "source", "kernel: k, source");
        QCOMPARE(timing(box.test().row("k")), "events (aligned) 100");
    }

    void withoutCuptiEventsServe_data()
    {
        QTest::addColumn<QString>("variable");
        QTest::newRow("no such library") << "GPUCI_CUPTI";
        QTest::newRow("another profiler has it") << "SCRIPTED_CUPTI_TAKEN";
        QTest::newRow("not permitted") << "SCRIPTED_CUPTI_DENIED";
        QTest::newRow("no records") << "SCRIPTED_CUPTI_SILENT";
    }

    void withoutCuptiEventsServe()
    {
        QFETCH(const QString, variable);
        TracedGpus box;
        QCOMPARE(timing(box.test({"--save-baseline", "main"}).row("k")), "cupti (serial) 100");
        box.environment.insert(variable, "1");
        const Finished done = box.judge({"--baseline", "main", "--no-shortcut"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(timing(done.row("k")), "events 102");
        QCOMPARE(microseconds(comparisonOf(done.row("k")).baselineProcesses), "102");
    }

    void lostRecordsMoveOnlyThatPairToEvents_data()
    {
        QTest::addColumn<QString>("variable");
        QTest::addColumn<QString>("blocks");
        QTest::newRow("the candidate's is dropped") << "SCRIPTED_CUPTI_DROPS" << "300";
        QTest::newRow("the baseline's is dropped") << "SCRIPTED_CUPTI_DROPS" << "400";
        QTest::newRow("they have no times") << "SCRIPTED_CUPTI_UNTIMED" << "300";
    }

    void lostRecordsMoveOnlyThatPairToEvents()
    {
        QFETCH(const QString, variable);
        QFETCH(const QString, blocks);
        TracedGpus box;
        box.write("gpuci.yml",
            "benchmarks:\n- {name: k, source: k.cu, args: {n: 64}, matrix: {G: [1, 10]}, grid: 40*G, block: 64}\n"
            "- {name: other, source: k.cu, args: {n: 64}, grid: 100, block: 64}\n");
        COMPARE_EXIT(box.test({"--save-baseline", "main"}), 0);
        box.replace("gpuci.yml", "40*G", "30*G");
        box.environment.insert(variable, blocks);
        const Finished done = box.judge({"--baseline", "main"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(timing(done.row("k G=10")), "events (aligned) 300");
        QCOMPARE(timing(done.row("k G=1")), "cupti (serial) 30");
        QCOMPARE(microseconds(comparisonOf(done.row("k G=10")).baselineProcesses), "400");
        QCOMPARE(microseconds(comparisonOf(done.row("k G=1")).baselineProcesses), "40");
        QVERIFY(done.row("k G=10").metrics.at(0).processes.size() >= 5);
        QCOMPARE(timing(done.row("other")), "cupti (serial) 100");
    }

    void aCallLastsFromItsFirstWorkToItsLast()
    {
        const CaseResult kernels = Calls(Calls::Kernels).test().row("c");
        QCOMPARE(timing(kernels), "cupti 804"); // with the two gaps between its launches
        QCOMPARE(shares(kernels), "second 0.75, first 0.25");
        QCOMPARE(kernels.warnings, QStringList());

        const CaseResult transfers = Calls(Calls::Transfers).test().row("c");
        QCOMPARE(timing(transfers), "cupti 204");
        QCOMPARE(shares(transfers), "first 0.5, [memset] 0.3, [copy] 0.2");

        // The other stream does not wait for the gate, so its kernel covers the other two.
        QCOMPARE(timing(Calls(Calls::TwoStreams).test().row("c")), "cupti 600");
    }

    void aCallFallsBackToEvents()
    {
        const CaseResult large = Calls(Calls::Kernels, 40000).test().row("c");
        QCOMPARE(timing(large), "events (aligned) 40204");
        QCOMPARE(large.shares.at(0).kernel, "second");

        Calls denied(Calls::Kernels, 30000);
        denied.environment.insert("SCRIPTED_CUPTI_DENIED", "1");
        QCOMPARE(timing(denied.test().row("c")), "events 30206");
    }

    void aCallIsNotTimedByWhatIsLeftOfItsRecords()
    {
        Calls box(Calls::TwoStreams, 30000);
        box.environment.insert("SCRIPTED_CUPTI_DROPS", "30000");
        // Events would miss the other stream, so only the host's clock is left.
        const CaseResult row = box.test().row("c");
        QVERIFY2(row.timer == "wall", qPrintable(timing(row)));
        VERIFY_CONTAINS(row.warnings.join(' '), "timed by the host's clock");
    }

    void aCallOfOneKernelIsTimedAsThatKernel()
    {
        const CaseResult row = Calls(Calls::One, 40000).test().row("c");
        QCOMPARE(timing(row), "cupti (serial) 40000");
        QCOMPARE(row.code.sharedBytes, 0.0); // not those of the kernel that it did not launch
        QCOMPARE(Calls(Calls::One).results({"compile"}).row("c").code.sharedBytes, 3996.0);
    }

    void workThatLeavesTheStreamLaterIsStillTimed()
    {
        const CaseResult row = Calls(Calls::EscapesLater, 30000).test({"-n", "10"}).row("c");
        QVERIFY2(row.timer == "wall", qPrintable(timing(row)));
    }

    void callsDoNotShareStaticState()
    {
        const Calls box(Calls::Cached, 600);
        box.replace("gpuci.yml", "blocks: 600}", "blocks: B}, matrix: {B: [600, 900]}");
        const Finished done = box.test();
        QCOMPARE(timing(done.row("c B=600")), "cupti (serial) 600");
        QCOMPARE(timing(done.row("c B=900")), "cupti (serial) 900");
    }

    void aCallThatWaitsSaysSo()
    {
        const CaseResult row = Calls(Calls::Waits).test().row("c");
        QCOMPARE(timing(row), "cupti 804");
        VERIFY_CONTAINS(row.warnings.join(' '), "it waits for the device");
    }

    void aCallThatLaunchesNothingFails()
    {
        VERIFY_CONTAINS(timing(Calls(Calls::Nothing).test().row("c")), "Does the timed code put work on the device?");
        VERIFY_CONTAINS(timing(Calls(Calls::BadLaunch).test().row("c")), "invalid configuration argument");
    }

    void eachBlockGivesARow()
    {
        // Neither the warm-up block nor the launch between the blocks counts.
        Blocks box;
        const Finished done = box.results({"test", "-n", "3", "-w", "1", "--processes", "2"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(done.run.results.size(), 2U);
        QCOMPARE(timing(done.row("p block=load")), "cupti (serial) 30000");
        QCOMPARE(timing(done.row("p block=solve")), "events (aligned) 31002");
        QCOMPARE(done.row("p block=solve").metrics.at(0).processes.at(1).size(), 3U);

        // It records how often its warm-up block ran, as milliseconds.
        box.environment.insert("MODE", "record");
        const CaseResult recorded = box.results({"test", "-n", "3", "-w", "4", "--processes", "1"}).row("p block=recorded");
        QCOMPARE(microseconds(recorded.metrics.at(0).processes), "4000");
        QCOMPARE(recorded.conditions.at(0).invalidRuns, 1);
    }

    void eachBlockHasItsOwnTimer()
    {
        Blocks box;
        box.environment.insert("SCRIPTED_CUPTI_DROPS", "11000");
        const Finished done = box.test();
        QCOMPARE(timing(done.row("p block=solve")), "events (aligned) 31002");
        QCOMPARE(timing(done.row("p block=load")), "cupti (serial) 30000");
    }

    void aProgramThatEndsBadlyGivesNoTime_data()
    {
        QTest::addColumn<QString>("error");
        QTest::newRow("crash") << "killed by a signal";
        QTest::newRow("exit") << "exited with status 3";
        QTest::newRow("leave") << "without completing a timed block";
        QTest::newRow("bad launch") << "in or before a timed block: invalid configuration argument";
    }

    void aProgramThatEndsBadlyGivesNoTime()
    {
        QFETCH(const QString, error);
        Blocks box;
        box.environment.insert("MODE", QTest::currentDataTag());
        const Finished done = box.test();
        COMPARE_EXIT(done, 1);
        QCOMPARE(done.run.results.size(), 1U);
        QCOMPARE(done.row("p").status, Status::RuntimeError);
        QVERIFY(done.row("p").metrics.empty());
        VERIFY_CONTAINS(done.row("p").error, error);
    }

    void aLostBlockFailsTheRun()
    {
        const Blocks box;
        COMPARE_EXIT(box.test({"--save-baseline", "main"}), 0);
        box.write("p.cu", QString(program).remove(QRegularExpression(".*// solve\n")).toUtf8());
        const Finished done = box.judge({"--baseline", "main"});
        COMPARE_EXIT(done, 1);
        QCOMPARE(comparisonOf(done.row("p block=load")).verdict, Verdict::Same);
        VERIFY_CONTAINS(done.row("p block=solve").error, "the baseline measured it");
    }

    void aRenamedBlockIsPaired()
    {
        const Blocks box;
        COMPARE_EXIT(box.test({"--save-baseline", "main"}), 0);
        box.replace("p.cu", "\"solve\"", "\"iterate\"");
        const Finished same = box.judge({"--baseline", "main"});
        COMPARE_EXIT(same, 0);
        QCOMPARE(comparisonOf(same.row("p block=iterate")).verdict, Verdict::Same);
        QCOMPARE(microseconds(comparisonOf(same.row("p block=iterate")).baselineProcesses), "31002");

        // The pairing is a guess, so it cannot prove a regression. Nor may it hide one.
        box.replace("p.cu", "11000", "22000");
        const Finished slower = box.judge({"--baseline", "main"});
        COMPARE_EXIT(slower, 4);
        QCOMPARE(comparisonOf(slower.row("p block=iterate")).verdict, Verdict::NotComparable);
    }

    void eachGpuOfAHostIsTuned()
    {
        const TracedGpus box;
        box.write("t.cu", "template <int U> __global__ void k(const float* x) { }"); // no output, since the scripted GPU computes none
        box.write("gpuci.yml",
            "targets: [{name: a, provider: local, device: all}]\n"
            "benchmarks: [{name: k, source: t.cu, kernel: k<U>, args: {x: {size: 64}}, tune: [U, G, B], block: B, grid: G * U,\n"
            "  matrix: {U: [2, 1], G: [300, 100, 200], B: [64, 2048], where: [G * CC > 9000]}}]");
        const Finished done = box.results({"tune", "--processes", "2"});
        COMPARE_EXIT(done, 0);
        QCOMPARE(done.run.tuning->searches.size(), 2U);
        for (const Search& search : done.run.tuning->searches) {
            QCOMPARE(describe(search.winner()->configuration), "B=64 G=200 U=1");
            QCOMPARE(search.finalist(search.present)->ratio.value().value, 3.0);
            QCOMPARE(std::ranges::count(search.evaluations, Status::Skipped, &Evaluation::status), 4);
        }
    }
};

QTEST_GUILESS_MAIN(TimersTest)
#include "timers_test.moc"
