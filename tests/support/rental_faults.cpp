#include "tests/support/rental_faults.h"

#include "core/request/selection.h"
#include "remote/cloud/credentials.h"
#include "remote/cloud/reaper.h"
#include "remote/cloud/rental.h"

#include <QCoreApplication>
#include <QRandomGenerator>
#include <csignal>
#include <future>

namespace gpuci::testing {
namespace {

constexpr std::chrono::microseconds quickSecond{100};
constexpr double priceCap = 0.5;

void say(const QString& line)
{
    std::puts(qPrintable(line));
    std::fflush(stdout);
}

std::stop_token stopAtSignal()
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    const std::stop_source source;
    std::thread([signals, source] {
        int signal = 0;
        sigwait(&signals, &signal);
        source.request_stop();
    }).detach();
    return source.get_token();
}

struct Customer : remote::Prompter {
    bool approve(const remote::Quote& quote) override
    {
        say("quote: " + quote.describe());
        return !qEnvironmentVariableIsSet("DECLINE");
    }
};

int rent(bool hold)
{
    const std::stop_token stop = stopAtSignal();
    const Target target = openProject({}).targets.at(0);
    Customer customer;
    remote::Rental rental({target.name, providerName(target.provider), *target.order, target.address, remote::runIdFromEnvironment()},
        customer, {stop, quickSecond});
    int code = 0;
    try {
        rental.host([](const QString&) { });
        say("logged in");
        if (hold)
            remote::Pace{rental.stop()}.pause(800);
    } catch (const remote::Cancelled&) {
        say(rental.expired() ? "expired" : "stopped");
    } catch (const remote::Error& error) {
        say(error.what());
        code = 1;
    }
    for (const remote::Bill& bill : rental.end())
        say(text("bill: {} at {} {}", bill.instance, bill.dollarsPerHour, bill.problem));
    return code;
}

int reap()
{
    const remote::Reaped reaped = remote::reap({true, true, remote::runIdFromEnvironment()}, {}, quickSecond);
    say(reaped.problems.join('\n'));
    return reaped.problems.isEmpty() ? 0 : 1;
}

void addStrangers(CloudSandbox& user, const QString& provider)
{
    const QDateTime now = QDateTime::currentDateTime();
    const QString forged = remote::Marker::make("this job", now.addSecs(-60)).name.chopped(8) + "00000000";
    QStringList names{"gpuci-box-1788256800", "gpuci-a10", forged, remote::Marker::make("a concurrent job", now.addDays(1)).name};
    while (names.size() < 30) // more than a page
        names << text("training-{}", names.size());
    for (const QString& name : names)
        user.fleet()->addStranger(provider, name);
}

void setWeather(CloudSandbox& user, QRandomGenerator& random)
{
    const auto fleet = user.fleet();
    fleet->bootLooks = random.bounded(6);
    fleet->leavingLooks = random.bounded(10);
    fleet->listLag = random.bounded(4);
    fleet->soldOut = random.bounded(5) == 0 ? 1 : 0;
    fleet->duds = random.bounded(5) == 0 ? 1 : 0;
    fleet->ignoresKeys = random.bounded(25) == 0;
}

QStringList violationsIn(CloudSandbox& user, double cap)
{
    QStringList violations;
    const auto fleet = user.fleet();
    for (const Fleet::Machine& machine : fleet->machines) {
        if (machine.stranger && !machine.costs())
            violations << "deleted the stranger's " + machine.name;
        if (!machine.stranger && machine.costs())
            violations << "left " + machine.id;
        if (!machine.stranger && machine.price > cap)
            violations << text("paid {} for {}", machine.price, machine.id);
    }
    if (fleet->overlaps > 0)
        violations << "created a machine twice";
    if (!fleet->accountKeys.contains("laptop"))
        violations << "deleted the account's key";
    return violations;
}

} // namespace

std::optional<int> playRole()
{
    const QStringList arguments = QCoreApplication::arguments();
    if (arguments.value(1) != "--role")
        return std::nullopt;
    return arguments.value(2) == "reap" ? reap() : rent(arguments.value(2) == "hold");
}

