#include "core/kernels/preparation.h"

#include "core/kernels/build/check_binding.h"
#include "core/kernels/build/resources.h"
#include "core/kernels/python/entries.h"
#include "core/kernels/python/request.h"
#include "core/project/kind.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

/// A configuration that is this much slower than the best in each of its first runs has lost.
constexpr double clearLoss = 1.25;

/// The inputs are the same in every process, on every device and on both sides of a comparison.
constexpr quint64 inputSeed = 1;
constexpr double sustainedSeconds = 12;

/// The same for both sides of a case, and for its other variants.
QString rivalsKey(const CaseResult& row)
{
    Parameters params = row.params;
    std::erase_if(params, [](const Parameter& each) { return each.name == "variant"; });
    return remote::contentHash((row.benchmark + identity(params)).toUtf8());
}

Toolchain toolchainFor(const DeviceContext& context)
{
    Toolchain toolchain = context.device.toolchain();
    toolchain.lineInfo = traitsOf(toolchain.backend).usesNvcc && (context.settings.sanitize || context.settings.profile);
    return toolchain;
}

/// Whether it has floating-point buffers, and all are FP64.
bool worksInDoubles(const std::vector<FunctionParameter>& signature)
{
    std::set<Element> floats;
    for (const FunctionParameter& parameter : signature)
        if (parameter.passing != Passing::Value && isFloat(parameter.element))
            floats.insert(parameter.element);
    return floats == std::set{Element::F64};
}

/// Whether its arithmetic may run where the compiler's report does not show it. A trace of its launches can tell more.
bool mayUseOtherUnits(const Loaded& loaded, const Variant& variant)
{
    static const QRegularExpression matrixCores("mfma|wmma|mma_sync");
    const auto any = [&](const auto& matches) { return std::ranges::any_of(loaded.function.parameters, matches); };
    if (kernelOf(variant).isCall() && (loaded.reachable.empty() || !kernelOf(variant).libs.isEmpty()))
        return true;
    return !traitsOf(variant.backend).usesNvcc && (any([](const FunctionParameter& each) {
        return isFloat(each.element) && sizeOf(each.element) <= 2;
    }) || std::ranges::any_of(loaded.usage.value_or(Usage()).mentions, [](const QString& name) { return name.contains(matrixCores); }));
}

class Preparation {
public:
    explicit Preparation(HarnessCases& cases)
        : m_cases(cases)
        , m_host(cases.context.host)
        , m_settings(cases.context.settings)
        , m_compiler(m_host, !m_settings.compileFor)
        , m_loader(m_compiler, toolchainFor(cases.context))
    {
    }

    void prepare(CaseRuns& runs)
    {
        for (CaseRun& run : runs) {
            run.entry = substituteInName(run.variant().entry, run.planned.scope);
            run.result.cache = kernelOf(run.variant()).cold ? "cold" : "warm";
            run.result.regime = regimeOf(run) == harness::Regime::Burst ? "burst" : "sustained";
        }
        while (true) {
            for (auto run = runs.begin(); run != runs.end(); ++run) {
                if (run->entry.isEmpty())
                    attempt(*run, [&] { resolve(run, runs); });
                attempt(*run, [&] { advance(caseOf(*run)); });
            }
            if (m_compiler.wanted() == 0)
                break;
            m_cases.context.observer.progress("building");
            m_compiler.buildWanted();
        }
        refuseArgumentsOfNoKernel(runs);
    }

private:
    harness::Regime regimeOf(const CaseRun& run) const { return m_settings.regime.value_or(run.planned.benchmark->regime); }

    HarnessCase& caseOf(CaseRun& run)
    {
        const auto [entry, isNew] = m_cases.byRun.try_emplace(&run, run);
        if (isNew) {
            const KernelSpec& spec = kernelOf(run.variant());
            const Project& project = run.snapshot->project;
            harness::Case& scheduled = entry->second.scheduled;
            scheduled.id = m_host.newCaseNumber();
            scheduled.cold = spec.cold;
            scheduled.regime = regimeOf(run);
            scheduled.restFile = "rest." + rivalsKey(run.result).toStdString();
            scheduled.timeout = run.timeout;
            const double usualSeconds = scheduled.regime == harness::Regime::Burst ? scheduled.limits.maxSeconds : sustainedSeconds;
            scheduled.limits = {project.leastRuns, project.leastWarmup, m_settings.runs, m_settings.warmup,
                spec.maxTime.value_or(std::min(usualSeconds, run.timeout / 3))};
            scheduled.timeToBeat = run.timeToBeat;
            if (run.timeToBeat)
                scheduled.limits.giveUpAbove = clearLoss * *run.timeToBeat;
        }
        return entry->second;
    }

