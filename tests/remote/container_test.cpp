// Containers under real Podman. Docker and Apptainer are stand-in scripts, which show only the command line.

#include "core/text/input_error.h"
#include "remote/tool.h"
#include "tests/support/podman.h"
#include "tests/support/sshd.h"

#include <QTemporaryFile>
#include <csignal>

using namespace gpuci;
using namespace gpuci::testing;

#define REQUIRE_PODMAN() \
    if (!m_podman)       \
    QSKIP(qPrintable(Podman::unavailable()))

namespace {

/// The login's home is the container's too, so that the test can see what a case wrote.
class PodmanUser : public RemoteSandbox {
public:
    explicit PodmanUser(const Podman& podman) { hostVariables.insert(podman.variables()); }

    void inContainer(const QString& benchmarks, const QString& options = {}, const QString& image = Podman::image) const
    {
        project(
            benchmarks, text("container: {{image: '{}', runtime: podman, options: [-v, '{}:/root'{}]}}", image, server.home(), options));
    }

    bool stall()
    {
        inContainer("[{name: a, timeout: 600, run: 'touch ~/running; sleep 600'}]");
        app = startTest();
        return eventually([this] { return QFile::remove(server.home("running")); }, 120);
    }

    std::unique_ptr<QProcess> app;
};

/// Notes its arguments, a line each, and runs what follows the image on this machine.
constexpr auto runtimeScript = "case $1 in\n"
                               "info) echo \"$INFO\" && exit \"${BROKEN:-0}\" ;;\n"
                               "image) echo sha256:1234 && exit ;;\n"
                               "run | exec) printf '%s\\n' \"${0##*/}\" \"$@\" >\"$NOTES\" ;;\n"
                               "*) exit ;;\n"
                               "esac\n"
                               "while [ \"${1#docker://}\" != cuda:12 ]; do shift; done\n"
                               "shift\n"
                               "exec env \"$@\"\n";

/// A machine with stand-ins for the three runtimes, and for two NVIDIA GPUs.
class StandIns : public Sandbox {
public:
    StandIns()
    {
        for (const QString name : {"docker", "podman", "apptainer"})
            writeScript(path("bin/" + name), (name == "docker" ? "" : "unset BROKEN\n") + QString(runtimeScript));
        writeScript(path("bin/nvidia-smi"),
            "case $* in\n'-i 1 '*) echo GPU-b ;;\n*uuid,name*) echo 'GPU-a, A, 1.0' && echo 'GPU-b, B, 1.0' ;;\n"
            "--query-gpu=uuid\\ *) echo GPU-a ;;\nesac");
        environment.insert("PATH", path("bin") + ':' + environment.value("PATH"));
        environment.insert("NOTES", path("notes"));
        environment.insert("GPUCI_WORK_DIR", path("work"));
    }

    void use(const QString& container) const
    {
        write("gpuci.yml",
            text("targets: [{{name: t, provider: local, container: {}}}]\nbenchmarks: [{{name: a, run: 'true'}}]", container).toUtf8());
    }

    QString commandLine() const { return contentOf(path("notes")).replace('\n', ' '); }
};

/// Runs a command with a /dev of its own, which has AMD's device.
constexpr auto withKfd = "mkdir dev && touch dev/null dev/kfd && mount --bind /dev/null dev/null && mount --rbind dev /dev && exec \"$@\"";

constexpr auto awkwardOption = "{image: 'cuda:12', options: ['-v /data:/data', '--env=A=b $(touch ran) \"c\"']}";
constexpr auto kernel =
    "__kernel void twice(__global const float* x, __global float* y) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }";

} // namespace

class ContainerTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Podman> m_podman;

