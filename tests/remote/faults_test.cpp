#include "core/text/input_error.h"
#include "tests/support/sshd.h"

#include <csignal>
#include <sys/stat.h>
#include <unistd.h>

using namespace gpuci;
using namespace gpuci::testing;

#define VERIFY_CLEAN(user, seconds) \
    QVERIFY2(eventually([&] { return (user).leftovers().empty(); }, seconds), qPrintable((user).leftovers().join('\n')))

namespace {

/// Of its three cases, the second holds the GPU the first time it runs, with a child and a daemon, until ~/go exists.
class Stalling : public RemoteSandbox {
public:
    explicit Stalling(int timeout = 300)
    {
        addGpus(1);
        project(text(R"(
  - {{name: first, run: echo first >>~/runs}}
  - name: second
    timeout: {}
    check: {{contains: finished}}
    run: |
      echo second >>~/runs
      if mkdir ~/once; then
        (setsid sleep 600 >/dev/null 2>&1 &)
        sleep 600 >/dev/null 2>&1 &
        echo finished
        echo $$ >~/pid
        until [ -e ~/go ]; do sleep 0.1; done
      fi
      echo finished
  - {{name: third, run: echo third >>~/runs}})",
            timeout));
    }

    bool stall()
    {
        app = startTest();
        return eventually([this] { return contentOf(server.home("pid")).endsWith('\n'); });
    }

    /// The program, then each of its ancestors up to the supervisor.
    std::vector<pid_t> lineage() const
    {
        std::vector<pid_t> line;
        const auto all = server.processes();
        for (pid_t each = contentOf(server.home("pid")).toInt(); all.contains(each); each = parentOf(each))
            line.push_back(each);
        return line;
    }

    QString runs() const { return contentOf(server.home("runs")).simplified(); }

    std::unique_ptr<QProcess> app;
};

/// The process that measures kernels, once the device is leased; or 0.
pid_t harnessUnderLease(const RemoteSandbox& user)
{
    if (!user.leftovers().filter("leases/quiet-").isEmpty())
        for (const auto& [process, command] : user.server.processes())
            if (command.section(' ', 0, 0).endsWith("/harness"))
                return process;
    return 0;
}

} // namespace

class FaultsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aWaiterIsToldTheHolderAndRunsAfterIt()
    {
        Stalling user;
        QVERIFY(user.stall());
        const auto waiter = user.start({"test", "third", "--processes", "1"});
        QString said;
        QVERIFY2(eventually([&] {
            waiter->waitForReadyRead(50);
            return (said += waiter->readAll()).contains("since");
        }),
            qPrintable(said));
        VERIFY_CONTAINS(said, "waiting for the device, held by ");
        VERIFY_CONTAINS(said, text("(process {})", user.lineage().back()));
        QCOMPARE(user.runs(), "first second");
        writeFile(user.server.home("go"), {});
        QCOMPARE(user.finish(*user.app).code, 0);
        QCOMPARE(user.finish(*waiter).code, 0);
        VERIFY_CLEAN(user, 30);
    }

    void runsOnOneGpuNeverOverlap()
    {
        RemoteSandbox user;
        user.addGpus(1);
        user.project("[{name: a, matrix: {N: [1, 2, 3]}, run: 'mkdir ~/busy && sleep 0.1 && rmdir ~/busy'}]", {}, 4);
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        QCOMPARE(done.run.results.size(), 12U);
    }

    void aHostWithoutAGpuTakesNoLease()
    {
        const RemoteSandbox user;
        if (QFile::exists("/dev/nvidiactl") || QFile::exists("/dev/kfd"))
            QSKIP("this machine has a GPU");
        user.project("[{name: a, run: 'test -z \"$(ls ~/leases 2>/dev/null || true)\"'}]");
        QCOMPARE(user.testOnce().code, 0);
    }

    void everyGpuGetsAJobOfItsOwn()
    {
        RemoteSandbox user;
        user.addGpus(2);
        user.project("[{name: a, run: 'touch ~/$CUDA_VISIBLE_DEVICES; until ls ~/GPU-0 ~/GPU-1; do sleep 0.1; done'}]", "device: all");
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        QCOMPARE(done.run.results.size(), 2U);
        QVERIFY(done.run.results[0].device.uuid != done.run.results[1].device.uuid);
    }

    void someoneElseOnTheCardDisturbsTheResult()
    {
        RemoteSandbox user;
        user.addGpus(2);
        user.project("[{name: a, run: 'true'}]", "device: 1");
        writeFile(user.server.home("gpu-users"), "GPU-0\n");
        QVERIFY(!user.testOnce().row("a").disturbed());
        writeFile(user.server.home("gpu-users"), "GPU-1\n");
        QVERIFY(user.testOnce().row("a").disturbed());
    }

    void endingTheAppEndsOnlyItsOwnProcesses_data()
    {
        QTest::addColumn<int>("number");
        QTest::newRow("Ctrl-C") << SIGINT;
        QTest::newRow("kill") << SIGTERM;
        QTest::newRow("kill -9") << SIGKILL;
    }

    void endingTheAppEndsOnlyItsOwnProcesses()
    {
        QFETCH(int, number);
        QProcess unrelated;
        unrelated.start("sleep", {"600"});
        Stalling user;
        QVERIFY(user.stall());
        QVERIFY(user.leftovers().contains("leases/GPU-0"));
        kill(static_cast<pid_t>(user.app->processId()), number);
        const Finished done = user.finish(*user.app);
        VERIFY_CLEAN(user, 10);
        QVERIFY(!unrelated.waitForFinished(1));
        unrelated.kill();
        unrelated.waitForFinished();
        VERIFY_CONTAINS(done.text, "[box] first: ");
        if (number == SIGKILL) {
            QCOMPARE(user.results({"history", "export"}).row("first").status, Status::Pass);
            return;
        }
        COMPARE_EXIT(done, 130);
        QCOMPARE(done.row("first").status, Status::Pass);
        QCOMPARE(done.row("second").status, Status::Cancelled);
        QCOMPARE(done.row("third").status, Status::Cancelled);
    }

    void aRunningKernelEndsWithItsRun_data()
    {
        QTest::addColumn<int>("number");
        QTest::newRow("Ctrl-C") << SIGINT;
        QTest::newRow("kill -9") << SIGKILL;
        QTest::newRow("link cut twice") << 0;
    }

    void aRunningKernelEndsWithItsRun()
    {
        QFETCH(int, number);
        RemoteSandbox user;
        user.hostVariables["GPUCI_WORK_DIR"] = sharedCache("host");
        user.write("k.cl", "__kernel void k(__global volatile int* x, int n) { for (long i = 0; i < 1L << 38; ++i) *x = i; }");
        user.project("[{name: k, source: k.cl, args: {n: 1}, grid: 1, block: 1, timeout: 600}]");
        const auto app = user.startTest();
        QVERIFY(eventually([&] { return harnessUnderLease(user) != 0; }, 600));
        if (number == 0) {
            const pid_t first = harnessUnderLease(user);
            user.relay.cut();
            QVERIFY(eventually([&] { return !user.server.processes().contains(first) && harnessUnderLease(user) != 0; }, 600));
            user.relay.cut();
        } else {
            kill(static_cast<pid_t>(app->processId()), number);
        }
        const Finished done = user.finish(*app);
        VERIFY_CLEAN(user, 10);
        if (number != SIGKILL)
            QCOMPARE(done.row("k").status, number == SIGINT ? Status::Cancelled : Status::Unreachable);
    }

    void aLeaseBindsAnotherUnixUser()
    {
        if (getuid() != 0)
            QSKIP("only root can be two users");
        const QTemporaryDir common;
        const QTemporaryDir guest;
        const uid_t nobody = 65534;
        QVERIFY(chmod(qPrintable(common.path()), 0755) == 0 && chown(qPrintable(guest.path()), nobody, nobody) == 0);
        Stalling user;
        user.replace("gpuci.yml", user.server.home("leases").toUtf8(), common.filePath("leases").toUtf8());
        QVERIFY(user.stall());

        writeScript(common.filePath("nvidia-smi"), "case $1 in --query-gpu=*) echo 'GPU-0, Stand-in, 1.0' ;; esac");
        QVERIFY(chmod(qPrintable(common.filePath("nvidia-smi")), 0755) == 0 && QFile::copy(GPUCI_APP, common.filePath("app")));
        writeFile(guest.filePath("gpuci.yml"), "benchmarks: [{name: guest, run: touch ~/ran}]");
        QProcess waiter;
        waiter.setWorkingDirectory(guest.path());
        waiter.setProcessChannelMode(QProcess::MergedChannels);
        waiter.start("setpriv",
            {"--reuid=65534", "--regid=65534", "--clear-groups", "env", "-i", "HOME=" + guest.path(), "LC_ALL=C.UTF-8",
                "PATH=" + common.path() + ":/usr/bin:/bin", "GPUCI_LEASE_DIR=" + common.filePath("leases"), common.filePath("app"), "test",
                "--processes", "1", "-n", "1"});
        QString said;
        QVERIFY2(eventually([&] {
            waiter.waitForReadyRead(50);
            return (said += waiter.readAll()).contains("held by tester") || said.contains("held by root");
        }),
            qPrintable(said));
        QVERIFY(!QFile::exists(guest.filePath("ran")));
        writeFile(user.server.home("go"), {});
        COMPARE_EXIT(user.finish(*user.app), 0);
        COMPARE_EXIT(user.finish(waiter), 0);
        QVERIFY(QFile::exists(guest.filePath("ran")));
    }

    void aTimeoutFailsOneCase()
    {
        Stalling user(2);
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 1);
        QCOMPARE(done.row("second").status, Status::Timeout);
        QCOMPARE(done.row("third").status, Status::Pass);
        VERIFY_CLEAN(user, 10);
    }

    void aTimedOutCaseLeavesNothingToDisturbTheNext()
    {
        const RemoteSandbox user;
        user.project(R"(
  - {name: stuck, timeout: 1, run: '(sleep 600 & echo $! >~/pid); sleep 600'}
  - {name: next, run: 'sleep 1; ! grep -qs sleep /proc/$(cat ~/pid)/cmdline'})");
        const Finished done = user.testOnce();
        QCOMPARE(done.row("stuck").status, Status::Timeout);
        QCOMPARE(done.row("next").status, Status::Pass);
    }

    void aDroppedLinkIsRetriedForTheUnfinishedCases()
    {
        Stalling user;
        QVERIFY(user.stall());
        user.relay.cut();
        const Finished done = user.finish(*user.app);
        COMPARE_EXIT(done, 0);
        QCOMPARE(user.runs(), "first second second third");
        VERIFY_CLEAN(user, 10);
    }

    void aLinkIsRetriedOnlyOnce()
    {
        Stalling user;
        QVERIFY(user.stall());
        QVERIFY(QFile::remove(user.server.home("pid")) && QDir().rmdir(user.server.home("once")));
        user.relay.cut();
        QVERIFY(eventually([&] { return QFile::exists(user.server.home("pid")); }));
        user.relay.cut();
        const Finished done = user.finish(*user.app);
        COMPARE_EXIT(done, 1);
        QCOMPARE(done.row("first").status, Status::Pass);
        QCOMPARE(done.row("second").status, Status::Unreachable);
        QCOMPARE(user.relay.connections.load(), 2);
        VERIFY_CLEAN(user, 10);
    }

    void aSilentLinkFailsWhileOtherHostsFinish()
    {
        Stalling user;
        const RemoteSandbox other;
        other.server.authorize(contentOf(user.server.userKey() + ".pub"));
        user.configure(text("Host other\nPort {}\nStrictHostKeyChecking accept-new", other.server.port()));
        writeFile(other.server.home("go"), {});
        user.replace("gpuci.yml", "benchmarks:",
            text("  - {{name: other, host: other, ssh_config: ssh_config, env: {{GPUCI_LEASE_DIR: {}}}}}\nbenchmarks:",
                other.server.home("leases"))
                .toUtf8());
        QVERIFY(user.stall());
        user.relay.silent = true;
        const QDeadlineTimer cleanBy(60'000);
        const Finished done = user.finish(*user.app, 30);
        COMPARE_EXIT(done, 1);
        for (const CaseResult& row : done.run.results)
            QCOMPARE(row.status, row.target == "other" || row.benchmark == "first" ? Status::Pass : Status::Unreachable);
        VERIFY_CONTAINS(done.text, "silent");
        VERIFY_CLEAN(user, static_cast<int>(cleanBy.remainingTime() / 1000));
    }

    void aKilledProcessIsNoPass_data()
    {
        QTest::addColumn<QString>("which");
        for (const char* which : {"program", "pipe", "task", "worker", "supervisor", "watchdog", "sshd"})
            QTest::newRow(which) << which;
    }

    void aKilledProcessIsNoPass()
    {
        QFETCH(QString, which);
        Stalling user;
        QVERIFY(user.stall());
        const std::vector<pid_t> line = user.lineage();
        QVERIFY(line.size() >= 4);
        const auto above = line.rbegin();
        std::map<QString, pid_t> victims{{"program", line[0]}, {"task", above[2]}, {"worker", above[1]}, {"supervisor", above[0]},
            {"sshd", user.server.sessions().at(0)}};
        for (const auto& [process, command] : user.server.processes())
            if (parentOf(process) == above[0] && process != above[1])
                victims["watchdog"] = process;
            else if (parentOf(process) == above[2] && process != line[0])
                victims["pipe"] = process;
        kill(victims.at(which), SIGKILL);
        if (which == "pipe") // the program runs on, but nobody will learn how it ends
            writeFile(user.server.home("go"), {});

        const Finished done = user.finish(*user.app, 30);
        QVERIFY2(done.code == 0 || done.code == 1, qPrintable(done.text));
        QCOMPARE(done.row("first").status, Status::Pass);
        QCOMPARE(done.row("third").status, Status::Pass);
        QCOMPARE(user.runs(), done.row("second").failed() ? "first second third" : "first second second third");
        VERIFY_CLEAN(user, 10);
    }

    void aDeadHoldersLeaseIsTakenOver()
    {
        RemoteSandbox user;
        user.addGpus(1);
        user.project("[{name: a, run: 'mkdir ~/busy && sleep 0.3 && rmdir ~/busy'}]", {}, 2);
        QDir().mkpath(user.server.home("leases"));
        QVERIFY(QFile::link("0123 ada (process 7), since noon", user.server.home("leases/GPU-0")));
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        VERIFY_CONTAINS(done.text, "held by ada");
        VERIFY_CLEAN(user, 10);
    }
};

QTEST_GUILESS_MAIN(FaultsTest)
#include "faults_test.moc"