    void attempt(CaseRun& run, const std::function<void()>& step)
    {
        try {
            if (!caseOf(run).ready && run.active())
                step();
        } catch (const BuildFailure& failure) {
            run.end(failure.status, failure.message);
        } catch (const InputError& error) {
            run.end(Status::CompileError, error.what());
            run.result.needsInput = true;
        }
    }

    static Loader::Source sourceOf(const CaseRun& run) { return {*run.snapshot, run.variant(), run.planned.scope, run.timeout}; }

    /// Once the compiler has read a bare file, its case becomes that of the first kernel, and copies follow for the others.
    void resolve(CaseRuns::iterator first, CaseRuns& runs)
    {
        if (kernelOf(first->variant()).isPython()) {
            resolvePython(first, runs);
            return;
        }
        const QStringList kernels = kernelsToRun(*first);
        if (kernels.size() > 1)
            runs.insert(std::next(first), static_cast<size_t>(kernels.size() - 1), *first);
        for (const QString& kernel : kernels) {
            CaseRun& run = *first++;
            run.entry = kernel;
            run.oneOfSeveral = kernels.size() > 1;
            if (run.planned.benchmark->name.isEmpty())
                run.result.benchmark = kernel;
            else if (kernels.size() > 1)
                run.result.params.push_back({"kernel", kernel});
        }
    }

    void resolvePython(CaseRuns::iterator first, CaseRuns& runs)
    {
        const std::vector<PythonEntry> entries = entriesOf(*first);
        runs.insert(std::next(first), entries.size() - 1, *first);
        for (const PythonEntry& entry : entries) {
            CaseRun& run = *first++;
            run.entry = entry.entry;
            if (run.planned.benchmark->name.isEmpty())
                run.result.benchmark = entry.name;
            run.result.params.insert(run.result.params.end(), entry.params.begin(), entry.params.end());
            caseOf(run).problemSpec = entry.spec;
        }
    }

    QStringList kernelsToRun(CaseRun& run)
    {
        const Variant& variant = run.variant();
        const auto contents = m_loader.contents(sourceOf(run));
        if (!contents)
            return {};
        if (contents->hasMain && contents->hasTimedBlocks) {
            caseOf(run).program.emplace();
            run.entry = "main";
            if (run.planned.benchmark->name.isEmpty())
                run.result.benchmark = QFileInfo(variant.source).completeBaseName();
            return {};
        }
        const QStringList all = contents->kernels + contents->templates;
        if (all.isEmpty())
            throw BuildFailure{
                Status::CompileError, text("{} defines no kernel, and has no main() with GPUCI_BENCHMARK_START()", variant.source)};
        if (contents->kernels.isEmpty() || (contents->hasMain && !m_settings.compileFor))
            throw InputError(variant.where,
                text("{} {}. Choose what to time with --kernel, or kernel in gpuci.yml: {}.", variant.source,
                    contents->hasMain ? "has its own main(), without GPUCI_BENCHMARK_START()"
                                      : "has only templates, which need their arguments",
                    all.join(", ")));
        if (!contents->templates.isEmpty())
            run.result.warnings << text(
                "{} also has templates, which need --kernel with their arguments: {}", variant.source, contents->templates.join(", "));
        return contents->kernels;
    }

    std::optional<Loaded> load(const Loader::Source& source, const QString& entry)
    {
        if (kernelOf(source.variant).isPython())
            return Loaded();
        Loader& loader = source.variant.backend == m_cases.context.device.backend ? m_loader : loaderFor(source.variant.backend);
        return kernelOf(source.variant).isCall() ? loader.call(source, entry) : loader.kernel(source, entry);
    }

    /// For the reference of a Python function.
    Loader& loaderFor(Backend backend)
    {
        const DeviceContext& context = m_cases.context;
        const BackendSurvey& found = context.survey.at(backend);
        const auto same =
            std::ranges::find(found.devices, context.device.device.uuid, [](const HostDevice& each) { return each.device.uuid; });
        if (same == found.devices.end())
            throw BuildFailure{Status::Skipped,
                found.problem.isEmpty() ? text("{} cannot run on {}", traitsOf(backend).title, context.device.device.name) : found.problem};
        return m_otherLoaders.try_emplace(backend, m_compiler, same->toolchain()).first->second;
    }

