#include "tests/support/slurm.h"

#include "core/text/input_error.h"
#include "tests/support/sshd.h"

#include <QRegularExpression>
#include <QStandardPaths>
#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace gpuci::testing {
namespace {

QString findProgram(const QString& name)
{
    return QStandardPaths::findExecutable(name, qEnvironmentVariable("PATH").split(':') << "/usr/sbin");
}

QString configFor(const QString& folder)
{
    const LoopbackPort controller;
    const LoopbackPort node;
    return text(R"(ClusterName=test
SlurmUser=root
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={1}
SlurmdPort={2}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
MailProg=/bin/true
MessageTimeout=60
MinJobAge=3600
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=4000
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
SlurmdParameters=config_overrides
GresTypes=gpu
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=100000 Gres=gpu:fake:2 Features=fast
PartitionName=DEFAULT Nodes=n1 State=UP PriorityTier=2 PreemptMode=OFF
PartitionName=gpu Default=YES
PartitionName=urgent
PartitionName=low PriorityTier=1 PreemptMode=CANCEL
PartitionName=short MaxTime=1
PartitionName=closed State=DOWN
)",
        folder, controller.number, node.number);
}

} // namespace

QString Slurm::unavailable()
{
    for (const QString name : {"munged", "mungekey", "slurmctld", "slurmd", "sbatch"})
        if (findProgram(name).isEmpty())
            return name + " is not installed";
    return geteuid() == 0 ? "" : "a private Slurm needs root";
}

Slurm::Slurm()
    : m_environment(QProcessEnvironment::systemEnvironment())
{
    m_environment.insert("SLURM_CONF", config());
    for (const QString name : {"state", "spool"})
        QDir().mkpath(m_folder.filePath(name));
    writeFile(m_folder.filePath("gres.conf"), "Name=gpu Type=fake File=/dev/null\nName=gpu Type=fake File=/dev/zero\n");
    const QString munge = m_folder.filePath("munge");
    run("mungekey", {"-c", "-k", munge + ".key"});
    startDaemon("munged",
        {"-F", "-f", "--key-file", munge + ".key", "--socket", munge + ".socket", "--pid-file", munge + ".pid", "--seed-file",
            munge + ".seed"});
    eventually([&] { return QFile::exists(munge + ".socket"); });
    writeFile(config(), configFor(m_folder.path()).toUtf8());
    startDaemon("slurmctld", {"-D", "-c"});
    startDaemon("slurmd", {"-D", "-N", "n1"});
    if (!eventually([this] { return run("sinfo", {"-h", "-p", "gpu", "-o", "%t"}) == "idle"; }, 120))
        throw std::runtime_error(qPrintable("Slurm did not start:\n" + contentOf(m_folder.filePath("log"))));
}

Slurm::~Slurm()
{
    if (const QStringList left = jobs(); !left.isEmpty()) {
        run("scancel", left);
        eventually([this] { return jobs().isEmpty(); });
    }
    for (; !m_daemons.empty(); m_daemons.pop_back()) {
        m_daemons.back().terminate();
        m_daemons.back().waitForFinished();
    }
}

void Slurm::startDaemon(const QString& program, const QStringList& arguments)
{
    QProcess& daemon = m_daemons.emplace_back();
    daemon.setProcessEnvironment(m_environment);
    daemon.setProcessChannelMode(QProcess::MergedChannels);
    daemon.setStandardOutputFile(m_folder.filePath("log"), QIODevice::Append);
    daemon.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });
    daemon.start(findProgram(program), arguments);
    daemon.waitForStarted();
}

QString Slurm::run(const QString& program, const QStringList& arguments) const
{
    QProcess process;
    process.setProcessEnvironment(m_environment);
    process.setWorkingDirectory(m_folder.path());
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(findProgram(program), arguments);
    process.waitForFinished(120'000);
    return QString::fromUtf8(process.readAll()).trimmed();
}

QStringList Slurm::jobs(const QStringList& options) const
{
    return run("squeue", QStringList{"-h", "-r", "-o", "%i"} + options).split('\n', Qt::SkipEmptyParts);
}

QString Slurm::stateOf(const QString& job) const
{
    return run("squeue", {"-h", "-t", "all", "-o", "%T", "-j", job});
}

int Slurm::queries() const
{
    static const QRegularExpression line(R"(REQUEST_JOB_(?:USER_)?INFO\w* +\( *\d+\) count:(\d+))");
    int count = 0;
    for (const QRegularExpressionMatch& match : line.globalMatch(run("sdiag", {})))
        count += match.captured(1).toInt();
    return count;
}

} // namespace gpuci::testing
