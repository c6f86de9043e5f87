#include "core/text/input_error.h"
#include "remote/job.h"
#include "remote/local_host.h"
#include "remote/tool.h"
#include "tests/support/sshd.h"

#include <QUuid>
#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

const QString awkward = R"(-n 'a' "b" $(touch ~/ran) `touch ~/ran` \n %s ; * é !1)";

void writeKernel(RemoteSandbox& user, const QString& benchmark)
{
    user.hostVariables["GPUCI_WORK_DIR"] = sharedCache("host");
    user.write("-it's $(a).cl", R"(
__kernel void twice(__global float* x) { printf("@gpuci done\n"); x[get_global_id(0)] *= 2; }
__kernel void sum(__global float* x) { x[get_global_id(0)] += x[get_global_id(0)]; }
__kernel void thrice(__global float* x) { x[get_global_id(0)] *= 3; }
)");
    user.project(text("[{{name: k, source: \"-it's $(a).cl\", grid: 1, block: 4, check: {{against: sum}}, {}}}]", benchmark));
}

/// Mounts a small file system that only the login sees.
QString mounting(const QString& options)
{
    return text(
        R"(ForceCommand mkdir -p .cache && exec unshare -rm sh -c 'mount -t tmpfs -o {} none .cache && eval "$SSH_ORIGINAL_COMMAND"')",
        options);
}

} // namespace

class HostsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aKernelIsCheckedAndTimedOverSsh()
    {
        RemoteSandbox user;
        writeKernel(user, "kernel: twice, args: {x: {size: 4}}");
        const Finished right = user.test();
        COMPARE_EXIT(right, 0);
        QCOMPARE(right.row("k").check, CheckState::Passed);
        QVERIFY(right.row("k").metrics.at(0).value() > 0);
        VERIFY_CONTAINS(user.run({"check"}).text, "ok      OpenCL device");

        writeKernel(user, "kernel: thrice, args: {x: {size: 4}}");
        QCOMPARE(user.test().row("k").status, Status::WrongOutput);
        QVERIFY2(eventually([&] { return user.leftovers().empty(); }), qPrintable(user.leftovers().join('\n')));
    }

    void anUnchangedInputIsSentOnce()
    {
        RemoteSandbox user;
        constexpr qint64 size = 8 << 20;
        user.write("x.bin", QUuid::createUuid().toByteArray().leftJustified(size, '\0'));
        writeKernel(user, "kernel: twice, args: {x: {fill: {file: x.bin}}}");
        const Finished first = user.test();
        COMPARE_EXIT(first, 0);
        QVERIFY(user.relay.bytesToServer.exchange(0) > size);
        user.write("-it's $(a).cl", user.read("-it's $(a).cl") + "// edited\n");
        const Finished second = user.test();
        COMPARE_EXIT(second, 0);
        QVERIFY(user.relay.bytesToServer < size / 8);
    }

    void chattyShells_data()
    {
        QTest::addColumn<QString>("shell");
        QTest::addColumn<QString>("startUpFile");
        QTest::newRow("bash") << "/bin/bash" << ".bashrc";
        QTest::newRow("tcsh") << "/usr/bin/tcsh" << ".tcshrc";
        QTest::newRow("fish") << "/usr/bin/fish" << ".config/fish/config.fish";
    }

    void chattyShells()
    {
        QFETCH(QString, shell);
        QFETCH(QString, startUpFile);
        RemoteSandbox user({.config = "Banner /etc/os-release", .shell = shell});
        writeFile(user.server.home(startUpFile), "touch ~/greeted\nls /absent\nprintf '\\033[31mWelcome\\033[0m\\n{}\\nno line break'\n");
        user.hostVariables["VALUE"] = awkward;
        user.project("[{name: a, run: 'printf %s \"$VALUE\" >~/value'}]");
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        QVERIFY(QFile::exists(user.server.home("greeted")));
        QCOMPARE(contentOf(user.server.home("value")), awkward);
    }

    void sendsVariablesAsSshDoes()
    {
        RemoteSandbox user({.config = "AcceptEnv SET SENT_* BOTH LC_NUMERIC"});
        user.configure("SetEnv REFUSED=1 \"SET=a b=c\" BOTH=set\nSendEnv SENT_* BOTH LC_*");
        for (const char* name : {"SENT_ONE", "BOTH", "LC_NUMERIC"})
            user.environment.insert(name, "C");
        user.project("[{name: a, run: 'printf %s \"$REFUSED|$SET|$SENT_ONE|$BOTH|$LC_NUMERIC\" >~/values'}]");
        COMPARE_EXIT(user.testOnce(), 0);
        QCOMPARE(contentOf(user.server.home("values")), "|a b=c|C|set|");
    }

    void anAccountWithoutAShellIsExplained()
    {
        const RemoteSandbox user({.shell = "/usr/sbin/nologin"});
        VERIFY_CONTAINS(user.testOnce().row("hello").error, "not available");
    }

    void busyBoxIsEnough()
    {
        RemoteSandbox user({.config = R"(ForceCommand PATH=$HOME/bin; eval "$SSH_ORIGINAL_COMMAND")"});
        QDir().mkpath(user.server.home("bin"));
        QVERIFY(remote::runTool("/usr/bin/busybox", {"--install", "-s", user.server.home("bin")}).succeeded);
        for (const QString absentOnMacOs : {"flock", "timeout", "setsid"})
            QFile::remove(user.server.home("bin/" + absentOnMacOs));
        user.addGpus(1);
        user.hostVariables.remove("PATH");
        user.project(R"(
  - {name: quick, run: 'sleep 0.1; readlink /proc/$$/exe; true', check: {contains: busybox}}
  - {name: stuck, run: '(/bin/sleep 600 >/dev/null 2>&1 &); sleep 600', timeout: 1})");
        const Finished done = user.testOnce();
        QVERIFY2(done.row("quick").status == Status::Pass, qPrintable(done.text));
        QCOMPARE(done.row("stuck").status, Status::Timeout);
        QVERIFY2(eventually([&] { return user.leftovers().empty(); }), qPrintable(user.leftovers().join('\n')));
    }

    void anUnusableFolderIsPassedOver_data()
    {
        QTest::addColumn<QString>("config");
        QTest::newRow("noexec") << mounting("noexec");
        QTest::newRow("full") << mounting("size=4k");
        QTest::newRow("read-only") << mounting("ro");
    }

    void anUnusableFolderIsPassedOver()
    {
        QFETCH(QString, config);
        if (!remote::runTool("unshare", {"-rm", "true"}).succeeded)
            QSKIP("this machine has no user namespaces");
        RemoteSandbox user({.config = config});
        user.hostVariables.remove("GPUCI_WORK_DIR");
        user.hostVariables["TMPDIR"] = user.server.home("tmp");
        user.project("[{name: a, run: 'pwd >~/folder; stat -c %a ~/tmp/* >~/mode'}]");
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        VERIFY_CONTAINS(contentOf(user.server.home("folder")), user.server.home("tmp/gpuci-app-"));
        QCOMPARE(contentOf(user.server.home("mode")), "700\n");
    }

    void aChosenWorkFolderKeepsWhatItHad()
    {
        RemoteSandbox user;
        const QString folder = user.server.home(awkward.left(12));
        writeFile(folder + "/cache/notes/today", QByteArray(1 << 16, 'x'));
        writeFile(folder + "/jobs/mine/alive", {});
        QVERIFY(remote::runTool("touch", {"-t", "200001010000", folder + "/cache/notes", folder + "/jobs/mine/alive"}).succeeded);
        const auto permissions = QFile::permissions(folder) | QFile::ReadOther | QFile::ExeOther;
        QFile::setPermissions(folder, permissions);
        {
            remote::LocalHost host;
            remote::Job job(host, {{{"GPUCI_WORK_DIR", folder}, {"GPUCI_CACHE_MB", "0"}, {"GPUCI_LEASE_DIR", folder + "/leases"}}, {}}, {});
            job.deliver(remote::FileBundle({remote::File{"a", "a"}}));
            QCOMPARE(job.run("send_message mode \"$(stat -c %a .)\"").fact("mode"), "700");
        }
        QVERIFY(eventually([&] { return QDir(folder + "/cache").entryList({"files-*"}).empty(); }));
        QTest::qSleep(500);
        QCOMPARE(QFile::permissions(folder), permissions);
        QVERIFY(QFile::exists(folder + "/cache/notes/today") && QFile::exists(folder + "/jobs/mine/alive"));
    }

    void theCacheIsBoundedAndKeepsWhatWasUsedLast()
    {
        const QTemporaryDir folder;
        const auto use = [&](char letter) {
            const remote::FileBundle bundle({remote::File{"data", QByteArray(900'000, letter)}});
            remote::LocalHost host;
            remote::Job job(
                host, {{{"GPUCI_WORK_DIR", folder.path()}, {"GPUCI_CACHE_MB", "2"}, {"GPUCI_LEASE_DIR", folder.filePath("l")}}, {}}, {});
            job.offer(bundle);
            job.finish({});
            job.deliver(bundle);
            job.finish({});
            return bundle.name();
        };
        use('a');
        use('b');
        QStringList kept{use('a'), use('c')};
        kept.sort();
        QVERIFY(eventually([&] { return QDir(folder.filePath("cache")).entryList({"files-*"}) == kept; }));
    }

    void setupRunsOnceInALoginShell()
    {
        const RemoteSandbox user;
        writeFile(user.server.home(".profile"), "module() { echo loading; echo once >>~/loads; export LOADED=\"$2\"; }\n");
        const QString benchmark = "[{name: a, run: 'echo \"has $LOADED\"', matrix: {N: [1, 2]}, check: {contains: has cuda 12}}]";
        user.project(benchmark, "setup: module load 'cuda 12'");
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        QCOMPARE(contentOf(user.server.home("loads")), "once\n");
        user.project(benchmark, "setup: [modul load cuda, 'true']");
        VERIFY_CONTAINS(user.testOnce().row("a N=1").error, "modul: command not found");
    }

    void nvccIsFoundOffThePath()
    {
        RemoteSandbox user;
        user.hostVariables["PATH"] = user.server.home("bin");
        QDir().mkpath(user.server.home("bin"));
        QVERIFY(remote::runTool("/usr/bin/busybox", {"--install", "-s", user.server.home("bin")}).succeeded);
        writeScript(user.server.home("cuda/bin/nvcc"), "echo 'Cuda compilation tools, release 99.1, V99.1.7'");
        user.write("a.cu", "__global__ void a() {}\n");
        const auto checked = [&](const QString& keys) {
            user.project("[{name: a, source: a.cu, kernel: a}]", keys);
            return user.run({"check"}).text;
        };
        const QString bare = checked({});
        QVERIFY2(bare.contains("ok      CUDA compiler") || bare.contains("tried nvcc /usr/local/cuda/bin/nvcc"), qPrintable(bare));
        VERIFY_CONTAINS(checked("setup: export PATH=~/cuda/bin:/usr/bin:/bin"), "CUDA compiler: nvcc 99.1.7");
        user.hostVariables["CUDA_HOME"] = user.server.home("cuda");
        VERIFY_CONTAINS(checked({}), "CUDA compiler: nvcc 99.1.7");
    }

    void hipccIsFoundOffThePath()
    {
        RemoteSandbox user;
        user.hostVariables["PATH"] = user.server.home("bin");
        QDir().mkpath(user.server.home("bin"));
        QVERIFY(remote::runTool("/usr/bin/busybox", {"--install", "-s", user.server.home("bin")}).succeeded);
        writeScript(user.server.home("rocm/bin/hipcc"), "echo 'HIP version: 99.1'");
        user.hostVariables["ROCM_PATH"] = user.server.home("rocm");
        user.write("a.hip", "__global__ void a() {}\n");
        user.project("[{name: a, source: a.hip, kernel: a}]");
        VERIFY_CONTAINS(user.run({"check"}).text, "HIP compiler: HIP version: 99.1");
    }

    void namesAndValuesStayData()
    {
        const RemoteSandbox user;
        user.project(text("[{{name: {0}, matrix: {{V: [{0}]}}, run: 'printf %s \"$V\" >~/value'}}]", yaml(awkward)));
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        QCOMPARE(contentOf(user.server.home("value")), awkward);
        QVERIFY(!QFile::exists(user.server.home("ran")));
        user.replace("gpuci.yml", "host: box", "host: box;true");
        VERIFY_CONTAINS(user.run({"check"}).text, "not a valid host");
    }

    void anyTextSurvivesQuoting()
    {
        const QTemporaryDir folder;
        QVERIFY(rc::check([&] {
            const QStringList awkwardPieces = QString("'~\"~\\~$~(~)~`~\n~\t~ ~-~*~%~!~#~;~c~n~0~é~\1~$HOME").split('~');
            const auto piece = rc::gen::elementOf(std::vector(awkwardPieces.begin(), awkwardPieces.end()));
            const auto pieces = *rc::gen::container<std::vector<QString>>(piece);
            const QString value = QStringList(pieces.begin(), pieces.end()).join("");
            remote::LocalHost host;
            remote::Job job(host, {{{"GPUCI_WORK_DIR", folder.path()}, {"GPUCI_LEASE_DIR", folder.filePath("l")}, {"V", value}}, {}}, {});
            const remote::Reply reply = job.run(text("printf %s {} \"$V\" | send_file both", remote::quote(value)));
            RC_ASSERT(reply.file("both").toStdString() == (value + value).toStdString());
        }));
    }

    void muchOutputSurvivesReKeying()
    {
        const RemoteSandbox user({.config = "RekeyLimit 1M\nLogLevel DEBUG1"});
        user.project("[{name: a, run: 'yes | head -c 50000000 & yes | head -c 50000000 >&2; wait; echo end', check: {contains: end}}]");
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        QCOMPARE(user.relay.connections.load(), 1);
        QVERIFY(user.server.log().count("NEWKEYS received") > 20);
    }

    void anUploadSurvivesReKeying()
    {
        RemoteSandbox user({.config = "RekeyLimit 256K"});
        user.write("x.bin", QUuid::createUuid().toByteArray().leftJustified(16 << 20, '\0'));
        writeKernel(user, "kernel: twice, args: {x: {fill: {file: x.bin}}}");
        const Finished done = user.test();
        COMPARE_EXIT(done, 0);
        QVERIFY2(user.relay.connections == 1, qPrintable(done.text));
    }
};

QTEST_GUILESS_MAIN(HostsTest)
#include "hosts_test.moc"