    std::optional<Loaded> loadReference(const Loader::Source& source)
    {
        try {
            if (const auto python = m_cases.context.survey.find(source.variant.backend);
                kernelOf(source.variant).isPython() && !m_settings.compileFor && python->second.state != BackendSurvey::State::Ready)
                throw BuildFailure{Status::RuntimeError, python->second.problem};
            return load(source, substituteInName(source.variant.entry, source.scope));
        } catch (BuildFailure& failure) {
            failure.message.prepend("in the check's reference: ");
            throw;
        }
    }

    /// Asks for all that the case needs, and completes it once that is there.
    void advance(HarnessCase& timed)
    {
        CaseRun& run = timed.run;
        const std::optional<CheckSpec>& check = kernelOf(run.variant()).check;
        const bool measuring = !m_settings.compileFor;
        const bool isPython = kernelOf(run.variant()).isPython();
        if (isPython && !measuring)
            throw BuildFailure{Status::Skipped, "Python compiles its kernels only when they run"};
        if (measuring && m_cases.support.isEmpty())
            m_cases.support =
                m_cases.context.device.device.api == "cpu" ? "built in" : m_loader.builtIn("support_kernels.h").value_or(QString());
        if (run.entry.isEmpty())
            return;
        auto subject = timed.program ? m_loader.program(sourceOf(run), measuring) : load(sourceOf(run), run.entry);
        const bool checks = check && !check->isReference && !timed.program
            && !(check->reference && check->reference->entry == run.entry && run.oneOfSeveral);
        const Variant* referenceVariant = checks ? check->reference.get() : nullptr;
        const Parameters scope = referenceVariant != nullptr ? referenceScope(*referenceVariant, run.planned.scope) : Parameters();
        auto reference = referenceVariant != nullptr ? loadReference({*run.snapshot, *referenceVariant, scope, run.timeout}) : std::nullopt;
        if (!subject || (referenceVariant != nullptr && !reference) || (measuring && m_cases.support.isEmpty()))
            return;
        if (m_settings.listCode && !isPython && !m_loader.addListing(sourceOf(run), *subject))
            return;

        if (!isPython)
            describeBuild(timed, *subject);
        timed.ready = true;
        if (!measuring) {
            if (!timed.program && !run.oneOfSeveral)
                refuseStrayArguments(subject->function, kernelOf(run.variant()));
            if (std::ranges::any_of(kernelOf(run.variant()).args, [](const ArgSpec& each) { return each.tensorMap.has_value(); })
                && !timed.program)
                gpuci::bind(*subject, run.variant(), run.planned.scope, run.snapshot->payload); // a map's rules need no device
            return;
        }
        if (timed.program) {
            timed.program = subject->modulePath;
            timed.scheduled.launch.kind = harness::Launch::Kind::Call;
            addThroughput(run, run.planned.scope);
            return;
        }
        const Binding binding = bindSubject(timed, *subject);
        const QString& unusedAxis = binding.unusedAxis;
        std::optional<harness::Launch> referenceLaunch;
        if (reference && kernelOf(*referenceVariant).isPython()) {
            referenceLaunch = deliver(bindPython({*run.snapshot, *referenceVariant, scope, referenceVariant->entry}, &binding)).launch;
        } else if (reference) {
            adoptNames(reference->function, *referenceVariant, subject->function);
            referenceLaunch = deliver(gpuci::bind(*reference, *referenceVariant, scope, run.snapshot->payload)).launch;
        }
        const auto bindAnyCheck = isPython || (referenceLaunch && referenceLaunch->isPython()) ? bindPythonCheck : bindCheck;
        if (checks)
            timed.scheduled.check.emplace(bindAnyCheck(*check, binding.launch, referenceLaunch, run.snapshot->payload)).unusedAxis =
                unusedAxis.toStdString();
        else if (check)
            run.result.check = CheckState::Reference;
        if (!checks && !unusedAxis.isEmpty())
            run.result.warnings << text(
                "it reads {}, but its launch has no such axis. Give grid a size for each, even if that is 1.", unusedAxis);
        if (checks && !reference)
            m_host.deliver(run.snapshot->payload.data(check->file).bundle);
        if (isPython)
            describePython(timed);
        run.hasCheck = timed.scheduled.check.has_value();
    }

