// The harness as a library that Python loads, and its C interface.

#include "../commands.h"
#include "../devices/cpu.h"
#include "../first_sight.h"
#include "../verifier.h"
#include "closures.h"
#include "function.h"
#include "pairing.h"

namespace gpuci::harness {
namespace {

/// Set while Python code may call a timing function.
std::optional<Closures> closures;

/// The user's code runs in its own folder, and the schedule's paths lead from the job's.
Case withAbsolutePaths(Case timed)
{
    const std::unique_ptr<char, void (*)(void*)> folder(getcwd(nullptr, 0), std::free);
    const auto lead = [&](std::string& path) { path.insert(0, std::string(folder.get()) + '/'); };
    const auto leadAll = [&](Launch& launch) {
        if (!launch.isPython())
            lead(launch.module);
        for (Argument& argument : launch.arguments)
            if (argument.buffer)
                lead(argument.buffer->fill.path);
        for (Buffer& symbol : launch.symbols)
            lead(symbol.fill.path);
    };
    lead(timed.restFile);
    leadAll(timed.launch);
    if (timed.check && timed.check->reference)
        leadAll(*timed.check->reference);
    if (timed.check && timed.check->expected)
        lead(timed.check->expected->fill.path);
    return timed;
}

class PythonRuntime : public Runtime {
public:
    PythonRuntime(Interpreter::Callback* callback, bool usesGpu)
        : m_python(callback)
        , m_usesGpu(usesGpu)
    {
    }

    std::vector<DeviceFacts> devices() override { return m_usesGpu ? listDevices() : std::vector{cpuFacts()}; }
    pid_t startProcess() override { return static_cast<pid_t>(m_python.ask("fork").number); }
    bool mayLinger() override { return m_python.ask("may_linger").number != 0; }

    std::unique_ptr<Device> open(const Schedule& schedule) override
    {
        std::unique_ptr<Device> device = schedule.device == cpuUuid ? openCpu() : openDevice(schedule);
        m_python.ask("wake", Use::Subject, {{}, {}, device->facts().gpu ? 1U : 0U});
        return device;
    }

    void run(Bench& bench, const Case& scheduled, Deadline& deadline) override
    {
        const Case timed = withAbsolutePaths(scheduled);
        closures.emplace(bench, timed, &deadline);
        if (timed.launch.kind == Launch::Kind::PythonScript) {
            m_python.ask("script", Use::Subject, {timed.launch.module, {}});
        } else {
            auto [record, hidesDraws] = timeFunction(bench, timed, deadline);
            record.text("python", m_python.ask("notes").text);
            if (hidesDraws && timed.runsReference)
                tryUnseenDraws(bench, timed, deadline);
            record.send();
        }
        m_python.ask("leave");
    }

    void runOnce(const Schedule& schedule) override
    {
        Bench bench(open(schedule));
        const Case once = withAbsolutePaths(schedule.cases.at(0));
        closures.emplace(bench, once, nullptr);
        std::shared_ptr<Draws> draws;
        if (once.launch.kind == Launch::Kind::PythonScript)
            m_python.ask("script", Use::Subject, {once.launch.module, {}});
        else
            runUnderTool(bench.device(), load(bench.device(), once, draws));
    }

private:
    /// Null unless this process runs one.
    static Launch* referenceOf(Case& timed)
    {
        return timed.check && timed.check->reference && timed.runsReference ? &*timed.check->reference : nullptr;
    }

    /// The case with its functions, and with the buffers that they turn out to have.
    Case load(Device& device, Case timed, std::shared_ptr<Draws>& draws) const
    {
        // A process that only times needs no reference. It audits all that the subject gives.
        if (timed.check && !timed.runsReference)
            timed.check->reference.reset();
        // The reference is imported first, so that what the subject does to it shows.
        if (const Launch* reference = referenceOf(timed); reference != nullptr && reference->isPython())
            m_python.ask("load", Use::Reference, {reference->module, {}});
        if (timed.launch.isPython())
            m_python.ask("load", Use::Subject, {timed.launch.module, {}});
        if (const auto ours = functionOf(timed.launch, device, Use::Subject)) {
            ours->takeArguments(timed.launch, draws, timed.seed);
            if (!timed.underTool)
                ours->findOutputs(timed.launch, timed.seed);
        }
        joinReference(device, timed, draws);
        if (timed.check && timed.check->judged && timed.runsReference)
            m_python.ask("try_tests");
        return timed;
    }