private Q_SLOTS:
    void initTestCase()
    {
        if (Podman::unavailable().isEmpty())
            m_podman = std::make_unique<Podman>();
    }

    void cleanupTestCase() { m_podman.reset(); }

    void everyStepRunsInTheImageAndSharesTheHostsFolders()
    {
        REQUIRE_PODMAN();
        PodmanUser user(*m_podman);
        user.hostVariables["WORDS"] = "a 'b' $c";
        user.write("input.txt", "sent");
        user.inContainer("[{name: a, files: [input.txt], build: cp /etc/image built, "
                         "run: 'echo $(cat built /etc/image input.txt) $SET_UP \"$WORDS\" >~/seen; sleep 0.1'}]");
        user.replace("gpuci.yml", "    container:", "    setup: export SET_UP=$(cat /etc/image)\n    container:");
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 0);
        QCOMPARE(contentOf(user.server.home("seen")), "busybox busybox sent busybox a 'b' $c\n");
        QVERIFY(!QDir(user.server.home("work/cache")).isEmpty());
        VERIFY_CONTAINS(done.row("a").device.machine, QSysInfo::machineHostName());
        QVERIFY(eventually([&] { return m_podman->containers().isEmpty() && user.leftovers().isEmpty(); }));
    }

    void aLeaseTakenInAContainerHoldsOnTheHost()
    {
        REQUIRE_PODMAN();
        PodmanUser user(*m_podman);
        user.addGpus(1);
        user.hostVariables["PATH"] = "/root/bin:/bin";
        QVERIFY(user.stall());
        QVERIFY(QFileInfo(user.server.home("leases/GPU-0")).isSymLink());
        QCOMPARE(m_podman->containers().size(), 1);
        user.app->terminate();
        COMPARE_EXIT(user.finish(*user.app), 130);
        QVERIFY2(eventually([&] { return m_podman->containers().isEmpty() && user.leftovers().isEmpty(); }),
            qPrintable(user.leftovers().join('\n')));
    }

    void aContainerHasNoLeasesOfItsOwn()
    {
        REQUIRE_PODMAN();
        PodmanUser user(*m_podman);
        // A file on the host, and a name that is free in the image.
        QTemporaryFile file("/tmp/not-a-folder");
        QVERIFY(file.open());
        user.hostVariables["GPUCI_LEASE_DIR"] = file.fileName();
        user.inContainer("[{name: a, run: 'true', measure: false}]");
        COMPARE_EXIT(user.testOnce(), 0);
        user.inContainer("[{name: a, build: 'true', run: 'true'}]");
        VERIFY_CONTAINS(user.testOnce().row("a").error, "cannot take a lease in " + file.fileName());
    }

    void aContainerOutlivesNeitherTheApplicationNorItsClient()
    {
        REQUIRE_PODMAN();
        PodmanUser user(*m_podman);
        QVERIFY(user.stall());
        const QStringList first = m_podman->containers();
        for (const auto& [process, command] : user.server.processes())
            if (command.startsWith("podman run"))
                kill(process, SIGKILL);
        QVERIFY(eventually([&] { return QFile::exists(user.server.home("running")); }, 120)); // it is tried once more
        QVERIFY(eventually([&] { return !m_podman->containers().contains(first.value(0)); }));
        user.app->kill();
        user.app->waitForFinished();
        QVERIFY2(eventually([&] { return m_podman->containers().isEmpty() && user.leftovers().isEmpty(); }),
            qPrintable(user.leftovers().join('\n')));
    }

    void measuresAKernel()
    {
        REQUIRE_PODMAN();
        Sandbox user;
        m_podman->addTo(user);
        user.write("k.cl", kernel);
        user.write("gpuci.yml",
            text("targets: [{{name: t, provider: local, container: {{image: '{}', runtime: podman, options: {}}}}}]\n"
                 "benchmarks: [{{name: twice, source: k.cl, grid: 4, block: 64, args: {{x: {{size: 256}}, y: {{size: 256, role: out}}}}}}]",
                Podman::image, Podman::hostTools())
                .toUtf8());
        const Finished done = user.test();
        COMPARE_EXIT(done, 0);
        QVERIFY(done.row("twice").metrics.at(0).value() > 0);
    }

    void runningOutOfMemoryIsNamed()
    {
        REQUIRE_PODMAN();
        const PodmanUser user(*m_podman);
        user.inContainer(
            "[{name: a, run: 'dd if=/dev/zero of=/dev/null bs=400M count=1'}, {name: b, run: 'exit 3'}, {name: c, run: sleep 0.1}]",
            ", --memory=64m, --memory-swap=64m");
        const Finished done = user.testOnce();
        COMPARE_EXIT(done, 1);
        VERIFY_CONTAINS(done.row("a").error, "out of memory");
        QVERIFY2(!done.row("b").error.contains("memory"), qPrintable(done.row("b").error));
        QCOMPARE(done.row("c").status, Status::Pass);
    }

    void checkNamesTheFix()
    {
        REQUIRE_PODMAN();
        const PodmanUser user(*m_podman);
        const QString benchmarks = "[{name: a, run: 'true'}]";
        user.inContainer(benchmarks);
        VERIFY_CONTAINS(user.run({"check"}).text, "ok      container");
        user.inContainer(benchmarks, ", --no-such-flag");
        const Finished done = user.run({"check"});
        COMPARE_EXIT(done, 1);
        VERIFY_CONTAINS(done.text, "FAILED  container: the container of " + Podman::image + " did not start");
        VERIFY_CONTAINS(done.text, "no-such-flag");
        const LoopbackPort registry;
        user.inContainer(benchmarks, {}, text("127.0.0.1:{}/none", registry.number));
        VERIFY_CONTAINS(user.run({"check"}).text, "FAILED  container: cannot fetch the image");
        QCOMPARE(m_podman->containers(), QStringList());
    }

    void dockerGetsTheGpusAndTheUser()
    {
        StandIns user;
        writeScript(user.path("bin/id"), "case $1 in -u) echo 1234 ;; -g) echo 50 ;; -G) echo 50 44 ;; esac");
        user.use(awkwardOption);
        COMPARE_EXIT(user.test(), 0);
        for (const QString& words : QStringList{"docker run ", " --rm ", " --gpus all ", " --user 1234:50 ", " --group-add 44 ",
                 " HOME=" + user.path("work/home"), text(" --volume {0}:{0} ", user.path("work"))})
            VERIFY_CONTAINS(user.commandLine(), words);
        VERIFY_CONTAINS(contentOf(user.path("notes")), "\n-v\n/data:/data\n--env=A=b $(touch ran) \"c\"\n");

        user.environment.insert("INFO", "  rootless");
        user.use("{image: 'cuda:12', options: --gpus device=0}");
        COMPARE_EXIT(user.test(), 0);
        VERIFY_CONTAINS(user.commandLine(), " --user 0:0 ");
        QCOMPARE(user.commandLine().count("--gpus"), 1);
    }

    void slurmsGpuIsNamedByItsUuid()
    {
        StandIns user;
        user.environment.insert("SLURM_JOB_ID", "7");
        user.environment.insert("CUDA_VISIBLE_DEVICES", "1");
        user.use("'cuda:12'");
        QCOMPARE(user.test().row("a").device.uuid, "GPU-b");
        VERIFY_CONTAINS(user.commandLine(), " CUDA_VISIBLE_DEVICES=GPU-b ");
    }

    void aRuntimeThatDoesNotWorkIsPassedOver()
    {
        StandIns user;
        user.environment.insert("BROKEN", "1");
        user.environment.insert("INFO", "permission denied");
        user.use("'cuda:12'");
        COMPARE_EXIT(user.test(), 0);
        VERIFY_CONTAINS(user.commandLine(), "podman run ");
        VERIFY_CONTAINS(user.commandLine(), " --device nvidia.com/gpu=all ");
        user.use("{image: 'cuda:12', runtime: docker}");
        VERIFY_CONTAINS(user.run({"check"}).text, "FAILED  container: docker does not work for this account: permission denied");
    }

    void apptainerTakesARegistrysImage()
    {
        const StandIns user;
        user.use("{image: 'cuda:12', runtime: apptainer}");
        COMPARE_EXIT(user.test(), 0);
        VERIFY_CONTAINS(user.commandLine(), "apptainer exec --cleanenv --nv --bind " + user.path("work"));
        VERIFY_CONTAINS(user.commandLine(), " docker://cuda:12 env ");
        user.use("{image: lost.sif, runtime: apptainer}");
        VERIFY_CONTAINS(user.run({"check"}).text, "the host has no file lost.sif");
    }

    void amdGpusArePassedThrough()
    {
        if (!remote::runTool("unshare", {"-rm", "true"}).succeeded)
            QSKIP("a /dev of its own needs unshare -rm");
        for (const auto& [runtime, words] : {std::pair{"docker", " --device /dev/kfd --device /dev/dri "},
                 {"podman", " --device /dev/kfd --device /dev/dri --group-add keep-groups "}, {"apptainer", " --rocm "}}) {
            const StandIns user;
            user.use(text("{{image: 'cuda:12', runtime: {}}}", runtime));
            QProcess app;
            app.setWorkingDirectory(user.path());
            app.setProcessEnvironment(user.environment);
            app.start("unshare", {"-rm", "sh", "-c", withKfd, "sh", GPUCI_APP, "check"});
            QVERIFY(app.waitForFinished(120'000));
            QVERIFY2(app.exitCode() == 0, app.readAllStandardOutput() + app.readAllStandardError());
            VERIFY_CONTAINS(user.commandLine(), words);
        }
    }
};

QTEST_GUILESS_MAIN(ContainerTest)
#include "container_test.moc"