    static void describePython(HarnessCase& timed)
    {
        CaseRun& run = timed.run;
        const Payload& payload = run.snapshot->payload;
        // The request names all the files that were sent by their content, and both sides have one interpreter.
        run.result.code.hash = remote::contentHash(QByteArray::fromStdString(timed.scheduled.launch.module));
        run.result.code.sourceHash = payload.sources(run.variant()).bundle.name().section('-', 1);
        run.result.code.units = Units::Other;
        const QString problem = kernelBenchFileOf(run.variant(), payload);
        if (problem == run.variant().source && run.entry == "Model")
            run.result.check = CheckState::Reference;
        else if (!problem.isEmpty() || !timed.problemSpec.empty())
            timed.scheduled.check = problemsCheck();
    }

    void describeBuild(HarnessCase& timed, const Loaded& loaded)
    {
        CaseResult& result = timed.run.result;
        timed.signature = loaded.function.parameters;
        timed.kernels = loaded.function.kernels;
        timed.reachable = loaded.reachable;
        timed.launchesFromDevice = loaded.launchesFromDevice;
        result.code = loaded.function.code;
        if (!timed.kernels.empty())
            setResources(result.code, timed.reachable);
        if (mayUseOtherUnits(loaded, timed.run.variant()))
            result.code.units = Units::Other;
        result.doublePrecision = worksInDoubles(timed.signature);
        result.compileSeconds = loaded.compileSeconds;
        result.warnings << loaded.warnings;
        if (!loaded.diagnostics.isEmpty() && m_logged.insert(loaded.modulePath).second)
            m_cases.context.observer.log(loaded.diagnostics);
    }

    Binding deliver(Binding binding)
    {
        for (const remote::FileBundle* bundle : binding.data)
            m_host.deliver(*bundle);
        return binding;
    }

    Binding bindSubject(HarnessCase& timed, const Loaded& loaded)
    {
        CaseRun& run = timed.run;
        Variant variant = run.variant();
        for (ArgSpec& spec : std::any_cast<KernelSpec&>(variant.settings).args)
            spec.inherited = spec.inherited || run.oneOfSeveral;
        Binding binding =
            deliver(kernelOf(variant).isPython() ? bindPython({*run.snapshot, variant, run.planned.scope, run.entry, timed.problemSpec})
                                                 : gpuci::bind(loaded, variant, run.planned.scope, run.snapshot->payload));
        timed.scheduled.seed = inputSeed;
        timed.scheduled.launch = binding.launch;
        run.result.inputs = binding.inputs;
        run.result.inputs.push_back({"(seed)", QString::number(inputSeed)});
        run.result.assumptions = binding.assumptions;
        addThroughput(run, binding.scope);
        return binding;
    }

    static void addThroughput(CaseRun& run, const Parameters& scope)
    {
        const KernelSpec& spec = kernelOf(run.variant());
        if (spec.bytes)
            run.result.bytes = spec.bytes->evaluate(scope);
        if (spec.flops)
            run.result.flops = spec.flops->evaluate(scope);
    }

    /// An argument for a file with several kernels must be one that some kernel takes.
    void refuseArgumentsOfNoKernel(CaseRuns& runs)
    {
        std::map<const Variant*, QStringList> taken;
        for (CaseRun& run : runs)
            for (const FunctionParameter& parameter : caseOf(run).signature)
                taken[run.planned.variant] << parameter.name;
        for (CaseRun& run : runs) {
            if (!run.oneOfSeveral || !run.active())
                continue;
            const Variant& variant = run.variant();
            for (const ArgSpec& spec : kernelOf(variant).args) {
                if (taken[&variant].contains(spec.name) || variant.kind->uses(variant, spec.name))
                    continue;
                run.end(Status::CompileError,
                    spec.where.describe(text(
                        "no kernel in {} has a parameter named {}.{}", variant.source, spec.name, suggestion(spec.name, taken[&variant]))));
                run.result.needsInput = true;
            }
        }
    }

    HarnessCases& m_cases;
    HostApi& m_host;
    const Settings& m_settings;
    Compiler m_compiler;
    Loader m_loader;
    std::map<Backend, Loader> m_otherLoaders;
    std::set<QString> m_logged;
};

} // namespace

void prepareCases(CaseRuns& runs, HarnessCases& cases)
{
    Preparation(cases).prepare(runs);
}

} // namespace gpuci
