// What the engine does ahead of time: opening the device during the build, and keeping links between runs.

#include "core/text/input_error.h"
#include "tests/support/scripted_gpus.h"
#include "tests/support/sshd.h"

#include <csignal>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

/// Its compiler starts on the user's kernel only once the file "go" exists.
class HeldCompiler : public ScriptedGpus {
public:
    HeldCompiler()
    {
        environment.insert("SCRIPTED_SHARABLE", "1");
        environment.insert("CUDA_VISIBLE_DEVICES", "0");
        environment.insert("SCRIPTED_LOG", path("log"));
        environment.insert("HOLD_UNTIL", path("go"));
        // One path for all tests, since the host's cache goes by it.
        const QString wrapper = sharedCache("held-nvcc") + "/nvcc";
        QDir().mkpath(QFileInfo(wrapper).path());
        writeScript(wrapper,
            "case $* in *gpuci_harness/include*-cubin*) until [ -e \"$HOLD_UNTIL\" ]; do sleep 0.1; done ;; esac\nexec " GPUCI_NVCC
            " \"$@\"");
        environment.insert("NVCC", wrapper);
        write("scale.h", "#define SCALE 2 // " + path().toUtf8() + '\n'); // never in the cache
    }

    QStringList events(const char* kind) const { return contentOf(path("log")).split('\n').filter(kind); }
    QStringList processes() const
    {
        QStringList all = QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs);
        all.removeIf([&](const QString& id) {
            return !contentOf("/proc/" + id + "/environ").replace(QChar(0), ' ').contains(environment.value("GPUCI_LEASE_DIR"));
        });
        return all;
    }

    bool holdsDevice() const { return !QDir(environment.value("GPUCI_LEASE_DIR")).entryList({"GPU-*[0-9]"}, QDir::System).isEmpty(); }
};

/// Reads on from where it last stopped.
QByteArray untilWatching(QProcess& app)
{
    QByteArray seen;
    eventually([&] { return app.waitForReadyRead(10), seen.append(app.readAll()).contains("Watching"); }, 600);
    return seen;
}

} // namespace

class OverlapTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aSlowBuildGivesTheDeviceBack()
    {
        if (QString(GPUCI_NVCC).isEmpty())
            SKIP_OUTSIDE_CI("there is no nvcc");
        const HeldCompiler box;
        const auto app = box.start({"test", "-n", "3", "-w", "1", "--json", "r.json"});
        QVERIFY(eventually([&] { return box.events("open").size() == 3; }, 600));
        QVERIFY(eventually([&] { return !box.holdsDevice(); }));
        QVERIFY(box.events("launch").isEmpty());
        box.write("go", {});
        QVERIFY(app->waitForFinished(600'000));
        QCOMPARE(app->exitCode(), 0);
        QVERIFY(!box.events("launch").isEmpty());
        QCOMPARE(box.events("free"), box.events("reading").filter("free")); // only the survey's
        QVERIFY(!box.holdsDevice());
    }

    void aStopDuringTheBuildLeavesNothing()
    {
        if (QString(GPUCI_NVCC).isEmpty())
            SKIP_OUTSIDE_CI("there is no nvcc");
        const HeldCompiler box;
        const auto app = box.start({"test"});
        QVERIFY(eventually([&] { return !box.events("open").isEmpty(); }, 600));
        QVERIFY(!box.processes().isEmpty());
        app->terminate();
        QVERIFY(app->waitForFinished(60'000));
        QVERIFY2(eventually([&] { return box.processes().isEmpty(); }), qPrintable(box.processes().join(' ')));
        QVERIFY(!box.holdsDevice());
    }

    void processesThatStoodByMeasure_data()
    {
        QTest::addColumn<int>("processes");
        QTest::newRow("all stand by") << 3;
        QTest::newRow("more than fit at once") << 6;
    }

    void processesThatStoodByMeasure()
    {
        if (QString(GPUCI_NVCC).isEmpty())
            SKIP_OUTSIDE_CI("there is no nvcc");
        QFETCH(const int, processes);
        const HeldCompiler box;
        box.write("go", {});
        for (int run = 0; run < 2; ++run) { // the second builds nothing, so its processes surely still stand by
            const Finished done = box.judge({"--processes", QString::number(processes)});
            COMPARE_EXIT(done, 0);
            QCOMPARE(std::ssize(done.row("k").metrics.at(0).processes), processes);
            QVERIFY(std::abs(done.row("k").metrics.at(0).value() - 100e-6) < 1e-9);
            QVERIFY(box.events("launch").filter("free").isEmpty() && box.events("open").filter("free").isEmpty());
            QVERIFY(!box.holdsDevice());
        }
        box.write("k.cu", "broken");
        COMPARE_EXIT(box.judge({}), 1);
        QVERIFY(!box.holdsDevice());
    }

    void aHeaderOfTheHostsIsPartOfTheBuild()
    {
        if (QString(GPUCI_NVCC).isEmpty())
            SKIP_OUTSIDE_CI("there is no nvcc");
        const ScriptedGpus box;
        const QTemporaryDir system;
        box.write("scale.h", "#include <factor.h>\n");
        box.replace("gpuci.yml", "grid:", "flags: [-I" + system.path().toUtf8() + "], grid:");
        QStringList hashes;
        for (const char* factor : {"#define SCALE 2", "#define SCALE 3"}) {
            writeFile(system.filePath("factor.h"), factor);
            hashes << box.results({"compile", "--arch", "sm_90"}).row("k").code.hash;
        }
        QVERIFY(!hashes[0].isEmpty() && hashes[0] != hashes[1]);
    }

    void watchKeepsItsLinkAndReplacesALostOne()
    {
        RemoteSandbox box;
        const auto save = [&](const char* body) { box.write("k.cl", "__kernel void k(__global float* x) { " + QByteArray(body) + " }"); };
        save("x[0] = 1;");
        box.project("[{name: k, source: k.cl, args: {x: {size: 64}}, grid: 1, block: 64}]");
        const auto app = box.start({"test", "--watch", "-n", "1", "-w", "0", "--processes", "2"});
        VERIFY_CONTAINS(untilWatching(*app), "from its first process");
        const auto logins = [&] { return box.server.log().count("Accepted publickey"); };

        // A case that failed must run again, though the job's folder is the same.
        save("x[64] = 1;");
        VERIFY_CONTAINS(untilWatching(*app), "past the end");
        save("x[1] = 22;");
        VERIFY_CONTAINS(untilWatching(*app), "Passed: 1 passed");
        QCOMPARE(logins(), 1);

        for (const pid_t session : box.server.sessions())
            kill(session, SIGKILL);
        save("x[2] = 333;");
        VERIFY_CONTAINS(untilWatching(*app), "Passed: 1 passed");
        QCOMPARE(logins(), 2);

        app->terminate();
        QVERIFY(app->waitForFinished(60'000));
        QVERIFY2(eventually([&] { return box.leftovers().isEmpty(); }), qPrintable(box.leftovers().join('\n')));
    }
};

QTEST_GUILESS_MAIN(OverlapTest)
#include "overlap_test.moc"
