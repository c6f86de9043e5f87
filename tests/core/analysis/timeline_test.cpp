// Timelines: from made-up records, and from the real harness on the scripted driver and CUPTI, which records no calls.

#include "core/analysis/timeline.h"
#include "core/host/spans.h"
#include "core/report/report.h"
#include "core/result/result_json.h"
#include "remote/text.h"
#include "tests/support/scripted_gpus.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

/// In microseconds.
QString record(const char* kind, qint64 start, qint64 length, int lane, int launch, const char* name)
{
    constexpr qint64 epoch = 1'700'000'000'000'000'001;
    return text("{} {} {} {} {} 0 {}\n", kind, epoch + (1000 * start), epoch + (1000 * (start + length)), lane, launch, name);
}

QString launches(int count, qint64 period, qint64 length)
{
    QString all;
    for (int i = 0; i < count; ++i)
        all +=
            record("call", i * period, 1, 99, i, "cudaLaunchKernel_v7000") + record("kernel", (i * period) + 5, length, 7, i, "_Z4stepPf");
    return all;
}

Profile profileOf(const QString& records, std::optional<double> hostMicroseconds, int profiledLaunches = 0)
{
    Timeline timeline = readSpans({records});
    if (hostMicroseconds)
        timeline.hostSeconds = *hostMicroseconds / 1e6;
    Profile profile;
    profile.bound = "Bound by compute.";
    profile.launches = profiledLaunches;
    addTimeline(profile, timeline);
    return profile;
}

QJsonArray eventsOf(const Profile& profile)
{
    Run run;
    run.results.emplace_back().profile = profile;
    return QJsonDocument::fromJson(render(Format::Trace, run))["traceEvents"].toArray();
}

constexpr auto hostCode = R"(#include <unistd.h>
extern "C" int cuInit(unsigned);
__global__ void step(float* x) { }
void launch(float* x, int blocks, int pause)
{
    for (int i = 0; i < 20; ++i) {
        step<<<blocks, 32>>>(x);
        usleep(pause);
    }
    cudaMemsetAsync(x, 0, 1000);
}
#ifdef WHOLE
int main() { cuInit(0); launch(nullptr, 1, 0); return cudaDeviceSynchronize(); }
#endif
)";

} // namespace

class TimelineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        if (!QFile::exists(TracedGpus::cupti) && QByteArray(QTest::currentTestFunction()).endsWith("OnAHost"))
            SKIP_OUTSIDE_CI("there is no nvcc or CUPTI");
    }

    void saysWhatTheLimitIs_data()
    {
        QTest::addColumn<QString>("records");
        QTest::addColumn<double>("host"); // 0 for a whole program
        QTest::addColumn<QString>("sentence");
        QTest::newRow("launches") << launches(100, 10, 2) << 400.0
                                  << "Launch-bound: the host takes 400.0 µs for its 100 launches, which the GPU runs in 200.0 µs";
        QTest::newRow("only the tracer is slow") << launches(100, 10, 4) << 400.0 << "Bound by compute.";
        QTest::newRow("records lost") << launches(10, 10, 4) + "lost\n" << 400.0 << "Bound by compute.";
        QTest::newRow("host") << launches(2, 5000, 10) << 5000.0 << "Bound by the host: a run takes it 5.000 ms";
        QTest::newRow("copies") << launches(1, 0, 10) + record("copy", 20, 90, 7, 5, "copy to the host") << 100.0 << "Bound by copies";
        QTest::newRow("hidden copies") << launches(1, 0, 100) + record("copy", 10, 90, 8, 5, "copy to the host") << 9.0
                                       << "Bound by compute.";
        QTest::newRow("a program's launches") << launches(100, 10, 2) << 0.0 << "Launch-bound: between its 100 launches";
        QTest::newRow("a program's pauses") << launches(3, 9000, 100) << 0.0 << "Bound by the host, which leaves the GPU idle for 98%";
        QTest::newRow("a busy program") << launches(100, 50, 48) << 0.0 << "Bound by compute.";
    }

    void saysWhatTheLimitIs()
    {
        QFETCH(const QString, records);
        QFETCH(const double, host);
        QFETCH(const QString, sentence);
        const QString bound = profileOf(records, host > 0 ? std::optional(host) : std::nullopt).bound;
        QVERIFY2(bound.startsWith(sentence), qPrintable(bound));
    }

    void diagnosesNoEarlyKernelInPlaceOfTheLongest()
    {
        const auto endingWith = [](qint64 length, const char* name) {
            return profileOf(launches(40, 10, 10) + record("kernel", 405, length, 7, 40, name), 100, 32);
        };
        for (const Profile& profile : {endingWith(11, "_Z4gemmPf"), endingWith(500, "_Z4stepPf")}) {
            QCOMPARE(profile.bound, "");
            VERIFY_CONTAINS(profile.problem, "is launch 41 of 41, and only the first 32");
        }
        QCOMPARE(endingWith(9, "_Z4gemmPf").bound, "Bound by compute.");
        QCOMPARE(endingWith(12, "_Z4stepPf").bound, "Bound by compute.");
    }

    void overlappingStreamsCountOnce()
    {
        const Timeline timeline = *profileOf(record("call", -50, 40, 99, 8, "cudaMalloc") + launches(2, 30, 10)
                + record("kernel", 10, 10, 8, 9, "other") + record("call", 60, 9, 99, 10, "cuCtxSynchronize"),
            1)
                                       .timeline;
        QCOMPARE(timeline.spans.size(), 5U);
        QCOMPARE(timeline.spans[0].name + ' ' + timeline.spans[1].name, "cudaLaunchKernel step");
        QCOMPARE(text("{} {} {:.1f} {:.1f} {:.1f}", timeline.kernels, timeline.streams, timeline.busySeconds * 1e6, timeline.seconds * 1e6,
                     timeline.longestGap * 1e6),
            "3 2 25.0 40.0 15.0");
    }

    /// Perfetto drops a slice that overlaps another on its thread.
    void noTrackOfATraceOverlaps()
    {
        QVERIFY(rc::check([] {
            QString records;
            const int count = *rc::gen::inRange(0, 40);
            for (int i = 0; i < count; ++i)
                records += record("kernel", *rc::gen::inRange(0, 100), *rc::gen::inRange(1, 30), *rc::gen::inRange(0, 3), i, "k");
            std::map<int, qint64> ends;
            int slices = 0;
            for (const QJsonValue event : eventsOf(profileOf(records, 1))) {
                if (event["ph"] != "X")
                    continue;
                const qint64 start = std::llround(1000 * event["ts"].toDouble());
                RC_ASSERT(std::exchange(ends[event["tid"].toInt()], start + std::llround(1000 * event["dur"].toDouble())) <= start);
                ++slices;
            }
            RC_ASSERT(slices == count);
        }));
    }

    void tracesACallWithoutCountersOnAHost()
    {
        TracedGpus box;
        box.environment.insert("NCU", box.path("none"));
        box.write("c.cu", hostCode);
        const auto profile = [&](const char* args) {
            box.writeHostBenchmark(text("name: c, source: c.cu, call: launch, args: {{x: {{size: 250}}, {}}}", args).toUtf8());
            return box.results({"profile", "c", "-n", "3", "-w", "1", "--processes", "1", "--trace", "trace.json"});
        };
        const Finished slow = profile("blocks: 1, pause: 50");
        COMPARE_EXIT(slow, 0);
        const Timeline timeline = slow.row("c").profile.value().timeline.value();
        QVERIFY(timeline.kernels == 20 && timeline.copies == 1 && timeline.hostSeconds > 1e-3 && isHostBound(timeline));
        for (const char* words : {"Timeline of c", "No counters: the host has no Nsight Compute", "memset"})
            VERIFY_CONTAINS(slow.text, words);
        QCOMPARE(box.read("trace.json").count(R"("name":"step")"), 20);

        // The history keeps it, but not as a point of a trend.
        COMPARE_EXIT(box.run({"report", "latest", "--trace", "again.json"}), 0);
        QCOMPARE(box.read("again.json"), box.read("trace.json"));
        QCOMPARE(profile("blocks: 100000, pause: 0").row("c").profile.value().bound, "");
    }

    void tracesAProgramOnAHost()
    {
        TracedGpus box;
        box.write("c.cu", hostCode);
        box.write("gpuci.yml",
            "benchmarks: [{name: p, files: [c.cu], run: ./p, build: '" GPUCI_NVCC " -DWHOLE c.cu -o p -cudart=none -L" GPUCI_BUILD_DIR
            "/tests/support/scripted-driver -lscripted_runtime -lcuda'}]");
        const Finished done = box.results({"profile", "p", "--processes", "1"});
        COMPARE_EXIT(done, 0);
        QVERIFY2(done.row("p").profile.value().timeline.value().kernels == 20, qPrintable(done.text));
        VERIFY_CONTAINS(done.text, "Launch-bound: between its 21 launches");

        box.write("gpuci.yml", "benchmarks: [{name: p, run: 'true'}]");
        VERIFY_CONTAINS(box.results({"profile", "p", "--processes", "1"}).text, "No timeline: it did not use CUDA");
    }
};

QTEST_GUILESS_MAIN(TimelineTest)
#include "timeline_test.moc"