std::unique_ptr<QProcess> startRole(const Sandbox& user, const QString& role)
{
    auto process = std::make_unique<QProcess>();
    process->setWorkingDirectory(user.path());
    process->setProcessEnvironment(user.environment);
    process->setProcessChannelMode(QProcess::MergedChannels);
    process->start(QCoreApplication::applicationFilePath(), {"--role", role});
    process->waitForStarted();
    return process;
}

Finished finishRole(QProcess& process)
{
    process.waitForFinished(800'000);
    const bool exited = process.state() == QProcess::NotRunning && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, QString::fromUtf8(process.readAll()), {}};
}

Finished runRole(const Sandbox& user, const QString& role)
{
    return finishRole(*startRole(user, role));
}

FaultSequence runFaultSequence(quint32 seed)
{
    QRandomGenerator random(seed);
    const QString& provider = remote::cloudProviders[seed % 4];
    const int signal = std::array{0, SIGKILL, SIGKILL, SIGUSR1}[seed / 4 % 4];
    const bool freshRunner = seed / 4 % 4 == 2;
    const double cap = random.bounded(12) == 0 ? 0.3 : priceCap;
    // The signal comes with the first, second or third request of one kind.
    const Operation fatal =
        std::array{Operation::Create, Operation::Keys, Operation::Find, Operation::List, Operation::Terminate}[random.bounded(5)];
    int spared = fatal == Operation::Find || fatal == Operation::List ? random.bounded(3) : 0;

    FaultSequence sequence;
    std::promise<pid_t> started;
    const std::shared_future<pid_t> renter = started.get_future();
    std::atomic<bool> armed = signal != 0;
    CloudSandbox user;
    user.keepOnly(provider);
    user.environment.insert("GPUCI_RUN_ID", "this job");
    user.project({provider}, text("max_price: {}", cap));
    addStrangers(user, provider);
    setWeather(user, random);
    user.setFaults([&](Operation operation) {
        if (operation == fatal && spared-- == 0 && armed) {
            kill(renter.get(), signal);
            return random.bounded(3) == 0 ? Fault::LostRequest : Fault::LostReply;
        }
        if (random.bounded(100) >= (operation == Operation::Create || operation == Operation::Terminate ? 50 : 15))
            return Fault::None;
        ++sequence.faults;
        return static_cast<Fault>(random.bounded(static_cast<int>(Fault::Throttled), static_cast<int>(Fault::GarbledReply) + 1));
    });

    const auto process = startRole(user, "rent");
    started.set_value(static_cast<pid_t>(process->processId()));
    const Finished rented = finishRole(*process);
    armed = false;
    sequence.story = text("seed {} on {}:\n{}", seed, provider, rented.text);
    sequence.loggedIn = rented.text.contains("logged in");
    sequence.killed = rented.code < 0 && signal == SIGKILL;
    sequence.reaped = user.fleet()->left() > 0;
    if (rented.code < 0 && !sequence.killed)
        sequence.violations << "crashed";
    if (sequence.reaped && !sequence.killed && !rented.text.contains("MAY STILL BE RUNNING"))
        sequence.violations << "left a machine in silence";

    if (freshRunner) {
        user.environment.insert("XDG_DATA_HOME", user.path("another computer"));
        for (int lists = user.fleet()->listLag; lists > 0; --lists) // by the time it starts, the provider's list has caught up
            user.fleet()->list(provider);
    } else {
        user.environment.remove("GPUCI_RUN_ID");
    }
    // A reap that the faults defeat says so, and is run again.
    for (int attempt = 0, code = 1; code != 0 && attempt < 5; ++attempt) {
        const Finished reaped = runRole(user, "reap");
        sequence.story += reaped.text;
        code = reaped.code;
    }
    sequence.violations += violationsIn(user, cap);
    if (!user.ledger().isEmpty())
        sequence.violations << "left a record";
    sequence.machines = static_cast<int>(user.fleet()->made().size());
    return sequence;
}

} // namespace gpuci::testing
