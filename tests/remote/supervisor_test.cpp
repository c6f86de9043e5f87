// Jobs that share one host: the order of their leases, and what each leaves behind.

#include "core/text/input_error.h"
#include "remote/job.h"
#include "remote/local_host.h"
#include "tests/support/sshd.h"

#include <QScopeGuard>
#include <csignal>
#include <unistd.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

class Machine {
public:
    QString path(const QString& name) const { return m_folder.filePath(name); }
    QStringList leases() const { return QDir(path("leases")).entryList(QDir::System); }

    remote::Job& newJob() { return newJob(path("leases")); }

    remote::Job& newJob(const QString& leaseFolder)
    {
        const remote::Environment environment{{{"GPUCI_WORK_DIR", path("work")}, {"GPUCI_LEASE_DIR", leaseFolder}}, {}};
        return *m_jobs.emplace_back(std::make_unique<remote::Job>(m_host, environment, std::stop_token()));
    }

    void endJobs() { m_jobs.clear(); }

private:
    QTemporaryDir m_folder;
    remote::LocalHost m_host;
    std::vector<std::unique_ptr<remote::Job>> m_jobs;
};

/// Starts the script, and returns for whom it waits.
QString untilWaiting(remote::Job& job, const QString& script)
{
    QString holder;
    job.queue(script);
    job.finish({.fact = [&](const QString& key, const QString& value) { holder = key == "waiting" ? value : holder; },
        .file = {},
        .record = {},
        .heardEnough = [&] { return !holder.isEmpty(); }});
    return holder;
}

bool runs(pid_t process)
{
    const QString state = contentOf(text("/proc/{}/stat", process)).section(") ", -1);
    return !state.isEmpty() && !state.startsWith('Z');
}

/// One with neither our variables, nor our session, nor a parent among us.
pid_t startDaemon(remote::Job& job)
{
    return job
        .run("(env -i setsid sh -c 'echo $$ >daemon; exec sleep 600' >/dev/null 2>&1 3>&- &)\n"
             "until [ -s daemon ]; do sleep 0.1; done\nsend_message pid \"$(cat daemon)\"")
        .fact("pid")
        .toInt();
}

/// Kills all of a job's shells at once, so that none cleans up.
bool killSupervisor(remote::Job& job)
{
    const pid_t reader = job.run("send_message pid $$").fact("pid").toInt();
    return reader > 1 && kill(-reader, SIGKILL) == 0 && eventually([&] {
        return std::ranges::none_of(QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs),
            [&](const QString& process) { return getpgid(process.toInt()) == reader && runs(process.toInt()); });
    });
}

auto endingAtLast(pid_t process)
{
    return qScopeGuard([process] {
        if (process > 1 && runs(process))
            kill(process, SIGKILL);
    });
}

} // namespace

class SupervisorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void waitersAreServedInOrder()
    {
        Machine machine;
        remote::Job& holder = machine.newJob();
        const QString process = holder.run("lease card\nsend_message pid $$").fact("pid");
        const auto turn = [&](int place) { return text("lease card\necho {} >>{}\nrelease_leases", place, machine.path("order")); };
        std::vector<remote::Job*> waiters;
        for (int place = 1; place <= 4; ++place) {
            waiters.push_back(&machine.newJob());
            VERIFY_CONTAINS(untilWaiting(*waiters.back(), turn(place)), text("(process {})", process));
        }
        // Neither standing by nor asking again at once gets it ahead of them.
        QCOMPARE(holder.run("release_leases\nif try_lease card; then send_message jumped yes; fi\n" + turn(5)).fact("jumped"), "");
        for (remote::Job* waiter : waiters)
            waiter->finish({});
        QCOMPARE(contentOf(machine.path("order")).simplified(), "1 2 3 4 5");
        machine.endJobs();
        QCOMPARE(machine.leases(), QStringList());
    }

    void aDeadWaiterLosesItsTurn()
    {
        Machine machine;
        QDir().mkpath(machine.path("leases"));
        QVERIFY(QFile::link("0123 ada (process 7), since noon", machine.path("leases/card.turn-1")));
        remote::Job& job = machine.newJob();
        VERIFY_CONTAINS(untilWaiting(job, "lease card"), "ada");
        job.finish({});
        machine.endJobs();
        QCOMPARE(machine.leases(), QStringList());
    }

    void anUnusableLeaseFolderFailsOnlyWhatWaitsForALease_data()
    {
        QTest::addColumn<QString>("folder");
        QTest::newRow("a file") << "/file";
        QTest::newRow("a link") << "/link";
        QTest::newRow("no parent") << "/missing/leases";
        QTest::newRow("relative") << "leases";
    }

    void anUnusableLeaseFolderFailsOnlyWhatWaitsForALease()
    {
        QFETCH(QString, folder);
        Machine machine;
        if (folder.startsWith('/'))
            folder = machine.path(folder.mid(1));
        writeFile(machine.path("file"), {});
        QVERIFY(QDir().mkpath(machine.path("leases")) && QFile::link(machine.path("leases"), machine.path("link")));
        remote::Job& job = machine.newJob(folder);
        QCOMPARE(job.run("try_lease card || send_message taken no\nrelease_leases").fact("taken"), "no");
        try {
            job.run("lease card");
            QFAIL("it took a lease");
        } catch (const remote::Error& error) {
            VERIFY_CONTAINS(error.what(), text("cannot take a lease in {}. ", folder));
            VERIFY_CONTAINS(error.what(), "GPUCI_LEASE_DIR");
        }
    }

    void aDaemonEndsWithItsOwnJob()
    {
        Machine ending;
        Machine lasting;
        const pid_t ours = startDaemon(ending.newJob());
        const pid_t theirs = startDaemon(lasting.newJob());
        const auto guard = endingAtLast(ours);
        QVERIFY(runs(ours));
        ending.endJobs();
        QVERIFY(eventually([&] { return !runs(ours); }));
        QVERIFY(runs(theirs));
    }

    void theNextJobCleansUpAfterAKilledOne()
    {
        Machine machine;
        const pid_t neighbour = startDaemon(machine.newJob());
        remote::Job& killed = machine.newJob();
        const pid_t orphan = startDaemon(killed);
        const auto guard = endingAtLast(orphan);
        const QString folder = killed.run("lease card\nsend_message folder \"$job\"").fact("folder");
        QVERIFY(killSupervisor(killed));

        // As another node or container would have written it: its process numbers mean nothing here.
        const QByteArray owners = contentOf(folder + "/owners").toUtf8();
        writeFile(folder + "/owners", "elsewhere" + owners);
        machine.newJob().run("true");
        QVERIFY(runs(orphan) && machine.leases().contains("card"));

        writeFile(folder + "/owners", owners);
        machine.newJob().run("true");
        QVERIFY(eventually([&] { return !runs(orphan); }));
        QCOMPARE(machine.leases(), QStringList());
        QVERIFY(!QFile::exists(folder));
        QVERIFY(runs(neighbour));
    }
};

QTEST_GUILESS_MAIN(SupervisorTest)
#include "supervisor_test.moc"