    /// Also tells whether `inputs` makes other draws than the one that all its runs had.
    std::pair<Record, bool> timeFunction(Bench& bench, const Case& timed, Deadline& deadline) const
    {
        std::shared_ptr<Draws> draws;
        const Case loaded = load(bench.device(), timed, draws);
        deadline.renew(); // compiling and autotuning may have taken most of it
        m_python.ask("settle");
        Record record = checkAndTime(bench, loaded);
        if (const auto* function = dynamic_cast<const PythonFunction*>(loaded.launch.guest.get()))
            record.number("launch_seconds", function->launchSeconds());
        return {record, draws && draws->hidesOthers()};
    }

    /// For a subject that was timed on one draw, where it could have kept what it made of its shapes or its other values.
    void tryUnseenDraws(Bench& bench, const Case& timed, Deadline& deadline) const
    {
        for (std::uint64_t number = 1; number <= firstSights; ++number) {
            deadline.renew();
            const bool compilesForShapes = m_python.ask("redraw", Use::Subject, {{}, {}, number}).number != 0;
            Case anew = timed;
            std::shared_ptr<Draws> draws;
            const auto ours = functionOf(anew.launch, bench.device(), Use::Subject);
            ours->takeArguments(anew.launch, draws, anew.seed);
            draws->fix();
            // With tensors, refuseKeptResults() has timed it on new values, and with no new shape to plan for.
            if (ours->taken().empty() && !compilesForShapes
                && isSlowerAtFirst(bench, [&] { ours->prepare(); }, [this] { m_python.ask("call"); }))
                continue;
            const Launch* reference = referenceOf(anew);
            if (!anew.check || (!anew.check->judged && (reference == nullptr || !reference->isPython())))
                return;
            try {
                ours->findOutputs(anew.launch, anew.seed);
                joinReference(bench.device(), anew, draws);
                Workload workload(bench.device(), anew.launch, Use::Subject);
                Verifier(bench.device(), anew, *anew.check).checkFirstRun(workload);
            } catch (const WrongOutput& error) {
                throw WrongOutput(std::string("right on its first run, but not on new inputs after it was timed: ") + error.what());
            }
            return;
        }
        throw WrongOutput(slowerAtFirst);
    }

    /// For a subject whose outputs are known.
    void joinReference(Device& device, Case& timed, std::shared_ptr<Draws>& draws) const
    {
        Launch* const reference = referenceOf(timed);
        if (const auto theirs = reference != nullptr ? functionOf(*reference, device, Use::Reference) : nullptr) {
            theirs->takeArguments(*reference, draws, timed.seed);
            try {
                theirs->findOutputs(*reference, timed.seed);
            } catch (const Tampering&) {
                throw;
            } catch (const DoesNotFit&) {
                throw;
            } catch (const std::runtime_error& error) {
                throw std::runtime_error(std::string("the reference failed: ") + error.what());
            }
        }
        if (timed.check)
            pairBuffers(timed.launch, *timed.check);
    }

    std::shared_ptr<PythonFunction> functionOf(Launch& launch, Device& device, Use side) const
    {
        const auto function = launch.isPython() ? std::make_shared<PythonFunction>(m_python, device, side) : nullptr;
        launch.guest = function;
        return function;
    }

    Interpreter m_python;
    bool m_usesGpu;
};

/// No exception may pass through Python's frames.
template <class Action> const char* errorOf(Action action)
{
    static std::string message;
    try {
        action(closures.value());
        return nullptr;
    } catch (const std::exception& error) {
        message = error.what();
    }
    return message.c_str();
}

} // namespace
} // namespace gpuci::harness

#define GPUCI_EXPORT extern "C" __attribute__((visibility("default")))

using gpuci::harness::Closures;
using gpuci::harness::errorOf;

// NOLINTBEGIN(readability-identifier-naming): C names

GPUCI_EXPORT int gpuci_main(int count, const char* const* words, gpuci::harness::Interpreter::Callback* callback, int usesGpu)
{
    gpuci::harness::PythonRuntime runtime(callback, usesGpu != 0);
    const int status = gpuci::harness::runCommand({words, words + count}, runtime);
    gpuci::harness::closures.reset();
    return status;
}

// The methods of Closures. Each gives null, or what went wrong.

GPUCI_EXPORT const char* gpuci_begin(const char* name)
{
    return errorOf([&](Closures& closures) { closures.begin(name); });
}

GPUCI_EXPORT const char* gpuci_next(int* again)
{
    return errorOf([&](Closures& closures) { *again = closures.next() ? 1 : 0; });
}

GPUCI_EXPORT const char* gpuci_end(const char* notes, const double** seconds, int* count)
{
    static std::vector<double> samples;
    return errorOf([&](Closures& closures) {
        samples = closures.end(notes);
        *seconds = samples.data();
        *count = static_cast<int>(samples.size());
    });
}

GPUCI_EXPORT const char* gpuci_abandon()
{
    return errorOf([](Closures& closures) { closures.abandon(); });
}

// NOLINTEND(readability-identifier-naming)
